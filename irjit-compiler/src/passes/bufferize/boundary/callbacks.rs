//! Calls that may reach Rust, which must never get a constant as a view that it can write.

use super::*;
use crate::Unit;
use irjit_ir::interface::{Access, Boundary, Provider, Signature};

/// For each function type, what each Rust function of that type may do to each of its arguments.
type Closures = FxHashMap<Type, Vec<Vec<Access>>>;

pub(super) fn run(module: &mut Module, context: &Context) {
    let Unit::Entry(symbol) = context.unit else { return };
    let (interface, mut closures) = (&context.program.interface, Closures::default());
    let symbols = module.symbols(module.root);
    for kernel in interface.kernels.iter().filter(|kernel| symbols.contains_key(&kernel.symbol)) {
        if let (Some(ty), Ok(signature)) = (kernel.ty.as_function(), &kernel.signature)
            && (kernel.symbol == symbol || ty.inputs.iter().any(|it| it.as_function().is_some()))
        {
            collect(&mut closures, ty, signature);
        }
    }
    for import in &interface.imports {
        if let (Some(&op), Provider::Host(Ok(signature))) =
            (symbols.get(&import.symbol), &import.provider)
        {
            collect(&mut closures, &function_type(module, op), signature);
            let accesses = accesses(signature);
            mark_writes(
                &mut module[op],
                (0..accesses.len()).filter(|&at| accesses[at] == Access::Write),
            );
        }
    }
    forward_declarations(module, &symbols);
    if closures.values().flatten().flatten().any(|&access| access == Access::Write) {
        rewrite_inner_first(module, module.root, |b, op| {
            if b[op].is(Func::CallIndirect) {
                guard(b, op, &closures);
            }
            None
        });
    }
}

fn mark_writes(op: &mut Operation, positions: impl Iterator<Item = usize>) {
    positions.for_each(|position| op.facts.add(Fact::RustWrites(position)));
}

fn accesses(signature: &Signature) -> Vec<Access> {
    let access = |param: &Boundary| match param {
        Boundary::Array { access, .. } => *access,
        _ => Access::Read,
    };
    signature.params.iter().map(access).collect()
}

/// Adds the function types that `ty` mentions, at any depth.
fn collect(closures: &mut Closures, ty: &FunctionType, signature: &Signature) {
    let boundaries = signature.params.iter().chain(&signature.results);
    for (ty, boundary) in ty.inputs.iter().chain(&ty.results).zip(boundaries) {
        if let (Type::Function(inner), Boundary::Function(signature)) = (ty, boundary) {
            closures.entry(erased(ty)).or_default().push(accesses(signature));
            collect(closures, inner, signature);
        }
    }
}

/// A type without what passes may have changed in it.
fn erased(ty: &Type) -> Type {
    let all = |types: &[Type]| types.iter().map(erased).collect();
    match ty {
        Type::Function(ty) => Type::function(all(&ty.inputs), all(&ty.results)),
        Type::Tensor(_) | Type::MemRef(_) => Type::memref(ty.shape(), ty.element().clone()),
        _ => ty.clone(),
    }
}

/// Where some closures of the callee's type write an argument and others only read it, a constant
/// is legal for the latter. So it is copied, rather than refused.
fn guard(b: &mut Builder, call: Op, closures: &Closures) {
    let func::CallIndirect { callee, mut args } = func::CallIndirect::of(b, call);
    let Some(candidates) = closures.get(&erased(b.ty(callee))) else { return };
    let mut checked = Vec::new();
    for position in 0..args.len() {
        let writers =
            candidates.iter().filter(|accesses| accesses[position] == Access::Write).count();
        let arg = args[position];
        if writers == candidates.len() {
            checked.push(position);
        } else if writers > 0 {
            let writable = b.cast(Irjit::IsWritable, arg, Type::I1);
            let copy = |b: &mut Builder| smallvec![for_c::give_away(b, arg)];
            args[position] = b.if_else(writable, |_| smallvec![arg], copy)[0];
        }
    }
    b[call].set(func::CallIndirect::args, args);
    mark_writes(&mut b[call], checked.into_iter());
}

/// Makes every `func.constant` name a function with a body.
fn forward_declarations(module: &mut Module, symbols: &FxHashMap<Name, Op>) {
    let mut forwarded = FxHashSet::default();
    for constant in
        module.walk(module.root).filter(|&op| module[op].is(Func::Constant)).collect::<Vec<_>>()
    {
        let target = module[constant].referenced_function().and_then(|name| symbols.get(name));
        let Some(&target) = target.filter(|&&target| module.is_declaration(target)) else {
            continue;
        };
        let name = format!("{FORWARD_PREFIX}{}", module[target].symbol_name());
        if forwarded.insert(target) {
            let inputs = function_type(module, target).inputs;
            add_wrapper(module, target, &name, &inputs, |b, args| call(b, target, args));
        }
        module[constant].set(func::Constant::function, name.into());
    }
}
