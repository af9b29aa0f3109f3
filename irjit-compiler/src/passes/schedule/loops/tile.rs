//! Cuts both loops of a pair into strips, where no order has short strides for every access, as in
//! a transposition.

use super::interchange::{Pair, perfect_pair};
use crate::analysis::dependence::{Access, Loop};
use crate::passes::schedule::nest::{Stride, is_innermost};
use crate::prelude::*;

/// How many rows a tile writes to. Their cache lines and pages should stay at hand.
const ROWS: i64 = 512;
/// Stands for a stride that cannot be known before the loops.
const GUESSED_STRIDE: i64 = 256;

/// A tile is narrow, so that it reads a few long rows from end to end, as prefetchers like, or
/// short ones that stay in the cache.
pub(super) fn run(module: &mut Module, context: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let (outer, inner) = perfect_pair(b, op)?;
        if !is_innermost(b, inner.op)
            || [outer, inner].iter().any(|it| it.constant_step(b) != Some(1))
        {
            return None;
        }
        let pair = Pair::of(b, outer, inner)?;
        let crossing = pair.strides.iter().position(|it| *it == [Stride::Unit, Stride::Other])?;
        let bytes = b.ty(pair.accesses.list[crossing].memref).element().byte_size()?;
        let columns = context.machine.vector_bytes.checked_div(bytes.try_into().ok()?)?;
        if columns < 2 || !pair.can_swap(b) {
            return None;
        }
        let stride = stride_along(b, outer, inner, &pair.accesses.list[crossing]);
        let stride = b.binary_imm(Arith::MaxUI, stride, 1);
        // The elements of one row of a tile stay in the first-level cache, unless it is one register wide.
        let room = b.index(context.machine.caches.l1 / 3 / context.machine.vector_bytes);
        let registers = b.divide(Arith::DivUI, room, stride);
        let registers = b.binary_imm(Arith::MaxSI, registers, 1);
        let width = b.binary_imm(Arith::MulI, registers, columns);
        if b.constant_int(width).zip(inner.trips(b)).is_some_and(|(width, trips)| trips <= width) {
            return None;
        }
        let height = context.chooser.pick(ROWS, &[1, 3, 8]);
        context.remark(b.span, format!("tiled, {height} by {columns} or more"));
        for (access, strides) in pair.accesses.list.iter().zip(&pair.strides) {
            if access.writes && *strides == [Stride::Other, Stride::Unit] {
                super::prefetch::next_line(b, access);
            }
        }
        let rows = b.index(height);
        for_strips(b, outer, rows, |b| for_strips(b, inner, width, |b| b.append(op)));
        Some(Values::new())
    });
}

/// About how many elements `access` moves in a step of `inner`, as a value from before `outer`.
fn stride_along(b: &mut Builder, outer: Loop, inner: Loop, access: &Access) -> Value {
    let moves =
        access.indices.iter().flatten().position(|it| it.coefficient(inner.induction_var) != 0);
    match moves.filter(|_| outer.is_invariant(b, access.memref)) {
        Some(dim) => b.strides(access.memref)[dim],
        None => b.index(GUESSED_STRIDE),
    }
}

/// Appends a loop over strips of the range of `counted`, which from then on runs over one strip.
fn for_strips(b: &mut Builder, counted: Loop, size: Value, body: impl FnOnce(&mut Builder)) {
    let range = [counted.lower, counted.upper, size];
    b.for_op(range, &[], |b, start, _| {
        let left = b.sub(counted.upper, start);
        let length = b.binary(Arith::MinUI, left, size);
        let end = b.add(start, length);
        counted.set_bounds(b, [start, end]);
        body(b);
        Values::new()
    });
}
