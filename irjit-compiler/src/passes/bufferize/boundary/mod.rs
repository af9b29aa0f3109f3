//! Where values enter and leave compiled code.
//!
//! These passes add wrappers: functions that check what comes in, and give what goes out memory of
//! its own. They are ordinary IR, so kernels are inlined into them. The emitter only moves values
//! between a wrapper and the slots or registers of the caller's convention.

mod callbacks;
mod for_c;
mod for_rust;

use crate::prelude::*;
use crate::wrappers::{c_wrapper_name, packed_name};
use irjit_ir::interface::attributes::UNCHECKED;

pub(crate) const PASSES: &[Pass] = &[
    Pass::required("guard-callbacks", callbacks::run),
    Pass::required("wrap-for-rust", for_rust::run),
    Pass::required("wrap-for-c", for_c::run),
];

/// Followed by a declaration's name: the function that stands for it as a value.
const FORWARD_PREFIX: &str = "irjit.forward.";

/// Adds a function that stands for `original`. `body` gets its arguments and gives its results.
fn add_wrapper(
    module: &mut Module,
    original: Op,
    name: &str,
    inputs: &[Type],
    body: impl FnOnce(&mut Builder, &[Value]) -> Values,
) -> Op {
    let (top, span) = (module.top(), module[original].span);
    let mut b = Builder::new(module, top, span);
    let mut results = Vec::new();
    let region = b.region(inputs, |b, args| {
        let values = body(b, args);
        results = b.types(&values);
        b.build(NewOp::new(Func::Return).group(&values));
    });
    let ty = Type::function(inputs.to_vec(), results);
    let mut new =
        NewOp::new(Func::Func).with(func::Function::name, name.into()).with(func::Function::ty, ty);
    if b[original].attrs.has(UNCHECKED) {
        new = new.attr(UNCHECKED, Attr::Unit);
    }
    b.build(new.region(region))
}

/// The functions that some `func.constant` names, in the order written.
fn address_taken(module: &Module) -> Vec<Op> {
    let constants =
        module.walk(module.root).map(|op| &module[op]).filter(|op| op.is(Func::Constant));
    let names: FxHashSet<&str> =
        constants.filter_map(|op| Some(op.referenced_function()?.as_str())).collect();
    module.functions().into_iter().filter(|&op| names.contains(module[op].symbol_name())).collect()
}

fn function_type(module: &Module, function: Op) -> FunctionType {
    module[function].function_type().cloned().unwrap_or_default()
}

fn call(b: &mut Builder, function: Op, args: &[Value]) -> Values {
    let (callee, ty) = (Name::new(b[function].symbol_name()), function_type(b, function));
    b.values(
        NewOp::new(Func::Call).group(args).with(func::Call::callee, callee).results(ty.results),
    )
}

/// A memref's elements in dense memory that nothing else reaches.
fn own(b: &mut Builder, memref: Value) -> Value {
    let ty = b.ty(memref);
    let dense = if ty.is_unranked() { ty.clone() } else { ty.with_shape(ty.shape()) };
    b.cast(Irjit::Own, memref, dense)
}

/// The offset that a ranked memref type states, or else zero.
fn stated_offset(ty: &Type) -> i64 {
    ty.strided().and_then(|layout| layout.offset.known()).unwrap_or(0)
}

/// The elements from `shift` after the start of `source` on, as a memref of type `ty`.
fn view_with_type(
    b: &mut Builder,
    ty: &Type,
    [source, shift]: [Value; 2],
    sizes: &[Value],
    strides: &[Value],
) -> Value {
    let offset = b.index(stated_offset(ty));
    let view = NewOp::new(Irjit::View).operands(&[source, shift, offset]);
    b.value(view.group(sizes).group(strides).result(ty.clone()))
}

/// The strides of a memref of type `ty` and these sizes: what it states, and else `actual`.
fn stated_strides(b: &mut Builder, ty: &Type, sizes: &[Value], actual: &[Value]) -> Vec<Value> {
    if ty.has_identity_layout() {
        return b.row_major_strides(sizes);
    }
    let stated = ty.strided().unwrap_or_else(|| Strided::dynamic(ty.rank())).strides;
    stated
        .iter()
        .zip(actual)
        .map(|(stated, &actual)| stated.known().map_or(actual, |it| b.index(it)))
        .collect()
}
