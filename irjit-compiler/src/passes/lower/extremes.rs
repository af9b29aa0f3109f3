//! `maximumf` and `minimumf`, for CPUs whose instruction gives its second operand on a tie or a NaN.
//!
//! A comparison and a select are that instruction. Against a constant, one of them is enough. Else it
//! is done both ways round: the two results are equal but for zeros and NaNs, where their bits are joined.

use super::math::expr::Expr;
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
    rewrite_inner_first(module, module.root, |b, id| {
        let op = Some(b[id].clone()).filter(|it| is_extreme(it.kind))?;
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
        if arith::fastmath(&op).contains(FastMath::NNAN | FastMath::NSZ) {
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

/// The constant in every lane of `value`, unless it is a NaN.
fn number(module: &Module, value: Value) -> Option<f64> {
    uniform_constant(module, value)?.as_float().filter(|it| !it.is_nan())
}
