//! Reductions, and the ops that slide a window over a tensor.

use super::*;
use crate::dialects::stablehlo::INDICES;

/// How many places a window has in each dimension of `shape`. `dilations` names the lists that
/// spread out the tensor and the window.
fn places(
    op: &Subject<'_>,
    shape: &[Extent],
    window: &[Extent],
    dilations: [&str; 2],
) -> Found<Vec<Extent>> {
    let rank = shape.len();
    let strides = numbers(op, "window_strides", rank, 1, Some(1))?;
    let padding = numbers(op, "padding", 2 * rank, i64::MIN, Some(0))?;
    let base = numbers(op, dilations[0], rank, 1, Some(1))?;
    let spread = numbers(op, dilations[1], rank, 1, Some(1))?;
    let dilated = |size: i128, by: i64| ((size - 1) * i128::from(by) + 1).max(0);
    let count = |dim: usize| {
        let Some(window) = window[dim].known() else { return Extent::Dynamic };
        derived(shape[dim], |size| {
            let padded =
                dilated(size, base[dim]) + i128::from(padding[2 * dim] + padding[2 * dim + 1]);
            let room = padded - dilated(window.into(), spread[dim]);
            if padded <= 0 || room < 0 { 0 } else { room / i128::from(strides[dim]) + 1 }
        })
    };
    Ok((0..rank).map(count).collect())
}

fn stated_places(op: &Subject<'_>, shape: &[Extent]) -> Found<Vec<Extent>> {
    let window = extents(&numbers(op, "window_dimensions", shape.len(), 1, None)?);
    places(op, shape, &window, ["base_dilations", "window_dilations"])
}

/// The shape of the inputs, each of which must have a scalar of its type among `inits`.
fn reduced(op: &Subject<'_>, inputs: &[Value], inits: &[Value]) -> Found<Vec<Extent>> {
    require!(op, !inputs.is_empty(), "needs an input");
    op.match_types("starts from", inits, "its inputs need", &scalars(op, inputs))?;
    same_sizes(op, inputs)
}

pub(in crate::dialects) fn reduce(op: &Subject<'_>) -> Verdict {
    let shape = reduced(op, op.group(0), op.group(1))?;
    let dims = distinct_axes(op, &["dimensions"], shape.len())?;
    combines(op, 0, op.group(0), &without(&shape, &dims))
}

pub(in crate::dialects) fn reduce_window(op: &Subject<'_>) -> Verdict {
    let shape = reduced(op, op.group(0), op.group(1))?;
    combines(op, 0, op.group(0), &stated_places(op, &shape)?)
}

pub(in crate::dialects) fn dynamic_reduce_window(op: &Subject<'_>) -> Verdict {
    let count = op.results.len();
    let (inputs, rest) = op.operands.split_at(count);
    let rank = reduced(op, inputs, &rest[..count])?.len();
    for (at, ty) in rest[count..].iter().map(|&it| op.ty(it)).enumerate() {
        let shape = extents(&[rank as i64, 2][..if at == 4 { 2 } else { 1 }]);
        require!(op, (INDICES.accepts)(ty), "needs integers to describe its window");
        has_shape(op, "a list of sizes", ty, &shape, ty.element())?;
    }
    let combined = reduces_to(op, inputs, &vec![Extent::Dynamic; rank])?;
    control::has_computation(op, &Type::function([&combined[..], &combined].concat(), combined))
}

pub(in crate::dialects) fn select_and_scatter(op: &Subject<'_>) -> Verdict {
    let [operand, source, init] = op.first_operands();
    let (shape, element) = (reduced(op, &[operand], &[init])?, first(op).element());
    let is_dilated = op.attrs.has("base_dilations") || op.attrs.has("window_dilations");
    require!(op, !is_dilated, "takes no dilations");
    has_shape(op, "`source`", op.ty(source), &stated_places(op, &shape)?, element)?;
    body_maps(op, 0, &scalars(op, &[operand, operand]), &[Type::tensor(&[], Type::I1)])?;
    combines(op, 1, &[operand], &shape)
}

pub(in crate::dialects) fn convolution(op: &Subject<'_>) -> Verdict {
    let (lhs, rhs, rank) = (first(op), op.ty(op.operands[1]), first(op).rank());
    require!(op, rank >= 2 && rhs.rank() == rank, "needs operands of one rank, which is 2 or more");
    let layout =
        |name| numbers(op, name, rank, 0, None).and_then(|_| distinct_axes(op, &[name], rank));
    let input = pick(lhs.shape(), &layout("input_dimensions")?);
    let kernel = pick(rhs.shape(), &layout("kernel_dimensions")?);
    numbers(op, "window_reversal", rank - 2, -1, Some(0))?;

    let [features, batches] =
        ["feature_group_count", "batch_group_count"].map(|it| op.attrs.int(it).unwrap_or(0));
    let fits = features.min(batches) == 1 && features.max(batches) <= LARGEST;
    require!(op, fits, "needs positive counts of groups, one of which is 1");
    let divides = |groups: i64, size: Extent| size.known().is_none_or(|size| size % groups == 0);
    let fits = divides(batches, input[0]) && divides(features * batches, kernel[0]);
    require!(op, fits, "cannot divide the batch or the output features among its groups");
    let read = derived(kernel[1], |size| size * i128::from(features));
    require!(
        op,
        read.admits(input[1]),
        "has `{lhs}` and `{rhs}`, which differ in their input features"
    );

    let mut spatial = places(op, &input[2..], &kernel[2..], ["lhs_dilation", "rhs_dilation"])?;
    if let Some(edges) = op.operands.get(2).map(|&it| op.ty(it)) {
        has_shape(op, "its padding", edges, &extents(&[rank as i64 - 2, 2]), edges.element())?;
        spatial.fill(Extent::Dynamic);
    }
    let sizes = [derived(input[0], |size| size / i128::from(batches)), kernel[0]]
        .into_iter()
        .chain(spatial);
    let mut shape = vec![Extent::Dynamic; rank];
    layout("output_dimensions")?.into_iter().zip(sizes).for_each(|(dim, size)| shape[dim] = size);
    contraction::gives_product(op, &shape)
}
