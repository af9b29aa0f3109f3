//! Core ops on big vectors, as loops over chunks of the buffers that hold them.

use super::access::count_enabled;
use super::flat::{self, is_big, lanes, most_lanes};
use super::repack;
use crate::prelude::*;

/// The lanes in a chunk of a `ty`: at most one register of `f32` on the widest CPUs.
fn chunk_lanes(ty: &Type) -> i64 {
    most_lanes(ty).min(16)
}

/// Whether [`lower`] takes this op.
pub(super) fn handles(op: &Operation) -> bool {
    op.def().has(Traits::ELEMENTWISE) || matches!(op.kind, OpKind::Vector(_)) || op.is(Ub::Poison)
}

/// Lowers an op whose big operands are buffers already, and had `types`. Big results become buffers.
pub(super) fn lower(b: &mut Builder, op: &Operation, types: &[Type]) -> Values {
    let ty = op.results.first().map_or(Type::None, |&it| b.ty(it).clone());

    smallvec![match op.kind {
        OpKind::Vector(Vector::Held | Vector::ShapeCast) => vector::Unary::of(b, op).source,
        OpKind::Ub(_) => flat::zeroed_scratch(b, &ty),
        OpKind::Vector(Vector::BitCast) => bitcast(b, vector::Unary::of(b, op).source, &ty),
        OpKind::Vector(Vector::Step) => fill(b, &ty, |b, start, chunk| {
            let steps = flat::step(b, chunk.element_count().unwrap_or(0));
            flat::with_scalar(b, Arith::AddI, steps, start)
        }),
        OpKind::Vector(Vector::Extract) => {
            let vector::Extract { source, position } = vector::Extract::of(b, op);
            let lane = b.mixed(position[0]);
            b.load_proven(source, &[lane])
        }
        OpKind::Vector(Vector::Insert) => {
            let vector::Insert { value, dest, position } = vector::Insert::of(b, op);
            let copy = fill(b, &ty, |b, start, chunk| {
                flat::load(b, dest, &[start], chunk.element_count().unwrap_or(0))
            });
            let lane = b.mixed(position[0]);
            b.store_proven(value, copy, &[lane]);
            copy
        }
        OpKind::Vector(Vector::Reduction) => reduction(b, op),
        _ => return lane_by_lane(b, op, types),
    }]
}

/// Runs `body` on chunks that cover the lanes from `first` to `end`. It gets the first lane and the
/// length of each, and the values that the one before gave.
fn for_chunks(
    b: &mut Builder,
    [first, end, len]: [i64; 3],
    carried: &[Value],
    body: impl Fn(&mut Builder, Value, i64, &[Value]) -> Values,
) -> Values {
    let rest = (end - first) % len;
    let range = [first, end - rest, len].map(|it| b.index(it));
    let carried = b.for_loop(range, carried, |b, start, carried| body(b, start, len, carried));
    if rest == 0 { carried } else { body(b, range[1], rest, &carried) }
}

/// A buffer for a `ty`. `chunk` gets the first lane and the type of each chunk, and gives it.
pub(super) fn fill(
    b: &mut Builder,
    ty: &Type,
    chunk: impl Fn(&mut Builder, Value, &Type) -> Value,
) -> Value {
    let buffer = flat::scratch(b, ty);
    for_chunks(b, [0, lanes(b, buffer), chunk_lanes(ty)], &[], |b, start, len, _| {
        let value = chunk(b, start, &flat::flat_type(b, buffer, len));
        flat::store(b, value, buffer, &[start]);
        Values::new()
    });
    buffer
}

/// An op in which each lane of a result depends on that lane of the operands, or on memory.
fn lane_by_lane(b: &mut Builder, op: &Operation, types: &[Type]) -> Values {
    let result_types = b.types(&op.results);
    let vectors = || types.iter().chain(&result_types).filter(|ty| ty.is_vector());
    let total = vectors().find_map(Type::element_count).unwrap_or(0);
    let chunk = vectors().map(chunk_lanes).min().unwrap_or(1);
    // Beside wide lanes, as many narrow ones are not big.
    let operands: Values = op.operands.iter().map(|&it| buffer_of(b, it)).collect();
    let results: Values = result_types.iter().map(|ty| flat::scratch(b, ty)).collect();
    let packs = op.is(Vector::ExpandLoad) || op.is(Vector::CompressStore);
    let carried: Values = packs.then(|| b.index(0)).into_iter().collect();
    for_chunks(b, [0, total, chunk], &carried, |b, start, len, packed| {
        let mut new = NewOp::new(op.kind).inheriting(op);
        new.segments = op.segments.clone();
        for (&operand, ty) in operands.iter().zip(types) {
            new.operands.push(if ty.is_vector() {
                flat::load(b, operand, &[start], len)
            } else {
                operand
            });
        }
        if let Some(at) = moving_index(op) {
            new.operands[at] = b.add(new.operands[at], packed.first().copied().unwrap_or(start));
        }
        let advance = |&packed: &Value| {
            let count = count_enabled(b, new.operands[vector::MaskedAccess::mask.position(op)]);
            b.add(packed, count)
        };
        let packed = packed.iter().map(advance).collect();
        let chunk_types: Vec<_> = results.iter().map(|&it| flat::flat_type(b, it, len)).collect();
        for (chunk, &result) in b.values(new.results(chunk_types)).into_iter().zip(&results) {
            flat::store(b, chunk, result, &[start]);
        }
        packed
    });
    results.into_iter().zip(&result_types).map(|(buffer, ty)| as_result(b, buffer, ty)).collect()
}

/// A vector as a buffer. Anything else stays as it is.
pub(super) fn buffer_of(b: &mut Builder, value: Value) -> Value {
    if b.ty(value).is_vector() { flat::copy_to_scratch(b, value) } else { value }
}

/// What stands for a `ty` whose lanes are in `buffer`.
fn as_result(b: &mut Builder, buffer: Value, ty: &Type) -> Value {
    if is_big(ty) {
        return buffer;
    }
    let vector = flat::reload(b, buffer);
    flat::reshape(b, vector, ty)
}

/// Which operand is the last index of an access to consecutive addresses.
fn moving_index(op: &Operation) -> Option<usize> {
    let group = op.def().operands.iter().position(|slot| slot.name == "indices")?;
    (!op.is(Vector::Gather) && !op.is(Vector::Scatter)).then(|| op.group_range(group).end - 1)
}

fn reduction(b: &mut Builder, op: &Operation) -> Value {
    let vector::Reduction { source, acc, .. } = vector::Reduction::of(b, op);
    let reduce = |b: &mut Builder, start: Value, len: i64, acc: &[Value]| {
        let (chunk, element) = (flat::load(b, source, &[start], len), b.ty(op.result()).clone());
        b.values(NewOp::new(op.kind).operand(chunk).group(acc).inheriting(op).result(element))
    };
    let (start, chunk) = (b.index(0), chunk_lanes(b.ty(source)));
    let acc = reduce(b, start, chunk, acc.as_slice());
    for_chunks(b, [chunk, lanes(b, source), chunk], &acc, reduce)[0]
}

/// Either side may be small. A chunk is the fewest lanes that hold whole lanes of the result.
fn bitcast(b: &mut Builder, source: Value, ty: &Type) -> Value {
    let source = buffer_of(b, source);
    let result = flat::scratch(b, ty);
    let (from, to) = (lanes(b, source), lanes(b, result));
    let chunks = (1..=from.min(to)).rev().find(|it| from % it == 0 && to % it == 0).unwrap_or(1);
    for_chunks(b, [0, chunks, 1], &[], |b, number, _, _| {
        let [read, written] = [from, to].map(|it| b.binary_imm(Arith::MulI, number, it / chunks));
        let chunk = flat::load(b, source, &[read], from / chunks);
        let chunk = repack::bitcast(b, chunk, ty.element());
        flat::store(b, chunk, result, &[written]);
        Values::new()
    });
    as_result(b, result, ty)
}
