//! The bounds of a nest's loops as inequalities, and the ranges that follow from them at run time.

use crate::analysis::dependence::{Loop, lone};
use crate::analysis::linear::Linear;
use crate::prelude::*;

/// With no larger numbers than these in its bounds, no sum that comes from a nest's bounds can wrap.
pub(super) const LARGEST_VALUE: i64 = 1 << 40;
const LARGEST_FACTOR: u64 = 16;
const MOST_TERMS: usize = 6;

/// The values from `first` to `last`, both included. An end that is missing is open.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Range {
    pub first: Option<Value>,
    pub last: Option<Value>,
}

/// A range for some induction variables. The others may have any value.
pub(super) type Ranges = FxHashMap<Value, Range>;

/// For which values of its other induction variable a bound must hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    ForSome,
    ForAll,
}

/// `sum ≥ 0`. The sum has one or two induction variables, each once or negated, and invariants.
#[derive(Clone)]
pub(super) struct Bound {
    pub sum: Linear,
    pub variables: Values,
}

impl Range {
    pub fn new(first: Value, last: Value) -> Self {
        Self { first: Some(first), last: Some(last) }
    }

    pub fn intersection(self, b: &mut Builder, other: Self) -> Self {
        let mut tighter = |kind, ends: [Option<Value>; 2]| {
            ends.into_iter().flatten().reduce(|x, y| extreme(b, kind, x, y))
        };
        Self {
            first: tighter(Arith::MaxSI, [self.first, other.first]),
            last: tighter(Arith::MinSI, [self.last, other.last]),
        }
    }

    /// The least range that has both.
    pub fn hull(self, b: &mut Builder, other: Self) -> Self {
        Self {
            first: self.first.zip(other.first).map(|(x, y)| extreme(b, Arith::MinSI, x, y)),
            last: self.last.zip(other.last).map(|(x, y)| extreme(b, Arith::MaxSI, x, y)),
        }
    }

    pub fn contains(self, b: &mut Builder, value: Value) -> Value {
        let above = self.first.map(|it| b.cmp(IntPredicate::Sge, value, it));
        let below = self.last.map(|it| b.cmp(IntPredicate::Sle, value, it));
        b.all(&Values::from_iter(above.into_iter().chain(below)))
    }

    /// The part of a loop's `[lower, upper]` that lies in the range.
    pub fn clip(self, b: &mut Builder, [lower, upper]: [Value; 2]) -> [Value; 2] {
        let end = self.last.map(|it| b.add_imm(it, 1));
        [self.first.map_or(lower, |it| b.max(lower, it)), end.map_or(upper, |it| b.min(upper, it))]
    }

    /// The start and the size of a range with both ends.
    pub fn side(self, b: &mut Builder) -> (Value, Value) {
        let (first, last) = self.first.zip(self.last).expect("each loop has both bounds");
        let distance = b.sub(last, first);
        let size = b.add_imm(distance, 1);
        (first, b.max_imm(size, 0))
    }
}

fn extreme(b: &mut Builder, kind: Arith, x: Value, y: Value) -> Value {
    if x == y { x } else { b.binary(kind, x, y) }
}

impl Bound {
    /// The bounds of `counted`, a loop of the nest `root` that lies inside the loops `around`.
    pub fn all_of(
        module: &Module,
        root: Loop,
        around: &[Loop],
        counted: Loop,
    ) -> Option<Vec<Self>> {
        let own = lone(counted.induction_var);
        let lower = sides(module, root, counted.lower, Arith::MaxSI);
        let upper = sides(module, root, counted.upper, Arith::MinSI);
        let above = lower.iter().map(|it| own.clone().plus(-1, it));
        let below =
            upper.iter().map(|it| it.clone().plus(-1, &Linear { constant: 1, ..own.clone() }));
        let bound = |sum: Linear| {
            let varying =
                sum.terms.iter().map(|it| it.0).filter(|&it| !root.is_invariant(module, it));
            let variables: Values = varying.collect();
            let is_plain = |&variable: &Value| {
                sum.coefficient(variable).unsigned_abs() == 1
                    && around.iter().chain([&counted]).any(|it| it.induction_var == variable)
            };
            let fits = variables.len() <= 2
                && variables.iter().all(is_plain)
                && sum.terms.len() <= MOST_TERMS
                && sum.terms.iter().all(|it| it.1.unsigned_abs() <= LARGEST_FACTOR)
                && (-LARGEST_VALUE..=LARGEST_VALUE).contains(&sum.constant);
            fits.then_some(Self { sum, variables })
        };
        above.chain(below).map(bound).collect()
    }

    /// Whether its invariants are so small that nothing can wrap.
    pub fn is_modest(&self, b: &mut Builder) -> Value {
        let modest = Range::new(b.index(-LARGEST_VALUE), b.index(LARGEST_VALUE));
        let invariants = self.sum.terms.iter().filter(|it| !self.variables.contains(&it.0));
        let conditions: Values = invariants.map(|it| modest.contains(b, it.0)).collect();
        b.all(&conditions)
    }

    /// The induction variable that it relates `variable` to.
    pub fn partner(&self, variable: Value) -> Option<Value> {
        let other = self.variables.iter().copied().find(|&it| it != variable);
        other.filter(|_| self.variables.contains(&variable))
    }

    /// Whether it keeps `variable` from being too small, and not from being too large.
    pub fn is_below(&self, variable: Value) -> bool {
        self.sum.coefficient(variable) > 0
    }

    /// What follows from both bounds, if they lie on either side of `shared`.
    pub fn chained(&self, other: &Self, shared: Value) -> Option<Self> {
        let variables = smallvec![self.partner(shared)?, other.partner(shared)?];
        (self.is_below(shared) != other.is_below(shared))
            .then(|| Self { sum: self.sum.clone().plus(1, &other.sum), variables })
    }

    /// The values of `variable` at which the bound holds, while its partner is within `ranges`.
    pub fn range(&self, b: &mut Builder, variable: Value, holds: Holds, ranges: &Ranges) -> Range {
        let mut map = ValueMap::default();
        if let Some(partner) = self.partner(variable) {
            let Range { first, last } = ranges.get(&partner).copied().unwrap_or_default();
            let is_last = self.is_below(partner) == (holds == Holds::ForSome);
            let Some(end) = (if is_last { last } else { first }) else { return Range::default() };
            map.insert(partner, end);
        }
        let sign = self.sum.coefficient(variable);
        let end = Some(b.linear(&lone(variable).plus(-sign, &self.sum), &map));
        if sign > 0 { Range { first: end, last: None } } else { Range { first: None, last: end } }
    }

    /// Narrows the range of `variable` to the values at which the bound can hold.
    pub fn narrow(&self, b: &mut Builder, variable: Value, ranges: &mut Ranges) {
        let allowed = self.range(b, variable, Holds::ForSome, ranges);
        let range = ranges.entry(variable).or_default();
        *range = range.intersection(b, allowed);
    }
}

/// The sums that a loop's bound is the `extreme` of.
fn sides(module: &Module, root: Loop, bound: Value, extreme: Arith) -> Vec<Linear> {
    let op = module.defined_by(bound, extreme).filter(|_| !root.is_invariant(module, bound));
    let pair = op.map(|it| arith::Binary::of(module, it));
    let values = pair.map_or(vec![bound], |it| vec![it.lhs, it.rhs]);
    values.into_iter().map(|it| Linear::of(module, it)).collect()
}
