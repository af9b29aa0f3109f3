//! Ops whose result is known without running them.
//!
//! A fold never hides a failure: it leaves alone whatever its check would refuse.

use crate::analysis::roots::without_casts;
use crate::prelude::*;

/// What an op's one result is known to be.
pub(crate) enum Folded {
    Value(Value),
    Constant(Attr),
}

pub(crate) fn fold(
    module: &Module,
    kind: OpKind,
    operands: &[Value],
    attrs: &Attrs,
    ty: &Type,
) -> Option<Folded> {
    match (kind, operands) {
        (OpKind::Arith(Arith::Select), &[condition, yes, no]) => {
            let pick = if yes == no { true } else { module.constant(condition)?.as_bool()? };
            Some(Folded::Value(if pick { yes } else { no }))
        }
        (OpKind::Arith(_), _) if ty.is_tensor() => None,
        (OpKind::Arith(Arith::CmpI), &[lhs, rhs]) if *ty == Type::I1 => {
            compare(module, arith::CmpI::predicate.read(attrs), lhs, rhs)
                .map(|it| Folded::Constant(Attr::bool(it)))
        }
        (OpKind::Arith(Arith::Bitcast), &[operand]) if module.ty(operand) == ty => {
            Some(Folded::Value(operand))
        }
        (OpKind::Arith(op), &[operand]) => int_cast(module, op, operand, ty),
        (OpKind::Arith(op), &[lhs, rhs]) => {
            int_binary(module, op, lhs, rhs).or_else(|| int_identity(module, op, lhs, rhs))
        }
        (OpKind::MemRef(MemRef::Dim), &[memref, dim]) => {
            size(module, memref, usize::try_from(module.constant_int(dim)?).ok()?)
        }
        (OpKind::MemRef(MemRef::Rank), &[memref]) => {
            let mut types =
                [memref, without_casts(module, memref)].into_iter().map(|it| module.ty(it));
            let ty = types.find(|ty| !ty.is_unranked())?;
            Some(Folded::Constant(Attr::index(ty.rank() as i64)))
        }
        (OpKind::MemRef(MemRef::Cast) | OpKind::Vector(Vector::ShapeCast), &[source]) => {
            (module.ty(source) == ty).then_some(Folded::Value(source))
        }
        (OpKind::Irjit(Irjit::Offset), &[memref]) => {
            let stated = module.ty(memref).strided().and_then(|layout| layout.offset.known());
            stated_or(stated, || Some(irjit::View::defining(module, memref)?.offset))
        }
        (OpKind::Irjit(Irjit::Stride), &[memref]) => {
            let dim = irjit::Stride::dim.read(attrs);
            let stated =
                module.ty(memref).strided().and_then(|layout| layout.strides.get(dim)?.known());
            stated_or(stated, || Some(irjit::View::defining(module, memref)?.strides[dim]))
        }
        _ => None,
    }
}

fn stated_or(stated: Option<i64>, operand: impl FnOnce() -> Option<Value>) -> Option<Folded> {
    stated.map(|it| Folded::Constant(Attr::index(it))).or_else(|| operand().map(Folded::Value))
}

fn size(module: &Module, memref: Value, dim: usize) -> Option<Folded> {
    let shape = module.ty(memref).shape();
    stated_or(shape.get(dim)?.known(), || {
        let op = &module[module.defining_op(memref)?];
        match op.kind {
            OpKind::Irjit(Irjit::View) => Some(irjit::View::of(module, op).sizes[dim]),
            OpKind::MemRef(MemRef::Alloc | MemRef::Alloca) => {
                let before = shape[..dim].iter().filter(|size| size.is_dynamic()).count();
                Some(memref::Alloc::of(module, op).dynamic_sizes[before])
            }
            _ => None,
        }
    })
}

/// A signless scalar constant, narrow enough that `i128` arithmetic on it is exact or wraps well.
fn small_int(module: &Module, value: Value) -> Option<(i128, u128)> {
    let Attr::Int(signed, ty) = module.constant(value)? else { return None };
    let width = ty.width().filter(|&width| (1..=128).contains(&width))?;
    Some((*signed, *signed as u128 & (u128::MAX >> (128 - width))))
}

fn compare(module: &Module, predicate: IntPredicate, lhs: Value, rhs: Value) -> Option<bool> {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let same = (0, 0);
    let (a, b) =
        if lhs == rhs { (same, same) } else { (small_int(module, lhs)?, small_int(module, rhs)?) };
    Some(match predicate {
        Eq => a == b,
        Ne => a != b,
        Slt => a.0 < b.0,
        Sle => a.0 <= b.0,
        Sgt => a.0 > b.0,
        Sge => a.0 >= b.0,
        Ult => a.1 < b.1,
        Ule => a.1 <= b.1,
        Ugt => a.1 > b.1,
        Uge => a.1 >= b.1,
    })
}

fn int_cast(module: &Module, op: Arith, operand: Value, ty: &Type) -> Option<Folded> {
    let (signed, unsigned) = small_int(module, operand)?;
    let value = match op {
        Arith::ExtSI | Arith::TruncI | Arith::IndexCast => signed,
        Arith::ExtUI | Arith::IndexCastUI => i128::try_from(unsigned).ok()?,
        _ => return None,
    };
    Some(Folded::Constant(Attr::int(value, ty.clone())))
}

fn int_binary(module: &Module, op: Arith, lhs: Value, rhs: Value) -> Option<Folded> {
    let ((a, ua), (b, ub)) = (small_int(module, lhs)?, small_int(module, rhs)?);
    let value = match op {
        Arith::AddI => a.wrapping_add(b),
        Arith::SubI => a.wrapping_sub(b),
        Arith::MulI => a.wrapping_mul(b),
        Arith::AndI => a & b,
        Arith::OrI => a | b,
        Arith::XOrI => a ^ b,
        Arith::MinSI => a.min(b),
        Arith::MaxSI => a.max(b),
        Arith::MinUI => ua.min(ub) as i128,
        Arith::MaxUI => ua.max(ub) as i128,
        _ if b <= 0 => return None,
        Arith::DivSI => a / b,
        Arith::RemSI => a % b,
        Arith::FloorDivSI => a.div_euclid(b),
        Arith::CeilDivSI => a.div_euclid(b) + i128::from(a % b != 0),
        Arith::DivUI => (ua / ub) as i128,
        Arith::RemUI => (ua % ub) as i128,
        Arith::CeilDivUI => ua.div_ceil(ub) as i128,
        _ => return None,
    };
    Some(Folded::Constant(Attr::int(value, module.ty(lhs).clone())))
}

fn int_identity(module: &Module, op: Arith, lhs: Value, rhs: Value) -> Option<Folded> {
    use Arith::{
        AddI, AndI, CeilDivSI, CeilDivUI, DivSI, DivUI, FloorDivSI, MulI, OrI, SubI, XOrI,
    };
    let swap = op.def().has(Traits::COMMUTATIVE) && module.constant(lhs).is_some();
    let (lhs, rhs) = if swap { (rhs, lhs) } else { (lhs, rhs) };
    let ty = module.ty(lhs);
    match (op, module.constant_int(rhs)) {
        (AndI | OrI | Arith::MinSI | Arith::MaxSI, _) if lhs == rhs => Some(Folded::Value(lhs)),
        (SubI, _) if lhs == rhs && ty.is_int_or_index() => {
            Some(Folded::Constant(Attr::int(0, ty.clone())))
        }
        (AddI | SubI | OrI | XOrI, Some(0))
        | (MulI | DivSI | DivUI | FloorDivSI | CeilDivSI | CeilDivUI, Some(1))
        | (AndI, Some(-1)) => Some(Folded::Value(lhs)),
        (MulI | AndI, Some(0)) | (OrI, Some(-1)) => Some(Folded::Value(rhs)),
        _ => None,
    }
}
