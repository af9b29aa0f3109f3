//! Drops dimensions and loops of size 1, such as a batch of one and what a reduction keeps. The
//! reshapes between ops then cancel, and each op meets its neighbour's own result.

use super::query::{Insertion, is_unit_reshape, on_tensors, reshaped};
use super::rebuild::{Loops, empty_like, picked, through};
use crate::passes::import::linalg::stated_sizes;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// How many reshapes in a row are looked through.
const LONGEST_CHAIN: usize = 16;

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let results = match on_tensors(b, op) {
            Some(generic) => of_generic(b, &generic)?,
            None => smallvec![Insertion::of(b, op).and_then(|it| of_insertion(b, it))?],
        };
        let types = b.types(&b[op].results);
        Some(results.into_iter().zip(types).map(|(it, ty)| expanded(b, it, ty)).collect())
    });
}

fn long_dims(ty: &Type) -> Vec<usize> {
    (0..ty.rank()).filter(|&dim| ty.shape()[dim] != 1.into()).collect()
}

fn of_generic(b: &mut Builder, generic: &Generic) -> Option<Values> {
    let extents = generic.extents(b);
    let kept: Vec<_> = (0..extents.len()).filter(|&dim| extents[dim] != 1.into()).collect();
    let loops = Loops::keeping(generic, &kept);
    // A bare loop would say that a dimension is as long as the loop, where it may be longer.
    let keeps_sizes = |old: &Operand| {
        let (new, shape) = (loops.operand(old), b.ty(old.value).shape());
        long_dims(b.ty(old.value)).into_iter().all(|at| match new.map.results[at].dim() {
            Some(dim) if old.map.results[at].dim().is_none() => {
                !shape[at].is_dynamic() && shape[at] == extents[kept[dim]]
            }
            _ => true,
        })
    };
    let stays_plain = |old: &Operand| {
        let new = through(&loops.operand(old), old.value, &long_dims(b.ty(old.value)));
        old.map.projected_dims().is_none() || new.map.projected_dims().is_some()
    };
    if !generic.operands().all(keeps_sizes) || !generic.outputs.iter().all(stays_plain) {
        return None;
    }
    let squeeze = |old: &Operand| match b.ty(old.value).is_tensor() {
        true => through(&loops.operand(old), squeezed(b, old.value), &long_dims(b.ty(old.value))),
        false => loops.operand(old),
    };
    let operands: Vec<_> = generic.operands().map(squeeze).collect();
    (!operands.iter().eq(generic.operands())).then(|| loops.build(b, generic, operands))
}

fn of_insertion(b: &mut Builder, Insertion { source, dest, margins }: Insertion) -> Option<Value> {
    let long = long_dims(b.ty(dest));
    (long.len() < margins.len() && long == long_dims(b.ty(source))).then(|| {
        let (source, dest) = (squeezed(b, source), squeezed(b, dest));
        Insertion { source, dest, margins: picked(&margins, &long) }.build(b)
    })
}

/// `tensor` without its dimensions of size 1. That is an earlier tensor, where one has this shape.
fn squeezed(b: &mut Builder, tensor: Value) -> Value {
    let (ty, long) = (b.ty(tensor).clone(), long_dims(b.ty(tensor)));
    let wanted = ty.with_shape(&picked(ty.shape(), &long));
    let (mut earlier, mut found) = (tensor, (ty == wanted).then_some(tensor));
    for _ in 0..LONGEST_CHAIN {
        let keeps_shape = |&op: &Op| wanted.static_shape().is_some() || is_unit_reshape(b, op);
        let Some(source) =
            b.defining_op(earlier).filter(keeps_shape).and_then(|op| reshaped(b, op))
        else {
            break;
        };
        earlier = source;
        found = Some(source).filter(|&it| *b.ty(it) == wanted).or(found);
    }
    found.unwrap_or_else(|| {
        if b.defined_by(tensor, Tensor::Empty).is_some() {
            return empty_like(b, tensor, &long);
        }
        let collapse = NewOp::new(Tensor::CollapseShape).operand(tensor);
        b.value(collapse.with(tensor::CollapseShape::reassociation, groups(&ty)).result(wanted))
    })
}

/// The inverse of [`squeezed`].
fn expanded(b: &mut Builder, tensor: Value, ty: Type) -> Value {
    if *b.ty(tensor) == ty {
        return tensor;
    }
    let mut sizes = vec![b.index(1); ty.rank()];
    long_dims(&ty).into_iter().zip(b.sizes_of(tensor)).for_each(|(dim, size)| sizes[dim] = size);
    let expand = NewOp::new(Tensor::ExpandShape)
        .operand(tensor)
        .with(tensor::ExpandShape::reassociation, groups(&ty))
        .with(tensor::ExpandShape::sizes, stated_sizes(&ty, &sizes));
    b.value(expand.fact(Fact::Proven).result(ty))
}

/// Each long dimension with those of size 1 before it. The last has those after it too.
fn groups(ty: &Type) -> Vec<Vec<usize>> {
    let mut ends: Vec<_> = long_dims(ty).into_iter().map(|dim| dim + 1).collect();
    ends.last_mut().into_iter().for_each(|end| *end = ty.rank());
    std::iter::once(&0)
        .chain(&ends)
        .zip(&ends)
        .map(|(&begin, &end)| (begin..end).collect())
        .collect()
}
