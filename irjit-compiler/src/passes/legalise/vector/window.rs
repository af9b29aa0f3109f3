//! Strided selections of lanes. Nearly every rearrangement reads or writes one.

use super::flat::{self, flatten, lanes, most_lanes};
use crate::prelude::*;
use irjit_ir::dialects::vector::sizes;

/// The lanes `offset + Σ index · stride` of a flat vector, for all indices below `sizes`, in
/// row-major order.
#[derive(Clone, Debug)]
pub(super) struct Window {
    pub offset: i64,
    pub sizes: Vec<i64>,
    pub strides: Vec<i64>,
}

impl Window {
    /// All the lanes of a vector of this shape.
    pub fn whole(shape: &[i64]) -> Self {
        let strides = (0..shape.len()).map(|dim| shape[dim + 1..].iter().product()).collect();
        Self { offset: 0, sizes: shape.to_vec(), strides }
    }

    /// All the lanes of a value.
    pub fn of(b: &Builder, value: Value) -> Self {
        Self::whole(&sizes(b.ty(value)))
    }

    /// `len` lanes in a row.
    pub fn run(offset: i64, len: i64) -> Self {
        Self { offset, ..Self::whole(&[len]) }
    }

    /// This window's dimensions `dims`, in that order.
    pub fn select(&self, dims: &[usize]) -> Self {
        let pick = |list: &[i64]| dims.iter().map(|&dim| list[dim]).collect();
        Self { offset: self.offset, sizes: pick(&self.sizes), strides: pick(&self.strides) }
    }

    /// A window of `shape` in which this one's dimensions are `dims`, and repeat along the others.
    pub fn spread(&self, dims: impl IntoIterator<Item = usize>, shape: &[i64]) -> Self {
        let mut strides = vec![0; shape.len()];
        for (own, dim) in dims.into_iter().enumerate().filter(|&(own, _)| self.sizes[own] > 1) {
            strides[dim] = self.strides[own];
        }
        Self { offset: self.offset, sizes: shape.to_vec(), strides }
    }

    pub fn count(&self) -> i64 {
        self.sizes.iter().fold(1, |count, &size| count.saturating_mul(size))
    }

    /// The lanes, one by one.
    pub fn lanes(&self) -> Vec<i64> {
        self.sizes.iter().zip(&self.strides).fold(vec![self.offset], |lanes, (&size, &stride)| {
            lanes.into_iter().flat_map(|lane| (0..size).map(move |at| lane + at * stride)).collect()
        })
    }

    /// The lane at `position`.
    pub fn lane_at(&self, b: &mut Builder, position: &[Value]) -> Value {
        let strides = flat::indices(b, &self.strides);
        let lane = b.dot(position, &strides);
        b.binary_imm(Arith::AddI, lane, self.offset)
    }

    fn is_run(&self) -> bool {
        let dense = Self::whole(&self.sizes).strides;
        (0..dense.len()).all(|dim| self.sizes[dim] == 1 || self.strides[dim] == dense[dim])
    }

    /// Loops over the lanes. `body` gets each one's number in the window, and the lane plus `shift`.
    fn for_each(&self, b: &mut Builder, shift: Value, body: impl Fn(&mut Builder, Value, Value)) {
        let sizes = flat::indices(b, &self.sizes);
        b.nest(&sizes, &mut |b, position| {
            let number = Self::whole(&self.sizes).lane_at(b, position);
            let lane = self.lane_at(b, position);
            let lane = b.add(lane, shift);
            body(b, number, lane);
        });
    }

    /// These lanes of `source`, as a flat vector.
    pub fn take(&self, b: &mut Builder, source: Value) -> Value {
        let shift = b.index(0);
        self.take_shifted(b, source, shift)
    }

    /// As [`Self::take`], with `shift` added to the offset.
    pub fn take_shifted(&self, b: &mut Builder, source: Value, shift: Value) -> Value {
        let (source, count) = (flatten(b, source), self.count());
        if self.is_run() && count == lanes(b, source) {
            return source;
        }
        if let Some(lanes) = self.shuffled_lanes(b, source, shift) {
            return b.shuffle(source, source, lanes);
        }
        let memory = flat::spill(b, source);
        if self.is_run() {
            let start = b.binary_imm(Arith::AddI, shift, self.offset);
            return flat::load(b, memory, &[start], count);
        }
        let taken = flat::scratch(b, &flat::flat_type(b, source, count));
        self.for_each(b, shift, |b, number, lane| {
            let element = b.load_proven(memory, &[lane]);
            b.store_proven(element, taken, &[number]);
        });
        flat::reload(b, taken)
    }

    /// `dest` as a flat vector, with `value` in these lanes plus `shift`.
    pub fn put(&self, b: &mut Builder, value: Value, dest: Value, shift: Value) -> Value {
        let (value, dest) = (flatten(b, value), flatten(b, dest));
        if let Some(replaced) = self.shuffled_lanes(b, dest, shift) {
            let mut picks: Vec<_> = (0..lanes(b, dest)).collect();
            for (pick, lane) in (lanes(b, dest)..).zip(replaced) {
                picks[lane as usize] = pick;
            }
            return b.shuffle(dest, value, picks);
        }
        let memory = flat::copy_to_scratch(b, dest);
        if self.is_run() {
            let start = b.binary_imm(Arith::AddI, shift, self.offset);
            flat::store(b, value, memory, &[start]);
        } else {
            let source = flat::spill(b, value);
            self.for_each(b, shift, |b, number, lane| {
                let element = b.load_proven(source, &[number]);
                b.store_proven(element, memory, &[lane]);
            });
        }
        flat::reload(b, memory)
    }

    /// The lanes plus `shift`, if a shuffle can reach them in `vector`.
    fn shuffled_lanes(&self, b: &Builder, vector: Value, shift: Value) -> Option<Vec<i64>> {
        let (len, most) = (lanes(b, vector), most_lanes(b.ty(vector)));
        let shift = b.constant_int(shift).filter(|_| len.max(self.count()) <= most)?;
        let shifted = |lane: i64| lane.checked_add(shift).filter(|lane| (0..len).contains(lane));
        self.lanes().into_iter().map(shifted).collect()
    }
}

/// A scalar or a vector, repeated to fill `shape` as `vector.broadcast` does it. The result is flat.
pub(super) fn stretch(b: &mut Builder, value: Value, shape: &[i64]) -> Value {
    if !b.ty(value).is_vector() {
        return flat::splat(b, value, shape.iter().product());
    }
    let dims = shape.len() - b.ty(value).rank()..shape.len();
    Window::of(b, value).spread(dims, shape).take(b, value)
}
