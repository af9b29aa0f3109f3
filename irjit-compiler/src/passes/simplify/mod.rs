//! Passes that make the IR smaller or flatter, whatever its dialects.

mod choices;
mod counters;
mod dead_code;
mod empty_nests;
mod inline;
mod local;
mod same_shape;
mod swaps;
mod while_loops;

#[cfg(feature = "cuda")]
pub(crate) use inline::inline as inline_call;

use crate::prelude::*;
use crate::{OptLevel, Unit};
use irjit_ir::analysis::symbols::SymbolGraph;

pub(crate) const PRUNE: Pass = Pass::required("prune", prune);
pub(crate) const GUARD_GENERICS: Pass =
    Pass::required("guard-generics", empty_nests::guard_generics)
        .on(|op| op == Linalg::Generic.into());
pub(crate) const GUARD_NESTS: Pass =
    Pass::required("guard-nests", empty_nests::guard_loops).on(|op| op == Scf::For.into());
pub(crate) const UNROLL_SWAPS: Pass =
    Pass::optimising("unroll-swaps", swaps::run).on(|op| op == Scf::For.into());
/// Leaves loops and subscripts that the bounds prover can follow.
pub(crate) const SHOW_SUBSCRIPTS: &[Pass] = &[
    Pass::optimising("count-while-loops", while_loops::run).on(|op| op == Scf::While.into()),
    Pass::optimising("select-subscripts", choices::run).on(|op| op == Scf::If.into()),
    Pass::optimising("substitute-counters", counters::run).on(|op| op == Scf::For.into()),
];
pub(crate) const INLINE: Pass =
    Pass::optimising("inline", inline::run).from(OptLevel::O1).on(|op| op == Func::Call.into());
pub(crate) const SIMPLIFY: Pass = Pass::optimising("simplify", |module, _| {
    let mut used = Vec::new();
    for function in module.functions() {
        same_shape::forward_sizes(module, function);
        local::simplify(module, function);
        dead_code::remove(module, function, &mut used);
    }
});

/// For use after a pass that has made copies of ops on purpose, which [`SIMPLIFY`] would join again.
pub(crate) const DROP_DEAD_OPS: Pass =
    Pass::optimising("drop-dead-ops", |module, _| drop_dead_ops(module));

pub(crate) fn drop_dead_ops(module: &mut Module) {
    let mut used = Vec::new();
    module.functions().into_iter().for_each(|it| dead_code::remove(module, it, &mut used));
}

/// Drops the symbols that the entry point does not reach.
fn prune(module: &mut Module, context: &Context) {
    let graph = SymbolGraph::of(module);
    if let Unit::Entry(symbol) = context.unit
        && let Some(&entry) = graph.symbols.get(symbol)
    {
        let (reached, top) = (graph.reached_from(entry), module.top());
        module.retain_ops(top, |op| reached.contains(op));
    }
}
