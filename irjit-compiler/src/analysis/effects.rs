//! What an op does, with everything inside it.

use crate::prelude::*;

/// Whether `op` alone is sure to give its results and to do nothing else, wherever it stands.
///
/// Ops that can fail do not count, even once checked: they must stay behind their check.
pub(crate) fn is_speculatable(module: &Module, op: &Operation) -> bool {
    let has_dim = |array, dim| {
        module.constant_int(dim).is_some_and(|dim| (dim as usize) < module.ty(array).rank())
    };
    match op.kind {
        _ if !op.regions.is_empty() || op.def().has(Traits::SYMBOL) || depends_on_place(op) => {
            false
        }
        // Ops that make tensors may allocate, and have shapes to check.
        _ if op.results.iter().any(|&result| module.ty(result).is_tensor()) => false,
        OpKind::MemRef(MemRef::Dim) => {
            let memref::Dim { source, index } = memref::Dim::of(module, op);
            has_dim(source, index)
        }
        OpKind::Tensor(Tensor::Dim) => {
            let tensor::Dim { source, index } = tensor::Dim::of(module, op);
            has_dim(source, index)
        }
        OpKind::Arith(_) if op.def().effects == Effects::Checked => {
            module.constant_int(arith::Binary::of(module, op).rhs).is_some_and(|it| it > 0)
        }
        _ => op.def().effects == Effects::Pure,
    }
}

/// Whether `op` touches no memory and cannot be observed. It may still fail.
pub(crate) fn is_computation(op: &Operation) -> bool {
    matches!(op.def().effects, Effects::Pure | Effects::Checked) && !depends_on_place(op)
}

/// Whether `op` means something only where it stands, as `linalg.index` and a terminator do.
fn depends_on_place(op: &Operation) -> bool {
    matches!(op.kind, OpKind::Linalg(_))
        || op.def().has(Traits::TERMINATOR)
        || !op.def().parents.is_empty()
}

/// Whether `op` itself, leaving aside its regions, may change memory or be observed.
pub(crate) fn may_write(module: &Module, op: &Operation) -> bool {
    match op.def().effects {
        Effects::Pure | Effects::Checked | Effects::Control => false,
        Effects::Memory | Effects::Allocates => written_operands(module, op).next().is_some(),
        Effects::Observable | Effects::Call | Effects::Unsafe => true,
    }
}

/// The memrefs that `op` itself writes through.
pub(crate) fn written_operands<'a>(
    module: &'a Module,
    op: &'a Operation,
) -> impl Iterator<Item = Value> {
    let written = op.slotted_operands().filter(|(slot, _)| slot.role == Role::Written);
    written.map(|(_, value)| value).filter(|&value| module.ty(value).is_memref())
}
