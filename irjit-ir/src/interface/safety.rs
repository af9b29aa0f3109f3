//! Which functions irjit cannot make safe.

use super::attributes::UNCHECKED;
use super::{Builtin, Provider, Unsafety};
use crate::analysis::symbols::SymbolGraph;
use crate::dialects::Llvm;
use crate::ir::{Module, Op, Type};
use crate::table::Effects;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// For each symbol that holds or reaches something unsafe, the nearest such thing. Taking a
/// function's address counts as reaching it.
pub(super) fn hazards(module: &Module, graph: &SymbolGraph) -> FxHashMap<Op, Unsafety> {
    let mut found = FxHashMap::default();
    let mut pending = VecDeque::new();
    for &symbol in &module[module.top()].ops {
        if let Some(hazard) = module.walk(symbol).find_map(|op| hazard_of(module, op)) {
            found.insert(symbol, hazard);
            pending.push_back(symbol);
        }
    }
    while let Some(symbol) = pending.pop_front() {
        for &referrer in graph.referrers(symbol) {
            if !found.contains_key(&referrer) {
                found.insert(referrer, found[&symbol].clone());
                pending.push_back(referrer);
            }
        }
    }
    found
}

fn hazard_of(module: &Module, id: Op) -> Option<Unsafety> {
    let op = &module[id];
    let holds_memrefs = |ty: &Type| ty.is_memref() && ty.element().is_memref();
    let provider = module.is_declaration(id).then(|| Provider::fixed_for(op)).flatten();
    let reason = if op.attrs.has(UNCHECKED) {
        format!("`@{}` has `{UNCHECKED}`", op.symbol_name())
    } else if let Some(Provider::C) = provider {
        format!("`@{}` is a C function", op.symbol_name())
    } else if let Some(Provider::Builtin(Builtin::PrintString)) = provider {
        format!("`@{}` reads through a raw pointer", op.symbol_name())
    } else if op.is(Llvm::Call) && !op.attrs.has("callee") {
        format!("`{}` calls a raw pointer", op.kind)
    } else if op.def().effects == Effects::Unsafe {
        format!("`{}` works on raw memory", op.kind)
    } else if op.operands.iter().chain(&op.results).any(|&value| holds_memrefs(module.ty(value))) {
        format!("`{}` uses a memref of memrefs", op.kind)
    } else {
        return None;
    };
    Some(Unsafety { span: op.span, reason })
}
