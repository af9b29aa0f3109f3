//! Swaps perfectly nested loops, so that the inner ones move through memory in short steps.

use crate::analysis::dependence::{Accesses, Loop, may_meet};
use crate::analysis::effects::is_speculatable;
use crate::passes::schedule::nest::{Stride, open_loop, varying_values};
use crate::prelude::*;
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
            if should_swap(module, context, outer, inner) {
                context.remark(module[op].span, "moved inwards, since its strides are shorter");
                swap(module, outer, inner);
                changed.extend(module.ancestors(op).take(2).chain([inner.op]));
            }
        }
        loops.retain(|op| changed.contains(op));
    }
}

/// A loop and the one inside it, if they are rectangular and only arithmetic stands between them.
pub(super) fn perfect_pair(module: &Module, op: Op) -> Option<(Loop, Loop)> {
    let outer = open_loop(module, op)?;
    let [between @ .., inner, _] = &module[outer.body].ops[..] else { return None };
    let inner = open_loop(module, *inner)?;
    let is_perfect = module[outer.op].results.is_empty()
        && module[inner.op].results.is_empty()
        && module[inner.op].operands.iter().all(|&bound| outer.is_invariant(module, bound))
        && between.iter().all(|&it| is_speculatable(module, &module[it]));
    is_perfect.then_some((outer, inner))
}

/// The accesses of a pair of loops, with the stride of each in the outer and in the inner one.
pub(super) struct Pair {
    pub accesses: Accesses,
    pub strides: Vec<[Stride; 2]>,
}

impl Pair {
    pub fn of(module: &Module, outer: Loop, inner: Loop) -> Option<Self> {
        let accesses = Accesses::of(module, outer)
            .filter(|it| !it.can_fail && it.list.iter().all(|access| access.lanes == 1))?;
        let loops = [outer, inner].map(|it| (it, varying_values(module, it, |_| false)));
        let strides = |access| {
            loops
                .each_ref()
                .map(|(it, varying)| it.stride(module, access, |value| varying.contains(&value)))
        };
        Some(Self { strides: accesses.list.iter().map(strides).collect(), accesses })
    }

    /// What the long strides would cost if the outer (0) or the inner (1) loop were innermost.
    fn cost(&self, innermost: usize) -> usize {
        let all = self.accesses.list.iter().zip(&self.strides);
        let far = all.filter(|(_, strides)| strides[innermost] == Stride::Other);
        far.map(|(access, _)| if access.writes { 3 } else { 2 }).sum()
    }

    pub fn can_swap(&self, module: &Module) -> bool {
        let reverses = |(a, b)| may_meet(module, a, b, &[Ordering::Less, Ordering::Greater]);
        !self.accesses.conflicts().any(reverses)
    }
}

fn should_swap(module: &Module, context: &Context, outer: Loop, inner: Loop) -> bool {
    let is_long = outer.trips(module).is_none_or(|trips| trips >= SHORTEST);
    Pair::of(module, outer, inner).is_some_and(|it| {
        context.chooser.takes(is_long && it.cost(0) < it.cost(1)) && it.can_swap(module)
    })
}

/// The two ops stay where they are, and trade their ranges and induction variables.
fn swap(module: &mut Module, outer: Loop, inner: Loop) {
    let mut between = module.take_ops(outer.body);
    module[outer.body].ops = between.split_off(between.len() - 2);
    for op in between.into_iter().chain(module.take_ops(inner.body)) {
        module.push(inner.body, op);
    }
    let [first, second] = [outer, inner].map(|it| module[it.op].clone());
    for (place, from, variable) in
        [(outer, second, inner.induction_var), (inner, first, outer.induction_var)]
    {
        let op = &mut module[place.op];
        op.inherit(&from);
        (op.operands, op.span) = (from.operands, from.span);
        module[place.body].args[0] = variable;
        module[variable].def = Def::Argument(place.body);
    }
    // Its iterations were independent only within one of the loop that is now inside it.
    module[outer.op].facts.retain(|fact| *fact != Fact::Independent);
}
