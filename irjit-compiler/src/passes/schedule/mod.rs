//! Schedule: structured ops and loop nests are tiled, fused, vectorised and threaded.

pub(crate) mod contraction;
pub(crate) mod fuse;
pub(crate) mod loops;
mod to_loops;

use crate::pass::Pass;

pub(crate) const TO_LOOPS: &[Pass] = &[Pass::required("linalg-to-loops", to_loops::run)];
