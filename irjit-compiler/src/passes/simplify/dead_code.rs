//! Removes ops whose results nobody uses, and that have no other effect.

use crate::analysis::effects::{is_speculatable, may_write};
use crate::prelude::*;

/// `used` says by [`Value::index`] which values have a use. The functions of a module share it.
pub(super) fn remove(module: &mut Module, function: Op, used: &mut Vec<bool>) {
    used.resize(module.value_capacity(), false);
    sweep(module, function, used);
}

/// Goes backwards, so that it meets each use before its definition. Blocks are in order of
/// dominance, as the rewrite driver leaves them.
fn sweep(module: &mut Module, scope: Op, used: &mut [bool]) {
    for block in module.blocks(scope).rev().collect::<Vec<_>>() {
        let mut is_live = Vec::with_capacity(module[block].ops.len());
        for at in (0..module[block].ops.len()).rev() {
            let id = module[block].ops[at];
            let op = &module[id];
            let is_needed =
                op.results.iter().any(|result| used[result.index()]) || !is_removable(module, op);
            is_live.push(is_needed);
            if is_needed {
                op.operands.iter().for_each(|operand| used[operand.index()] = true);
                if !op.regions.is_empty() {
                    sweep(module, id, used);
                }
            }
        }
        module.retain_ops(block, |_| is_live.pop() == Some(true));
    }
}

fn is_removable(module: &Module, op: &Operation) -> bool {
    let cannot_fail = op.facts.has(Fact::Proven) || op.def().effects == Effects::Pure;
    let only_gives_results =
        !op.results.is_empty() && op.regions.is_empty() && !may_write(module, op);
    is_speculatable(module, op) || op.is(Linalg::Index) || (cannot_fail && only_gives_results)
}
