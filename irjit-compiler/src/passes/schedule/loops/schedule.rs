//! Gives each loop its final form, from the outside in.

use super::nest::{inner_loops, is_innermost, is_loop};
use super::plan::{Plan, Planner};
use super::threads;
use crate::Unit;
use crate::analysis::dependence::{Accesses, Loop};
use crate::prelude::*;

/// Threads take inner loops in blocks of this many iterations, a multiple of any vector's width.
const INNER_BLOCK: i64 = 1024;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut scheduler = Scheduler::default();
    rewrite(module, module.root, |b, op| scheduler.schedule(b, context, op));
}

#[derive(Default)]
struct Scheduler {
    /// The jammed loops and the `irjit.parallel` ops that this pass has made. The loops inside them
    /// are still open.
    made: FxHashSet<Op>,
    /// The loops that threads share, each with the size of its blocks.
    blocks: FxHashMap<Op, i64>,
    /// The loops whose strided loads lie in neighbouring columns.
    transposing: FxHashSet<Op>,
}

impl Scheduler {
    fn schedule(&mut self, b: &mut Builder, context: &Context, op: Op) -> Option<Values> {
        let counted = Loop::of(b, op).filter(|_| self.is_open(b, op))?;
        let Some(accesses) = Accesses::of(b, counted) else {
            if is_innermost(b, op) {
                context.remark(b.span, "not scheduled: it calls, prints, branches or is too large");
            }
            return None;
        };
        let widest = self.blocks.get(&op).copied().or(counted.trips(b)).unwrap_or(i64::MAX);
        let planner =
            Planner { module: b, target: &context.target, counted, accesses: &accesses, widest };
        let plan = if self.transposing.contains(&op) {
            planner.plan_transposing()
        } else {
            planner.plan()
        };
        let block = if is_innermost(b, op) { INNER_BLOCK } else { plan.width() };
        if self.share_among_threads(b, context, counted, &accesses, block) {
            return Some(Values::new());
        }
        self.carry_out(b, context, plan)
    }

    fn carry_out(&mut self, b: &mut Builder, context: &Context, plan: Plan) -> Option<Values> {
        let (span, width) = (b.span, plan.width());
        let loops = match plan {
            Plan::Keep(reason) => {
                context.remark(span, format!("not vectorised: {}", reason?));
                return None;
            }
            Plan::Vectorise(lanes, widths) => {
                context.remark(span, format!("vectorised, {width} iterations at a time"));
                return Some(lanes.build(b, &widths));
            }
            Plan::Jam(jam, _) => {
                context.remark(
                    span,
                    format!("unrolled {width} times, and jammed into the loops inside it"),
                );
                jam.build(b, width)
            }
            Plan::Transpose(jam, _) => {
                context.remark(
                    span,
                    format!("reads {width} columns at a time, and transposes them in registers"),
                );
                let loops = jam.build(b, width);
                self.transposing.extend(inner_loops(b, loops[0]));
                loops
            }
        };
        for op in loops {
            b[op].facts.add(Fact::Scheduled);
            self.made.insert(op);
        }
        Some(Values::new())
    }

    fn is_open(&self, module: &Module, op: Op) -> bool {
        let is_closed = |it: Op| {
            let is_final = module[it].facts.has(Fact::Scheduled) || module[it].is(Irjit::Parallel);
            module[it].facts.has(Fact::Cold) || is_final && (it == op || !self.made.contains(&it))
        };
        !module.ancestors(op).any(is_closed)
    }

    /// Whether the loop has been replaced by one that is shared among threads.
    fn share_among_threads(
        &mut self,
        b: &mut Builder,
        context: &Context,
        counted: Loop,
        accesses: &Accesses,
        block: i64,
    ) -> bool {
        let around = || b.ancestors(counted.op).skip(1);
        // Code for C has no pool, and one row is too little for the price of asking.
        if !matches!(context.unit, Unit::Entry(_))
            || around().any(|it| self.made.contains(&it))
            || is_innermost(b, counted.op) && around().any(|it| is_loop(&b[it]))
        {
            return false;
        }
        if let Some(reason) = threads::obstacle(b, counted, accesses) {
            context.remark(b.span, format!("on one thread: {reason}"));
            return false;
        }
        let Some(inner) = threads::build(b, counted, block) else { return false };
        context.remark(b.span, "shared among threads, where there is enough work");
        self.made.extend(b.parent_op(inner));
        self.blocks.insert(inner, block);
        true
    }
}
