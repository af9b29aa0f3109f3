//! Logarithms, powers and the hyperbolic functions, from a logarithm and an exponential that keep
//! more bits than an `f64` has.

use super::pair::Pair;
use super::{FUSED, factorial, series};
use crate::passes::lower::math::expr::Expr;
use crate::passes::lower::math::logarithm::{split, with_special_cases};
use crate::passes::lower::math::{Format, at_least, at_most};
use crate::prelude::{Arith, Math, Type};
use std::f64::consts::{LN_2, LOG2_E, LOG10_E};

const LN_2_PARTS: [f64; 2] = [LN_2, 2.3190468138462996e-17];
const THIRD: [f64; 2] = [1.0 / 3.0, 1.850371707708594e-17];

/// From here on, adding 1 to a number's square changes nothing.
const LARGE: f64 = (1 << 28) as f64;

/// The logarithm of a positive, finite number, to 64 bits. It is `2 atanh s`, as on the CPU.
fn log(x: Expr) -> Pair {
    let is_subnormal = x.lt(f64::MIN_POSITIVE);
    let (n, f) = split(x.or_if(is_subnormal, x * 2f64.powi(52)));
    let (n, divisor) = (n.or_if(is_subnormal, n - 52.0), Pair::sum(f, 2.0));
    let high = f / divisor.high;
    let left = FUSED.mul_add(-high, divisor.low, FUSED.mul_add(-high, divisor.high, f));
    let s = Pair { high, low: left / divisor.high };

    let square = s.times(s);
    let tail = series(square.high, 11, |k| 1.0 / f64::from(2 * k + 5)) * square.high;
    let atanh = s.plus(s.times(square).times(Pair::constant(x, THIRD).plus(tail.into())));
    Pair::constant(x, LN_2_PARTS).scaled(n).plus(atanh.scaled(x.like(2.0)))
}

/// `factor · exp x`, for a factor near 1. It overflows or loses bits only in its last step.
pub(super) fn scaled_exp<'s>(x: Pair<'s>, factor: Expr<'s>) -> Expr<'s> {
    const LIMIT: f64 = 800.0;
    let (Format { fraction_bits, bias, .. }, high) =
        (Format::DOUBLE, at_least(at_most(x.high, LIMIT), -LIMIT));
    let low = high.like(0.0).or_if(high.eq(x.high), x.low);
    let rounder = Format::DOUBLE.rounder() + 2.0 * bias as f64;
    let sum = FUSED.mul_add(high, LOG2_E, rounder);
    let n = sum - rounder;
    let r = Pair::sum(FUSED.mul_add(n, -LN_2, high), FUSED.mul_add(n, -LN_2_PARTS[1], low));

    let (first, rest) = (Pair::sum(r.high, 1.0), series(r.high, 13, |k| 1.0 / factorial(k + 2)));
    let small = FUSED.mul_add(r.low, first.high, first.low);
    let near_one = first.high + FUSED.mul_add(r.high * r.high, rest, small);
    let half = sum.bits() >> 1;
    let [one, other] = [half, sum.bits() - half].map(|it| (it << fraction_bits).as_float());
    near_one * factor * one * other
}

fn scaled_log(x: Expr, factor: [f64; 2]) -> Expr {
    with_special_cases(log(x).times(Pair::constant(x, factor)).rounded(), x)
}

pub(super) fn log2(x: Expr) -> Expr {
    scaled_log(x, [LOG2_E, 2.0355273740931033e-17])
}

pub(super) fn log10(x: Expr) -> Expr {
    scaled_log(x, [LOG10_E, 1.098319650216765e-17])
}

pub(super) fn log_of_one_plus(x: Expr) -> Expr {
    let sum = Pair::sum(x, 1.0);
    let log = log(sum.high).plus((sum.low / sum.high).into()).high;
    with_special_cases(log, sum.high).or_if(x.eq(0.0), x)
}

pub(super) fn cube_root(x: Expr) -> Expr {
    let size = scaled_exp(log(x.abs()).times(Pair::constant(x, THIRD)), x.like(1.0));
    size.with_sign_of(x).or_if(x.eq(0.0) | !x.is_finite(), x)
}

/// `|x|ʸ`
fn pow_of_size<'s>(x: Expr<'s>, y: Expr<'s>) -> Expr<'s> {
    let (size, log) = (x.abs(), log(x.abs()));
    let log = Pair { high: with_special_cases(log.high, size), ..log };
    scaled_exp(log.scaled(y), x.like(1.0))
        .or_if(y.eq(0.0) | size.eq(1.0) & (y.eq(y) | x.eq(1.0)), 1.0)
}

pub(super) fn pow<'s>(x: Expr<'s>, y: Expr<'s>) -> Expr<'s> {
    let is_whole = |it: Expr<'s>| it.unary(Math::Trunc).eq(it);
    let size = pow_of_size(x, y);
    size.or_if(is_whole(y) & !is_whole(y * 0.5), size.with_sign_of(x))
        .or_if(!is_whole(y) & x.lt(0.0) & x.is_finite(), f64::NAN)
        .or_if(y.eq(2.0), x * x)
}

/// A large exponent loses its parity as a float, so the sign comes from the integer.
pub(super) fn pow_of_integer<'s>(x: Expr<'s>, n: Expr<'s>) -> Expr<'s> {
    let size = pow_of_size(x, n.cast(Arith::SIToFP, Type::F64));
    size.or_if((n & 1).ne(0), size.with_sign_of(x))
}

pub(super) fn cosh(x: Expr) -> Expr {
    let half = scaled_exp(x.abs().into(), x.like(0.5));
    half + x.like(0.25) / half
}

pub(super) fn sinh(x: Expr) -> Expr {
    let (size, half) = (x.abs(), scaled_exp(x.abs().into(), x.like(0.5)));
    let rest = series(x * x, 9, |k| 1.0 / factorial(2 * k + 3));
    let near_zero = FUSED.mul_add(size * (x * x), rest, size);
    (half - x.like(0.25) / half).or_if(size.lt(1.0), near_zero).with_sign_of(x)
}

/// `ln(1 + near)`, or `ln 2x` where `x` is large.
fn inverse_hyperbolic<'s>(x: Expr<'s>, near: Expr<'s>) -> Expr<'s> {
    let is_large = x.gt(LARGE);
    log_of_one_plus(near.or_if(is_large, x - 1.0)) + x.like(0.0).or_if(is_large, LN_2)
}

pub(super) fn asinh(x: Expr) -> Expr {
    let excess = x * x / (FUSED.mul_add(x, x, 1.0).unary(Math::Sqrt) + 1.0);
    inverse_hyperbolic(x.abs(), x.abs() + excess).with_sign_of(x)
}

pub(super) fn acosh(x: Expr) -> Expr {
    let t = x - 1.0;
    let near = t + FUSED.mul_add(t, t, t + t).unary(Math::Sqrt);
    inverse_hyperbolic(x, near).or_if(x.lt(1.0), f64::NAN)
}

pub(super) fn atanh(x: Expr) -> Expr {
    let size = x.abs();
    let log = log_of_one_plus((size + size) / (-size + 1.0));
    (log * 0.5).with_sign_of(x).or_if(size.gt(1.0), f64::NAN)
}
