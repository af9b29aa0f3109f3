//! Slices, reshapes and casts of tensors, as views of their memrefs.

use crate::prelude::*;
use irjit_ir::dialects::memref::views::{collapsed_type, dropped_dims, expanded_type, slice_type};
use irjit_ir::limits::MAX_RANK;

pub(super) fn dense_type(ty: &Type) -> Type {
    ty.edited(|it| it.layout = Layout::Identity)
}

/// Dense memory with the elements of `buffer`, which nothing else can reach.
pub(super) fn own(b: &mut Builder, buffer: Value) -> Value {
    b.cast(Irjit::Own, buffer, dense_type(b.ty(buffer)))
}

/// `buffer`, or a dense copy of it if it has a layout.
pub(super) fn dense(b: &mut Builder, buffer: Value) -> Value {
    if b.ty(buffer).has_identity_layout() || b.ty(buffer).is_unranked() {
        buffer
    } else {
        own(b, buffer)
    }
}

/// The part of `whole` that a slice op names, with the dimensions of `shape`.
pub(super) fn slice(b: &mut Builder, op: &Operation, whole: Value, shape: &[Extent]) -> Value {
    let tensor::Slice { offsets, sizes, strides, .. } = tensor::Slice::of(b, op);
    let extents = |list: &Vec<Mixed>| Vec::from_iter(list.iter().map(|entry| entry.extent()));
    let stated = [&offsets, &sizes, &strides].map(extents);
    let new = NewOp::new(MemRef::Subview)
        .operand(whole)
        .with(memref::Subview::offsets, offsets)
        .with(memref::Subview::sizes, sizes)
        .with(memref::Subview::strides, strides);
    let [offsets, sizes, steps] = &stated;
    let full = slice_type(b.ty(whole), offsets, sizes, steps);
    let mut layout = full.strided().unwrap_or_else(|| Strided::dynamic(sizes.len()));
    let mut dropped = dropped_dims(sizes, shape, None).into_iter().flatten();
    layout.strides.retain(|_| dropped.next() == Some(false));
    b.value(new.result(full.with_shape(shape).with_strided(layout)))
}

/// Copies the source of an op that inserts a slice to its place in `whole`.
pub(super) fn copy_into_slice(b: &mut Builder, op: &Operation, whole: Value) {
    let source = tensor::InsertSlice::of(b, op).source;
    let target = slice(b, op, whole, b.ty(source).clone().shape());
    b.build(NewOp::new(MemRef::Copy).operands(&[source, target]));
}

/// `buffer` with the shape of `ty`.
pub(super) fn cast(b: &mut Builder, buffer: Value, ty: &Type) -> Value {
    match (b.ty(buffer).is_unranked(), ty.is_unranked()) {
        (false, false) => {
            let ty = b.ty(buffer).edited(|it| it.shape = Some(ty.shape().to_vec()));
            b.cast(MemRef::Cast, buffer, ty)
        }
        _ => {
            let buffer = dense(b, buffer);
            b.cast(MemRef::Cast, buffer, ty.clone())
        }
    }
}

pub(super) fn bitcast(b: &mut Builder, buffer: Value, ty: &Type) -> Value {
    let from = b.ty(buffer).clone();
    let relabel = |b: &mut Builder, ranked: Value| {
        let (sizes, strides, zero) = (b.sizes(ranked), b.strides(ranked), b.index(0));
        b.view_as(b.ty(ranked).with_element(ty.element().clone()), ranked, zero, &sizes, &strides)
    };
    let view = if from.is_unranked() {
        let padded = b.cast(MemRef::Cast, buffer, from.with_shape(&[Extent::Dynamic; MAX_RANK]));
        let padded = b.marked(padded, Fact::Proven);
        let operands = [relabel(b, padded), b.cast(MemRef::Rank, buffer, Type::Index)];
        b.value(
            NewOp::new(Irjit::Unrank)
                .operands(&operands)
                .result(from.with_element(ty.element().clone())),
        )
    } else {
        relabel(b, buffer)
    };
    cast(b, view, ty)
}

pub(super) fn expand(b: &mut Builder, op: &Operation, ty: &Type) -> Value {
    let tensor::ExpandShape { source, mut sizes, reassociation } = OpView::of(b, op);
    for (size, stated) in sizes.iter_mut().zip(ty.shape()) {
        if let Some(stated) = stated.known().map(Mixed::Static).filter(|it| it != size) {
            let (given, wanted) = (b.mixed(*size), b.mixed(stated));
            b.check_same_size(given, wanted, "the output shape has size {} where the type has {}");
            *size = stated;
        }
    }
    let ty = expanded_type(b.ty(source), &reassociation, ty.shape());
    let new = NewOp::new(MemRef::ExpandShape).inheriting(op).operand(source);
    b.value(new.with(memref::ExpandShape::sizes, sizes).result(ty))
}

pub(super) fn collapse(b: &mut Builder, op: &Operation, ty: &Type) -> Value {
    let tensor::CollapseShape { mut source, reassociation: groups } = OpView::of(b, op);
    let as_view = collapsed_type(b.ty(source), &groups, ty.shape());
    let ty = as_view
        .filter(|_| groups.iter().all(|it| is_gapless(b.ty(source), it)))
        .unwrap_or_else(|| {
            source = dense(b, source);
            ty.clone()
        });
    b.value(NewOp::new(MemRef::CollapseShape).inheriting(op).operand(source).result(ty))
}

/// Whether the type shows that one stride steps through all the dimensions `group`.
fn is_gapless(ty: &Type, group: &[usize]) -> bool {
    let Some(layout) = ty.strided() else { return false };
    let long: Vec<_> = group.iter().copied().filter(|&dim| ty.shape()[dim] != 1.into()).collect();
    long.windows(2).all(|pair| {
        let outer = layout.strides[pair[0]];
        !outer.is_dynamic() && outer == layout.strides[pair[1]] * ty.shape()[pair[1]]
    })
}
