//! The transform that shares tasks among threads, and the one rule for when that pays.

use crate::machine::Machine;
use crate::prelude::*;

/// The least cost of work that is shared: enough for two threads.
pub(super) fn least_shared(machine: &Machine) -> i64 {
    machine.task_cost.saturating_mul(2)
}

/// Appends an `irjit.parallel` over `count` tasks that each have about this `cost`, and gives it.
/// `body` gets the first task of a range, and the one after its last.
pub(super) fn share(
    b: &mut Builder,
    machine: &Machine,
    count: Value,
    cost: Value,
    body: impl FnOnce(&mut Builder, [Value; 2]),
) -> Op {
    let grain = b.times_within(machine.task_cost, cost);
    let wake = b.times_within(machine.wake_cost, cost);
    let region = b.yielding_region(&[Type::Index, Type::Index], |b, ends| {
        body(b, [ends[0], ends[1]]);
        Values::new()
    });
    b.build(NewOp::new(Irjit::Parallel).operands(&[count, grain, wake]).region(region))
}
