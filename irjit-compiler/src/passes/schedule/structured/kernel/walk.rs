//! Ways through a group of axes: as a nest, in tiles, or by one flat index.
//!
//! Offsets and pointers come in lists, with one for each operand.

use crate::build::Lanes;
use crate::machine::Machine;
use crate::passes::schedule::structured::space::{Axis, Space, volume};
use crate::prelude::*;

/// The most iterations of the innermost axes that are unrolled, as those of a 3x3 window are.
const UNROLLED: i64 = 9;

pub(super) fn steps(b: &mut Builder, axes: &[Axis]) -> Value {
    b.product(&Values::from_iter(axes.iter().map(|it| it.size)))
}

pub(super) fn no_offsets(b: &mut Builder, operands: usize) -> Values {
    smallvec![b.index(0); operands]
}

/// The offsets after `count` steps along an axis.
pub(super) fn advanced(b: &mut Builder, offsets: &[Value], count: Value, axis: &Axis) -> Values {
    offsets.iter().zip(&axis.strides).map(|(&it, &stride)| b.advance(it, count, stride)).collect()
}

/// The pointers after `count` steps along an axis.
pub(super) fn stepped(b: &mut Builder, pointers: &[Value], count: Value, axis: &Axis) -> Values {
    let offsets: Values = axis.strides.iter().map(|&stride| b.mul(count, stride)).collect();
    moved(b, pointers, &offsets)
}

pub(super) fn moved(b: &mut Builder, pointers: &[Value], offsets: &[Value]) -> Values {
    pointers.iter().zip(offsets).map(|(&pointer, &offset)| b.pointer(pointer, offset)).collect()
}

/// The pointers in the iteration of `axes` numbered `flat`, which must exist.
pub(super) fn located(b: &mut Builder, pointers: &[Value], axes: &[Axis], flat: Value) -> Values {
    let offsets = offsets_of(b, pointers.len(), axes, flat);
    moved(b, pointers, &offsets)
}

fn offsets_of(b: &mut Builder, operands: usize, axes: &[Axis], mut flat: Value) -> Values {
    let mut offsets = no_offsets(b, operands);
    let Some((outermost, inner)) = axes.split_first() else { return offsets };
    for axis in inner.iter().rev() {
        let count = b.divide(Arith::RemUI, flat, axis.size);
        flat = b.divide(Arith::DivUI, flat, axis.size);
        offsets = advanced(b, &offsets, count, axis);
    }
    advanced(b, &offsets, flat, outermost)
}

/// The body of a nest: it gets the offsets and the carried values, and gives the next ones.
pub(super) type Body<'s> = dyn FnMut(&mut Builder, &[Value], &[Value]) -> Values + 's;

/// Runs through `axes` in order. With `unrolls`, the innermost are unrolled if they are short.
pub(super) fn nest(
    b: &mut Builder,
    axes: &[Axis],
    unrolls: bool,
    offsets: &[Value],
    carried: &[Value],
    body: &mut Body,
) -> Values {
    let Some((axis, inner)) = axes.split_first() else { return body(b, offsets, carried) };
    let is_unrolled = unrolls && volume(b, axes).is_some_and(|it| it <= UNROLLED);
    let mut round = |b: &mut Builder, count, carried: &[Value]| {
        let offsets = advanced(b, offsets, count, axis);
        nest(b, inner, unrolls, &offsets, carried, body)
    };
    match axis.extent(b).filter(|_| is_unrolled) {
        Some(size) => (0..size).fold(carried.into(), |carried, count| {
            let count = b.index(count);
            round(b, count, &carried)
        }),
        None => {
            let range = b.up_to(axis.size, 1);
            b.scheduled_loop(range, carried, round)
        }
    }
}

/// Whether vectors along `axis` can be masked for each of `operands`.
pub(super) fn can_mask(
    module: &Module,
    machine: &Machine,
    space: &Space,
    axis: &Axis,
    operands: &[usize],
) -> bool {
    let moved = || operands.iter().filter(|&&it| axis.moves(module, it));
    machine.narrowest_masked.is_some()
        && axis.moves_at_most(module, operands, crate::build::LONGEST_SHORT_STRIDE)
        && moved().all(|&it| machine.can_mask(space.element(module, it)))
}

/// The iterations of one tile along an axis.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub length: i64,
    /// How many of those exist, unless all do. It is positive, and may be more than the length.
    count: Option<Value>,
    masks: bool,
}

impl Span {
    /// Where each register of at most `lanes` elements starts, and which of its lanes take part.
    pub fn registers(self, b: &mut Builder, lanes: i64, element: &Type) -> Vec<(i64, Lanes)> {
        let register = |first: i64| {
            let length = lanes.min(self.length - first);
            let (count, width) = match self.count {
                Some(count) => (count, length),
                None if self.masks => (b.index(length), (length as u64).next_power_of_two() as i64),
                None => return (first, Lanes::all(length)),
            };
            (first, b.first_lanes(count, width, element))
        };
        (0..self.length).step_by(lanes as usize).map(register).collect()
    }
}

/// Covers `0..size` with tiles of the length `most`, and then of `least`, which is one register. The
/// rest is one such tile under a mask if there are `masks`, and else runs one by one. What `most`
/// leaves of a known size is one tile. `body` gets each tile with its start.
pub(super) fn tiles(
    b: &mut Builder,
    size: Value,
    [most, least]: [i64; 2],
    masks: bool,
    body: &mut dyn FnMut(&mut Builder, Value, Span),
) {
    let (known, masks) = (b.constant_int(size), masks && least > 1);
    let mut lengths = match known {
        Some(size) => vec![most, (size % most).max(1)],
        None if masks => vec![most],
        None => vec![most, least, 1],
    };
    lengths.dedup();
    let mut begin = b.index(0);
    for length in lengths {
        let (step, left) = (b.index(length), b.sub(size, begin));
        let covered = b.round_down(left, length);
        let end = b.add(begin, covered);
        b.each([begin, end, step], |b, start| body(b, start, Span { length, count: None, masks }));
        begin = end;
    }
    if masks && known.is_none() {
        let range = [begin, size, b.index(least)];
        b.each(range, |b, start| {
            let count = Some(b.sub(size, start));
            body(b, start, Span { length: least, count, masks });
        });
    }
}

/// `count` iterations of a group of axes, from the one numbered `first` on.
#[derive(Clone, Copy)]
pub(super) struct Slice<'a> {
    /// There is at least one.
    pub axes: &'a [Axis],
    pub first: Value,
    pub count: Value,
}

/// The iterations of a [`Slice`] that differ only in its innermost axis.
pub(super) struct Run {
    /// The number of the first in the slice, and along that axis.
    pub place: Value,
    pub start: Value,
    pub length: Value,
    /// Those of the first.
    pub offsets: Values,
}

impl<'a> Slice<'a> {
    /// All of one axis.
    pub fn whole(b: &mut Builder, axis: &'a Axis) -> Self {
        Self { axes: std::slice::from_ref(axis), first: b.index(0), count: axis.size }
    }

    /// At most `most` of the `size` iterations of `axes`.
    pub fn at_most(
        b: &mut Builder,
        axes: &'a [Axis],
        first: Value,
        most: Value,
        size: Value,
    ) -> Self {
        let left = b.sub(size, first);
        Self { axes, first, count: b.min(left, most) }
    }

    pub fn innermost(&self) -> &'a Axis {
        &self.axes[self.axes.len() - 1]
    }

    /// Whether each iteration moves `operand` as far as a step of the innermost axis does.
    pub fn is_even(&self, operand: usize) -> bool {
        self.axes[..self.axes.len() - 1].iter().all(|it| it.continues[operand])
    }

    /// Gives `body` each run. With `operands`, only their offsets are right, and runs may be longer.
    pub fn runs(
        &self,
        b: &mut Builder,
        operands: Option<&[usize]>,
        body: impl FnOnce(&mut Builder, Run),
    ) {
        let (inner, outer) = (self.innermost(), &self.axes[..self.axes.len() - 1]);
        let count = inner.strides.len();
        if outer.is_empty() || operands.is_some_and(|all| all.iter().all(|&it| self.is_even(it))) {
            let offsets = offsets_of(b, count, std::slice::from_ref(inner), self.first);
            let place = b.index(0);
            return body(b, Run { place, start: self.first, length: self.count, offsets });
        }
        let (end, size) = (b.add(self.first, self.count), b.max_imm(inner.size, 1));
        let range = [b.divide(Arith::DivUI, self.first, size), b.div_up(end, size), b.index(1)];
        b.each(range, |b, run| {
            let begin = b.mul(run, size);
            let next = b.add(begin, size);
            let (from, to) = (b.max(begin, self.first), b.min(next, end));
            let (base, start) = (offsets_of(b, count, outer, run), b.sub(from, begin));
            let offsets = advanced(b, &base, start, inner);
            let (place, length) = (b.sub(from, self.first), b.sub(to, from));
            body(b, Run { place, start, length, offsets });
        });
    }

    /// The offsets of one operand, for a slice of at most `capacity` iterations.
    pub fn offsets(&self, b: &mut Builder, operand: usize, capacity: i64) -> Offsets {
        let stride = self.innermost().strides[operand];
        if self.is_even(operand) {
            return Offsets { stride, starts: Starts::Even(b.mul(self.first, stride)) };
        }
        let size = b.index(capacity);
        let [offsets, left] = [(); 2].map(|()| b.scratch(size, &Type::Index));
        self.runs(b, None, |b, run| {
            let range = b.up_to(run.length, 1);
            b.each(range, |b, step| {
                let at = b.add(run.place, step);
                let offset = b.advance(run.offsets[operand], step, stride);
                let remaining = b.sub(run.length, step);
                b.write(offset, offsets, at);
                b.write(remaining, left, at);
            });
        });
        Offsets { stride, starts: Starts::Listed { offsets, left } }
    }
}

/// Where an operand's element lies in each iteration of a [`Slice`].
#[derive(Clone, Copy)]
pub(super) struct Offsets {
    /// Of the innermost axis.
    stride: Value,
    starts: Starts,
}

#[derive(Clone, Copy)]
enum Starts {
    /// The first offset.
    Even(Value),
    /// Tables of each offset, and of how many iterations its run has from there on.
    Listed { offsets: Value, left: Value },
}

impl Offsets {
    pub fn even(b: &mut Builder, stride: i64) -> Self {
        Self { stride: b.index(stride), starts: Starts::Even(b.index(0)) }
    }

    pub fn at(&self, b: &mut Builder, place: Value) -> Value {
        match self.starts {
            Starts::Even(first) => b.advance(first, place, self.stride),
            Starts::Listed { offsets, .. } => b.read(offsets, place, 1),
        }
    }

    /// The first offset and the step to the next, unless they come from a table.
    pub fn progression(&self) -> Option<[Value; 2]> {
        match self.starts {
            Starts::Even(first) => Some([first, self.stride]),
            Starts::Listed { .. } => None,
        }
    }

    /// Whether the elements of a run lie side by side, or are all one.
    pub fn has_dense_runs(&self, b: &mut Builder) -> Value {
        let wanted = self.dense_stride(b);
        b.cmp(IntPredicate::Eq, self.stride, wanted)
    }

    /// The stride of a dense run.
    pub fn dense_stride(&self, b: &mut Builder) -> Value {
        b.index((b.constant_int(self.stride) != Some(0)).into())
    }

    /// Whether a slice of `count` iterations has a dense run of `length` from `place` on.
    pub fn is_dense(&self, b: &mut Builder, place: Value, length: i64, count: Value) -> Value {
        let left = match self.starts {
            Starts::Even(_) => b.sub(count, place),
            Starts::Listed { left, .. } => b.read(left, place, 1),
        };
        let (is_dense, is_long) =
            (self.has_dense_runs(b), b.cmp_imm(IntPredicate::Sge, left, length));
        b.and(is_dense, is_long)
    }
}
