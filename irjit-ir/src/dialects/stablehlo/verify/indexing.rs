//! Slices, gathers and scatters.

use super::*;
use crate::dialects::stablehlo::INTEGERS;

fn is_within(part: Extent, whole: Extent) -> bool {
    part.known().zip(whole.known()).is_none_or(|(part, whole)| part <= whole)
}

fn fits_in(op: &Subject<'_>, what: &str, part: &[Extent], whole: &[Extent]) -> Verdict {
    let fits = part.len() == whole.len() && part.iter().zip(whole).all(|(&a, &b)| is_within(a, b));
    require!(op, fits, "has {what} beyond the sizes of `{}`", first(op));
    Ok(())
}

pub(in crate::dialects) fn slice(op: &Subject<'_>) -> Verdict {
    let (operand, rank) = (first(op), first(op).rank());
    let starts = numbers(op, "start_indices", rank, 0, None)?;
    let limits = numbers(op, "limit_indices", rank, 0, None)?;
    let strides = numbers(op, "strides", rank, 1, None)?;
    fits_in(op, "limits", &extents(&limits), operand.shape())?;
    require!(op, starts.iter().zip(&limits).all(|(a, b)| a <= b), "has a start beyond its limit");
    let size = |dim: usize| ((limits[dim] - starts[dim] + strides[dim] - 1) / strides[dim]).into();
    gives(op, &Vec::from_iter((0..rank).map(size)), operand.element())
}

pub(in crate::dialects) fn real_dynamic_slice(op: &Subject<'_>) -> Verdict {
    lists(op, 1, first(op).rank())?;
    gives(op, &vec![Extent::Dynamic; first(op).rank()], first(op).element())
}

fn has_starts(op: &Subject<'_>, starts: &[Value]) -> Verdict {
    let rank = first(op).rank();
    require!(op, starts.len() == rank, "needs {rank} start indices, but has {}", starts.len());
    starts.iter().try_for_each(|&it| {
        has_shape(op, "each start index", op.ty(it), &[], op.ty(starts[0]).element())
    })
}

pub(in crate::dialects) fn dynamic_slice(op: &Subject<'_>) -> Verdict {
    has_starts(op, op.group(1))?;
    let sizes = extents(&numbers(op, "slice_sizes", first(op).rank(), 0, None)?);
    fits_in(op, "a slice", &sizes, first(op).shape())?;
    gives(op, &sizes, first(op).element())
}

pub(in crate::dialects) fn dynamic_update_slice(op: &Subject<'_>) -> Verdict {
    let (operand, update) = (first(op), op.ty(op.operands[1]));
    has_starts(op, op.group(2))?;
    fits_in(op, "an update", update.shape(), operand.shape())?;
    has_shape(op, "`update`", update, update.shape(), operand.element())?;
    gives(op, operand.shape(), operand.element())
}

/// What a gather and a scatter have in common.
struct Addressing {
    /// The dimensions of the result or the updates that go along a slice, in order.
    window: Vec<usize>,
    /// The dimensions of the operand that a slice leaves out.
    dropped: Vec<usize>,
    /// The sizes of the indices, without that of an index vector.
    batch: Vec<Extent>,
}

impl Addressing {
    /// `names` are the op's own for the lists of a gather, in the order of its row.
    fn of(op: &Subject<'_>, indices: &Type, names: [&str; 5]) -> Found<Self> {
        let [window, collapsed, batching, index_batching, index_map] = names;
        let operand = first(op);
        for name in [window, collapsed, batching] {
            require!(op, op.attrs.ints(name).is_sorted(), "needs `{name}` in order");
        }
        let dropped = distinct_axes(op, &[collapsed, batching], operand.rank())?;
        distinct_axes(op, &[index_map, batching], operand.rank())?;
        let vector = axis(op, "index_vector_dim", indices.rank() + 1)?;
        let (len, mapped) = (indices.shape().get(vector).copied(), op.attrs.ints(index_map).len());
        let fits = len.unwrap_or(1.into()).admits((mapped as i64).into());
        require!(op, fits, "needs an entry in `{index_map}` for each number of an index vector");

        let paired = distinct_axes(op, &[index_batching], indices.rank())?;
        let sizes = pick(operand.shape(), &distinct_axes(op, &[batching], operand.rank())?);
        let agree = !paired.contains(&vector) && admits(&sizes, &pick(indices.shape(), &paired));
        require!(op, agree, "has `{batching}` and `{index_batching}` that do not go together");

        let (batch, kept) = (without(indices.shape(), &[vector]), operand.rank() - dropped.len());
        numbers(op, window, kept, 0, None)?;
        Ok(Self { window: distinct_axes(op, &[window], batch.len() + kept)?, dropped, batch })
    }

    /// The shape of all slices together, each of which has these sizes in the operand.
    fn shape(&self, slice: &[Extent]) -> Vec<Extent> {
        let mut shape = self.batch.clone();
        for (&dim, size) in self.window.iter().zip(without(slice, &self.dropped)) {
            shape.insert(dim, size);
        }
        shape
    }
}

pub(in crate::dialects) fn gather(op: &Subject<'_>) -> Verdict {
    let names = [
        "offset_dims",
        "collapsed_slice_dims",
        "operand_batching_dims",
        "start_indices_batching_dims",
        "start_index_map",
    ];
    let (operand, rank) = (first(op), first(op).rank());
    let addressing = Addressing::of(op, op.ty(op.operands[1]), names)?;
    lists(op, 2, rank)?;
    let slice = match op.operands.len() {
        2 => extents(&numbers(op, "slice_sizes", rank, 0, None)?),
        _ => vec![Extent::Dynamic; rank],
    };
    fits_in(op, "a slice", &slice, operand.shape())?;
    let are_single = addressing.dropped.iter().all(|&dim| is_within(slice[dim], 1.into()));
    require!(op, are_single, "needs a slice size of 0 or 1 in each dimension that it leaves out");
    gives(op, &addressing.shape(&slice), operand.element())
}

pub(in crate::dialects) fn scatter(op: &Subject<'_>) -> Verdict {
    let count = op.operands.len() / 2;
    require!(
        op,
        count > 0 && op.operands.len() % 2 == 1,
        "needs inputs, indices, and an update for each input"
    );
    let (inputs, indices, updates) =
        (&op.operands[..count], op.ty(op.operands[count]), &op.operands[count + 1..]);
    require!(op, (INTEGERS.accepts)(indices), "{}", INTEGERS.complaint("scatter_indices", indices));
    let names = [
        "update_window_dims",
        "inserted_window_dims",
        "input_batching_dims",
        "scatter_indices_batching_dims",
        "scatter_dims_to_operand_dims",
    ];
    let (addressing, shape) = (Addressing::of(op, indices, names)?, same_sizes(op, inputs)?);
    let needed = addressing.shape(&vec![Extent::Dynamic; shape.len()]);
    for (&input, &update) in inputs.iter().zip(updates) {
        has_shape(op, "an update", op.ty(update), &needed, op.ty(input).element())?;
    }
    let window = pick(&same_sizes(op, updates)?, &addressing.window);
    fits_in(op, "a window", &window, &without(&shape, &addressing.dropped))?;
    combines(op, 0, inputs, &shape)
}
