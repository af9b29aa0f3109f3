//! Functions become `func.func`s, and globals become `memref.global`s of bytes.

use crate::prelude::*;
use irjit_ir::dialects::llvm::{Footprint, Linkage, initial_bytes, pointer_type, signature};

/// Converts the module's symbols, and gives the names of the functions that take `...`.
pub(super) fn convert(module: &mut Module) -> FxHashSet<Name> {
    let mut variadic = FxHashSet::default();
    for id in module.walk(module.root).collect::<Vec<_>>() {
        let op = &module[id];
        if let Some((ty, takes_more)) =
            llvm::Function::cast(module, id).and_then(|it| signature(&it.ty))
        {
            variadic.extend(takes_more.then(|| op.symbol_name().into()));
            convert_function(module, id, ty);
        } else if let Some(footprint) =
            llvm::Global::cast(module, id).and_then(|it| Footprint::of(&it.ty))
        {
            convert_global(module, id, footprint);
        }
    }
    variadic
}

/// Makes a symbol the op `kind`, which keeps its name and the attributes of other dialects. Gives its
/// visibility.
fn convert_symbol(module: &mut Module, id: Op, kind: OpKind, is_defined: bool) -> Option<Name> {
    let linkage = llvm::Symbol::of(module, id).linkage;
    let mut attrs = Attrs::default();
    for (name, value) in module[id].attrs.iter() {
        if name.contains('.') || ["sym_name", "arg_attrs", "res_attrs"].contains(&name.as_str()) {
            attrs.set(name, value.clone());
        }
    }
    (module[id].kind, module[id].attrs) = (kind, attrs);
    let is_private = !is_defined || matches!(linkage, Some(Linkage::Internal | Linkage::Private));
    is_private.then(|| "private".into())
}

fn convert_function(module: &mut Module, id: Op, ty: FunctionType) {
    let is_defined = !module.is_declaration(id);
    let visibility = convert_symbol(module, id, Func::Func.into(), is_defined);
    module[id].set(func::Function::visibility, visibility);
    module[id].set(func::Function::ty, Type::Function(ty.into()));
}

fn convert_global(module: &mut Module, id: Op, footprint: Footprint) {
    let mut bytes = initial_bytes(module, id).expect("the verifier has read the initial value");
    bytes.resize(bytes.len().max(1), 0);
    let llvm::Global { is_constant, alignment, .. } = llvm::Global::of(module, id);
    let visibility = convert_symbol(module, id, MemRef::Global.into(), true);
    let (op, shape) = (&mut module[id], [Extent::Static(footprint.size.max(1) as i64)]);
    let elements = Dense { ty: Type::tensor(&shape, Type::I8), bytes: bytes.into() };
    op.set(memref::Global::visibility, visibility);
    op.set(memref::Global::ty, Type::memref(&shape, Type::I8));
    op.set(memref::Global::initial_value, Some(elements.into()));
    op.set(memref::Global::alignment, alignment.max(Some(footprint.alignment.max(1) as i64)));
    op.set(memref::Global::is_constant, is_constant);
    op.regions.clear();
}

/// Gives nothing for the address of a function, which only the emitter can take.
pub(super) fn address_of_global(
    b: &mut Builder,
    op: &Operation,
    symbols: &FxHashMap<Name, Op>,
) -> Option<Value> {
    let name = llvm::AddressOf::of(b, op).name;
    let ty = memref::Global::cast(b, *symbols.get(&name)?)?.ty;
    let bytes =
        b.value(NewOp::new(MemRef::GetGlobal).with(memref::GetGlobal::name, name).result(ty));
    let address = b.cast(Irjit::Address, bytes, Type::Index);
    let address = b.resize_int(address, &Type::I64, false);
    Some(b.cast(Llvm::IntToPtr, address, b.ty(op.result()).clone()))
}

pub(super) fn call(b: &mut Builder, op: &Operation, variadic: &FxHashSet<Name>) -> Values {
    let results = b.types(&op.results);
    let llvm::Call { callee, operands: mut args, variadic_type } = llvm::Call::of(b, op);
    let pointer = match callee {
        None => args.remove(0),
        Some(name) if variadic.contains(&name) => {
            let address = NewOp::new(Llvm::AddressOf).with(llvm::AddressOf::name, name);
            b.value(address.result(pointer_type()))
        }
        Some(name) => {
            let call = NewOp::new(Func::Call).group(&args).with(func::Call::callee, name);
            return b.values(call.results(results));
        }
    };
    let fixed = variadic_type
        .as_ref()
        .and_then(signature)
        .and_then(|(ty, takes_more)| takes_more.then_some(ty.inputs.len()));
    let call = NewOp::new(Llvm::CallPointer).operand(pointer).group(&args).results(results);
    b.values(call.with(llvm::CallPointer::fixed, fixed))
}
