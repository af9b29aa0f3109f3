//! The exponential, and the functions that are made of it.
//!
//! Each splits its argument as `n · ln 2 + r`, with `|r| ≤ ½ ln 2`, so that `exp x = 2ⁿ · exp r`.

use super::expr::Expr;
use super::{Format, Formulas, at_least, at_most};
use crate::prelude::Type;
use std::f64::consts::{LN_2, LOG2_E};

// Minimax fits of `(exp r - 1 - r) / r²`. The errors are relative to `exp r - 1`.

/// To within 1.8e-8.
const SINGLE: &[f64] = &[0.49999997, 0.166665435, 0.0416672006, 0.00836657919, 0.00138825492];

/// To within 5.3e-12, for an `f64` on its way to an `f32`.
const WIDE: &[f64] = &[
    0.5000000000105811,
    0.1666666675436616,
    0.041666665949136525,
    0.008333288974410024,
    0.0013888985771483553,
    0.00019904967265269016,
    2.4796229073190265e-5,
];

/// To within 1.1e-18.
const DOUBLE: &[f64] = &[
    0.5,
    0.16666666666666677,
    0.041666666666666505,
    0.008333333333321615,
    0.0013888888888962826,
    0.00019841269886192002,
    2.4801587171761264e-5,
    2.7557244119138353e-6,
    2.755740315992595e-7,
    2.5109076455037595e-8,
    2.0875226167430867e-9,
];

/// Minimax fits of `(tanh r - r) / r³` in `r²` for `|r| ≤ ¼ ln 2`, to within 2.2e-10 and 4.7e-19.
const TANH_SINGLE: &[f64] = &[-0.333333224, 0.133311704, -0.0527231507];
const TANH_DOUBLE: &[f64] = &[
    -0.3333333333333333,
    0.13333333333330458,
    -0.05396825396000307,
    0.02186948741355086,
    -0.008863153771815702,
    0.00358884968817167,
    -0.0013873817120871237,
];

/// A fit of `-ln(erfc x) / x - 1` up to [`ERF_IS_ONE`], which gives `erf x` to within 4.3e-9.
const ERF: &[f64] = &[
    0.128379166,
    0.636619568,
    0.102776304,
    -0.0191478264,
    -0.000169484076,
    0.00167563732,
    -0.000637328892,
    0.000118847231,
    -9.38581525e-6,
];

/// From here on, `erf` rounds to 1 in `f32`.
const ERF_IS_ONE: f64 = 3.95;

/// `n · ln 2 + r`
struct Split<'s> {
    /// An integer whose low bits are `n` plus a bias.
    biased: Expr<'s>,
    r: Expr<'s>,
}

impl Formulas {
    fn split(self, x: Expr, bias: i64) -> Split {
        let format = Format::of(x);
        let rounder = format.rounder() + bias as f64;
        let sum = self.mul_add(x, LOG2_E, rounder);
        let n = sum - rounder;
        let r = format.ln2.iter().fold(x, |r, part| self.mul_add(n, -part, r));
        Split { biased: sum.bits(), r }
    }

    /// Splits `x · ln 2`.
    fn split_binary(x: Expr, bias: i64) -> Split {
        let rounder = Format::of(x).rounder() + bias as f64;
        let sum = x + rounder;
        Split { biased: sum.bits(), r: (x - (sum - rounder)) * LN_2 }
    }

    /// `exp r - 1`
    fn reduced(self, r: Expr) -> Expr {
        let fit = if Format::of(r).is_double() { DOUBLE } else { SINGLE };
        self.mul_add(self.polynomial(r, fit), r * r, r)
    }

    /// Takes twice the format's bias. `2ⁿ` comes in two factors, so that the last product alone
    /// overflows or loses bits.
    fn exp_of(self, Split { biased, r }: Split) -> Expr {
        let (half, shift) = (biased >> 1, Format::of(r).fraction_bits);
        let [first, second] = [half, biased - half].map(|it| (it << shift).as_float());
        self.mul_add(self.reduced(r), first, first) * second
    }

    /// `x`, limited to where the result is about to vanish or has overflowed. `unit` doubles it.
    fn clamped(x: Expr, unit: f64) -> Expr {
        let Format { fraction_bits, bias, .. } = Format::of(x);
        at_least(at_most(x, (bias + 2) as f64 * unit), -(bias + fraction_bits + 2) as f64 * unit)
    }

    pub(super) fn exp(self, x: Expr) -> Expr {
        self.exp_of(self.split(Self::clamped(x, LN_2), 2 * Format::of(x).bias))
    }

    pub(super) fn exp2(self, x: Expr) -> Expr {
        self.exp_of(Self::split_binary(Self::clamped(x, 1.0), 2 * Format::of(x).bias))
    }

    /// `2ˣ` of an `f64`, as an `f32`.
    pub(super) fn narrowing_exp2(self, x: Expr) -> Expr {
        let Format { fraction_bits, bias, .. } = Format::DOUBLE;
        let Split { biased, r } = Self::split_binary(at_least(at_most(x, 200.0), -200.0), bias);
        let near_one = self.mul_add(self.polynomial(r, WIDE), r * r, r) + 1.0;
        (near_one * (biased << fraction_bits).as_float()).to_float(Type::F32)
    }

    /// `(exp x - 1) / 2ᵏ` for `k = halvings`, where `exp x / 2ᵏ` is far from overflow and underflow.
    fn scaled_exp_minus_one(self, x: Expr, halvings: i64) -> Expr {
        let format = Format::of(x);
        let Split { biased, r } = self.split(x, format.bias - halvings);
        let power = (biased << format.fraction_bits).as_float();
        self.mul_add(self.reduced(r), power, power - 0.5f64.powi(halvings as i32))
    }

    pub(super) fn exp_minus_one(self, x: Expr) -> Expr {
        let overflow = (Format::of(x).bias as f64 + 1.25) * LN_2;
        let half = self.scaled_exp_minus_one(at_least(at_most(x, overflow), -40.0), 1);
        (half + half).or_if(x.abs().lt(1e-20), x)
    }

    /// With `|x| = n · ½ ln 2 + r`, the addition theorem joins `tanh r` and `(2ⁿ - 1) / (2ⁿ + 1)`.
    pub(super) fn tanh(self, x: Expr) -> Expr {
        let (format, size) = (Format::of(x), at_most(x.abs(), 20.0));
        let rounder = format.rounder() + format.bias as f64;
        let sum = self.mul_add(size, 2.0 * LOG2_E, rounder);
        let r = self.mul_add(sum - rounder, -0.5 * LN_2, size);
        let fit = if format.is_double() { TANH_DOUBLE } else { TANH_SINGLE };
        let tanh = self.mul_add(self.polynomial(r * r, fit), r * r * r, r);
        let power = (sum.bits() << format.fraction_bits).as_float();
        let (less, more) = (power - 1.0, power + 1.0);
        (self.mul_add(more, tanh, less) / self.mul_add(less, tanh, more)).with_sign_of(x)
    }

    /// `1 - exp(ln erfc |x|)`
    pub(super) fn erf(self, x: Expr) -> Expr {
        let size = at_most(x.abs(), ERF_IS_ONE);
        let log = -self.mul_add(self.polynomial(size, ERF), size, size);
        self.scaled_exp_minus_one(log, 0).with_sign_of(x)
    }
}
