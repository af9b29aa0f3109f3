//! Numbers with twice the precision of an `f64`.

use super::FUSED;
use crate::passes::lower::math::expr::{Expr, Term};

/// The sum of two numbers, the second far smaller than the first.
#[derive(Clone, Copy)]
pub(super) struct Pair<'s> {
    pub high: Expr<'s>,
    pub low: Expr<'s>,
}

impl<'s> Pair<'s> {
    /// A constant, made where `beside` is.
    pub fn constant(beside: Expr<'s>, parts: [f64; 2]) -> Self {
        Self { high: beside.like(parts[0]), low: beside.like(parts[1]) }
    }

    /// `a + b`, exactly.
    pub fn sum(a: Expr<'s>, b: impl Term<'s>) -> Self {
        let (b, high) = (b.beside(a), a + b);
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    /// `a · b`, exactly.
    pub fn product(a: Expr<'s>, b: impl Term<'s>) -> Self {
        let high = a * b;
        Self { high, low: FUSED.mul_add(a, b, -high) }
    }

    pub fn plus(self, other: Self) -> Self {
        let sum = Self::sum(self.high, other.high);
        Self::sum(sum.high, sum.low + (self.low + other.low))
    }

    pub fn times(self, other: Self) -> Self {
        let product = Self::product(self.high, other.high);
        let low = FUSED.mul_add(self.high, other.low, product.low);
        Self { low: FUSED.mul_add(self.low, other.high, low), ..product }
    }

    pub fn scaled(self, factor: Expr<'s>) -> Self {
        let product = Self::product(self.high, factor);
        Self { low: FUSED.mul_add(self.low, factor, product.low), ..product }
    }

    pub fn rounded(self) -> Expr<'s> {
        self.high + self.low
    }
}

impl<'s> From<Expr<'s>> for Pair<'s> {
    fn from(high: Expr<'s>) -> Self {
        Self { high, low: high.like(0.0) }
    }
}
