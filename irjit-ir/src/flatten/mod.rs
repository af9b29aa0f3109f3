//! The last step of loading: one module, with only what can run.

mod merge;
mod parameters;

use crate::analysis::cfg;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialects::{Gpu, gpu};
use crate::ir::{Attr, Module, Operation};
use crate::table::Traits;
use crate::verify;
use rustc_hash::FxHashSet;

/// Puts all functions and globals directly under the root, and drops what can never run.
pub(crate) fn flatten(module: &mut Module, diagnostics: &mut Diagnostics) {
    let ops: Vec<_> =
        module.walk(module.root).filter(|&op| !module[op].regions.is_empty()).collect();
    for &op in &ops {
        for region in module[op].regions.clone() {
            if module[region].blocks.len() > 1 {
                let reached = FxHashSet::from_iter(cfg::reverse_postorder(module, region));
                module[region].blocks.retain(|block| reached.contains(block));
            }
        }
    }
    let modules = ops[1..].iter().copied().filter(|&op| is_module(&module[op]));
    // What Rust can call has the first claim to a name.
    let (on_device, mut nested): (Vec<_>, Vec<_>) =
        modules.partition(|&op| module[op].is(Gpu::Module));
    nested.extend(on_device);
    let launches = gpu::KernelLaunches::of(module);
    if !nested.is_empty() {
        merge::merge(module, &nested, diagnostics);
    }
    launches.rewrite(module);
    let top = module.top();
    for op in module.take_ops(top) {
        let function = &module[op];
        // Only a declaration that nothing names can still have a type that is not supported.
        let ty = function.attrs.get("function_type").and_then(Attr::as_type);
        if let Some(flaw) = ty.and_then(|ty| verify::flaw_in(module, function, ty)) {
            let message = format!(
                "`@{}` is never used, and cannot be: irjit does not support {flaw}",
                function.symbol_name()
            );
            diagnostics.push(Diagnostic::warning(function.span, message));
        } else if !is_module(function) {
            module.push(top, op);
        }
    }
    if !diagnostics.has_errors() {
        parameters::resolve(module, diagnostics);
    }
    gpu::check_placement(module, diagnostics);
}

fn is_module(op: &Operation) -> bool {
    op.def().has(Traits::SYMBOL_TABLE)
}
