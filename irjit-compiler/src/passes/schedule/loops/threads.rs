//! Shares the iterations of a loop among threads.
//!
//! Threads take whole blocks of iterations. So it does not depend on their number which iterations
//! fall in a vector body and which in its tail.

use super::nest::build_linear;
use crate::analysis::dependence::{Accesses, Loop, carries_dependence, lone};
use crate::analysis::linear::Linear;
use crate::analysis::roots::viewed;
use crate::analysis::values::defined_values;
use crate::prelude::*;

/// The least work, in ops, that is worth waking a thread for.
const WORTH_A_THREAD: i64 = 1 << 20;
/// How often a loop is taken to run if nothing says.
const GUESSED_TRIPS: i64 = 16;

/// Why the iterations of a loop cannot run on several threads, if they cannot.
pub(super) fn obstacle(
    module: &Module,
    counted: Loop,
    accesses: &Accesses,
) -> Option<&'static str> {
    // Handing a memref on could change a count of references that threads share.
    let hands_on_memref = |id: Op| {
        let is_made =
            module[id].def().effects == Effects::Allocates || module[id].is(MemRef::GetGlobal);
        let is_handed = |it: Value| module.ty(it).is_memref() && viewed(module, it).is_none();
        !is_made && defined_values(module, id).any(is_handed)
    };
    if !counted.inits(module).is_empty() {
        Some("each iteration needs a value from the one before")
    } else if counted.constant_step(module).is_none() {
        Some("its step is not constant")
    } else if module.walk(counted.op).any(hands_on_memref) {
        Some("it chooses between memrefs")
    } else if carries_dependence(module, accesses) {
        Some("one iteration may touch what another writes")
    } else {
        None
    }
}

/// Appends an `irjit.parallel` over blocks of `block` iterations, and gives the loop inside it.
/// A loop that is known to do little is not worth it.
pub(super) fn build(b: &mut Builder, counted: Loop, block: i64) -> Option<Op> {
    let work = work_in(b, counted, counted.body);
    let small = |(work, trips): (i64, i64)| work.saturating_mul(trips) < 2 * WORTH_A_THREAD;
    if b.constant_int(work).zip(counted.trips(b)).is_some_and(small)
        || counted.trips(b).is_some_and(|trips| trips <= block)
    {
        return None;
    }
    let (work, enough) = (b.binary_imm(Arith::MulI, work, block), b.index(WORTH_A_THREAD));
    let grain = b.divide(Arith::CeilDivUI, enough, work);
    let length = counted.length_from(b, counted.lower);
    let stride = b.binary_imm(Arith::MulI, counted.step, block);
    let count = b.divide(Arith::CeilDivUI, length, stride);
    let mut inner = None;
    let body = b.yielding_region(&[Type::Index, Type::Index], |b, blocks| {
        let [lower, upper] = [blocks[0], blocks[1]].map(|at| {
            let distance = b.mul(at, stride);
            let distance = b.binary(Arith::MinUI, distance, length);
            b.add(counted.lower, distance)
        });
        // These change nothing, but show the old bounds to the dependence test.
        let range = [b.max(lower, counted.lower), b.min(upper, counted.upper)];
        inner = Some(counted.copy_over(b, range, &[]));
        Values::new()
    });
    b.build(NewOp::new(Irjit::Parallel).operands(&[count, grain]).region(body));
    inner
}

/// An estimate, from 1 to [`WORTH_A_THREAD`], of the ops in one run of `block`.
fn work_in(b: &mut Builder, outer: Loop, block: Block) -> Value {
    let ops = b[block].ops.clone();
    let mut work = b.index(ops.iter().map(|&op| super::lanes::cost(&b[op])).sum::<i64>().max(1));
    for op in ops {
        for inner in b.blocks(op).collect::<Vec<_>>() {
            let (each, trips) = (work_in(b, outer, inner), trips(b, outer, op));
            let all = b.mul(each, trips);
            work = b.add(work, all);
        }
    }
    b.binary_imm(Arith::MinUI, work, WORTH_A_THREAD)
}

/// About how often the regions of `op` run, from values that exist before `outer`.
fn trips(b: &mut Builder, outer: Loop, op: Op) -> Value {
    let Some(counted) = Loop::of(b, op) else {
        return b.index(if b[op].is(Scf::If) { 1 } else { GUESSED_TRIPS });
    };
    let [lower, upper] = [counted.lower, counted.upper].map(|it| Linear::of(b, it));
    let mut length = upper.plus(-1, &lower);
    // A tile is taken to be whole.
    for (value, factor) in length.terms.clone() {
        let least = b.defined_by(value, Arith::MinSI).or(b.defined_by(value, Arith::MinUI));
        let sides = least.into_iter().flat_map(|op| op.first_operands::<2>());
        let with = |side| length.clone().plus(factor, &Linear::of(b, side).plus(-1, &lone(value)));
        length = sides.map(with).find(|it| it.terms.is_empty()).unwrap_or(length);
    }
    // A counter in a bound is taken at the end of its range that makes the loop longest.
    for around in b.ancestors(op).skip(1).filter_map(|it| Loop::of(b, it)) {
        let factor = length.coefficient(around.counter);
        length.add_term(around.counter, factor.wrapping_neg());
        length = length
            .plus(factor, &Linear::of(b, if factor > 0 { around.upper } else { around.lower }));
        if around == outer {
            break;
        }
    }
    if !length.terms.iter().all(|term| outer.is_given(b, term.0)) {
        return b.index(GUESSED_TRIPS);
    }
    let length = build_linear(b, &length, &ValueMap::default());
    let step = b.index(counted.constant_step(b).unwrap_or(1));
    let trips = b.divide(Arith::DivSI, length, step);
    let trips = b.binary_imm(Arith::MaxSI, trips, 0);
    b.binary_imm(Arith::MinSI, trips, WORTH_A_THREAD)
}
