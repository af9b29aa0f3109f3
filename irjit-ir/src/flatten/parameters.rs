//! `util.global`s become constants, or weights under the names of their parameters.

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialects::util::Contents;
use crate::dialects::{Arith, Util};
use crate::ir::{Attr, Attrs, Module};
use crate::promote::{Pinned, to_weights};

pub(super) fn resolve(module: &mut Module, diagnostics: &mut Diagnostics) {
    let top = module.top();
    let (globals, rest): (Vec<_>, Vec<_>) =
        module[top].ops.iter().partition(|&&op| module[op].is(Util::Global));
    if globals.is_empty() {
        return;
    }
    let (symbols, pinned) = (module.symbols(module.root), Pinned::of(module));
    module[top].ops = rest;
    let mut weights = Vec::new();
    let loads = module.walk(module.root).filter(|&op| module[op].is(Util::GlobalLoad));
    for load in loads.collect::<Vec<_>>() {
        let global = module[load].attrs.get("global").and_then(Attr::as_symbol);
        let contents = global.and_then(|name| Contents::of(&module[*symbols.get(name)?]));
        match contents.expect("the verifier has found them").0 {
            Contents::Constant(value) => {
                let op = &mut module[load];
                (op.kind, op.attrs) = (Arith::Constant.into(), Attrs::default());
                op.attrs.set("value", value);
            }
            Contents::Parameter(_) if pinned.holds(module, load) => {
                let what = "a parameter in a function that is used other than by `func.call`";
                diagnostics.push(Diagnostic::unsupported(module[load].span, what));
            }
            Contents::Parameter(key) => weights.push((load, key)),
        }
    }
    if let Err(error) = to_weights(module, &weights) {
        diagnostics.push(error);
    }
}
