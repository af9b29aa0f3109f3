//! Builds a pipeline's nest. Before each row of the sink, every stage computes the rows that are then
//! wanted of it and that it does not still hold.
//!
//! A temporary becomes a ring of rows, whose number is a power of two: a row's slot is the low bits of
//! its index, and so is in bounds whatever happens. The sink's rows are cut into bands for threads. Each
//! band has rings of its own, and computes again the rows that it shares with its neighbour.

use super::pipeline::{Pipeline, Stage};
use super::sweep::Sweep;
use crate::analysis::dependence::{Access, Loop};
use crate::analysis::roots::mark_lifted;
use crate::machine::CACHE_LINE;
use crate::prelude::*;

/// So that a thread which is held up leaves some of its work to the others.
const BANDS_PER_THREAD: i64 = 2;
/// A band has at least this many times the rows of its tallest ring, to pay for filling it.
const HEIGHT_PER_RING: i64 = 2;

/// The first of some rows, and the one after the last.
type Rows = [Value; 2];

pub(super) fn build(b: &mut Builder, context: &Context, pipeline: &Pipeline) {
    let Some(sink) = pipeline.sweeps().last() else { return };
    for &op in pipeline.sweeps().flat_map(|it| &it.wrapping.prelude) {
        mark_lifted(b, op);
        b.append(op);
    }
    let runs = sink.wrapping.holds(b, &ValueMap::default());
    b.if_then(runs, |b| run_bands(b, context, pipeline, sink));
}

fn run_bands(b: &mut Builder, context: &Context, pipeline: &Pipeline, sink: &Sweep) {
    let slots = slots(b, pipeline, sink.rows);
    let length = sink.rows.length_from(b, sink.rows.lower);
    let height = match context.chooser.pick(None, &[Some(1), Some(2), Some(5)]) {
        Some(height) => b.index(height),
        None => band_height(b, length, &slots),
    };
    let count = b.divide(Arith::CeilDivUI, length, height);
    let range = b.up_to(count, 1);
    let bands = b.for_op(range, &[], |b, band, _| {
        let before = b.mul(band, height);
        let (first, left) = (b.add(sink.rows.lower, before), b.sub(length, before));
        let rows = b.binary(Arith::MinUI, left, height);
        let end = b.add(first, rows);
        run_band(b, pipeline, sink, &slots, [first, end]);
        Values::new()
    });
    b[bands].facts.add(Fact::Independent);
}

fn band_height(b: &mut Builder, length: Value, slots: &[Value]) -> Value {
    let (threads, one) = (b.value(NewOp::new(Irjit::ThreadCount).result(Type::Index)), b.index(1));
    let (is_alone, bands) =
        (b.cmp(IntPredicate::Sle, threads, one), b.mul_imm(threads, BANDS_PER_THREAD));
    let bands = b.select(is_alone, one, bands);
    let even = b.divide(Arith::CeilDivUI, length, bands);
    slots.iter().fold(even, |height, &slots| {
        let least = b.mul_imm(slots, HEIGHT_PER_RING);
        b.binary(Arith::MaxUI, height, least)
    })
}

/// For each stage but the sink's, a power of two that is at least the most rows ever wanted of it at once.
fn slots(b: &mut Builder, pipeline: &Pipeline, sink: Loop) -> Values {
    let ones = vec![b.index(1); pipeline.stages.len() - 1];
    let most = b.scheduled_loop([sink.lower, sink.upper, sink.step], &ones, |b, row, most| {
        let wanted = wanted_rows(b, pipeline, row);
        let widen = |(&most, [first, end]): (&Value, Rows)| {
            let count = b.sub(end, first);
            b.max(most, count)
        };
        most.iter().zip(wanted).map(widen).collect()
    });
    let round_up = |count: Value| {
        let last = b.add_imm(count, -1);
        let last = b.resize_int(last, &Type::I64, false);
        let (zeros, width) = (b.unary(Math::Ctlz, last), b.int(64, &Type::I64));
        let (bits, one) = (b.sub(width, zeros), b.int(1, &Type::I64));
        let power = b.binary(Arith::ShLI, one, bits);
        b.resize_int(power, &Type::Index, false)
    };
    most.into_iter().map(round_up).collect()
}

/// For each stage but the sink's, the rows on which the sink's `row` depends.
fn wanted_rows(b: &mut Builder, pipeline: &Pipeline, row: Value) -> Vec<Rows> {
    let last = pipeline.stages.len() - 1;
    let none: Values = smallvec![b.index(i64::MAX), b.index(-1)];
    let (mut extremes, mut wanted) = (vec![none; last], Vec::new());
    for read in &pipeline.stages[last].reads {
        extremes[read.stage] = read.demand.widen(b, row, &extremes[read.stage]);
    }
    for (at, stage) in pipeline.stages[..last].iter().enumerate().rev() {
        let rows = existing_rows(b, stage, &extremes[at]);
        wanted.insert(0, rows);
        for read in &stage.reads {
            let (range, offset) = ([rows[0], rows[1], b.index(1)], stage.sweeps[read.sweep].1);
            extremes[read.stage] =
                b.scheduled_loop(range, &extremes[read.stage], |b, row, seen| {
                    let own = b.add_imm(row, -offset);
                    read.demand.widen(b, own, seen)
                });
        }
    }
    wanted
}

/// The rows from the least to the greatest of `extremes`, as far as the stage has them. A load that
/// would leave its array stands under a condition.
fn existing_rows(b: &mut Builder, stage: &Stage, extremes: &[Value]) -> Rows {
    let count = stage.temporaries.iter().fold(b.index(0), |count, &(temporary, dim)| {
        let size = b.size(temporary, dim);
        b.max(count, size)
    });
    let (first, last) = (b.max_imm(extremes[0], 0), b.add_imm(count, -1));
    let (first, last) = (b.min(first, count), b.min(extremes[1], last));
    let end = b.add_imm(last, 1);
    [first, b.max(first, end)]
}

fn run_band(b: &mut Builder, pipeline: &Pipeline, sink: &Sweep, slots: &[Value], band: Rows) {
    let (mut rings, mut masks) = (ValueMap::default(), FxHashMap::default());
    for (stage, &slots) in pipeline.stages.iter().zip(slots) {
        for &(temporary, dim) in &stage.temporaries {
            let ring = allocate_ring(b, temporary, dim, slots);
            rings.insert(temporary, ring);
            masks.insert(ring, (dim, b.add_imm(slots, -1)));
        }
    }
    // The loop carries the rows that each stage holds.
    let (range, empty) = ([band[0], band[1], b.index(1)], vec![b.index(0); 2 * slots.len()]);
    let rows = b.for_op(range, &empty, |b, row, held| {
        let mut next = Values::new();
        for (at, wanted) in wanted_rows(b, pipeline, row).into_iter().enumerate() {
            let held = [held[2 * at], held[2 * at + 1]];
            next.extend(refill(b, &pipeline.stages[at], &rings, slots[at], held, wanted));
        }
        sink.copy_row(b, row, &rings);
        next
    });
    rewrite(b, rows, |b, op| {
        let memref::Access { memref, mut indices, .. } = memref::Access::cast(b, op)?;
        let &(dim, mask) = masks.get(&memref)?;
        indices[dim] = b.and(indices[dim], mask);
        b[op].set(memref::Access::indices, indices);
        None
    });
}

/// Its long rows are padded, so that each begins a cache line.
fn allocate_ring(b: &mut Builder, temporary: Value, dim: usize, slots: Value) -> Value {
    let mut sizes = b.sizes(temporary);
    sizes[dim] = slots;
    if b.constant_int(sizes[dim + 1]).is_none_or(|it| it > CACHE_LINE) {
        let per_line = (CACHE_LINE / b.element_bytes(temporary)).max(1);
        let padded = b.round_up(sizes[dim + 1], per_line);
        sizes[dim + 1] = b.max(sizes[dim + 1], padded);
    }
    let ring = b.alloc(&sizes, b.ty(temporary).element().clone());
    b.marked(ring, Fact::Uninitialised)
}

/// Computes those of the `wanted` rows that are not `held`, and gives the rows that are held then.
fn refill(
    b: &mut Builder,
    stage: &Stage,
    rings: &ValueMap,
    slots: Value,
    held: Rows,
    wanted: Rows,
) -> Rows {
    let is_not_behind = b.cmp(IntPredicate::Sge, wanted[0], held[0]);
    let is_not_ahead = b.cmp(IntPredicate::Sle, wanted[0], held[1]);
    let continues = b.and(is_not_behind, is_not_ahead);
    let [first, from] = held.map(|it| b.select(continues, it, wanted[0]));
    let range = [from, wanted[1], b.index(1)];
    b.for_op(range, &[], |b, row, _| {
        for &(temporary, dim) in &stage.temporaries {
            let is_overwritten = is_overwritten(b, stage, temporary);
            b.either(is_overwritten, |_| {}, |b| clear_row(b, rings[&temporary], dim, row));
        }
        for &(sweep, offset) in &stage.sweeps {
            let own = b.add_imm(row, -offset);
            sweep.run_row(b, own, rings);
        }
        Values::new()
    });
    let end = b.max(from, wanted[1]);
    let oldest = b.sub(end, slots);
    [b.max(first, oldest), end]
}

/// Whether the stage writes every element of `temporary` before anything reads it.
fn is_overwritten(b: &mut Builder, stage: &Stage, temporary: Value) -> Value {
    if b.defining_op(temporary).is_some_and(|op| b[op].facts.has(Fact::Uninitialised)) {
        return b.bool(true);
    }
    let sizes = b.sizes(temporary);
    let first_use = stage.sweeps.iter().find_map(|&(sweep, _)| {
        let mut accesses = sweep.accesses.list.iter().filter(|it| it.memref == temporary);
        Some((sweep, accesses.next()?))
    });
    match first_use {
        Some((sweep, first))
            if first.writes && covers(b, first, &sizes) && is_alone(sweep, first) =>
        {
            sweep.wrapping.holds(b, &ValueMap::default())
        }
        _ => b.bool(false),
    }
}

fn is_alone(sweep: &Sweep, access: &Access) -> bool {
    sweep.accesses.list.iter().all(|it| it.memref != access.memref || it.op == access.op)
}

/// Whether `store` always runs, in one loop for each dimension, over all of `sizes`.
fn covers(module: &Module, store: &Access, sizes: &[Value]) -> bool {
    let is_whole = |((counted, index), &size): ((&Loop, &Value), &Value)| {
        let constant = module.constant_int(size);
        counted.induction_var == *index
            && module.constant_int(counted.lower) == Some(0)
            && counted.constant_step(module) == Some(1)
            && (counted.upper == size
                || constant.is_some() && constant == module.constant_int(counted.upper))
    };
    let around = module.ancestors(store.op).skip(1).take(sizes.len());
    let indices = memref::Access::of(module, store.op).indices;
    around.eq(store.loops.iter().rev().map(|it| it.op))
        && store.loops.len() == sizes.len()
        && store.loops.iter().zip(&indices).zip(sizes).all(is_whole)
}

/// Makes a row read as fresh memory does.
fn clear_row(b: &mut Builder, ring: Value, dim: usize, row: Value) {
    let (mut sizes, zero) = (b.sizes(ring), b.number(0.0, &b.ty(ring).element().clone()));
    sizes.remove(dim);
    b.nest(&sizes, &mut |b, others| {
        let mut indices = Values::from(others);
        indices.insert(dim, row);
        b.store_proven(zero, ring, &indices);
    });
}
