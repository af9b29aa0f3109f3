//! Wrappers that take any view that Rust can make, and return buffers that Rust can keep.

use super::*;
use crate::wrappers::called_for;
use crate::{Specialization, Unit};
use irjit_abi::artifact::preparation::Source;
use irjit_ir::interface::Provider;

pub(super) fn run(module: &mut Module, context: &Context) {
    let Unit::Entry(symbol) = context.unit else { return };
    let (symbols, interface) = (module.symbols(module.root), &context.program.interface);
    let Some(entry) = called_for(&symbols, symbol) else { return };
    let is_split = module[entry].symbol_name() != symbol;
    let source = &context.program.module;
    let written = source.symbols(source.root);
    let origin = |name: &str| {
        let function = written.get(name.strip_prefix(FORWARD_PREFIX).unwrap_or(name));
        Origin {
            names: interface.kernel(name).map_or(&[], |kernel| &kernel.param_names),
            types: function.and_then(|&op| source[op].function_type()).map_or(&[], |ty| &ty.inputs),
            positions: None,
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
    let mut origin = origin(symbol);
    origin.positions = is_split.then(|| positions_after_split(context, origin.types.len()));
    let wrapper = wrap(module, entry, &name, origin, &context.options.specializations);
    export(module, entry, wrapper, Fact::EntryPoint);

    for step in module.functions() {
        let Some(number) = module[step].facts.step() else { continue };
        module[step].facts.retain(|fact| *fact != Fact::Step(number));
        let name = format!("irjit.entry.{}", module[step].symbol_name());
        let wrapper = wrap(module, step, &name, Origin::default(), &[]);
        export(module, step, wrapper, Fact::Step(number));
    }
}

/// Makes the wrapper of `function` one that the runtime calls, as `role` says.
fn export(module: &mut Module, function: Op, wrapper: Op, role: Fact) {
    module[wrapper].facts.add(role);
    for (position, input) in function_type(module, wrapper).inputs.iter().enumerate() {
        if input.is_memref() {
            module[wrapper].facts.add(Fact::NoAlias(position));
        }
        if module[function].facts.has(Fact::Held(position)) {
            module[wrapper].facts.add(Fact::Held(position));
        }
    }
}

/// For each parameter of what is left of the entry, its position among the source's `count`.
fn positions_after_split(context: &Context, count: usize) -> Vec<Option<usize>> {
    let (weights, preparation) = (context.weights(), context.preparation.borrow());
    let passed = (0..count).filter(|at| weights.binary_search(at).is_err()).map(Some);
    let position = |source: &Source| match *source {
        Source::Weight(number) => Some(weights[number]),
        Source::Constant(_) | Source::Result(_) => None,
    };
    passed.chain(preparation.held.iter().map(position)).collect()
}

/// A function's parameters as the source has them.
#[derive(Default)]
struct Origin<'a> {
    names: &'a [Name],
    types: &'a [Type],
    /// Where each of today's parameters is among those, if they have moved.
    positions: Option<Vec<Option<usize>>>,
}

/// One of a function's parameters.
struct Param<'a> {
    /// How messages name it.
    name: String,
    ty: &'a Type,
    /// Whether the source has a tensor here, which any strides will do for.
    was_tensor: bool,
    /// Whether the runtime vouches for its sizes and strides.
    is_trusted: bool,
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
    let facts = module[function].facts.clone();
    let param = |position: usize| {
        let ty = &ty.inputs[position];
        let written = origin.positions.as_ref().map_or(Some(position), |moved| moved[position]);
        Param {
            name: match written.and_then(|at| origin.names.get(at)) {
                Some(name) if !name.is_empty() => format!("`%{name}`"),
                _ => format!("argument {}", written.unwrap_or(position)),
            },
            ty,
            was_tensor: written.and_then(|at| origin.types.get(at)).is_some_and(Type::is_tensor),
            is_trusted: facts.has(Fact::Held(position)) && ty.has_identity_layout(),
            known: specializations.iter().find(|it| Some(it.0) == written).map(|it| &it.1),
        }
    };
    let input = |(at, ty): (usize, &Type)| {
        if param(at).is_trusted && ty.static_shape().is_some() { ty.clone() } else { any_view(ty) }
    };
    let inputs: Vec<_> = ty.inputs.iter().enumerate().map(input).collect();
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
    if param.is_trusted {
        return view(b, arg);
    }
    if param.was_tensor {
        let dense = b.are_dense(&sizes, &actual);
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
    if param.is_trusted {
        return b.index(stated);
    }
    let fits = b.cmp_imm(IntPredicate::Eq, size, stated);
    let before = format!("{} has size ", param.name);
    let after = format!(" in dimension {dim}, but its type says {stated}");
    b.check_fragments(fits, Hazard::ShapeMismatch, [before.as_str(), &after], &[size]);
    b.index(stated)
}
