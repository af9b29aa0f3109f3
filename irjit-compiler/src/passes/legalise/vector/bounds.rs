//! The checks of vector accesses.
//!
//! Where every lane is accessed, a check compares linear indices, so that it can leave its loop.
//! Under a mask, the lanes are only looked at if some of them lie outside.

use super::flat;
use super::rows::Place;
use crate::prelude::*;
use irjit_ir::dialects::vector::CombiningKind;

/// Fails the call unless `len` indices from `first` on lie in dimension `dim` of `size` elements.
pub(super) fn check_range(b: &mut Builder, first: Value, len: i64, dim: usize, size: Value) {
    b.check_index(first, dim, size);
    if len > 1 {
        let last = b.binary_imm(Arith::AddI, first, len - 1);
        b.check_index(last, dim, size);
    }
}

/// Whether `len` indices from `first` on are all below `size`.
pub(super) fn is_in_range(b: &mut Builder, first: Value, len: i64, size: Value) -> Value {
    let last = b.binary_imm(Arith::AddI, first, len - 1);
    let ends = [first, last].map(|end| b.cmp(IntPredicate::Ult, end, size));
    b.all(&ends)
}

/// Fails the call if any lane of `outside` is set, and names one of those `indices`. `first` may
/// fail it with a better reason.
pub(super) fn fail_if_any(
    b: &mut Builder,
    outside: Value,
    indices: Value,
    (dim, size): (usize, Value),
    first: impl FnOnce(&mut Builder),
) {
    let any = flat::reduce(b, CombiningKind::Or, outside, &[]);
    b.if_then(any, |b| {
        first(b);
        let lowest = b.int(i64::MIN, &b.ty(indices).clone());
        let culprits = b.select(outside, indices, lowest);
        let (culprit, no) = (flat::reduce(b, CombiningKind::MaxSI, culprits, &[]), b.bool(false));
        check_lane(b, no, culprit, dim, size);
    });
}

fn check_lane(b: &mut Builder, inside: Value, index: Value, dim: usize, size: Value) {
    let message = format!("index {{}} is out of bounds for dimension {dim} of size {{}}");
    b.check(inside, Hazard::OutOfBounds, &message, &[index, size]);
}

/// What lies within reach of a place along the last dimension: the whole of a dense memref, and
/// only the row of any other.
pub(super) struct Reach<'p> {
    place: &'p Place,
    sizes: Vec<Value>,
    /// The place's number among the elements within reach.
    start: Value,
    /// How many of those there are, if the row exists.
    count: Value,
}

impl<'p> Reach<'p> {
    pub fn of(b: &mut Builder, place: &'p Place) -> Self {
        let (sizes, last) = (b.sizes(place.memref), place.last_dim());
        let (mut start, mut count) = (place.indices[last], sizes[last]);
        if last > 0 {
            let strides = b.strides(place.memref);
            let dense = [b.is_dense(place.memref), b.cmp_imm(IntPredicate::Eq, strides[last], 1)];
            let dense = b.all(&dense);
            let (number, total) = (b.dot(&place.indices, &strides), b.product(&sizes));
            (start, count) = (b.select(dense, number, start), b.select(dense, total, count));
        }
        Self { place, sizes, start, count }
    }

    /// Fails the call unless `len` lanes are within reach. The place is known to exist.
    pub fn check_all(&self, b: &mut Builder, len: i64) {
        let dim = self.place.last_dim();
        let [end, index] =
            [self.start, self.place.indices[dim]].map(|it| b.binary_imm(Arith::AddI, it, len - 1));
        let inside = b.cmp(IntPredicate::Ult, end, self.count);
        check_lane(b, inside, index, dim, self.sizes[dim]);
    }

    /// Fails the call unless the lanes that `mask` enables are within reach.
    pub fn check_enabled(&self, b: &mut Builder, mask: Value) {
        let (len, count) = (flat::lanes(b, mask), self.count_in_row(b));
        let all_inside = is_in_range(b, self.start, len, count);
        let doubtful = b.not(all_inside);
        b.if_then(doubtful, |b| {
            let offsets = flat::step(b, len);
            self.check_offsets(b, offsets, mask);
        });
    }

    /// Fails the call unless the `offsets` that `mask` enables are within reach.
    pub fn check_offsets(&self, b: &mut Builder, offsets: Value, mask: Value) {
        let (dim, count) = (self.place.last_dim(), self.count_in_row(b));
        let numbers = flat::with_scalar(b, Arith::AddI, offsets, self.start);
        let outside = flat::compare(b, IntPredicate::Uge, numbers, count);
        let outside = b.and(outside, mask);
        let indices = flat::with_scalar(b, Arith::AddI, offsets, self.place.indices[dim]);
        fail_if_any(b, outside, indices, (dim, self.sizes[dim]), |b| {
            (0..dim).for_each(|dim| b.check_index(self.place.indices[dim], dim, self.sizes[dim]));
        });
    }

    /// How many elements are within reach: none, if the row does not exist.
    fn count_in_row(&self, b: &mut Builder) -> Value {
        let leading = self.place.indices.iter().zip(&self.sizes).take(self.place.last_dim());
        let exists: Values =
            leading.map(|(&at, &size)| b.cmp(IntPredicate::Ult, at, size)).collect();
        let (exists, none) = (b.all(&exists), b.index(0));
        b.select(exists, self.count, none)
    }
}
