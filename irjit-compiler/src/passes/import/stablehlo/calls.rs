//! JAX makes a function of each step of a program, down to `where`. These are inlined before they
//! are lowered, so that scalars stay scalars and shapes that are constant are seen to be.

use crate::prelude::*;
use irjit_ir::analysis::symbols::SymbolGraph;
use irjit_ir::interface::attributes::UNCHECKED;

/// Ops in a function that is copied to any number of callers.
const SMALL: usize = 100;
/// Regions around a call that is inlined, which bounds the nesting that inlining makes.
const DEEP: usize = 24;
/// How many times its own size the module may grow by, which also ends any recursion.
const GROWTH: usize = 8;

pub(super) fn inline(module: &mut Module, _: &Context) {
    let graph = SymbolGraph::of(module);
    let mut budget = GROWTH * module.walk(module.root).count();
    let functions = module.functions();
    let is_ours = |op: Op| matches!(module[op].kind, OpKind::StableHlo(_) | OpKind::Chlo(_));
    let is_foreign = |op: Op| !is_ours(op) && !matches!(module[op].kind, OpKind::Func(_));
    let is_candidate = |&function: &Op| {
        func::Function::cast(module, function).is_some_and(|it| it.entry.is_some() && !it.no_inline)
            && module.blocks(function).count() == 1
            && !module.walk(function).any(is_foreign)
    };
    let candidates = FxHashSet::from_iter(functions.iter().copied().filter(is_candidate));
    // Callers mostly come first, so what they take in is not lowered twice.
    let mut inlined = FxHashSet::default();
    for caller in functions {
        if inlined.contains(&caller) {
            continue;
        }
        rewrite(module, caller, |b, id| {
            let call = b[id].is(Func::Call).then(|| b[id].clone())?;
            let callee = *graph.symbols.get(call.referenced_function()?)?;
            let is_possible = callee != caller
                && candidates.contains(&callee)
                && b[callee].attrs.has(UNCHECKED) == b[caller].attrs.has(UNCHECKED)
                && b.ancestors(id).nth(DEEP).is_none();
            let most = if graph.referrers(callee).len() == 1 { budget } else { budget.min(SMALL) };
            let size = is_possible.then(|| b.walk(callee).take(most + 1).count())?;
            budget = budget.checked_sub(size).filter(|_| size <= most)?;
            if graph.referrers(callee).len() == 1 {
                inlined.insert(callee);
            }
            let body = b.body(callee);
            Some(b.copy_body(body, &call.operands))
        });
    }
}
