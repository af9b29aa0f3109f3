//! Loads and stores, with their checks.

use super::bounds::{Reach, check_range};
use super::combine::signless;
use super::flat::{self, flatten, lanes};
use super::rearrange::lanes_below;
use super::rows::{Access, Place, by_rows};
use crate::prelude::*;
use irjit_ir::dialects::vector::{CombiningKind, sizes};

pub(super) fn type_cast(b: &mut Builder, op: &Operation) -> Value {
    let (ty, zero) = (b.ty(op.result()).clone(), b.index(0));
    let sizes = flat::indices(b, &sizes(&ty));
    let strides = b.row_major_strides(&sizes);
    b.view_as(ty, vector::TypeCast::of(b, op).memref, zero, &sizes, &strides)
}

/// A `memref.load` or `memref.store` of a vector that is too big to be a value.
pub(super) fn big_element(b: &mut Builder, op: &Operation) -> Option<Values> {
    let memref = vector::PlainAccess::of(b, op).base;
    let ty = Some(b.ty(memref).element()).filter(|ty| flat::is_big(ty))?.clone();
    Some(whole_element(b, op).into_iter().map(|it| flat::reshape(b, it, &ty)).collect())
}

/// A load or store of one element of a memref of vectors.
fn whole_element(b: &mut Builder, op: &Operation) -> Values {
    let vector::PlainAccess { stored, base: memref, ref indices } = OpView::of(b, op);
    for (dim, (&index, size)) in indices.iter().zip(b.sizes(memref)).enumerate() {
        b.check_index(index, dim, size);
    }
    let len = b.ty(memref).element().element_count().unwrap_or(0);
    let stored: Values = stored.iter().map(|&it| flatten(b, it)).collect();
    Place::in_scalars(b, memref, indices).consecutive(b, Access::new(true, len, &stored))
}

pub(super) fn plain(b: &mut Builder, op: &Operation) -> Values {
    let vector::PlainAccess { stored, base: memref, ref indices } = OpView::of(b, op);
    if b.ty(memref).element().is_vector() {
        return whole_element(b, op);
    }
    let shape = sizes(b.ty(stored.unwrap_or_else(|| op.result())));
    let (&len, leading) = shape.split_last().unwrap_or((&1, &[]));
    let place = Place::new(b, memref, indices);
    let dims = place.last_dim() - leading.len()..place.last_dim();
    if !op.facts.has(Fact::Proven) {
        for (dim, size) in b.sizes(place.memref).into_iter().enumerate() {
            let rows = if dims.contains(&dim) { leading[dim - dims.start] } else { 1 };
            check_range(b, place.indices[dim], rows, dim, size);
        }
        let to_last_row: Values = leading.iter().map(|size| b.index(size - 1)).collect();
        let last_row = place.moved(b, dims.clone(), &to_last_row);
        Reach::of(b, &last_row).check_all(b, len);
    }
    let element = stored.is_none().then(|| b.ty(memref).element().clone());
    by_rows(b, &shape, stored.as_slice(), element, &mut |b, position, stored| {
        place.moved(b, dims.clone(), position).consecutive(b, Access::new(true, len, stored))
    })
}

/// Runs `row` at the place of each row of a masked access, with its mask and its data.
fn masked_rows(
    b: &mut Builder,
    op: &Operation,
    row: impl Fn(&mut Builder, &Place, [Value; 2]) -> Values,
) -> Values {
    let vector::MaskedAccess { base, indices, mask, data, .. } = OpView::of(b, op);
    let (place, shape) = (Place::new(b, base, &indices), sizes(b.ty(data)));
    let element = op.results.first().map(|&it| b.ty(it).element().clone());
    by_rows(b, &shape, &[mask, data], element, &mut |b, position, slices| {
        let place = place.moved(b, place.last_dim() - position.len()..place.last_dim(), position);
        row(b, &place, [slices[0], slices[1]])
    })
}

pub(super) fn masked(b: &mut Builder, op: &Operation) -> Values {
    masked_rows(b, op, |b, place, [mask, data]| {
        Reach::of(b, place).check_enabled(b, mask);
        let access = Access::new(op.results.is_empty(), lanes(b, mask), &[mask, data]);
        place.along(b, place.last_dim(), access)
    })
}

/// How many lanes of a flat mask are set.
pub(super) fn count_enabled(b: &mut Builder, mask: Value) -> Value {
    let ones = b.resize_int(mask, &b.ty(mask).with_element(Type::I32), false);
    let count = flat::reduce(b, CombiningKind::Add, ones, &[]);
    b.resize_int(count, &Type::Index, false)
}

/// `vector.expandload` and `vector.compressstore`.
pub(super) fn packed(b: &mut Builder, op: &Operation) -> Values {
    let writes = op.results.is_empty();
    let kind = if writes { Vector::CompressStore } else { Vector::ExpandLoad };
    masked_rows(b, op, |b, place, [mask, data]| {
        let (len, dim, count) = (lanes(b, mask), place.last_dim(), count_enabled(b, mask));
        let accessed = lanes_below(b, count, len);
        Reach::of(b, place).check_enabled(b, accessed);
        let stride = b.strides(place.memref)[dim];
        if b.constant_int(stride) == Some(1) {
            return place.op(b, kind, &[mask, data]);
        }
        // The lanes are packed in scratch memory, and go the rest of the way with their stride.
        let start = vec![b.index(0)];
        if writes {
            let memref = flat::zeroed_scratch(b, &b.ty(data).clone());
            Place { memref, indices: start }.op(b, kind, &[mask, data]);
            let value = flat::reload(b, memref);
            return place.along(b, dim, Access::MaskedStore { mask: accessed, value });
        }
        let loaded = place.along(b, dim, Access::MaskedLoad { mask: accessed, pass_thru: data });
        Place { memref: flat::spill(b, loaded[0]), indices: start }.op(b, kind, &[mask, data])
    })
}

/// `vector.gather` and `vector.scatter`.
pub(super) fn indexed(b: &mut Builder, op: &Operation) -> Values {
    let vector::MaskedAccess { base, indices, offsets, mask, data } = OpView::of(b, op);
    let (place, offsets) = (Place::new(b, base, &indices), offsets.expect("it is indexed"));
    let [written, mask, data] = [offsets, mask, data].map(|it| flatten(b, it));
    let (ty, narrow) = (b.ty(written).clone(), signless(b, written));
    let offsets = b.nearest_index(narrow, !ty.element().is_unsigned());
    Reach::of(b, &place).check_offsets(b, offsets, mask);
    let stride = b.strides(place.memref)[place.last_dim()];
    let offsets = match b.constant_int(stride) {
        // CPUs gather with 32-bit offsets twice as fast.
        Some(1) if *ty.element() == Type::I32 => written,
        _ => flat::with_scalar(b, Arith::MulI, offsets, stride),
    };
    let access = Access::new(op.is(Vector::Scatter), lanes(b, mask), &[mask, data]);
    place.at_offsets(b, offsets, access)
}
