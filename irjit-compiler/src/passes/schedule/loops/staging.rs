//! A transposition that outgrows the caches goes through a small buffer, from which its rows leave
//! as long runs of nontemporal stores.
//!
//! Each row's run begins where that row is aligned, so the buffer has one line more than a run. The
//! first and last columns and the last rows are left to the plain nest, and a few elements are computed twice.

use super::interchange::Pair;
use crate::Unit;
use crate::analysis::dependence::{Access, Loop, carries_dependence};
use crate::analysis::loops::is_loop;
use crate::build::Lanes;
use crate::machine::{CACHE_LINE, cost};
use crate::passes::schedule::nest::{Stride, address_at, has_fast_math};
use crate::passes::schedule::threads;
use crate::passes::schedule::vectorise::{fits_a_lane, has_dense_rows};
use crate::prelude::*;

/// Memory takes shorter runs slowly where the rows' stride is a power of two.
const RUN_BYTES: i64 = 1024;

/// The last run is computed whole, however little of it is new.
const FEWEST_RUNS: i64 = 3;
/// A nest whose ops cost more than this does not wait for memory.
const MOST_WORK: i64 = 12;

/// A pair of loops that writes each row of its output from a column of its input.
pub(super) struct Staging<'a> {
    rows: Loop,
    columns: Loop,
    store: &'a Access,
    /// The elements in a cache line, which is also how many rows are staged together.
    line: i64,
    /// The elements in a run, which is whole lines.
    run: i64,
    /// How many elements outgrow the caches, with those that they are made from.
    fewest: i64,
}

impl<'a> Staging<'a> {
    pub fn of(
        module: &Module,
        context: &Context,
        [rows, columns]: [Loop; 2],
        pair: &'a Pair,
    ) -> Option<Self> {
        let accesses = &pair.accesses;
        let mut stores = accesses.list.iter().zip(&pair.strides).filter(|it| it.0.writes);
        let (store, strides) = stores.next().filter(|_| stores.next().is_none())?;
        let element = module.ty(store.memref).element();
        let is_counted = |it: Value| [rows, columns].iter().any(|own| own.induction_var == it);
        let mut terms = store.subscripts().iter().flat_map(|it| &it.terms);
        let suits = context.has_nontemporal_stores()
            && *strides == [Stride::Other, Stride::Unit]
            && fits_a_lane(element)
            // Narrower ones need a buffer too large for the first-level cache.
            && element.width() >= Some(32)
            && has_dense_rows(module, store.memref)
            && module[store.op].is(MemRef::Store)
            && module[store.op].parent == Some(columns.body)
            && rows.is_invariant(module, store.memref)
            && terms.all(|it| is_counted(it.0) || rows.is_invariant(module, it.0))
            && !has_fast_math(module, rows.op)
            && accesses.list.iter().all(|it| it.writes || !accesses.may_change(module, it))
            // A loop around it could no longer be shared among threads.
            && !module.ancestors(rows.op).skip(1).any(|it| is_loop(&module[it]))
            && !carries_dependence(module, accesses);
        let bytes = element.byte_size().filter(|_| suits)? as i64;
        let (line, fewest) = (CACHE_LINE / bytes, context.machine.caches.l3 / (2 * bytes));
        let run = context.chooser.pick(RUN_BYTES / bytes, &[line, line, 2 * line]);
        let trips = rows.trips(module).zip(columns.trips(module));
        let work: i64 = module.walk(rows.op).map(|op| cost(&module[op])).sum();
        let may_pay = trips.is_none_or(|(rows, columns)| rows.saturating_mul(columns) >= fewest)
            && context.chooser.takes(
                work <= MOST_WORK && rows.trips(module).is_none_or(|it| it >= 2 * (run - line)),
            );
        may_pay.then_some(Self { rows, columns, store, line, run, fewest })
    }

    /// Appends the staged nest, and then lets `plain` do the rows and columns that it leaves.
    pub fn build(
        &self,
        b: &mut Builder,
        context: &Context,
        plain: impl FnOnce(&mut Builder, [Value; 2], [Value; 2]),
    ) {
        let Self { rows, columns, store, line, .. } = *self;
        let [height, width] = [rows, columns].map(|it| it.length_from(b, it.lower));
        let (elements, base) =
            (b.mul(height, width), b.cast(Irjit::Address, store.memref, Type::Index));
        // A caller in C may pass elements that are not aligned themselves.
        let odd = b.binary_imm(Arith::AndI, base, CACHE_LINE / line - 1);
        let conditions = [
            b.cmp_imm(IntPredicate::Uge, elements, self.fewest),
            b.cmp_imm(IntPredicate::Uge, width, FEWEST_RUNS * self.run + line),
            // Fewer rows are streams that the plain nest writes well, and too few tasks.
            b.cmp_imm(IntPredicate::Uge, height, 2 * (self.run - line)),
            b.cmp_imm(IntPredicate::Eq, odd, 0),
        ];
        let is_staged = b.all(&conditions);
        let room = b.add_imm(width, -line);
        let length = b.round_down(room, line);
        let end = b.add(columns.lower, length);
        let whole_groups = b.round_down(height, line);
        let bottom = b.add(rows.lower, whole_groups);
        b.if_then(is_staged, |b| self.share(b, context, [height, width], end));

        let head = b.add_imm(columns.lower, line);
        let first = [rows.lower, columns.lower, b.select(is_staged, head, columns.upper)];
        let margins = [[rows.lower, end, columns.upper], [bottom, head, end]];
        let [one, three] = [1, 3].map(|it| b.index(it));
        let count = b.select(is_staged, three, one);
        let range = b.up_to(count, 1);
        b.for_op(range, &[], |b, part, _| {
            let [top, left, right] = (1..).zip(margins).fold(first, |others, (number, margin)| {
                let is_this = b.cmp_imm(IntPredicate::Eq, part, number);
                [0, 1, 2].map(|at| b.select(is_this, margin[at], others[at]))
            });
            plain(b, [top, rows.upper], [left, right]);
            Values::new()
        });
    }

    /// A task is one group of rows.
    fn share(&self, b: &mut Builder, context: &Context, [height, width]: [Value; 2], end: Value) {
        let line = b.index(self.line);
        let (groups, cost) = (b.divide(Arith::DivUI, height, line), b.mul(width, line));
        let run = |b: &mut Builder, groups: [Value; 2]| {
            let bounds = groups.map(|group| b.advance(self.rows.lower, group, line));
            self.groups(b, bounds, end);
        };
        if matches!(context.unit, Unit::Entry(_)) {
            threads::share(b, &context.machine, groups, cost, run);
        } else {
            let all = [b.index(0), groups];
            run(b, all);
        }
    }

    /// Does these rows, up to the column `end` and as far beyond as each one's alignment says. The last
    /// run steps back, so that all have one length.
    fn groups(&self, b: &mut Builder, [top, bottom]: [Value; 2], end: Value) {
        let element = b.ty(self.store.memref).element().clone();
        let ty = Type::memref(&[self.line.into(), (self.run + self.line).into()], element);
        let buffer = b.value(NewOp::new(MemRef::Alloca).result(ty).fact(Fact::Uninitialised));
        let last = b.add_imm(end, -self.run);
        b.strips([self.columns.lower, end], self.run, |b, [new, _]| {
            let left = b.min(new, last);
            b.strips([top, bottom], self.line, |b, [top, _]| {
                self.fill(b, buffer, [top, left]);
                self.drain(b, buffer, [top, left], new);
            });
        });
        b.build(NewOp::new(Irjit::StoreFence));
    }

    /// A copy of the nest from this row and column on, which stores to the buffer.
    fn fill(&self, b: &mut Builder, buffer: Value, corner: [Value; 2]) {
        let (loops, sizes) = ([self.rows, self.columns], b.sizes(buffer));
        b.nest(&sizes, &mut |b, indices| {
            let moved = [0, 1].map(|at| (loops[at].induction_var, b.add(corner[at], indices[at])));
            let mut map = ValueMap::from_iter(moved);
            let all =
                loops.iter().flat_map(|it| b[it.body].ops.split_last().map_or(&[][..], |it| it.1));
            for op in Vec::from_iter(all.copied()) {
                if op != self.columns.op && op != self.store.op {
                    b.copy(op, &mut map);
                }
            }
            let value = memref::Store::of(b, self.store.op).value;
            b.store_proven(*map.get(&value).unwrap_or(&value), buffer, indices);
        });
    }

    /// Stores the buffer's rows, from the column `new` on.
    fn drain(&self, b: &mut Builder, buffer: Value, [top, left]: [Value; 2], new: Value) {
        let Self { rows, columns, store, line, run, .. } = *self;
        let at = |row, column| {
            ValueMap::from_iter([(rows.induction_var, row), (columns.induction_var, column)])
        };
        let count = b.index(line);
        let (each_row, each_line) = (b.up_to(count, 1), [b.sub(new, left), b.index(run), count]);
        b.each(each_row, |b, number| {
            let row = b.add(top, number);
            let address = address_at(b, store, &at(row, left));
            let negated = b.mul_imm(address, -1);
            let padding = b.binary_imm(Arith::AndI, negated, CACHE_LINE - 1);
            let skipped = b.binary_imm(Arith::ShRUI, padding, (CACHE_LINE / line).ilog2().into());
            b.each(each_line, |b, done| {
                let from = b.add(skipped, done);
                let value = b.load_lanes(buffer, &[number, from], Lanes::all(line));
                let place = at(row, b.add(left, from));
                let indices: Values =
                    store.subscripts().iter().map(|it| b.linear(it, &place)).collect();
                b.store_nontemporal(value, store.memref, &indices);
            });
        });
    }
}
