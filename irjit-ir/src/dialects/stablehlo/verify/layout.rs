//! Ops that make tensors, or move their elements about.

use super::*;
use crate::ir::Attr;

pub(in crate::dialects) fn constant(op: &Subject<'_>) -> Verdict {
    let ty = op.attrs.get("value").and_then(Attr::ty);
    op.match_types("gives", &op.results, "its value is", ty.as_slice())
}

/// Checks that the result's shape is static, unless the operand at `position` gives it.
fn has_its_sizes(op: &Subject<'_>, position: usize) -> Verdict {
    let result = op.ty(op.result());
    let is_given = op.operands.len() > position || result.static_shape().is_some();
    require!(op, is_given, "needs a result with a static shape, not `{result}`");
    lists(op, position, result.rank())
}

pub(in crate::dialects) fn iota(op: &Subject<'_>) -> Verdict {
    axis(op, "iota_dimension", op.ty(op.result()).rank())?;
    has_its_sizes(op, 0)
}

pub(in crate::dialects) fn get_dimension_size(op: &Subject<'_>) -> Verdict {
    axis(op, "dimension", first(op).rank())?;
    gives(op, &[], &Type::I32)
}

pub(in crate::dialects) fn broadcast(op: &Subject<'_>) -> Verdict {
    let added = numbers(op, "broadcast_sizes", op.attrs.ints("broadcast_sizes").len(), 0, None)?;
    gives(op, &[&extents(&added), first(op).shape()].concat(), first(op).element())
}

pub(in crate::dialects) fn broadcast_in_dim(op: &Subject<'_>) -> Verdict {
    let (operand, result) = (first(op), op.ty(op.result()));
    has_its_sizes(op, 1)?;
    numbers(op, "broadcast_dimensions", operand.rank(), 0, None)?;
    let dims = distinct_axes(op, &["broadcast_dimensions"], result.rank())?;
    let fits =
        |(size, dim): (&Extent, usize)| *size == 1.into() || size.admits(result.shape()[dim]);
    require!(
        op,
        operand.shape().iter().zip(dims).all(fits),
        "cannot spread `{operand}` over `{result}`"
    );
    gives(op, result.shape(), operand.element())
}

pub(in crate::dialects) fn reshape(op: &Subject<'_>) -> Verdict {
    let (operand, result) = (first(op), op.ty(op.result()));
    has_its_sizes(op, 1)?;
    let fits = Extent::from(operand.element_count()).admits(result.element_count().into());
    require!(op, fits, "has `{operand}` and `{result}`, which differ in their number of elements");
    gives(op, result.shape(), operand.element())
}

pub(in crate::dialects) fn transpose(op: &Subject<'_>) -> Verdict {
    let operand = first(op);
    numbers(op, "permutation", operand.rank(), 0, None)?;
    let dims = distinct_axes(op, &["permutation"], operand.rank())?;
    gives(op, &pick(operand.shape(), &dims), operand.element())
}

pub(in crate::dialects) fn reverse(op: &Subject<'_>) -> Verdict {
    distinct_axes(op, &["dimensions"], first(op).rank())?;
    numeric::same_elements(op)
}

pub(in crate::dialects) fn concatenate(op: &Subject<'_>) -> Verdict {
    require!(op, !op.operands.is_empty(), "needs an input");
    let (dim, element) = (axis(op, "dimension", first(op).rank())?, first(op).element());
    let (mut shape, mut total) = (first(op).shape().to_vec(), Some(0i64));
    shape[dim] = Extent::Dynamic;
    for ty in op.operands.iter().map(|&it| op.ty(it)) {
        has_shape(op, "each input", ty, &shape, element)?;
        total = total.zip(ty.shape()[dim].known()).map(|(total, size)| total.saturating_add(size));
    }
    shape[dim] = total.into();
    gives(op, &shape, element)
}

pub(in crate::dialects) fn pad(op: &Subject<'_>) -> Verdict {
    let (operand, rank) = (first(op), first(op).rank());
    has_shape(op, "`padding_value`", op.ty(op.operands[1]), &[], operand.element())?;
    if op.operands.len() > 2 {
        lists(op, 2, rank)?;
        return gives(op, &vec![Extent::Dynamic; rank], operand.element());
    }
    let low = numbers(op, "edge_padding_low", rank, i64::MIN, None)?;
    let high = numbers(op, "edge_padding_high", rank, i64::MIN, None)?;
    let interior = numbers(op, "interior_padding", rank, 0, None)?;
    let padded = |dim: usize| {
        let edges = i128::from(low[dim] + high[dim]);
        derived(operand.shape()[dim], |size| {
            size + (size - 1).max(0) * i128::from(interior[dim]) + edges
        })
    };
    let shape = Vec::from_iter((0..rank).map(padded));
    require!(op, !shape.contains(&(-1).into()), "takes away more than `{operand}` has");
    gives(op, &shape, operand.element())
}
