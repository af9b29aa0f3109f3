//! Finds the fill before a contraction and the elementwise op after it, which run inside its tiles.

use super::formula::is_formula;
use super::problem::{MOST_OPERANDS, Part, is_contraction};
use super::space::is_strided;
use crate::analysis::effects::is_computation;
use crate::analysis::roots::may_alias;
use crate::analysis::uses::Uses;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// How many ops, most of them shape checks, may stand between neighbours.
const DISTANCE: usize = 256;

/// Whether it makes no difference if a generic that cannot fail runs before `op` or after.
pub(crate) fn is_bystander(op: &Operation) -> bool {
    op.regions.is_empty() && (is_computation(op) || op.is(MemRef::Alloc) || op.is(MemRef::Alloca))
}

/// Moves each contraction down to the generic that follows it, and gives that generic for each.
pub(super) fn meet_followers(module: &mut Module, function: Op) -> FxHashMap<Op, Op> {
    let mut followers = FxHashMap::default();
    for block in module.walk(function).flat_map(|op| module.blocks(op)).collect::<Vec<_>>() {
        for at in 0..module[block].ops.len() {
            let ops = &module[block].ops[at..];
            if !Generic::of(module, ops[0]).is_some_and(|it| is_contraction(module, &it)) {
                continue;
            }
            let gap = ops[1..].iter().take(DISTANCE).position(|&op| !is_bystander(&module[op]));
            if let Some(gap) = gap.filter(|&gap| module[ops[gap + 1]].is(Linalg::Generic)) {
                followers.insert(ops[0], ops[gap + 1]);
                module[block].ops[at..=at + gap].rotate_left(1);
            }
        }
    }
    followers
}

/// `follower` over the loops of `contraction`, if it can run on each part of the output as soon as
/// that is done.
pub(super) fn as_epilogue<'g>(
    module: &Module,
    contraction: &Generic,
    follower: &'g Generic,
) -> Option<Part<'g>> {
    let ([target], [output]) = (&follower.outputs[..], &contraction.outputs[..]) else {
        return None;
    };
    let sums =
        follower.operands().find(|it| it.value == output.value && it.map.is_permutation())?;
    let (inputs, own) = (contraction.read_inputs(module), follower.read_inputs(module));
    let is_apart = |it: &&Operand| {
        *it == sums || is_strided(module, it) && !may_alias(module, it.value, output.value)
    };
    // Lanes run along the output's rows, and must not have to gather or scatter.
    let column = sums.map.results.last()?.dim()?;
    let runs_along =
        |it: &&Operand| it.map.results.iter().rev().skip(1).all(|it| !it.uses_dim(column));
    let fits = target.map.is_permutation()
        && own.iter().chain([&target]).all(runs_along)
        && is_formula(module, follower)
        && follower.is_reorderable(module)
        && inputs.len() + own.len() < MOST_OPERANDS
        && inputs.iter().all(|it| !may_alias(module, it.value, target.value))
        && own.iter().chain([&target]).all(is_apart);
    // Each of the follower's loops is the contraction's that indexes the same dimension.
    let mut pairs: Vec<_> =
        sums.map.projected_dims()?.into_iter().zip(output.map.projected_dims()?).collect();
    pairs.sort_unstable();
    let loops = AffineMap::projection(contraction.loop_count(), pairs.into_iter().map(|it| it.1));
    let over_loops = |it: &Operand| Operand::new(it.value, it.map.compose(&loops));
    fits.then(|| Part {
        generic: follower,
        operands: follower.operands().map(over_loops).collect(),
    })
}

/// The operand of `epilogue` in which the contraction can keep its sums, so that `output`, which only
/// they and a fill use, needs no memory.
pub(super) fn shared_output(
    module: &Module,
    uses: &Uses,
    output: &Operand,
    epilogue: &Part,
) -> Option<Operand> {
    let (target, follower) = (epilogue.operands.last()?, epilogue.generic);
    let is_private = module.defined_by(output.value, MemRef::Alloc).is_some()
        && uses.of(output.value).len() == 3
        && target.value != output.value;
    let is_unread =
        follower.overwrites(module, 0) && follower.inputs.iter().all(|it| it.value != target.value);
    let (ty, own) = (module.ty(target.value), module.ty(output.value));
    let is_alike = ty.element() == own.element()
        && target.map == output.map
        && ty.strided()?.strides.last() == Some(&1.into());
    (is_private && is_unread && is_alike).then(|| target.clone())
}

/// Removes the op that has just filled `output`, if there is one, and gives its value.
pub(super) fn take_fill(b: &mut Builder, output: Value) -> Option<Value> {
    let block = b.block;
    let mut earlier = b[block].ops.iter().enumerate().rev().take(DISTANCE);
    let (position, &op) = earlier.find(|&(_, &op)| !is_bystander(&b[op]))?;
    let fill = Generic::of(b, op)?;
    let [filled] = &fill.outputs[..] else { return None };
    if filled.value != output || !filled.map.is_permutation() || b[fill.body].ops.len() > 1 {
        return None;
    }
    let yielded = fill.yielded(b)[0];
    let value = match b[fill.body].args.iter().position(|&it| it == yielded) {
        Some(at) => fill.inputs.get(at).map(|it| it.value).filter(|&it| !b.ty(it).is_memref())?,
        None => yielded,
    };
    b[block].ops.remove(position);
    Some(value)
}
