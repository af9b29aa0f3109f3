//! Casts that keep a value's bits.

use crate::prelude::*;

/// The bits of a number or a 1-D vector, as another such type.
pub(crate) fn same_bits(b: &mut Builder, value: Value, ty: Type) -> Value {
    let as_vector =
        |ty: &Type| if ty.is_vector() { ty.clone() } else { Type::vector(&[1], ty.clone()) };
    if *b.ty(value) == ty {
        return value;
    }
    let from = as_vector(b.ty(value));
    let vector =
        if b.ty(value).is_vector() { value } else { b.cast(Vector::Broadcast, value, from) };
    let vector = b.cast(Vector::BitCast, vector, as_vector(&ty));
    if ty.is_vector() {
        return vector;
    }
    let first = NewOp::new(Vector::Extract).operand(vector);
    b.value(first.with(vector::Extract::position, vec![Mixed::Static(0)]).result(ty))
}

/// A `builtin.unrealized_conversion_cast`, whose types differ only in how they name their integers.
pub(super) fn unrealized(b: &mut Builder, id: Op) -> Values {
    let Some(&result) = b[id].results.first() else { return Values::new() };
    let (value, ty) = (b[id].operands[0], b.ty(result).clone());
    smallvec![match ty {
        _ if *b.ty(value) == ty => value,
        Type::MemRef(_) => {
            let (shift, sizes, strides) = (b.index(0), b.sizes(value), b.strides(value));
            b.view_as(ty, value, shift, &sizes, &strides)
        }
        Type::Tensor(_) => b.cast(Tensor::Bitcast, value, ty),
        _ => same_bits(b, value, ty),
    }]
}
