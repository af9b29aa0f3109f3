//! Unrolls the very short loops inside others, such as those over a window, so that the loop around
//! them is the innermost.

use crate::analysis::dependence::Loop;
use crate::analysis::linear::Linear;
use crate::analysis::loops::{is_innermost, is_loop};
use crate::analysis::uses::Uses;
use crate::build::LONGEST_SHORT_STRIDE;
use crate::passes::schedule::nest::open_loop;
use crate::passes::schedule::reduction::{Combiner, Reduction};
use crate::prelude::*;

/// The most iterations of a loop that is unrolled.
pub(crate) const MOST_TRIPS: i64 = 7;
/// The same for a loop over a window, which would otherwise be vectorised in place of the row.
pub(crate) const WIDEST_WINDOW: i64 = 16;
/// The most ops that one loop may become.
const MOST_OPS: usize = 256;

pub(super) fn run(module: &mut Module, context: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let counted = open_loop(b, op)?;
        let (lower, upper) = (b.constant_int(counted.lower)?, b.constant_int(counted.upper)?);
        let step = counted.constant_step(b)?;
        let trips = AffineOp::CeilDiv.apply(upper.checked_sub(lower)?, step)?;
        if !(1..=WIDEST_WINDOW).contains(&trips)
            || b.walk(op).nth(MOST_OPS / trips as usize).is_some()
            || !is_innermost(b, op)
            || !b.ancestors(op).skip(1).any(|outer| is_loop(&b[outer]))
            || trips > MOST_TRIPS && !is_window(b, counted)
        {
            return None;
        }
        context.remark(b.span, format!("unrolled: it runs {trips} times"));
        // A sum that starts from zero may fit in narrower lanes than the one that it is added to.
        let (inits, sums) = (counted.inits(b), integer_sums(b, op));
        let mut carried = inits.clone();
        for &at in &sums {
            carried[at] = b.int(0, &b.ty(inits[at]).clone());
        }
        for trip in 0..trips {
            carried.insert(0, b.index(lower + trip * step));
            carried = b.copy_body(counted.body, &carried);
        }
        for &at in &sums {
            carried[at] = b.add(inits[at], carried[at]);
        }
        Some(carried)
    });
}

/// The positions of the integers that the loop `op` carries, and only adds to.
fn integer_sums(module: &Module, op: Op) -> Vec<usize> {
    let (view, uses) = (scf::For::of(module, op), Uses::within(module, op));
    let is_sum = |&at: &usize| {
        Reduction::at(module, &uses, &view, at)
            .is_some_and(|it| it.combiner == Combiner::of(Arith::AddI))
    };
    (0..view.carried.len()).filter(is_sum).collect()
}

/// Whether a loop reduces, and its induction variable is added to that of a loop around it. If that
/// one takes long steps, it goes over blocks, and no window slides.
pub(super) fn is_window(module: &Module, counted: Loop) -> bool {
    let around = || module.ancestors(counted.op).skip(1).filter_map(|it| Loop::of(module, it));
    let slides = |op: Op| {
        let sum = Linear::of(module, module[op].result());
        sum.coefficient(counted.induction_var) != 0
            && around().any(|it| {
                (1..=LONGEST_SHORT_STRIDE)
                    .contains(&sum.coefficient(it.induction_var).saturating_abs())
            })
    };
    let is_sum = |&op: &Op| module[op].is(Arith::AddI) || module[op].is(Arith::SubI);
    !counted.inits(module).is_empty() && module.walk(counted.op).filter(is_sum).any(slides)
}
