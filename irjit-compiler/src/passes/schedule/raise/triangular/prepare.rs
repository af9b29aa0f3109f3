//! Rewrites that bring out the products which a nest's spelling hides.

use super::domain::{LARGEST_VALUE, Range};
use crate::analysis::dependence::{Accesses, Loop, lone, may_meet};
use crate::analysis::effects::is_speculatable;
use crate::analysis::linear::Linear;
use crate::analysis::loops::is_innermost;
use crate::analysis::roots::may_alias;
use crate::prelude::*;
use std::cmp::Ordering;

/// A rewritten copy of the nest, if any rewrite applies. It has the nest's place, but is in no block's
/// list of ops, so it leaves no trace if it is not used. It does the same where its bounds are modest.
pub(super) fn copy(b: &mut Builder, root: Loop) -> Option<Loop> {
    let (op, block) = (b.copy(root.op, &mut ValueMap::default()), b.block);
    b[block].ops.pop();
    let root = Loop::of(b, op)?;
    let mut has_changed = false;
    rewrite(b, op, |b, op| fold_condition(b, root, op).inspect(|_| has_changed = true));
    has_changed |= reload_factors(b, root)?;
    rewrite_inner_first(b, op, |b, op| split_sum(b, op).inspect(|_| has_changed = true));
    has_changed.then_some(root)
}

/// A loop that does nothing unless its induction variable passes a comparison takes that as a bound.
fn fold_condition(b: &mut Builder, root: Loop, op: Op) -> Option<Values> {
    let counted = Loop::of(b, op).filter(|it| it.constant_step(b) == Some(1))?;
    let ops = b[counted.body].ops.clone();
    let [before @ .., choice, _] = &ops[..] else { return None };
    let scf::If { condition, then_block, else_block } = scf::If::cast(b, *choice)?;
    // Only the bounds of such loops are tested for being modest.
    let mut around = b.ancestors(op).take_while(|&it| it != root.op);
    let is_in_tree = around.all(|it| b[it].is(Scf::For) && b[it].results.is_empty());
    drop(around);
    let (sum, variable) = (inequality(b, condition)?, counted.induction_var);
    let sign = sum.coefficient(variable);
    if !is_in_tree
        || !b[*choice].results.is_empty()
        || else_block.is_some_and(|it| b[it].ops.len() > 1)
        || !before.iter().all(|&it| is_speculatable(b, &b[it]))
        || sign.unsigned_abs() != 1
        || !sum.terms.iter().all(|it| it.0 == variable || counted.is_invariant(b, it.0))
    {
        return None;
    }
    let end = b.linear(&lone(variable).plus(-sign, &sum), &ValueMap::default());
    let range = if sign > 0 {
        Range { first: Some(end), last: None }
    } else {
        Range { first: None, last: Some(end) }
    };
    let [lower, upper] = range.clip(b, [counted.lower, counted.upper]);
    Some(b.for_loop([lower, upper, counted.step], &[], |b, index, _| {
        let mut map = ValueMap::from_iter([(variable, index)]);
        before.iter().for_each(|&it| _ = b.copy(it, &mut map));
        b.copy_body_with(then_block, &mut map)
    }))
}

/// The sum that is not negative just where `condition` holds, as long as its terms are modest.
fn inequality(module: &Module, condition: Value) -> Option<Linear> {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let op = module.defining_op(condition)?;
    let (predicate, arith::Binary { lhs, rhs }) =
        (arith::CmpI::cast(module, op)?.predicate, arith::Binary::cast(module, op)?);
    let counts_up = |value| {
        let owner = module.defining_block(value).and_then(|it| module.owner(it));
        let counted =
            owner.and_then(|it| Loop::of(module, it)).filter(|it| it.induction_var == value);
        counted.and_then(|it| module.constant_int(it.lower)).is_some_and(|it| it >= 0)
    };
    let (low, gap, high) = match predicate {
        Eq | Ne => return None,
        Ult | Ule | Ugt | Uge if !(counts_up(lhs) && counts_up(rhs)) => return None,
        Slt | Ult => (lhs, 1, rhs),
        Sle | Ule => (lhs, 0, rhs),
        Sgt | Ugt => (rhs, 1, lhs),
        Sge | Uge => (rhs, 0, lhs),
    };
    let [low, high] = [low, high].map(|it| Linear::of(module, it));
    // What cancels would not be tested, and may make a side wrap.
    let cancels = low.terms.iter().any(|it| high.coefficient(it.0) != 0)
        || !(-LARGEST_VALUE..=LARGEST_VALUE).contains(&low.constant);
    (!cancels).then(|| high.plus(-1, &Linear { constant: low.constant + gap, ..low }))
}

/// A loop that uses the value which was stored just before it loads that instead, as long as it leaves
/// the element alone. The multiplier of a Gaussian elimination is then an input like any other.
fn reload_factors(b: &mut Builder, root: Loop) -> Option<bool> {
    let (accesses, mut has_changed) = (Accesses::of(b, root)?, false);
    for store in accesses.list.iter().filter(|it| it.writes) {
        let (block, same_run) = (b[store.op].parent?, vec![Ordering::Equal; store.loops.len()]);
        let later = b[block].ops.iter().copied().enumerate().skip_while(|it| it.1 != store.op);
        let is_opaque = |op: Op| b[op].is(MemRef::Store) || !b[op].regions.is_empty();
        let Some((position, user)) = later.skip(1).find(|it| is_opaque(it.1)) else { continue };
        let memref::Store { value, memref, indices } = memref::Store::of(b, store.op);
        let mut writes = b.walk(user).filter_map(|it| accesses.of_op(it)).filter(|it| it.writes);
        let is_kept = writes.all(|it| !may_meet(b, store, it, &same_run));
        drop(writes);
        let is_used = b.walk(user).skip(1).any(|it| b[it].operands.contains(&value));
        if b[user].is(Scf::For) && is_used && is_kept && !root.is_invariant(b, value) {
            let loaded = b.at_end_of(block).load_proven(memref, &indices);
            b[block].ops[position..].rotate_right(1);
            b.substitute(user, &ValueMap::from_iter([(value, loaded)]));
            has_changed = true;
        }
    }
    Some(has_changed)
}

/// A loop that both carries a sum and stores becomes one loop for each, if neither affects the other.
fn split_sum(b: &mut Builder, op: Op) -> Option<Values> {
    let counted = Loop::of(b, op).filter(|_| !b[op].results.is_empty() && is_innermost(b, op))?;
    let (view, ops) = (scf::For::of(b, op), b[counted.body].ops.clone());
    let stores: Vec<_> = ops.iter().copied().filter(|&it| b[it].is(MemRef::Store)).collect();
    let (summing, storing) =
        (slice(b, &ops, &[b.terminator(counted.body)]), slice(b, &ops, &stores));
    let is_written =
        |memref| stores.iter().any(|&it| may_alias(b, memref, memref::Store::of(b, it).memref));
    if stores.is_empty()
        || ops.iter().any(|&it| !b[it].regions.is_empty())
        || summing
            .iter()
            .filter_map(|&it| memref::Load::cast(b, it))
            .any(|it| is_written(it.memref))
        || storing.iter().any(|&it| b[it].operands.iter().any(|it| view.carried.contains(it)))
    {
        return None;
    }
    let mut part = |ops: &[Op], inits: &[Value]| {
        b.for_loop(view.range(), inits, |b, index, carried| {
            let mut map: ValueMap =
                view.carried.iter().copied().zip(carried.iter().copied()).collect();
            map.insert(counted.induction_var, index);
            ops.iter().for_each(|&it| _ = b.copy(it, &mut map));
            view.yielded(b)[..inits.len()].iter().map(|it| *map.get(it).unwrap_or(it)).collect()
        })
    };
    let sums = part(&summing[..summing.len() - 1], &view.inits);
    part(&storing, &[]);
    Some(sums)
}

/// Those of `ops` that are among `ends` or lead to them, in order.
fn slice(module: &Module, ops: &[Op], ends: &[Op]) -> Vec<Op> {
    let (mut slice, mut needed) = (Vec::new(), FxHashSet::default());
    for &op in ops.iter().rev() {
        if ends.contains(&op) || module[op].results.iter().any(|it| needed.contains(it)) {
            needed.extend(module[op].operands.iter().copied());
            slice.push(op);
        }
    }
    slice.reverse();
    slice
}
