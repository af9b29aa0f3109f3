//! Grids of threads become loops.

use crate::pipeline::Pass;

pub(crate) const PASSES: &[Pass] = &[];
