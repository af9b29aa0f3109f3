//! Swaps perfectly nested loops, so that the inner ones move through memory in short steps.

use super::nest::{Stride, open_loop, varying_values};
use crate::analysis::dependence::{Accesses, Loop, may_meet};
use crate::analysis::effects::is_speculatable;
use crate::passes::prelude::*;
use std::cmp::Ordering;

/// A loop that is known to be shorter than this is not worth moving inwards.
const SHORTEST: i64 = 8;
/// How many places one loop may move outwards.
const ROUNDS: usize = 4;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut loops: Vec<_> =
        module.walk(module.root).filter(|&op| module[op].is(Scf::For)).collect();
    for _ in 0..ROUNDS {
        let mut changed = FxHashSet::default();
        for &op in &loops {
            let Some((outer, inner)) = perfect_pair(module, op) else { continue };
            if should_swap(module, outer, inner) {
                context.remark(module[op].span, "moved inwards, since its strides are shorter");
                swap(module, outer, inner);
                changed.extend(module.ancestors(op).take(2).chain([inner.op]));
            }
        }
        loops.retain(|op| changed.contains(op));
    }
}

/// A loop and the one inside it, if they are rectangular and only arithmetic stands between them.
fn perfect_pair(module: &Module, op: Op) -> Option<(Loop, Loop)> {
    let outer = open_loop(module, op)?;
    let [between @ .., inner, _] = &module[outer.body].ops[..] else { return None };
    let inner = open_loop(module, *inner)?;
    let is_perfect = module[outer.op].results.is_empty()
        && module[inner.op].results.is_empty()
        && module[inner.op].operands.iter().all(|&bound| outer.is_given(module, bound))
        && between.iter().all(|&it| is_speculatable(module, &module[it]));
    is_perfect.then_some((outer, inner))
}

fn should_swap(module: &Module, outer: Loop, inner: Loop) -> bool {
    let Some(accesses) = Accesses::of(module, outer).filter(|it| !it.can_fail) else {
        return false;
    };
    let cost = |counted: Loop| -> usize {
        let varying = varying_values(module, counted, |_| false);
        let varies = |value| varying.contains(&value);
        let far =
            accesses.list.iter().filter(|it| counted.stride(module, it, varies) == Stride::Other);
        far.map(|it| if it.writes { 3 } else { 2 }).sum()
    };
    let reverses = |(a, b)| may_meet(module, a, b, &[Ordering::Less, Ordering::Greater]);
    outer.trips(module).is_none_or(|trips| trips >= SHORTEST)
        && accesses.list.iter().all(|it| it.lanes == 1)
        && cost(outer) < cost(inner)
        && !accesses.conflicts().any(reverses)
}

/// The two ops stay where they are, and trade their ranges and counters.
fn swap(module: &mut Module, outer: Loop, inner: Loop) {
    let mut between = module.take_ops(outer.body);
    module[outer.body].ops = between.split_off(between.len() - 2);
    for op in between.into_iter().chain(module.take_ops(inner.body)) {
        module.push(inner.body, op);
    }
    let [first, second] = [outer, inner].map(|it| module[it.op].clone());
    for (place, from, counter) in [(outer, second, inner.counter), (inner, first, outer.counter)] {
        let op = &mut module[place.op];
        (op.operands, op.attrs, op.span) = (from.operands, from.attrs, from.span);
        module[place.body].args[0] = counter;
        module[counter].def = Def::Argument(place.body);
    }
}
