//! The ops in which threads exchange values shrink to one shuffle and two reductions.

use crate::passes::import::gpu::combine;
use crate::prelude::*;
use irjit_ir::dialects::gpu::{Reduction, SUBGROUP_SIZE, ShuffleMode};

/// A shuffle, a rotation or a broadcast in thread `number` of a thread block of `threads`.
pub(super) fn exchange(b: &mut Builder, op: &Operation, number: Value, threads: Value) -> Values {
    let [number, threads] = [number, threads].map(|it| b.resize_int(it, &Type::I32, false));
    let lane = b.binary_imm(Arith::AndI, number, SUBGROUP_SIZE - 1);
    if op.is(Gpu::SubgroupBroadcast) {
        return smallvec![broadcast(b, op, lane)];
    }
    let (source, width) = source_and_width(b, op, lane);
    let width = b.binary_imm(Arith::MaxSI, width, 0);
    let width = b.binary_imm(Arith::MinSI, width, SUBGROUP_SIZE);
    let first = b.sub(number, lane);
    let existing = b.sub(threads, first);
    let taking_part = b.min(width, existing);
    let taking_part = b.binary_imm(Arith::MaxSI, taking_part, 1);

    let farther = b.binary(Arith::MaxUI, lane, source);
    let [valid, exists] = [width, taking_part].map(|it| b.cmp(IntPredicate::Ult, farther, it));
    let source = b.select(exists, source, lane);
    let value = gpu::Exchange::of(b, op).value;
    let shuffle = NewOp::new(Gpu::Shuffle).operands(&[value, source, taking_part]);
    let shuffled =
        b.values(shuffle.with(gpu::Shuffle::mode, ShuffleMode::Idx).results(b.types(&op.results)));
    smallvec![shuffled[0], valid]
}

fn source_and_width(b: &mut Builder, op: &Operation, lane: Value) -> (Value, Value) {
    let Some(gpu::Shuffle { mode, offset, width, .. }) = gpu::Shuffle::cast(b, op) else {
        let gpu::Rotate { offset, width } = gpu::Rotate::of(b, op);
        let ahead = b.binary_imm(Arith::AddI, lane, offset);
        return (b.binary_imm(Arith::AndI, ahead, width - 1), b.int(width, &Type::I32));
    };

    let source = match mode {
        ShuffleMode::Xor => b.binary(Arith::XOrI, lane, offset),
        ShuffleMode::Down => b.add(lane, offset),
        ShuffleMode::Up => b.sub(lane, offset),
        ShuffleMode::Idx => offset,
    };
    (source, width)
}

/// Only the lanes that reach it take part, as in a reduction: one gives its bits, the others zero.
fn broadcast(b: &mut Builder, op: &Operation, lane: Value) -> Value {
    let reduce = |b: &mut Builder, reduction: Reduction, value| {
        let reduce = NewOp::new(Gpu::SubgroupReduce)
            .operand(value)
            .with(gpu::SubgroupReduce::reduction, reduction);
        b.value(reduce.result(b.ty(value).clone()))
    };
    let gpu::SubgroupBroadcast { value, lane: source } = gpu::SubgroupBroadcast::of(b, op);
    let ty = b.ty(op.result()).clone();
    let bits = ty.with_element(Type::int(ty.element().width().unwrap_or(64)));
    let convert = |b: &mut Builder, value, to: &Type| match ty.element() {
        Type::Float(_) => b.cast(Arith::Bitcast, value, to.clone()),
        _ => b.resize_int(value, to, false),
    };
    let source = source.unwrap_or_else(|| reduce(b, Reduction::MinUI, lane));
    let is_source = b.cmp(IntPredicate::Eq, lane, source);
    let (own, zero) = (convert(b, value, &bits), b.int(0, &bits));
    let given = b.select(is_source, own, zero);
    let received = reduce(b, Reduction::Or, given);
    convert(b, received, &ty)
}

/// The `gpu.all_reduce` with a body that stands for one with a keyword.
pub(super) fn reduce_by_body(b: &mut Builder, op: &Operation) -> Option<Value> {
    let gpu::AllReduce { value, reduction } = gpu::AllReduce::of(b, op);
    let (reduction, ty) = (reduction?, b.ty(op.result()).clone());
    let body = b.region(&[ty.clone(), ty.clone()], |b, args| {
        let combined = combine(b, reduction, args[0], args[1]);
        b.build(NewOp::new(Gpu::Yield).operand(combined));
    });
    Some(b.value(NewOp::new(Gpu::AllReduce).operand(value).result(ty).region(body)))
}
