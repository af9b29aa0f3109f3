//! Where memory lives, and when it is freed.

mod copy;
mod exits;
mod liveness;
mod ownership;
mod placement;
mod reuse;
mod temporaries;
mod zeroing;

use crate::prelude::*;

pub(crate) const REUSE: Pass =
    Pass::optimising("update-in-place", reuse::run).on(|op| op == Irjit::Own.into());
pub(crate) const SKIP_ZEROING: Pass =
    Pass::optimising("skip-zeroing", zeroing::run).on(is_allocation);
pub(crate) const LOWER_COPIES: Pass = Pass::required("lower-copies", copy::run).on(is_copy);
pub(crate) const PASSES: &[Pass] = &[
    Pass::required("place-allocations", placement::run).on(is_allocation),
    Pass::required("count-references", ownership::run),
    Pass::optimising("find-temporaries", temporaries::run),
    LOWER_COPIES,
];

fn is_allocation(kind: OpKind) -> bool {
    matches!(kind, OpKind::MemRef(MemRef::Alloc | MemRef::Alloca))
}

pub(super) fn is_copy(kind: OpKind) -> bool {
    matches!(kind, OpKind::MemRef(MemRef::Copy) | OpKind::Irjit(Irjit::Own))
}
