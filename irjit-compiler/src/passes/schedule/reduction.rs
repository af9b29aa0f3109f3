//! Reductions whose order is free, so that lanes or threads may each accumulate a part.

use super::comparison::Comparison;
use crate::analysis::dependence::Loop;
use crate::analysis::uses::Uses;
use crate::build::reduction::identity;
use crate::machine::SHUFFLE_BYTES;
use crate::prelude::*;
use arith::{FastMath, FloatPredicate};

/// How an accumulator is combined with what each iteration contributes.
pub(super) struct Reduction {
    pub combiner: Combiner,
    /// The accumulator before each step.
    partials: Values,
}

/// The operation that joins two partial results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Combiner {
    kind: Arith,
    /// Whether a `maxnumf` or `minnumf` never holds NaN: it starts as a number, or `nnan` says so.
    is_never_nan: bool,
}

impl Reduction {
    /// One for each value that a loop carries, if they all are reductions.
    pub fn all_of(module: &Module, counted: Loop) -> Option<Vec<Self>> {
        let view = scf::For::of(module, counted.op);
        if view.carried.is_empty() {
            return Some(Vec::new());
        }
        let uses = Uses::within(module, counted.op);
        (0..view.carried.len()).map(|at| Self::at(module, &uses, &view, at)).collect()
    }

    /// The one that is a loop's carried value numbered `at`.
    pub fn at(module: &Module, uses: &Uses, view: &scf::For, at: usize) -> Option<Self> {
        let mut found = Self::of(module, uses, view.carried[at], view.yielded(module)[at])?;
        let start = module.constant(view.inits[at]).and_then(Attr::as_float);
        found.combiner.is_never_nan = start.is_some_and(|it| !it.is_nan());
        Some(found)
    }

    /// The reduction that makes `result` of a block's argument `accumulator`, if nothing else sees
    /// the values on the way.
    pub fn of(module: &Module, uses: &Uses, accumulator: Value, result: Value) -> Option<Self> {
        let block = module.defining_block(accumulator)?;
        let (mut partials, mut kinds) = (Values::new(), Vec::new());
        let mut value = accumulator;
        while value != result {
            partials.push(value);
            let (kind, next) = step(module, uses, value, &mut partials)?;
            kinds.push(kind);
            value = Some(next).filter(|&it| module.defining_block(it) == Some(block))?;
        }
        let kind = *kinds.first()?;
        let is_compared = |&it: &Value| uses.of(it).iter().any(|&op| module[op].is(Arith::CmpF));
        let combiner = Combiner { kind, is_never_nan: partials.iter().any(is_compared) };
        (kinds.iter().all(|&it| it == kind) && uses.of(result) == [module.terminator(block)])
            .then_some(Self { combiner, partials })
    }

    /// If `op` is a step of this reduction: the accumulator and what it is combined with.
    pub fn operands_of(&self, module: &Module, op: &Operation) -> Option<[Value; 2]> {
        let arith::Binary { lhs, rhs } = arith::Binary::cast(module, op)?;
        let is_own = op.is(self.combiner.kind);
        [[lhs, rhs], [rhs, lhs]].into_iter().find(|pair| is_own && self.partials.contains(&pair[0]))
    }
}

impl Combiner {
    pub fn of(kind: Arith) -> Self {
        Self { kind, is_never_nan: false }
    }

    /// The same, for parts that hold no NaN.
    pub fn without_nan(self) -> Self {
        Self { is_never_nan: true, ..self }
    }

    /// If `op` combines `accumulator` with a term in a way that may be regrouped: how, and the term.
    pub fn of_step(module: &Module, op: Op, accumulator: Value) -> Option<(Self, Value)> {
        let arith::Binary { lhs, rhs } = arith::Binary::cast(module, op)?;
        let kind =
            combining_kind(module, &module[op], accumulator).filter(|&it| module[op].is(it))?;
        let term = [[lhs, rhs], [rhs, lhs]].into_iter().find(|it| it[0] == accumulator)?[1];
        Some((Self::of(kind), term))
    }

    /// Whether combining a value with itself changes nothing.
    fn is_idempotent(self) -> bool {
        !matches!(self.kind, Arith::AddI | Arith::AddF | Arith::MulI | Arith::MulF | Arith::XOrI)
    }

    /// The constant that changes nothing that it is combined with.
    pub fn identity(self, b: &mut Builder, ty: &Type) -> Value {
        // No comparison would ever let a number take the place of a NaN.
        match self.comparison() {
            Some(FloatPredicate::Ogt) => b.identity(Arith::MaximumF, ty),
            Some(_) => b.identity(Arith::MinimumF, ty),
            None => b.identity(self.kind, ty),
        }
    }

    /// What each part starts from, where the whole starts from `init`.
    pub fn start(self, b: &mut Builder, init: Value) -> Value {
        if self.is_idempotent() { init } else { self.identity(b, &b.ty(init).clone()) }
    }

    /// The result, given that of all parts.
    pub fn finish(self, b: &mut Builder, init: Value, parts: Value) -> Value {
        if self.is_idempotent() { parts } else { self.apply(b, init, parts) }
    }

    /// The comparison by which a new value wins, where that and a select will do. They are one
    /// instruction, and the op is three.
    pub fn comparison(self) -> Option<FloatPredicate> {
        match self.kind {
            Arith::MaxNumF if self.is_never_nan => Some(FloatPredicate::Ogt),
            Arith::MinNumF if self.is_never_nan => Some(FloatPredicate::Olt),
            _ => None,
        }
    }

    pub fn apply(self, b: &mut Builder, accumulator: Value, new: Value) -> Value {
        if let Some(wins) = self.comparison() {
            let wins = b.cmp_float(wins, new, accumulator);
            return b.select(wins, new, accumulator);
        }
        b.binary(self.kind, accumulator, new)
    }

    /// Gives each lane the combination of the `terms` up to its own, and that of them all. In each step,
    /// the upper half of every group of lanes takes in the total of the lower, so the first steps stay
    /// within a part of a register.
    pub fn prefixes(self, b: &mut Builder, terms: Value) -> [Value; 2] {
        let ty = b.ty(terms).clone();
        let (width, identity) = (ty.element_count().unwrap_or(1), self.identity(b, &ty));
        let bytes = ty.element().byte_size().unwrap_or(8).max(1) as i64;
        let part = 1 << (SHUFFLE_BYTES / bytes).clamp(1, width).ilog2();
        let halves = |from: i64, to: i64| (from.ilog2()..to.ilog2()).map(|it| 1 << it);
        let mut sums = halves(1, part).fold(terms, |sums, half| {
            let pick = |lane| if lane & half == 0 { width + lane } else { lane / half * half - 1 };
            let lower = b.shuffle(sums, identity, (0..width).map(pick));
            self.apply(b, lower, sums)
        });
        // Parts swap their totals. To move only the lower one up, LLVM would merge it into a register
        // that it takes for free, and so might wait for the previous iteration.
        let mut totals = b.shuffle(sums, sums, (0..width).map(|lane| lane | (part - 1)));
        for half in halves(part, width) {
            let others = b.shuffle(totals, totals, (0..width).map(|lane| lane ^ half));
            let pick = |lane| if lane & half == 0 { width + lane } else { lane };
            let lower = b.shuffle(others, identity, (0..width).map(pick));
            (sums, totals) = (self.apply(b, lower, sums), self.apply(b, others, totals));
        }
        [sums, totals]
    }

    /// As [`Builder::fold_lanes`].
    pub fn fold(self, b: &mut Builder, vector: Value, groups: i64, width: i64) -> Value {
        // LLVM finds the instructions that sum narrow numbers only in a whole reduction.
        if self.kind == Arith::AddI && (groups, width) == (1, 1) && b.ty(vector).is_vector() {
            let sum = b.reduce_lanes(vector::CombiningKind::Add, vector);
            return b.cast(Vector::Broadcast, sum, Type::vector(&[1], b.ty(sum).clone()));
        }
        b.fold_lanes(vector, groups, width, &|b, low, high| self.apply(b, low, high))
    }
}

/// The one step of a reduction that uses `value`, and its result.
fn step(
    module: &Module,
    uses: &Uses,
    value: Value,
    partials: &mut Values,
) -> Option<(Arith, Value)> {
    let op = match *uses.of(value) {
        [user] => &module[user],
        [compare, select] => return extreme(module, uses, compare, select),
        _ => return None,
    };
    if let Some(inner) = scf::For::cast(module, op) {
        let at = inner.inits.iter().position(|&it| it == value)?;
        let nested = Reduction::of(module, uses, inner.carried[at], inner.yielded(module)[at])?;
        partials.extend(nested.partials);
        return Some((nested.combiner.kind, op.results[at]));
    }
    Some((combining_kind(module, op, value)?, op.result()))
}

/// The op that joins the parts of a reduction in which `op` is the step after `value`.
fn combining_kind(module: &Module, op: &Operation, value: Value) -> Option<Arith> {
    let is_free = arith::fastmath(op).contains(FastMath::REASSOC);
    let is_first = op.operands.first() == Some(&value);
    Some(match op.kind {
        OpKind::Math(Math::Fma) if is_free && op.operands.last() == Some(&value) => Arith::AddF,
        OpKind::Arith(Arith::SubF) if is_free && is_first => Arith::AddF,
        OpKind::Arith(Arith::SubI) if is_first => Arith::AddI,
        OpKind::Arith(Arith::AddF | Arith::MulF) if !is_free => return None,
        OpKind::Arith(kind) => identity(kind, module.ty(value).element()).map(|_| kind)?,
        _ => return None,
    })
}

/// A comparison of two values, and a select of one of them. Floats must be free of NaN.
fn extreme(module: &Module, uses: &Uses, compare: Op, select: Op) -> Option<(Arith, Value)> {
    let arith::Select { condition, if_true, if_false } = arith::Select::cast(module, select)?;
    let Comparison { lhs, rhs, order, .. } = Comparison::of(module, condition)?;
    let is_plain = arith::fastmath(&module[compare]).contains(FastMath::NNAN | FastMath::NSZ);
    let kind = match (if_true, if_false) {
        _ if order.is_float() && !is_plain => return None,
        picks if picks == (lhs, rhs) => order.extremes()[0],
        picks if picks == (rhs, lhs) => order.reversed().extremes()[0],
        _ => return None,
    };
    (module.defining_op(condition) == Some(compare) && uses.of(condition).len() == 1)
        .then(|| (kind, module[select].result()))
}
