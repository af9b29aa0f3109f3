//! Removes the checks that can never fail.

use crate::analysis::bounds::{Guard, Order, guard_for};
use crate::analysis::loops::is_cold;
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    for function in module.functions() {
        let order = Order::of(module, function);
        let checks = live_checks(module, function).into_iter();
        let proven = checks
            .filter(|&check| guard_for(module, &order, check) == Some(Guard::ALWAYS))
            .collect();
        remove(module, &proven);
    }
}

/// The checks in `scope`, but for those in cold loops.
pub(super) fn live_checks(module: &Module, scope: Op) -> Vec<Op> {
    module.walk(scope).filter(|&op| module[op].is(Irjit::Check) && !is_cold(module, op)).collect()
}

pub(super) fn remove(module: &mut Module, checks: &FxHashSet<Op>) {
    let blocks: FxHashSet<Block> =
        checks.iter().filter_map(|&check| module[check].parent).collect();
    for block in blocks {
        module[block].ops.retain(|op| !checks.contains(op));
    }
}
