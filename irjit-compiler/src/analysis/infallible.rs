//! Which ops on tensors cannot fail, by their types alone.
//!
//! Such an op needs none of the checks that stand before it, so it may run anywhere.

use super::effects::is_speculatable;
use crate::prelude::*;
use crate::structured::Generic;

/// Whether `op` touches no memref, and gives its results unless it is refused the memory for them.
pub(crate) fn is_infallible(module: &Module, id: Op) -> bool {
    let op = &module[id];
    let is_plain = |&value: &Value| match module.ty(value) {
        ty @ Type::Tensor(_) => ty.element_count().is_some(),
        ty => ty.is_int_or_index() || ty.is_float() || matches!(ty, Type::Complex(_)),
    };
    if op.results.is_empty() || !op.operands.iter().chain(&op.results).all(is_plain) {
        return false;
    }
    let result = module.ty(op.results[0]);
    match op.kind {
        OpKind::Arith(Arith::Constant) => true,
        OpKind::Tensor(Tensor::Empty | Tensor::FromElements | Tensor::CollapseShape) => true,
        OpKind::Tensor(Tensor::Cast | Tensor::Bitcast) => {
            module.ty(tensor::Derived::of(module, op).source).shape() == result.shape()
        }
        OpKind::Tensor(Tensor::ExpandShape) => {
            let tensor::ExpandShape { source, sizes, .. } = OpView::of(module, op);
            constants(module, &sizes) == result.static_shape()
                && module.ty(source).element_count() == result.element_count()
        }
        OpKind::Tensor(Tensor::ExtractSlice) => {
            slice_fits(module, op, tensor::Slice::of(module, op).source, op.result())
        }
        OpKind::Tensor(Tensor::InsertSlice) => {
            let tensor::InsertSlice { source, dest } = OpView::of(module, op);
            slice_fits(module, op, dest, source)
        }
        OpKind::Tensor(Tensor::Extract) => {
            let tensor::Extract { tensor, indices } = OpView::of(module, op);
            let fits = |(&index, size): (&Value, &Extent)| {
                module.constant_int(index).is_some_and(|it| it >= 0 && Some(it) < size.known())
            };
            indices.iter().zip(module.ty(tensor).shape()).all(fits)
        }
        OpKind::Linalg(Linalg::Generic) => Generic::of(module, id).is_some_and(|generic| {
            stays_in_bounds(module, &generic)
                && generic.body_ops(module).all(|inner| only_computes(module, inner))
        }),
        _ => is_speculatable(module, op),
    }
}

fn only_computes(module: &Module, op: Op) -> bool {
    match module[op].kind {
        OpKind::Linalg(Linalg::Yield | Linalg::Index) | OpKind::Scf(Scf::If | Scf::Yield) => true,
        OpKind::Linalg(_) => false,
        _ => is_infallible(module, op),
    }
}

fn constants(module: &Module, list: &[Mixed]) -> Option<Vec<i64>> {
    let constant = |&item: &Mixed| match item {
        Mixed::Static(number) => Some(number),
        Mixed::Dynamic(value) => module.constant_int(value),
    };
    list.iter().map(constant).collect()
}

/// Whether the slice that `op` describes lies in `whole`, and has the sizes of `part`.
fn slice_fits(module: &Module, op: &Operation, whole: Value, part: Value) -> bool {
    let tensor::Slice { offsets, sizes, strides, .. } = OpView::of(module, op);
    let fits = || {
        let [offsets, sizes, strides] = [offsets, sizes, strides].map(|it| constants(module, &it));
        let (offsets, sizes, strides) = (offsets?, sizes?, strides?);
        let is_inside = |(dim, room): (usize, i64)| {
            let reach = sizes[dim].checked_sub(1).and_then(|last| last.checked_mul(strides[dim]));
            let last = reach.and_then(|reach| reach.checked_add(offsets[dim]));
            sizes[dim] > 0
                && strides[dim] > 0
                && offsets[dim] >= 0
                && last.is_some_and(|last| last < room)
        };
        let long = |sizes: &[i64]| Vec::from_iter(sizes.iter().copied().filter(|&it| it != 1));
        let is_part = long(&sizes) == long(&module.ty(part).static_shape()?);
        Some(is_part && module.ty(whole).static_shape()?.into_iter().enumerate().all(is_inside))
    };
    fits() == Some(true)
}

/// Whether the operands agree on each loop's size, and no map leaves its operand.
fn stays_in_bounds(module: &Module, generic: &Generic) -> bool {
    let loops: Option<Vec<_>> = generic.extents(module).into_iter().map(Extent::known).collect();
    let Some(loops) = loops.filter(|loops| !loops.contains(&0)) else { return false };
    let fits = |(expr, size): (&AffineExpr, &Extent)| match expr.dim() {
        Some(dim) => size.known() == Some(loops[dim]),
        None => {
            range(expr, &loops).is_some_and(|[low, high]| low >= 0 && Some(high) < size.known())
        }
    };
    generic.operands().all(|it| it.map.results.iter().zip(module.ty(it.value).shape()).all(fits))
}

/// Bounds on `expr` over loops of these sizes, unless it may overflow.
fn range(expr: &AffineExpr, loops: &[i64]) -> Option<[i64; 2]> {
    let (op, (lhs, rhs)) = match expr {
        AffineExpr::Dim(dim) => return Some([0, loops[*dim as usize] - 1]),
        AffineExpr::Const(number) => return Some([*number; 2]),
        AffineExpr::Symbol(_) => return None,
        AffineExpr::Binary(op, sides) => (*op, &**sides),
    };
    let [low, high] = range(lhs, loops)?;
    if op == AffineOp::Add {
        let [more_low, more_high] = range(rhs, loops)?;
        return Some([low.checked_add(more_low)?, high.checked_add(more_high)?]);
    }
    let constant = rhs.constant()?;
    let ends = [op.apply(low, constant)?, op.apply(high, constant)?];
    Some(match op {
        AffineOp::Mod => [0, constant - 1],
        _ => [ends[0].min(ends[1]), ends[0].max(ends[1])],
    })
}
