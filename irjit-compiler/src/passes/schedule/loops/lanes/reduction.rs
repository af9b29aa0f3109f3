//! Carried values that each lane may accumulate for itself.

use super::broadcast;
use crate::analysis::dependence::Loop;
use crate::analysis::uses::Uses;
use crate::prelude::*;
use irjit_ir::dialects::arith::{FastMath, FloatPredicate};
use irjit_ir::dialects::vector::CombiningKind as Kind;

/// How a loop combines a carried value with what each iteration contributes.
pub(super) struct Reduction {
    kind: Kind,
    /// The running value before each step.
    partials: Values,
    starts_as_number: bool,
}

impl Reduction {
    /// One for each carried value, if they all are reductions whose order is free.
    pub fn all_of(module: &Module, counted: Loop) -> Option<Vec<Self>> {
        let carried = &module[counted.body].args[1..];
        if carried.is_empty() {
            return Some(Vec::new());
        }
        let (uses, end) = (Uses::within(module, counted.op), module.terminator(counted.body));
        let chain = |(at, &last): (usize, &Value)| {
            let (mut partials, mut kinds) = (Values::new(), Vec::new());
            let mut value = carried[at];
            while value != last {
                partials.push(value);
                let (kind, next) = link(module, &uses, value)?;
                kinds.push(kind);
                value = Some(next).filter(|&it| module.defining_block(it) == Some(counted.body))?;
            }
            let kind = *kinds.first()?;
            let start = module.constant(counted.inits(module)[at]).and_then(Attr::as_float);
            let starts_as_number = start.is_some_and(|it| !it.is_nan());
            (kinds.iter().all(|&it| it == kind) && uses.of(last) == [end]).then_some(Self {
                kind,
                partials,
                starts_as_number,
            })
        };
        module[end].operands.iter().enumerate().map(chain).collect()
    }

    /// If `op` is a `maxnumf` or `minnumf` of this reduction whose running value is never NaN: the
    /// comparison with which a new value wins, the new value and the running one. That is one
    /// instruction, where the op needs three.
    pub fn plain_extreme(&self, op: &Operation) -> Option<(FloatPredicate, [Value; 2])> {
        let wins = self.wins(op.kind)?;
        let running = op.operands.iter().position(|it| self.partials.contains(it))?;
        Some((wins, [op.operands[1 - running], op.operands[running]]))
    }

    fn wins(&self, kind: OpKind) -> Option<FloatPredicate> {
        match kind {
            OpKind::Arith(Arith::MaxNumF) if self.starts_as_number => Some(FloatPredicate::Ogt),
            OpKind::Arith(Arith::MinNumF) if self.starts_as_number => Some(FloatPredicate::Olt),
            _ => None,
        }
    }

    /// What the lanes start from.
    pub fn start(&self, b: &mut Builder, init: Value, width: i64) -> Value {
        let ty = Type::vector(&[width], b.ty(init).clone());
        match self.kind {
            Kind::Add | Kind::Xor => b.number(-0.0, &ty),
            Kind::Mul => b.number(1.0, &ty),
            _ => broadcast(b, init, width),
        }
    }

    /// The result, given what the lanes ended with.
    pub fn finish(&self, b: &mut Builder, init: Value, lanes: Value) -> Value {
        let ty = b.ty(init).clone();
        let combiner = match (self.kind, ty.is_float()) {
            (Kind::Add, true) => Arith::AddF,
            (Kind::Mul, true) => Arith::MulF,
            (Kind::Add, false) => Arith::AddI,
            (Kind::Mul, false) => Arith::MulI,
            (kind, _) => COMBINERS.iter().find(|it| it.1 == kind).map_or(Arith::AddI, |it| it.0),
        };
        // By halves, so that the order is the same on every target and the steps are few.
        let mut lanes = lanes;
        while let Some(half) = b.ty(lanes).element_count().map(|it| it / 2).filter(|&it| it > 0) {
            let [low, high] = [0, half].map(|at| b.shuffle(lanes, lanes, at..at + half));
            lanes = match self.wins(combiner.into()) {
                Some(wins) => {
                    let wins = b.cmp_float(wins, high, low);
                    b.select(wins, high, low)
                }
                None => b.binary(combiner, low, high),
            };
        }
        let total = b.lane(lanes, 0);
        match self.kind {
            Kind::Add | Kind::Xor | Kind::Mul => b.binary(combiner, init, total),
            _ => total,
        }
    }
}

/// The ops whose order never matters.
const COMBINERS: [(Arith, Kind); 13] = [
    (Arith::AddI, Kind::Add),
    (Arith::MulI, Kind::Mul),
    (Arith::AndI, Kind::And),
    (Arith::OrI, Kind::Or),
    (Arith::XOrI, Kind::Xor),
    (Arith::MinSI, Kind::MinSI),
    (Arith::MinUI, Kind::MinUI),
    (Arith::MaxSI, Kind::MaxSI),
    (Arith::MaxUI, Kind::MaxUI),
    (Arith::MinNumF, Kind::MinNumF),
    (Arith::MaxNumF, Kind::MaxNumF),
    (Arith::MinimumF, Kind::MinimumF),
    (Arith::MaximumF, Kind::MaximumF),
];

fn flags(op: &Operation) -> FastMath {
    op.attrs.keyword("fastmath").unwrap_or_default()
}

/// The one step of a reduction that uses `value`, and its result.
fn link(module: &Module, uses: &Uses, value: Value) -> Option<(Kind, Value)> {
    let op = match *uses.of(value) {
        [user] => &module[user],
        [compare, select] => return choice(module, uses, &module[compare], &module[select]),
        _ => return None,
    };
    let is_free = flags(op).contains(FastMath::REASSOC);
    let kind = match op.kind {
        OpKind::Arith(Arith::AddF) if is_free => Kind::Add,
        OpKind::Arith(Arith::MulF) if is_free => Kind::Mul,
        OpKind::Arith(Arith::SubF) if is_free && op.operands[0] == value => Kind::Add,
        OpKind::Arith(Arith::SubI) if op.operands[0] == value => Kind::Add,
        OpKind::Math(Math::Fma) if is_free && op.operands[2] == value => Kind::Add,
        kind => COMBINERS.iter().find(|it| kind == it.0.into())?.1,
    };
    Some((kind, op.result()))
}

/// A comparison of two values, and a select of one of them. Floats must be free of NaN.
fn choice(
    module: &Module,
    uses: &Uses,
    compare: &Operation,
    select: &Operation,
) -> Option<(Kind, Value)> {
    use {FloatPredicate as F, IntPredicate as I};
    let ([condition, yes, no], [lhs, rhs]) = (&select.operands[..], &compare.operands[..]) else {
        return None;
    };
    let (greater, less) = match compare.kind {
        OpKind::Arith(Arith::CmpI) => match compare.attrs.keyword("predicate")? {
            I::Sgt | I::Sge => (Kind::MaxSI, Kind::MinSI),
            I::Slt | I::Sle => (Kind::MinSI, Kind::MaxSI),
            I::Ugt | I::Uge => (Kind::MaxUI, Kind::MinUI),
            I::Ult | I::Ule => (Kind::MinUI, Kind::MaxUI),
            I::Eq | I::Ne => return None,
        },
        OpKind::Arith(Arith::CmpF) if flags(compare).contains(FastMath::NNAN | FastMath::NSZ) => {
            match compare.attrs.keyword("predicate")? {
                F::Ogt | F::Oge | F::Ugt | F::Uge => (Kind::MaxNumF, Kind::MinNumF),
                F::Olt | F::Ole | F::Ult | F::Ule => (Kind::MinNumF, Kind::MaxNumF),
                _ => return None,
            }
        }
        _ => return None,
    };
    let is_own = select.is(Arith::Select)
        && module.defining_op(*condition).is_some_and(|it| std::ptr::eq(&module[it], compare))
        && uses.of(*condition).len() == 1;
    let kind = if (yes, no) == (lhs, rhs) { greater } else { less };
    (is_own && ((yes, no) == (lhs, rhs) || (yes, no) == (rhs, lhs)))
        .then(|| (kind, select.result()))
}
