//! Where memory lives, and when it is freed.

mod copy;
mod liveness;
mod ownership;
mod placement;
mod reuse;
mod zeroing;

use crate::pass::Pass;

pub(crate) const REUSE: Pass = Pass::optimising("update-in-place", reuse::run);
pub(crate) const SKIP_ZEROING: Pass = Pass::optimising("skip-zeroing", zeroing::run);
pub(crate) const LOWER_COPIES: Pass = Pass::required("lower-copies", copy::run);
pub(crate) const PASSES: &[Pass] = &[
    Pass::required("place-allocations", placement::run),
    Pass::required("count-references", ownership::run),
    LOWER_COPIES,
];
