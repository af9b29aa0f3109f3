//! Whether a kernel gave what was expected.

use super::{Number, Value};
use anyhow::{Result, bail, ensure};
use irjit_ir::interface::Scalar;

/// How far a float may be from the expected one: this share of its magnitude, plus this share of
/// its array's [scale](Value::scale).
#[derive(Clone, Copy, Debug)]
pub struct Tolerance(pub f64);

impl std::str::FromStr for Tolerance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
        number.map(Self).ok_or("expected a number that is not negative")
    }
}

impl Tolerance {
    fn admits(self, actual: Number, expected: Number, scale: f64) -> bool {
        let (Number::Float(actual), Number::Float(expected)) = (actual, expected) else {
            return actual == expected;
        };
        if expected.is_finite() {
            (actual - expected).abs() <= self.0 * (scale + expected.abs())
        } else {
            actual == expected || (actual.is_nan() && expected.is_nan())
        }
    }
}

impl Value {
    /// Fails, naming the first difference, unless this is close to `expected`.
    pub fn compare(&self, mut expected: Value, tolerance: Tolerance) -> Result<()> {
        ensure!(
            self.shape == expected.shape && self.ty.has_the_bits_of(expected.ty),
            "it is {}, but {} was expected",
            self.describe(),
            expected.describe()
        );
        expected.ty = self.ty;
        let scale = expected.scale();
        let mut differences = (self.numbers().zip(expected.numbers()).enumerate())
            .filter(|&(_, (actual, expected))| !tolerance.admits(actual, expected, scale));
        let Some((at, (actual, expected))) = differences.next() else { return Ok(()) };
        let (actual, expected) = (self.show(actual), self.show(expected));
        let part = if self.ty.complex {
            ["the real part of ", "the imaginary part of "][at % 2]
        } else {
            ""
        };
        if self.shape.is_empty() {
            bail!("{part}it is {actual}, but {expected} was expected");
        }
        bail!(
            "{part}element {:?} is {actual}, but {expected} was expected ({} of {} numbers differ)",
            self.index_of(at / self.ty.parts()),
            1 + differences.count(),
            self.bytes.len() / self.ty.part_size()
        )
    }

    /// The largest finite magnitude where that is under 1 and not 0, and otherwise 1. Any result near
    /// zero would pass for an array of small numbers if the tolerance did not shrink with them.
    fn scale(&self) -> f64 {
        let magnitudes = self.numbers().map(|it| it.to_f64().abs());
        let largest = magnitudes.filter(|it| it.is_finite()).fold(0.0, f64::max);
        if largest == 0.0 { 1.0 } else { largest.min(1.0) }
    }

    /// The fewest digits that tell `number` from the others of its type.
    fn show(&self, number: Number) -> String {
        match number {
            Number::Float(it) if self.ty.scalar != Scalar::F64 => format!("{:?}", it as f32),
            _ => number.to_string(),
        }
    }
}
