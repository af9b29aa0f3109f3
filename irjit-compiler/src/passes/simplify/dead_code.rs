//! Removes ops whose results nobody uses, and that have no other effect.

use crate::analysis::effects::{is_speculatable, may_write};
use crate::passes::prelude::*;

pub(super) fn remove(module: &mut Module, function: Op) {
    sweep(module, function, &mut FxHashSet::default());
}

/// Goes backwards, so that it meets each use before its definition. Blocks are in order of
/// dominance, as the rewrite driver leaves them.
fn sweep(module: &mut Module, scope: Op, used: &mut FxHashSet<Value>) {
    for block in module.blocks(scope).rev().collect::<Vec<_>>() {
        let mut kept = Vec::new();
        for id in module.take_ops(block).into_iter().rev() {
            let op = &module[id];
            if op.results.iter().any(|result| used.contains(result)) || !is_removable(module, op) {
                used.extend(op.operands.iter().copied());
                sweep(module, id, used);
                kept.push(id);
            }
        }
        kept.reverse();
        module[block].ops = kept;
    }
}

fn is_removable(module: &Module, op: &Operation) -> bool {
    let cannot_fail = op.attrs.has(mark::PROVEN) || op.def().effects == Effects::Pure;
    let only_gives_results =
        !op.results.is_empty() && op.regions.is_empty() && !may_write(module, op);
    is_speculatable(module, op) || (cannot_fail && only_gives_results)
}
