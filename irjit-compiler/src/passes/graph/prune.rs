//! Removes the ops on tensors whose results nobody uses, and which cannot fail.

use super::query::{UseCounts, is_harmless, on_tensors, reshaped};
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    let (mut uses, mut dead) = (UseCounts::of(module), FxHashSet::default());
    for op in module.walk(module.root).collect::<Vec<_>>().into_iter().rev() {
        if module[op].results.iter().all(|&it| uses.get(it) == 0) && is_removable(module, op) {
            module[op].operands.iter().for_each(|&it| uses.remove(it));
            dead.insert(op);
        }
    }
    for block in dead.iter().filter_map(|&op| module[op].parent).collect::<FxHashSet<_>>() {
        module.retain_ops(block, |op| !dead.contains(op));
    }
}

pub(super) fn is_removable(module: &Module, op: Op) -> bool {
    module[op].is(Tensor::Empty)
        || reshaped(module, op).is_some()
        || on_tensors(module, op).is_some_and(|it| is_harmless(module, &it))
}
