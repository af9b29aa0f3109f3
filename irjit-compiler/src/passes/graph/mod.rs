//! Graph: ops on tensors are rewritten while their data flow is still explicit.

mod prepare;
mod producers;
mod split;

use crate::prelude::*;

pub(crate) const STAGE: Stage = Stage {
    name: "graph",
    passes: &[&[
        Pass::optimising("tie-weights", split::tie_weights),
        Pass::optimising("untangle-tensors", prepare::run).on(is_on_arrays),
        Pass::required("split-weights", split::run),
        Pass::optimising("fuse-producers", producers::run).on(is_on_arrays),
    ]],
    is_legal: super::import::is_legal,
};

fn is_on_arrays(kind: OpKind) -> bool {
    matches!(kind, OpKind::Tensor(_) | OpKind::Linalg(_))
}
