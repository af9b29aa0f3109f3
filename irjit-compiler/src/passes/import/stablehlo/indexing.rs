//! Slices, gathers and scatters. A read clamps its start, and a write outside the tensor is dropped.

use super::{Site, arrays, hlo, layout, reduction, scalar, writer};
use crate::prelude::*;
use crate::structured::Operand;

pub(super) fn slice(b: &mut Builder, site: &Site) -> Value {
    let (operand, rank) = (site.operand(), site.inputs[0].rank());
    let [starts, limits, strides] = match hlo::Slice::cast(b, &site.op) {
        Some(it) => [it.starts, it.limits, it.strides].map(|it| arrays::indices(b, &it)),
        None => [1, 2, 3].map(|at| arrays::listed(b, site, at, &[rank as i64])),
    };
    let mut sizes = Vec::new();
    for dim in 0..rank {
        arrays::check_positive(b, strides[dim], "a stride");
        let length = b.sub(limits[dim], starts[dim]);
        sizes.push(arrays::steps_in(b, length, strides[dim]));
    }
    // A number that is picked from a list stays a scalar, and so may be seen to be a constant.
    let is_static = site.is(StableHlo::Slice) && site.inputs[0].static_shape().is_some();
    if is_static
        && rank > 0
        && site.outputs[0].element_count() == Some(1)
        && site.element().is_int_or_index()
    {
        let only = arrays::element(b, operand, &starts);
        return layout::list(b, &[only], &site.outputs[0]);
    }
    arrays::slice(b, operand, &starts, &sizes, &strides)
}

/// The last place at which `part` elements start within `whole`.
fn last_start(b: &mut Builder, part: Value, whole: Value) -> Value {
    let fits = b.cmp(IntPredicate::Ule, part, whole);
    b.check(fits, Hazard::ShapeMismatch, "a slice of size {} does not fit in {}", &[part, whole]);
    b.sub(whole, part)
}

fn clamp(b: &mut Builder, start: Value, last: Value) -> Value {
    let start = b.min(start, last);
    b.max_imm(start, 0)
}

/// The start indices that are the last operands, moved so that a part with `sizes` fits.
fn clamped_starts(b: &mut Builder, site: &Site, sizes: &[Value]) -> Vec<Value> {
    let (wholes, first) = (b.sizes_of(site.operand()), site.operands.len() - sizes.len());
    let start = |dim: usize| {
        let start = arrays::to_index(b, site.operands[first + dim], &site.inputs[first + dim]);
        let last = last_start(b, sizes[dim], wholes[dim]);
        if b.constant_int(last) == Some(0) { last } else { clamp(b, start, last) }
    };
    (0..sizes.len()).map(start).collect()
}

pub(super) fn dynamic_slice(b: &mut Builder, site: &Site) -> Value {
    let sizes = arrays::indices(b, &site.attrs.ints("slice_sizes"));
    let (starts, ones) = (clamped_starts(b, site, &sizes), vec![b.index(1); sizes.len()]);
    arrays::slice(b, site.operand(), &starts, &sizes, &ones)
}

pub(super) fn dynamic_update_slice(b: &mut Builder, site: &Site) -> Value {
    let [whole, part] = site.first_operands();
    let sizes = b.sizes_of(part);
    let (starts, ones) = (clamped_starts(b, site, &sizes), vec![b.index(1); sizes.len()]);
    if sizes.is_empty() { part } else { arrays::update(b, whole, part, &starts, &ones) }
}

/// How a gather or a scatter finds the start of each slice in its operand.
struct Starts<'s> {
    indices: Value,
    /// The type of `indices` as it was written.
    ty: &'s Type,
    vector_dim: usize,
    index_map: &'s [usize],
    batching_dims: &'s [usize],
    index_batching_dims: &'s [usize],
}

impl Starts<'_> {
    /// The sizes of the indices without an index vector's, once they are seen to fit `operand`.
    fn batch_sizes(&self, b: &mut Builder, operand: Value) -> Vec<Value> {
        let sizes = b.sizes_of(self.indices);
        if let Some(&found) = sizes.get(self.vector_dim) {
            let wanted = b.index(self.index_map.len() as i64);
            b.check_same_size(found, wanted, "an index vector has {} numbers, but needs {}");
        }
        for (&dim, &paired) in self.batching_dims.iter().zip(self.index_batching_dims) {
            let size = b.size_of(operand, dim);
            b.check_same_size(
                size,
                sizes[paired],
                "the operand has a batch of {}, and the indices one of {}",
            );
        }
        arrays::without(&sizes, &[self.vector_dim])
    }

    /// Where the slice at `batch` starts in the dimension `dim` of the operand, before any clamping.
    fn get(&self, b: &mut Builder, batch: &[Value], dim: usize) -> Value {
        if let Some(at) = self.batching_dims.iter().position(|&it| it == dim) {
            let paired = self.index_batching_dims[at];
            return batch[paired - usize::from(paired > self.vector_dim)];
        }
        let Some(at) = self.index_map.iter().position(|&it| it == dim) else { return b.index(0) };
        let mut position = batch.to_vec();
        if self.vector_dim < self.ty.rank() {
            position.insert(self.vector_dim, b.index(at as i64));
        }
        let start = arrays::element(b, self.indices, &position);
        arrays::to_index(b, start, self.ty)
    }
}

pub(super) fn gather(b: &mut Builder, site: &Site) -> Value {
    let view: hlo::Gather = site.view(b);
    let starts = Starts {
        indices: view.indices,
        ty: &site.inputs[1],
        vector_dim: view.vector_dim.unwrap_or(0),
        index_map: &view.index_map,
        batching_dims: &view.batching_dims,
        index_batching_dims: &view.index_batching_dims,
    };
    let wholes = b.sizes_of(view.operand);
    let slice = match site.operands.len() {
        2 => arrays::indices(b, &view.slice_sizes),
        _ => arrays::listed(b, site, 2, &[wholes.len() as i64]),
    };
    let lasts =
        Vec::from_iter(slice.iter().zip(&wholes).map(|(&part, &whole)| last_start(b, part, whole)));
    let kept =
        arrays::others(wholes.len(), &[&view.collapsed_dims[..], &view.batching_dims].concat());
    let mut sizes = starts.batch_sizes(b, view.operand);
    view.window_dims.iter().zip(&kept).for_each(|(&at, &dim)| sizes.insert(at, slice[dim]));
    arrays::generate(b, &sizes, &site.element(), &|b, position| {
        let batch = arrays::without(position, &view.window_dims);
        let mut source = Vec::from_iter((0..wholes.len()).map(|dim| starts.get(b, &batch, dim)));
        for &dim in &view.index_map {
            source[dim] = clamp(b, source[dim], lasts[dim]);
        }
        for (&at, &dim) in view.window_dims.iter().zip(&kept) {
            source[dim] = b.add(source[dim], position[at]);
        }
        arrays::element(b, view.operand, &source)
    })
}

pub(super) fn scatter(b: &mut Builder, site: &Site) -> Values {
    let (view, count) = (site.view::<hlo::Scatter>(b), site.results.len());
    let (inputs, updates) = (&site.operands[..count], &site.operands[count + 1..]);
    let starts = Starts {
        indices: site.operands[count],
        ty: &site.inputs[count],
        vector_dim: view.vector_dim.unwrap_or(0),
        index_map: &view.index_map,
        batching_dims: &view.batching_dims,
        index_batching_dims: &view.index_batching_dims,
    };
    let (wholes, sizes) = (arrays::common_sizes(b, inputs), arrays::common_sizes(b, updates));
    let batch_sizes = starts.batch_sizes(b, inputs[0]);
    for (found, &wanted) in arrays::without(&sizes, &view.window_dims).into_iter().zip(&batch_sizes)
    {
        b.check_same_size(found, wanted, "the updates have size {} where the indices have {}");
    }
    let kept =
        arrays::others(wholes.len(), &[&view.collapsed_dims[..], &view.batching_dims].concat());
    let promoted =
        Values::from_iter((0..count).map(|at| reduction::promote(b, site, inputs[at], at)));

    // Loops that carry no tensor are faster, which repays a copy if the updates are many.
    let counts = [&sizes, &wholes].map(|it| b.product(it)).map(|it| b.constant_int(it));
    let is_bulk = !wholes.is_empty() && matches!(counts, [Some(new), Some(old)] if new >= old);
    let (copied, carried) = promoted.split_at(if is_bulk { count } else { 0 });
    let memories = Values::from_iter(copied.iter().map(|&it| writer::to_memory(b, it)));

    let scatter = Scatter { site, view: &view, kept: &kept, memories: &memories };
    let batches = arrays::below(b, &batch_sizes);
    let results = arrays::nest(b, &batches, &[], carried, &|b, batch, results| {
        let origin = Vec::from_iter((0..wholes.len()).map(|dim| starts.get(b, batch, dim)));
        let (mut is_inside, mut window) = (b.bool(true), Vec::new());
        for &dim in &view.collapsed_dims {
            let fits = b.cmp(IntPredicate::Ult, origin[dim], wholes[dim]);
            is_inside = b.and(is_inside, fits);
        }
        for (&at, &dim) in view.window_dims.iter().zip(&kept) {
            window.push(overlap(b, origin[dim], sizes[at], wholes[dim]));
        }
        let write = |b: &mut Builder| {
            let is_whole = window.iter().all(|it| b.constant_int(it[0]) == Some(0));
            if is_whole && !is_bulk && window.iter().any(|it| b.constant_int(it[1]) != Some(1)) {
                let sizes = Vec::from_iter(window.iter().map(|it| it[1]));
                return scatter.write_window(b, batch, &origin, &sizes, results);
            }
            arrays::nest(b, &window, &[], results, &|b, within, results| {
                scatter.write_element(b, batch, &origin, within, results)
            })
        };
        b.if_else(is_inside, write, |_| results.into())
    });
    memories.iter().map(|&it| writer::to_tensor(b, it)).chain(results).collect()
}

/// Writes the update that `batch` picks, whose window starts at `origin` in the results.
struct Scatter<'s> {
    site: &'s Site,
    view: &'s hlo::Scatter,
    /// The dimensions of the results that a window goes along.
    kept: &'s [usize],
    /// The results if they are in memory. Otherwise the loops carry them.
    memories: &'s [Value],
}

impl Scatter<'_> {
    fn updates(&self) -> &[Value] {
        &self.site.operands[self.site.results.len() + 1..]
    }

    /// The new elements of the results, from their old ones and then those of the updates.
    fn combine(&self, b: &mut Builder, elements: &[Value]) -> Values {
        let (Site { inputs, outputs, .. }, mut args) = (self.site, Values::from(elements));
        for (at, update) in args[outputs.len()..].iter_mut().enumerate() {
            *update = scalar::convert(b, *update, inputs[at].element(), outputs[at].element());
        }
        b.copy_body(self.view.body, &args)
    }

    fn write_element(
        &self,
        b: &mut Builder,
        batch: &[Value],
        origin: &[Value],
        within: &[Value],
        results: &[Value],
    ) -> Values {
        let (mut target, mut source) = (origin.to_vec(), batch.to_vec());
        for ((&at, &dim), &index) in self.view.window_dims.iter().zip(self.kept).zip(within) {
            target[dim] = b.add(target[dim], index);
            source.insert(at, index);
        }
        let mut elements = Values::from_iter(
            self.memories.iter().chain(results).map(|&it| arrays::element(b, it, &target)),
        );
        elements.extend(self.updates().iter().map(|&it| arrays::element(b, it, &source)));
        let combined = self.combine(b, &elements);
        for (&memory, &new) in self.memories.iter().zip(&combined) {
            b.store(new, memory, &target);
        }
        results.iter().zip(combined).map(|(&it, new)| arrays::insert(b, it, &target, new)).collect()
    }

    /// A window that loses none of its first elements is one structured op, which vectorises.
    fn write_window(
        &self,
        b: &mut Builder,
        batch: &[Value],
        origin: &[Value],
        window: &[Value],
        results: &[Value],
    ) -> Values {
        let (zero, one, rank) = (b.index(0), b.index(1), origin.len());
        let (mut sizes, mut start, mut lengths) =
            (vec![one; rank], batch.to_vec(), vec![one; batch.len()]);
        let mut indices = vec![AffineExpr::Const(0); batch.len()];
        for ((&at, &dim), &size) in self.view.window_dims.iter().zip(self.kept).zip(window) {
            sizes[dim] = size;
            start.insert(at, zero);
            lengths.insert(at, size);
            indices.insert(at, AffineExpr::Dim(dim as u32));
        }
        let (ones, mut inputs, mut outputs) = (vec![one; rank], Vec::new(), Vec::new());
        for &result in results {
            let old = arrays::slice(b, result, origin, &sizes, &ones);
            let new = b.empty(&sizes, &arrays::element_type(b, result));
            inputs.push(Operand::whole(b, old));
            outputs.push(Operand::whole(b, new));
        }
        for &update in self.updates() {
            let part = arrays::slice(b, update, &start, &lengths, &vec![one; start.len()]);
            inputs.push(Operand::new(part, AffineMap::new(rank, indices.clone())));
        }
        let parts =
            arrays::generic(b, inputs, outputs, &|b, it| self.combine(b, &it[..2 * results.len()]));
        results
            .iter()
            .zip(parts)
            .map(|(&it, part)| arrays::update(b, it, part, origin, &ones))
            .collect()
    }
}

/// The part of a window of `size` elements from `start` on that lies within `whole` elements.
pub(super) fn overlap(b: &mut Builder, start: Value, size: Value, whole: Value) -> [Value; 2] {
    let zero = b.index(0);
    if b.constant_int(start) == Some(0) {
        return [zero, b.min(size, whole)];
    }
    // A start that is further out leaves as little, and might overflow.
    let (least, start) = (b.sub(zero, size), b.min(start, whole));
    let start = b.max(start, least);
    let (before, room) = (b.sub(zero, start), b.sub(whole, start));
    [b.max(before, zero), b.min(size, room)]
}
