//! The least and the greatest value that an integer can have, from the arithmetic that makes it.

use super::bounds::range::of_type;
use super::values::uniform_constant;
use crate::prelude::*;

type Interval = [i128; 2];

/// How many definitions deep a value is followed.
const DEPTH: u32 = 8;

/// The signed interval of an integer of at most 64 bits, or of each lane of a vector of them.
pub(crate) fn of(module: &Module, value: Value) -> Option<Interval> {
    within(module, value, DEPTH)
}

fn within(module: &Module, value: Value, depth: u32) -> Option<Interval> {
    given(module, value, &|operand| within(module, operand, depth.checked_sub(1)?))
}

/// The intervals of many values, each followed to any depth.
pub(crate) struct Intervals(FxHashMap<Value, Interval>);

impl Intervals {
    /// For the results of `ops`, which come in the order written.
    pub fn of(module: &Module, ops: &[Op]) -> Self {
        let mut known = Self(FxHashMap::default());
        for &value in ops.iter().flat_map(|&op| &module[op].results) {
            let interval = given(module, value, &|operand| known.get(module, operand));
            known.0.extend(interval.map(|it| (value, it)));
        }
        known
    }

    pub fn get(&self, module: &Module, value: Value) -> Option<Interval> {
        self.0.get(&value).copied().or_else(|| of_type(module.ty(value).element()))
    }
}

type Operands<'a> = &'a dyn Fn(Value) -> Option<Interval>;

fn given(module: &Module, value: Value, operands: Operands) -> Option<Interval> {
    let all = of_type(module.ty(value).element())?;
    let computed = by_definition(module, value, operands);
    // What leaves the type's range has wrapped.
    Some(computed.filter(|it| all[0] <= it[0] && it[1] <= all[1]).unwrap_or(all))
}

fn by_definition(module: &Module, value: Value, operands: Operands) -> Option<Interval> {
    let constant = |value| uniform_constant(module, value)?.as_int();
    if let Some(constant) = constant(value) {
        return Some([constant.into(); 2]);
    }
    let op = &module[module.defining_op(value)?];
    let width = |value| module.ty(value).element().width();
    let signed = |value| operands(value).or_else(|| of_type(module.ty(value).element()));
    let unsigned = |value| match signed(value)? {
        [least, most] if least >= 0 => Some([least, most]),
        _ => Some([0, (1 << width(value)?) - 1]),
    };
    if op.is(Math::CtPop) {
        return Some([0, width(value)?.into()]);
    }
    if op.is(Math::AbsI) {
        let [least, most] = signed(*op.operands.first()?)?;
        return Some([least.max(-most).max(0), most.max(-least)]);
    }
    if let Some(vector::Broadcast { source }) = vector::Broadcast::cast(module, op) {
        return signed(source);
    }
    if let Some(arith::Cast { input, .. }) = arith::Cast::cast(module, op) {
        return match op.kind {
            OpKind::Arith(Arith::ExtSI | Arith::TruncI | Arith::IndexCast) => signed(input),
            OpKind::Arith(Arith::ExtUI | Arith::IndexCastUI) => unsigned(input),
            _ => None,
        };
    }
    if let Some(select) = arith::Select::cast(module, op) {
        let (a, b) = (signed(select.if_true)?, signed(select.if_false)?);
        return Some([a[0].min(b[0]), a[1].max(b[1])]);
    }
    let (OpKind::Arith(kind), arith::Binary { lhs, rhs }) =
        (op.kind, arith::Binary::cast(module, op)?)
    else {
        return None;
    };
    let corners = |apply: fn(i128, i128) -> i128| {
        let ([a, b], [c, d]) = (signed(lhs)?, signed(rhs)?);
        let all = [apply(a, c), apply(a, d), apply(b, c), apply(b, d)];
        Some([all.into_iter().min()?, all.into_iter().max()?])
    };
    let bits = i64::from(width(value)?);
    let shift = || constant(rhs).filter(|it| (0..bits).contains(it));
    let divisor = || constant(rhs).filter(|&it| it > 0).map(i128::from);
    let larger = || Some(unsigned(lhs)?[1].max(unsigned(rhs)?[1]));
    match kind {
        Arith::AddI => corners(|a, b| a + b),
        Arith::SubI => corners(|a, b| a - b),
        Arith::MulI => corners(|a, b| a * b),
        Arith::MinSI => corners(i128::min),
        Arith::MaxSI => corners(i128::max),
        Arith::AndI | Arith::MinUI => Some([0, unsigned(lhs)?[1].min(unsigned(rhs)?[1])]),
        Arith::MaxUI => Some([0, larger()?]),
        Arith::OrI | Arith::XOrI => Some([0, (1 << (i128::BITS - larger()?.leading_zeros())) - 1]),
        Arith::DivSI => signed(lhs).zip(divisor()).map(|(range, by)| range.map(|it| it / by)),
        Arith::DivUI => unsigned(lhs).zip(divisor()).map(|(range, by)| range.map(|it| it / by)),
        Arith::RemUI => Some([0, divisor()? - 1]),
        Arith::ShLI => signed(lhs).zip(shift()).map(|(range, by)| range.map(|it| it << by)),
        Arith::ShRSI => signed(lhs).zip(shift()).map(|(range, by)| range.map(|it| it >> by)),
        Arith::ShRUI => unsigned(lhs).zip(shift()).map(|(range, by)| range.map(|it| it >> by)),
        _ => None,
    }
}
