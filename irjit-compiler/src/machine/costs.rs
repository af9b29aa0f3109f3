//! The cost model's unit: one simple scalar op.

use irjit_ir::dialects::{Arith, Math, OpKind};
use irjit_ir::ir::Operation;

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
