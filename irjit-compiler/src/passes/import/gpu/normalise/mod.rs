//! Brings the `gpu` dialect into the form that the folder above describes.

mod host;
mod launch;
mod structure;
mod subgroup;

use crate::Error;
use crate::prelude::*;
use irjit_ir::analysis::symbols::{SymbolGraph, closure};
use irjit_ir::dialects::gpu::{is_shared_memory, needs_launch};

pub(super) fn run(module: &mut Module, _: &Context) -> Result<(), Error> {
    host::retype_tokens(module);
    if !module.walk(module.root).any(|op| matches!(module[op].kind, OpKind::Gpu(_))) {
        return Ok(());
    }
    rewrite(module, module.root, host::lower);
    let graph = SymbolGraph::of(module);
    let inlined =
        functions_with(module, &graph, |op| needs_launch(op.kind) || is_shared_memory(module, op));
    let threaded = functions_with(module, &graph, |op| needs_launch(op.kind));
    let scope =
        launch::Scope { refusal: Default::default(), symbols: &graph.symbols, inlined: &inlined };
    rewrite_inner_first(module, module.root, |b, op| {
        b[op].is(Gpu::Launch).then(|| launch::lower(b, &scope, op))
    });
    for function in module.functions().into_iter().filter(|it| threaded.contains(it)) {
        fail_when_called(module, function);
    }
    scope.refusal.into_inner().map_or(Ok(()), |refusal| Err(refusal.into()))
}

/// The functions that reach an op which passes `test`, other than through a launch.
fn functions_with(
    module: &Module,
    graph: &SymbolGraph,
    test: impl Fn(&Operation) -> bool,
) -> FxHashSet<Op> {
    let (mut found, mut callers) = (Vec::new(), FxHashMap::<Op, Vec<Op>>::default());
    for function in module.functions() {
        let is_outside = |&op: &Op| !module.ancestors(op).any(|it| module[it].is(Gpu::Launch));
        for op in module.walk(function).filter(is_outside).map(|op| &module[op]) {
            found.extend(test(op).then_some(function));
            if let Some(&callee) = op.referenced_function().and_then(|it| graph.symbols.get(it)) {
                callers.entry(callee).or_default().push(function);
            }
        }
    }
    closure(found, |function| callers.get(&function).map_or(&[], Vec::as_slice))
}

/// Every launch has its own copy of this private function, so only the command can still call it.
fn fail_when_called(module: &mut Module, function: Op) {
    let (entry, span) = (module.body(function), module[function].span);
    let region = module[entry].parent;
    module[region].blocks.truncate(1);
    module.take_ops(entry);
    let mut b = Builder::new(module, entry, span);
    let never = b.bool(false);
    b.check(never, Hazard::Assertion, "this function runs only inside a launch", &[]);
    b.build(NewOp::new(Ub::Unreachable));
}
