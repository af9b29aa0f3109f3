//! The ops that need no launch: tokens, memory and printing.

use crate::passes::import::llvm_dialect::same_bits;
use crate::prelude::*;
use irjit_ir::dialects::gpu::is_token;
use irjit_ir::dialects::gpu::printf::{self, Conversion, Piece};

/// Every op is done when it returns, so a token says nothing. It becomes an `index` that is zero.
pub(super) fn retype_tokens(module: &mut Module) {
    let mut retyped = Vec::new();
    for op in module.walk(module.root) {
        let args = module.blocks(op).flat_map(|block| &module[block].args);
        for &value in args.chain(&module[op].results) {
            retyped.extend(without_tokens(module.ty(value)).map(|ty| (value, ty)));
        }
    }
    retyped.into_iter().for_each(|(value, ty)| module[value].ty = ty);
    for function in module.functions() {
        if let Some(ty) = without_tokens(&func::Function::of(module, function).ty) {
            module[function].set(func::Function::ty, ty);
        }
    }
}

/// Gives `None` for a type that has none.
fn without_tokens(ty: &Type) -> Option<Type> {
    let Some(function) = ty.as_function() else { return is_token(ty).then_some(Type::Index) };
    let [mut inputs, mut results] = [function.inputs.clone(), function.results.clone()];
    let mut changed = false;
    for ty in inputs.iter_mut().chain(&mut results) {
        if let Some(new) = without_tokens(ty) {
            (*ty, changed) = (new, true);
        }
    }
    changed.then(|| Type::function(inputs, results))
}

/// `results`, followed by the token of `op` if it has one.
pub(super) fn with_token(b: &mut Builder, op: &Operation, mut results: Values) -> Values {
    if results.len() < op.results.len() {
        results.push(b.index(0));
    }
    results
}

pub(super) fn lower(b: &mut Builder, id: Op) -> Option<Values> {
    let OpKind::Gpu(kind) = b[id].kind else { return None };
    let (op, mut results) = (b[id].clone(), Values::new());
    match kind {
        Gpu::Alloc => {
            let alloc = NewOp::new(MemRef::Alloc)
                .group(&gpu::Alloc::of(b, id).dynamic_sizes)
                .fact(Fact::OnDevice);
            results = b.values(alloc.result(b.ty(op.result()).clone()));
        }
        Gpu::Memcpy => {
            let gpu::Memcpy { source, target } = gpu::Memcpy::of(b, id);
            b.build(NewOp::new(MemRef::Copy).operands(&[source, target]));
        }
        Gpu::Memset => {
            let gpu::Memset { target: memref, value } = gpu::Memset::of(b, id);
            let sizes = b.sizes(memref);
            b.nest(&sizes, &mut |b, indices| _ = b.store(value, memref, indices));
        }
        Gpu::Printf => {
            widen_printed(b, id);
            return None;
        }
        Gpu::Dealloc | Gpu::Wait | Gpu::HostRegister | Gpu::HostUnregister => {}
        Gpu::SetDefaultDevice => {}
        _ => return None,
    }
    Some(with_token(b, &op, results))
}

/// Leaves one operand for each conversion, of the very type that the conversion reads.
fn widen_printed(b: &mut Builder, id: Op) {
    let (mut format, mut args) = (Vec::new(), Values::new());
    let given = gpu::Printf::of(b, id).args;
    for piece in printf::pieces(&b[id]).expect("the verifier has read the format") {
        match piece {
            Piece::Text(text) => {
                format.extend(text.iter().flat_map(|&it| vec![it; 1 + usize::from(it == b'%')]));
            }
            Piece::Value(conversion) => {
                args.push(printed(b, given[args.len()], &conversion));
                let bits = if conversion.letter == 'c' { 32 } else { 64 };
                format.extend(Conversion { bits, ..conversion }.to_string().bytes());
            }
        }
    }
    let text = std::str::from_utf8(&format);
    b[id].set(gpu::Printf::format, text.map_or_else(|_| Attr::Bytes(format[..].into()), Attr::str));
    b[id].set(gpu::Printf::args, args);
}

fn printed(b: &mut Builder, mut value: Value, conversion: &Conversion) -> Value {
    let ty = b.ty(value).clone();
    let signed = match ty {
        _ if ty == Type::F64 => return value,
        Type::Float(_) => return b.cast(Arith::ExtF, value, Type::F64),
        Type::Int(int) if int.signedness != Signedness::Signless => {
            value = same_bits(b, value, Type::int(int.width));
            !ty.is_unsigned()
        }
        _ => conversion.is_signed() && ty != Type::I1,
    };
    let read = b.resize_int(value, &Type::int(conversion.bits), signed);
    if conversion.letter == 'c' {
        read
    } else {
        b.resize_int(read, &Type::I64, conversion.is_signed())
    }
}
