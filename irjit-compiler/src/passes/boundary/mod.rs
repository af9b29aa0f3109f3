//! Where values enter and leave compiled code.

use crate::pipeline::Pass;

pub(crate) const PASSES: &[Pass] = &[];
