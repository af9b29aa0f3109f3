//! Comparisons of order, in one form whatever their type and predicate.

use crate::prelude::*;
use arith::{FastMath, FloatPredicate};

/// Whether `lhs` comes before `rhs` in an order.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub lhs: Value,
    pub rhs: Value,
    pub order: Order,
    pub or_equal: bool,
    /// What it gives for a NaN, if there may be one.
    pub if_nan: Option<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Order {
    numbers: Numbers,
    greatest_first: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Numbers {
    Signed,
    Unsigned,
    Floats,
}

impl Comparison {
    /// The one that gives `condition`.
    pub fn of(module: &Module, condition: Value) -> Option<Self> {
        use {FloatPredicate as F, IntPredicate as I};
        if let Some(arith::CmpI { predicate, lhs, rhs }) = arith::CmpI::defining(module, condition)
        {
            let numbers = match predicate {
                I::Eq | I::Ne => return None,
                I::Slt | I::Sle | I::Sgt | I::Sge => Numbers::Signed,
                _ => Numbers::Unsigned,
            };
            let greatest_first = matches!(predicate, I::Sgt | I::Sge | I::Ugt | I::Uge);
            let or_equal = matches!(predicate, I::Sle | I::Sge | I::Ule | I::Uge);
            return Some(Self {
                lhs,
                rhs,
                order: Order { numbers, greatest_first },
                or_equal,
                if_nan: None,
            });
        }
        let op = module.defined_by(condition, Arith::CmpF)?;
        let arith::CmpF { predicate, lhs, rhs } = arith::CmpF::of(module, op);
        let greatest_first = match predicate {
            F::Ogt | F::Oge | F::Ugt | F::Uge => true,
            F::Olt | F::Ole | F::Ult | F::Ule => false,
            _ => return None,
        };
        let is_unordered = matches!(predicate, F::Ugt | F::Uge | F::Ult | F::Ule);
        Some(Self {
            lhs,
            rhs,
            order: Order { numbers: Numbers::Floats, greatest_first },
            or_equal: matches!(predicate, F::Oge | F::Ole | F::Uge | F::Ule),
            if_nan: (!arith::fastmath(op).contains(FastMath::NNAN)).then_some(is_unordered),
        })
    }

    /// The same, with its sides exchanged.
    pub fn swapped(self) -> Self {
        Self { lhs: self.rhs, rhs: self.lhs, order: self.order.reversed(), ..self }
    }

    pub fn negated(self) -> Self {
        let (order, if_nan) = (self.order.reversed(), self.if_nan.map(|it| !it));
        Self { order, or_equal: !self.or_equal, if_nan, ..self }
    }
}

impl Order {
    pub fn is_float(self) -> bool {
        self.numbers == Numbers::Floats
    }

    pub fn reversed(self) -> Self {
        Self { greatest_first: !self.greatest_first, ..self }
    }

    /// The ops that give the first of two values.
    pub fn extremes(self) -> &'static [Arith] {
        match (self.numbers, self.greatest_first) {
            (Numbers::Signed, true) => &[Arith::MaxSI],
            (Numbers::Signed, false) => &[Arith::MinSI],
            (Numbers::Unsigned, true) => &[Arith::MaxUI],
            (Numbers::Unsigned, false) => &[Arith::MinUI],
            (Numbers::Floats, true) => &[Arith::MaxNumF, Arith::MaximumF],
            (Numbers::Floats, false) => &[Arith::MinNumF, Arith::MinimumF],
        }
    }

    /// Whether `lhs` comes strictly before `rhs`.
    pub fn holds(self, b: &mut Builder, lhs: Value, rhs: Value) -> Value {
        let (greater, less) = if self.greatest_first { (lhs, rhs) } else { (rhs, lhs) };
        match self.numbers {
            Numbers::Signed => b.cmp(IntPredicate::Sgt, greater, less),
            Numbers::Unsigned => b.cmp(IntPredicate::Ugt, greater, less),
            Numbers::Floats => b.cmp_float(FloatPredicate::Ogt, greater, less),
        }
    }
}
