//! Each of `memref`'s views becomes its checks and an `irjit.view`.
//!
//! The checks keep one invariant, on which all others rest: every element of every memref lies in
//! memory that was lent or allocated, and no size is negative.

use super::layout::{
    Geometry, check_sizes, exact_product, has_no_elements, lies_within, padded, padded_type,
    rank_of, reach,
};
use crate::analysis::distinct::has_distinct_elements;
use crate::analysis::uses::Uses;
use crate::prelude::*;
use irjit_ir::dialects::memref::dropped_dims;
use irjit_ir::limits::MAX_RANK;

pub(super) fn run(module: &mut Module, _: &Context) {
    let uses = Uses::within(module, module.root);
    rewrite(module, module.root, |b, id| {
        let OpKind::MemRef(kind) = b[id].kind else { return None };
        let lower = match kind {
            MemRef::Subview => subview,
            MemRef::ReinterpretCast => reinterpret,
            MemRef::View => view_bytes,
            MemRef::Reshape => reshape,
            MemRef::ExpandShape => expand,
            MemRef::CollapseShape => collapse,
            MemRef::Transpose => transpose,
            MemRef::MemorySpaceCast => change_space,
            MemRef::AssumeAlignment => assume_alignment,
            MemRef::ExtractAlignedPointerAsIndex => base_address,
            MemRef::ExtractStridedMetadata => return Some(metadata(b, &b[id].clone(), &uses)),
            MemRef::DistinctObjects => return Some(b[id].operands.clone()),
            MemRef::Cast if !b[id].facts.has(Fact::Proven) => {
                check_cast(b, memref::Cast::of(b, id).source, &b.ty(b[id].result()).clone());
                b[id].facts.add(Fact::Proven);
                return None;
            }
            _ => return None,
        };
        let (op, ty) = (b[id].clone(), b.ty(b[id].result()).clone());
        let is_distinct = has_distinct_elements(b, op.result());
        let value = lower(b, &op, &ty);
        // The op showed what the view's strides no longer do.
        if is_distinct && b.defined_by(value, Irjit::View).is_some() {
            b.marked(value, Fact::Distinct);
        }
        Some(smallvec![value])
    });
}

fn check_cast(b: &mut Builder, source: Value, ty: &Type) {
    if ty.is_unranked() {
        return;
    }
    let (rank, stated) = (rank_of(b, source), b.index(ty.rank() as i64));
    b.check_same_size(rank, stated, "the rank is {}, but the type says {}");
    let source = padded(b, source);
    let mut whole = Geometry::of(b, source);
    whole.sizes.truncate(ty.rank());
    whole.check_against(b, ty);
}

/// The memref that a view op looks at.
fn source_of(module: &Module, op: &Operation) -> Value {
    memref::Derived::of(module, op).source
}

/// The offsets, sizes and strides that a `subview` or a `reinterpret_cast` lists.
pub(super) fn listed(b: &mut Builder, op: &Operation) -> [Vec<Value>; 3] {
    let memref::Subview { offsets, sizes, strides, .. } = memref::Subview::of(b, op);
    [offsets, sizes, strides].map(|list| b.mixed_list(&list))
}

fn subview(b: &mut Builder, op: &Operation, ty: &Type) -> Value {
    let whole = Geometry::of(b, source_of(b, op));
    sliced(b, &whole, op, ty).finish(b, ty)
}

/// The part of `whole` that a `subview` takes, checked to lie inside it.
pub(super) fn sliced(b: &mut Builder, whole: &Geometry, op: &Operation, ty: &Type) -> Geometry {
    let [starts, sizes, steps] = listed(b, op);
    let checked = if op.facts.has(Fact::Proven) { 0 } else { sizes.len() };
    for dim in 0..checked {
        let slice = [starts[dim], sizes[dim], steps[dim], whole.sizes[dim]];
        let inside = is_slice_inside(b, slice);
        let message = format!(
            "the slice at {{}} of size {{}} and stride {{}} is out of bounds for dimension {dim} of size {{}}"
        );
        b.check(inside, Hazard::OutOfBounds, &message, &slice);
    }

    let shift = b.dot(&starts, &whole.strides);
    let strides: Vec<_> =
        steps.iter().zip(&whole.strides).map(|(&step, &stride)| b.mul(step, stride)).collect();
    let dropped = dropped_by(b, op, ty);
    let kept = |values: Vec<Value>| {
        values.into_iter().zip(&dropped).filter(|it| !it.1).map(|it| it.0).collect()
    };
    Geometry {
        source: whole.source,
        shift: b.add(whole.shift, shift),
        offset: b.add(whole.offset, shift),
        sizes: kept(sizes),
        strides: kept(strides),
    }
}

/// The dimensions that a rank-reducing `subview` leaves out.
fn dropped_by(b: &Builder, op: &Operation, ty: &Type) -> Vec<bool> {
    let subview = memref::Subview::of(b, op);
    let stated = |list: Vec<Mixed>| list.into_iter().map(Mixed::extent);
    let strides_of = |ty: &Type| ty.strided().map(|it| it.strides).unwrap_or_default();
    let sizes: Vec<_> = stated(subview.sizes).collect();
    let strides: Vec<_> =
        stated(subview.strides).zip(strides_of(b.ty(subview.source))).map(|(a, b)| a * b).collect();
    dropped_dims(&sizes, ty.shape(), Some((&strides, &strides_of(ty))))
        .or_else(|| dropped_dims(&sizes, ty.shape(), None))
        .unwrap_or_else(|| vec![false; sizes.len()])
}

/// An empty slice may begin at the end.
fn is_slice_inside(b: &mut Builder, [start, size, step, limit]: [Value; 4]) -> Value {
    let starts_inside = b.cmp(IntPredicate::Ule, start, limit);
    if b.constant_int(step) == Some(1) {
        let room = b.sub(limit, start);
        let fits = b.cmp(IntPredicate::Ule, size, room);
        return b.and(starts_inside, fits);
    }
    let (span, zero) = (reach(b, start, &[size], &[step]), b.index(0));
    let fits = [lies_within(b, span, zero, limit), b.cmp_imm(IntPredicate::Sgt, size, 0)];
    let (fits, empty) = (b.all(&fits), b.is_empty(&[size]));
    let fits = b.or(fits, empty);
    b.and(starts_inside, fits)
}

fn reinterpret(b: &mut Builder, op: &Operation, ty: &Type) -> Value {
    let [offsets, sizes, strides] = listed(b, op);
    check_sizes(b, &sizes, Hazard::OutOfBounds);
    let (source, offset) = (source_of(b, op), offsets[0]);
    let old_offset = b.offset(source);
    let geometry = Geometry { source, shift: b.sub(offset, old_offset), offset, sizes, strides };
    let view = geometry.finish(b, ty);
    let accessible = is_accessible(b, &geometry, view);
    check_accessible(b, &geometry, view, accessible);
    view
}

/// Checks that a view which may leave its source stays in the memory behind it, as
/// [`is_accessible`] has told.
fn check_accessible(b: &mut Builder, geometry: &Geometry, view: Value, accessible: Value) {
    let message = "the view at offset {} reaches memory that was not lent or allocated";
    b.check(accessible, Hazard::OutOfBounds, message, &[geometry.offset]);
    // An empty source need not have been aligned.
    check_aligned(b, view, element_alignment(b.ty(view)));
}

fn is_accessible(b: &mut Builder, geometry: &Geometry, view: Value) -> Value {
    let capacity = b.capacity(geometry.source);
    let (span, zero) = (reach(b, geometry.shift, &geometry.sizes, &geometry.strides), b.index(0));
    let first = b.sub(zero, capacity[0]);
    let (inside, empty) = (lies_within(b, span, first, capacity[1]), b.is_empty(&geometry.sizes));
    let inside = b.or(inside, empty);
    let is_lent = |b: &mut Builder| smallvec![b.cast(Irjit::IsLent, view, Type::I1)];
    b.if_else(inside, |b| smallvec![b.bool(true)], is_lent)[0]
}

fn element_alignment(memref: &Type) -> i64 {
    memref.element().byte_alignment().unwrap_or(1) as i64
}

fn view_bytes(b: &mut Builder, op: &Operation, ty: &Type) -> Value {
    let memref::View { source, byte_shift: shift, dynamic_sizes } = memref::View::of(b, op);
    let sizes = b.mixed_list(&Mixed::merge(ty.shape().iter().copied(), &dynamic_sizes));
    check_sizes(b, &sizes, Hazard::OutOfBounds);
    let element_size = b.index(ty.element().byte_size().map_or(i64::MAX, |size| size as i64));
    let slice = [
        shift,
        exact_product(b, &[&sizes[..], &[element_size]].concat()),
        b.index(1),
        b.size(source, 0),
    ];
    let inside = is_slice_inside(b, slice);
    b.check(
        inside,
        Hazard::OutOfBounds,
        "the view at byte {} of {} bytes is out of bounds for {} bytes",
        &[shift, slice[1], slice[3]],
    );

    let strides = b.row_major_strides(&sizes);
    let view = Geometry { source, shift, offset: b.index(0), sizes, strides }.build(b, ty);
    check_aligned(b, view, element_alignment(ty));
    view
}

fn assume_alignment(b: &mut Builder, op: &Operation, _: &Type) -> Value {
    let memref::AssumeAlignment { source, alignment } = memref::AssumeAlignment::of(b, op);
    check_aligned(b, source, alignment);
    source
}

fn is_aligned(b: &mut Builder, memref: Value, alignment: i64) -> Value {
    let address = b.cast(Irjit::Address, memref, Type::Index);
    let excess = b.binary_imm(Arith::AndI, address, alignment - 1);
    b.cmp_imm(IntPredicate::Eq, excess, 0)
}

fn check_aligned(b: &mut Builder, memref: Value, alignment: i64) {
    let (aligned, empty) = (is_aligned(b, memref, alignment), has_no_elements(b, memref));
    let aligned = b.or(aligned, empty);
    b.check(
        aligned,
        Hazard::Assertion,
        &format!("the memory is not aligned to {alignment} bytes"),
        &[],
    );
}

fn reshape(b: &mut Builder, op: &Operation, ty: &Type) -> Value {
    let memref::Reshape { source, shape } = memref::Reshape::of(b, op);
    let source = padded(b, source);
    let dense = b.is_dense(source);
    b.check(dense, Hazard::ShapeMismatch, "the source of a reshape is not dense", &[]);

    let rank = b.size(shape, 0);
    let fits = b.cmp_imm(IntPredicate::Ule, rank, MAX_RANK as i64);
    b.check(
        fits,
        Hazard::ShapeMismatch,
        &format!("the rank {{}} is above the limit of {MAX_RANK}"),
        &[rank],
    );
    let ranked = if ty.is_unranked() { padded_type(ty) } else { ty.clone() };
    let size = |dim: usize| {
        let dim = b.index(dim as i64);
        let listed = b.cmp(IntPredicate::Ult, dim, rank);
        let load = |b: &mut Builder| {
            let size = b.load(shape, &[dim]);
            smallvec![b.nearest_index(size, true)]
        };
        b.if_else(listed, load, |b| smallvec![b.index(1)])[0]
    };
    let sizes: Vec<_> = (0..ranked.rank()).map(size).collect();
    check_sizes(b, &sizes, Hazard::OutOfBounds);

    let whole = Geometry::of(b, source);
    let (old, new) = (exact_product(b, &whole.sizes), exact_product(b, &sizes));
    let message = "the new shape has {} elements, but the source has {}";
    let inside = b.cmp(IntPredicate::Ule, new, old);
    b.check(inside, Hazard::OutOfBounds, message, &[new, old]);
    b.check_same_size(new, old, message);
    let view =
        Geometry { offset: b.index(0), strides: b.row_major_strides(&sizes), sizes, ..whole }
            .finish(b, &ranked);
    with_rank(b, view, rank, ty)
}

/// A view of type `ty`, from one that is padded if `ty` is unranked.
fn with_rank(b: &mut Builder, view: Value, rank: Value, ty: &Type) -> Value {
    if ty.is_unranked() {
        b.value(NewOp::new(Irjit::Unrank).operands(&[view, rank]).result(ty.clone()))
    } else {
        view
    }
}

fn expand(b: &mut Builder, op: &Operation, ty: &Type) -> Value {
    let whole = Geometry::of(b, source_of(b, op));
    let sizes = b.mixed_list(&memref::ExpandShape::of(b, op).sizes);
    check_sizes(b, &sizes, Hazard::ShapeMismatch);
    let mut strides = b.row_major_strides(&sizes);
    let groups = op.reassociation();
    if groups.is_empty() {
        let (count, one) = (exact_product(b, &sizes), b.index(1));
        b.check_same_size(
            count,
            one,
            "the new sizes multiply to {}, but the source has {} element",
        );
    }
    for (dim, group) in groups.iter().enumerate() {
        let parts: Vec<_> = group.iter().map(|&part| sizes[part]).collect();
        let count = exact_product(b, &parts);
        let message = format!("the new sizes multiply to {{}}, but dimension {dim} has size {{}}");
        b.check_same_size(count, whole.sizes[dim], &message);
        if !b.ty(whole.source).has_identity_layout() {
            for (&part, inner) in group.iter().zip(b.row_major_strides(&parts)) {
                strides[part] = b.mul(inner, whole.strides[dim]);
            }
        }
    }
    Geometry { sizes, strides, ..whole }.finish(b, ty)
}

fn collapse(b: &mut Builder, op: &Operation, ty: &Type) -> Value {
    let whole = Geometry::of(b, source_of(b, op));
    let (groups, empty) = (op.reassociation(), b.is_empty(&whole.sizes));
    if groups.is_empty() {
        let (count, one) = (exact_product(b, &whole.sizes), b.index(1));
        b.check_same_size(count, one, "the source has {} elements, but the result has {}");
    }
    let size = |group: &Vec<usize>| {
        exact_product(b, &group.iter().map(|&part| whole.sizes[part]).collect::<Vec<_>>())
    };
    let sizes: Vec<_> = groups.iter().map(size).collect();
    check_sizes(b, &sizes, Hazard::ShapeMismatch);
    if b.ty(whole.source).has_identity_layout() {
        return Geometry { strides: b.row_major_strides(&sizes), sizes, ..whole }.finish(b, ty);
    }

    let stride = |group: &Vec<usize>| {
        // The innermost part that is longer than 1 sets the stride.
        let stride = group.iter().fold(whole.strides[group[0]], |outer, &part| {
            let long = b.cmp_imm(IntPredicate::Ugt, whole.sizes[part], 1);
            b.select(long, whole.strides[part], outer)
        });
        group.iter().rev().fold(stride, |wanted, &part| {
            let fits = b.has_stride(whole.sizes[part], whole.strides[part], wanted);
            let fits = b.or(fits, empty);
            let message =
                format!("dimension {part} has stride {{}}, but needs {{}} to be collapsed");
            b.check(fits, Hazard::ShapeMismatch, &message, &[whole.strides[part], wanted]);
            b.mul(wanted, whole.sizes[part])
        });
        stride
    };
    let strides = groups.iter().map(stride).collect();
    Geometry { sizes, strides, ..whole }.finish(b, ty)
}

fn transpose(b: &mut Builder, op: &Operation, ty: &Type) -> Value {
    let whole = Geometry::of(b, source_of(b, op));
    let order = memref::Transpose::of(b, op).permutation.projected_dims().unwrap_or_default();
    let [sizes, strides] =
        [&whole.sizes, &whole.strides].map(|it| order.iter().map(|&dim| it[dim]).collect());
    Geometry { sizes, strides, ..whole }.finish(b, ty)
}

fn change_space(b: &mut Builder, op: &Operation, ty: &Type) -> Value {
    let (rank, source) = (rank_of(b, source_of(b, op)), padded(b, source_of(b, op)));
    let ranked = if ty.is_unranked() { padded_type(ty) } else { ty.clone() };
    let view = Geometry::of(b, source).build(b, &ranked);
    with_rank(b, view, rank, ty)
}

fn base_address(b: &mut Builder, op: &Operation, _: &Type) -> Value {
    let base = base_of(b, source_of(b, op));
    let view = base.build(b, &b.ty(base.source).with_shape(&[]));
    b.cast(Irjit::Address, view, Type::Index)
}

/// The one element at offset zero, which may not exist.
fn base_of(b: &mut Builder, source: Value) -> Geometry {
    let (offset, zero) = (b.offset(source), b.index(0));
    Geometry {
        source,
        shift: b.sub(zero, offset),
        offset: zero,
        sizes: Vec::new(),
        strides: Vec::new(),
    }
}

fn metadata(b: &mut Builder, op: &Operation, uses: &Uses) -> Values {
    let (whole, base) = (Geometry::of(b, source_of(b, op)), base_of(b, source_of(b, op)));
    let mut view = base.build(b, &b.ty(op.result()).clone());
    let only_names_memory = |&user: &Op| {
        use MemRef::{Dealloc, ExtractAlignedPointerAsIndex, ReinterpretCast};
        matches!(
            b[user].kind,
            OpKind::MemRef(ReinterpretCast | Dealloc | ExtractAlignedPointerAsIndex)
        )
    };
    if !uses.of(op.result()).iter().all(only_names_memory) {
        let accessible = is_accessible(b, &base, view);
        // An empty memref may have no element at its base, so one stands in for it.
        let stand_in = |b: &mut Builder| smallvec![b.alloc_as(b.ty(view).clone(), &[])];
        let checked = |b: &mut Builder| {
            check_accessible(b, &base, view, accessible);
            smallvec![view]
        };
        let aligned = is_aligned(b, view, element_alignment(b.ty(view)));
        let exists = b.and(accessible, aligned);
        let (missing, empty) = (b.not(exists), b.is_empty(&whole.sizes));
        let needs_stand_in = b.and(empty, missing);
        view = b.if_else(needs_stand_in, stand_in, checked)[0];
    }
    [view, whole.offset].into_iter().chain(whole.sizes).chain(whole.strides).collect()
}
