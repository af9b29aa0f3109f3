//! Which ops need the memory behind a memref, and which let it out of sight.

use crate::analysis::roots::{root, viewed};
use crate::prelude::*;

/// Whether `op` needs the memory of its memref operands to exist. Sizes, strides and views are
/// worked out from the descriptor alone.
pub(super) fn needs_memory(module: &Module, op: &Operation) -> bool {
    match op.kind {
        OpKind::MemRef(MemRef::Dim | MemRef::Rank)
        | OpKind::Irjit(Irjit::Offset | Irjit::Stride) => false,
        _ => {
            op.results.len() != 1
                || op.def().effects == Effects::Memory
                || viewed(module, op.result()).is_none()
        }
    }
}

/// The roots of the memory that `op` itself needs, once for each operand.
pub(super) fn needed_roots<'a>(
    module: &'a Module,
    op: &'a Operation,
) -> impl Iterator<Item = Value> {
    let memrefs =
        op.operands.iter().filter(|&&it| module.ty(it).is_memref() && needs_memory(module, op));
    memrefs.map(|&memref| root(module, memref))
}

/// The roots that `op` may give another name, which no view of them shows.
pub(super) fn escaping_roots<'a>(
    module: &'a Module,
    op: &'a Operation,
) -> impl Iterator<Item = Value> {
    let gives_memref = op.results.iter().any(|&result| module.ty(result).is_memref());
    let escapes = move |role| match role {
        Role::Read | Role::Written => false,
        Role::Carried => true,
        Role::Viewed => needs_memory(module, op),
        Role::Plain if op.def().effects == Effects::Call => gives_memref,
        Role::Plain => {
            op.def().has(Traits::TERMINATOR)
                || matches!(op.def().effects, Effects::Memory | Effects::Unsafe)
        }
    };
    let operands = op
        .slotted_operands()
        .filter(move |(slot, value)| module.ty(*value).is_memref() && escapes(slot.role));
    operands.map(|(_, memref)| root(module, memref))
}

/// For each root that `ops` need, at any depth, the position of the last that does.
pub(super) fn last_needs(module: &Module, ops: &[Op]) -> FxHashMap<Value, usize> {
    let mut last = FxHashMap::default();
    for (position, &op) in ops.iter().enumerate() {
        let roots = module.walk(op).flat_map(|inner| needed_roots(module, &module[inner]));
        last.extend(roots.map(|root| (root, position)));
    }
    last
}
