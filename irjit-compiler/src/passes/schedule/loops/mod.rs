//! Loop nests are reordered, vectorised and shared among threads.
//!
//! The first passes bring nests into a form that shows their dependences. Then `planner` chooses each
//! loop's final form, and `apply` gives it that. Each element sees the same operations in the same
//! order as before, unless their flags allow another.

mod apply;
mod channels;
mod conditionals;
mod forward_stores;
mod histogram;
mod interchange;
mod jam;
mod join;
mod peel;
mod planner;
mod prefetch;
mod promote;
mod recurrence;
mod reverse;
mod share;
mod shared_loads;
mod sink;
mod ssa;
mod staging;
mod stencil;
mod tile;
mod unroll;
mod unused;
mod version;
mod work;

use crate::passes::simplify::SIMPLIFY;
use crate::prelude::*;
pub(super) use share::Shareable;
pub(super) use unroll::{MOST_TRIPS, WIDEST_WINDOW};

pub(super) const FOLD_SLICES: Pass = Pass::optimising("fold-slices", stencil::slices::run);

/// Shows the accumulators that a source keeps in local memory to whoever looks for contractions.
pub(crate) const SCALARS: &[Pass] =
    &[Pass::optimising("promote-accumulators", |module, context| {
        let edits = module.edits();
        promote::scalars(module, context);
        if module.edits() != edits {
            unused::run(module, context);
        }
    })];

pub(crate) const PASSES: &[Pass] = &[
    Pass::optimising("promote-scalars", promote::scalars),
    Pass::optimising("fuse-rows", stencil::pipeline::run),
    Pass::optimising("tile-time-steps", stencil::time_steps::run),
    Pass::optimising("split-borders", stencil::borders::run),
    SIMPLIFY,
    Pass::optimising("join-loops", join::run),
    Pass::optimising("unroll", unroll::run),
    Pass::optimising("sink-stores", sink::run).on(|op| op == Scf::If.into()),
    Pass::optimising("drop-unused-results", unused::run),
    SIMPLIFY,
    Pass::optimising("version-channels", channels::run),
    Pass::optimising("version-loops", version::run),
    Pass::optimising("reverse", reverse::run),
    Pass::optimising("interchange", interchange::run),
    Pass::optimising("tile", tile::run),
    Pass::optimising("peel", peel::run),
    Pass::optimising("promote-elements", promote::elements),
    Pass::optimising("forward-stores", forward_stores::run),
    Pass::optimising("share-loads", shared_loads::run),
    Pass::optimising("promote-recurrences", recurrence::run),
    Pass::optimising("convert-conditionals", conditionals::run).on(|op| op == Scf::For.into()),
    Pass::optimising("drop-unused-results", unused::run),
    SIMPLIFY,
    Pass::optimising("privatise-histograms", histogram::run),
    Pass::optimising("prefetch", prefetch::rows),
    Pass::optimising("schedule-loops", apply::run),
];
