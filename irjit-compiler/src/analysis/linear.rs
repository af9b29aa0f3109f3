//! Index arithmetic as sums of multiples of values.

use crate::prelude::*;
use smallvec::SmallVec;

/// `constant + Σ coefficient · value`, modulo 2⁶⁴ as `index` arithmetic is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    pub constant: i64,
    /// Sorted by value, with no zero coefficient.
    pub terms: SmallVec<[(Value, i64); 2]>,
}

impl Linear {
    /// An `index` value, seen through additions, subtractions and multiplications by constants.
    pub fn of(module: &Module, value: Value) -> Self {
        // A bound on the work keeps long chains linear in time.
        const STEPS: usize = 64;
        // No coefficient may wrap to zero: checks are proved of the value as it is spelled.
        const LARGEST_FACTOR: u64 = 1 << 48;
        let mut sum = Self::default();
        let mut pending = vec![(value, 1i64)];
        for step in 0.. {
            let Some((value, scale)) = pending.pop() else { break };
            if let Some(constant) = module.constant_int(value) {
                sum.constant = sum.constant.wrapping_add(constant.wrapping_mul(scale));
                continue;
            }
            let op = module.defining_op(value).map(|op| &module[op]);
            let op = op.filter(|_| step < STEPS && *module.ty(value) == Type::Index);
            let factor = |value| {
                let factor = module.constant_int(value)?.checked_mul(scale)?;
                (factor.unsigned_abs() <= LARGEST_FACTOR).then_some(factor)
            };
            match op.and_then(|op| Some((op.kind, arith::Binary::cast(module, op)?))) {
                Some((OpKind::Arith(Arith::AddI), arith::Binary { lhs, rhs })) => {
                    pending.extend([(lhs, scale), (rhs, scale)])
                }
                Some((OpKind::Arith(Arith::SubI), arith::Binary { lhs, rhs })) => {
                    pending.extend([(lhs, scale), (rhs, scale.wrapping_neg())]);
                }
                Some((OpKind::Arith(Arith::MulI), arith::Binary { lhs, rhs })) => {
                    match (factor(lhs), factor(rhs)) {
                        (_, Some(scale)) => pending.push((lhs, scale)),
                        (Some(scale), _) => pending.push((rhs, scale)),
                        _ => sum.add_term(value, scale),
                    }
                }
                _ => sum.add_term(value, scale),
            }
        }
        sum
    }

    pub fn add_term(&mut self, value: Value, coefficient: i64) {
        match self.terms.binary_search_by_key(&value, |&(value, _)| value) {
            Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(coefficient),
            Err(at) => self.terms.insert(at, (value, coefficient)),
        }
        self.terms.retain(|&mut (_, coefficient)| coefficient != 0);
    }

    /// `self + scale · other`
    pub fn plus(mut self, scale: i64, other: &Self) -> Self {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(scale));
        for &(value, coefficient) in &other.terms {
            self.add_term(value, coefficient.wrapping_mul(scale));
        }
        self
    }

    pub fn coefficient(&self, value: Value) -> i64 {
        self.terms.iter().find(|term| term.0 == value).map_or(0, |term| term.1)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }
}
