//! Chooses the final form of each loop, from the outside in.

use super::jam::Jam;
use super::lanes::{Lanes, columns_together, cost};
use super::nest::{Stride, inner_loops, is_innermost, is_loop, varying_values};
use super::threads;
use crate::Unit;
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::passes::prelude::*;

/// Threads take inner loops in blocks of this many iterations, a multiple of any vector's width.
const INNER_BLOCK: i64 = 1024;
/// The most ops in a loop that is copied several times over.
const MOST_OPS: usize = 400;
/// What it costs to load or store the lanes of one vector one by one, in ops per lane.
const COST_OF_A_GATHER: i64 = 4;

enum Plan<'a> {
    /// Leave it to LLVM, for this reason if it is unlikely to vectorise it.
    Keep(Option<&'static str>),
    /// Vectorise it with each of these widths in turn.
    Vectorise(Lanes<'a>, Vec<i64>),
    /// Run this many iterations in each run of the loops inside it.
    Jam(Jam, i64),
    /// As `Jam`, so that the loop inside can read this many columns by rows, and transpose them.
    Transpose(Jam, i64),
}

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut scheduler = Scheduler {
        context,
        done: FxHashSet::default(),
        threaded: FxHashSet::default(),
        transposing: FxHashSet::default(),
    };
    rewrite(module, module.root, |b, op| scheduler.schedule(b, op));
}

struct Scheduler<'a> {
    context: &'a Context<'a>,
    /// Loops that this pass has made. Those inside them are still open.
    done: FxHashSet<Op>,
    /// The `irjit.parallel` ops that this pass has made.
    threaded: FxHashSet<Op>,
    /// The loops whose strided loads lie in neighbouring columns.
    transposing: FxHashSet<Op>,
}

impl Scheduler<'_> {
    fn schedule(&mut self, b: &mut Builder, op: Op) -> Option<Values> {
        let counted = Loop::of(b, op).filter(|_| self.is_open(b, op))?;
        let Some(accesses) = Accesses::of(b, counted) else {
            if is_innermost(b, op) {
                self.context
                    .remark(b.span, "not scheduled: it calls, prints, branches or is too large");
            }
            return None;
        };
        let plan = self.plan(b, counted, &accesses);
        if self.share_among_threads(b, counted, &accesses, &plan) {
            return Some(Values::new());
        }
        let remark = |b: &Builder, text: String| self.context.remark(b.span, text);
        match plan {
            Plan::Keep(reason) => {
                reason.inspect(|reason| remark(b, format!("not vectorised: {reason}")));
                None
            }
            Plan::Vectorise(lanes, widths) => {
                remark(b, format!("vectorised, {} iterations at a time", widths[0]));
                Some(lanes.build(b, &widths))
            }
            Plan::Jam(jam, copies) => {
                remark(b, format!("unrolled {copies} times, and jammed into the loops inside it"));
                let loops = jam.build(b, copies);
                self.finish(b, loops);
                Some(Values::new())
            }
            Plan::Transpose(jam, side) => {
                remark(
                    b,
                    format!("reads {side} columns at a time, and transposes them in registers"),
                );
                let loops = jam.build(b, side);
                self.transposing.extend(inner_loops(b, loops[0]));
                self.finish(b, loops);
                Some(Values::new())
            }
        }
    }

    fn finish(&mut self, module: &mut Module, loops: [Op; 2]) {
        for op in loops {
            module[op].attrs.set(mark::SCHEDULED, Attr::Unit);
            self.done.insert(op);
        }
    }

    fn is_open(&self, module: &Module, op: Op) -> bool {
        let is_closed = |it: Op| {
            let is_final = module[it].attrs.has(mark::SCHEDULED) || module[it].is(Irjit::Parallel);
            let is_own = it != op && (self.done.contains(&it) || self.threaded.contains(&it));
            module[it].attrs.has(mark::COLD) || is_final && !is_own
        };
        !module.ancestors(op).any(is_closed)
    }

    /// Whether the loop has been replaced by one that is shared among threads.
    fn share_among_threads(
        &mut self,
        b: &mut Builder,
        counted: Loop,
        accesses: &Accesses,
        plan: &Plan,
    ) -> bool {
        let around = || b.ancestors(counted.op).skip(1);
        let is_innermost = is_innermost(b, counted.op);
        // Code for C has no pool, and a row is too little for the price of asking.
        if !matches!(self.context.unit, Unit::Entry(_))
            || around().any(|it| b[it].is(Irjit::Parallel) || self.done.contains(&it))
            || is_innermost && around().any(|it| is_loop(&b[it]))
        {
            return false;
        }
        if let Some(reason) = threads::obstacle(b, counted, accesses) {
            self.context.remark(b.span, format!("on one thread: {reason}"));
            return false;
        }
        let block = match plan {
            _ if is_innermost => INNER_BLOCK,
            Plan::Keep(_) => 1,
            Plan::Vectorise(_, widths) => widths[0],
            Plan::Jam(_, copies) | Plan::Transpose(_, copies) => *copies,
        };
        let Some(inner) = threads::build(b, counted, block) else { return false };
        self.context.remark(b.span, "shared among threads, where there is enough work");
        self.threaded.extend(b.parent_op(inner));
        true
    }

    fn plan<'a>(&self, module: &Module, counted: Loop, accesses: &'a Accesses) -> Plan<'a> {
        let transposes = self.transposing.contains(&counted.op);
        if !transposes && module.walk(counted.op).nth(MOST_OPS).is_some()
            || accesses.list.iter().any(|it| it.lanes > 1)
        {
            return Plan::Keep(None);
        }
        if !is_innermost(module, counted.op) {
            return self.plan_outer(module, counted, accesses).unwrap_or(Plan::Keep(None));
        }
        match Lanes::of(module, counted, accesses) {
            Err(reason) => Plan::Keep(Some(reason)),
            Ok(lanes) if transposes => {
                let width = lanes.per_register(module, self.context);
                Plan::Vectorise(lanes, vec![width])
            }
            Ok(lanes) if suits_llvm(module, counted, accesses, &lanes) => Plan::Keep(None),
            Ok(lanes) => {
                self.vectorise(module, counted, accesses, lanes).unwrap_or(Plan::Keep(None))
            }
        }
    }

    fn plan_outer<'a>(
        &self,
        module: &Module,
        counted: Loop,
        accesses: &'a Accesses,
    ) -> Option<Plan<'a>> {
        let leaves: Vec<_> =
            inner_loops(module, counted.op).filter(|&it| is_innermost(module, it)).collect();
        let is_parent = leaves.len() == inner_loops(module, counted.op).count();
        let kinds: Vec<_> = leaves.iter().map(|&leaf| Leaf::of(module, leaf)).collect();
        let varying = varying_values(module, counted, |_| false);
        let stride = |it: &Access| counted.stride(module, it, |value| varying.contains(&value));
        let is_deep =
            |it: &&Access| leaves.iter().any(|&leaf| module.ancestors(it.op).any(|op| op == leaf));
        let deep: Vec<_> = accesses.list.iter().filter(is_deep).collect();
        let walks_rows = deep.iter().any(|it| stride(it) == Stride::Unit)
            && deep.iter().all(|it| stride(it) != Stride::Other);

        if kinds.iter().any(|&it| it != Leaf::Streams) && (is_parent || walks_rows) {
            let lanes = Lanes::of(module, counted, accesses).ok();
            let lanes = lanes.filter(|_| walks_rows || kinds.iter().all(|&it| it == Leaf::Serial));
            if let Some(plan) = lanes.and_then(|it| self.vectorise(module, counted, accesses, it)) {
                return Some(plan);
            }
        }
        let size = module.walk(counted.op).count();
        let jam = |copies: i64| {
            let is_long_enough = counted.trips(module).is_none_or(|trips| trips >= copies);
            (is_parent && is_long_enough).then(|| Jam::of(module, counted, accesses))?
        };
        if kinds == [Leaf::ReadsColumns] {
            let columns = deep.iter().filter(|it| !it.writes && stride(it) == Stride::Unit);
            let side =
                columns.map(|it| columns_together(module.ty(it.memref).element())).max()?.max(4);
            return jam(side).filter(|_| size < 64).map(|jam| Plan::Transpose(jam, side));
        }
        let updates_one_row = deep.iter().any(|it| it.writes && stride(it) == Stride::Zero);
        let copies = if deep.len() <= 2 { 8 } else { 4 };
        let helps = (kinds.contains(&Leaf::Serial) || updates_one_row) && size < MOST_OPS / 3;
        helps.then(|| jam(copies))?.map(|jam| Plan::Jam(jam, copies))
    }

    /// Gives `None` where gathers would cost more than vectors save, or the loop is too short.
    fn vectorise<'a>(
        &self,
        module: &Module,
        counted: Loop,
        accesses: &Accesses,
        lanes: Lanes<'a>,
    ) -> Option<Plan<'a>> {
        let weight = |op: Op| {
            let around = module.ancestors(op).take_while(|&it| it != counted.op);
            8i64.pow(around.filter(|&it| is_loop(&module[it])).take(6).count() as u32)
        };
        let is_work = |&op: &Op| {
            let is_data = |&it: &Value| lanes.varies(it) && *module.ty(it) != Type::Index;
            module[op].results.iter().any(is_data) && !module[op].is(MemRef::Load)
        };
        let work = || module.walk(counted.op).filter(is_work);
        let saved: i64 = work().map(|op| cost(&module[op]) * weight(op)).sum();
        let gathers = accesses.list.iter().filter(|it| lanes.stride(module, it) == Stride::Other);
        let gathers: i64 = gathers.map(|it| COST_OF_A_GATHER * weight(it.op)).sum();
        if gathers > saved {
            return None;
        }

        // Enough registers side by side to hide latency, while what they carry still fits.
        let carried = module.walk(counted.op).filter(|&it| is_loop(&module[it]));
        let carried = carried.map(|it| module[it].results.len() as i64).max().unwrap_or(0);
        let size: i64 = work().map(|op| cost(&module[op])).sum();
        let registers = match carried * 32 / self.context.target.vector_registers() {
            _ if size > 150 => 1,
            _ if gathers > 0 => 2,
            1..=2 if size <= 4 && is_innermost(module, counted.op) => 8,
            ..=4 if size <= 64 => 4,
            ..=10 => 2,
            _ => 1,
        };
        let narrow = lanes.per_register(module, self.context);
        // Bytes that are computed with as wider numbers should still fill a register.
        let bytes =
            accesses.list.iter().filter_map(|it| module.ty(it.memref).element().byte_size());
        let full = self.context.target.vector_bytes() / bytes.max().unwrap_or(8) as i64;

        let trips = counted.trips(module).unwrap_or(i64::MAX);
        let widest = (narrow * registers).max(full).min(1 << trips.checked_ilog2()?);
        let mut widths = vec![widest];
        if widest > narrow && (trips == i64::MAX || trips % widest >= narrow) {
            widths.push(narrow);
        }
        (widest >= narrow.min(4) && widest > 1).then_some(Plan::Vectorise(lanes, widths))
    }
}

/// Whether LLVM does at least as well on an innermost loop. It gives reductions and long bodies too
/// few chains of work, and where a memref is reached in several places it adds tests and shuffles.
/// But it knows interleaved data.
fn suits_llvm(module: &Module, counted: Loop, accesses: &Accesses, lanes: &Lanes) -> bool {
    let is_long = |op: Op| cost(&module[op]) > 10;
    let is_elsewhere = |a: &Access, b: &Access| a.memref == b.memref && a.indices != b.indices;
    let revisits = accesses.list.iter().any(|a| accesses.list.iter().any(|b| is_elsewhere(a, b)));
    let is_strided = accesses.list.iter().any(|it| lanes.stride(module, it) == Stride::Other);
    counted.inits(module).is_empty()
        && !module.walk(counted.op).any(is_long)
        && (is_strided || !revisits)
}

/// How well an innermost loop does by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaf {
    /// It vectorises, along rows.
    Streams,
    /// It vectorises and writes along rows, but reads across them.
    ReadsColumns,
    /// It vectorises, but only with gathers and scatters.
    Scatters,
    /// Each iteration waits for the one before.
    Serial,
}

impl Leaf {
    fn of(module: &Module, op: Op) -> Self {
        let classify = || {
            let counted = Loop::of(module, op)?;
            let accesses = Accesses::of(module, counted)?;
            let lanes = Lanes::of(module, counted, &accesses).ok()?;
            let far: Vec<_> = accesses
                .list
                .iter()
                .filter(|it| lanes.stride(module, it) == Stride::Other)
                .collect();
            Some(match far.first() {
                None => Self::Streams,
                _ if !counted.inits(module).is_empty() => Self::Serial,
                _ if far.iter().all(|it| !it.writes) => Self::ReadsColumns,
                _ => Self::Scatters,
            })
        };
        classify().unwrap_or(Self::Serial)
    }
}
