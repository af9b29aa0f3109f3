//! Complex arithmetic becomes arithmetic on its parts.

use crate::pipeline::Pass;

pub(crate) const PASSES: &[Pass] = &[];
