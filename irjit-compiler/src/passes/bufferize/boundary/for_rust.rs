//! Wrappers that take any view that Rust can make, and return buffers that Rust can keep.

use super::*;
use crate::{Specialization, Unit};
use irjit_ir::interface::Provider;

pub(super) fn run(module: &mut Module, context: &Context) {
    let Unit::Entry(symbol) = context.unit else { return };
    let (symbols, interface) = (module.symbols(module.root), &context.program.interface);
    let Some(&entry) = symbols.get(symbol) else { return };
    let source = &context.program.module;
    let written = source.symbols(source.root);
    let origin = |name: &str| {
        let function = written.get(name.strip_prefix(FORWARD_PREFIX).unwrap_or(name));
        Origin {
            names: interface.kernel(name).map_or(&[], |kernel| &kernel.param_names),
            types: function.and_then(|&op| source[op].function_type()).map_or(&[], |ty| &ty.inputs),
        }
    };

    let is_host = |op: Op| {
        let import = interface.import(module[op].symbol_name());
        import.is_some_and(|import| matches!(import.provider, Provider::Host(_)))
    };
    let passes_functions = |op: Op| {
        let ty = function_type(module, op);
        ty.inputs.iter().chain(&ty.results).any(|ty| ty.as_function().is_some())
    };
    if module.functions().into_iter().any(|op| passes_functions(op) && (op == entry || is_host(op)))
    {
        for function in address_taken(module) {
            let name = module[function].symbol_name().to_owned();
            wrap(module, function, &packed_name(&name), origin(&name), &[]);
        }
    }

    let name = format!("irjit.entry.{symbol}");
    let wrapper = wrap(module, entry, &name, origin(symbol), &context.options.specializations);
    module[wrapper].facts.add(Fact::EntryPoint);
    for (position, input) in function_type(module, wrapper).inputs.iter().enumerate() {
        if input.is_memref() {
            module[wrapper].facts.add(Fact::NoAlias(position));
        }
    }
}

/// A function's parameters as the source has them.
struct Origin<'a> {
    names: &'a [Name],
    types: &'a [Type],
}

/// One of a function's parameters.
struct Param<'a> {
    /// How messages name it.
    name: String,
    ty: &'a Type,
    /// Whether the source has a tensor here, which any strides will do for.
    was_tensor: bool,
    known: Option<&'a Specialization>,
}

fn wrap(
    module: &mut Module,
    function: Op,
    name: &str,
    origin: Origin,
    specializations: &[(usize, Specialization)],
) -> Op {
    let ty = function_type(module, function);

    let param = |position: usize| Param {
        name: match origin.names.get(position) {
            Some(name) if !name.is_empty() => format!("`%{name}`"),
            _ => format!("argument {position}"),
        },
        ty: &ty.inputs[position],
        was_tensor: origin.types.get(position).is_some_and(Type::is_tensor),
        known: specializations.iter().find(|(at, _)| *at == position).map(|(_, known)| known),
    };
    let inputs: Vec<_> = ty.inputs.iter().map(any_view).collect();
    add_wrapper(module, function, name, &inputs, |b, args| {
        let args: Values =
            args.iter().enumerate().map(|(at, &arg)| admit(b, arg, &param(at))).collect();
        let results = call(b, function, &args).into_iter();
        results
            .map(|result| if b.ty(result).is_memref() { own(b, result) } else { result })
            .collect()
    })
}

/// For a ranked memref, the type that says only what Rust's types do.
fn any_view(ty: &Type) -> Type {
    if !ty.is_memref() || ty.is_unranked() {
        return ty.clone();
    }
    let layout = Strided { offset: Extent::Static(0), ..Strided::dynamic(ty.rank()) };
    ty.with_shape(&vec![Extent::Dynamic; ty.rank()]).with_strided(layout)
}

/// Checks an argument against its parameter, and gives it that type.
fn admit(b: &mut Builder, arg: Value, param: &Param) -> Value {
    match (param.ty, param.known) {
        (ty, Some(Specialization::Value(value))) if ty.is_int_or_index() => b.int(*value, ty),
        (ty, _) if !ty.is_memref() => arg,
        (ty, _) if ty.is_unranked() && param.was_tensor => own(b, arg),
        (ty, _) if ty.is_unranked() => arg,
        _ => admit_ranked(b, arg, param),
    }
}

fn admit_ranked(b: &mut Builder, arg: Value, param: &Param) -> Value {
    let sizes: Vec<_> = (0..param.ty.rank()).map(|dim| admit_size(b, arg, dim, param)).collect();
    let (actual, zero) = (b.strides(arg), b.index(0));
    let strides = stated_strides(b, param.ty, &sizes, &actual);
    let view =
        |b: &mut Builder, source| view_with_type(b, param.ty, [source, zero], &sizes, &strides);
    if param.was_tensor {
        let dense = b.is_dense(arg);
        let copy = |b: &mut Builder| smallvec![own(b, arg)];
        let same = |b: &mut Builder| {
            let ty = b.ty(arg).with_shape(b.ty(arg).shape());
            smallvec![view_with_type(b, &ty, [arg, zero], &sizes, &strides)]
        };
        let source = b.if_else(dense, same, copy)[0];
        return view(b, source);
    }
    let empty = b.is_empty(&sizes);
    for dim in (0..sizes.len()).rev() {
        let fits = b.has_stride(sizes[dim], actual[dim], strides[dim]);
        let fits = b.or(fits, empty);
        let Param { name, ty, .. } = param;
        let before = format!("{name} has stride ");
        let between = format!(" in dimension {dim}, but `{ty}` needs ");
        let after = format!("; to take any strides, declare it with `{}`", any_layout(ty.rank()));
        let fragments = [&before, &between, &after].map(String::as_str);
        if actual[dim] != strides[dim] {
            b.check_fragments(fits, Hazard::ShapeMismatch, fragments, &[actual[dim], strides[dim]]);
        }
    }
    view(b, arg)
}

fn any_layout(rank: usize) -> String {
    format!("strided<[{}], offset: ?>", vec!["?"; rank].join(", "))
}

fn admit_size(b: &mut Builder, arg: Value, dim: usize, param: &Param) -> Value {
    let size = match param.known {
        Some(Specialization::Shape(sizes)) if dim < sizes.len() => b.index(sizes[dim] as i64),
        _ => b.size(arg, dim),
    };
    let Some(stated) = param.ty.shape()[dim].known() else { return size };
    let fits = b.cmp_imm(IntPredicate::Eq, size, stated);
    let before = format!("{} has size ", param.name);
    let after = format!(" in dimension {dim}, but its type says {stated}");
    b.check_fragments(fits, Hazard::ShapeMismatch, [before.as_str(), &after], &[size]);
    b.index(stated)
}
