//! Sizes and offsets become numbers of bytes.

use crate::prelude::*;
use irjit_ir::dialects::llvm::{Footprint, element_offsets};

pub(super) fn alloca(b: &mut Builder, op: &Operation) -> Value {
    let element = op.attrs.get("elem_type").and_then(Attr::as_type).and_then(Footprint::of);
    let Footprint { size, alignment } = element.expect("the verifier requires a type with a size");
    let count = b.resize_int(op.operands[0], &Type::I64, false);
    let bytes = b.binary_imm(Arith::MulI, count, size as i64);
    let asked = op.attrs.int("alignment").filter(|it| it.count_ones() == 1 && *it <= 1 << 29);
    let mut new = NewOp::new(Llvm::Alloca)
        .operand(bytes)
        .attr("elem_type", Attr::Type(Type::I8))
        .attr("alignment", Attr::i64(asked.unwrap_or(1).max(alignment as i64)));
    let function = b.owner(b.block).and_then(|op| b.ancestors(op).find(|&it| b[it].is(Func::Func)));
    match function {
        Some(function) if b.block == b.body(function) && b.constant_int(bytes).is_some() => {
            new = new.fact(Fact::RunsOnce);
        }
        // Only a return gives the memory back.
        Some(function) => _ = b[function].attrs.set("no_inline", Attr::Unit),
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
        .operands(&[op.operands[0], offset])
        .attr("elem_type", Attr::Type(Type::I8))
        .attr("rawConstantIndices", Attr::IntArray([i32::MIN.into()].into(), Type::I32));
    b.value(new.result(b.ty(op.result()).clone()))
}
