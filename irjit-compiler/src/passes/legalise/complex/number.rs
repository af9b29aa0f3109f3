//! Complex arithmetic and roots, with care for both ends of the range, infinities and NaNs.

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
    pub fn or_if(self, condition: Expr<'s>, re: impl Term<'s>, im: impl Term<'s>) -> Self {
        Self { re: self.re.or_if(condition, re), im: self.im.or_if(condition, im) }
    }

    pub fn map(self, each: impl Fn(Expr<'s>) -> Expr<'s>) -> Self {
        Self { re: each(self.re), im: each(self.im) }
    }

    pub fn is_zero(self) -> Expr<'s> {
        self.re.eq(0.0) & self.im.eq(0.0)
    }

    fn is_infinite(self) -> Expr<'s> {
        self.re.is_infinite() | self.im.is_infinite()
    }

    pub fn is_finite(self) -> Expr<'s> {
        self.re.is_finite() & self.im.is_finite()
    }

    /// Which way an infinite number points: each part is 1 if it is infinite, else 0, with its sign.
    fn direction(self) -> Self {
        self.map(|part| part.like(0.0).or_if(part.is_infinite(), 1.0).with_sign_of(part))
    }

    /// The magnitude of the larger part, and of the smaller.
    pub fn magnitudes(self) -> [Expr<'s>; 2] {
        let Self { re, im } = self.map(Expr::abs);
        [Arith::MaximumF, Arith::MinimumF].map(|pick| re.binary(pick, im))
    }

    /// This number times a power of four, and that power. Sums and lengths of the result neither
    /// overflow nor lose bits as subnormal numbers do.
    pub fn rescaled(self) -> (Self, Expr<'s>) {
        let far = 2f64.powi(if self.re.element() == Type::F64 { 54 } else { 26 });
        let size = self.re.abs() + self.im.abs();
        let scale = size.like(1.0).or_if(size.gt(far), 0.25).or_if(size.lt(1.0 / far), far);
        (self.map(|part| part * scale), scale)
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

    /// Smith's division, as Baudin and Smith improved it.
    fn over_finite(self, divisor: Self) -> Self {
        let swap = divisor.re.abs().lt(divisor.im.abs());
        let turned = |z: Self| z.or_if(swap, z.im, -z.re).rescaled();
        let ((z, z_scale), (w, w_scale)) = (turned(self), turned(divisor));
        let ratio = w.im / w.re;
        let times_ratio = |part: Expr<'s>| {
            let other_way = w.im * (part / w.re);
            (part * ratio).or_if(!is_normal(ratio) & other_way.is_finite(), other_way)
        };
        let (length, scale) = (w.re + w.im * ratio, w_scale / z_scale);
        Self { re: z.re + times_ratio(z.im), im: z.im - times_ratio(z.re) }
            .map(|part| part / length * scale)
    }

    /// The quotient, and what C asks for where the formula gives two NaNs.
    pub fn over(self, divisor: Self) -> Self {
        let quotient = self.over_finite(divisor);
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
        let [large, small] = self.magnitudes();
        let ratio = small / large;
        let length = large * (ratio * ratio + 1.0).unary(Math::Sqrt);
        length.or_if(large.eq(0.0), 0.0).or_if(self.is_infinite(), INFINITY)
    }

    pub fn angle(self) -> Expr<'s> {
        self.im.binary(Math::Atan2, self.re)
    }

    pub fn sign(self) -> Self {
        let (scaled, _) = self.rescaled();
        let length = scaled.abs();
        scaled.map(|part| part / length).or_if(self.is_zero(), self.re, self.im)
    }

    pub fn sqrt(self) -> Self {
        let (scaled, scale) = self.rescaled();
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
}

/// Whether a float is finite, and neither zero nor subnormal.
pub(super) fn is_normal(value: Expr) -> Expr {
    let least =
        if value.element() == Type::F64 { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() };
    value.abs().ge(least) & value.is_finite()
}
