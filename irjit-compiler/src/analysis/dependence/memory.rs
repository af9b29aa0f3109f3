//! What the types and definitions of memrefs show of how their elements lie.

use crate::analysis::linear::Linear;
use crate::analysis::roots::{is_argument_marked, may_alias, root};
use crate::passes::prelude::*;

/// On a view, a number: wherever the view is used, a run-time test has shown that its elements are
/// distinct if it is written, and that no write connects it to a view of another root that has the
/// same number.
pub(crate) const APART: &str = "irjit.apart";

fn tested_group(module: &Module, memref: Value) -> Option<i64> {
    module.defined_by(memref, Irjit::View)?.attrs.int(APART)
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
    let ty = module.ty(memref);
    ty.has_identity_layout()
        || tested_group(module, memref).is_some()
        || is_argument_marked(module, memref, mark::NO_ALIAS)
        || has_growing_strides(ty)
        || module.defined_by(memref, MemRef::Cast).is_some_and(|cast| {
            let source = cast.operands[0];
            module.ty(source).has_identity_layout()
                || is_argument_marked(module, source, mark::NO_ALIAS)
        })
}

/// Whether the type shows that each stride steps over all that the shorter ones reach.
fn has_growing_strides(ty: &Type) -> bool {
    let Some(layout) = ty.strided() else { return false };
    let dims = layout.strides.iter().zip(ty.shape()).filter(|(_, size)| **size != 1.into());
    let dims = dims.map(|(stride, &size)| Some((stride.known()?.checked_abs()?, size)));
    let Some(mut dims) = dims.collect::<Option<Vec<_>>>() else { return false };
    dims.sort_by_key(|dim| dim.0);
    let mut span = Extent::Static(1);
    dims.into_iter().all(|(stride, size)| {
        let clears = span.known().is_some_and(|span| stride >= span);
        span = span + (size + (-1).into()) * stride.into();
        clears
    })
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
    while let Some(op) = module.defining_op(memref).map(|op| &module[op]) {
        match op.kind {
            OpKind::MemRef(MemRef::Cast) => {}
            OpKind::Irjit(Irjit::View) if module.ty(op.operands[0]).element() == element => {
                address = address.plus(1, &Linear::of(module, op.operands[1]));
            }
            _ => break,
        }
        memref = op.operands[0];
    }
    Some((memref, address))
}
