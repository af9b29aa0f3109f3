//! Ops on whole arrays become the one structured op, and that becomes loops.

mod checks;
mod decompose;
mod elementwise;
mod generalise;
mod generic;
mod relayout;
mod tensors;
mod to_loops;

pub(crate) use generic::{Generic, Operand};
pub(crate) use irjit_ir::dialects::linalg::IteratorKind;
pub(crate) use to_loops::{build_loops, memory_order};

use crate::pipeline::Pass;

pub(crate) const NORMALISE: &[Pass] =
    &[Pass::required("decompose", decompose::run), Pass::required("generalise", generalise::run)];

pub(crate) const TO_LOOPS: &[Pass] = &[Pass::required("linalg-to-loops", to_loops::run)];
