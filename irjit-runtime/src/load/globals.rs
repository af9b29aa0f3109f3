//! The memory of a module's globals. Each exists once, however many artifacts use it.

use super::malformed;
use crate::array::storage::Storage;
use crate::error::{Error, ErrorKind, Result};
use irjit_abi::artifact::{Data, Global};
use irjit_abi::memory::ALIGNMENT;
use std::collections::HashMap;

#[derive(Default)]
pub(crate) struct Globals {
    /// The compiler names constants of its own, so artifacts may mean different ones by one name.
    by_name: HashMap<String, Vec<Placed>>,
    bytes: u64,
}

struct Placed {
    memory: Memory,
    size: u64,
    mutable: bool,
    /// The length of the pattern that filled it.
    period: usize,
}

enum Memory {
    Own(Storage),
    /// A constant's bytes, where the artifact has them.
    Shared(Data),
}

impl Globals {
    /// The address of each of an artifact's globals. Those that no earlier artifact needed are
    /// initialised, if `limit` has room for them all.
    pub(super) fn place(
        &mut self,
        wanted: &[Global],
        limit: Option<usize>,
    ) -> Result<Vec<*mut u8>> {
        let found = wanted.iter().map(|global| self.find(global)).collect::<Result<Vec<_>>>()?;
        let mut total = self.bytes;
        for (global, _) in wanted.iter().zip(&found).filter(|(_, found)| found.is_none()) {
            total = total.saturating_add(cost(global));
            if limit.is_some_and(|limit| total > limit as u64) {
                return Err(refused(global));
            }
        }
        let address = |(global, found): (_, Option<_>)| found.map_or_else(|| self.add(global), Ok);
        wanted.iter().zip(found).map(address).collect()
    }

    fn find(&self, global: &Global) -> Result<Option<*mut u8>> {
        let namesakes = self.by_name.get(&global.name).into_iter().flatten();
        let mut alike = namesakes.filter(|placed| placed.mutable == global.mutable).peekable();
        let must_be_shared = global.mutable && alike.peek().is_some();
        match alike.find(|placed| placed.serves(global)) {
            None if must_be_shared => {
                Err(malformed(format!("kernels disagree on the global `{}`", global.name)))
            }
            found => Ok(found.map(|placed| placed.start())),
        }
    }

    fn add(&mut self, global: &Global) -> Result<*mut u8> {
        let placed = Placed::new(global).ok_or_else(|| refused(global))?;
        let address = placed.start();
        self.bytes += cost(global);
        self.by_name.entry(global.name.clone()).or_default().push(placed);
        Ok(address)
    }
}

/// What a global counts against a memory limit, with the padding that it asks for.
fn cost(global: &Global) -> u64 {
    global.size.saturating_add(global.alignment.saturating_sub(ALIGNMENT as u64))
}

impl Placed {
    /// Memory with a global's first contents.
    fn new(global: &Global) -> Option<Self> {
        let Global { size, mutable, ref pattern, .. } = *global;
        let is_aligned = (pattern.as_ptr().addr() as u64).is_multiple_of(global.alignment.max(1));
        let memory = match !mutable && pattern.len() as u64 == size && is_aligned {
            true => Memory::Shared(pattern.clone()),
            false => Memory::Own(Self::filled(global)?),
        };
        Some(Self { memory, size, mutable, period: pattern.len().min(size as usize) })
    }

    fn start(&self) -> *mut u8 {
        match &self.memory {
            Memory::Own(storage) => storage.start(),
            Memory::Shared(bytes) => bytes.as_ptr().cast_mut(),
        }
    }

    fn filled(global: &Global) -> Option<Storage> {
        let (len, alignment) = (global.size as usize, (global.alignment as usize).max(ALIGNMENT));
        let storage = Storage::new(0, len, alignment, true)?;
        // Pages of zeros are left untouched, so that they take no memory.
        if global.pattern.iter().any(|&byte| byte != 0) {
            // SAFETY: the storage is fresh, and has this many zeroed bytes.
            let bytes = unsafe { std::slice::from_raw_parts_mut(storage.start(), len) };
            for part in bytes.chunks_mut(global.pattern.len()) {
                part.copy_from_slice(&global.pattern[..part.len()]);
            }
        }
        Some(storage)
    }

    fn serves(&self, global: &Global) -> bool {
        let start = self.start();
        // SAFETY: the storage has this many bytes, and only a constant's are read.
        let pattern = || unsafe { std::slice::from_raw_parts(start, self.period) };
        self.size == global.size
            && (start.addr() as u64).is_multiple_of(global.alignment.max(1))
            && (self.mutable
                || (start.cast_const() == global.pattern.as_ptr() || pattern() == &*global.pattern))
    }
}

fn refused(global: &Global) -> Error {
    let message =
        format!("the {} bytes of the global `@{}` were refused", global.size, global.name);
    Error::new(ErrorKind::Allocation, message)
}
