//! Drops the uses of a tensor that need only its sizes, so that fusion sees who needs its elements.

use super::query::{fill_value, is_unit_reshape};
use crate::prelude::*;
use crate::structured::Generic;

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| match b[op].kind {
        OpKind::Tensor(Tensor::Dim) => {
            let tensor::Dim { source: tensor, index: dim } = tensor::Dim::of(b, op);
            let dim = usize::try_from(b.constant_int(dim)?).ok()?;
            (dim < b.ty(tensor).rank()).then(|| smallvec![b.size_of(tensor, dim)])
        }
        OpKind::Tensor(Tensor::ExpandShape) if is_unit_reshape(b, op) => {
            check_apart(b, op);
            None
        }
        _ => {
            detach_outputs(b, op, &Generic::of(b, op)?);
            None
        }
    });
}

/// Takes the checks out of an `expand_shape` that only adds dimensions of size 1.
fn check_apart(b: &mut Builder, op: Op) {
    let tensor::ExpandShape { source, reassociation, sizes } = OpView::of(b, op);
    let (given, shape) = (b.mixed_list(&sizes), b.ty(b[op].result()).shape().to_vec());
    for (dim, group) in reassociation.into_iter().enumerate() {
        for part in group {
            let wanted = match shape[part] {
                Extent::Static(size) => b.index(size),
                Extent::Dynamic => b.size_of(source, dim),
            };
            b.check_same_size(given[part], wanted, "the output shape has size {}, but needs {}");
        }
    }
    b[op].facts.add(Fact::Proven);
}

/// Gives a generic an empty tensor for each output that it overwrites, and a fill of its own for
/// each filled one, which is cheaper than a copy of a shared one.
fn detach_outputs(b: &mut Builder, op: Op, generic: &Generic) {
    for (at, output) in generic.outputs.iter().enumerate() {
        let (old, ty) = (output.value, b.ty(output.value).clone());
        if !ty.is_tensor() || b.defined_by(old, Tensor::Empty).is_some() {
            continue;
        }
        let new = if generic.overwrites(b, at) {
            let sizes = b.sizes_of(old);
            b.empty_as(ty, &sizes)
        } else if let Some(fill) = b.defining_op(old).filter(|_| fill_value(b, old).is_some()) {
            let copy = b.copy(fill, &mut ValueMap::default());
            b[copy].result()
        } else {
            continue;
        };
        let mut outputs = linalg::Generic::outputs.get(b, &b[op]);
        outputs[at] = new;
        b[op].set(linalg::Generic::outputs, outputs);
    }
}
