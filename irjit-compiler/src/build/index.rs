//! Arithmetic on counts and offsets, which are `index` values that are not negative.

use crate::analysis::linear::Linear;
use crate::prelude::*;

impl Builder<'_> {
    pub fn add_imm(&mut self, value: Value, constant: i64) -> Value {
        self.binary_imm(Arith::AddI, value, constant)
    }

    pub fn mul_imm(&mut self, value: Value, constant: i64) -> Value {
        self.binary_imm(Arith::MulI, value, constant)
    }

    pub fn min_imm(&mut self, value: Value, constant: i64) -> Value {
        self.binary_imm(Arith::MinSI, value, constant)
    }

    pub fn max_imm(&mut self, value: Value, constant: i64) -> Value {
        self.binary_imm(Arith::MaxSI, value, constant)
    }

    /// `base + count · stride`
    pub fn advance(&mut self, base: Value, count: Value, stride: Value) -> Value {
        let distance = self.mul(count, stride);
        self.add(base, distance)
    }

    /// The quotient, rounded up, of a count and a positive number, both below 2⁶³.
    pub fn div_up(&mut self, count: Value, divisor: Value) -> Value {
        let slack = self.add_imm(divisor, -1);
        let padded = self.add(count, slack);
        self.divide(Arith::DivUI, padded, divisor)
    }

    /// A count, rounded up to a multiple of a positive `unit`.
    pub fn round_up(&mut self, count: Value, unit: i64) -> Value {
        let unit = self.index(unit);
        let units = self.div_up(count, unit);
        self.mul(units, unit)
    }

    /// A count, rounded down to a multiple of a positive `unit`.
    pub fn round_down(&mut self, count: Value, unit: i64) -> Value {
        let unit = self.index(unit);
        let units = self.divide(Arith::DivUI, count, unit);
        self.mul(units, unit)
    }

    /// How often `part` fits in `whole`, rounded up. It is positive even if `part` has overflowed.
    pub fn times_within(&mut self, whole: i64, part: Value) -> Value {
        let (whole, part) = (self.index(whole.max(1)), self.max_imm(part, 1));
        self.div_up(whole, part)
    }

    /// The value of `sum`, with each of its terms replaced as `map` says.
    pub fn linear(&mut self, sum: &Linear, map: &ValueMap) -> Value {
        let zero = self.index(0);
        let terms = sum.terms.iter().fold(zero, |total, (value, coefficient)| {
            let term = self.mul_imm(*map.get(value).unwrap_or(value), *coefficient);
            self.add(total, term)
        });
        self.add_imm(terms, sum.constant)
    }
}
