//! Whether a kernel gave what was expected.

use super::{Number, Value};
use anyhow::{Result, bail, ensure};
use irjit_ir::interface::Scalar;

/// How far a float may be from the expected one: this much, plus this share of its magnitude.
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
    fn admits(self, actual: Number, expected: Number) -> bool {
        let (Number::Float(actual), Number::Float(expected)) = (actual, expected) else {
            return actual == expected;
        };
        if expected.is_finite() {
            (actual - expected).abs() <= self.0 * (1.0 + expected.abs())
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
        let mut differences = (self.numbers().zip(expected.numbers()).enumerate())
            .filter(|&(_, (actual, expected))| !tolerance.admits(actual, expected));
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

    fn index_of(&self, mut position: usize) -> Vec<usize> {
        let mut index = self.shape.clone();
        for size in index.iter_mut().rev() {
            (position, *size) = (position / *size, position % *size);
        }
        index
    }

    /// The fewest digits that tell `number` from the others of its type.
    fn show(&self, number: Number) -> String {
        match number {
            Number::Signed(it) => it.to_string(),
            Number::Unsigned(it) => it.to_string(),
            Number::Float(it) if self.ty.scalar == Scalar::F64 => format!("{it:?}"),
            Number::Float(it) => format!("{:?}", it as f32),
        }
    }
}
