//! When a sum of `index` values, which wraps, can be read as a sum of integers.

use super::{Loop, lone};
use crate::analysis::bounds::range;
use crate::analysis::linear::Linear;
use crate::prelude::*;

type Range = [i128; 2];

const INDEX: Range = [i64::MIN as i128, i64::MAX as i128];
/// How many definitions deep a range is followed.
const DEPTH: u32 = 4;

/// On which side of a value a sum is wanted.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Below,
    Above,
}

/// A sum that equals `value`.
pub(super) fn exact(module: &Module, value: Value) -> Linear {
    let sum = Linear::of(module, value);
    if range_of_sum(module, &sum, DEPTH).is_some_and(fits) { sum } else { lone(value) }
}

/// What `value` is spelled as, if wrapping can only move the value away from it on that side.
pub(super) fn on_side(module: &Module, value: Value, side: Side) -> Option<Linear> {
    let sum = Linear::of(module, value);
    let [least, most] = range_of_sum(module, &sum, DEPTH)?;
    match side {
        Side::Below => most <= INDEX[1],
        Side::Above => least >= INDEX[0],
    }
    .then_some(sum)
}

/// Whether a sum of these multiples stays so far below 2⁶⁴ that it is zero only as an integer.
pub(super) fn is_modest(module: &Module, terms: &[(Value, i128)]) -> bool {
    let size = |&(value, coefficient): &(Value, i128)| {
        let [least, most] = range_of(module, value, DEPTH);
        coefficient.abs().saturating_mul(most.max(-least))
    };
    terms.iter().map(size).fold(0, i128::saturating_add) <= 3 << 62
}

/// Whether a sum of these multiples, moved by up to `slack`, is less than 2⁶⁴ from zero.
pub(super) fn stays_within_a_turn(module: &Module, terms: &[(Value, i128)], slack: i128) -> bool {
    let [least, most] = terms.iter().fold([-slack, slack], |[least, most], &(value, factor)| {
        let [a, b] = range_of(module, value, DEPTH).map(|it| it.saturating_mul(factor));
        [least.saturating_add(a.min(b)), most.saturating_add(a.max(b))]
    });
    -1 << 64 < least && most < 1 << 64
}

/// The terms of each sum in `outer` that may wrap and that a comparison depends on.
///
/// Every access that runs is in bounds. Where a proof from definitions shows that, no subscript
/// has wrapped as a whole. A product in it may have, but nothing is assumed of its range.
/// A check or a condition, however, sees the wrapped value, and may let it through.
pub(super) fn suspects(module: &Module, outer: Loop) -> FxHashSet<Value> {
    let comparisons = module.walk(outer.op).filter(|&op| module[op].is(Arith::CmpI));
    let mut pending: Vec<_> = comparisons.map(|op| module[op].result()).collect();
    let (mut seen, mut suspects) = (FxHashSet::default(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        let Some(op) = module.defining_op(value).map(|op| &module[op]) else { continue };
        let OpKind::Arith(kind) = op.kind else { continue };
        if outer.is_invariant(module, value) || !seen.insert(value) {
            continue;
        }
        pending.extend(&op.operands);
        if *module.ty(value) == Type::Index
            && matches!(kind, Arith::AddI | Arith::SubI | Arith::MulI)
        {
            let sum = Linear::of(module, value);
            // A product of two values stands for itself, and nothing bounds it.
            if sum == lone(value) || !range_of_sum(module, &sum, DEPTH).is_some_and(fits) {
                suspects.extend(sum.terms.iter().map(|term| term.0));
            }
        }
    }
    suspects
}

fn fits([least, most]: Range) -> bool {
    INDEX[0] <= least && most <= INDEX[1]
}

fn range_of_sum(module: &Module, sum: &Linear, depth: u32) -> Option<Range> {
    sum.terms.iter().try_fold([sum.constant.into(); 2], |[least, most]: Range, &(value, factor)| {
        let [a, b] = range_of(module, value, depth).map(|it| it * i128::from(factor));
        Some([least.checked_add(a.min(b))?, most.checked_add(a.max(b))?])
    })
}

fn range_of(module: &Module, value: Value, depth: u32) -> Range {
    let defined = depth.checked_sub(1).and_then(|depth| by_definition(module, value, depth));
    defined.or_else(|| range::of_value(module, value)).unwrap_or(INDEX)
}

fn by_definition(module: &Module, value: Value, depth: u32) -> Option<Range> {
    let of = |value| {
        let range = range_of_sum(module, &Linear::of(module, value), depth);
        range.filter(|&it| fits(it)).unwrap_or(INDEX)
    };
    if let Def::Argument(block) = module[value].def {
        let counted =
            Loop::of(module, module.owner(block)?).filter(|it| it.induction_var == value)?;
        let least = of(counted.lower)[0];
        return Some([least, least.max(of(counted.upper)[1] - 1)]);
    }
    let op = &module[module.defining_op(value)?];
    let OpKind::Arith(kind) = op.kind else { return None };
    let pairwise = |pick: fn(i128, i128) -> i128| {
        let arith::Binary { lhs, rhs } = arith::Binary::of(module, op);
        let (a, b) = (of(lhs), of(rhs));
        [pick(a[0], b[0]), pick(a[1], b[1])]
    };
    match kind {
        Arith::IndexCast => range::of_type(module.ty(arith::Cast::of(module, op).input)),
        Arith::MinSI => Some(pairwise(i128::min)),
        Arith::MaxSI => Some(pairwise(i128::max)),
        Arith::DivSI | Arith::FloorDivSI | Arith::CeilDivSI | Arith::DivUI | Arith::CeilDivUI => {
            let arith::Binary { lhs, rhs } = arith::Binary::of(module, op);
            let divisor = i128::from(module.constant_int(rhs).filter(|&it| it > 0)?);
            let [least, most] = of(lhs);
            let is_signed = !matches!(kind, Arith::DivUI | Arith::CeilDivUI);
            (is_signed || least >= 0)
                .then(|| [least.div_euclid(divisor), -(-most).div_euclid(divisor)])
        }
        _ => None,
    }
}
