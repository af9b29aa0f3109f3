//! The loops around register tiles whose operands stay where they are.
//!
//! This serves small ops, and those that use no element often enough to repay a copy: products with
//! a vector or with a few rows, filters and depthwise convolutions.

use super::Kernel;
use super::register_tile::{Terms, Tile};
use super::walk::{self, Slice};
use crate::passes::schedule::structured::plan::{InPlace, VectorAxis};
use crate::passes::schedule::structured::space::{Axis, OUTPUT, volume};
use crate::passes::schedule::threads;
use crate::prelude::*;

/// The fewest columns that a thread takes of a matrix that is read in passes, so that its reads are
/// long.
const SHARED_COLUMNS: i64 = 256;
/// With this many tasks, the threads need no smaller ones.
const ENOUGH_TASKS: i64 = 16;

#[derive(Clone)]
struct Tiles<'k> {
    kernel: Kernel<'k>,
    tiling: InPlace,
    rows: Axis,
    columns: Axis,
}

pub(super) fn build(b: &mut Builder, kernel: Kernel, tiling: InPlace) {
    let space = &kernel.problem.space;
    let mut outer = space.parallel.clone();
    let Some(columns) = outer.pop() else { return };
    let rows = tiling.row_axis.map_or_else(|| space.single_step(b), |at| outer.remove(at));
    Tiles { kernel, tiling, rows, columns }.share(b, outer);
}

impl Tiles<'_> {
    /// The axis of the outer loop over tiles, and that of the inner one.
    fn outside_in(&self) -> [&Axis; 2] {
        let Self { rows, columns, .. } = self;
        if self.tiling.columns_outside { [columns, rows] } else { [rows, columns] }
    }

    /// The same tiles, where the outer loop over them covers `size` elements.
    fn cut_to(&self, size: Value) -> Self {
        let mut part = self.clone();
        let cut = if self.tiling.columns_outside { &mut part.columns } else { &mut part.rows };
        cut.size = size;
        part
    }

    /// Shares the `outer` axes among threads, and the outer loop over tiles too if they may be short.
    /// That is cut only between tiles, so each element lies in the same one for any number of threads.
    fn share(&self, b: &mut Builder, mut outer: Vec<Axis>) {
        let Kernel { machine, problem, .. } = self.kernel;
        let (space, [cut, inner]) = (&problem.space, self.outside_in());
        // A vector does the work of many iterations, but each of them waits for a load.
        let cost = problem.body.cost(b, &[]).min(2);
        let total = volume(b, space.axes()).map(|it| it.saturating_mul(cost));
        if total.is_some_and(|it| it < threads::least_shared(machine)) {
            let start = walk::no_offsets(b, space.pointers.len());
            walk::nest(b, &outer, false, &start, &[], &mut |b, offsets, _| {
                let pointers = walk::moved(b, &space.pointers, offsets);
                self.passes(b, &pointers);
                Values::new()
            });
            return;
        }
        let terms = walk::steps(b, &space.reduction);
        let terms = b.mul_imm(terms, cost);
        let step_cost = b.mul(terms, inner.size);
        if volume(b, &outer).is_some_and(|it| it >= ENOUGH_TASKS) {
            let (count, cost) = (walk::steps(b, &outer), b.mul(step_cost, cut.size));
            threads::share(b, machine, count, cost, |b, [begin, end]| {
                let range = [begin, end, b.index(1)];
                b.each(range, |b, task| {
                    let pointers = walk::located(b, &space.pointers, &outer, task);
                    self.passes(b, &pointers);
                });
            });
            return;
        }
        let unit = self.unit(b);
        let strides = cut.strides.iter().map(|&it| b.mul(it, unit)).collect();
        outer.push(Axis { strides, ..cut.resized(b.div_up(cut.size, unit)) });
        let (count, cost) = (walk::steps(b, &outer), b.mul(step_cost, unit));
        threads::share(b, machine, count, cost, |b, [first, end]| {
            let tasks = Slice { axes: &outer, first, count: b.sub(end, first) };
            tasks.runs(b, None, |b, run| {
                let (skipped, most) = (b.mul(run.start, unit), b.mul(run.length, unit));
                let left = b.sub(cut.size, skipped);
                let (pointers, size) =
                    (walk::moved(b, &space.pointers, &run.offsets), b.min(left, most));
                self.cut_to(size).passes(b, &pointers);
            });
        });
    }

    /// The fewest elements of the outer loop over tiles that a thread takes.
    fn unit(&self, b: &mut Builder) -> Value {
        let InPlace { rows, columns, columns_outside, terms_per_pass, .. } = self.tiling;
        match (columns_outside, terms_per_pass) {
            (false, _) => b.index(rows),
            (true, None) => b.index(columns),
            (true, Some(_)) => {
                let threads = b.value(NewOp::new(Irjit::ThreadCount).result(Type::Index));
                let share = b.div_up(self.columns.size, threads);
                let share = b.max_imm(share, SHARED_COLUMNS);
                b.round_up(share, columns)
            }
        }
    }

    /// Takes the reduction a tile at a time, if it is cut.
    fn passes(&self, b: &mut Builder, pointers: &[Value]) {
        let reduction = &self.kernel.problem.space.reduction;
        let Some(most) = self.tiling.terms_per_pass else {
            let terms = Terms { axes: reduction.clone(), are_first: b.bool(true) };
            return self.cover(b, pointers, &terms, true);
        };
        // An empty reduction still has its fill to write.
        let end = b.max_imm(reduction[0].size, 1);
        let range = b.up_to(end, most);
        b.each(range, |b, start| {
            let (left, mut axes) = (b.sub(reduction[0].size, start), reduction.clone());
            axes[0].size = b.min_imm(left, most);
            let terms = Terms { axes, are_first: b.cmp_imm(IntPredicate::Eq, start, 0) };
            let pointers = walk::stepped(b, pointers, start, &reduction[0]);
            self.cover(b, &pointers, &terms, false);
        });
        self.finish(b, pointers, &self.rows);
    }

    /// Gives every tile these `terms`. If they `are_all`, the epilogue follows.
    fn cover(&self, b: &mut Builder, pointers: &[Value], terms: &Terms, are_all: bool) {
        let Self { kernel, tiling, rows, columns } = self;
        let (register, masks) = match tiling.vector_axis {
            VectorAxis::Reduction(_) => (1, false),
            VectorAxis::Columns => {
                let (space, inputs) = (&kernel.problem.space, kernel.problem.inputs(b));
                let masks = walk::can_mask(
                    b,
                    kernel.machine,
                    space,
                    columns,
                    &[&inputs[..], &[OUTPUT]].concat(),
                );
                (kernel.plan.lanes, masks && columns.is_unit(b, OUTPUT))
            }
        };
        let (heights, widths) = ([tiling.rows, 1], [tiling.columns, register]);
        let tile = |b: &mut Builder, pointers: &[Value], height, span| {
            Tile { kernel: *kernel, rows, columns, height, pointers }.run(
                b,
                tiling.vector_axis,
                span,
                terms,
            )
        };
        if tiling.columns_outside {
            walk::tiles(b, columns.size, widths, masks, &mut |b, column, span| {
                let pointers = walk::stepped(b, pointers, column, columns);
                walk::tiles(b, rows.size, heights, false, &mut |b, row, height| {
                    let pointers = walk::stepped(b, &pointers, row, rows);
                    tile(b, &pointers, height.length, span);
                });
            });
            if are_all {
                self.finish(b, pointers, rows);
            }
            return;
        }
        walk::tiles(b, rows.size, heights, false, &mut |b, row, height| {
            let pointers = walk::stepped(b, pointers, row, rows);
            walk::tiles(b, columns.size, widths, masks, &mut |b, column, span| {
                let pointers = walk::stepped(b, &pointers, column, columns);
                tile(b, &pointers, height.length, span);
            });
            if are_all {
                let strip = rows.resized(b.index(height.length));
                self.finish(b, &pointers, &strip);
            }
        });
    }

    fn finish(&self, b: &mut Builder, pointers: &[Value], rows: &Axis) {
        let (rows, columns) = (Slice::whole(b, rows), Slice::whole(b, &self.columns));
        self.kernel.finish(b, pointers, rows, columns);
    }
}
