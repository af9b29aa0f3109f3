//! Products, Fourier transforms and triangular matrices.

use super::*;
use crate::dialects::complex::part_of;
use crate::dialects::stablehlo::FftKind;

/// Checks the shape of a product, which may hold another type than its factors.
pub(super) fn gives_product(op: &Subject<'_>, shape: &[Extent]) -> Verdict {
    gives(op, shape, op.ty(op.result()).element())
}

pub(in crate::dialects) fn dot(op: &Subject<'_>) -> Verdict {
    let (lhs, rhs) = (first(op), op.ty(op.operands[1]));
    require!(
        op,
        [lhs, rhs].iter().all(|it| matches!(it.rank(), 1 | 2)),
        "needs vectors or matrices"
    );
    let (rows, inner) = lhs.shape().split_at(lhs.rank() - 1);
    require!(op, inner[0].admits(rhs.shape()[0]), "cannot multiply `{lhs}` by `{rhs}`");
    gives_product(op, &[rows, &rhs.shape()[1..]].concat())
}

pub(in crate::dialects) fn dot_general(op: &Subject<'_>) -> Verdict {
    let (lhs, rhs) = (first(op), op.ty(op.operands[1]));
    let left =
        distinct_axes(op, &["lhs_batching_dimensions", "lhs_contracting_dimensions"], lhs.rank())?;
    let right =
        distinct_axes(op, &["rhs_batching_dimensions", "rhs_contracting_dimensions"], rhs.rank())?;
    let batches = op.attrs.ints("lhs_batching_dimensions").len();
    numbers(op, "rhs_batching_dimensions", batches, 0, None)?;
    let shared = pick(lhs.shape(), &left);
    let agree = admits(&shared, &pick(rhs.shape(), &right));
    require!(op, agree, "pairs dimensions of `{lhs}` and `{rhs}` that differ in size or number");
    let free = [without(lhs.shape(), &left), without(rhs.shape(), &right)].concat();
    gives_product(op, &[&shared[..batches], &free].concat())
}

pub(in crate::dialects) fn fft(op: &Subject<'_>) -> Verdict {
    let (operand, count) = (first(op), op.attrs.ints("fft_length").len());
    let fits = (1..=operand.rank().min(3)).contains(&count);
    require!(op, fits, "needs 1 to 3 lengths, and no more than `{operand}` has dimensions");
    let lengths = numbers(op, "fft_length", count, 0, None)?;
    let full = [&operand.shape()[..operand.rank() - count], &extents(&lengths)].concat();
    let mut half = full.clone();
    half[operand.rank() - 1] =
        derived(full[operand.rank() - 1], |n| if n == 0 { 0 } else { n / 2 + 1 });
    let real = part_of(operand.element()).unwrap_or(operand.element().clone());
    let complex = Type::Complex(real.clone().into());
    let (from, to) = match op.attrs.keyword("fft_type") {
        Some(FftKind::RealForward) => ((&full, &real), (&half, &complex)),
        Some(FftKind::RealInverse) => ((&half, &complex), (&full, &real)),
        _ => ((&full, &complex), (&full, &complex)),
    };
    has_shape(op, "its operand", operand, from.0, from.1)?;
    gives(op, to.0, to.1)
}

/// The sizes of the batch and the order of the square matrices that are the first operand.
fn squares<'a>(op: &'a Subject<'_>) -> Found<(&'a [Extent], Extent)> {
    match first(op).shape() {
        [batch @ .., rows, columns] if rows.admits(*columns) => Ok((batch, *rows)),
        _ => Err(op.invalid(format!("needs square matrices, but has `{}`", first(op)))),
    }
}

pub(in crate::dialects) fn cholesky(op: &Subject<'_>) -> Verdict {
    squares(op)?;
    numeric::same_elements(op)
}

pub(in crate::dialects) fn triangular_solve(op: &Subject<'_>) -> Verdict {
    solves(op, op.attrs.get("left_side").and_then(|it| it.as_bool()) == Some(true))
}

pub(in crate::dialects) fn solves(op: &Subject<'_>, from_left: bool) -> Verdict {
    let ((batch, order), b) = (squares(op)?, op.ty(op.operands[1]));
    let sides = if from_left { [order, Extent::Dynamic] } else { [Extent::Dynamic, order] };
    has_shape(op, "its right-hand side", b, &[batch, &sides].concat(), first(op).element())?;
    gives(op, b.shape(), b.element())
}
