//! Elementary functions become arithmetic that vectorises.

pub(crate) mod expr;

use crate::pipeline::Pass;

pub(crate) const PASSES: &[Pass] = &[];
