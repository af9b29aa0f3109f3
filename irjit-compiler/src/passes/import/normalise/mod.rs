//! One way to say each thing: the scalar dialects shrink to `arith`, `memref` and a little `scf`.

mod affine;
mod dma;
mod index;
mod rounding;
mod structured;

use crate::prelude::*;

pub(crate) const NORMALISE: Pass = Pass::required("normalise", run);

/// The same again, for the loops that had to wait until tensors were gone.
pub(crate) const FORALL: Pass = NORMALISE.on(|op| op == Scf::Forall.into());

fn run(module: &mut Module, _: &Context) {
    rewrite(module, module.root, |b, op| match b[op].kind {
        OpKind::Affine(Affine::DmaStart) | OpKind::MemRef(MemRef::DmaStart) => dma::lower(b, op),
        OpKind::Affine(Affine::DmaWait) | OpKind::MemRef(MemRef::DmaWait) => Some(Values::new()),
        OpKind::Affine(kind) => affine::lower(b, kind, op),
        OpKind::Index(kind) => index::lower(b, kind, op),
        OpKind::Arith(Arith::TruncF) => rounding::lower(b, op),
        OpKind::Scf(kind) => structured::lower(b, kind, op),
        OpKind::MemRef(MemRef::AllocaScope) => {
            let body = b.body(op);
            Some(b.move_body(body, &[]))
        }
        OpKind::MemRef(MemRef::DistinctObjects) => Some(b[op].operands.clone()),
        _ => None,
    });
}
