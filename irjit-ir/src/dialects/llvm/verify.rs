//! The rules of the `llvm` dialect.

use super::{Footprint, Linkage, Llvm, constant_bytes, element_offsets, initial_bytes};
use super::{is_pointer, member, scalar_constant, signature};
use crate::dialects::{Func, OpKind};
use crate::ir::{Attr, FunctionType, LlvmType, Op, Operation, Type, Value};
use crate::require;
use crate::verify::{Subject, Verdict};

/// The most bytes of a value. LLVM takes larger ones apart very slowly.
const MOST_VALUE_BYTES: u64 = 4096;

fn signature_of(function: &Operation) -> Option<(FunctionType, bool)> {
    signature(function.attrs.get("function_type")?.as_type()?)
}

fn symbol(op: &Subject, attr: &str) -> Option<Op> {
    op.lookup(std::slice::from_ref(op.attrs.get(attr)?.as_symbol()?))
}

pub(super) fn func(op: &Subject) -> Verdict {
    let Some((ty, variadic)) = signature_of(op) else { return Ok(()) };
    for ty in ty.inputs.iter().chain(&ty.results) {
        require!(op, Footprint::of(ty).is_some(), "cannot pass `{ty}`, which LLVM does not have");
        is_small(op, ty)?;
    }
    if (0..ty.inputs.len()).any(|at| op.arg_attrs(at).is_some_and(|it| it.has("llvm.byval"))) {
        return Err(op.unsupported("with a `byval` argument"));
    }
    let Some(entry) = op.module.blocks(op.id).next() else {
        let linkage = op.attrs.keyword("linkage");
        require!(
            op,
            matches!(linkage, None | Some(Linkage::External | Linkage::ExternWeak)),
            "needs a body, or external linkage"
        );
        return Ok(());
    };
    require!(
        op,
        op.module.types(&op.module[entry].args) == ty.inputs,
        "needs its body to take the arguments that its type lists"
    );
    if variadic { Err(op.unsupported("that takes `...` and has a body")) } else { Ok(()) }
}

pub(super) fn returns(op: &Subject) -> Verdict {
    let parent = &op.module[op.module.parent_op(op.id).unwrap_or(op.id)];
    let expected = match parent.kind {
        OpKind::Llvm(Llvm::Func) => signature_of(parent).map(|(ty, _)| ty.results),
        OpKind::Func(Func::Func) => parent.function_type().map(|ty| ty.results.clone()),
        OpKind::Llvm(Llvm::Global) => {
            parent.attrs.get("global_type").and_then(Attr::as_type).map(|ty| vec![ty.clone()])
        }
        _ => return Err(op.unsupported(format_args!("in `{}`", parent.kind))),
    };
    require!(
        op,
        expected.is_none_or(|types| types == op.module.types(&op.operands)),
        "must give what `@{}` is declared to give",
        parent.symbol_name()
    );
    Ok(())
}

pub(super) fn call(op: &Subject) -> Verdict {
    fits_registers(op)?;
    if !op.group(1).is_empty() {
        return Err(op.unsupported("with operand bundles"));
    }
    let stated = op.attrs.get("var_callee_type").and_then(Attr::as_type).and_then(signature);
    let (args, callee) = if op.attrs.has("callee") {
        let callee = symbol(op, "callee").and_then(|it| signature_of(&op.module[it]));
        require!(op, callee.is_some(), "must name an `llvm.func`");
        let variadic = callee.as_ref().is_some_and(|it| it.1);
        require!(op, !variadic || stated == callee, "needs `vararg` with the type of its callee");
        (&op.operands[..], callee)
    } else {
        let is_pointer = op.operands.first().is_some_and(|&it| is_pointer(op.ty(it)));
        require!(op, is_pointer, "needs a function's name or a pointer");
        (&op.operands[1..], stated)
    };
    let Some((ty, variadic)) = callee else { return Ok(()) };
    let args = op.module.types(args);
    require!(
        op,
        (if variadic { args.starts_with(&ty.inputs) } else { args == ty.inputs })
            && op.module.types(&op.results) == ty.results,
        "must have the type of its callee, `{}`",
        Type::Function(ty.into())
    );
    Ok(())
}

pub(super) fn global(op: &Subject) -> Verdict {
    let (has_value, has_region) = (op.attrs.has("value"), !op.module.is_declaration(op.id));
    require!(op, !(has_value && has_region), "cannot have both a value and an initializer");
    let is_external =
        matches!(op.attrs.keyword("linkage"), None | Some(Linkage::External | Linkage::ExternWeak));
    let size = op.attrs.get("global_type").and_then(Attr::as_type).and_then(Footprint::of);
    let reason = if !has_value && !has_region && is_external {
        "that is defined elsewhere"
    } else if op.attrs.has("thread_local_") {
        "that is local to a thread"
    } else if size.is_none_or(|it| i64::try_from(it.size).is_err()) {
        "that is larger than memory"
    } else if initial_bytes(op.module, op.id).is_none() {
        "whose value is not plain numbers of its type"
    } else {
        return Ok(());
    };
    Err(op.unsupported(reason))
}

pub(super) fn address_of(op: &Subject) -> Verdict {
    let kind = symbol(op, "global_name").map(|it| op.module[it].kind);
    require!(
        op,
        matches!(kind, Some(OpKind::Llvm(Llvm::Global | Llvm::Func) | OpKind::Func(Func::Func))),
        "must name an `llvm.mlir.global` or a function"
    );
    Ok(())
}

fn is_small(op: &Subject, ty: &Type) -> Verdict {
    let unit = match Footprint::of(ty) {
        Some(footprint) if footprint.size > MOST_VALUE_BYTES => "bytes",
        _ if member_count(ty) > MOST_VALUE_BYTES => "members",
        _ => return Ok(()),
    };
    Err(op.unsupported(format_args!("with a value of over {MOST_VALUE_BYTES} {unit}")))
}

/// How many innermost members a type has. An empty one takes no bytes, but counts.
fn member_count(ty: &Type) -> u64 {
    let Type::Llvm(llvm) = ty else { return 1 };
    match &**llvm {
        LlvmType::Array { len, element } => len.saturating_mul(member_count(element)),
        LlvmType::Struct { fields, .. } => {
            fields.iter().map(member_count).fold(0, u64::saturating_add)
        }
        _ => 1,
    }
    .max(1)
}

/// Only a global's initializer may hold large values.
pub(super) fn fits_registers(op: &Subject) -> Verdict {
    let in_global = op.module.parent_op(op.id).is_some_and(|it| op.module[it].is(Llvm::Global));
    let mut values = op.operands.iter().chain(&op.results).filter(|_| !in_global);
    values.try_for_each(|&value| is_small(op, op.ty(value)))
}

pub(super) fn constant(op: &Subject) -> Verdict {
    fits_registers(op)?;
    let (Some(value), ty) = (op.attrs.get("value"), op.ty(op.result())) else { return Ok(()) };
    match ty {
        Type::Llvm(_) if constant_bytes(value, ty).is_none() => {
            return Err(op.unsupported(format_args!("of `{ty}` with this value")));
        }
        Type::Llvm(_) => {}
        _ => require!(op, scalar_constant(value, ty).is_some(), "needs a value that suits `{ty}`"),
    }
    Ok(())
}

pub(super) fn select(op: &Subject) -> Verdict {
    let (condition, ty) = (op.ty(op.operands[0]), op.ty(op.result()));
    require!(
        op,
        !condition.is_vector() || condition.shape() == ty.shape(),
        "needs `{condition}` to have the lanes of `{ty}`"
    );
    Ok(())
}

pub(super) fn cast(op: &Subject) -> Verdict {
    let (from, to) = (op.ty(op.operands[0]), op.ty(op.result()));
    require!(op, from.shape() == to.shape(), "needs `{from}` and `{to}` to have as many lanes");
    let (own, new) = (from.element().width(), to.element().width());
    match op.kind {
        OpKind::Llvm(Llvm::Trunc | Llvm::FPTrunc) => {
            require!(op, new < own, "must narrow its operand")
        }
        OpKind::Llvm(Llvm::ZExt | Llvm::SExt | Llvm::FPExt) => {
            require!(op, new > own, "must widen its operand");
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn bitcast(op: &Subject) -> Verdict {
    let (from, to) = (op.ty(op.operands[0]), op.ty(op.result()));
    let bits = |ty: &Type| Some(ty.element_count()? * i64::from(ty.element().width()?));
    require!(
        op,
        is_pointer(from) && from == to || bits(from).is_some() && bits(from) == bits(to),
        "needs `{from}` and `{to}` to have as many bits"
    );
    Ok(())
}

pub(super) fn byte_swap(op: &Subject) -> Verdict {
    let width = op.ty(op.result()).element().width().unwrap_or(0);
    require!(op, width.is_multiple_of(16), "needs an even number of bytes");
    fits_registers(op)
}

pub(super) fn member_is(op: &Subject, value: Value) -> Verdict {
    let (container, ty, position) =
        (op.ty(op.operands[0]), op.ty(value), op.attrs.ints("position"));
    require!(
        op,
        !position.is_empty() && member(container, position).is_some_and(|(_, member)| member == ty),
        "needs `{container}` to hold `{ty}` at this position"
    );
    fits_registers(op)
}

pub(super) fn access(op: &Subject) -> Verdict {
    if op.attrs.has("volatile_") || op.attrs.int("ordering").is_some_and(|it| it != 0) {
        return Err(op.unsupported("that is volatile or atomic"));
    }
    fits_registers(op)
}

pub(super) fn masked_access(op: &Subject) -> Verdict {
    let (vector, mask) = match op.results[..] {
        [loaded] => (op.ty(loaded), op.ty(op.operands[1])),
        _ => (op.ty(op.operands[0]), op.ty(op.operands[2])),
    };
    require!(op, mask.shape() == vector.shape(), "needs `{mask}` to have the lanes of `{vector}`");
    let other = op.operands.get(2).filter(|_| !op.results.is_empty());
    require!(
        op,
        other.is_none_or(|&it| op.ty(it) == vector),
        "needs the lanes that it passes through to be a `{vector}`"
    );
    if !matches!(vector.element().width(), Some(8 | 16 | 32 | 64)) {
        return Err(op.unsupported(format_args!("of `{vector}`")));
    }
    fits_registers(op)
}

pub(super) fn element_pointer(op: &Subject) -> Verdict {
    require!(
        op,
        element_offsets(op).is_some(),
        "needs indices that lead into its type, with a constant for each field"
    );
    Ok(())
}
