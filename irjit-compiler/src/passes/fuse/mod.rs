//! Structured ops that share data become one.

use crate::pipeline::Pass;

pub(crate) const TENSORS: &[Pass] = &[];

pub(crate) const MEMREFS: &[Pass] = &[];
