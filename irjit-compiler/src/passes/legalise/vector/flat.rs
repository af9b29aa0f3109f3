//! The core ops on flat vectors, and scratch memory for what those cannot do.

use crate::prelude::*;
use irjit_ir::dialects::vector::CombiningKind;
use irjit_ir::limits::lane_weight;

/// The most lanes that LLVM gets to see in a vector of the elements of `ty`. Its time grows faster
/// than their number.
pub(super) fn most_lanes(ty: &Type) -> i64 {
    (256 / lane_weight(ty)).max(1)
}

pub(crate) fn is_big(ty: &Type) -> bool {
    ty.is_vector() && ty.element_count() > Some(most_lanes(ty))
}

/// How many lanes a vector, or elements a scratch buffer, has. A scalar has one.
pub(super) fn lanes(b: &Builder, value: Value) -> i64 {
    b.ty(value).element_count().unwrap_or(0)
}

/// The flat vector type of `lanes` of the elements of `like`.
pub(super) fn flat_type(b: &Builder, like: Value, lanes: i64) -> Type {
    Type::vector(&[lanes], b.ty(like).element().clone())
}

/// A vector or a scalar as a flat vector.
pub(super) fn flatten(b: &mut Builder, value: Value) -> Value {
    let ty = flat_type(b, value, lanes(b, value));
    reshape(b, value, &ty)
}

/// The lanes of `value` as a `ty`, which has as many of the same width. Either may be a scalar.
pub(super) fn reshape(b: &mut Builder, mut value: Value, ty: &Type) -> Value {
    if b.ty(value) == ty {
        return value;
    }
    while let Some(cast) = b.defined_by(value, Vector::ShapeCast) {
        value = vector::Unary::of(b, cast).source;
    }
    if !b.ty(value).is_vector() {
        value = splat(b, value, 1);
    }
    if b.ty(value).element() != ty.element() {
        value = b.cast(Vector::BitCast, value, b.ty(value).with_element(ty.element().clone()));
    }
    if ty.is_vector() {
        return b.cast(Vector::ShapeCast, value, ty.clone());
    }
    let value = flatten(b, value);
    b.lane(value, 0)
}

pub(super) fn splat(b: &mut Builder, scalar: Value, lanes: i64) -> Value {
    b.cast(Vector::Broadcast, scalar, flat_type(b, scalar, lanes))
}

/// `0, 1, 2, …`
pub(super) fn step(b: &mut Builder, lanes: i64) -> Value {
    b.value(NewOp::new(Vector::Step).result(Type::vector(&[lanes], Type::Index)))
}

/// Applies an op to each lane of `vector` and to `scalar`.
pub(super) fn with_scalar(b: &mut Builder, kind: Arith, vector: Value, scalar: Value) -> Value {
    let scalar = splat(b, scalar, lanes(b, vector));
    b.binary(kind, vector, scalar)
}

/// Compares each lane of `vector` with `scalar`.
pub(super) fn compare(b: &mut Builder, how: IntPredicate, vector: Value, scalar: Value) -> Value {
    let scalar = splat(b, scalar, lanes(b, vector));
    b.cmp(how, vector, scalar)
}

pub(super) fn insert(b: &mut Builder, scalar: Value, vector: Value, lane: Mixed) -> Value {
    let new = NewOp::new(Vector::Insert).operands(&[scalar, vector]);
    b.value(new.with(vector::Insert::position, vec![lane]).result(b.ty(vector).clone()))
}

/// The lanes of all `parts`, one after another.
pub(super) fn concat(b: &mut Builder, parts: &[Value]) -> Value {
    let total = parts.iter().map(|&part| lanes(b, part)).sum();
    if parts.len() == 1 || total <= most_lanes(b.ty(parts[0])) {
        return b.concatenate(parts);
    }
    let memory = scratch(b, &flat_type(b, parts[0], total));
    let mut start = 0;
    for &part in parts {
        let at = b.index(start);
        store(b, part, memory, &[at]);
        start += lanes(b, part);
    }
    reload(b, memory)
}

pub(super) fn reduce(b: &mut Builder, kind: CombiningKind, vector: Value, acc: &[Value]) -> Value {
    let new = NewOp::new(Vector::Reduction)
        .operand(vector)
        .group(acc)
        .with(vector::Reduction::kind, kind);
    b.value(new.result(b.ty(vector).element().clone()))
}

pub(super) fn load(b: &mut Builder, memref: Value, indices: &[Value], lanes: i64) -> Value {
    let ty = flat_type(b, memref, lanes);
    b.value(NewOp::new(Vector::Load).operand(memref).group(indices).result(ty))
}

pub(super) fn store(b: &mut Builder, vector: Value, memref: Value, indices: &[Value]) {
    b.build(NewOp::new(Vector::Store).operands(&[vector, memref]).group(indices));
}

/// The type of the scratch memory for a vector type.
pub(super) fn scratch_type(ty: &Type) -> Type {
    Type::memref(&[ty.element_count().into()], ty.element().clone())
}

/// Zeroed memory for the lanes of a `ty`.
pub(super) fn zeroed_scratch(b: &mut Builder, ty: &Type) -> Value {
    let kind = if is_big(ty) { MemRef::Alloc } else { MemRef::Alloca };
    b.value(NewOp::new(kind).result(scratch_type(ty)))
}

/// Memory for the lanes of a `ty`, all of which the caller writes.
pub(super) fn scratch(b: &mut Builder, ty: &Type) -> Value {
    let memory = zeroed_scratch(b, ty);
    b.marked(memory, Fact::Uninitialised)
}

/// Scratch memory that holds the lanes of `value`, and may be changed.
pub(super) fn copy_to_scratch(b: &mut Builder, value: Value) -> Value {
    let (value, start) = (flatten(b, value), b.index(0));
    let memory = scratch(b, &b.ty(value).clone());
    store(b, value, memory, &[start]);
    memory
}

/// Scratch memory that holds the lanes of `value`, and must not be changed.
///
/// A big vector will live in such memory anyway. Until it does, `vector.held` stands for it.
pub(super) fn spill(b: &mut Builder, value: Value) -> Value {
    match is_big(b.ty(value)) {
        true => b.cast(Vector::Held, value, scratch_type(b.ty(value))),
        false => copy_to_scratch(b, value),
    }
}

/// The flat vector in scratch memory, which must not be changed from now on.
pub(super) fn reload(b: &mut Builder, memory: Value) -> Value {
    let ty = flat_type(b, memory, lanes(b, memory));
    if is_big(&ty) {
        return b.cast(Vector::Held, memory, ty);
    }
    let start = b.index(0);
    load(b, memory, &[start], lanes(b, memory))
}

/// Each of `numbers` as an `index`.
pub(super) fn indices(b: &mut Builder, numbers: &[i64]) -> Vec<Value> {
    numbers.iter().map(|&number| b.index(number)).collect()
}
