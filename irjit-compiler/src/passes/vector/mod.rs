//! Vector ops become the few that LLVM has, with their checks.

use crate::pipeline::Pass;

pub(crate) const PASSES: &[Pass] = &[];
