//! The least and the greatest value that an integer can have, from the arithmetic that makes it.

use super::bounds::range::of_type;
use crate::prelude::*;

/// How many definitions deep a value is followed.
const DEPTH: u32 = 8;

/// The signed interval of an integer of at most 64 bits.
pub(crate) fn of(module: &Module, value: Value) -> Option<[i128; 2]> {
    within(module, value, DEPTH)
}

fn within(module: &Module, value: Value, depth: u32) -> Option<[i128; 2]> {
    let all = of_type(module.ty(value))?;
    let computed = depth.checked_sub(1).and_then(|depth| by_definition(module, value, depth));
    // What leaves the type's range has wrapped.
    Some(computed.filter(|it| all[0] <= it[0] && it[1] <= all[1]).unwrap_or(all))
}

fn by_definition(module: &Module, value: Value, depth: u32) -> Option<[i128; 2]> {
    if let Some(constant) = module.constant_int(value) {
        return Some([constant.into(); 2]);
    }
    let op = &module[module.defining_op(value)?];
    let signed = |value| within(module, value, depth);
    let unsigned = |value| match signed(value)? {
        [least, most] if least >= 0 => Some([least, most]),
        _ => Some([0, (1 << module.ty(value).width()?) - 1]),
    };
    if op.is(Math::CtPop) {
        return Some([0, module.ty(value).width()?.into()]);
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
    let width = i64::from(module.ty(value).width()?);
    let shift = || module.constant_int(rhs).filter(|it| (0..width).contains(it));
    match kind {
        Arith::AddI => corners(|a, b| a + b),
        Arith::SubI => corners(|a, b| a - b),
        Arith::MulI => corners(|a, b| a * b),
        Arith::MinSI => corners(i128::min),
        Arith::MaxSI => corners(i128::max),
        Arith::AndI | Arith::MinUI => Some([0, unsigned(lhs)?[1].min(unsigned(rhs)?[1])]),
        Arith::ShLI => signed(lhs).zip(shift()).map(|(range, by)| range.map(|it| it << by)),
        Arith::ShRSI => signed(lhs).zip(shift()).map(|(range, by)| range.map(|it| it >> by)),
        Arith::ShRUI => unsigned(lhs).zip(shift()).map(|(range, by)| range.map(|it| it >> by)),
        _ => None,
    }
}
