//! Import: every input dialect becomes a small core, with one way to say each thing.

pub(crate) mod gpu;
pub(crate) mod linalg;
pub(crate) mod llvm_dialect;
pub(crate) mod normalise;
#[cfg(feature = "stablehlo")]
mod stablehlo;

use crate::passes::legalise::vector::UNMASK;
use crate::passes::simplify::{INLINE, PRUNE, SIMPLIFY};
use crate::prelude::*;

/// A new input dialect adds its passes at the head of this list, and stays out of [`is_legal`].
pub(crate) const STAGE: Stage = Stage {
    name: "import",
    passes: &[
        #[cfg(feature = "stablehlo")]
        stablehlo::PASSES,
        llvm_dialect::PASSES,
        &[UNMASK, PRUNE, normalise::NORMALISE, super::check::NARROW_CASTS],
        gpu::NORMALISE,
        #[cfg(feature = "cuda")]
        &[crate::passes::device::OUTLINE],
        gpu::TO_LOOPS,
        linalg::NORMALISE,
        &[INLINE, SIMPLIFY],
    ],
    is_legal,
};

pub(crate) fn is_legal(kind: OpKind) -> bool {
    use MemRef::{AllocaScope, AllocaScopeReturn, DistinctObjects, DmaStart, DmaWait};
    use Tensor::{Concat, Gather, Generate, Pad, Scatter, Splat};
    match kind {
        OpKind::Arith(_) | OpKind::Math(_) | OpKind::Complex(_) | OpKind::Ub(_) => true,
        OpKind::Func(_) | OpKind::Cf(_) | OpKind::Llvm(_) | OpKind::Irjit(_) => true,
        OpKind::Builtin(op) => op == Builtin::Module,
        OpKind::Gpu(op) => op == Gpu::Printf,
        OpKind::Linalg(op) => matches!(op, Linalg::Generic | Linalg::Index | Linalg::Yield),
        OpKind::Bufferization(op) => op != Bufferization::AllocTensor,
        OpKind::Vector(op) => !matches!(op, Vector::Mask | Vector::Yield),
        OpKind::Scf(op) => {
            !matches!(op, Scf::Parallel | Scf::Reduce | Scf::ReduceReturn | Scf::IndexSwitch)
        }
        OpKind::MemRef(op) => {
            !matches!(op, AllocaScope | AllocaScopeReturn | DistinctObjects | DmaStart | DmaWait)
        }
        OpKind::Tensor(op) => {
            !matches!(op, Concat | Gather | Generate | Pad | Scatter | Splat | Tensor::Yield)
        }
        _ => false,
    }
}
