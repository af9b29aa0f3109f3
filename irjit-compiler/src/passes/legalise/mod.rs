//! Legalise: vector and complex ops become the few that LLVM has, with their checks.

pub(crate) mod complex;
pub(crate) mod vector;

use crate::prelude::*;

pub(crate) const STAGE: Stage =
    Stage { name: "legalise", passes: &[vector::PASSES, complex::PASSES], is_legal };

pub(crate) fn is_legal(kind: OpKind) -> bool {
    use Vector::*;
    match kind {
        OpKind::Complex(op) => matches!(op, Complex::Create | Complex::Re | Complex::Im),
        OpKind::Vector(Print | Broadcast | Step | ShapeCast | BitCast) => true,
        OpKind::Vector(Extract | Insert | Shuffle | Reduction) => true,
        OpKind::Vector(Load | Store | MaskedLoad | MaskedStore) => true,
        OpKind::Vector(ExpandLoad | CompressStore | Gather | Scatter) => true,
        OpKind::Vector(_) => false,
        _ => super::bufferize::is_legal(kind),
    }
}
