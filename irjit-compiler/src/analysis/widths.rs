//! Widths of integers that LLVM has trouble with.

use crate::passes::prelude::*;

/// Whether `op` is a shift that LLVM could join with another into a rotation that it cannot compile:
/// one by a variable, of more than a word and not a power of two of bits.
pub(crate) fn may_become_odd_rotation(module: &Module, op: &Operation) -> bool {
    matches!(op.kind, OpKind::Arith(Arith::ShLI | Arith::ShRUI | Arith::ShRSI))
        && has_odd_wide_lanes(module.ty(op.result()))
        && module.constant(op.operands[1]).is_none()
}

pub(crate) fn has_odd_wide_lanes(ty: &Type) -> bool {
    ty.element().width().is_some_and(|width| width > 64 && !width.is_power_of_two())
}
