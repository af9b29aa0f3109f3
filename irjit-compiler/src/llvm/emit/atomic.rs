//! Atomic updates of memory.
//!
//! Only numbers of up to 64 bits are updated atomically. For other elements, an update is a plain
//! load and store, so loops that have one must stay on one thread.

use super::prelude::*;
use super::types::stored_size;
use inkwell::AtomicRMWBinOp as Update;
use irjit_ir::dialects::arith::AtomicKind;

fn is_atomic(ty: &Type) -> bool {
    ty.width().is_some_and(|width| width <= 64)
}

impl<'c> Emitter<'c> {
    /// On a device, as in CUDA, an update orders no other access.
    fn ordering(&self) -> AtomicOrdering {
        if self.on_device() { AtomicOrdering::Monotonic } else { AtomicOrdering::AcquireRelease }
    }

    pub(super) fn atomic_rmw(&mut self, op: &'c Operation) -> Emitted<'c> {
        let memref::AtomicRmw { kind, value, memref, indices } = OpView::of(self.ir, op);
        let (ty, operand) = (self.ty(value), self.parts(value).to_vec());
        let address = self.element_address(memref, &indices);

        let whole_bytes = ty.is_int_or_index() && matches!(ty.width(), Some(8 | 16 | 32 | 64));
        if let Some(update) = instruction(kind).filter(|_| whole_bytes) {
            return Ok(vec![self.update_atomic(update, address, operand[0], self.ordering())]);
        }
        self.update(ty, address, |this, old| {
            Ok(match kind.combiner() {
                Some(combiner) => vec![this.combine(combiner, ty, old[0], operand[0], 0)],
                None => operand,
            })
        })
    }

    pub(super) fn generic_atomic_rmw(&mut self, op: &'c Operation) -> Emitted<'c> {
        let memref::Access { memref, indices, .. } = memref::Access::of(self.ir, op);
        let address = self.element_address(memref, &indices);
        let body = self.ir.entry(op.regions[0]);
        self.update(self.ty(op.result()), address, |this, old| this.straight_block(body, old))
    }

    /// Replaces the element at `address` by what `next` makes of it, and gives the old one.
    fn update(
        &mut self,
        ty: &Type,
        address: Val<'c>,
        next: impl FnOnce(&mut Self, &[Val<'c>]) -> Emitted<'c>,
    ) -> Emitted<'c> {
        if !is_atomic(ty) {
            let old = self.load_value(ty, address);
            let new = next(self, &old)?;
            self.store_value(ty, &new, address);
            return Ok(old);
        }
        let (part, bits) = (self.llvm_type(ty), self.int_type(8 * stored_size(ty) as u32));
        let (attempt, done) = (self.join(&[bits]), self.label());
        self.jump(&attempt, &[self.load_atomic(bits, address, AtomicOrdering::Monotonic)]);
        let seen = self.enter(&attempt)[0];
        let old = self.unstored(self.bitcast(seen, self.stored_type(ty, part)), part);
        let new = next(self, &[old])?[0];
        let new = self.bitcast(self.stored(ty, new), bits);
        let (pointer, relaxed) = (address.into_pointer_value(), AtomicOrdering::Monotonic);
        let outcome =
            built(self.builder.build_cmpxchg(pointer, seen, new, self.ordering(), relaxed));
        let outcome = self.fields(outcome.into());
        self.branch(outcome[1], done, self.edge(&attempt, &outcome[..1]));
        self.start(done);
        Ok(vec![old])
    }
}

fn instruction(kind: AtomicKind) -> Option<Update> {
    Some(match kind {
        AtomicKind::AddI => Update::Add,
        AtomicKind::AndI => Update::And,
        AtomicKind::Assign => Update::Xchg,
        AtomicKind::OrI => Update::Or,
        AtomicKind::XorI => Update::Xor,
        _ => return None,
    })
}
