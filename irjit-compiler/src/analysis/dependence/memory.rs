//! What the types and definitions of memrefs show of how their elements lie.

use crate::analysis::distinct;
use crate::analysis::linear::Linear;
use crate::analysis::roots::{may_alias, root, without_casts};
use crate::prelude::*;

fn tested_group(module: &Module, memref: Value) -> Option<usize> {
    module.defined_by(memref, Irjit::View)?.facts.apart()
}

/// Whether a write through one of two memrefs could change what the other holds.
pub(crate) fn may_overlap(module: &Module, a: Value, b: Value) -> bool {
    let group = tested_group(module, a);
    let is_tested =
        group.is_some() && group == tested_group(module, b) && root(module, a) != root(module, b);
    !is_tested && may_alias(module, a, b)
}

/// Whether different indices of a memref that is written mean different memory.
pub(crate) fn has_distinct_elements(module: &Module, memref: Value) -> bool {
    tested_group(module, memref).is_some() || distinct::has_distinct_elements(module, memref)
}

/// The memref that `memref` is a view of, and how many elements after its first one the element at
/// `indices` lies. The strides must be static.
pub(super) fn flat_address(
    module: &Module,
    mut memref: Value,
    indices: &[Linear],
) -> Option<(Value, Linear)> {
    let element = module.ty(memref).element();
    let mut address = Linear::default();
    for (index, stride) in indices.iter().zip(module.ty(memref).strided()?.strides) {
        address = address.plus(stride.known()?, index);
    }
    loop {
        memref = without_casts(module, memref);
        let view = irjit::View::defining(module, memref);
        let Some(view) = view.filter(|it| module.ty(it.source).element() == element) else { break };
        address = address.plus(1, &Linear::of(module, view.shift));
        memref = view.source;
    }
    Some((memref, address))
}
