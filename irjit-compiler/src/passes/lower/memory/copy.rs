//! `irjit.own` and `memref.copy` become allocations and loops.

use crate::passes::check::padded;
use crate::passes::legalise::vector::is_big;
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite(module, module.root, |b, id| match b[id].kind {
        OpKind::Irjit(Irjit::Own) => Some(smallvec![own(b, id)]),
        OpKind::MemRef(MemRef::Copy) => {
            let memref::Copy { source, target } = memref::Copy::of(b, id);
            copy(b, source, target);
            Some(Values::new())
        }
        _ => None,
    });
}

/// Consumes the reference that comes with the source.
fn own(b: &mut Builder, id: Op) -> Value {
    let (source, ty) = (irjit::Own::of(b, id).source, &b.ty(b[id].result()).clone());
    let ranked = padded(b, source);
    let sizes = b.sizes(ranked);
    let (strides, count, zero) = (b.row_major_strides(&sizes), b.product(&sizes), b.index(0));
    let dense_type =
        if ty.is_unranked() { ty.with_shape(b.ty(ranked).shape()) } else { ty.clone() };
    let dense_view = |b: &mut Builder, memory| {
        let view = NewOp::new(Irjit::View).operands(&[memory, zero, zero]);
        b.value(view.group(&sizes).group(&strides).result(dense_type.clone()))
    };

    // A part of a block is copied too, so that a small result does not keep a large block alive.
    // A `memref.view` may begin less than one element into its block.
    let is_whole = |b: &mut Builder| {
        let first_byte =
            NewOp::new(Irjit::View).operands(&[ranked, zero, zero]).group(&[]).group(&[]);
        let first_byte = b.value(first_byte.result(Type::memref(&[], Type::int(8))));
        let (bytes_before, elements_after) = (b.capacity(first_byte)[0], b.capacity(ranked)[1]);
        let conditions = [
            b.is_dense(ranked),
            b.cmp(IntPredicate::Eq, bytes_before, zero),
            b.cmp(IntPredicate::Eq, elements_after, count),
        ];
        smallvec![b.all(&conditions)]
    };
    // Only counted storage is asked for its size, so the entry need not measure what Rust lends.
    let is_unique = b.cast(Irjit::IsUnique, source, Type::I1);
    let reusable = b.if_else(is_unique, is_whole, |b| smallvec![b.bool(false)])[0];
    let duplicate = |b: &mut Builder| {
        let memory = b.alloc_as(dense_type.with_shape(dense_type.shape()), &sizes);
        let memory = b.marked(memory, Fact::Uninitialised);
        if b[id].facts.has(Fact::Temporary) {
            b.marked(memory, Fact::Temporary);
        }
        let fresh = dense_view(b, memory);
        copy_ranked(b, ranked, fresh, ty.is_unranked());
        b.build(NewOp::new(Irjit::Release).operand(source));
        smallvec![fresh]
    };
    let owned = b.if_else(reusable, |b| smallvec![dense_view(b, ranked)], duplicate)[0];
    if !ty.is_unranked() {
        return owned;
    }
    let rank = b.cast(MemRef::Rank, source, Type::Index);
    b.value(NewOp::new(Irjit::Unrank).operands(&[owned, rank]).result(ty.clone()))
}

fn copy(b: &mut Builder, source: Value, target: Value) {
    let is_padded = b.ty(source).is_unranked() || b.ty(target).is_unranked();
    let [source, target] = [source, target].map(|it| padded(b, it));
    copy_ranked(b, source, target, is_padded);
}

fn copy_ranked(b: &mut Builder, source: Value, target: Value, is_padded: bool) {
    let mut sizes = b.sizes(source);
    sizes.truncate(b.ty(target).rank());
    let count = b.product(&sizes);
    if b.ty(source).has_identity_layout() && b.ty(target).has_identity_layout() {
        return copy_flat(b, [source, target], count, |_, position| [position; 2]);
    }
    if !is_padded {
        let not_empty = b.cmp_imm(IntPredicate::Ne, count, 0);
        return b.if_then(not_empty, |b| {
            b.nest(&sizes, &mut |b, indices| copy_element(b, [source, target], indices));
        });
    }

    // One loop that divides, in place of a nest as deep as the largest rank.
    let dense = [b.is_dense(source), b.is_dense(target)];
    let (dense, strides) = (b.all(&dense), [b.strides(source), b.strides(target)]);
    let places = |b: &mut Builder, position: Value| {
        let scattered = |b: &mut Builder| {
            let (mut rest, mut indices) = (position, sizes.clone());
            for (index, &size) in indices.iter_mut().zip(&sizes).rev() {
                (*index, rest) =
                    (b.divide(Arith::RemUI, rest, size), b.divide(Arith::DivUI, rest, size));
            }
            strides.iter().map(|strides| b.dot(&indices, strides)).collect()
        };
        let places = b.if_else(dense, |_| smallvec![position; 2], scattered);
        [places[0], places[1]]
    };
    copy_flat(b, [source, target], count, places);
}

/// Copies `count` elements. `places` says how far each lies from the first, in both memrefs.
fn copy_flat(
    b: &mut Builder,
    memrefs: [Value; 2],
    count: Value,
    places: impl Fn(&mut Builder, Value) -> [Value; 2],
) {
    b.nest(&[count], &mut |b, position| {
        let [from, to] = places(b, position[0]);
        let (source, target) =
            (b.view(memrefs[0], from, &[], &[]), b.view(memrefs[1], to, &[], &[]));
        copy_element(b, [source, target], &[]);
    });
}

fn copy_element(b: &mut Builder, [source, target]: [Value; 2], indices: &[Value]) {
    let ty = b.ty(source).element().clone();
    if !is_big(&ty) {
        let element = b.load(source, indices);
        b.store(element, target, indices);
        return;
    }
    // No value may hold it, so it goes lane by lane.
    let [zero, one, count] = [0, 1, ty.element_count().unwrap_or(0)].map(|it| b.index(it));
    let lanes = [source, target].map(|memref| {
        let strides = b.strides(memref);
        let view = [memref, b.dot(indices, &strides), zero, count, one];
        let lanes = Type::memref(&[Extent::Dynamic], ty.element().clone());
        b.value(NewOp::new(Irjit::View).operands(&view).result(lanes))
    });
    b.nest(&[count], &mut |b, lane| copy_element(b, lanes, lane));
}
