//! Whether the elements of a memref overlap each other.

use super::roots::argument_has;
use crate::prelude::*;

/// Whether different indices of a tensor or of a written memref are sure to be different elements.
pub(crate) fn has_distinct_elements(module: &Module, mut value: Value) -> bool {
    loop {
        let ty = module.ty(value);
        if ty.has_identity_layout()
            || has_growing_strides(ty)
            || argument_has(module, value, Fact::NoAlias)
        {
            return true;
        }
        let Some(op) = module.defining_op(value).map(|op| &module[op]) else { return false };
        let is_nonzero = |stride: &Mixed| matches!(stride, Mixed::Static(stride) if *stride != 0);
        match op.kind {
            _ if op.facts.has(Fact::Distinct) => return true,
            OpKind::MemRef(MemRef::Subview)
                if memref::Subview::of(module, op).strides.iter().all(is_nonzero) => {}
            OpKind::MemRef(
                MemRef::Cast | MemRef::Transpose | MemRef::ExpandShape | MemRef::CollapseShape,
            ) => {}
            _ => return false,
        }
        value = memref::Derived::of(module, op).source;
    }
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
