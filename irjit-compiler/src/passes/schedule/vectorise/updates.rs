//! The main loop of a light update in place, which waits for its loads and stores alone.

use super::VectorLoop;
use super::exits::Exits;
use crate::analysis::dependence::carries_dependence;
use crate::build::Lanes;
use crate::prelude::*;

impl VectorLoop<'_> {
    /// Whether it writes memory that it also reads.
    pub fn updates_in_place(&self, module: &Module) -> bool {
        self.accesses.list.iter().any(|it| !it.writes && self.accesses.may_change(module, it))
    }

    /// Whether its vectors may run in any order, though it writes.
    pub fn can_reorder_updates(&self, module: &Module) -> bool {
        let Self { counted, accesses, .. } = *self;
        counted.constant_step(module) == Some(1)
            && counted.inits(module).is_empty()
            && !(accesses.can_fail || self.has_periods())
            && !carries_dependence(module, accesses)
    }

    /// From `fewest` iterations on, it takes the two halves of the range in turn, as memory gives two
    /// streams faster than one. The same ops serve both, so no result can depend on where a thread's
    /// part is halved.
    pub(super) fn updates(
        &self,
        b: &mut Builder,
        range: [Value; 3],
        widths: [i64; 2],
        fewest: Option<i64>,
    ) {
        let (Some(fewest), [from, to, step]) = (fewest, range) else {
            return b.each(range, |b, first| self.by_registers(b, first, widths));
        };
        let (length, whole) = (b.sub(to, from), self.whole.length_from(b, self.whole.lower));
        let (is_large, padded) = (b.cmp_imm(IntPredicate::Uge, whole, fewest), b.add(length, step));
        // The first half has the odd vector.
        let half = b.binary_imm(Arith::ShRUI, padded, 1);
        let (half, two_steps) = (b.round_down(half, widths[0]), b.add(step, step));
        let (jump, two_jumps) =
            (b.select(is_large, half, step), b.select(is_large, step, two_steps));
        b.scheduled_loop(range, &[from, jump], |b, _, carried| {
            let (first, jump) = (carried[0], carried[1]);
            self.by_registers(b, first, widths);
            smallvec![b.add(first, jump), b.sub(two_jumps, jump)]
        });
    }

    /// Each register is stored before the next is loaded. Stores that come in a burst wait for each other.
    fn by_registers(&self, b: &mut Builder, first: Value, [width, narrow]: [i64; 2]) {
        let bytes =
            self.accesses.list.iter().filter(|it| it.writes).map(|it| b.element_bytes(it.memref));
        let full = self.machine.integer_vector_bytes / bytes.min().unwrap_or(1);
        let register = full.clamp(narrow, width);
        for lane in (0..width).step_by(register as usize) {
            let first = b.add_imm(first, lane);
            self.iterations(b, &mut Exits::default(), first, Lanes::all(register), &[]);
        }
    }
}
