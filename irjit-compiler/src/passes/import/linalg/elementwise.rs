//! `arith` and `math` ops on tensors become generics.

use super::{Generic, Operand};
use crate::prelude::*;

/// The values of `op`, if it applies to each element of some tensors.
pub(super) fn lower(b: &mut Builder, op: &Operation) -> Option<Values> {
    // A select by one condition picks a whole tensor.
    if !op.def().has(Traits::ELEMENTWISE) || !b.ty(op.operands[0]).is_tensor() {
        return None;
    }
    let results = b.types(&op.results);
    let all = b.types(&op.operands).into_iter().chain(results.iter().cloned());
    let values = match all.clone().find(|ty| ty.is_tensor() && !ty.is_unranked()) {
        Some(ranked) => apply(b, op, &op.operands, ranked.rank()),
        None => apply_flattened(b, op),
    };
    Some(values.into_iter().zip(&results).map(|(value, ty)| b.cast_tensor(value, ty)).collect())
}

fn apply(b: &mut Builder, op: &Operation, operands: &[Value], rank: usize) -> Values {
    let input = |&value: &Value| match b.ty(value).clone() {
        ty if ty.is_unranked() => {
            let ranked = b.cast_tensor(value, &ty.with_shape(&vec![Extent::Dynamic; rank]));
            Operand::whole(b, ranked)
        }
        ty => Operand::new(value, AffineMap::projection(rank, 0..ty.rank())),
    };
    let inputs: Vec<_> = operands.iter().map(input).collect();
    let (sizes, like) = (b.sizes_of(inputs[0].value), b.ty(inputs[0].value).clone());
    let elements: Vec<_> = op.results.iter().map(|&it| b.ty(it).element().clone()).collect();
    let output = |element: &Type| {
        Operand::new(
            b.empty_as(like.with_element(element.clone()), &sizes),
            AffineMap::identity(rank),
        )
    };
    let outputs = elements.iter().map(output).collect();
    let generic = Generic::new(b, inputs, outputs, |b, args| {
        let scalar = NewOp::new(op.kind).operands(&args[..operands.len()]);
        b.values(scalar.inheriting(op).results(elements))
    });
    let new = generic.build(b);
    b[new].results.clone()
}

/// Unranked tensors are worked on as one row.
fn apply_flattened(b: &mut Builder, op: &Operation) -> Values {
    let first = op.operands[0];
    let others: Values =
        op.operands[1..].iter().copied().filter(|&it| b.ty(it).is_tensor()).collect();
    let rank = b.cast(Tensor::Rank, first, Type::Index);
    for &other in &others {
        let found = b.cast(Tensor::Rank, other, Type::Index);
        b.check_same_size(rank, found, "the operands have ranks {} and {}");
    }
    let (zero, one, shape) = (b.index(0), b.index(1), b.empty(&[rank], &Type::Index));
    let shape_and_count = b.for_loop([zero, rank, one], &[shape, one], |b, dim, carried| {
        let size = b.tensor_dim(first, dim);
        for &other in &others {
            let found = b.tensor_dim(other, dim);
            b.check_same_size(size, found, "the operands have sizes {} and {} in one dimension");
        }
        let insert = NewOp::new(Tensor::Insert).operands(&[size, carried[0]]).group(&[dim]);
        smallvec![b.value(insert.result(b.ty(shape).clone())), b.mul(carried[1], size)]
    });
    let row =
        b.cast(Tensor::FromElements, shape_and_count[1], Type::tensor(&[1.into()], Type::Index));
    let reshape = |b: &mut Builder, tensor: Value, shape: Value, ty: Type| {
        b.value(NewOp::new(Tensor::Reshape).operands(&[tensor, shape]).result(ty))
    };
    let flatten = |&value: &Value| match b.ty(value).with_shape(&[Extent::Dynamic]) {
        ty if ty.is_tensor() => reshape(b, value, row, ty),
        _ => value,
    };
    let rows: Values = op.operands.iter().map(flatten).collect();
    let results = apply(b, op, &rows, 1).into_iter().zip(b.types(&op.results));
    results.map(|(value, ty)| reshape(b, value, shape_and_count[0], ty)).collect()
}
