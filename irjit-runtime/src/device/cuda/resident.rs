//! Memory that stays on the card between launches.
//!
//! It is the driver's managed memory: one address serves the card and the host, and pages move to
//! whichever touches them. So it passes through the same views and wrappers as any other, a launch
//! knows it by its address, and a kernel's host code may use it too.

use super::driver::{ask, call};
use super::sys::{CU_MEM_ATTACH_GLOBAL, CUdeviceptr};
use super::{Card, DEFAULT_STREAM};
use crate::array::storage::Foreign;
use crate::error::{Result, refused};
use crate::sync::lock;
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::sync::Mutex;

/// Every live [`Resident`], by its address.
#[derive(Default)]
pub(super) struct Register(Mutex<BTreeMap<usize, Record>>);

struct Record {
    len: usize,
    /// Whether the host may have the pages. Fetching them at once is faster than a fault for each,
    /// but costs time even if they are on the card. Being wrong costs only speed.
    is_away: bool,
}

/// One allocation, aligned to [`KEPT_ALIGNMENT`](irjit_abi::device::KEPT_ALIGNMENT).
struct Resident {
    start: NonNull<u8>,
    card: &'static Card,
}

impl Card {
    /// Uninitialised memory, or `None` if there are no bytes or the card cannot keep any.
    pub(crate) fn allocate(&'static self, len: usize) -> Result<Option<Box<dyn Foreign>>> {
        let Some(register) = self.residents.as_ref().filter(|_| len > 0) else { return Ok(None) };
        // The driver would promise more than the card has, and the process end when it is used.
        if len > self.memory_bytes {
            return Err(refused(len));
        }
        let flags = CU_MEM_ATTACH_GLOBAL;
        // SAFETY: the context is current.
        let start = self.enter(|driver| unsafe { ask!(driver, cuMemAllocManaged(len, flags)) })?;
        lock(&register.0).insert(start as usize, Record { len, is_away: true });
        let start = NonNull::new(ptr::with_exposed_provenance_mut(start as usize));
        Ok(start.map(|start| Box::new(Resident { start, card: self }) as _))
    }

    /// Whether `bytes` lie in a [`Resident`], which is then on its way to the card. The context must
    /// be current.
    pub(super) fn fetch(&self, bytes: &Range<usize>) -> bool {
        let Some(register) = &self.residents else { return false };
        let mut records = lock(&register.0);
        let found = records.range_mut(..=bytes.start).next_back();
        let Some((&start, record)) = found.filter(|(start, it)| bytes.end <= *start + it.len)
        else {
            return false;
        };
        if std::mem::take(&mut record.is_away) {
            let prefetch = self.driver.cuMemPrefetchAsync;
            // SAFETY: the range is one live allocation. If this fails, the pages come by faults.
            _ = unsafe { prefetch(start as CUdeviceptr, record.len, self.device, DEFAULT_STREAM) };
        }
        true
    }
}

impl Foreign for Resident {
    fn start(&self) -> NonNull<u8> {
        self.start
    }

    /// Has the next launch that uses this memory fetch it.
    fn note_host_access(&self) {
        if let Some(register) = &self.card.residents
            && let Some(record) = lock(&register.0).get_mut(&self.start.addr().get())
        {
            record.is_away = true;
        }
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        let start = self.start.addr().get();
        // First, because the address may be handed out again as soon as it is free.
        if let Some(register) = &self.card.residents {
            lock(&register.0).remove(&start);
        }
        // SAFETY: the allocation is ours, and a launch that borrowed it has been waited for.
        _ = self.card.enter(|driver| unsafe { call!(driver, cuMemFree_v2(start as CUdeviceptr)) });
    }
}
