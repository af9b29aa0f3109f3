//! Polynomials over the signed values of integers, in exact arithmetic.

use crate::prelude::*;
use smallvec::SmallVec;

/// A product of values, sorted. The empty one is 1.
pub(crate) type Monomial = SmallVec<[Value; 2]>;

/// The most factors in a monomial.
const MAX_DEGREE: usize = 4;
/// The most monomials in a polynomial.
const MAX_TERMS: usize = 32;

/// A sum of multiples of monomials. Operations give `None` where it would grow out of hand.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Polynomial(Vec<(Monomial, i128)>);

impl Polynomial {
    pub fn constant(value: i128) -> Self {
        Self(Vec::from_iter((value != 0).then(|| (Monomial::new(), value))))
    }

    /// A constant's number, or else the value itself as a variable.
    pub fn of(module: &Module, value: Value) -> Self {
        match module.constant_int(value) {
            Some(constant) => Self::constant(constant.into()),
            None => Self(vec![(smallvec![value], 1)]),
        }
    }

    pub fn terms(&self) -> &[(Monomial, i128)] {
        &self.0
    }

    pub fn constant_and_rest(&self) -> (i128, &[(Monomial, i128)]) {
        match self.terms() {
            [(monomial, constant), rest @ ..] if monomial.is_empty() => (*constant, rest),
            terms => (0, terms),
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = Value> {
        self.0.iter().flat_map(|(monomial, _)| monomial.iter().copied())
    }

    pub fn as_constant(&self) -> Option<i128> {
        let (constant, rest) = self.constant_and_rest();
        rest.is_empty().then_some(constant)
    }

    fn add_term(&mut self, monomial: Monomial, coefficient: i128) -> Option<()> {
        match self.0.binary_search_by(|term| term.0.cmp(&monomial)) {
            Ok(at) => self.0[at].1 = self.0[at].1.checked_add(coefficient)?,
            Err(at) => self.0.insert(at, (monomial, coefficient)),
        }
        self.0.retain(|term| term.1 != 0);
        (self.0.len() <= MAX_TERMS).then_some(())
    }

    /// `self + a · b`
    pub fn plus_product(&self, a: &Self, b: &Self) -> Option<Self> {
        let mut sum = self.clone();
        for ((left, x), (right, y)) in a.0.iter().flat_map(|a| b.0.iter().map(move |b| (a, b))) {
            let mut monomial: Monomial = left.iter().chain(right).copied().collect();
            monomial.sort_unstable();
            (monomial.len() <= MAX_DEGREE).then_some(())?;
            sum.add_term(monomial, x.checked_mul(*y)?)?;
        }
        Some(sum)
    }

    /// `self + scale · other`
    pub fn plus(&self, scale: i128, other: &Self) -> Option<Self> {
        self.plus_product(&Self::constant(scale), other)
    }

    /// `scale · self + offset`
    pub fn affine(&self, scale: i128, offset: i128) -> Option<Self> {
        Self::constant(offset).plus(scale, self)
    }

    /// Gives `None` unless `divisor` goes into each coefficient.
    pub fn divided_by(&self, divisor: i128) -> Option<Self> {
        let divide = |(monomial, coefficient): &(Monomial, i128)| {
            (coefficient.checked_rem(divisor)? == 0)
                .then(|| (monomial.clone(), coefficient / divisor))
        };
        self.0.iter().map(divide).collect::<Option<_>>().map(Self)
    }

    /// `(factor, rest)` such that this is `factor · variable + rest`, with `variable` in neither.
    pub fn split(&self, variable: Value) -> Option<(Self, Self)> {
        let (mut factor, mut rest) = (Self::default(), Self::default());
        for (monomial, coefficient) in &self.0 {
            let others: Monomial = monomial.iter().copied().filter(|&it| it != variable).collect();
            match monomial.len() - others.len() {
                0 => rest.add_term(others, *coefficient)?,
                1 => factor.add_term(others, *coefficient)?,
                _ => return None,
            }
        }
        Some((factor, rest))
    }
}
