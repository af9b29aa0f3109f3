//! Loop nests are reordered, vectorised and shared among threads.

use crate::pipeline::Pass;

pub(crate) const PASSES: &[Pass] = &[];
