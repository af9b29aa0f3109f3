//! Checks.

use crate::pipeline::Pass;

pub(crate) const INSERT: &[Pass] = &[];
pub(crate) const PROVE: Pass = Pass::required("PROVE", |_, _| {});
pub(crate) const HOIST: Pass = Pass::required("HOIST", |_, _| {});
