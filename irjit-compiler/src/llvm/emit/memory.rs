//! The `memref` ops, and how values lie in memory.

use super::prelude::*;
use super::types::{part_count, stored_alignment, stored_size};

impl<'c> Emitter<'c> {
    pub(super) fn memref(&mut self, kind: MemRef, op: &'c Operation) -> Emitted<'c> {
        Ok(match kind {
            MemRef::Alloc => self.alloc(op),
            MemRef::Alloca => self.alloca(op)?,
            MemRef::Dealloc => vec![],
            MemRef::GetGlobal => self.get_global(op)?,
            MemRef::Load => {
                let memref::Load { memref, indices } = memref::Load::of(self.ir, op);
                let address = self.element_address(memref, &indices);
                self.load_value(self.ty(op.result()), address)
            }
            MemRef::Store => {
                let memref::Store { value, memref, indices } = memref::Store::of(self.ir, op);
                if self.ty(value).is_memref() {
                    // Nothing tracks what memory holds, so this reference is never dropped.
                    self.retain(self.one(value));
                }
                let address = self.element_address(memref, &indices);
                self.store_value(self.ty(value), self.parts(value), address);
                vec![]
            }
            MemRef::AtomicRmw => self.atomic_rmw(op)?,
            MemRef::GenericAtomicRmw => self.generic_atomic_rmw(op)?,
            MemRef::Prefetch => {
                self.prefetch(op);
                vec![]
            }
            MemRef::Dim => {
                let memref::Dim { source, index } = memref::Dim::of(self.ir, op);
                vec![self.dim(source, index)]
            }
            MemRef::Rank => vec![self.view(memref::Derived::of(self.ir, op).source).rank],
            MemRef::Cast => self
                .view_parts(self.ty(op.result()), &self.view(memref::Cast::of(self.ir, op).source)),
            _ => return Err(self.not_core(op)),
        })
    }

    /// A part of a value of type `ty`, as memory holds it.
    pub(super) fn stored(&self, ty: &Type, part: Val<'c>) -> Val<'c> {
        match self.stored_type(ty, part.get_type()) {
            stored if stored == part.get_type() => part,
            stored => self.resize(part, width(stored), false),
        }
    }

    /// The part of type `part` that memory holds as `stored`.
    pub(super) fn unstored(&self, stored: Val<'c>, part: Ty<'c>) -> Val<'c> {
        if stored.get_type() == part { stored } else { self.resize(stored, width(part), false) }
    }

    fn part_address(&self, ty: &Type, address: Val<'c>, part: usize) -> Val<'c> {
        match part {
            0 => address,
            _ => self.at_byte(address, part * stored_size(ty) as usize / part_count(ty)),
        }
    }

    pub(super) fn load_value(&self, ty: &Type, address: Val<'c>) -> Parts<'c> {
        let load = |(at, part)| {
            let address = self.part_address(ty, address, at);
            self.unstored(
                self.load(self.stored_type(ty, part), address, stored_alignment(ty)),
                part,
            )
        };
        self.part_types(std::slice::from_ref(ty)).into_iter().enumerate().map(load).collect()
    }

    pub(super) fn store_value(&self, ty: &Type, parts: &[Val<'c>], address: Val<'c>) {
        for (at, &part) in parts.iter().enumerate() {
            let address = self.part_address(ty, address, at);
            self.store(self.stored(ty, part), address, stored_alignment(ty));
        }
    }

    fn alloca(&self, op: &Operation) -> Emitted<'c> {
        let ty = self.ty(op.result());
        let bytes = static_bytes(ty).ok_or_else(|| self.not_core(op))?;
        let natural = bytes.next_power_of_two().min(self.job.machine.vector_bytes as u64);
        let stated = memref::Alloc::of(self.ir, op).alignment.unwrap_or(1);
        let data =
            self.stack(bytes, natural.max(stored_alignment(ty.element())).max(stated as u64));
        let len = self.word(bytes as i64);
        if !op.facts.has(Fact::Uninitialised) {
            self.fill_with_zeros(data, len);
        }
        Ok(vec![self.stack_storage(data, len), data])
    }

    fn prefetch(&self, op: &Operation) {
        let memref::Prefetch { is_write, locality, .. } = memref::Prefetch::of(self.ir, op);
        let memref::Access { memref, indices, .. } = memref::Access::of(self.ir, op);
        // Always into the data cache: a memref holds no instructions.
        let [write, locality, data] =
            [is_write.into(), locality, 1].map(|it| self.int(self.i32(), it));
        let address = self.loose_address(memref, &indices);
        self.intrinsic_for(None, "prefetch", &[self.ptr()], &[address, write, locality, data]);
    }
}

/// The bytes of a dense memref of this type, if they are static and fit.
pub(super) fn static_bytes(ty: &Type) -> Option<u64> {
    let bytes = ty.element_count()?.checked_mul(stored_size(ty.element()) as i64)?;
    bytes.try_into().ok()
}
