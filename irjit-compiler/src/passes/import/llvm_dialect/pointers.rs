//! Sizes and offsets become numbers of bytes.

use crate::prelude::*;
use irjit_ir::dialects::llvm::{Footprint, element_offsets};

pub(super) fn alloca(b: &mut Builder, op: &Operation) -> Value {
    let llvm::Alloca { count, element, alignment: asked } = llvm::Alloca::of(b, op);
    let Footprint { size, alignment } =
        Footprint::of(&element).expect("the verifier requires a type with a size");
    let count = b.resize_int(count, &Type::I64, false);
    let bytes = b.binary_imm(Arith::MulI, count, size as i64);
    let asked = asked.filter(|it| it.count_ones() == 1 && *it <= 1 << 29);
    let mut new = NewOp::new(Llvm::Alloca)
        .operand(bytes)
        .with(llvm::Alloca::element, Type::I8)
        .with(llvm::Alloca::alignment, Some(asked.unwrap_or(1).max(alignment as i64)));
    let function = b.owner(b.block).and_then(|op| b.ancestors(op).find(|&it| b[it].is(Func::Func)));
    match function {
        Some(function) if b.block == b.body(function) && b.constant_int(bytes).is_some() => {
            new = new.fact(Fact::RunsOnce);
        }
        // Only a return gives the memory back.
        Some(function) => b[function].set(func::Function::no_inline, true),
        None => {}
    }
    b.value(new.result(b.ty(op.result()).clone()))
}

pub(super) fn element_pointer(b: &mut Builder, op: &Operation) -> Value {
    let mut offset = b.int(0, &Type::I64);
    for (index, scale) in element_offsets(op).expect("the verifier has followed the indices") {
        let index = match index {
            Mixed::Static(index) => b.int(index, &Type::I64),
            Mixed::Dynamic(index) => b.resize_int(index, &Type::I64, true),
        };
        let term = b.binary_imm(Arith::MulI, index, scale as i64);
        offset = b.add(offset, term);
    }
    let new = NewOp::new(Llvm::GetElementPtr)
        .operands(&[llvm::GetElementPtr::of(b, op).base, offset])
        .with(llvm::GetElementPtr::element, Type::I8)
        .with(llvm::GetElementPtr::constant_indices, vec![i32::MIN.into()]);
    b.value(new.result(b.ty(op.result()).clone()))
}
