//! Logarithms and powers.
//!
//! Each splits its argument as `2ⁿ · (1 + f)`, with `1 + f` between `√½` and `√2`. With
//! `s = f / (2 + f)`, `ln(1 + f) = 2 atanh s`, which is odd and converges quickly.

use super::expr::Expr;
use super::{Format, Formulas, at_most};
use crate::prelude::{Arith, Type};
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_2};

// Minimax fits of `(2 atanh s - 2s) / s³` in `s²`. The errors are relative to the logarithm.

/// To within 8.8e-10.
const SINGLE: &[f64] = &[0.666667759, 0.399775386, 0.298718303];

/// To within 4.8e-12, for an `f64` on its way to an `f32`.
const WIDE: &[f64] =
    &[0.6666666564511539, 0.40000335285037086, 0.28537301743486343, 0.2358229215734378];

/// To within 1.9e-18.
const DOUBLE: &[f64] = &[
    0.6666666666666734,
    0.3999999999941446,
    0.2857142874244218,
    0.22222198566983595,
    0.1818356467736308,
    0.15314040862379408,
    0.1479605346234607,
];

/// `n` and `f` for a positive, normal number.
pub(super) fn split(x: Expr) -> (Expr, Expr) {
    let (bits, shift) = (x.bits(), Format::of(x).fraction_bits);
    let n = (bits - x.like(FRAC_1_SQRT_2).bits()) >> shift;
    let f = (bits - (n << shift)).as_float() - 1.0;
    // Few CPUs convert vectors of `i64`.
    let n = if n.element() == Type::I32 { n } else { n.cast(Arith::TruncI, Type::I32) };
    (n.cast(Arith::SIToFP, x.element()), f)
}

/// `log`, the logarithm of `x` where that is positive and finite, with its values elsewhere.
pub(super) fn with_special_cases<'s>(log: Expr<'s>, x: Expr<'s>) -> Expr<'s> {
    log.or_if(!x.lt(f64::INFINITY), x)
        .or_if(x.eq(0.0), f64::NEG_INFINITY)
        .or_if(x.lt(0.0), f64::NAN)
}

impl Formulas {
    pub(super) fn log(self, x: Expr) -> Expr {
        let format = Format::of(x);
        let (least_normal, lift) = (2f64.powi(1 - format.bias as i32), format.fraction_bits as f64);
        let is_subnormal = x.lt(least_normal);
        let (n, f) = split(x * x.like(1.0).or_if(is_subnormal, lift.exp2()));
        let n = n - x.like(0.0).or_if(is_subnormal, lift);

        // `2s = f - ½f² + s · ½f²`, which leaves the error of `s` in the small terms.
        let (s, half_square) = (f / (f + 2.0), f * f * 0.5);
        let fit = self.polynomial(s * s, if format.is_double() { DOUBLE } else { SINGLE });
        let small = self.mul_add(s, self.mul_add(fit, s * s, half_square), n * format.ln2[1]);
        with_special_cases(self.mul_add(n, format.ln2[0], small - half_square + f), x)
    }

    /// The binary logarithm of an `f64` that is not subnormal, to 37 bits.
    fn wide_log2(self, x: Expr) -> Expr {
        let (n, f) = split(x);
        let s = f / (f + 2.0);
        let log = s * self.mul_add(self.polynomial(s * s, WIDE), s * s, 2.0);
        with_special_cases(self.mul_add(log, LOG2_E, n), x)
    }

    pub(super) fn log2(self, x: Expr) -> Expr {
        self.wide_log2(x.to_float(Type::F64)).to_float(Type::F32)
    }

    pub(super) fn log10(self, x: Expr) -> Expr {
        (self.wide_log2(x.to_float(Type::F64)) * LOG10_2).to_float(Type::F32)
    }

    pub(super) fn log_of_one_plus(self, x: Expr) -> Expr {
        let log = self.wide_log2(x.to_float(Type::F64) + 1.0) * LN_2;
        log.to_float(Type::F32).or_if(x.abs().lt(1e-8), x)
    }

    pub(super) fn pow<'s>(self, x: Expr<'s>, y: Expr<'s>) -> Expr<'s> {
        let (base, power) = (x.to_float(Type::F64), y.to_float(Type::F64));
        let size = self.narrowing_exp2(self.wide_log2(base.abs()) * power);
        let size = size.or_if(y.eq(0.0) | x.abs().eq(1.0) & (y.eq(y) | x.eq(1.0)), 1.0);

        // Every `f32` from 2²⁴ on is an even integer.
        let (limited, rounder) = (at_most(power.abs(), 2f64.powi(24)), Format::DOUBLE.rounder());
        let rounded = limited + rounder;
        let is_integer = (rounded - rounder).eq(limited);
        let is_odd = is_integer & (rounded.bits() & 1).ne(0);
        let general = size
            .or_if(is_odd, size.with_sign_of(x))
            .or_if(!is_integer & x.lt(0.0) & x.is_finite(), f64::NAN);

        // Where `y` is one of these constants, all the above is dropped.
        general.or_if(y.eq(2.0), x * x).or_if(y.eq(3.0), (base * base * base).to_float(Type::F32))
    }
}
