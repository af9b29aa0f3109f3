//! Allocations get their checks, and lose their layouts.

use super::layout::{Geometry, check_sizes, exact_product, lies_within, reach};
use crate::Unit;
use crate::analysis::roots::{is_fresh, root};
use crate::prelude::*;

pub(super) fn run(module: &mut Module, context: &Context) {
    // Memory is freed after its last use. Raw pointers are uses that nothing shows, so where there
    // may be some, `dealloc` stays to keep the memory alive until then.
    let is_compiled =
        |symbol: &str| context.unit == Unit::Library || context.unit == Unit::Entry(symbol);
    let has_pointers = context
        .program
        .interface
        .kernels
        .iter()
        .any(|it| it.hazard.is_some() && is_compiled(&it.symbol));
    let deallocs = module.walk(module.root).filter_map(|op| memref::Dealloc::cast(module, op));
    let deallocated: FxHashSet<Value> = deallocs.map(|it| root(module, it.memref)).collect();

    rewrite(module, module.root, |b, id| {
        let OpKind::MemRef(kind) = b[id].kind else { return None };
        let op = b[id].clone();
        match kind {
            MemRef::Alloc | MemRef::Alloca if !op.facts.has(Fact::Proven) => allocation(b, id),
            MemRef::Realloc => Some(smallvec![reallocate(b, &op)]),
            MemRef::Dealloc if !has_pointers => {
                // C's memory is the only kind that waits for its `dealloc`.
                (context.unit != Unit::Library
                    || is_fresh(b, root(b, memref::Dealloc::of(b, id).memref)))
                .then(Values::new)
            }
            MemRef::ExtractAlignedPointerAsIndex if !op.facts.has(Fact::Proven) => {
                let source = memref::Derived::of(b, id).source;
                if has_pointers && !deallocated.contains(&root(b, source)) {
                    b.build(NewOp::new(Irjit::Retain).operand(source));
                }
                None
            }
            _ => None,
        }
    });
}

fn allocation(b: &mut Builder, id: Op) -> Option<Values> {
    let op = b[id].clone();
    let ty = b.ty(op.result()).clone();
    let memref::Alloc { dynamic_sizes, symbols, .. } = memref::Alloc::of(b, id);
    let sizes = b.mixed_list(&Mixed::merge(ty.shape().iter().copied(), &dynamic_sizes));
    check_sizes(b, &sizes, Hazard::Allocation);
    if ty.has_identity_layout() {
        b[id].facts.add(Fact::Proven);
        return None;
    }

    let (offset, strides) = layout(b, &ty, &sizes, &symbols)?;
    let [low, high] = reach(b, offset, &sizes, &strides);
    let (zero, most, empty) = (b.index(0), b.index(i64::MAX), b.is_empty(&sizes));
    let fits = lies_within(b, [low, high], zero, most);
    let fits = b.or(fits, empty);
    b.check(
        fits,
        Hazard::Allocation,
        "the layout reaches before the start of the memory, or too far",
        &[],
    );
    let last = b.resize_int(high, &Type::Index, true);
    let count = b.binary_imm(Arith::AddI, last, 1);
    let count = b.select(empty, zero, count);
    let source = allocate_like(b, &op, ty.with_shape(&b.extents(&[count])), count);
    Some(smallvec![Geometry { source, shift: offset, offset, sizes, strides }.build(b, &ty)])
}

/// The offset and strides of a layout, given the values of its symbols.
fn layout(
    b: &mut Builder,
    ty: &Type,
    sizes: &[Value],
    symbols: &[Value],
) -> Option<(Value, Vec<Value>)> {
    let Layout::Map(map) = &ty.shaped()?.layout else {
        let Strided { offset, strides } = ty.strided()?;
        let mut values = b.mixed_list(&Mixed::merge([offset].into_iter().chain(strides), symbols));
        return Some((values.remove(0), values));
    };
    if let Some(order) = map.projected_dims().filter(|_| map.is_permutation()) {
        return Some((b.index(0), permuted_strides(b, sizes, &order)));
    }
    let mut place_of = |unit: Option<usize>| {
        let dims: Vec<_> = (0..ty.rank()).map(|dim| b.index((unit == Some(dim)).into())).collect();
        b.affine(&map.results[0], &dims, symbols)
    };
    let offset = place_of(None);
    let neighbours: Vec<_> = (0..ty.rank()).map(|dim| place_of(Some(dim))).collect();
    Some((offset, neighbours.into_iter().map(|place| b.sub(place, offset)).collect()))
}

/// The strides of dense memory whose dimensions lie in `order`, from the outside in. One that
/// overflows is negative, which fails the allocation's check.
fn permuted_strides(b: &mut Builder, sizes: &[Value], order: &[usize]) -> Vec<Value> {
    let stored: Vec<_> = order.iter().map(|&dim| sizes[dim]).collect();
    let mut strides = stored.clone();
    for (place, &dim) in order.iter().enumerate() {
        strides[dim] = exact_product(b, &stored[place + 1..]);
    }
    strides
}

/// A 1-D allocation with the alignment that `op` asks for.
fn allocate_like(b: &mut Builder, op: &Operation, ty: Type, count: Value) -> Value {
    let ty = ty.edited(|it| {
        it.shape
            .iter_mut()
            .flatten()
            .for_each(|size| *size = size.known().filter(|&n| n >= 0).into())
    });
    let memory = b.alloc_as(ty, &[count]);
    let alignment = memref::Aligned::of(b, op).alignment;
    if let Some(new) = b.defining_op(memory) {
        b[new].set(memref::Alloc::alignment, alignment);
    }
    memory
}

fn reallocate(b: &mut Builder, op: &Operation) -> Value {
    let memref::Realloc { source: old, size, .. } = memref::Realloc::of(b, op);
    let ty = b.ty(op.result()).clone();
    let count = b.mixed_list(&Mixed::merge(ty.shape().iter().copied(), size.as_slice()))[0];
    let new = allocate_like(b, op, ty, count);
    let old_count = b.size(old, 0);
    let (kept, zero, one) = (b.min(old_count, count), b.index(0), b.index(1));
    let parts = [old, new].map(|memref| b.view(memref, zero, &[kept], &[one]));
    b.build(NewOp::new(MemRef::Copy).operands(&parts).fact(Fact::Proven));
    new
}
