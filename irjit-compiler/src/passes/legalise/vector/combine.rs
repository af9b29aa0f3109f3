//! The arithmetic of reductions, on scalars and on vectors.

use super::flat;
use crate::prelude::*;
use irjit_ir::dialects::vector::CombiningKind;

/// `value` with signless integers, which are all that `arith` takes.
pub(super) fn signless(b: &mut Builder, value: Value) -> Value {
    match b.ty(value).element() {
        Type::Int(int) => flat::reshape(b, value, &b.ty(value).with_element(Type::int(int.width))),
        _ => value,
    }
}

fn combiner(kind: CombiningKind, ty: &Type) -> Arith {
    kind.combiner(ty.element()).expect("the verifier has matched kind and type")
}

pub(super) fn combine(b: &mut Builder, kind: CombiningKind, lhs: Value, rhs: Value) -> Value {
    b.binary(combiner(kind, b.ty(lhs)), lhs, rhs)
}

pub(super) fn fma(b: &mut Builder, [lhs, rhs, acc]: [Value; 3]) -> Value {
    b.value(NewOp::new(Math::Fma).operands(&[lhs, rhs, acc]).result(b.ty(acc).clone()))
}

/// The product of `factors`, each made an `element` first.
pub(super) fn product(b: &mut Builder, factors: &[Value], element: &Type) -> Value {
    let factors: Values = factors.iter().map(|&factor| convert(b, factor, element)).collect();
    factors[1..].iter().fold(factors[0], |product, &it| combine(b, CombiningKind::Mul, product, it))
}

/// `acc` combined with the product of `factors`. A sum is rounded once if `fused`.
pub(super) fn accumulate(
    b: &mut Builder,
    kind: CombiningKind,
    acc: Value,
    factors: &[Value],
    fused: bool,
) -> Value {
    let element = b.ty(acc).element().clone();
    if let (&[lhs, rhs], CombiningKind::Add) = (factors, kind)
        && fused
        && element.is_float()
    {
        let operands = [convert(b, lhs, &element), convert(b, rhs, &element), acc];
        return fma(b, operands);
    }
    let term = product(b, factors, &element);
    combine(b, kind, acc, term)
}

fn convert(b: &mut Builder, value: Value, element: &Type) -> Value {
    let (from, ty) = (b.ty(value).element().clone(), b.ty(value).with_element(element.clone()));
    match from.width().cmp(&element.width()) {
        _ if from == *element => value,
        _ if !from.is_float() => b.resize_int(value, &ty, true),
        std::cmp::Ordering::Less => b.cast(Arith::ExtF, value, ty),
        std::cmp::Ordering::Greater => b.cast(Arith::TruncF, value, ty),
        std::cmp::Ordering::Equal => {
            let wide = convert(b, value, &Type::F32);
            convert(b, wide, element)
        }
    }
}

/// The constant of type `ty` that changes nothing that it is combined with.
pub(super) fn identity(b: &mut Builder, kind: CombiningKind, ty: &Type) -> Value {
    b.identity(combiner(kind, ty), ty)
}
