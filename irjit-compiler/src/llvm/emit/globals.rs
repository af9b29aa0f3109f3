//! Globals. Small constants lie in the object. The runtime provides the others, so that mutable
//! ones are shared and large ones never pass through LLVM.

use super::memory::static_bytes;
use super::prelude::*;
use crate::Unit;
use inkwell::module::Linkage;
use irjit_abi::artifact::{Data, Global};
use irjit_abi::memory::{ALIGNMENT, Block as Storage};
use irjit_abi::symbol::GLOBAL_PREFIX;

/// The largest constant that an artifact's object holds itself.
const SMALL_BYTES: u64 = 4096;

/// The largest alignment of what an artifact's object holds: one page.
const OBJECT_ALIGNMENT: u64 = 4096;

/// The largest global that code in an object can address.
const OBJECT_BYTES: u64 = 1 << 30;

/// A constant of this size asks for no more alignment than its bytes have already, so that the
/// runtime need not copy it.
const WEIGHT_BYTES: u64 = 1 << 20;
const ALLOCATOR_ALIGNMENT: u64 = 16;

impl<'c> Emitter<'c> {
    pub(super) fn get_global(&mut self, op: &Operation) -> Emitted<'c> {
        let global = self.symbols.get(&memref::GetGlobal::of(self.ir, op).name);
        let global = *global.ok_or_else(|| self.not_core(op))?;
        Ok(if self.on_device() { self.device_constant(global) } else { self.global(global) }?
            .into())
    }

    /// The storage and the first byte of a `memref.global`.
    pub(super) fn global(&mut self, id: Op) -> Result<[Val<'c>; 2], Error> {
        if let Some(&known) = self.globals.get(&id) {
            return Ok(known);
        }
        let (op, global) = (&self.ir[id], self.describe_global(id)?);
        let flags = if global.mutable { 0 } else { Storage::CONSTANT };
        let len = self.word(global.size as i64);
        let is_small = global.size <= SMALL_BYTES && global.alignment <= OBJECT_ALIGNMENT;
        let start = if self.job.unit == Unit::Library {
            self.library_global(op, &global)?
        } else if is_small && !global.mutable {
            self.private_constant(self.contents(&global), global.alignment)
        } else {
            let start = self.import_data(&format!("{GLOBAL_PREFIX}{}", global.name));
            self.tables.globals.push(global);
            start
        };
        let storage =
            self.context.const_struct(&self.storage_fields(start, len, flags, self.null()), false);
        let memory = [self.private_constant(storage.into(), 8), start];
        self.globals.insert(id, memory);
        Ok(memory)
    }

    fn describe_global(&self, id: Op) -> Result<Global, Error> {
        let memref::Global { name, ty, initial_value, is_constant, alignment, .. } =
            OpView::of(self.ir, id);
        let (size, contents) = (static_bytes(&ty), initial_value.as_ref().and_then(Attr::as_dense));
        let contents = contents.map(|it| &it.bytes).filter(|it| it.iter().any(|&byte| byte != 0));
        let is_weights = is_constant && size.is_some_and(|size| size >= WEIGHT_BYTES);
        let least_alignment = if is_weights { ALLOCATOR_ALIGNMENT } else { ALIGNMENT as u64 };
        Ok(Global {
            name: name.into(),
            mutable: !is_constant,
            size: size.ok_or_else(|| self.refuse("a global that is larger than memory"))?,
            alignment: (alignment.unwrap_or(1) as u64).max(least_alignment),
            pattern: Data::Shared(contents.cloned().unwrap_or_default()),
        })
    }

    /// A kernel holds its constants itself. Their storage is on the stack, where it folds away.
    fn device_constant(&mut self, id: Op) -> Result<[Val<'c>; 2], Error> {
        let global = self.describe_global(id)?;
        let known = self.globals.get(&id).map(|&[_, start]| start);
        let start = known
            .unwrap_or_else(|| self.private_constant(self.contents(&global), global.alignment));
        let len = self.word(global.size as i64);
        let storage =
            self.stack_words(&self.storage_fields(start, len, Storage::CONSTANT, self.null()));
        self.globals.insert(id, [storage, start]);
        Ok([storage, start])
    }

    fn library_global(&self, op: &Operation, global: &Global) -> Result<Val<'c>, Error> {
        if memref::Global::of(self.ir, op).initial_value.is_none() {
            return Ok(self.import_data(&global.name));
        }
        if global.size > OBJECT_BYTES || global.alignment > OBJECT_BYTES {
            return Err(
                self.refuse(format!("`@{}`, of more than 1 GiB, in an object", global.name))
            );
        }
        let name = if op.is_public() { &global.name } else { "" };
        let defined = self.define_global(name, self.contents(global), global.alignment);
        defined.set_constant(!global.mutable);
        if !op.is_public() {
            defined.set_linkage(Linkage::Private);
        }
        Ok(defined.as_pointer_value().into())
    }

    fn contents(&self, global: &Global) -> Val<'c> {
        match global.pattern.len() {
            0 => self.bytes_type(global.size).const_zero(),
            len => {
                let bytes = global.pattern.repeat(global.size as usize / len);
                self.context.const_string(&bytes, false).into()
            }
        }
    }
}
