//! Replaces calls by the callee's body, so that checks, fusion and scheduling see through them.

use crate::analysis::roots::argument_has;
use crate::prelude::*;
use crate::{OptLevel, Unit};
use irjit_ir::analysis::symbols::{SymbolGraph, closure};
use irjit_ir::interface::attributes::UNCHECKED;

/// Ops in a function that is copied to any number of callers.
const SMALL: usize = 40;
/// Ops in a function that is copied to its only caller.
const LARGE: usize = 4000;
/// How many times its own ops a model may gain from copies of its layers. Only weights that reach
/// their op in the entry point are prepared ahead.
const MODEL_GROWTH: usize = 64;
/// Regions nested in a function that is inlined, which bounds the nesting in its caller.
const DEEP: usize = 32;

pub(super) fn run(module: &mut Module, context: &Context) {
    let graph = SymbolGraph::of(module);
    let mut worthwhile = FxHashSet::default();
    let mut inlined = FxHashSet::default();
    let (acyclic, rest) = callees_first(module, &graph);
    let candidates = acyclic.len();
    let has_weights = !context.weights().is_empty();
    let mut spare = if has_weights { MODEL_GROWTH * module.walk(module.root).count() } else { 0 };
    for (position, function) in acyclic.into_iter().chain(rest).enumerate() {
        rewrite_inner_first(module, function, |b, id| {
            let call = b[id].is(Func::Call).then(|| b[id].clone())?;
            let callee = *graph
                .symbols
                .get(call.referenced_function()?)
                .filter(|it| worthwhile.contains(*it))?;
            // Checks are dropped function by function.
            if b[callee].attrs.has(UNCHECKED) != b[function].attrs.has(UNCHECKED) {
                return None;
            }
            inlined.insert(callee);
            Some(inline(b, callee, &call))
        });
        // Below `-O2`, the only aim is to give LLVM one function fewer.
        let is_wanted = context.options.opt_level >= OptLevel::O2
            || graph.referrers(function).iter().all(|&it| module[it].facts.has(Fact::EntryPoint));
        if position < candidates
            && is_wanted
            && is_worth_inlining(module, &graph, function, &mut spare)
        {
            worthwhile.insert(function);
        }
    }

    if let Unit::Entry(_) = context.unit {
        let remaining = SymbolGraph::of(module);
        // What was copied elsewhere and is now named by nothing, or only by such functions, goes.
        let roots = module[module.top()].ops.iter().copied().filter(|op| !inlined.contains(op));
        let needed = closure(roots, |op| remaining.targets(op));
        let top = module.top();
        module.retain_ops(top, |op| needed.contains(op));
    }
}

/// The symbols that reach no cycle, each after those that it names; and the rest.
fn callees_first(module: &Module, graph: &SymbolGraph) -> (Vec<Op>, Vec<Op>) {
    let symbols = &module[module.top()].ops;
    let mut waiting: FxHashMap<Op, usize> =
        symbols.iter().map(|&op| (op, graph.targets(op).len())).collect();
    let mut order: Vec<Op> = symbols.iter().copied().filter(|op| waiting[op] == 0).collect();
    for done in 0.. {
        let Some(&symbol) = order.get(done) else { break };
        for referrer in graph.referrers(symbol) {
            let count = waiting.entry(*referrer).and_modify(|count| *count -= 1).or_default();
            order.extend((*count == 0).then_some(*referrer));
        }
    }
    (order, symbols.iter().copied().filter(|op| waiting[op] > 0).collect())
}

/// A function on tensors that is too large for the usual limits is paid for with `spare` ops.
fn is_worth_inlining(
    module: &Module,
    graph: &SymbolGraph,
    function: Op,
    spare: &mut usize,
) -> bool {
    let Some(func::Function { entry: Some(entry), no_inline: false, .. }) =
        func::Function::cast(module, function)
    else {
        return false;
    };
    let (args, calls) = (&module[entry].args, graph.referrers(function).len());
    if module.walk(function).any(|op| module.ancestors(op).nth(DEEP).is_some())
        || args.iter().any(|&arg| argument_has(module, arg, Fact::NoAlias))
    {
        return false;
    }
    let size = module.walk(function).count();
    if size <= if calls == 1 { LARGE } else { SMALL } {
        return true;
    }
    let is_layer = args.iter().any(|&arg| module.ty(arg).is_tensor());
    let left = spare.checked_sub(size * calls).filter(|_| is_layer);
    *spare = left.unwrap_or(*spare);
    left.is_some()
}

/// Builds what `call` does, and gives its results.
pub(crate) fn inline(b: &mut Builder, callee: Op, call: &Operation) -> Values {
    let entry = b.body(callee);
    if b.blocks(callee).count() == 1 && b[b.terminator(entry)].is(Func::Return) {
        return b.copy_body(entry, &call.operands);
    }
    let copy = b.copy_op(callee, &mut ValueMap::default());
    let entry = b.body(copy);
    let params = std::mem::take(&mut b[entry].args);
    b.substitute(copy, &params.into_iter().zip(call.operands.iter().copied()).collect());
    for end in b.blocks(copy).map(|block| b.terminator(block)).collect::<Vec<_>>() {
        if b[end].is(Func::Return) {
            b[end].kind = Scf::Yield.into();
        }
    }
    b.values(
        NewOp::new(Scf::ExecuteRegion).results(b.types(&call.results)).region(b[copy].regions[0]),
    )
}
