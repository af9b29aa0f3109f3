//! The types that views of a memref have.

use super::verify::dynamic_sizes;
use crate::Diagnostic;
use crate::dialects::prelude::*;
use crate::require;
use crate::verify::{Subject, Verdict};

const ONE: Extent = Extent::Static(1);

fn source_and_result<'a>(op: &'a Subject) -> (&'a Type, &'a Type) {
    (op.ty(op.operands[0]), op.ty(op.result()))
}

fn space(ty: &Type) -> Option<&Attr> {
    ty.shaped()?.space.as_ref()
}

pub(super) fn same_space(op: &Subject, a: &Type, b: &Type) -> Verdict {
    require!(op, space(a) == space(b), "needs one memory space, but has `{a}` and `{b}`");
    Ok(())
}

pub(super) fn same_element(op: &Subject, a: &Type, b: &Type) -> Verdict {
    require!(op, a.element() == b.element(), "needs one element type, but has `{a}` and `{b}`");
    Ok(())
}

fn layout(op: &Subject, ty: &Type) -> Result<Strided, Diagnostic> {
    let message = || format!("needs a ranked memref with a strided layout, but has `{ty}`");
    ty.strided().ok_or_else(|| op.invalid(message()))
}

/// Whether a ranked memref's layout is the identity map, as `strided<[1]>` also is.
fn is_plain(ty: &Type) -> bool {
    ty.has_identity_layout() || ty.rank() == 1 && ty.strided() == Some(Strided::row_major(&[ONE]))
}

pub(super) fn no_layout(op: &Subject, ty: &Type) -> Verdict {
    let has_none = is_plain(ty) || ty.is_unranked();
    require!(op, has_none, "needs a memref with no layout, but has `{ty}`");
    Ok(())
}

pub(super) fn cast(op: &Subject) -> Verdict {
    let (from, to) = source_and_result(op);
    same_element(op, from, to)?;
    same_space(op, from, to)?;
    if from.is_unranked() || to.is_unranked() {
        require!(op, !from.is_unranked() || !to.is_unranked(), "needs a rank on one side");
        return Ok(());
    }
    let all_admit = |a: &[Extent], b: &[Extent]| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, &b)| a.admits(b))
    };
    let layouts_agree = match (from.strided(), to.strided()) {
        (Some(a), Some(b)) => a.offset.admits(b.offset) && all_admit(&a.strides, &b.strides),
        _ => from.shaped().map(|it| &it.layout) == to.shaped().map(|it| &it.layout),
    };
    require!(
        op,
        all_admit(from.shape(), to.shape()) && layouts_agree,
        "cannot turn `{from}` into `{to}`: their sizes, strides or offsets disagree"
    );
    Ok(())
}

pub(super) fn memory_space_cast(op: &Subject) -> Verdict {
    let (from, to) = source_and_result(op);
    require!(
        op,
        from.edited(|it| it.space = space(to).cloned()) == *to,
        "changes only the memory space, so it cannot turn `{from}` into `{to}`"
    );
    Ok(())
}

/// The `count` entries of the attribute `static_NAME`, whose dynamic ones are the operands of `group`.
pub fn mixed_list(
    op: &Subject,
    name: &str,
    group: usize,
    count: usize,
) -> Result<Vec<Extent>, Diagnostic> {
    let list = op.attrs.ints(&format!("static_{name}"));
    let list: Vec<_> = list.into_iter().map(Extent::from_marked).collect();
    require!(op, list.len() == count, "needs {count} {name}, but has {}", list.len());
    let (wanted, found) = (list.iter().filter(|it| it.is_dynamic()).count(), op.group(group).len());
    require!(op, wanted == found, "needs {wanted} operands for its {name}, but has {found}");
    let negative = list.iter().find_map(|it| it.known().filter(|&it| it < 0));
    match negative.filter(|_| name != "strides") {
        Some(value) => Err(op.invalid(format!("cannot have {value} among its {name}"))),
        None => Ok(list),
    }
}

/// The type of a slice of `source`, which has a strided layout, before any dimension is dropped.
pub fn slice_type(source: &Type, offsets: &[Extent], sizes: &[Extent], steps: &[Extent]) -> Type {
    let whole = source.strided().unwrap_or_else(|| Strided::dynamic(sizes.len()));
    let shifts = offsets.iter().zip(&whole.strides).map(|(&offset, &stride)| offset * stride);
    source.with_shape(sizes).with_strided(Strided {
        offset: shifts.fold(whole.offset, |sum, shift| sum + shift),
        strides: steps.iter().zip(&whole.strides).map(|(&step, &stride)| step * stride).collect(),
    })
}

pub(super) fn subview(op: &Subject) -> Verdict {
    let (source, result) = source_and_result(op);
    layout(op, source)?;
    let found = layout(op, result)?;
    let list = |name, group| mixed_list(op, name, group, source.rank());
    let (offsets, sizes, steps) = (list("offsets", 1)?, list("sizes", 2)?, list("strides", 3)?);
    same_space(op, source, result)?;
    same_element(op, source, result)?;
    let full = slice_type(source, &offsets, &sizes, &steps);
    let wanted = layout(op, &full)?;
    let dropped = dropped_dims(&sizes, result.shape(), Some((&wanted.strides, &found.strides)));
    let strides_agree = dropped.is_some_and(|dropped| {
        let kept = wanted.strides.iter().zip(dropped).filter(|(_, dropped)| !dropped);
        kept.map(|(stride, _)| stride).eq(&found.strides)
    });
    require!(
        op,
        strides_agree && wanted.offset == found.offset,
        "gives `{full}`, or that without dimensions of size 1, but its result is `{result}`"
    );
    for (dim, size) in source.shape().iter().enumerate() {
        let (Some(size), Some(first)) = (size.known(), offsets[dim].known()) else { continue };
        let (farthest, limit) = match (sizes[dim].known(), steps[dim].known()) {
            (Some(0), _) => (i128::from(first), i128::from(size) + 1),
            (Some(count), Some(step)) => {
                (i128::from(first) + i128::from(count - 1) * i128::from(step.max(0)), size.into())
            }
            _ => (first.into(), size.into()),
        };
        require!(
            op,
            farthest < limit,
            "reaches index {farthest} in dimension {dim} of size {size}"
        );
    }
    Ok(())
}

pub(super) fn reinterpret_cast(op: &Subject) -> Verdict {
    let (source, result) = source_and_result(op);
    let stated = layout(op, result)?;
    same_space(op, source, result)?;
    same_element(op, source, result)?;
    let parts = [
        ("offsets", &[stated.offset][..]),
        ("sizes", result.shape()),
        ("strides", &stated.strides),
    ];
    for (group, (name, stated)) in (1..).zip(parts) {
        let given = mixed_list(op, name, group, stated.len())?;
        require!(
            op,
            stated.iter().zip(&given).all(|(stated, given)| stated.is_dynamic() || stated == given),
            "has {name} that its result `{result}` does not allow"
        );
    }
    Ok(())
}

pub(super) fn view(op: &Subject) -> Verdict {
    let (source, result) = source_and_result(op);
    layout(op, result)?;
    no_layout(op, source)?;
    no_layout(op, result)?;
    same_space(op, source, result)?;
    dynamic_sizes(op, op.group(2))?;
    let element = result.element();
    if element.element().width() == Some(1) || element.byte_size().is_none() {
        return Err(op.unsupported(format!("of bytes as `{element}`")));
    }
    Ok(())
}

pub(super) fn reshape(op: &Subject) -> Verdict {
    let ((source, result), sizes) = (source_and_result(op), op.ty(op.operands[1]));
    same_element(op, source, result)?;
    no_layout(op, source)?;
    no_layout(op, result)?;
    require!(
        op,
        result.is_unranked() || sizes.shape() == [Extent::Static(result.rank() as i64)],
        "needs {} sizes for `{result}`, but its shape is `{sizes}`",
        result.rank()
    );
    Ok(())
}

/// The op's `reassociation` groups the dimensions of `expanded` into those of `collapsed`.
pub fn reassociation(op: &Subject, collapsed: &Type, expanded: &Type) -> Verdict {
    let (groups, sizes) = (op.reassociation(), expanded.shape());
    require!(
        op,
        groups.len() == collapsed.rank(),
        "needs {} groups, one for each dimension of `{collapsed}`, but has {}",
        collapsed.rank(),
        groups.len()
    );
    if groups.is_empty() {
        require!(op, sizes.iter().all(|&it| it == ONE), "needs all sizes of `{expanded}` to be 1");
        return Ok(());
    }
    require!(
        op,
        groups.iter().flatten().copied().eq(0..sizes.len()) && !groups.iter().any(Vec::is_empty),
        "needs groups that list the {} dimensions of `{expanded}` in order",
        sizes.len()
    );
    for (dim, (group, &size)) in groups.iter().zip(collapsed.shape()).enumerate() {
        let parts = || group.iter().map(|&part| sizes[part]);
        let agrees = match parts().any(Extent::is_dynamic) {
            true => size.is_dynamic(),
            false => !size.is_dynamic() && parts().fold(ONE, |all, part| all * part) == size,
        };
        require!(
            op,
            agrees,
            "needs dimension {dim} of `{collapsed}` to be the product of {group:?} of `{expanded}`"
        );
    }
    Ok(())
}

/// The type of `source` with each dimension split into a group of those of `shape`.
pub fn expanded_type(source: &Type, groups: &[Vec<usize>], shape: &[Extent]) -> Type {
    let Some(old) = source.strided().filter(|_| !is_plain(source)) else {
        return source.with_shape(shape);
    };
    let mut strides = vec![ONE; shape.len()];
    for (group, mut stride) in groups.iter().zip(old.strides) {
        for &dim in group.iter().rev() {
            (strides[dim], stride) = (stride, stride * shape[dim]);
        }
    }
    source.with_shape(shape).with_strided(Strided { offset: old.offset, strides })
}

/// The type of `source` with each group of dimensions merged into one of `shape`, unless the
/// strides show gaps inside a group.
pub fn collapsed_type(source: &Type, groups: &[Vec<usize>], shape: &[Extent]) -> Option<Type> {
    if is_plain(source) {
        return Some(source.with_shape(shape));
    }
    let (old, sizes) = (source.strided()?, source.shape());
    let stride_of = |group: &Vec<usize>| {
        let last = group.iter().rposition(|&dim| sizes[dim] != ONE).unwrap_or(0);
        // A dynamic size may be 1, and then the stride is that of a dimension further out.
        let is_sure = last == 0 || !sizes[group[last]].is_dynamic();
        let stride = if is_sure { old.strides[group[last]] } else { Extent::Dynamic };
        let mut reach = stride;
        let is_gapless = group[1..].iter().rev().all(|&dim| {
            reach = reach * sizes[dim];
            sizes[dim - 1] == ONE || reach.admits(old.strides[dim - 1])
        });
        is_gapless.then_some(stride)
    };
    let strides = groups.iter().map(stride_of).collect::<Option<_>>()?;
    Some(source.with_shape(shape).with_strided(Strided { offset: old.offset, strides }))
}

pub(super) fn expand_shape(op: &Subject) -> Verdict {
    let (source, result) = source_and_result(op);
    layout(op, result)?;
    reassociation(op, source, result)?;
    let wanted = expanded_type(source, &op.reassociation(), result.shape());
    require!(op, wanted == *result, "gives `{wanted}`, but its result is `{result}`");
    let sizes = mixed_list(op, "output_shape", 1, result.rank())?;
    require!(
        op,
        result
            .shape()
            .iter()
            .zip(&sizes)
            .all(|(stated, size)| stated.is_dynamic() || stated == size),
        "has an `output_shape` that its result `{result}` does not allow"
    );
    Ok(())
}

pub(super) fn collapse_shape(op: &Subject) -> Verdict {
    let (source, result) = source_and_result(op);
    layout(op, source)?;
    layout(op, result)?;
    reassociation(op, result, source)?;
    let Some(wanted) = collapsed_type(source, &op.reassociation(), result.shape()) else {
        return Err(op.invalid(format!("cannot merge dimensions of `{source}` that have gaps")));
    };
    require!(op, wanted == *result, "gives `{wanted}`, but its result is `{result}`");
    Ok(())
}

pub(super) fn transpose(op: &Subject) -> Verdict {
    let (source, result) = source_and_result(op);
    let (old, found) = (layout(op, source)?, layout(op, result)?);
    let map = op.attrs.get("permutation").and_then(Attr::as_map);
    let map = map.filter(|map| map.is_permutation() && map.input_count() == source.rank());
    let Some(order) = map.and_then(AffineMap::projected_dims) else {
        return Err(op.invalid(format!("needs a permutation of {} dimensions", source.rank())));
    };
    let permuted = |list: &[Extent]| order.iter().map(|&dim| list[dim]).collect::<Vec<_>>();
    let strided = Strided { offset: old.offset, strides: permuted(&old.strides) };
    let wanted = source.with_shape(&permuted(source.shape())).with_strided(strided);
    require!(
        op,
        wanted == result.with_strided(found),
        "gives `{wanted}`, but its result is `{result}`"
    );
    Ok(())
}

/// Which of a slice's `sizes` a result of shape `kept` leaves out. Only static ones can be, and
/// where there is a choice, the `strides` of the slice and the result decide.
pub fn dropped_dims(
    sizes: &[Extent],
    kept: &[Extent],
    strides: Option<(&[Extent], &[Extent])>,
) -> Option<Vec<bool>> {
    let mut next = 0;
    let mut dropped = Vec::with_capacity(sizes.len());
    for (dim, &size) in sizes.iter().enumerate() {
        let same_stride = strides.is_none_or(|(all, kept)| kept.get(next) == all.get(dim));
        let keep = kept.get(next) == Some(&size) && (size != Extent::Static(1) || same_stride);
        if !keep && size != Extent::Static(1) {
            return None;
        }
        next += usize::from(keep);
        dropped.push(!keep);
    }
    (next == kept.len()).then_some(dropped)
}
