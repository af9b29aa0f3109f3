//! A poison memref comes from nowhere, yet its type may promise elements. It gets zeroed ones.

use super::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    let is_poison = |module: &Module, op: Op| {
        module[op].is(Ub::Poison) && module.ty(module[op].result()).is_memref()
    };
    if !module.walk(module.root).any(|op| is_poison(module, op)) {
        return;
    }
    rewrite(module, module.root, |b, op| {
        let ty = is_poison(b, op).then(|| b.ty(b[op].result()).clone())?;
        if ty.is_unranked() {
            let empty = b.alloc_as(ty.with_shape(&[Extent::Static(0)]), &[]);
            return Some(smallvec![b.cast(MemRef::Cast, empty, ty)]);
        }
        let sizes: Vec<_> =
            ty.shape().iter().map(|size| b.index(size.known().unwrap_or(0))).collect();
        let dense = b.row_major_strides(&sizes);
        let strides = stated_strides(b, &ty, &sizes, &dense);
        Some(smallvec![alloc_strided(b, &ty, &sizes, &strides)])
    });
}
