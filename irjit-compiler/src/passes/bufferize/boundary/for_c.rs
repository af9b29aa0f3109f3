//! Wrappers whose memref results are the caller's to free.

use super::*;
use crate::Unit;
use crate::passes::legalise::vector::{is_big, private_functions};
use irjit_ir::dialects::bufferization::admits_dense;
use irjit_ir::interface::Provider;

pub(super) fn run(module: &mut Module, context: &Context) {
    let functions = match context.unit {
        Unit::Library => hide_unexportable(module, context),
        Unit::Entry(_) => mark_passed_to_c(module, context),
    };
    for function in functions {
        let ty = function_type(module, function);
        if module.is_declaration(function) || !ty.results.iter().any(Type::is_memref) {
            continue;
        }
        let name = c_wrapper_name(module[function].symbol_name());
        add_wrapper(module, function, &name, &ty.inputs, |b, args| {
            call(b, function, args).into_iter().map(|result| give_away(b, result)).collect()
        });
    }
}

/// Marks the private functions whose signatures will change, as their big vectors move to memory.
/// Lists the others.
fn hide_unexportable(module: &mut Module, context: &Context) -> Vec<Op> {
    let private = private_functions(module, context);
    let (hidden, exported): (Vec<_>, _) = module.functions().into_iter().partition(|&function| {
        let ty = function_type(module, function);
        private.contains(module[function].symbol_name())
            && ty.inputs.iter().chain(&ty.results).any(is_big)
    });
    for function in hidden {
        module[function].facts.add(Fact::HiddenFromC);
    }
    exported
}

/// Marks and lists the functions that C may get as values: all whose address is taken, if the
/// module passes C any.
fn mark_passed_to_c(module: &mut Module, context: &Context) -> Vec<Op> {
    let takes_function = |op: Op| {
        let import = context.program.interface.import(module[op].symbol_name());
        import.is_some_and(|import| matches!(import.provider, Provider::C))
            && function_type(module, op).inputs.iter().any(|ty| ty.as_function().is_some())
    };
    if !module.functions().into_iter().any(takes_function) {
        return Vec::new();
    }
    let functions = address_taken(module);
    for &function in &functions {
        module[function].facts.add(Fact::PassedToC);
    }
    functions
}

/// The same value with the same type, and if it is a memref, in an allocation of its own.
pub(super) fn give_away(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value).clone();
    if !ty.is_memref() {
        return value;
    }
    if ty.is_unranked() || ty.has_identity_layout() {
        return own(b, value);
    }
    let sizes = b.sizes(value);
    if !admits_dense(&ty) {
        return copy_with_gaps(b, value, &sizes);
    }
    let (source, strides) = ([own(b, value), b.index(0)], b.row_major_strides(&sizes));
    view_with_type(b, &ty, source, &sizes, &strides)
}

fn copy_with_gaps(b: &mut Builder, source: Value, sizes: &[Value]) -> Value {
    let (ty, strides) = (b.ty(source).clone(), b.strides(source));
    let target = alloc_strided(b, &ty, sizes, &strides);
    b.build(NewOp::new(MemRef::Copy).operands(&[source, target]));
    target
}

/// A zeroed memref of type `ty` in an allocation that covers its offset and its gaps.
fn alloc_strided(b: &mut Builder, ty: &Type, sizes: &[Value], strides: &[Value]) -> Value {
    let at_least_one = |&size| b.binary_imm(Arith::MaxSI, size, 1);
    let dimensions: Vec<_> = sizes.iter().map(at_least_one).zip(strides.to_vec()).collect();
    let [lowest, after] = b.element_span(&dimensions);
    let before = b.binary_imm(Arith::MulI, lowest, -1);
    let shift = b.binary_imm(Arith::MaxSI, before, stated_offset(ty));
    let len = b.add(shift, after);
    let memory = b.alloc_as(ty.with_shape(&[Extent::Dynamic]), &[len]);
    view_with_type(b, ty, [memory, shift], sizes, strides)
}
