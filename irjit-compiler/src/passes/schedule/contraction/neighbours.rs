//! Finds the ops just before and after a contraction, which its kernel may take over.

use super::problem::Contraction;
use crate::analysis::effects::is_computation;
use crate::prelude::*;
use crate::structured::Generic;

/// How many ops, most of them shape checks, may stand between neighbours.
const DISTANCE: usize = 256;

/// Whether it makes no difference if a generic that cannot fail runs before `op` or after.
fn is_bystander(op: &Operation) -> bool {
    op.regions.is_empty() && (is_computation(op) || op.is(MemRef::Alloc) || op.is(MemRef::Alloca))
}

/// Moves each contraction down to the generic that follows it, and gives that generic for each.
pub(super) fn meet_followers(module: &mut Module, function: Op) -> FxHashMap<Op, Op> {
    let mut followers = FxHashMap::default();
    for block in module.walk(function).flat_map(|op| module.blocks(op)).collect::<Vec<_>>() {
        for at in 0..module[block].ops.len() {
            let ops = &module[block].ops[at..];
            if Generic::of(module, ops[0]).and_then(|it| Contraction::of(module, &it)).is_none() {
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
