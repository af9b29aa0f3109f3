//! Moves a contraction down to the one op that reads it, and a generic down to the insertion that
//! copies it. Neighbours can then be fused: the reader as an epilogue, and the copy by writing in place.

use super::prune::is_removable;
use super::query::{UseCounts, fill_value, maker, on_tensors};
use crate::analysis::effects::is_computation;
use crate::prelude::*;

/// A bound on the ops that are on their way down keeps the pass linear.
const MOST_WAITING: usize = 32;

pub(super) fn run(module: &mut Module, _: &Context) {
    let (uses, mut sunk) = (UseCounts::of(module), FxHashMap::<Op, Op>::default());
    let mut blocks = FxHashSet::default();
    for user in module.walk(module.root) {
        for value in drawn_down(module, user) {
            let is_near = |&op: &Op| {
                module[op].parent == module[user].parent && module[op].results.len() == 1
            };
            let made = module.defining_op(value).filter(is_near);
            if let Some(op) = made.filter(|&op| uses.get(value) == 1 && is_removable(module, op)) {
                sunk.insert(user, op);
                blocks.extend(module[op].parent);
            }
        }
    }
    let waiting: FxHashSet<_> = sunk.values().copied().collect();
    for block in blocks {
        let (mut ops, mut pending) = (Vec::new(), Vec::new());
        for &op in &module[block].ops {
            if waiting.contains(&op) {
                pending.push(op);
                continue;
            }
            let chain: Vec<_> =
                std::iter::successors(Some(op), |it| sunk.get(it).copied()).collect();
            let (own, others): (Vec<_>, Vec<_>) =
                pending.drain(..).partition(|it| chain.contains(it));
            if may_be_passed(module, op) && others.len() < MOST_WAITING {
                pending = others;
            } else {
                ops.extend(others);
            }
            ops.extend(own.into_iter().chain([op]));
        }
        module[block].ops = ops;
    }
}

/// The operand that `user` wants made just before it. Of several, the last counts.
pub(super) fn drawn_down(module: &Module, user: Op) -> Values {
    if let Some(insertion) =
        tensor::InsertSlice::cast(module, user).filter(|_| module[user].is(Tensor::InsertSlice))
    {
        return smallvec![insertion.source];
    }
    let Some(generic) = on_tensors(module, user) else { return Values::new() };
    let mut wanted: Values = generic.operands().map(|it| it.value).collect();
    match generic.outputs[0].map.is_permutation() {
        true => {
            wanted.retain(|&mut it| maker(module, it).is_some_and(|it| it.is_contraction(module)))
        }
        false => wanted
            .retain(|&mut it| it == generic.outputs[0].value && fill_value(module, it).is_some()),
    }
    wanted
}

/// Whether a reader may move past `op`. It must not pass an update of what it reads, which would then
/// need a copy.
fn may_be_passed(module: &Module, op: Op) -> bool {
    let is_fresh = |mut tensor: Value| {
        while let Some(insertion) = tensor::InsertSlice::defining(module, tensor) {
            tensor = insertion.dest;
        }
        module.defined_by(tensor, Tensor::Empty).is_some() || fill_value(module, tensor).is_some()
    };
    match (on_tensors(module, op), tensor::InsertSlice::cast(module, op)) {
        (Some(generic), _) => generic.outputs.iter().all(|it| is_fresh(it.value)),
        (_, Some(insertion)) => is_fresh(insertion.dest),
        _ => {
            let op = &module[op];
            op.regions.is_empty()
                && !op.is(Tensor::Insert)
                && (is_computation(op) || op.is(Cf::Assert))
        }
    }
}
