//! Gives each loop the final form that the planner chooses, from the outside in.

use super::planner::{Plan, Planner, shows_nan_bits};
use super::share::{Chunking, Shareable};
use super::shared_loads;
use crate::Unit;
use crate::analysis::dependence::{Accesses, Loop};
use crate::analysis::loops::{inner_loops, is_innermost, is_loop};
use crate::passes::schedule::nest::has_fast_math;
use crate::passes::schedule::vectorise::{Refusal, Stores};
use crate::prelude::*;

/// Threads take inner loops in chunks of this many iterations, a multiple of any vector's width.
const INNER_CHUNK: i64 = 1024;
/// LLVM unrolls no longer loop completely.
const MOST_UNROLLED: i64 = 128;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut scheduler =
        Scheduler { shows_nan_bits: shows_nan_bits(module), ..Scheduler::default() };
    rewrite(module, module.root, |b, op| scheduler.schedule(b, context, op));
}

#[derive(Default)]
struct Scheduler {
    shows_nan_bits: bool,
    /// The ops with a final form that this pass has made, in which loops are still open.
    open: FxHashSet<Op>,
    /// The loops whose threads are settled. For one over chunks, it has their size.
    settled: FxHashMap<Op, Option<i64>>,
    /// For a loop over a thread's chunks, the one that it is a part of.
    wholes: FxHashMap<Op, Loop>,
    /// The loops that threads share, and that may turn out to run once, as one over a batch does.
    maybe_single: FxHashSet<Op>,
    /// The loops whose strided loads lie in neighbouring columns.
    transposing: FxHashSet<Op>,
}

impl Scheduler {
    fn schedule(&mut self, b: &mut Builder, context: &Context, op: Op) -> Option<Values> {
        if !is_loop(&b[op]) || !self.is_open(b, op) {
            return None;
        }
        let (machine, chooser) = (&context.machine, &context.chooser);
        let Some(counted) = Loop::of(b, op) else {
            let plan = match b[op].is(Scf::While) {
                _ if !is_innermost(b, op) => return None,
                true => Plan::search(b, machine, chooser, op).map_err(Refusal::Scalar),
                false => Err(Refusal::ForLlvm("it counts in another type than a signed `index`")),
            };
            return self.apply(b, context, plan.unwrap_or_else(|it| Plan::Keep(Some(it))), None);
        };
        let Some(accesses) = Accesses::of(b, counted) else {
            if is_innermost(b, op) {
                context.remark(b.span, "not scheduled: it calls, prints, branches or is too large");
            }
            return None;
        };
        let chunk = self.settled.get(&op).copied().flatten();
        let widest = chunk.or(counted.trips(b)).unwrap_or(i64::MAX);
        let whole = self.wholes.get(&op).copied().unwrap_or(counted);
        let planner = Planner {
            module: b,
            machine,
            chooser,
            counted,
            whole,
            accesses: &accesses,
            widest,
            shows_nan_bits: self.shows_nan_bits,
            has_nontemporal_stores: context.has_nontemporal_stores(),
        };
        let plan = if self.transposing.contains(&op) {
            planner.plan_transposing()
        } else {
            planner.plan()
        };
        let unit =
            if is_innermost(b, op) { chooser.pick(INNER_CHUNK, &[8, 8, 32]) } else { plan.width() };
        let chunking = Chunking { unit, is_fixed: depends_on_range(b, op, &plan) };
        self.share(b, context, counted, &accesses, chunking)
            .or_else(|| self.apply(b, context, plan, Some(whole)))
    }

    /// `whole` is the counted loop of which this one is a part, or the same.
    fn apply(
        &mut self,
        b: &mut Builder,
        context: &Context,
        plan: Plan,
        whole: Option<Loop>,
    ) -> Option<Values> {
        let (span, width) = (b.span, plan.width());
        let loops = match plan {
            Plan::Keep(reason) => {
                context.remark(span, reason?.to_string());
                return None;
            }
            Plan::Vectorise(vector, widths) => {
                context.remark(span, format!("vectorised, {width} iterations at a time"));
                vector.features().for_each(|it| context.remark(span, it));
                if widths.streams > 1 {
                    context.remark(
                        span,
                        format!("reads {} parts of its range at once", widths.streams),
                    );
                }
                if let Stores::Nontemporal(fewest) = widths.stores {
                    context.remark(
                        span,
                        format!("stores past the caches from {fewest} iterations on"),
                    );
                }
                return Some(vector.build(b, widths));
            }
            Plan::Search(search, widths) => {
                let width = if search.stops_early(b) { width } else { widths[1] };
                let how = "skipping those in which nothing happens";
                context.remark(span, format!("vectorised, {width} iterations at a time, {how}"));
                return Some(search.build(b, widths));
            }
            Plan::Jam(jam, _) => {
                context.remark(
                    span,
                    format!("unrolled {width} times, and jammed into the loops inside it"),
                );
                if jam.is_spread {
                    context.remark(span, format!("reads {width} parts of its range at once"));
                }
                let loops = jam.build(b, width);
                if let Some(whole) =
                    whole.filter(|it| !jam.is_spread && it.constant_step(b) == Some(1))
                {
                    shared_loads::drop_clamps(b, loops[0], whole, width);
                }
                shared_loads::among_rows(b, loops[0]);
                loops
            }
            Plan::Transpose(jam, _) => {
                context.remark(
                    span,
                    format!("reads {width} columns at a time, and transposes them in registers"),
                );
                let loops = jam.build(b, width);
                self.transposing.extend(inner_loops(b, loops[0]));
                if width > 4 {
                    // The columns that are left may still go four at a time.
                    self.settled.insert(loops[1], Some(4));
                    return self.close(b, &loops[..1]);
                }
                loops
            }
        };
        self.close(b, &loops)
    }

    /// Gives `loops` their final form, and leaves those inside them open.
    fn close(&mut self, b: &mut Builder, loops: &[Op]) -> Option<Values> {
        for &op in loops {
            b[op].facts.add(Fact::Scheduled);
            self.open.insert(op);
            self.settled.insert(op, None);
        }
        Some(Values::new())
    }

    fn is_open(&self, module: &Module, op: Op) -> bool {
        let is_closed = |it: Op| {
            let is_final = module[it].facts.has(Fact::Scheduled);
            module[it].facts.has(Fact::Cold) || is_final && (it == op || !self.open.contains(&it))
        };
        !module.ancestors(op).any(is_closed)
    }

    /// Whether a loop may ask for threads. One row is too little for the price of asking.
    fn may_ask(&self, module: &Module, op: Op) -> bool {
        let around = || module.ancestors(op).skip(1);
        let is_taken = |it: Op| {
            self.settled.contains_key(&it) && !self.maybe_single.contains(&it)
                || module[it].is(Irjit::Parallel) && !self.open.contains(&it)
        };
        let is_row = is_innermost(module, op) && around().any(|it| is_loop(&module[it]));
        !(is_row || self.settled.contains_key(&op) || around().any(is_taken))
    }

    /// The results of a loop that has been replaced by one that is shared among threads.
    fn share(
        &mut self,
        b: &mut Builder,
        context: &Context,
        counted: Loop,
        accesses: &Accesses,
        chunking: Chunking,
    ) -> Option<Values> {
        // Code for C has no pool.
        if !matches!(context.unit, Unit::Entry(_)) || !self.may_ask(b, counted.op) {
            return None;
        }
        let is_inside = b.ancestors(counted.op).any(|it| self.maybe_single.contains(&it));
        let shareable = match Shareable::of(b, counted, accesses) {
            Ok(shareable) => shareable,
            Err(_) if is_inside => return None,
            Err(reason) => {
                context.remark(b.span, format!("on one thread: {reason}"));
                return None;
            }
        };
        let carries = !counted.inits(b).is_empty();
        if is_inside && carries {
            return None;
        }
        let shared = shareable.build(b, &context.machine, chunking)?;
        let how = if carries { "split by its size and shared" } else { "shared" };
        context.remark(b.span, format!("{how} among threads, where there is enough work"));
        self.open.extend(b.ancestors(shared.inner).skip(1).take_while(|&it| it != shared.parallel));
        self.open.insert(shared.parallel);
        self.settled.insert(shared.inner, Some(chunking.unit));
        self.wholes.insert(shared.inner, counted);
        self.settled.extend(shared.whole.map(|it| (it, None)));
        if !is_inside && !carries && counted.trips(b).is_none() {
            self.maybe_single.insert(shared.inner);
        }
        Some(shared.results)
    }
}

/// Whether the results of the loop `op` could depend on where its range is cut. That may decide which
/// iterations are left to scalar code, by irjit's vectoriser or by LLVM's.
fn depends_on_range(module: &Module, op: Op, plan: &Plan) -> bool {
    let may_vanish = |inner: Op| {
        Loop::of(module, inner)
            .and_then(|it| it.trips(module))
            .is_some_and(|it| it <= MOST_UNROLLED)
    };
    let has_scalar_ends = match plan {
        Plan::Vectorise(vector, _) => vector.has_prologue(),
        Plan::Keep(_) => inner_loops(module, op).all(may_vanish),
        Plan::Search(..) | Plan::Jam(..) | Plan::Transpose(..) => false,
    };
    has_scalar_ends && has_fast_math(module, op)
}
