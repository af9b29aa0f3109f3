//! Simplify.

use crate::pipeline::Pass;
pub(crate) const PRUNE: Pass = Pass::required("PRUNE", |_, _| {});
pub(crate) const INLINE: Pass = Pass::required("INLINE", |_, _| {});
pub(crate) const SIMPLIFY: Pass = Pass::required("SIMPLIFY", |_, _| {});
