//! `linalg.pack` and `linalg.unpack` become a reshape and a transposition.

use super::Operand;
use super::tensors::stated_sizes;
use crate::prelude::*;
use irjit_ir::dialects::linalg::Tiling;

/// The plain tensor, rounded up to whole tiles, with each tiled dimension split in two.
struct Split {
    /// For each plain dimension, the dimensions that it is split into.
    reassociation: Vec<Vec<usize>>,
    /// The sizes after the split.
    sizes: Vec<Value>,
    ty: Type,
    /// The sizes before the split.
    rounded: Vec<Value>,
    rounded_ty: Type,
    /// From the indices of the packed tensor to those after the split.
    map: AffineMap,
}

impl Split {
    /// It checks the packed tensor's sizes. `exact` allows no padding.
    fn new(b: &mut Builder, tiling: &Tiling, exact: bool) -> Self {
        let (plain, packed) = (b.sizes_of(tiling.plain), b.sizes_of(tiling.packed));
        for (&(_, tile), &found) in tiling.tiles.iter().zip(&packed[plain.len()..]) {
            let tile = b.mixed(tile);
            let positive = b.cmp_imm(IntPredicate::Sgt, tile, 0);
            b.check(positive, Hazard::ShapeMismatch, "the tile size {} is not positive", &[tile]);
            b.check_same_size(found, tile, "the packed tensor has tiles of size {}, not {}");
        }
        let (mut order, mut groups, mut rounded, mut shape) = (vec![], vec![], vec![], vec![]);
        let element = b.ty(tiling.plain).element().clone();
        for (dim, &size) in plain.iter().enumerate() {
            let (start, tile) = (order.len(), tiling.tile_of(dim));
            order.extend(tiling.outer.iter().position(|&it| it == dim));
            order.extend(tile.map(|at| plain.len() + at));
            let parts: Vec<_> = order[start..].iter().map(|&it| packed[it]).collect();
            let room = b.product(&parts);
            let may_pad = !exact && tile.is_some();
            let fits =
                b.cmp(if may_pad { IntPredicate::Sle } else { IntPredicate::Eq }, size, room);
            let message = format!("dimension {dim} has size {{}}, but the tiles hold {{}}");
            b.check(fits, Hazard::ShapeMismatch, &message, &[size, room]);
            groups.push((start..order.len()).collect());
            rounded.push(room);
            shape.push(
                b.tensor_type(&parts, &element).static_shape().and(b.constant_int(room)).into(),
            );
        }
        let sizes: Vec<_> = order.iter().map(|&it| packed[it]).collect();
        Self {
            reassociation: groups,
            ty: b.tensor_type(&sizes, &element),
            sizes,
            rounded,
            rounded_ty: Type::tensor(&shape, element),
            map: AffineMap::projection(packed.len(), order),
        }
    }
}

pub(super) fn pack(b: &mut Builder, op: &Operation) -> Value {
    let (tiling, padding) = (Tiling::of(b, op), linalg::Relayout::of(b, op).padding);
    let split = Split::new(b, &tiling, padding.is_none());
    let is_whole =
        split.rounded_ty.static_shape().is_some() && split.rounded_ty == *b.ty(tiling.plain);
    let rounded = match padding.filter(|_| !is_whole) {
        Some(padding) => {
            let empty = b.empty_as(split.rounded_ty, &split.rounded);
            let (filled, zero) = (b.fill(empty, padding), b.index(0));
            b.insert_at(tiling.plain, filled, &vec![zero; split.rounded.len()])
        }
        None => b.cast_tensor(tiling.plain, &split.rounded_ty),
    };
    let expand = NewOp::new(Tensor::ExpandShape)
        .operand(rounded)
        .with(tensor::ExpandShape::sizes, stated_sizes(&split.ty, &split.sizes))
        .with(tensor::ExpandShape::reassociation, split.reassociation);
    let tiles = Operand::new(b.value(expand.result(split.ty)), split.map);
    b.compute(vec![tiles], Operand::whole(b, tiling.packed), |_, args| args[0])
}

pub(super) fn unpack(b: &mut Builder, op: &Operation) -> Value {
    let tiling = Tiling::of(b, op);
    let split = Split::new(b, &tiling, false);
    let tiles = Operand::new(b.empty_as(split.ty, &split.sizes), split.map);
    let tiles = b.compute(vec![Operand::whole(b, tiling.packed)], tiles, |_, args| args[0]);
    let collapse = NewOp::new(Tensor::CollapseShape)
        .operand(tiles)
        .with(tensor::CollapseShape::reassociation, split.reassociation);
    let (rounded, ty) = (b.value(collapse.result(split.rounded_ty)), b.ty(tiling.plain).clone());
    if ty.static_shape().is_some() && *b.ty(rounded) == ty {
        return rounded;
    }
    let (sizes, zeros) = (b.sizes_of(tiling.plain), vec![b.index(0); ty.rank()]);
    b.value(
        Builder::placed(NewOp::new(Tensor::ExtractSlice).operand(rounded), &zeros, &ty, &sizes)
            .result(ty),
    )
}
