//! Sharing a kernel's output among threads.

use super::emit::Emit;
use super::walk::{self, Each};
use crate::passes::schedule::contraction::problem::{Loop, Problem, volume};
use crate::prelude::*;

/// Multiplications that are worth waking a thread for, where each takes a load of its own.
const TASK_WORK: i64 = 1 << 19;

/// An `irjit.parallel`. `body` gets a range of tasks.
pub(super) fn parallel(
    b: &mut Builder,
    count: Value,
    grain: Value,
    body: impl FnOnce(&mut Builder, [Value; 3]),
) {
    let region = b.yielding_region(&[Type::Index, Type::Index], |b, ends| {
        let one = b.index(1);
        body(b, [ends[0], ends[1], one]);
        Values::new()
    });
    b.build(NewOp::new(Irjit::Parallel).operands(&[count, grain]).region(region));
}

/// How often `work` fits in `budget`, rounded up. It is positive even if `work` has overflowed.
pub(super) fn times_within(b: &mut Builder, budget: i64, work: Value) -> Value {
    let (budget, work) = (b.index(budget), b.max_imm(work, 1));
    b.div_up(budget, work)
}

/// The output loops of a kernel that does not pack.
pub(super) struct Shares<'a> {
    /// The loops outside the kernel's tiles.
    pub outer: &'a [Loop],
    /// The loop that is cut if there are no outer ones. Pieces start at multiples of `unit`, and do
    /// not depend on the number of threads.
    pub cut: Loop,
    pub unit: i64,
    /// The loops inside that.
    pub inner: &'a [Loop],
}

impl Shares<'_> {
    /// Gives `body` the pointers and the length of each piece of the loop `cut`.
    pub fn run(
        &self,
        b: &mut Builder,
        problem: &Problem,
        body: &mut dyn FnMut(&mut Builder, Each, Value),
    ) {
        let Self { outer, cut, unit, inner } = *self;
        if volume(b, problem.loops()).is_some_and(|work| work < 2 * TASK_WORK) {
            let start = [b.index(0); _];
            walk::nest(b, outer, start, &[], &mut |b, offsets, _| {
                let pointers = walk::moved(b, problem.pointers, offsets);
                body(b, pointers, cut.size);
                Values::new()
            });
            return;
        }
        let step_work = walk::steps(b, &[inner, &problem.sums].concat());
        if !outer.is_empty() {
            let (count, work) = (walk::steps(b, outer), b.mul(step_work, cut.size));
            let grain = times_within(b, TASK_WORK, work);
            return parallel(b, count, grain, |b, range| {
                b.each(range, |b, task| {
                    let offsets = walk::offsets_of(b, outer, task);
                    let pointers = walk::moved(b, problem.pointers, offsets);
                    body(b, pointers, cut.size);
                });
            });
        }
        let (unit, unit_work) = (b.index(unit), b.mul_imm(step_work, unit));
        let (count, grain) = (b.div_up(cut.size, unit), times_within(b, TASK_WORK, unit_work));
        parallel(b, count, grain, |b, [begin, end, _]| {
            let (first, limit) = (b.mul(begin, unit), b.mul(end, unit));
            let end = b.min(limit, cut.size);
            let (pointers, length) =
                (walk::stepped(b, problem.pointers, first, &cut), b.sub(end, first));
            body(b, pointers, length);
        });
    }
}
