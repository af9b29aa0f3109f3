//! `maximumf` and `minimumf`, for CPUs whose instruction gives its second operand on a tie or a NaN.
//!
//! A comparison and a select are that instruction. Against a constant, one of them is enough. Else it
//! is done both ways round: the two results are equal but for zeros and NaNs, where their bits are joined.
//! In a chain of them, the sign and the NaNs of all operands are put right once, at the end.

use super::math::expr::Expr;
use crate::analysis::uses::Uses;
use crate::analysis::values::uniform_constant;
use crate::prelude::*;
use arith::{FastMath, FloatPredicate};
use std::cell::RefCell;

pub(super) const PASS: Pass = Pass::optimising("float-extremes", run).on(is_extreme);

fn is_extreme(kind: OpKind) -> bool {
    matches!(kind, OpKind::Arith(Arith::MaximumF | Arith::MinimumF))
}

fn run(module: &mut Module, context: &Context) {
    if context.machine.has_float_extremes {
        return;
    }
    let uses = Uses::within(module, module.root);
    let ops = Vec::from_iter(module.walk(module.root).filter(|&it| is_extreme(module[it].kind)));
    // These become part of their one user.
    let links: FxHashSet<_> = ops.into_iter().filter(|&it| is_link(module, &uses, it)).collect();
    rewrite_inner_first(module, module.root, |b, id| {
        let op = Some(b[id].clone()).filter(|it| is_extreme(it.kind) && !links.contains(&id))?;
        let (arith::Binary { lhs, rhs }, ty) =
            (arith::Binary::of(b, id), b.ty(op.result()).clone());
        let is_max = op.is(Arith::MaximumF);
        let bits = ty.element().width().filter(|it| matches!(it, 16 | 32 | 64))?;
        let (beats, reaches) = match is_max {
            true => (FloatPredicate::Ogt, FloatPredicate::Oge),
            false => (FloatPredicate::Olt, FloatPredicate::Ole),
        };
        let first_if = |b: &mut Builder, predicate, first, second| {
            let wins = b.cmp_float(predicate, first, second);
            b.select(wins, first, second)
        };
        let operands = operands_of_chain(b, &links, id);
        if operands.len() > 2 {
            return Some(smallvec![chain(b, is_max, &operands)]);
        }
        if is_relaxed(&op) {
            return Some(smallvec![first_if(b, beats, lhs, rhs)]);
        }
        for (limit, other) in [(lhs, rhs), (rhs, lhs)] {
            if let Some(number) = number(b, limit) {
                let beats_other_zero = number == 0.0 && number.is_sign_positive() == is_max;
                let predicate = if beats_other_zero { reaches } else { beats };
                return Some(smallvec![first_if(b, predicate, limit, other)]);
            }
        }
        // A scalar's bits would take a detour through the integer registers.
        if !ty.is_vector() {
            return None;
        }
        let both = [first_if(b, beats, lhs, rhs), first_if(b, beats, rhs, lhs)];
        let has_nan = b.cmp_float(FloatPredicate::Uno, lhs, rhs);
        let sink = RefCell::new(b);
        let [one, other] = both.map(|it| Expr::new(&sink, it).bits());
        // Setting more bits of a NaN leaves a NaN.
        let joined = match (is_max, context.machine.has_ternary_logic) {
            (false, _) => one | other,
            (true, true) => (one & other) | ((one | other) & (i64::MAX >> (64 - bits))),
            (true, false) => (one & other).or_if(Expr::new(&sink, has_nan), -1),
        };
        Some(smallvec![joined.cast(Arith::Bitcast, ty.element().clone()).value])
    });
}

fn is_relaxed(op: &Operation) -> bool {
    arith::fastmath(op).contains(FastMath::NNAN | FastMath::NSZ)
}

/// Whether `id` would need all the care, and only another such op of its kind and block uses it.
fn is_link(module: &Module, uses: &Uses, id: Op) -> bool {
    let needs_care = |op: &Operation| {
        let ty = module.ty(op.result());
        ty.is_vector()
            && matches!(ty.element().width(), Some(16 | 32 | 64))
            && !is_relaxed(op)
            && op.operands.iter().all(|&it| number(module, it).is_none())
    };
    let (op, &[user]) = (&module[id], uses.of(module[id].result())) else { return false };
    let user = &module[user];
    user.kind == op.kind && user.parent == op.parent && needs_care(op) && needs_care(user)
}

fn operands_of_chain(module: &Module, links: &FxHashSet<Op>, last: Op) -> Values {
    let (mut operands, mut pending) = (Values::new(), Values::from(&module[last].operands[..]));
    while let Some(value) = pending.pop() {
        match module.defining_op(value).filter(|it| links.contains(it)) {
            Some(link) => pending.extend(module[link].operands.iter().copied()),
            None => operands.push(value),
        }
    }
    operands.reverse();
    operands
}

/// A maximum is negative only if all operands are, and a minimum if any is.
fn chain(b: &mut Builder, is_max: bool, operands: &[Value]) -> Value {
    let (&first, rest) = operands.split_first().expect("a chain has operands");
    let ty = b.ty(first).clone();
    let beats = if is_max { FloatPredicate::Ogt } else { FloatPredicate::Olt };
    let extreme = rest.iter().fold(first, |best, &next| {
        let wins = b.cmp_float(beats, best, next);
        b.select(wins, best, next)
    });
    let unordered =
        |pair: &[Value]| b.cmp_float(FloatPredicate::Uno, pair[0], pair[pair.len() - 1]);
    let unordered: Values = operands.chunks(2).map(unordered).collect();
    let has_nan = unordered[1..].iter().fold(unordered[0], |any, &it| b.or(any, it));
    let magnitude = i64::MAX >> (64 - ty.element().width().unwrap_or(64));
    let sink = RefCell::new(b);
    let bits = |value| Expr::new(&sink, value).bits();
    let all = rest.iter().map(|&it| bits(it));
    let signed = match is_max {
        true => bits(extreme) & (all.fold(bits(first), |all, it| all & it) | magnitude),
        false => bits(extreme) | (all.fold(bits(first), |any, it| any | it) & !magnitude),
    };
    signed.or_if(Expr::new(&sink, has_nan), -1).cast(Arith::Bitcast, ty.element().clone()).value
}

/// The constant in every lane of `value`, unless it is a NaN.
fn number(module: &Module, value: Value) -> Option<f64> {
    uniform_constant(module, value)?.as_float().filter(|it| !it.is_nan())
}
