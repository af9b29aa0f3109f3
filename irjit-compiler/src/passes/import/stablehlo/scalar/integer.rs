//! Functions of integers, none of which fails.

use super::super::writer::{Expr, Writer};
use crate::prelude::*;

pub(super) fn apply<'s>(
    w: Writer<'s>,
    kind: StableHlo,
    is_signed: bool,
    args: &[Expr<'s>],
) -> Expr<'s> {
    let (x, y) = (args[0], args[args.len() - 1]);
    let width = i64::from(x.element().width().unwrap_or(64));
    let is_too_far = || y.then(|b, it| b.cmp_imm(IntPredicate::Uge, it, width));
    match kind {
        StableHlo::And => x & y,
        StableHlo::Or => x | y,
        StableHlo::Xor => x ^ y,
        StableHlo::Not => !x,
        StableHlo::Negate => x.like(0.0) - x,
        StableHlo::Abs => x.unary(Math::AbsI),
        StableHlo::Sign => x.least(1).binary(Arith::MaxSI, -1),
        StableHlo::Popcnt => x.unary(Math::CtPop),
        StableHlo::CountLeadingZeros => x.unary(Math::Ctlz),
        StableHlo::ShiftLeft => (x << y).or_if(is_too_far(), 0),
        StableHlo::ShiftRightLogical => x.binary(Arith::ShRUI, y).or_if(is_too_far(), 0),
        StableHlo::ShiftRightArithmetic => x >> y.binary(Arith::MinUI, width - 1),
        StableHlo::Divide | StableHlo::Remainder => {
            divide(kind == StableHlo::Divide, is_signed, x, y)
        }
        StableHlo::Power => {
            let step = |_, it: &[Expr<'s>]| {
                let (power, square, bits) = (it[0], it[1], it[2]);
                vec![
                    power.or_if((bits & 1).ne(0), power * square),
                    square * square,
                    bits.shift_right(1),
                ]
            };
            let power = w.fold([w.index(0), w.index(width)], &[x.like(1.0), x, y], &step)[0];
            if is_signed { power.or_if(y.lt(0) & x.ne(1) & x.ne(-1), 0) } else { power }
        }
        _ => unreachable!("`{}` takes no integers", kind.name()),
    }
}

/// `x / 0` has every bit set, `x % 0` is `x`, and the least number over -1 is itself.
fn divide<'s>(wants_quotient: bool, is_signed: bool, x: Expr<'s>, y: Expr<'s>) -> Expr<'s> {
    let mut divisor = y.or_if(y.eq(0), 1);
    if is_signed {
        divisor = divisor.or_if(y.eq(-1), 1);
    }
    let kinds = if is_signed { [Arith::RemSI, Arith::DivSI] } else { [Arith::RemUI, Arith::DivUI] };
    let result = x.then(|b, x| b.divide(kinds[usize::from(wants_quotient)], x, divisor.value));
    match (wants_quotient, is_signed) {
        (false, _) => result.or_if(y.eq(0), x),
        (true, false) => result.or_if(y.eq(0), -1),
        (true, true) => result.or_if(y.eq(-1), x.like(0.0) - x).or_if(y.eq(0), -1),
    }
}
