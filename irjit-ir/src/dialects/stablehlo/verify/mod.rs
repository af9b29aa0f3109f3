//! The constraints of the specification, by family of op. A dynamic size goes with any other, and
//! is checked when the program runs.

pub(super) mod contraction;
pub(in crate::dialects) mod control;
pub(super) mod indexing;
pub(in crate::dialects) mod layout;
pub(in crate::dialects) mod numeric;
pub(super) mod window;

use crate::diagnostic::Diagnostic;
use crate::ir::{Extent, Type, Value};
use crate::require;
use crate::verify::{Subject, Verdict};

type Found<T> = Result<T, Diagnostic>;

/// Sizes, strides and paddings in attributes are at most this, so that no product of two overflows.
const LARGEST: i64 = 1 << 31;

fn admits(one: &[Extent], other: &[Extent]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, &other)| one.admits(other))
}

/// Fails unless `ty`, which the message calls `what`, can have this shape and element type.
pub(in crate::dialects) fn has_shape(
    op: &Subject<'_>,
    what: &str,
    ty: &Type,
    shape: &[Extent],
    element: &Type,
) -> Verdict {
    let fits = admits(ty.shape(), shape) && ty.element() == element;
    require!(op, fits, "needs {what} to be `{}`, not `{ty}`", Type::tensor(shape, element.clone()));
    Ok(())
}

/// Fails unless the first result can have this shape and element type.
fn gives(op: &Subject<'_>, shape: &[Extent], element: &Type) -> Verdict {
    has_shape(op, "its result", op.ty(op.result()), shape, element)
}

/// The type of the first operand.
fn first<'a>(op: &'a Subject<'_>) -> &'a Type {
    op.ty(op.operands[0])
}

/// The one shape that all of `values` can have.
pub(in crate::dialects) fn same_sizes(op: &Subject<'_>, values: &[Value]) -> Found<Vec<Extent>> {
    let mut shape = op.ty(values[0]).shape().to_vec();
    for ty in values.iter().map(|&it| op.ty(it)) {
        has_shape(op, "each tensor", ty, &shape, ty.element())?;
        shape
            .iter_mut()
            .zip(ty.shape())
            .for_each(|(size, own)| *size = size.known().or(own.known()).into());
    }
    Ok(shape)
}

/// The dimension in the attribute `name`.
pub(in crate::dialects) fn axis(op: &Subject<'_>, name: &str, rank: usize) -> Found<usize> {
    let dim = op.attrs.int(name).unwrap_or(0);
    require!(op, (0..rank as i64).contains(&dim), "has {dim} for `{name}`, but the rank is {rank}");
    Ok(dim as usize)
}

/// The dimensions in the lists `names`, one list after another. None may come twice.
pub(in crate::dialects) fn distinct_axes(
    op: &Subject<'_>,
    names: &[&str],
    rank: usize,
) -> Found<Vec<usize>> {
    let mut dims = Vec::new();
    for name in names {
        for dim in op.attrs.ints(name) {
            require!(
                op,
                (0..rank as i64).contains(&dim),
                "has {dim} in `{name}`, but the rank is {rank}"
            );
            require!(
                op,
                !dims.contains(&(dim as usize)),
                "names the dimension {dim} twice, once in `{name}`"
            );
            dims.push(dim as usize);
        }
    }
    Ok(dims)
}

/// The list `name`, which has `len` numbers from `least` up. If it is absent, each is `default`.
fn numbers(
    op: &Subject<'_>,
    name: &str,
    len: usize,
    least: i64,
    default: Option<i64>,
) -> Found<Vec<i64>> {
    let list = match default {
        Some(default) if op.attrs.ints(name).is_empty() => vec![default; len],
        _ => op.attrs.ints(name),
    };
    require!(op, list.len() == len, "needs {len} numbers in `{name}`, but has {}", list.len());
    if list.iter().any(|it| it.unsigned_abs() > LARGEST as u64) {
        return Err(
            op.unsupported(format!("with a number in `{name}` beyond the limit of {LARGEST}"))
        );
    }
    require!(
        op,
        list.iter().all(|&it| it >= least),
        "needs each of `{name}` to be {least} or more"
    );
    Ok(list)
}

/// Fails unless the operands from `from` on each list `len` numbers.
fn lists(op: &Subject<'_>, from: usize, len: usize) -> Verdict {
    op.operands[from..].iter().map(|&it| op.ty(it)).try_for_each(|ty| {
        has_shape(op, "a list of sizes", ty, &[(len as i64).into()], ty.element())
    })
}

pub(in crate::dialects) fn without(shape: &[Extent], dims: &[usize]) -> Vec<Extent> {
    (0..shape.len()).filter(|dim| !dims.contains(dim)).map(|dim| shape[dim]).collect()
}

fn pick(shape: &[Extent], dims: &[usize]) -> Vec<Extent> {
    dims.iter().map(|&dim| shape[dim]).collect()
}

fn extents(sizes: &[i64]) -> Vec<Extent> {
    sizes.iter().map(|&size| size.into()).collect()
}

/// A size that is worked out from a static one. One that overflows fits no static type.
fn derived(size: Extent, derive: impl Fn(i128) -> i128) -> Extent {
    let clamped = |size: i128| size.clamp(-1, i64::MAX.into()) as i64;
    size.known().map(|size| clamped(derive(size.into()))).into()
}

/// The type of a scalar of each of `values`.
fn scalars(op: &Subject<'_>, values: &[Value]) -> Vec<Type> {
    values.iter().map(|&it| op.ty(it).with_shape(&[])).collect()
}

/// Fails unless the region at `position` takes `inputs` and gives `results`.
pub(in crate::dialects) fn body_maps(
    op: &Subject<'_>,
    position: usize,
    inputs: &[Type],
    results: &[Type],
) -> Verdict {
    let block = op.module.entry(op.regions[position]);
    op.match_types("has a region that takes", &op.module[block].args, "it must take", inputs)?;
    op.match_types("has a region that gives", op.module.yielded(block), "it must give", results)
}

/// Whether elements of type `from` may be combined as `to`: the same kind of number, no narrower.
fn is_promotable(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Int(from), Type::Int(to)) => {
            from.width <= to.width && (from.width == 1) == (to.width == 1)
        }
        (Type::Complex(from), Type::Complex(to)) => from.width() <= to.width(),
        _ => from.is_float() && to.is_float() && from.width() <= to.width(),
    }
}

/// Checks the region at `position`, which combines two elements of each of `inputs`, and that each
/// result has `shape` and the type that they are combined as.
fn combines(op: &Subject<'_>, position: usize, inputs: &[Value], shape: &[Extent]) -> Verdict {
    let combined = reduces_to(op, inputs, shape)?;
    body_maps(op, position, &[&combined[..], &combined].concat(), &combined)
}

/// The type of a scalar of each result.
fn reduces_to(op: &Subject<'_>, inputs: &[Value], shape: &[Extent]) -> Found<Vec<Type>> {
    require!(op, op.results.len() == inputs.len(), "needs one result for each input");
    for (&input, &result) in inputs.iter().zip(&op.results) {
        let (from, result) = (op.ty(input).element(), op.ty(result));
        let element = if is_promotable(from, result.element()) { result.element() } else { from };
        has_shape(op, "its result", result, shape, element)?;
    }
    Ok(scalars(op, &op.results))
}
