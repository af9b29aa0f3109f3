//! Graph: ops on tensors are rewritten while their data flow is still explicit.

mod prepare;
mod producers;

use crate::prelude::*;

pub(crate) const STAGE: Stage = Stage {
    name: "graph",
    passes: &[&[
        Pass::optimising("untangle-tensors", prepare::run).on(is_on_arrays),
        Pass::optimising("fuse-producers", producers::run).on(is_on_arrays),
    ]],
    is_legal: super::import::is_legal,
};

fn is_on_arrays(kind: OpKind) -> bool {
    matches!(kind, OpKind::Tensor(_) | OpKind::Linalg(_))
}
