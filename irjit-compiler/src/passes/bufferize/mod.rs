//! Tensors become memrefs.

use crate::pipeline::Pass;

pub(crate) const PASSES: &[Pass] = &[];
