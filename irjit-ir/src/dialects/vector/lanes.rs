//! The rules of ops that make vectors or move their lanes about.

use super::{POISON_POSITION, Punctuation, sizes};
use crate::ir::{Extent, Type, Value};
use crate::limits::MAX_VECTOR_LANES;
use crate::require;
use crate::verify::{Subject, Verdict};

/// The type with twice the lanes in its last dimension.
pub(super) fn doubled(ty: &Type) -> Option<Type> {
    let mut shape = sizes(ty);
    let last = shape.pop().unwrap_or(1);
    shape.push(last.checked_mul(2)?);
    Some(Type::vector(&shape, ty.element().clone()))
}

/// The type with half the lanes in its last dimension.
pub(super) fn halved(ty: &Type) -> Option<Type> {
    let mut shape = sizes(ty);
    let last = shape.pop().filter(|last| last % 2 == 0)?;
    shape.push(last / 2);
    Some(Type::vector(&shape, ty.element().clone()))
}

/// What a shuffle of `v1` with another vector gives, if it picks `picks` rows.
pub(super) fn shuffled(v1: &Type, picks: usize) -> Type {
    let shape: Vec<_> = [picks as i64].into_iter().chain(sizes(v1).into_iter().skip(1)).collect();
    Type::vector(&shape, v1.element().clone())
}

pub(super) fn same_element(op: &Subject, a: &Type, b: &Type) -> Verdict {
    require!(op, a.element() == b.element(), "needs `{a}` and `{b}` to have one element type");
    Ok(())
}

pub(super) fn gives(op: &Subject, expected: &Type) -> Verdict {
    let actual = op.ty(op.result());
    require!(op, actual == expected, "must give `{expected}`, but gives `{actual}`");
    // The text need not spell this type, so the parser may not have seen it.
    match actual.element_count().is_none_or(|lanes| lanes > MAX_VECTOR_LANES) {
        true => Err(op.unsupported(format_args!("that gives over {MAX_VECTOR_LANES} lanes"))),
        false => Ok(()),
    }
}

/// The types of the first operand and of the result.
fn ends<'a>(op: &'a Subject) -> (&'a Type, &'a Type) {
    (op.ty(op.operands[0]), op.ty(op.result()))
}

pub(super) fn print(op: &Subject) -> Verdict {
    let newline = op.attrs.keyword("punctuation").is_none_or(|it| Punctuation::NewLine == it);
    require!(
        op,
        !op.attrs.has("stringLiteral") || op.operands.is_empty() && newline,
        "cannot print a value or punctuation along with a string"
    );
    Ok(())
}

pub(super) fn broadcast(op: &Subject) -> Verdict {
    let (source, result) = ends(op);
    require!(
        op,
        source.is_vector() || source.shaped().is_none(),
        "needs a scalar or a vector, but has `{source}`"
    );
    same_element(op, source, result)?;
    let mut pairs = sizes(source).into_iter().rev().zip(sizes(result).into_iter().rev());
    require!(
        op,
        source.rank() <= result.rank() && pairs.all(|(from, to)| from == to || from == 1),
        "cannot stretch `{source}` to `{result}`: each size must be 1 or that of the result"
    );
    Ok(())
}

/// The sizes that a mask's bounds apply to. A 0-D mask has one lane.
fn mask_sizes(op: &Subject, bounds: usize) -> Result<Vec<i64>, crate::Diagnostic> {
    let ty = op.ty(op.result());
    let shape = if ty.rank() == 0 { vec![1] } else { sizes(ty) };
    require!(
        op,
        bounds == shape.len(),
        "needs {} bounds for `{ty}`, but has {bounds}",
        shape.len()
    );
    Ok(shape)
}

pub(super) fn create_mask(op: &Subject) -> Verdict {
    mask_sizes(op, op.operands.len()).map(drop)
}

pub(super) fn constant_mask(op: &Subject) -> Verdict {
    let bounds = op.attrs.ints("mask_dim_sizes");
    for (&bound, size) in bounds.iter().zip(mask_sizes(op, bounds.len())?) {
        require!(op, (0..=size).contains(&bound), "has the bound {bound} for a size of {size}");
    }
    require!(
        op,
        !bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0),
        "must have all its bounds zero if one is"
    );
    Ok(())
}

pub(super) fn elements(op: &Subject, vector: Value, elements: &[Value]) -> Verdict {
    let ty = op.ty(vector);
    require!(
        op,
        ty.element_count() == Some(elements.len() as i64)
            && elements.iter().all(|&element| op.ty(element) == ty.element()),
        "needs one `{}` for each lane of `{ty}`",
        ty.element()
    );
    Ok(())
}

/// The type of what lies at the op's position in `whole`.
fn part_at_position(op: &Subject, whole: &Type, group: usize) -> Result<Type, crate::Diagnostic> {
    let (position, shape) = (op.attrs.ints("static_position"), sizes(whole));
    require!(op, position.len() <= shape.len(), "has {} indices for `{whole}`", position.len());
    let dynamic = position.iter().filter(|&&index| index == Extent::DYNAMIC_MARK).count();
    require!(op, dynamic == op.group(group).len(), "needs {dynamic} dynamic indices");
    for (dim, (&index, &size)) in position.iter().zip(&shape).enumerate() {
        require!(
            op,
            (POISON_POSITION..size).contains(&index) || index == Extent::DYNAMIC_MARK,
            "has the index {index} for dimension {dim} of size {size}"
        );
    }
    Ok(match &shape[position.len()..] {
        [] => whole.element().clone(),
        rest => Type::vector(rest, whole.element().clone()),
    })
}

pub(super) fn extract(op: &Subject) -> Verdict {
    let (source, result) = ends(op);
    let part = part_at_position(op, source, 1)?;
    // MLIR takes a scalar and a vector of one lane for the same here.
    let lane = Type::vector(&[1], source.element().clone());
    let is_lane = |ty: &Type| *ty == lane || ty == source.element();
    if is_lane(&part) && is_lane(result) { Ok(()) } else { gives(op, &part) }
}

pub(super) fn insert(op: &Subject) -> Verdict {
    let (value, dest) = ends(op);
    let part = part_at_position(op, dest, 2)?;
    require!(op, *value == part, "needs `{part}` at this position, but has `{value}`");
    Ok(())
}

/// Whether the box of `extents` at `offsets` lies in `whole`, and has strides of 1.
fn slice_fits(op: &Subject, whole: &Type, offsets: &[i64], extents: &[i64]) -> Verdict {
    require!(op, op.attrs.ints("strides").iter().all(|&it| it == 1), "needs strides of 1");
    for (dim, ((&offset, &extent), size)) in
        offsets.iter().zip(extents).zip(sizes(whole)).enumerate()
    {
        require!(
            op,
            (0..size).contains(&offset) && (1..=size - offset).contains(&extent),
            "has {extent} lanes from {offset} in dimension {dim} of size {size}"
        );
    }
    Ok(())
}

pub(super) fn extract_slice(op: &Subject) -> Verdict {
    let source = op.ty(op.operands[0]);
    let [offsets, mut extents, strides] =
        ["offsets", "sizes", "strides"].map(|it| op.attrs.ints(it));
    require!(
        op,
        offsets.len() == extents.len() && offsets.len() == strides.len(),
        "needs as many offsets as sizes and strides"
    );
    require!(op, offsets.len() <= source.rank(), "has {} offsets for `{source}`", offsets.len());
    slice_fits(op, source, &offsets, &extents)?;
    extents.extend(&sizes(source)[offsets.len()..]);
    gives(op, &Type::vector(&extents, source.element().clone()))
}

pub(super) fn insert_slice(op: &Subject) -> Verdict {
    let (value, dest) = ends(op);
    same_element(op, value, dest)?;
    let offsets = op.attrs.ints("offsets");
    require!(op, offsets.len() == dest.rank(), "needs an offset for each dimension of `{dest}`");
    require!(
        op,
        op.attrs.ints("strides").len() == value.rank(),
        "needs a stride for each dimension of `{value}`"
    );
    require!(op, value.rank() <= dest.rank(), "cannot put `{value}` into `{dest}`");
    slice_fits(op, dest, &offsets, &[vec![1; dest.rank() - value.rank()], sizes(value)].concat())
}

pub fn shuffle(op: &Subject) -> Verdict {
    let [v1, v2] = op.first_operands().map(|it| op.ty(it));
    same_element(op, v1, v2)?;
    require!(
        op,
        v1.rank() == v2.rank() && v1.shape().get(1..) == v2.shape().get(1..),
        "needs `{v1}` and `{v2}` to differ in their first size at most"
    );
    let mask = op.attrs.ints("mask");
    require!(op, !mask.is_empty(), "must pick at least one element");
    let rows: i64 = [v1, v2].iter().map(|ty| sizes(ty).first().copied().unwrap_or(1)).sum();
    for &pick in &mask {
        require!(op, (POISON_POSITION..rows).contains(&pick), "picks element {pick} of {rows}");
    }
    gives(op, &shuffled(v1, mask.len()))
}

pub(super) fn transpose(op: &Subject) -> Verdict {
    let source = op.ty(op.operands[0]);
    let (permutation, shape) = (op.attrs.ints("permutation"), sizes(source));
    require!(
        op,
        permutation.len() == shape.len()
            && (0..shape.len() as i64).all(|dim| permutation.contains(&dim)),
        "needs a permutation of the {} dimensions of `{source}`",
        shape.len()
    );
    let shape: Vec<_> = permutation.iter().map(|&dim| shape[dim as usize]).collect();
    gives(op, &Type::vector(&shape, source.element().clone()))
}

pub(super) fn shape_cast(op: &Subject) -> Verdict {
    let (source, result) = ends(op);
    same_element(op, source, result)?;
    require!(
        op,
        source.element_count() == result.element_count(),
        "needs `{source}` and `{result}` to have as many lanes"
    );
    Ok(())
}

pub(super) fn bitcast(op: &Subject) -> Verdict {
    let (source, result) = ends(op);
    let rows = |ty: &Type| {
        let mut shape = sizes(ty);
        let bits = shape.pop().unwrap_or(1) * i64::from(ty.element().width().unwrap_or(0));
        (ty.rank(), shape, bits)
    };
    require!(
        op,
        rows(source) == rows(result),
        "needs `{source}` and `{result}` to have the same rows, of as many bits"
    );
    Ok(())
}
