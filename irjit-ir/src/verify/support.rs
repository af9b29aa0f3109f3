//! Valid IR that irjit cannot run.

use super::{Subject, Verdict};
use crate::diagnostic::Diagnostic;
use crate::dialects::{Affine, Builtin, Func, MemRef, OpKind, Scf, gpu};
use crate::ir::{Attr, LlvmType, Module, Op, Operation, Type, Value};
use crate::limits::{MAX_DEPTH, MAX_PASSED_LANES, is_too_long_to_pass};
use crate::table::Traits;

/// For a terminator this comes last, since most that are out of place are invalid.
pub(super) fn check_place(op: &Subject<'_>) -> Verdict {
    let Some(parent) = op.module.parent_op(op.id).map(|it| &op.module[it]) else { return Ok(()) };
    let belongs_in_table = op.def().has(Traits::SYMBOL) || op.is(Builtin::Module);
    if parent.def().has(Traits::SYMBOL_TABLE) && !belongs_in_table {
        return Err(op.unsupported("outside a function").with_help("put it in a `func.func`"));
    }
    if op.is(Builtin::Module) && !parent.is(Builtin::Module) {
        return Err(op.unsupported(format!("inside `{}`", parent.kind)));
    }
    Ok(())
}

pub(super) fn check(op: &Subject<'_>) -> Verdict {
    let module = op.module;
    if !op.def().has(Traits::TERMINATOR) {
        check_place(op)?;
    }
    gpu::verify_attrs(op)?;
    if op.symbol_name().contains('\0') {
        return Err(op.unsupported("with a NUL in its name, which would end it in an object file"));
    }
    let own_type = op.attrs.get("function_type").and_then(Attr::as_type);
    let mut types = op.operands.iter().chain(&op.results).map(|&value| op.ty(value));
    let seen_outside = !op.is(Func::Func) || op.is_public() || module.is_declaration(op.id);
    if own_type.is_some_and(|ty| passes_long_vector(ty, seen_outside))
        || types.any(|ty| ty.as_function().is_some() && passes_long_vector(ty, true))
    {
        let limit = format!("the limit of {MAX_PASSED_LANES} elements");
        return Err(op
            .unsupported(format!("that passes a vector beyond {limit}"))
            .with_help("pass a memref"));
    }
    if holds_long_elements(op) {
        let limit = format!("the limit of {MAX_PASSED_LANES} elements");
        return Err(op.unsupported(format!("on an array of vectors beyond {limit}")));
    }
    let loops = |id| loop_count(module, id);
    if loops(op.id) > 0 && module.ancestors(op.id).map(loops).sum::<usize>() > MAX_DEPTH {
        return Err(op.unsupported(format!("with loops nested beyond the limit of {MAX_DEPTH}")));
    }
    let global = op.attrs.get("type").filter(|_| op.is(MemRef::Global)).and_then(Attr::as_type);
    if global.is_some_and(is_larger_than_memory) {
        return Err(op.unsupported("that is larger than memory"));
    }
    // An op that names a declaration has values of its types. If none does, it is dropped.
    if op.is(Func::Func) && module.is_declaration(op.id) {
        return Ok(());
    }
    value_flaw(op)
        .or_else(|| declared_flaw(op))
        .map_or(Ok(()), |flaw| Err(Diagnostic::unsupported(op.span, flaw)))
}

/// The flaw in the type of an operand, a result or an argument of a block.
fn value_flaw(op: &Subject<'_>) -> Option<String> {
    let among =
        |values: &[Value]| values.iter().find_map(|&value| flaw_in(op.module, op, op.ty(value)));
    among(&op.operands)
        .or_else(|| among(&op.results))
        .or_else(|| op.module.blocks(op.id).find_map(|block| among(&op.module[block].args)))
}

/// Why `op` may not have a value of this type.
#[cfg_attr(not(feature = "stablehlo"), allow(unused_variables))]
pub(crate) fn flaw_in(module: &Module, op: &Operation, ty: &Type) -> Option<String> {
    let flaw = flaw(ty)?;
    #[cfg(feature = "stablehlo")]
    if crate::dialects::stablehlo::may_pass_tuple(module, op, ty) {
        return None;
    }
    Some(flaw)
}

/// The flaw in a type that an inherent attribute holds.
fn declared_flaw(op: &Subject<'_>) -> Option<String> {
    op.attrs.iter().find_map(|(name, attr)| {
        flaw_in(op.module, op, attr.as_type()?).filter(|_| op.def().attr(name).is_some())
    })
}

/// Whether an op becomes loops that hold each element in a value, and its elements are too large.
fn holds_long_elements(op: &Subject<'_>) -> bool {
    let is_structured = matches!(op.kind, OpKind::Linalg(_) | OpKind::Tensor(_));
    let is_elementwise = op.def().has(Traits::ELEMENTWISE);
    op.operands.iter().chain(&op.results).map(|&it| op.ty(it)).any(|ty| {
        (is_structured || is_elementwise && ty.is_tensor())
            && ty.shaped().is_some_and(|it| is_too_long_to_pass(&it.element))
    })
}

/// How many loops, one inside another, an op stands for.
fn loop_count(module: &Module, id: Op) -> usize {
    match module[id].kind {
        OpKind::Scf(Scf::For) | OpKind::Affine(Affine::For) => 1,
        OpKind::Scf(Scf::Parallel | Scf::Forall) | OpKind::Affine(Affine::Parallel) => {
            let args = module.blocks(id).take(1).flat_map(|body| &module[body].args);
            args.filter(|&&it| *module.ty(it) == Type::Index).count()
        }
        OpKind::Linalg(_) | OpKind::Tensor(_) if !module[id].regions.is_empty() => {
            let values = module[id].operands.iter().chain(&module[id].results);
            let ranks =
                values.filter_map(|&it| Some(module.ty(it).shaped()?.shape.as_ref()?.len()));
            let stated = module[id].attrs.get("iterator_types").and_then(Attr::as_array);
            stated.map(<[_]>::len).or(ranks.max()).unwrap_or(0)
        }
        _ => 0,
    }
}

fn is_larger_than_memory(ty: &Type) -> bool {
    let bytes = ty.element().byte_size().unwrap_or(8) as i64;
    ty.element_count().and_then(|count| count.checked_mul(bytes)).is_none()
}

/// Whether a function type has a vector too long for LLVM. A private function's own are kept in memory.
fn passes_long_vector(function: &Type, seen_outside: bool) -> bool {
    let is_long =
        |ty: &Type| is_too_long_to_pass(ty) && seen_outside || passes_long_vector(ty, true);
    match function {
        Type::Function(function) => function.inputs.iter().chain(&function.results).any(is_long),
        Type::Llvm(llvm) => match &**llvm {
            LlvmType::Function { inputs, result, .. } => inputs.iter().chain([result]).any(is_long),
            _ => false,
        },
        _ => false,
    }
}

/// Why no value may have this type.
pub(crate) fn flaw(ty: &Type) -> Option<String> {
    let refuse = |what: &str| Some(format!("{what}, as in `{ty}`"));
    match ty {
        Type::Int(int) if int.width == 0 => refuse("integers with no bits"),
        Type::Index | Type::Int(_) | Type::Float(_) => None,
        Type::Opaque(_) if gpu::is_token(ty) => None,
        Type::None | Type::Tuple(_) | Type::Opaque(_) => Some(format!("values of type `{ty}`")),
        Type::Complex(part) if !part.is_float() => refuse("complex integers"),
        Type::Complex(_) => None,
        Type::Function(function) => function.inputs.iter().chain(&function.results).find_map(flaw),
        Type::Tensor(tensor) if tensor.space.is_some() => refuse("tensors with an encoding"),
        Type::MemRef(_)
            if !ty.has_identity_layout() && !ty.is_unranked() && ty.strided().is_none() =>
        {
            refuse("layouts that are not strided")
        }
        Type::Vector(shaped) | Type::Tensor(shaped) | Type::MemRef(shaped) => match &shaped.element
        {
            Type::Llvm(_) | Type::Opaque(_) => refuse("elements that are not numbers"),
            element => flaw(element),
        },
        Type::Llvm(llvm) => match &**llvm {
            LlvmType::Void | LlvmType::Pointer { .. } => None,
            LlvmType::Array { element, .. } => flaw(element),
            LlvmType::Struct { fields, .. } => fields.iter().find_map(flaw),
            LlvmType::Function { inputs, result, .. } => {
                inputs.iter().chain([result]).find_map(flaw)
            }
        },
    }
}
