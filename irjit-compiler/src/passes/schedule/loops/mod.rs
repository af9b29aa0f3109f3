//! Loop nests are reordered, vectorised and shared among threads.
//!
//! The first passes bring nests into a form that shows their dependences, and `schedule` then gives
//! each loop its final form. Each element sees the same operations in the same order as before,
//! unless their flags allow another. Plain inner loops are left for LLVM to vectorise.

mod interchange;
mod jam;
mod lanes;
mod nest;
mod plan;
mod prefetch;
mod promote;
mod registers;
mod schedule;
mod separate;
mod split;
mod threads;
mod unroll;
mod unused;

use crate::pass::Pass;
use crate::passes::simplify::SIMPLIFY;

pub(crate) const PASSES: &[Pass] = &[
    Pass::optimising("promote-scalars", promote::scalars),
    Pass::optimising("unroll", unroll::run),
    Pass::optimising("drop-unused-results", unused::run),
    SIMPLIFY,
    Pass::optimising("separate", separate::run),
    Pass::optimising("interchange", interchange::run),
    Pass::optimising("tile", interchange::tile),
    Pass::optimising("split", split::run),
    Pass::optimising("promote", promote::elements),
    SIMPLIFY,
    Pass::optimising("prefetch", prefetch::rows),
    Pass::optimising("schedule", schedule::run),
];
