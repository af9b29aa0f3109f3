//! How values pass through views, branches and regions.

use crate::ir::{Module, Op, Value};
use crate::table::{Flow, Role};

/// Calls `edge(from, to)` wherever `op` may let `to` be `from`, or a view of it. Calls of functions
/// are left to the caller.
pub fn edges(module: &Module, id: Op, edge: &mut dyn FnMut(Value, Value)) {
    let op = &module[id];
    let viewed = op.operands_with(Role::Viewed);
    if viewed.len() > 1 && viewed.len() == op.results.len() {
        pair(&viewed, &op.results, edge);
    } else if let Some(&result) = op.results.first() {
        viewed.iter().for_each(|&source| edge(source, result));
    }
    if !op.successors.is_empty() {
        for (&block, operands) in op.successors.iter().zip(op.successor_operands()) {
            pair(&op.operands[operands], &module[block].args, edge);
        }
    }

    if op.def().flow == Flow::None {
        return;
    }
    let carried = op.operands_with(Role::Carried);
    let ends = module.blocks(id).filter_map(|block| module[block].ops.last());
    let exits: Vec<_> =
        ends.map(|&end| &module[end]).filter(|end| end.successors.is_empty()).collect();
    let args = |region: usize| &module[module.entry(op.regions[region])].args;
    match (op.def().flow, &exits[..]) {
        (Flow::While, [condition, next]) => {
            pair(&carried, args(0), edge);
            pair(&next.operands, args(0), edge);
            pair(&condition.operands, args(1), edge);
            pair(&condition.operands, &op.results, edge);
        }
        (Flow::Loop, [next]) => {
            for values in [&carried, &next.operands] {
                pair(values, args(0), edge);
                pair(values, &op.results, edge);
            }
        }
        _ => exits.iter().for_each(|exit| pair(&exit.operands, &op.results, edge)),
    }
}

/// Pairs two lists from their ends: conditions and loop counters come first.
fn pair(from: &[Value], to: &[Value], edge: &mut dyn FnMut(Value, Value)) {
    from.iter().rev().zip(to.iter().rev()).for_each(|(&from, &to)| edge(from, to));
}
