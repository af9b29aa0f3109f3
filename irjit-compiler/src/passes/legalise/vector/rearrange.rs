//! Ops that make vectors or move their lanes about.

use super::flat::{self, flatten, lanes, most_lanes};
use super::window::{Window, stretch};
use crate::prelude::*;
use irjit_ir::dialects::vector::{POISON_POSITION, sizes};

pub(super) fn broadcast(b: &mut Builder, op: &Operation) -> Value {
    let shape = sizes(b.ty(op.result()));
    stretch(b, vector::Broadcast::of(b, op).source, &shape)
}

pub(super) fn mask(b: &mut Builder, op: &Operation) -> Value {
    let mut shape = sizes(b.ty(op.result()));
    shape.resize(shape.len().max(1), 1);
    let bounds = match vector::ConstantMask::cast(b, op) {
        Some(mask) => flat::indices(b, &mask.sizes).to_vec(),
        None => op.operands.to_vec(),
    };
    let mut mask = b.int(-1, &Type::vector(&[lanes(b, op.result())], Type::I1));
    for (dim, (bound, &size)) in bounds.into_iter().zip(&shape).enumerate() {
        let below = lanes_below(b, bound, size);
        let below = Window::whole(&[size]).spread([dim], &shape).take(b, below);
        mask = if dim == 0 { below } else { b.and(mask, below) };
    }
    mask
}

/// Which of `len` lanes have a number below `bound`. Narrow lanes make the comparison cheaper.
pub(super) fn lanes_below(b: &mut Builder, bound: Value, len: i64) -> Value {
    let bound = b.binary_imm(Arith::MaxSI, bound, 0);
    let bound = b.binary_imm(Arith::MinSI, bound, len);
    let bound = b.resize_int(bound, &Type::I32, true);
    let numbers = flat::step(b, len);
    let numbers = b.resize_int(numbers, &Type::vector(&[len], Type::I32), true);
    flat::compare(b, IntPredicate::Slt, numbers, bound)
}

pub(super) fn from_elements(b: &mut Builder, op: &Operation) -> Value {
    let ty = b.ty(op.result()).clone();
    if flat::is_big(&ty) {
        let memory = flat::scratch(b, &ty);
        for (lane, &element) in (0..).zip(&op.operands) {
            let lane = b.index(lane);
            b.store_proven(element, memory, &[lane]);
        }
        return flat::reload(b, memory);
    }
    let elements = &op.operands;
    let first = flat::splat(b, elements[0], elements.len() as i64);
    (1..).zip(&elements[1..]).fold(first, |vector, (lane, &element)| {
        flat::insert(b, element, vector, Mixed::Static(lane))
    })
}

pub(super) fn to_elements(b: &mut Builder, op: &Operation) -> Values {
    let source = flatten(b, vector::Unary::of(b, op).source);
    (0..lanes(b, source)).map(|lane| b.lane(source, lane)).collect()
}

/// The first lane of the part of `vector` at `position`, which is checked.
fn first_lane(b: &mut Builder, vector: Value, position: &[Mixed]) -> Value {
    let window = Window::of(b, vector);
    let mut indices = Vec::new();
    for (dim, &entry) in position.iter().enumerate() {
        let index =
            if entry == Mixed::Static(POISON_POSITION) { b.index(0) } else { b.mixed(entry) };
        let size = b.index(window.sizes[dim]);
        b.check_index(index, dim, size);
        indices.push(index);
    }
    window.lane_at(b, &indices)
}

/// `lane` as a position in `vector`. One that is out of range stands behind a check that fails.
fn lane_of(b: &Builder, vector: Value, lane: Value) -> Mixed {
    match b.constant_int(lane) {
        Some(lane) => Mixed::Static(lane.clamp(0, lanes(b, vector) - 1)),
        None => Mixed::Dynamic(lane),
    }
}

pub(super) fn extract(b: &mut Builder, op: &Operation) -> Value {
    let vector::Extract { source, position } = vector::Extract::of(b, op);
    let start = first_lane(b, source, &position);
    if b.ty(op.result()).is_vector() {
        return Window::run(0, lanes(b, op.result())).take_shifted(b, source, start);
    }
    let source = flatten(b, source);
    let lane = lane_of(b, source, start);
    b.lane_at(source, lane)
}

pub(super) fn insert(b: &mut Builder, op: &Operation) -> Value {
    let vector::Insert { value, dest, position } = vector::Insert::of(b, op);
    let start = first_lane(b, dest, &position);
    if b.ty(value).is_vector() {
        return Window::run(0, lanes(b, value)).put(b, value, dest, start);
    }
    let dest = flatten(b, dest);
    flat::insert(b, value, dest, lane_of(b, dest, start))
}

/// Where `offsets` put `part` in `whole`.
fn slice(b: &Builder, offsets: &[i64], part: Value, whole: Value) -> Window {
    let (sizes, mut strides) = (sizes(b.ty(part)), Window::of(b, whole).strides);
    let offset = offsets.iter().zip(&strides).map(|(at, by)| at * by).sum();
    strides.drain(..strides.len() - sizes.len());
    Window { offset, sizes, strides }
}

pub(super) fn extract_slice(b: &mut Builder, op: &Operation) -> Value {
    let vector::ExtractStridedSlice { source, offsets } = OpView::of(b, op);
    slice(b, &offsets, op.result(), source).take(b, source)
}

pub(super) fn insert_slice(b: &mut Builder, op: &Operation) -> Value {
    let vector::InsertStridedSlice { value, dest, offsets } = OpView::of(b, op);
    let shift = b.index(0);
    slice(b, &offsets, value, dest).put(b, value, dest, shift)
}

pub(super) fn shuffle(b: &mut Builder, op: &Operation) -> Value {
    let vector::Shuffle { first, second, mask: picks } = vector::Shuffle::of(b, op);
    let [first, second] = [first, second].map(|it| flatten(b, it));
    let total = lanes(b, op.result());
    let len = total / picks.len() as i64;
    let starts = picks.iter().map(|pick| pick.max(&0) * len);
    if total.max(lanes(b, first)).max(lanes(b, second)) <= most_lanes(b.ty(first)) {
        return b.shuffle(first, second, starts.flat_map(|start| start..start + len));
    }
    let (border, sources) = (lanes(b, first), [first, second].map(|it| flat::spill(b, it)));
    let row = |start| {
        let (source, start) = if start < border { (0, start) } else { (1, start - border) };
        let start = b.index(start);
        flat::load(b, sources[source], &[start], len)
    };
    let rows: Vec<_> = starts.map(row).collect();
    flat::concat(b, &rows)
}

pub(super) fn interleave(b: &mut Builder, op: &Operation) -> Value {
    let vector::Interleave { lhs, rhs } = vector::Interleave::of(b, op);
    let parts = [lhs, rhs].map(|it| flatten(b, it));
    let both = flat::concat(b, &parts);
    Window::whole(&[2, lanes(b, parts[0])]).select(&[1, 0]).take(b, both)
}

pub(super) fn deinterleave(b: &mut Builder, op: &Operation) -> Values {
    let even = Window::whole(&[lanes(b, op.result()), 2]).select(&[0]);
    let odd = Window { offset: 1, ..even.clone() };
    let source = vector::Unary::of(b, op).source;
    smallvec![even.take(b, source), odd.take(b, source)]
}

pub(super) fn transpose(b: &mut Builder, op: &Operation) -> Value {
    let vector::Transpose { source, permutation } = vector::Transpose::of(b, op);
    Window::of(b, source).select(&permutation).take(b, source)
}
