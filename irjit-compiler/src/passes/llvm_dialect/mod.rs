//! The `llvm` dialect becomes the ordinary ones, wherever they can say the same.

use crate::pipeline::Pass;

pub(crate) const PASSES: &[Pass] = &[];
