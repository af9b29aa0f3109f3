//! The cost model's unit: one simple scalar op.

use irjit_ir::dialects::{Arith, Math, OpKind};
use irjit_ir::ir::{Module, Operation};

/// About how many simple ops `op` is worth, without its regions.
pub(crate) fn cost(op: &Operation) -> i64 {
    match op.kind {
        OpKind::Arith(Arith::Constant) | OpKind::Scf(_) => 0,
        OpKind::Math(Math::AbsF | Math::AbsI | Math::Fma | Math::CopySign) => 1,
        OpKind::Arith(Arith::DivF) | OpKind::Math(Math::Sqrt | Math::Rsqrt) => 6,
        OpKind::Math(_) => 20,
        _ => 1,
    }
}

/// About how many cycles pass until a vector op's result is ready. It is zero for all other ops.
pub(crate) fn latency(module: &Module, op: &Operation) -> i64 {
    let &[result] = &op.results[..] else { return 0 };
    match op.kind {
        _ if !module.ty(result).is_vector() => 0,
        OpKind::Arith(Arith::DivF) | OpKind::Math(Math::Sqrt) => 12,
        OpKind::Arith(Arith::AddF | Arith::SubF | Arith::MulF | Arith::MulI) => 3,
        OpKind::Arith(Arith::SIToFP | Arith::FPToSI) | OpKind::Math(Math::Fma) => 4,
        OpKind::Arith(Arith::Constant | Arith::Bitcast) => 0,
        OpKind::Arith(_) | OpKind::Math(_) => 1,
        _ => 0,
    }
}
