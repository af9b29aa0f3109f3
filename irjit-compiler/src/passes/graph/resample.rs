//! Passes a layout through an op that picks the same places of each channel, as a resizing does.

use super::query::is_unit_reshape;
use crate::analysis::effects::is_speculatable;
use crate::prelude::*;
use crate::structured::Generic;

/// A tensor that stands for another, and has the dimensions of that which `order` names.
#[derive(Clone)]
pub(super) struct Moved {
    pub tensor: Value,
    pub order: Vec<usize>,
}

/// `generic` reading only tensors that have `moved`, and its loop along their channels.
///
/// That loop may go anywhere in the nest: no subscript that can be wrong depends on it, so the first
/// error stays the same.
pub(super) fn along_channels(
    b: &mut Builder,
    generic: &Generic,
    moved: &FxHashMap<Value, Moved>,
) -> Option<(Generic, usize)> {
    let mut extracts = generic.body_ops(b).filter_map(|op| tensor::Extract::cast(b, op));
    let first = extracts.next()?;
    let along = first.indices[*source(b, first.tensor, moved)?.order.last()?];
    // The index of a generic around this one, or inside it, names none of its loops.
    let is_own = b.defining_block(along) == Some(generic.body);
    let channels = linalg::Index::defining(b, along).filter(|_| is_own)?.dim;
    drop(extracts);
    if !generic.outputs.iter().all(|it| it.map.is_permutation())
        || !fails_alike(b, generic, channels, moved)
    {
        return None;
    }
    let rebuilt = Generic::new(b, generic.inputs.clone(), generic.outputs.clone(), |b, args| {
        let mut map = ValueMap::from_iter(b[generic.body].args.iter().copied().zip(args.to_vec()));
        let mapped = |map: &ValueMap, values: &[Value]| -> Values {
            values.iter().map(|it| *map.get(it).unwrap_or(it)).collect()
        };
        for op in b[generic.body].ops.clone() {
            if let Some(tensor::Extract { tensor, indices }) = OpView::cast(b, op) {
                let (block, span) = (b.block, b[op].span);
                let b = &mut Builder::new(b, block, span);
                let element = extract(b, tensor, &mapped(&map, &indices), moved);
                map.insert(b[op].result(), element);
            } else if !b[op].is(Linalg::Yield) {
                b.copy(op, &mut map);
            }
        }
        mapped(&map, generic.yielded(b))
    });
    Some((rebuilt, channels))
}

/// What stands for `tensor`, which may have gained dimensions of size 1.
fn source(module: &Module, tensor: Value, moved: &FxHashMap<Value, Moved>) -> Option<Moved> {
    let expansion = module.defining_op(tensor).filter(|&op| is_unit_reshape(module, op));
    let Some(expansion) = expansion.and_then(|op| tensor::ExpandShape::cast(module, op)) else {
        return moved.get(&tensor).cloned();
    };
    let (Moved { tensor: inner, order }, shape) =
        (moved.get(&expansion.source)?, module.ty(tensor).shape());
    let long = |&dim: &usize| {
        expansion.reassociation[dim].iter().copied().find(|&it| shape[it] != 1.into())
    };
    Some(Moved { tensor: *inner, order: order.iter().map(long).collect::<Option<_>>()? })
}

/// Whether only extractions from moved tensors can fail, and do so alike in every channel.
fn fails_alike(
    module: &Module,
    generic: &Generic,
    channels: usize,
    moved: &FxHashMap<Value, Moved>,
) -> bool {
    let count = generic.extents(module)[channels];
    let args = generic.operands().zip(&module[generic.body].args);
    let mut varying: FxHashSet<_> =
        args.filter(|it| it.0.map.uses_dim(channels)).map(|it| *it.1).collect();
    let is_channel =
        |value| linalg::Index::defining(module, value).is_some_and(|it| it.dim == channels);
    module[generic.body].ops.iter().all(|&id| {
        let op = &module[id];
        if op.operands.iter().any(|it| varying.contains(it))
            || op.results.iter().any(|&it| is_channel(it))
        {
            varying.extend(op.results.iter().copied());
        }
        let Some(tensor::Extract { tensor, indices }) = OpView::cast(module, id) else {
            return op.is(Linalg::Yield) || op.is(Linalg::Index) || is_speculatable(module, op);
        };
        let is_alike = |(&index, &size): (&Value, &Extent)| {
            !varying.contains(&index) || is_channel(index) && !size.is_dynamic() && size == count
        };
        source(module, tensor, moved).is_some()
            && indices.iter().zip(module.ty(tensor).shape()).all(is_alike)
    })
}

/// An element of `tensor`, from what stands for it. The checks speak of the dimensions as written.
fn extract(
    b: &mut Builder,
    tensor: Value,
    indices: &[Value],
    moved: &FxHashMap<Value, Moved>,
) -> Value {
    let Moved { tensor: source, order } = source(b, tensor, moved).expect("it has moved");
    for (dim, &index) in indices.iter().enumerate() {
        let size = match order.iter().position(|&it| it == dim) {
            Some(at) => b.size_of(source, at),
            None => b.index(1),
        };
        b.check_index(index, dim, size);
    }
    let indices: Values = order.iter().map(|&dim| indices[dim]).collect();
    let element = b.ty(source).element().clone();
    b.value(NewOp::new(Tensor::Extract).operand(source).group(&indices).result(element))
}
