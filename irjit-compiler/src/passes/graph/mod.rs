//! Graph: ops on tensors are rewritten while their data flow is still explicit.

mod prepare;
mod producers;

use crate::pass::Pass;

pub(crate) const PASSES: &[Pass] = &[
    Pass::optimising("untangle-tensors", prepare::run),
    Pass::optimising("fuse-producers", producers::run),
];
