//! Named ops become the one structured op, and that becomes loops.

mod generic;
mod to_loops;

pub(crate) use generic::{Generic, Operand};
pub(crate) use irjit_ir::dialects::linalg::IteratorKind;
pub(crate) use to_loops::build_loops;

use crate::pipeline::Pass;

pub(crate) const NORMALISE: &[Pass] = &[];

pub(crate) const TO_LOOPS: &[Pass] = &[Pass::required("linalg-to-loops", to_loops::run)];
