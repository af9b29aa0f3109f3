//! Unrolls the very short loops inside others, such as those over a window, so that the loop around
//! them is the innermost.

use crate::passes::schedule::nest::{is_innermost, is_loop, open_loop};
use crate::prelude::*;

const MOST_TRIPS: i64 = 7;
/// The most ops that one loop may become.
const MOST_OPS: usize = 256;

pub(super) fn run(module: &mut Module, context: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let counted = open_loop(b, op)?;
        let (lower, upper) = (b.constant_int(counted.lower)?, b.constant_int(counted.upper)?);
        let step = counted.constant_step(b)?;
        let trips = AffineOp::CeilDiv.apply(upper.checked_sub(lower)?, step)?;
        if !(1..=MOST_TRIPS).contains(&trips)
            || b.walk(op).nth(MOST_OPS / trips as usize).is_some()
            || !is_innermost(b, op)
            || !b.ancestors(op).skip(1).any(|outer| is_loop(&b[outer]))
        {
            return None;
        }
        context.remark(b.span, format!("unrolled: it runs {trips} times"));
        Some((0..trips).fold(counted.inits(b), |mut args, trip| {
            args.insert(0, b.index(lower + trip * step));
            b.copy_body(counted.body, &args)
        }))
    });
}
