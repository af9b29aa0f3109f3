//! Lower: elementary functions become arithmetic, vectors get the forms that the CPU is fastest at,
//! and memory gets its place and its lifetime.

mod deinterleave;
mod divide;
mod extremes;
pub(crate) mod math;
pub(crate) mod memory;
mod narrow;
mod outline;
mod permute;
mod phases;
mod pipeline;
mod profile;
pub(crate) mod quotients;
mod splats;

use crate::OptLevel;
use crate::passes::simplify::{DROP_DEAD_OPS, SIMPLIFY};
use crate::prelude::*;

pub(crate) const STAGE: Stage = Stage {
    name: "lower",
    passes: &[
        &[extremes::PASS, narrow::PASS],
        &[DROP_DEAD_OPS.on(|op| op == Arith::TruncI.into()), phases::PASS],
        &[permute::PASS, quotients::PASS, divide::PASS],
        math::PASSES,
        &[deinterleave::PASS],
        memory::PASSES,
        &[SIMPLIFY, splats::PASS, pipeline::PASS],
        &[DROP_DEAD_OPS.on(|op| op == Irjit::Parallel.into() || op == Scf::While.into())],
        &[profile::PASS, Pass::optimising("outline", outline::run).from(OptLevel::O1)],
    ],
    is_legal,
};

pub(crate) fn is_legal(kind: OpKind) -> bool {
    !memory::is_copy(kind) && super::schedule::is_legal(kind)
}
