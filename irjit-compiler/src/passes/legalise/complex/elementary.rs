//! The exponential, logarithmic and trigonometric functions of complex numbers.

use super::number::{Number, is_normal};
use crate::passes::lower::math::expr::Expr;
use crate::prelude::*;
use std::f64::consts::{FRAC_PI_2, PI};

const INFINITY: f64 = f64::INFINITY;

/// `factor · whole`, where `whole` is about `share · exp(exponent)` and may have overflowed. The
/// factor may be so small that even `exp(exponent / 2)` overflows while the product does not.
fn times_large<'s>(factor: Expr<'s>, whole: Expr<'s>, share: f64, exponent: Expr<'s>) -> Expr<'s> {
    let root = (exponent * 0.25).unary(Math::Exp);
    let in_steps = factor * root.with_sign_of(whole) * share * root * root * root;
    (factor * whole).or_if(whole.is_infinite(), in_steps)
}

impl<'s> Number<'s> {
    /// The number of length one at `angle`.
    fn unit(angle: Expr<'s>) -> Self {
        Self { re: angle.unary(Math::Cos), im: angle.unary(Math::Sin) }
    }

    pub fn exp(self) -> Self {
        let radius = self.re.unary(Math::Exp);
        Self::unit(self.im)
            .map(|part| times_large(part, radius, 1.0, self.re))
            .or_if(self.im.eq(0.0), radius, self.im)
            .or_if(self.re.eq(-INFINITY) & !self.im.is_finite(), 0.0, 0.0)
    }

    pub fn exp_minus_one(self) -> Self {
        let (exp, half_sine) = (self.exp(), (self.im * 0.5).unary(Math::Sin));
        let near_one =
            self.re.unary(Math::ExpM1) * self.im.unary(Math::Cos) - half_sine * half_sine * 2.0;
        Self { re: (exp.re - 1.0).or_if(self.re.abs().lt(1.0), near_one), ..exp }
    }

    /// The logarithm of the length, which need not be in range itself.
    fn log_of_length(self) -> Expr<'s> {
        let ((scaled, scale), [large, small]) = (self.rescaled(), self.magnitudes());
        let near_one = ((large - 1.0) * (large + 1.0) + small * small).unary(Math::Log1p) * 0.5;
        (scaled.abs().unary(Math::Log) - scale.unary(Math::Log))
            .or_if(large.gt(0.5) & large.lt(2.0), near_one)
    }

    pub fn log(self) -> Self {
        Self { re: self.log_of_length(), im: self.angle() }
    }

    pub fn log_of_one_plus(self) -> Self {
        let (Self { re, im }, log) = (self, Self { re: self.re + 1.0, ..self }.log());
        let near_zero = (re * (re + 2.0) + im * im).unary(Math::Log1p) * 0.5;
        Self { re: log.re.or_if(re.abs().lt(0.5) & im.abs().lt(0.5), near_zero), ..log }
    }

    /// `even · cos im + i · odd · sin im`, in which a factor that is zero wins over an infinite one.
    fn hyperbolic(self, even: Math, odd: Math) -> Self {
        let Self { re: cosine, im: sine } = Self::unit(self.im);
        let times =
            |factor, function| times_large(factor, self.re.unary(function), 0.5, self.re.abs());
        Self {
            re: times(cosine, even),
            im: times(sine, odd).or_if(sine.eq(0.0) & !self.re.abs().lt(1.0), sine),
        }
    }

    pub fn sinh(self) -> Self {
        self.hyperbolic(Math::Sinh, Math::Cosh)
    }

    pub fn cosh(self) -> Self {
        self.hyperbolic(Math::Cosh, Math::Sinh)
    }

    /// Kahan's formula. Far from the imaginary axis, the real part is ±1.
    pub fn tanh(self) -> Self {
        let (tan, sinh) = (self.im.unary(Math::Tan), self.re.unary(Math::Sinh));
        let (secant_squared, cosh) = (tan * tan + 1.0, self.re.unary(Math::Cosh));
        let scale = secant_squared * sinh * sinh + 1.0;
        let faint = tan / secant_squared * 4.0 * (self.re.abs() * -2.0).unary(Math::Exp);
        let (one, faint) =
            (tan.like(1.0).with_sign_of(self.re), faint.or_if(self.re.is_infinite(), 0.0));
        let Self { re, im } = Self { re: secant_squared * cosh * sinh / scale, im: tan / scale }
            .or_if(self.re.abs().gt(20.0), one, faint);
        Self { re, im: im.or_if(self.im.eq(0.0), self.im) }
    }

    /// `-i · log((x + i·self) / sqrt(x² + self²))`, on `f64`.
    pub fn atan2(self, x: Self) -> Self {
        // Only the ratio counts, so both are divided by the power of two of the largest part.
        let largest = self.magnitudes()[0].binary(Arith::MaximumF, x.magnitudes()[0]);
        let power_of_two = (largest.bits() & (0x7ff_i64 << 52)).as_float();
        let power_of_two = power_of_two.binary(Arith::MaximumF, f64::MIN_POSITIVE);
        let [y, scaled_x] = [self, x].map(|it| it.map(|part| part / power_of_two));
        let (sum, difference) = (scaled_x.plus(y.times_i()), scaled_x.plus(y.over_i()));
        let angle = sum.over(sum.times(difference).sqrt()).log().over_i();

        // The logarithm loses a small ratio. Its arctangent differs by a half turn at most.
        let ratio = self.over(x);
        let near = ratio.atan_near_zero();
        let side = (-near.re).or_if(near.re.eq(0.0), angle.re);
        let re =
            near.re.or_if(angle.re.abs().gt(FRAC_PI_2), near.re + side.like(PI).with_sign_of(side));
        angle.or_if(ratio.magnitudes()[0].lt(0.5) & angle.is_finite(), re, near.im)
    }

    /// The arctangent, for parts below one half.
    fn atan_near_zero(self) -> Self {
        let Self { re, im } = self;
        let below = re * re + (im - 1.0) * (im - 1.0);
        Self {
            re: (re * 2.0).binary(Math::Atan2, -(re * re + im * im) + 1.0) * 0.5,
            im: (im * 4.0 / below).unary(Math::Log1p) * 0.25,
        }
    }

    pub fn pow(self, power: Self) -> Self {
        let (length, log) = (self.abs(), self.log());
        let (stretch, shrink) =
            (length.binary(Math::PowF, power.re), (-power.im * log.im).unary(Math::Exp));
        let radius = stretch * shrink;
        let turn = power.re * log.im + (power.im * log.re).or_if(power.im.eq(0.0), 0.0);

        // The real power is more exact than the exponential, as long as no step leaves the range.
        let exponent = power.re * log.re - power.im * log.im;
        let in_range = is_normal(length) & is_normal(stretch) & is_normal(shrink);
        let any_radius = radius.or_if(!in_range & exponent.is_finite(), exponent.unary(Math::Exp));
        let is_real = self.im.eq(0.0) & power.im.eq(0.0);
        Self::unit(turn)
            .map(|part| {
                times_large(part, any_radius, 1.0, exponent)
                    .or_if(part.eq(0.0) & exponent.is_finite(), part)
            })
            .or_if(is_real & self.re.ge(0.0), radius, 0.0)
            .or_if(self.is_zero() & power.re.gt(0.0), 0.0, 0.0)
            .or_if(power.is_zero() | self.re.eq(1.0) & self.im.eq(0.0), 1.0, 0.0)
    }
}
