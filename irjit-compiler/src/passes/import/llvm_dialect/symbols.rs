//! Functions become `func.func`s, and globals become `memref.global`s of bytes.

use crate::prelude::*;
use irjit_ir::dialects::llvm::{Footprint, Linkage, initial_bytes, pointer_type, signature};

/// Converts the module's symbols, and gives the names of the functions that take `...`.
pub(super) fn convert(module: &mut Module) -> FxHashSet<Name> {
    let mut variadic = FxHashSet::default();
    for id in module.walk(module.root).collect::<Vec<_>>() {
        let op = &module[id];
        let ty = |name| op.attrs.get(name).and_then(Attr::as_type);
        if let Some((ty, takes_more)) =
            ty("function_type").and_then(signature).filter(|_| op.is(Llvm::Func))
        {
            variadic.extend(takes_more.then(|| op.symbol_name().into()));
            convert_function(module, id, ty);
        } else if let Some(footprint) =
            ty("global_type").and_then(Footprint::of).filter(|_| op.is(Llvm::Global))
        {
            convert_global(module, id, footprint);
        }
    }
    variadic
}

/// The op's name, its visibility, and the attributes of other dialects.
fn symbol_attrs(op: &Operation, is_defined: bool) -> Attrs {
    let mut attrs = Attrs::default();
    for (name, value) in op.attrs.iter() {
        if name.contains('.') || ["sym_name", "arg_attrs", "res_attrs"].contains(&name.as_str()) {
            attrs.set(name, value.clone());
        }
    }
    if !is_defined
        || matches!(op.attrs.keyword("linkage"), Some(Linkage::Internal | Linkage::Private))
    {
        attrs.set("sym_visibility", Attr::str("private"));
    }
    attrs
}

fn convert_function(module: &mut Module, id: Op, ty: FunctionType) {
    let mut attrs = symbol_attrs(&module[id], !module.is_declaration(id));
    attrs.set("function_type", Attr::Type(Type::Function(ty.into())));
    (module[id].kind, module[id].attrs) = (Func::Func.into(), attrs);
}

fn convert_global(module: &mut Module, id: Op, footprint: Footprint) {
    let mut bytes = initial_bytes(module, id).expect("the verifier has read the initial value");
    bytes.resize(bytes.len().max(1), 0);
    let (op, shape) = (&mut module[id], [Extent::Static(footprint.size.max(1) as i64)]);
    let alignment = op.attrs.int("alignment").unwrap_or(1).max(footprint.alignment as i64);
    let mut attrs = symbol_attrs(op, true);
    attrs.set("type", Attr::Type(Type::memref(&shape, Type::I8)));
    attrs.set("initial_value", Dense { ty: Type::tensor(&shape, Type::I8), bytes: bytes.into() });
    attrs.set("alignment", Attr::i64(alignment));
    if op.attrs.has("constant") {
        attrs.set("constant", Attr::Unit);
    }
    (op.kind, op.attrs) = (MemRef::Global.into(), attrs);
    op.regions.clear();
}

/// Gives nothing for the address of a function, which only the emitter can take.
pub(super) fn address_of_global(
    b: &mut Builder,
    op: &Operation,
    symbols: &FxHashMap<Name, Op>,
) -> Option<Value> {
    let name = op.attrs.get("global_name")?;
    let ty = b[*symbols.get(name.as_symbol()?)?].attrs.get("type")?.as_type()?.clone();
    let bytes = b.value(NewOp::new(MemRef::GetGlobal).attr("name", name.clone()).result(ty));
    let address = b.cast(Irjit::Address, bytes, Type::Index);
    let address = b.resize_int(address, &Type::I64, false);
    Some(b.cast(Llvm::IntToPtr, address, b.ty(op.result()).clone()))
}

pub(super) fn call(b: &mut Builder, op: &Operation, variadic: &FxHashSet<Name>) -> Values {
    let results = b.types(&op.results);
    let (pointer, args) = match op.attrs.get("callee") {
        None => (op.operands[0], &op.operands[1..]),
        Some(callee) if callee.as_symbol().is_some_and(|name| variadic.contains(name)) => {
            let address = NewOp::new(Llvm::AddressOf).attr("global_name", callee.clone());
            (b.value(address.result(pointer_type())), &op.operands[..])
        }
        Some(callee) => {
            let call = NewOp::new(Func::Call).group(&op.operands).attr("callee", callee.clone());
            return b.values(call.results(results));
        }
    };
    let mut call = NewOp::new(Llvm::CallPointer).operand(pointer).group(args).results(results);
    if let Some((ty, true)) =
        op.attrs.get("var_callee_type").and_then(Attr::as_type).and_then(signature)
    {
        call = call.attr("fixed", Attr::i64(ty.inputs.len() as i64));
    }
    b.values(call)
}
