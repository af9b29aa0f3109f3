//! Elementary functions become arithmetic that vectorises.

use crate::pipeline::Pass;

pub(crate) const PASSES: &[Pass] = &[];
