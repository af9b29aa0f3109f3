//! The `index` dialect becomes `arith`.

use crate::passes::import::llvm_dialect::same_bits;
use crate::prelude::*;
use irjit_ir::dialects::index::PREDICATE;
use irjit_ir::table::Keyword;

pub(super) fn lower(b: &mut Builder, kind: Index, op: Op) -> Option<Values> {
    let op = b[op].clone();
    let new = NewOp::new(match kind {
        Index::Constant | Index::BoolConstant => {
            return Some(smallvec![b.constant_of(b.constant(op.result())?.clone())]);
        }
        Index::SizeOf => return Some(smallvec![b.index(64)]),
        Index::CastS | Index::CastU => return Some(smallvec![cast(b, &op, kind == Index::CastS)]),
        Index::Cmp => {
            let index::Cmp { predicate, lhs, rhs } = index::Cmp::of(b, &op);
            let predicate = IntPredicate::DEF.attr(PREDICATE.number(&predicate)?);
            return Some(smallvec![b.cmp(IntPredicate::from_attr(&predicate)?, lhs, rhs)]);
        }
        Index::Add => Arith::AddI,
        Index::Sub => Arith::SubI,
        Index::Mul => Arith::MulI,
        Index::DivS => Arith::DivSI,
        Index::DivU => Arith::DivUI,
        Index::CeilDivS => Arith::CeilDivSI,
        Index::CeilDivU => Arith::CeilDivUI,
        Index::FloorDivS => Arith::FloorDivSI,
        Index::RemS => Arith::RemSI,
        Index::RemU => Arith::RemUI,
        Index::MaxS => Arith::MaxSI,
        Index::MaxU => Arith::MaxUI,
        Index::MinS => Arith::MinSI,
        Index::MinU => Arith::MinUI,
        Index::Shl => Arith::ShLI,
        Index::ShrS => Arith::ShRSI,
        Index::ShrU => Arith::ShRUI,
        Index::And => Arith::AndI,
        Index::Or => Arith::OrI,
        Index::XOr => Arith::XOrI,
    });
    Some(smallvec![b.value(new.operands(&op.operands).result(Type::Index))])
}

/// `arith` takes only signless integers, so `siN` and `uiN` pass through one.
fn cast(b: &mut Builder, op: &Operation, signed: bool) -> Value {
    let signless = |ty: &Type| match ty {
        Type::Int(int) => Type::int(int.width),
        _ => ty.clone(),
    };
    let (input, ty) = (index::Cast::of(b, op).input, b.ty(op.result()).clone());
    let plain = signless(b.ty(input));
    let input = same_bits(b, input, plain);
    let output = b.resize_int(input, &signless(&ty), signed);
    same_bits(b, output, ty)
}
