//! The complex functions, with care for overflow, infinities and NaNs.

use crate::passes::lower::math::expr::{Expr, Term};
use crate::prelude::*;

const INFINITY: f64 = f64::INFINITY;

/// A complex number.
#[derive(Clone, Copy)]
pub(super) struct Number<'s> {
    pub re: Expr<'s>,
    pub im: Expr<'s>,
}

impl<'s> Number<'s> {
    /// `re + i·im` where `condition` holds, and this elsewhere.
    fn or_if(self, condition: Expr<'s>, re: impl Term<'s>, im: impl Term<'s>) -> Self {
        Self { re: self.re.or_if(condition, re), im: self.im.or_if(condition, im) }
    }

    fn map(self, each: impl Fn(Expr<'s>) -> Expr<'s>) -> Self {
        Self { re: each(self.re), im: each(self.im) }
    }

    fn is_zero(self) -> Expr<'s> {
        self.re.eq(0.0) & self.im.eq(0.0)
    }

    fn is_infinite(self) -> Expr<'s> {
        self.re.is_infinite() | self.im.is_infinite()
    }

    fn is_finite(self) -> Expr<'s> {
        self.re.is_finite() & self.im.is_finite()
    }

    /// Which way an infinite number points: each part is 1 if it is infinite, else 0, with its sign.
    fn direction(self) -> Self {
        self.map(|part| part.like(0.0).or_if(part.is_infinite(), 1.0).with_sign_of(part))
    }

    fn from_polar(radius: Expr<'s>, angle: Expr<'s>) -> Self {
        Self { re: radius * angle.unary(Math::Cos), im: radius * angle.unary(Math::Sin) }
    }

    pub fn times_i(self) -> Self {
        Self { re: -self.im, im: self.re }
    }

    pub fn over_i(self) -> Self {
        Self { re: self.im, im: -self.re }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }

    pub fn times(self, other: Self) -> Self {
        Self {
            re: self.re * other.re - self.im * other.im,
            im: self.im * other.re + self.re * other.im,
        }
    }

    /// Smith's division, and then what C asks for where that gives two NaNs.
    pub fn over(self, divisor: Self) -> Self {
        let swap = divisor.re.abs().lt(divisor.im.abs());
        let turned = |z: Self| z.or_if(swap, z.im, -z.re);
        let (z, w) = (turned(self), turned(divisor));
        let ratio = w.im / w.re;
        let scale = w.re + w.im * ratio;
        let quotient =
            Self { re: (z.re + z.im * ratio) / scale, im: (z.im - z.re * ratio) / scale };

        let conjugate = |z: Self| Self { im: -z.im, ..z };
        let infinite = self.direction().times(conjugate(divisor)).map(|it| it * INFINITY);
        let zero = self.times(conjugate(divisor.direction())).map(|it| it * 0.0);
        let pole = self.map(|it| it * it.like(INFINITY).with_sign_of(divisor.re));
        let lost = quotient.re.is_nan() & quotient.im.is_nan();
        quotient
            .or_if(lost & self.is_finite() & divisor.is_infinite(), zero.re, zero.im)
            .or_if(lost & self.is_infinite() & divisor.is_finite(), infinite.re, infinite.im)
            .or_if(lost & divisor.is_zero(), pole.re, pole.im)
    }

    pub fn abs(self) -> Expr<'s> {
        let Self { re, im } = self.map(Expr::abs);
        let (large, small) = (re.binary(Arith::MaximumF, im), re.binary(Arith::MinimumF, im));
        let ratio = small / large;
        let length = large * (ratio * ratio + 1.0).unary(Math::Sqrt);
        length.or_if(large.eq(0.0), 0.0).or_if(self.is_infinite(), INFINITY)
    }

    pub fn angle(self) -> Expr<'s> {
        self.im.binary(Math::Atan2, self.re)
    }

    pub fn sign(self) -> Self {
        let length = self.abs();
        self.map(|part| part / length).or_if(self.is_zero(), self.re, self.im)
    }

    pub fn sqrt(self) -> Self {
        // Scaling by a power of four keeps the sum below from overflowing, or from losing bits.
        let scale = self.re.like(0.25).or_if((self.re.abs() + self.im.abs()).lt(1.0), 4.0);
        let scaled = self.map(|part| part * scale);
        let half_sum = (scaled.re.abs() + scaled.abs()) * 0.5;
        let large = half_sum.unary(Math::Sqrt) / scale.unary(Math::Sqrt);
        let small = self.im.abs() / (large + large);
        let root = Self { re: large, im: small }.or_if(self.re.lt(0.0), small, large);
        Self { im: root.im.with_sign_of(self.im), ..root }
            .or_if(self.is_zero(), 0.0, self.im)
            .or_if(self.im.is_infinite(), INFINITY, self.im)
    }

    pub fn rsqrt(self) -> Self {
        let root = self.sqrt();
        let (length, zero) = (root.abs(), self.re.like(0.0));
        Self { im: -root.im, ..root }
            .map(|part| part / length / length)
            .or_if(self.is_zero(), zero.like(INFINITY).with_sign_of(self.re), f64::NAN)
            .or_if(self.is_infinite(), zero, zero.with_sign_of(-self.im))
    }

    pub fn exp(self) -> Self {
        let (radius, half) = (self.re.unary(Math::Exp), (self.re * 0.5).unary(Math::Exp));
        let in_halves = Self::from_polar(half, self.im).map(|part| part * half);
        Self::from_polar(radius, self.im)
            .or_if(radius.is_infinite(), in_halves.re, in_halves.im)
            .or_if(self.im.eq(0.0), radius, self.im)
            .or_if(self.re.eq(-INFINITY) & !self.im.is_finite(), 0.0, 0.0)
    }

    pub fn exp_minus_one(self) -> Self {
        let (exp, half_sine) = (self.exp(), (self.im * 0.5).unary(Math::Sin));
        let near_one =
            self.re.unary(Math::ExpM1) * self.im.unary(Math::Cos) - half_sine * half_sine * 2.0;
        Self { re: (exp.re - 1.0).or_if(self.re.abs().lt(1.0), near_one), ..exp }
    }

    pub fn log(self) -> Self {
        Self { re: self.abs().unary(Math::Log), im: self.angle() }
    }

    pub fn log_of_one_plus(self) -> Self {
        let (Self { re, im }, log) = (self, Self { re: self.re + 1.0, ..self }.log());
        let near_zero = (re * (re + 2.0) + im * im).unary(Math::Log1p) * 0.5;
        Self { re: log.re.or_if(re.abs().lt(0.5) & im.abs().lt(0.5), near_zero), ..log }
    }

    /// `even · cos im + i · odd · sin im`, in which a factor that is zero wins over an infinite one.
    fn hyperbolic(self, even: Math, odd: Math) -> Self {
        let sine = self.im.unary(Math::Sin);
        Self {
            re: self.re.unary(even) * self.im.unary(Math::Cos),
            im: (self.re.unary(odd) * sine).or_if(sine.eq(0.0) & !self.re.abs().lt(1.0), sine),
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

    /// `-i · log((x + i·self) / sqrt(x² + self²))`
    pub fn atan2(self, x: Self) -> Self {
        x.plus(self.times_i()).over(x.times(x).plus(self.times(self)).sqrt()).log().over_i()
    }

    pub fn pow(self, power: Self) -> Self {
        let (length, angle) = (self.abs(), self.angle());
        let radius = length.binary(Math::PowF, power.re) * (-power.im * angle).unary(Math::Exp);
        let turn = (power.im * length.unary(Math::Log)).or_if(power.im.eq(0.0), 0.0);
        let is_real = self.im.eq(0.0) & power.im.eq(0.0);
        Self::from_polar(radius, power.re * angle + turn)
            .or_if(is_real & self.re.ge(0.0), radius, 0.0)
            .or_if(self.is_zero() & power.re.gt(0.0), 0.0, 0.0)
            .or_if(power.is_zero() | self.re.eq(1.0) & self.im.eq(0.0), 1.0, 0.0)
    }
}
