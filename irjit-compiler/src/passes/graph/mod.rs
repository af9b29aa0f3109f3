//! Graph: ops on tensors are rewritten while their data flow is still explicit.

mod groups;
mod inline;
mod layouts;
mod operands;
mod order;
mod orient;
mod padding;
mod panels;
mod prepare;
mod producers;
mod prune;
mod query;
mod rebuild;
mod resample;
mod roll;
mod split;
mod sums;
mod unit_dims;

use crate::passes::simplify::SIMPLIFY;
use crate::prelude::*;

const PRUNE: Pass = rewriting("prune-tensors", prune::run);

pub(crate) const STAGE: Stage = Stage {
    name: "graph",
    passes: &[&[
        Pass::optimising("tie-weights", split::tie_weights),
        rewriting("untangle-tensors", prepare::run),
        PRUNE,
        rewriting("drop-operands", operands::run),
        rewriting("drop-unit-dims", unit_dims::run),
        PRUNE,
        SIMPLIFY,
        // Contractions take in their neighbours, and settle their layouts.
        rewriting("split-groups", groups::run),
        rewriting("fuse-into-contractions", producers::into_contractions),
        PRUNE,
        rewriting("orient-contractions", orient::run),
        rewriting("simplify-sums", sums::run),
        PRUNE,
        rewriting("choose-layouts", layouts::run),
        PRUNE,
        rewriting("pack-weights", panels::run),
        Pass::required("split-weights", split::run),
        // What is left runs in each call.
        rewriting("fuse-producers", producers::into_others),
        PRUNE,
        rewriting("pad-in-place", padding::run),
        PRUNE,
        rewriting("order-tensors", order::run),
        rewriting("roll-layers", roll::run),
    ]],
    is_legal: super::import::is_legal,
};

const fn rewriting(name: &'static str, run: fn(&mut Module, &Context)) -> Pass {
    Pass::optimising(name, run).on(is_on_arrays)
}

fn is_on_arrays(kind: OpKind) -> bool {
    matches!(kind, OpKind::Tensor(_) | OpKind::Linalg(_))
}
