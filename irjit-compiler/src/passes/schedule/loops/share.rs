//! Shares the iterations of a loop among threads, and splits the reductions that it carries.
//!
//! Threads take whole chunks of iterations, whose size comes from the loop alone. So neither the
//! order of a reduction nor which iterations fall in a remainder depends on their number.

use super::work::iteration_cost;
use crate::analysis::dependence::{Accesses, Loop, carries_dependence};
use crate::analysis::roots::viewed;
use crate::analysis::values::defined_values;
use crate::machine::Machine;
use crate::passes::schedule::reduction::{Combiner, Reduction};
use crate::passes::schedule::threads;
use crate::prelude::*;

/// The most chunks of a reduction. Their results lie on the stack.
const MOST_PARTS: i64 = 128;

/// A loop whose iterations may run on several threads.
pub(crate) struct Shareable {
    counted: Loop,
    /// One for each value that it carries.
    combiners: Vec<Combiner>,
}

/// How a loop's range may be cut.
#[derive(Clone, Copy)]
pub(super) struct Chunking {
    /// A chunk has a multiple of this many iterations.
    pub unit: i64,
    /// Whether a thread must run each of its chunks as a loop of its own, and not all as one.
    pub is_fixed: bool,
}

/// What has taken a loop's place.
pub(super) struct Shared {
    pub results: Values,
    pub parallel: Op,
    /// The loop over a range of chunks.
    pub inner: Op,
    /// The loop that runs instead of a split reduction where there is little work.
    pub whole: Option<Op>,
}

impl Shareable {
    /// Gives the reason if the iterations cannot run on several threads.
    pub fn of(module: &Module, counted: Loop, accesses: &Accesses) -> Result<Self, &'static str> {
        // Handing a memref on could change a count of references that threads share.
        let hands_on_memref = |id: Op| {
            let is_made =
                module[id].def().effects == Effects::Allocates || module[id].is(MemRef::GetGlobal);
            let is_handed = |it: Value| module.ty(it).is_memref() && viewed(module, it).is_none();
            !is_made && defined_values(module, id).any(is_handed)
        };
        let are_numbers =
            module[counted.op].results.iter().all(|&it| module.ty(it).width().is_some());
        let reductions = Reduction::all_of(module, counted).filter(|_| are_numbers);
        let reductions = reductions.ok_or("each iteration needs a value from the one before")?;
        counted.constant_step(module).ok_or("its step is not constant")?;
        if module.walk(counted.op).any(hands_on_memref) {
            return Err("it chooses between memrefs");
        }
        if carries_dependence(module, accesses) {
            return Err("one iteration may touch what another writes");
        }
        Ok(Self { counted, combiners: reductions.into_iter().map(|it| it.combiner).collect() })
    }

    /// Appends the shared loop. One that is known to do little is not worth it.
    pub(super) fn build(
        &self,
        b: &mut Builder,
        machine: &Machine,
        chunking: Chunking,
    ) -> Option<Shared> {
        let Chunking { unit, is_fixed } = chunking;
        let (counted, cost) = (self.counted, iteration_cost(b, self.counted));
        let is_split = !self.combiners.is_empty();
        let least = if is_split { machine.wake_cost } else { threads::least_shared(machine) };
        let is_small = |trips: i64| {
            let total = b.constant_int(cost).map(|it| it.saturating_mul(trips));
            trips <= unit || total.is_some_and(|it| it < least)
        };
        if counted.trips(b).is_some_and(is_small) {
            return None;
        }
        if is_split {
            return self.split(b, machine, unit, cost);
        }
        let iterations = b.index(unit);
        let (chunks, cost) = (Chunks::of(b, counted, iterations), b.mul_imm(cost, unit));
        let mut inner = None;
        let parallel = threads::share(b, machine, chunks.count, cost, |b, ends| {
            inner = match is_fixed {
                true => chunks.one_by_one(b, ends, &[], |_, _, _| ()),
                false => Some(chunks.copy_loop(b, ends, &[])),
            };
        });
        Some(Shared { results: Values::new(), parallel, inner: inner?, whole: None })
    }

    /// Each chunk has a result of its own, and these are combined in order.
    fn split(&self, b: &mut Builder, machine: &Machine, unit: i64, cost: Value) -> Option<Shared> {
        let (counted, inits) = (self.counted, self.counted.inits(b));
        let length = counted.length_from(b, counted.lower);
        let unit_length = b.mul_imm(counted.step, unit);
        // This test is all that a short loop pays, so it has no division.
        let units = b.divide(Arith::DivUI, length, unit_length);
        let (capped, unit_cost) =
            (b.binary_imm(Arith::MinUI, units, 1 << 24), b.mul_imm(cost, unit));
        let total = b.mul(capped, unit_cost);
        // Splitting costs even on one thread, so it must repay waking another.
        let is_long = b.cmp_imm(IntPredicate::Uge, total, machine.wake_cost);
        let is_several = b.cmp_imm(IntPredicate::Ugt, units, 1);
        let splits = b.and(is_long, is_several);

        let (mut made, mut whole) = (None, None);
        let mut in_parts = |b: &mut Builder| {
            let most = b.index(MOST_PARTS - 1);
            let fewest = b.divide(Arith::CeilDivUI, units, most);
            let worthwhile = b.times_within(machine.wake_cost / 8, unit_cost);
            let size = b.binary(Arith::MaxUI, fewest, worthwhile);
            let iterations = b.mul_imm(size, unit);
            let (chunks, room) = (Chunks::of(b, counted, iterations), b.index(MOST_PARTS));
            let parts: Values =
                inits.iter().map(|&it| b.scratch(room, &b.ty(it).clone())).collect();
            let pairs = || self.combiners.iter().zip(&inits);
            let starts: Values = pairs().map(|(combiner, &it)| combiner.start(b, it)).collect();
            let (cost, mut inner) = (b.index(machine.wake_cost), None);
            let parallel = threads::share(b, machine, chunks.count, cost, |b, ends| {
                inner = chunks.one_by_one(b, ends, &starts, |b, chunk, results| {
                    parts.iter().zip(results).for_each(|(&part, &it)| b.write(it, part, chunk));
                });
            });
            made = inner.map(|inner| (parallel, inner));
            let range = b.up_to(chunks.count, 1);
            b.scheduled_loop(range, &inits, |b, chunk, totals| {
                let next = |((combiner, &total), &part): ((&Combiner, &Value), &Value)| {
                    let result = b.read(part, chunk, 1);
                    combiner.apply(b, total, result)
                };
                self.combiners.iter().zip(totals).zip(&parts).map(next).collect()
            })
        };
        let in_parts = b.yielding_region(&[], |b, _| in_parts(b));
        let alone = b.yielding_region(&[], |b, _| {
            let copy = *whole.insert(b.copy(counted.op, &mut ValueMap::default()));
            b[copy].results.clone()
        });
        let choice = NewOp::new(Scf::If).operand(splits).results(b.types(&inits));
        let results = b.values(choice.region(in_parts).region(alone));
        made.map(|(parallel, inner)| Shared { results, parallel, inner, whole })
    }
}

/// The range of a loop, cut into equal chunks and a shorter last one.
struct Chunks {
    counted: Loop,
    count: Value,
    /// The distances that the range and one chunk cover, as unsigned numbers.
    length: Value,
    stride: Value,
}

impl Chunks {
    fn of(b: &mut Builder, counted: Loop, iterations: Value) -> Self {
        let (length, stride) =
            (counted.length_from(b, counted.lower), b.mul(counted.step, iterations));
        Self { counted, count: b.divide(Arith::CeilDivUI, length, stride), length, stride }
    }

    /// Runs each of the chunks `begin..end` as a loop of its own, and gives that loop. `keep` gets
    /// the number of each, and its results.
    fn one_by_one(
        &self,
        b: &mut Builder,
        [begin, end]: [Value; 2],
        inits: &[Value],
        keep: impl FnOnce(&mut Builder, Value, &[Value]),
    ) -> Option<Op> {
        let (range, mut inner) = ([begin, end, b.index(1)], None);
        b.each(range, |b, chunk| {
            let next = b.add_imm(chunk, 1);
            let copy = *inner.insert(self.copy_loop(b, [chunk, next], inits));
            keep(b, chunk, &b[copy].results.clone());
        });
        inner
    }

    /// Appends a copy of the loop over the chunks `begin..end`.
    fn copy_loop(&self, b: &mut Builder, [begin, end]: [Value; 2], inits: &[Value]) -> Op {
        let Self { counted, count, length, stride } = *self;
        let (first, next) = (b.mul(begin, stride), b.mul(end, stride));
        let is_last = b.cmp(IntPredicate::Uge, end, count);
        let next = b.select(is_last, length, next);
        let [lower, upper] = [first, next].map(|distance| b.add(counted.lower, distance));
        // These change nothing, but show the old bounds to the dependence test.
        let range = [b.max(lower, counted.lower), b.min(upper, counted.upper)];
        counted.copy_over(b, range, inits)
    }
}
