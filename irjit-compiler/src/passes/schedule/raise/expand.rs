//! Scalar expansion: the sums that a nest forms for each pair of a row and a column get temporaries, so that
//! they can be contractions whatever the nest does with them. A search for the nearest centre becomes:
//!
//! ```text
//! for each band I of rows:
//!     sums[i, j] += (p[i, k] - c[j, k])²    for i in I, and for all j and k
//!     the nest as written                   for i in I, reading sums[i, j]
//! ```
//!
//! Only the sums run early, and they read nothing that the nest writes. All else keeps its order.

use super::generic::{self, Space};
use super::statement::{Accumulator, Statement, leaves, passes_on};
use super::{is_counted, is_quiet};
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::loops::is_loop;
use crate::analysis::roots::may_alias;
use crate::analysis::values::is_storable;
use crate::passes::schedule::loops::{MOST_TRIPS, Shareable};
use crate::passes::schedule::threads;
use crate::prelude::*;
use crate::structured::Operand;

/// Fewer rows use each element of a column too seldom. A sum that may be reordered runs in vectors as
/// it is, and needs twice as many.
const FEWEST_ROWS: i64 = 4;
/// The fewest terms of all sums together that repay an allocation and a call.
const LEAST_WORK: i64 = 1 << 14;
/// The rows that repay packing the columns for each band, and that fill the widest register tile.
const BAND_ROWS: i64 = 64;
/// The most memory that a band's sums take.
const MOST_BYTES: i64 = 16 << 20;
/// Sizes count up to this in an estimate, so that the product of three cannot overflow.
const LARGE: i64 = 1 << 20;

pub(super) struct Expansion<'a> {
    rows: Loop,
    columns: Loop,
    /// The loops over the terms, from the outside in.
    terms: Vec<Loop>,
    /// One for each value that those carry.
    sums: Vec<Sum<'a>>,
    /// Whether bands may run on several threads.
    is_parallel: bool,
    /// Whether a column's sums lie side by side, so that each row can have a lane of its own.
    is_transposed: bool,
}

struct Sum<'a> {
    statement: Statement<'a>,
    /// Its first value, and the loads that this is computed from.
    start: Value,
    start_inputs: Vec<&'a Access>,
}

impl<'a> Sum<'a> {
    /// The value at `position` among those that the loops after the first two carry.
    fn of(
        module: &Module,
        accesses: &'a Accesses,
        loops: &[Loop],
        position: usize,
    ) -> Option<Self> {
        let innermost = scf::For::of(module, loops.last()?.op);
        let (after, accumulator) =
            (innermost.yielded(module)[position], Accumulator::Carried { depth: 2 });
        let statement = Statement::new(module, accesses, loops.into(), accumulator, after)?;
        let start = loops[2].inits(module)[position];
        let load = |value| accesses.of_op(module.defining_op(value)?);
        let start_inputs =
            leaves(module, loops[0], start).into_iter().map(load).collect::<Option<_>>()?;
        let sum = Self { statement, start, start_inputs };
        let is_fixed = |input: &Access| {
            !accesses.list.iter().any(|it| it.writes && may_alias(module, it.memref, input.memref))
        };
        let is_bounded =
            |it: &Loop| sum.statement.inputs.iter().any(|input| input.uses(it.induction_var));
        (sum.statement.before == innermost.carried[position]
            && is_storable(module.ty(after))
            && loops[2..].iter().all(is_bounded)
            && sum.inputs().all(|it| is_fixed(it) && sum.statement.is_strided(module, it)))
        .then_some(sum)
    }

    fn inputs(&self) -> impl Iterator<Item = &'a Access> {
        self.statement.inputs.iter().chain(&self.start_inputs).copied()
    }

    /// Whether it is a contraction in which some terms serve all rows, and some all columns.
    fn has_reuse(&self, module: &Module) -> bool {
        let (around, terms) = self.statement.loops.split_at(2);
        let is_term = |input: &Access| terms.iter().any(|it| input.uses(it.induction_var));
        let is_shared = |by: &Loop| {
            self.statement.inputs.iter().any(|it| is_term(it) && !it.uses(by.induction_var))
        };
        self.statement.is_contraction(module) && around.iter().all(is_shared)
    }
}

impl<'a> Expansion<'a> {
    pub fn of(
        module: &Module,
        context: &Context,
        rows: Loop,
        accesses: &'a Accesses,
    ) -> Option<Self> {
        let children = |of: Loop| {
            let loops = module[of.body].ops.iter().filter_map(|&op| Loop::of(module, op));
            loops.filter(|&it| is_counted(module, it))
        };
        let chains = children(rows).flat_map(|columns| {
            children(columns).map(move |outermost| {
                let inner =
                    |&outer: &Loop| children(outer).find(|&it| passes_on(module, outer, it));
                let terms = std::iter::successors(Some(outermost), inner);
                Vec::from_iter([rows, columns].into_iter().chain(terms))
            })
        });
        let mut all = chains.filter_map(|loops| Self::along(module, accesses, &loops));
        let mut expansion = all.find(|it| context.chooser.takes(!it.suits_loops(module)))?;
        let is_shareable = Shareable::of(module, rows, accesses).is_ok();
        expansion.is_parallel = is_shareable && module[rows.op].results.is_empty();
        expansion.is_transposed = context.chooser.takes(
            is_shareable && !accesses.can_fail && expansion.only_reduces_columns(module, accesses),
        );
        Some(expansion)
    }

    /// `loops` has the rows, the columns, and then the terms.
    fn along(module: &Module, accesses: &'a Accesses, loops: &[Loop]) -> Option<Self> {
        let (rows, columns, terms) = (loops[0], loops[1], &loops[2..]);
        let results = &module[terms[0].op].results;
        let sums = (0..results.len()).map(|at| Sum::of(module, accesses, loops, at));
        let sums: Vec<_> = sums.collect::<Option<_>>()?;
        let only_reads = |op: &Operation| is_quiet(op) && !op.is(MemRef::Store);
        (sums.iter().any(|it| it.has_reuse(module) && it.statement.is_rectangular(module))
            && module.walk(terms[0].op).all(|op| only_reads(&module[op]))
            && module[rows.op].results.iter().all(|&it| !module.ty(it).is_memref()))
        .then(|| Self {
            rows,
            columns,
            terms: terms.into(),
            sums,
            is_parallel: false,
            is_transposed: false,
        })
    }

    /// Whether its terms will be unrolled, or it has several filters that share their loads of an image.
    fn suits_loops(&self, module: &Module) -> bool {
        let is_short = |it: &Loop| it.trips(module).is_some_and(|it| it <= MOST_TRIPS);
        let is_image = |it: &Access| {
            let last = it.subscripts().last();
            it.uses(self.rows.induction_var)
                && last.is_some_and(|it| it.coefficient(self.columns.induction_var) == 1)
        };
        let filters =
            self.sums.iter().filter(|it| it.statement.inputs.iter().copied().any(is_image));
        self.terms.iter().all(is_short) || filters.count() > 1
    }

    /// Whether the nest has no other loop, and besides the sums no element for each row and column.
    fn only_reduces_columns(&self, module: &Module, accesses: &Accesses) -> bool {
        let is_rest = |op: Op| !module.ancestors(op).any(|it| it == self.terms[0].op);
        let is_other_loop = |op: Op| is_loop(&module[op]) && op != self.columns.op && is_rest(op);
        let is_matrix = |it: &Access| {
            [self.rows, self.columns].iter().all(|around| it.uses(around.induction_var))
        };
        !module.walk(self.rows.op).skip(1).any(is_other_loop)
            && !accesses.list.iter().any(|it| is_rest(it.op) && is_matrix(it))
    }

    /// Appends a test that the nest is worth expanding, and that some of its rows fit in a band. It
    /// fails if any loop is empty.
    pub fn build_test(&self, b: &mut Builder, context: &Context) -> Value {
        let [rows, columns] = [self.rows, self.columns].map(|it| it.length_from(b, it.lower));
        let is_reorderable = self.sums.iter().all(|it| it.statement.is_reorderable(b));
        let fewest = if is_reorderable { 2 * FEWEST_ROWS } else { FEWEST_ROWS };
        let (fewest, least) = context.chooser.pick((fewest, LEAST_WORK), &[(1, 1), (1, 1), (2, 8)]);
        let (per_row, counted) = (self.work_per_row(b), b.binary_imm(Arith::MinUI, rows, LARGE));
        let work = b.mul(per_row, counted);
        let conditions = [
            b.cmp_imm(IntPredicate::Uge, rows, fewest),
            b.cmp_imm(IntPredicate::Ule, rows, i64::MAX / 2),
            b.cmp_imm(IntPredicate::Ule, columns, MOST_BYTES / FEWEST_ROWS / self.bytes(b)),
            b.cmp_imm(IntPredicate::Uge, work, least),
        ];
        b.all(&conditions)
    }

    /// The bytes of the sums for one row and column.
    fn bytes(&self, module: &Module) -> i64 {
        self.sums.iter().filter_map(|it| module.ty(it.start).byte_size()).sum::<u64>() as i64
    }

    fn work_per_row(&self, b: &mut Builder) -> Value {
        let one = b.index(1);
        self.terms.iter().chain([&self.columns]).fold(one, |work, it| {
            let length = it.length_from(b, it.lower);
            let [work, length] = [work, length].map(|it| b.binary_imm(Arith::MinUI, it, LARGE));
            b.mul(work, length)
        })
    }

    /// Appends the loop over the bands, and gives the results of the nest.
    pub fn build(&self, b: &mut Builder, context: &Context) -> Values {
        let count = self.terms.len() + 2;
        context.remark(b.span, format!("{count} loops form a contraction, for bands of rows"));
        let rows = self.rows.length_from(b, self.rows.lower);
        let height = self.height(b, context, rows);
        let bands = b.divide(Arith::CeilDivUI, rows, height);
        let run = |b: &mut Builder, [begin, end]: [Value; 2], inits: &[Value]| {
            let range = [begin, end, b.index(1)];
            b.for_loop(range, inits, |b, band, carried| {
                let done = b.mul(band, height);
                let left = b.sub(rows, done);
                let side = (b.add(self.rows.lower, done), b.min(left, height));
                self.band(b, side, carried)
            })
        };
        if !self.is_parallel {
            let (all, inits) = ([b.index(0), bands], self.rows.inits(b));
            return run(b, all, &inits);
        }
        let per_row = self.work_per_row(b);
        let cost = b.mul(per_row, height);
        threads::share(b, &context.machine, bands, cost, |b, ends| _ = run(b, ends, &[]));
        Values::new()
    }

    /// The rows in a band. They fill a part of the second-level cache, unless that leaves too few.
    fn height(&self, b: &mut Builder, context: &Context, rows: Value) -> Value {
        let columns = self.columns.length_from(b, self.columns.lower);
        let row_bytes = b.mul_imm(columns, self.bytes(b));
        let fitting = b.times_within(context.machine.l2_share() / 4, row_bytes);
        let wanted = b.round_up(fitting, context.chooser.pick(BAND_ROWS, &[1, 3]));
        let most = b.index(MOST_BYTES);
        let most = b.divide(Arith::DivUI, most, row_bytes);
        let height = b.min(wanted, most);
        b.min(height, rows)
    }

    /// Appends the work of the rows that begin at `first`.
    fn band(&self, b: &mut Builder, (first, count): (Value, Value), inits: &[Value]) -> Values {
        let stored = Vec::from_iter(self.sums.iter().map(|it| self.compute(b, it, (first, count))));
        let mut map = ValueMap::default();
        let rest = Loop { op: b.copy_op(self.rows.op, &mut map), ..self.rows };
        let end = b.add(first, count);
        rest.set_bounds(b, [first, end]);
        b[rest.op].set(scf::For::inits, inits.into());
        let summing = b.defining_op(map[&b[self.terms[0].op].results[0]]);
        rewrite_inner_first(b, rest.op, |b, op| {
            let load = |(space, sums): &(Space, Operand)| {
                let indices = space.element(b, sums, &map);
                b.load_proven(sums.value, &indices)
            };
            (Some(op) == summing).then(|| stored.iter().map(load).collect())
        });
        b.append(rest.op);
        b[rest.op].results.clone()
    }

    /// Appends the ops that give a sum for the rows of a `band`. One that is the same for all rows,
    /// or for all columns, is computed once for them.
    fn compute(&self, b: &mut Builder, sum: &Sum, band: (Value, Value)) -> (Space, Operand) {
        let mut kept = vec![self.rows, self.columns];
        kept.rotate_left(self.is_transposed.into());
        kept.retain(|it| sum.inputs().any(|input| input.uses(it.induction_var)));
        let space = |b: &mut Builder, loops: &[Loop]| {
            let side = |&it: &Loop| match it == self.rows {
                true => band,
                false => (it.lower, it.length_from(b, it.lower)),
            };
            Space::within(loops, loops.iter().map(side))
        };
        let (outputs, all) = (space(b, &kept), space(b, &[&kept[..], &self.terms].concat()));
        let sums = all.temporary(b, kept.len(), b.ty(sum.start).clone());

        let elements = Values::from_iter(sum.start_inputs.iter().map(|it| b[it.op].result()));
        let inputs = sum.start_inputs.iter().map(|it| outputs.operand(b, it)).collect();
        let whole = Operand::whole(b, sums.value);
        generic::compute(b, self.rows, sum.start, &elements, inputs, whole);
        let inputs = all.inputs(b, &sum.statement);
        generic::build(b, &sum.statement, inputs, sums.clone());
        (all, sums)
    }
}
