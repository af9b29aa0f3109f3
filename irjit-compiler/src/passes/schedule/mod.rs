//! Schedule: structured ops and loop nests are tiled, fused, vectorised and threaded.
//!
//! `canonical` leaves one way to count and to subscript, and `raise` makes structured ops of the nests
//! that are contractions. `structured` plans those and applies the plans. `fuse` turns all other
//! structured ops into loops, and `loops` plans each loop under dependence analysis. The modules
//! beside them are the transforms that these share.

mod assumptions;
mod canonical;
mod comparison;
mod distance;
mod forward;
mod fuse;
mod loops;
mod nest;
mod raise;
mod reduction;
mod rows;
mod structured;
mod threads;
mod vectorise;

use crate::passes::check::{HOIST, PROVE};
use crate::passes::lower::memory::SKIP_ZEROING;
use crate::passes::simplify::{GUARD_GENERICS, GUARD_NESTS, SIMPLIFY};
use crate::prelude::*;

pub(crate) const STAGE: Stage = Stage {
    name: "schedule",
    passes: &[
        &[raise::EXPOSE_GROUPS],
        loops::SCALARS,
        canonical::PASSES,
        &[Pass::optimising("raise-contractions", raise::run), SKIP_ZEROING],
        &[Pass::optimising("forward-copies", forward::run).on(|op| op == MemRef::Copy.into())],
        &[Pass::optimising("tile-rows", rows::run)],
        &[Pass::optimising("schedule-contractions", structured::run)],
        fuse::LOOPS,
        &[GUARD_GENERICS],
        TO_LOOPS,
        &[loops::FOLD_SLICES, SIMPLIFY, PROVE, HOIST, SIMPLIFY, GUARD_NESTS],
        loops::PASSES,
    ],
    is_legal,
};

pub(crate) fn is_legal(kind: OpKind) -> bool {
    !matches!(kind, OpKind::Linalg(_)) && super::check::is_legal(kind)
}

pub(crate) const TO_LOOPS: &[Pass] = &[Pass::required("linalg-to-loops", fuse::to_loops)];
