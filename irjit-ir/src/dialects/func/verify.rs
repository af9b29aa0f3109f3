//! The rules of the `func` dialect.

use super::Func;
use crate::diagnostic::count;
use crate::ir::{Attr, FunctionType, Type};
use crate::require;
use crate::verify::{Subject, Verdict};

pub(super) fn function(op: &Subject<'_>) -> Verdict {
    let Some(ty) = op.function_type() else { return Ok(()) };
    if op.module.is_declaration(op.id) && op.is_public() {
        let name = op.symbol_name();
        let error = op.invalid(format!("`@{name}` has no body, so it cannot be public"));
        return Err(error.with_help(format!("write `func.func private @{name}`")));
    }
    signature(op, &ty.inputs, ty.results.len())
}

/// The rules for a function of any dialect: its body takes `inputs` first, and its `arg_attrs` and
/// `res_attrs` have an entry for each argument and result.
pub fn signature(op: &Subject<'_>, inputs: &[Type], results: usize) -> Verdict {
    for (name, needed) in [("arg_attrs", inputs.len()), ("res_attrs", results)] {
        let Some(list) = op.attrs.get(name).and_then(Attr::as_array) else { continue };
        require!(op, list.len() == needed, "needs {} in `{name}`", count(needed, "item"));
        for (key, _) in list.iter().filter_map(Attr::as_dict).flat_map(|attrs| attrs.iter()) {
            let has_prefix = key.contains('.');
            require!(
                op,
                has_prefix,
                "needs a dialect's prefix on the attribute `{key}` in its signature"
            );
        }
    }
    let Some(entry) = op.module.blocks(op.id).next() else { return Ok(()) };
    let args = &op.module[entry].args;
    let own = if op.is(Func::Func) { args.len() } else { inputs.len().min(args.len()) };
    op.match_types("has a body that takes", &args[..own], "its signature has", inputs)
}

pub(super) fn return_(op: &Subject<'_>) -> Verdict {
    let Some(function) = op.module.parent_op(op.id).map(|it| &op.module[it]) else { return Ok(()) };
    let results = function.function_type().map_or(&[][..], |ty| &ty.results);
    op.match_types(
        "gives",
        &op.operands,
        format_args!("`@{}` returns", function.symbol_name()),
        results,
    )
}

pub(super) fn call(op: &Subject<'_>) -> Verdict {
    let callee = &op.module[op.symbol("callee", Func::Func)?];
    let outcome = callee.function_type().map_or(Ok(()), |ty| passes(op, 0, ty));
    outcome.map_err(|error| error.with_note(callee.span, "it is declared here"))
}

pub(super) fn call_indirect(op: &Subject<'_>) -> Verdict {
    op.ty(op.operands[0]).as_function().map_or(Ok(()), |ty| passes(op, 1, ty))
}

pub(super) fn constant(op: &Subject<'_>) -> Verdict {
    let function = &op.module[op.symbol("value", Func::Func)?];
    let ty = function.attrs.get("function_type").and_then(Attr::as_type);
    let ty = ty.map_or(&[][..], std::slice::from_ref);
    op.match_types("gives", &op.results, format_args!("`@{}` is", function.symbol_name()), ty)
}

fn passes(op: &Subject<'_>, group: usize, callee: &FunctionType) -> Verdict {
    op.match_types("passes", op.group(group), "the callee takes", &callee.inputs)?;
    op.match_types("expects", &op.results, "the callee returns", &callee.results)
}
