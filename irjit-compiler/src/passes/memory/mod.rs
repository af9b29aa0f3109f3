//! Memory.

use crate::pipeline::Pass;

pub(crate) const PASSES: &[Pass] = &[];
pub(crate) const SKIP_ZEROING: Pass = Pass::required("SKIP_ZEROING", |_, _| {});
