//! Cuts both loops of a pair into strips, where no order has short strides for every access, as in
//! a transposition.

use super::interchange::{Pair, perfect_pair};
use super::staging::Staging;
use crate::analysis::loops::is_innermost;
use crate::passes::schedule::nest::Stride;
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
        let tiled = |b: &mut Builder, rows, columns| {
            b.strips(rows, height, |b, rows| {
                b.strips(columns, side, |b, columns| {
                    outer.set_bounds(b, rows);
                    inner.set_bounds(b, columns);
                    b.append(op);
                });
            });
        };
        match Staging::of(b, context, [outer, inner], &pair) {
            Some(staging) => {
                context.remark(b.span, "where it outgrows the caches, its stores go past them");
                staging.build(b, context, tiled);
            }
            None => tiled(b, [outer.lower, outer.upper], [inner.lower, inner.upper]),
        }
        Some(Values::new())
    });
}
