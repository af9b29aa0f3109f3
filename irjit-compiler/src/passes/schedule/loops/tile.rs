//! Cuts both loops of a pair into strips, where no order has short strides for every access, as in
//! a transposition.

use super::interchange::{Pair, perfect_pair};
use crate::analysis::dependence::Loop;
use crate::passes::schedule::nest::{Stride, is_innermost};
use crate::prelude::*;

/// Along a longer side, a tile would cross more pages than the CPU keeps at hand.
const LONGEST_SIDE: i64 = 256;

/// A tile is square, and what it reads and writes stays in the second-level cache.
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
        let bytes = b.ty(pair.accesses.list[crossing].memref).element().byte_size()? as i64;
        let elements = context.machine.l2_share().checked_div(2 * bytes)?;
        let side = LONGEST_SIDE.min(1 << elements.isqrt().checked_ilog2()?);
        if bytes >= context.machine.vector_bytes
            || inner.trips(b).is_some_and(|trips| trips <= side)
            || !pair.can_swap(b)
        {
            return None;
        }
        let height = context.chooser.pick(side, &[1, 3, 8]);
        context.remark(b.span, format!("tiled, {height} by {side}"));
        let (rows, columns) = (b.index(height), b.index(side));
        for_strips(b, outer, rows, |b| for_strips(b, inner, columns, |b| b.append(op)));
        Some(Values::new())
    });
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
