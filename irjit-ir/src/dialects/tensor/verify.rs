//! The rules of the `tensor` ops.

use super::Tensor;
use crate::diagnostic::count;
use crate::dialects::memref::views::{self, dropped_dims, mixed_list};
use crate::dialects::prelude::*;
use crate::require;
use crate::verify::{Subject, Verdict};

/// Whether values of two shaped types could have the same sizes.
pub fn shapes_agree(a: &Type, b: &Type) -> bool {
    a.is_unranked()
        || b.is_unranked()
        || a.rank() == b.rank() && a.shape().iter().zip(b.shape()).all(|(a, &b)| a.admits(b))
}

/// The operands of `group` are the result's dynamic sizes.
pub fn sizes_are_given(op: &Subject<'_>, group: usize) -> Verdict {
    let ty = op.ty(op.result());
    let wanted = ty.shape().iter().filter(|size| size.is_dynamic()).count();
    let found = op.group(group).len();
    require!(op, wanted == found, "needs {} for `{ty}`, but has {found}", count(wanted, "size"));
    Ok(())
}

/// The list whose numbers are in the attribute `name`, and whose values are all those of `group`.
pub fn whole_list(
    op: &Subject<'_>,
    name: &str,
    group: usize,
) -> Result<Vec<Mixed>, crate::Diagnostic> {
    let wanted = op.attrs.ints(name).iter().filter(|&&it| it == Extent::DYNAMIC_MARK).count();
    let (slot, found) = (op.def().operands[group].name, op.group(group).len());
    require!(
        op,
        wanted == found,
        "needs {} for `{slot}`, but has {found}",
        count(wanted, "operand")
    );
    Ok(op.mixed(name, group))
}

pub(super) fn from_elements(op: &Subject<'_>) -> Verdict {
    let (ty, found) = (op.ty(op.result()), op.operands.len());
    require!(
        op,
        ty.element_count() == Some(found as i64),
        "cannot make `{ty}` of {}",
        count(found, "element")
    );
    Ok(())
}

/// The body takes the indices of an element, and yields it.
pub(super) fn body(op: &Subject<'_>) -> Verdict {
    let (ty, block) = (op.ty(op.result()), &op.module[op.module.body(op.id)]);
    let takes_indices = op.module.types(&block.args) == vec![Type::Index; ty.rank()];
    require!(op, takes_indices, "needs a body that takes one `index` for each dimension of `{ty}`");
    let last = block.ops.last().map(|&it| &op.module[it]).filter(|it| it.is(Tensor::Yield));
    let yielded = last.and_then(|it| it.operands.first()).map(|&it| op.ty(it));
    require!(
        op,
        yielded == Some(ty.element()),
        "needs its body to end in a `tensor.yield` of `{}`",
        ty.element()
    );
    Ok(())
}

pub(super) fn pad(op: &Subject<'_>) -> Verdict {
    let (source, result) = (op.ty(op.operands[0]), op.ty(op.result()));
    let (low, high) = (whole_list(op, "static_low", 1)?, whole_list(op, "static_high", 2)?);
    let rank = source.rank();
    require!(
        op,
        [low.len(), high.len(), result.rank()] == [rank; 3],
        "needs `low`, `high` and its result to have the rank of `{source}`"
    );
    same_element(op, source, result)?;
    for dim in 0..rank {
        if let Some(size) = (low[dim].extent() + source.shape()[dim] + high[dim].extent()).known() {
            require!(
                op,
                result.shape()[dim] == size.into(),
                "gives size {size} in dimension {dim}, but its result is `{result}`"
            );
        }
    }
    body(op)
}

pub(super) fn concat(op: &Subject<'_>) -> Verdict {
    let (result, along) = (op.ty(op.result()), op.attrs.int("dim").unwrap_or(0));
    require!(op, !op.operands.is_empty(), "needs at least one input");
    require!(
        op,
        (0..result.rank() as i64).contains(&along),
        "has dimension {along}, which is no dimension of `{result}`"
    );
    let mut shape = result.shape().to_vec();
    let mut total = Extent::Static(0);
    for input in op.operands.iter().map(|&it| op.ty(it)) {
        same_element(op, input, result)?;
        require!(
            op,
            input.rank() == result.rank(),
            "needs `{input}` to have the rank of `{result}`"
        );
        total = total + input.shape()[along as usize];
        for (dim, &size) in input.shape().iter().enumerate().filter(|it| it.0 != along as usize) {
            require!(
                op,
                shape[dim].admits(size),
                "needs one size in dimension {dim}, but `{input}` has another"
            );
            shape[dim] = shape[dim].known().or(size.known()).into();
        }
    }
    require!(
        op,
        total.admits(shape[along as usize]),
        "needs the inputs' sizes in dimension {along} to add up to that of `{result}`"
    );
    Ok(())
}

pub(super) fn one_index_per_dimension(op: &Subject<'_>, tensor: usize) -> Verdict {
    let (ty, found) = (op.ty(op.operands[tensor]), op.group(tensor + 1).len());
    require!(
        op,
        ty.rank() == found,
        "needs one index for each dimension of `{ty}`, but has {found}"
    );
    Ok(())
}

pub(super) fn slice(op: &Subject<'_>) -> Verdict {
    let (part, at) =
        if op.is(Tensor::ExtractSlice) { (op.result(), 0) } else { (op.operands[0], 1) };
    let (part, whole) = (op.ty(part), op.ty(op.operands[at]));
    let list = |name, group: usize| mixed_list(op, name, at + group, whole.rank());
    let (offsets, sizes, steps) = (list("offsets", 1)?, list("sizes", 2)?, list("strides", 3)?);
    same_element(op, part, whole)?;
    require!(
        op,
        dropped_dims(&sizes, part.shape(), None).is_some(),
        "has a slice of type `{}`, or that without dimensions of size 1, but not `{part}`",
        whole.with_shape(&sizes)
    );
    for (dim, size) in whole.shape().iter().enumerate() {
        let (Some(size), Some(first)) = (size.known(), offsets[dim].known()) else { continue };
        let last = (sizes[dim] + (-1).into()) * steps[dim] + offsets[dim];
        let is_empty = sizes[dim].known() == Some(0);
        let reached = [Some(first), last.known()].into_iter().flatten();
        for index in reached.filter(|_| !is_empty || first > size) {
            require!(
                op,
                (0..size).contains(&index),
                "reaches index {index} in dimension {dim} of size {size}"
            );
        }
    }
    Ok(())
}

fn same_element(op: &Subject<'_>, a: &Type, b: &Type) -> Verdict {
    require!(op, a.element() == b.element(), "needs `{a}` and `{b}` to have the same element type");
    Ok(())
}

pub(super) fn gather(op: &Subject<'_>) -> Verdict {
    indexed_slices(op, "gather_dims", [op.operands[0], op.operands[1], op.result()])
}

pub(super) fn scatter(op: &Subject<'_>) -> Verdict {
    let [source, dest, indices] = op.first_operands();
    require!(op, op.attrs.has("unique"), "needs `unique`");
    require!(op, op.ty(dest) == op.ty(op.result()), "needs a result of its destination's type");
    indexed_slices(op, "scatter_dims", [dest, indices, source])
}

/// `slices` holds one slice of `whole` for each row of `indices`.
fn indexed_slices(op: &Subject<'_>, name: &str, values: [Value; 3]) -> Verdict {
    let ([whole, indices, slices], dims) = (values.map(|it| op.ty(it)), op.attrs.ints(name));
    require!(
        op,
        !dims.is_empty()
            && dims.is_sorted_by(|a, b| a < b)
            && dims.iter().all(|dim| (0..whole.rank() as i64).contains(dim)),
        "needs `{name}` to list dimensions of `{whole}` in increasing order"
    );
    let Some(rows) = indices.shape().strip_suffix(&[Extent::Static(dims.len() as i64)]) else {
        return Err(op.invalid(format!("needs the last size of `{indices}` to be {}", dims.len())));
    };
    let with_indexed_as = |indexed: Option<Extent>| {
        let sizes = (0..).zip(whole.shape());
        let sizes =
            sizes.filter_map(|(dim, &size)| if dims.contains(&dim) { indexed } else { Some(size) });
        whole.with_shape(&rows.iter().copied().chain(sizes).collect::<Vec<_>>())
    };
    let (full, reduced) = (with_indexed_as(Some(Extent::Static(1))), with_indexed_as(None));
    require!(
        op,
        *slices == full || *slices == reduced,
        "needs its slices as `{full}` or `{reduced}`, but has `{slices}`"
    );
    Ok(())
}

pub(super) fn cast(op: &Subject<'_>) -> Verdict {
    let (from, to) = (op.ty(op.operands[0]), op.ty(op.result()));
    let elements_agree = match op.is(Tensor::Bitcast) {
        true => from.element().width() == to.element().width(),
        false => from.element() == to.element(),
    };
    require!(
        op,
        elements_agree && shapes_agree(from, to),
        "cannot turn `{from}` into `{to}`: their sizes or elements disagree"
    );
    Ok(())
}

pub(super) fn reshape(op: &Subject<'_>) -> Verdict {
    let ([source, sizes], result) = (op.first_operands().map(|it| op.ty(it)), op.ty(op.result()));
    same_element(op, source, result)?;
    require!(op, sizes.rank() == 1, "needs a shape of rank 1, but has `{sizes}`");
    require!(
        op,
        result.is_unranked() || sizes.shape() == [Extent::Static(result.rank() as i64)],
        "needs {} sizes for `{result}`, but its shape is `{sizes}`",
        result.rank()
    );
    require!(
        op,
        source.static_shape().is_none()
            || result.static_shape().is_none()
            || source.element_count() == result.element_count(),
        "needs `{source}` and `{result}` to have the same number of elements"
    );
    Ok(())
}

pub(super) fn expand_shape(op: &Subject<'_>) -> Verdict {
    let (source, result) = (op.ty(op.operands[0]), op.ty(op.result()));
    mixed_list(op, "output_shape", 1, result.rank())?;
    same_element(op, source, result)?;
    views::reassociation(op, source, result)
}

pub(super) fn collapse_shape(op: &Subject<'_>) -> Verdict {
    let (source, result) = (op.ty(op.operands[0]), op.ty(op.result()));
    same_element(op, source, result)?;
    views::reassociation(op, result, source)
}
