//! What a verified StableHLO module needs before its interface can be read off: no tuples, a
//! declaration for each function that Rust supplies, and JAX's names on its arguments.

use super::{StableHlo, Target, tuples};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialects::{Func, OpKind};
use crate::interface::attributes::HOST;
use crate::ir::{Attr, Attrs, Module, Name, NewOp, Op, Type};
use rustc_hash::FxHashMap;

/// JAX's name for an argument. The parser stores one that a location gives here too.
pub(crate) const ARGUMENT_NAME: &str = "jax.arg_info";

pub(crate) fn prepare(module: &mut Module, diagnostics: &mut Diagnostics) {
    let is_ours = |&op: &Op| matches!(module[op].kind, OpKind::StableHlo(_) | OpKind::Chlo(_));
    let ops = Vec::from_iter(module.walk(module.root).filter(is_ours));
    let passes_tuples = |&function: &Op| {
        let ty = module[function].function_type();
        ty.is_some_and(|ty| ty.inputs.iter().chain(&ty.results).any(tuples::is_packed))
    };
    if ops.is_empty() && !module.functions().iter().any(passes_tuples) {
        return;
    }
    tuples::unpack(module);
    module.functions().into_iter().for_each(|function| name_arguments(module, function));
    let mut symbols = module.symbols(module.root);
    for op in ops {
        let attrs = &module[op].attrs;
        let callee = match (attrs.get("decomposition"), attrs.str("call_target_name")) {
            (Some(callee), _) if module[op].is(StableHlo::Composite) => callee.clone(),
            (_, Some(name)) if Target::called(name).is_none() => {
                let name = Name::new(name);
                if let Err(error) = declare(module, op, &name, &mut symbols) {
                    diagnostics.push(error);
                }
                Attr::symbol(name)
            }
            _ => continue,
        };
        (module[op].kind, module[op].attrs) = (Func::Call.into(), Attrs::default());
        module[op].attrs.set("callee", callee);
    }
}

/// Makes sure of a function `name` with the type that `call` needs.
fn declare(
    module: &mut Module,
    call: Op,
    name: &Name,
    symbols: &mut FxHashMap<Name, Op>,
) -> Result<(), Diagnostic> {
    let op = &module[call];
    let (ty, span) =
        (Type::function(module.types(&op.operands), module.types(&op.results)), op.span);
    if let Some(&known) = symbols.get(name) {
        let known = &module[known];
        if known.is(Func::Func) && known.attrs.get("function_type") == Some(&Attr::Type(ty.clone()))
        {
            return Ok(());
        }
        let message =
            format!("a `stablehlo.custom_call` of `@{name}` as `{ty}`, which has another type");
        return Err(
            Diagnostic::unsupported(span, message).with_note(known.span, "it gets its type here")
        );
    }
    let declaration = NewOp::new(Func::Func)
        .attr("sym_name", Attr::Str(name.clone()))
        .attr("sym_visibility", Attr::str("private"))
        .attr("function_type", Attr::Type(ty))
        .attr(HOST, Attr::Unit)
        .region(module.new_region());
    let declaration = module.create(declaration, span);
    module.push(module.top(), declaration);
    symbols.insert(name.clone(), declaration);
    Ok(())
}

/// Names an argument that JAX calls `params['dense'][0]` `params.dense.0`, unless that name is taken.
fn name_arguments(module: &mut Module, function: Op) {
    let Some(entry) = module.blocks(function).next() else { return };
    let args = module[entry].args.clone();
    let mut taken: rustc_hash::FxHashSet<_> =
        args.iter().map(|&it| module[it].name.clone()).collect();
    for (position, arg) in args.into_iter().enumerate() {
        let Some(path) = module[function].arg_attrs(position).and_then(|it| it.str(ARGUMENT_NAME))
        else {
            continue;
        };
        let steps = path.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let name = Name::new(Vec::from_iter(steps.filter(|it| !it.is_empty())).join("."));
        if name.starts_with(|c: char| !c.is_ascii_digit()) && taken.insert(name.clone()) {
            module[arg].name = name;
        }
    }
}
