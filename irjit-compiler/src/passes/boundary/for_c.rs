//! Wrappers whose memref results are the caller's to free.

use super::*;
use crate::Unit;

pub(super) fn run(module: &mut Module, context: &Context) {
    if context.unit != Unit::Library {
        return;
    }
    for function in module.functions() {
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

/// Whether any dense memref of this type's shape has this type's layout.
fn admits_dense(ty: &Type) -> bool {
    let stated = ty.strided().map(|layout| layout.strides).unwrap_or_default();
    let mut strides = stated.into_iter().zip(Strided::row_major(ty.shape()).strides);
    stated_offset(ty) == 0 && strides.all(|(stated, dense)| stated.is_dynamic() || stated == dense)
}

fn copy_with_gaps(b: &mut Builder, source: Value, sizes: &[Value]) -> Value {
    let (ty, strides, zero) = (b.ty(source).clone(), b.strides(source), b.index(0));
    let (mut before, mut after) = (zero, b.index(1));
    for (&size, &stride) in sizes.iter().zip(&strides) {
        let last = b.binary_imm(Arith::SubI, size, 1);
        let last = b.max(last, zero);
        let reach = b.mul(last, stride);
        let (down, up) = (b.min(reach, zero), b.max(reach, zero));
        (before, after) = (b.sub(before, down), b.add(after, up));
    }
    let shift = b.binary_imm(Arith::MaxSI, before, stated_offset(&ty));
    let len = b.add(shift, after);
    let memory = b.alloc_as(ty.with_shape(&[Extent::Dynamic]), &[len]);
    let target = view_with_type(b, &ty, [memory, shift], sizes, &strides);
    b.build(NewOp::new(MemRef::Copy).operands(&[source, target]));
    target
}
