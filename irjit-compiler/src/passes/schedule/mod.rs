//! Schedule: structured ops and loop nests are tiled, fused, vectorised and threaded.

pub(crate) mod contraction;
pub(crate) mod fuse;
pub(crate) mod loops;
mod to_loops;

use crate::passes::check::{HOIST, PROVE};
use crate::passes::lower::memory::SKIP_ZEROING;
use crate::passes::simplify::SIMPLIFY;
use crate::prelude::*;

pub(crate) const STAGE: Stage = Stage {
    name: "schedule",
    passes: &[
        contraction::RAISE,
        &[SKIP_ZEROING],
        contraction::PASSES,
        fuse::LOOPS,
        TO_LOOPS,
        &[SIMPLIFY, PROVE, HOIST, SIMPLIFY],
        loops::PASSES,
    ],
    is_legal,
};

pub(crate) fn is_legal(kind: OpKind) -> bool {
    !matches!(kind, OpKind::Linalg(_)) && super::check::is_legal(kind)
}

pub(crate) const TO_LOOPS: &[Pass] = &[Pass::required("linalg-to-loops", to_loops::run)];
