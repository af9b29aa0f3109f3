//! Ways through a group of loops: as a nest, in tiles, or by one flat counter.

use super::emit::Emit;
pub(super) use crate::passes::schedule::contraction::problem::Each;
use crate::passes::schedule::contraction::problem::Loop;
use crate::prelude::*;

pub(super) fn steps(b: &mut Builder, loops: &[Loop]) -> Value {
    b.product(&loops.iter().map(|it| it.size).collect::<Vec<_>>())
}

/// The offsets after `count` steps of a loop.
pub(super) fn advanced(b: &mut Builder, offsets: Each, count: Value, each: &Loop) -> Each {
    std::array::from_fn(|it| b.advance(offsets[it], count, each.strides[it]))
}

/// The pointers after `count` steps of a loop.
pub(super) fn stepped(b: &mut Builder, pointers: Each, count: Value, each: &Loop) -> Each {
    let offsets = each.strides.map(|stride| b.mul(count, stride));
    moved(b, pointers, offsets)
}

pub(super) fn moved(b: &mut Builder, pointers: Each, offsets: Each) -> Each {
    std::array::from_fn(|it| b.pointer(pointers[it], offsets[it]))
}

/// The offsets of the iteration numbered `flat`, which must exist.
pub(super) fn offsets_of(b: &mut Builder, loops: &[Loop], mut flat: Value) -> Each {
    let mut offsets = [b.index(0); _];
    let Some((outermost, inner)) = loops.split_first() else { return offsets };
    for each in inner.iter().rev() {
        let count = b.divide(Arith::RemUI, flat, each.size);
        flat = b.divide(Arith::DivUI, flat, each.size);
        offsets = advanced(b, offsets, count, each);
    }
    advanced(b, offsets, flat, outermost)
}

/// The body of a nest: it gets the offsets and the carried values, and gives the next ones.
pub(super) type Step<'s> = dyn FnMut(&mut Builder, Each, &[Value]) -> Values + 's;

/// Runs through `loops` in order. The innermost are unrolled, if they are short enough.
pub(super) fn nest(
    b: &mut Builder,
    loops: &[Loop],
    offsets: Each,
    carried: &[Value],
    body: &mut Step,
) -> Values {
    const UNROLLED: i64 = 4;
    let Some((each, inner)) = loops.split_first() else { return body(b, offsets, carried) };
    let mut round = |b: &mut Builder, count, carried: &[Value]| {
        let offsets = advanced(b, offsets, count, each);
        nest(b, inner, offsets, carried, body)
    };
    match each.extent(b) {
        Some(size @ ..=UNROLLED) if inner.is_empty() => {
            (0..size).fold(carried.into(), |carried, count| {
                let count = b.index(count);
                round(b, count, &carried)
            })
        }
        _ => {
            let range = b.up_to(each.size, 1);
            b.fold(range, carried, round)
        }
    }
}

/// Covers `0..size` with tiles of the first of `widths`, then of the next, down to the last, which
/// must be 1. What the first leaves of a known size is one tile. `body` gets a start and a width.
pub(super) fn tiles(
    b: &mut Builder,
    size: Value,
    widths: &[i64],
    body: &mut dyn FnMut(&mut Builder, Value, i64),
) {
    let mut widths = widths.to_vec();
    if let Some(size) = b.constant_int(size) {
        widths = vec![widths[0], (size % widths[0]).max(1)];
    }
    widths.dedup();
    let mut begin = b.index(0);
    for width in widths {
        let (step, left) = (b.index(width), b.sub(size, begin));
        let count = b.divide(Arith::DivUI, left, step);
        let end = b.advance(begin, count, step);
        b.each([begin, end, step], |b, start| body(b, start, width));
        begin = end;
    }
}

/// `count` iterations of a group of loops, from the one numbered `first` on.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'l> {
    /// There is at least one.
    pub loops: &'l [Loop],
    pub first: Value,
    pub count: Value,
}

impl Stretch<'_> {
    pub fn innermost(&self) -> Loop {
        self.loops[self.loops.len() - 1]
    }

    /// Gives `body` each run of the innermost loop: its place in the stretch, its length, and the
    /// offsets of its first iteration.
    pub fn runs(&self, b: &mut Builder, body: impl FnOnce(&mut Builder, Value, Value, Each)) {
        let (inner, outer) = (self.innermost(), &self.loops[..self.loops.len() - 1]);
        if outer.is_empty() {
            let (zero, offsets) = (b.index(0), offsets_of(b, self.loops, self.first));
            return body(b, zero, self.count, offsets);
        }
        let (end, size) = (b.add(self.first, self.count), b.max_imm(inner.size, 1));
        let range = [b.divide(Arith::DivUI, self.first, size), b.div_up(end, size), b.index(1)];
        b.each(range, |b, run| {
            let start = b.mul(run, size);
            let next = b.add(start, size);
            let (from, to) = (b.max(start, self.first), b.min(next, end));
            let (base, skipped) = (offsets_of(b, outer, run), b.sub(from, start));
            let offsets = advanced(b, base, skipped, &inner);
            let (place, length) = (b.sub(from, self.first), b.sub(to, from));
            body(b, place, length, offsets);
        });
    }

    /// The offsets of one operand, for a stretch of at most `capacity` iterations.
    pub fn offsets(&self, b: &mut Builder, operand: usize, capacity: i64) -> Offsets {
        let stride = self.innermost().strides[operand];
        if self.loops.len() == 1 {
            return Offsets { stride, starts: Starts::Even(b.mul(self.first, stride)) };
        }
        let size = b.index(capacity);
        let [offsets, left] = [(); 2].map(|()| b.scratch(size, &Type::Index));
        self.runs(b, |b, place, length, start| {
            let range = b.up_to(length, 1);
            b.each(range, |b, step| {
                let (at, offset) = (b.add(place, step), b.advance(start[operand], step, stride));
                let remaining = b.sub(length, step);
                b.write(offset, offsets, at);
                b.write(remaining, left, at);
            });
        });
        Offsets { stride, starts: Starts::Listed { offsets, left } }
    }
}

/// Where an operand's element lies in each iteration of a [`Stretch`].
#[derive(Clone, Copy)]
pub(super) struct Offsets {
    /// Of the innermost loop.
    pub stride: Value,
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

    /// Whether a stretch of `count` iterations has `length` elements side by side from `place` on.
    pub fn is_dense(&self, b: &mut Builder, place: Value, length: i64, count: Value) -> Value {
        let left = match self.starts {
            Starts::Even(_) => b.sub(count, place),
            Starts::Listed { left, .. } => b.read(left, place, 1),
        };
        let is_unit = b.cmp_imm(IntPredicate::Eq, self.stride, 1);
        let is_long = b.cmp_imm(IntPredicate::Sge, left, length);
        b.and(is_unit, is_long)
    }
}
