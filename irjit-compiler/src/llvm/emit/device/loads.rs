//! The loads that other threads may race with. See [`Races`](crate::analysis::races::Races).

use crate::llvm::code::has_opcode;
use crate::llvm::emit::prelude::*;

impl<'c> Emitter<'c> {
    pub(super) fn racing_load(&mut self, id: Op) -> Emitted<'c> {
        let op = &self.ir[id];
        let parts = match (op.kind, self.device.races.deciding.contains(&id)) {
            (OpKind::MemRef(kind), false) => self.memref(kind, op)?,
            (OpKind::Vector(kind), false) => self.vector_op(kind, op)?,
            (OpKind::Vector(kind), true) if kind != Vector::Load => {
                vec![self.load_lanes_once(kind, op)]
            }
            _ => {
                let vector::PlainAccess { base, indices, .. } = OpView::of(self.ir, op);
                let address = self.element_address(base, &indices);
                self.volatile(|| self.load_value(self.ty(op.result()), address))
            }
        };
        Ok(parts.into_iter().map(|part| self.freeze(part)).collect())
    }

    /// Makes volatile the loads that `emit` adds to the current block.
    pub(super) fn volatile<T>(&self, emit: impl FnOnce() -> T) -> T {
        let (earlier, emitted) = (self.here().get_last_instruction(), emit());
        let last = self.here().get_last_instruction();
        let new = std::iter::successors(last, |it| it.get_previous_instruction());
        for instruction in new.take_while(|&it| Some(it) != earlier) {
            if has_opcode(instruction, Opcode::Load) {
                _ = instruction.set_volatile(true);
            }
        }
        emitted
    }

    /// A masked load, an expanding load or a gather, lane by lane: LLVM has no volatile ones.
    fn load_lanes_once(&self, kind: Vector, op: &Operation) -> Val<'c> {
        let access = vector::MaskedAccess::of(self.ir, op);
        let [mask, mut all] = [access.mask, access.data].map(|it| self.one(it));
        let (ty, size) = (self.ty(op.result()).element(), self.view(access.base).element_size);
        let (base, mut taken) = (self.loose_address(access.base, &access.indices), self.word(0));
        for at in (0..lanes(all.get_type()).unwrap_or(1)).map(|at| self.word(at.into())) {
            let place = match access.offsets {
                Some(offsets) => self.lane(self.one(offsets), at),
                None if kind == Vector::ExpandLoad => taken,
                _ => at,
            };
            let (is_on, other) = (self.lane(mask, at), self.lane(all, at));
            let (on, done) = (self.label(), self.join_like(&[other]));
            self.branch(is_on, on, self.edge(&done, &[other]));
            self.start(on);
            self.jump(
                &done,
                &self.volatile(|| self.load_value(ty, self.element(base, size, place))),
            );
            all = self.with_lane(all, at, self.enter(&done)[0]);
            taken = self.add(taken, self.resize(is_on, 64, false));
        }
        all
    }
}
