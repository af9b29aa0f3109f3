//! A register tile over operands that stay where they are.
//!
//! It serves small products, and those that use no element often enough to repay a copy: a vector
//! times a matrix, depthwise convolutions, and sums that must keep their order.

use super::emit::Emit;
use super::tasks::Shares;
use super::walk::{self, Each};
use crate::passes::schedule::contraction::plan::{Plan, RESIDENT_BYTES};
use crate::passes::schedule::contraction::problem::{
    A, B, Loop, OUT, Problem, single_step, volume,
};
use crate::prelude::*;

/// Rows of a large `B` that are read side by side: no more than prefetchers follow.
pub(super) const STREAMS: i64 = 8;
/// The fewest columns that a thread takes, so that its reads are long.
const SHARED_COLUMNS: i64 = 1024;

pub(super) fn build(b: &mut Builder, plan: Plan, problem: &Problem, row_loop: Option<usize>) {
    let mut outer = problem.outs.clone();
    let Some(columns) = outer.pop() else { return };
    let rows = row_loop.map_or_else(|| single_step(b), |at| outer.remove(at));
    let kernel =
        Direct { plan, problem, rows, columns, sums: problem.sums.clone(), first: b.bool(true) };
    if rows.extent(b).is_some_and(|size| size <= plan.tile.rows) && outer.is_empty() {
        let unit = if columns.is_dense(b) { SHARED_COLUMNS } else { kernel.width() };
        let shares = Shares { outer: &[], cut: columns, unit, inner: &[rows] };
        shares.run(b, problem, &mut |b, pointers, size| {
            Direct { columns: Loop { size, ..columns }, ..kernel.clone() }.stream(b, pointers);
        });
    } else {
        let shares = Shares { outer: &outer, cut: rows, unit: plan.tile.rows, inner: &[columns] };
        shares.run(b, problem, &mut |b, pointers, size| {
            Direct { rows: Loop { size, ..rows }, ..kernel.clone() }.stream(b, pointers);
        });
    }
}

#[derive(Clone)]
struct Direct<'p> {
    plan: Plan,
    problem: &'p Problem,
    rows: Loop,
    columns: Loop,
    sums: Vec<Loop>,
    /// Whether `sums` are the first terms.
    first: Value,
}

/// One register of a tile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell {
    row: i64,
    column: i64,
    lanes: i64,
}

impl Direct<'_> {
    fn width(&self) -> i64 {
        self.plan.tile.vectors * self.plan.simd.lanes
    }

    /// Takes a large `B` a few rows at a time, since a walk down its columns would miss the cache.
    fn stream(&self, b: &mut Builder, pointers: Each) {
        let resident = RESIDENT_BYTES / b.element_bytes(pointers[B]);
        let is_small =
            volume(b, self.sums.iter().chain([&self.columns])).is_some_and(|it| it <= resident);
        let is_narrow = self.columns.extent(b).is_some_and(|it| it <= self.width());
        let sum = self.sums[0];
        let walks_down = self.sums.len() == 1 && self.columns.is_unit(b, B) && !sum.is_unit(b, B);
        let is_short = sum.extent(b).is_some_and(|it| it <= 2 * STREAMS);
        if is_small || is_narrow || is_short || !walks_down {
            return self.cover(b, pointers);
        }
        // An empty sum still has its fill to write.
        let end = b.max_imm(sum.size, 1);
        let range = b.up_to(end, STREAMS);
        b.each(range, |b, start| {
            let left = b.sub(sum.size, start);
            let sums = vec![Loop { size: b.min_imm(left, STREAMS), ..sum }];
            let first = b.cmp_imm(IntPredicate::Eq, start, 0);
            let pointers = walk::stepped(b, pointers, start, &sum);
            Self { sums, first, ..self.clone() }.cover(b, pointers);
        });
    }

    fn cover(&self, b: &mut Builder, pointers: Each) {
        let widths = [self.width(), self.plan.simd.lanes, 1];
        walk::tiles(b, self.rows.size, &[self.plan.tile.rows, 1], &mut |b, row, height| {
            let pointers = walk::stepped(b, pointers, row, &self.rows);
            walk::tiles(b, self.columns.size, &widths, &mut |b, column, width| {
                let pointers = walk::stepped(b, pointers, column, &self.columns);
                self.tile(b, pointers, &self.cells(height, width));
            });
        });
    }

    fn cells(&self, height: i64, width: i64) -> Vec<Cell> {
        let lanes = self.plan.simd.lanes;
        let row = |row| {
            let columns = (0..width).step_by(lanes as usize);
            columns.map(move |column| Cell { row, column, lanes: lanes.min(width - column) })
        };
        (0..height).flat_map(row).collect()
    }

    fn tile(&self, b: &mut Builder, pointers: Each, cells: &[Cell]) {
        let (zero, stride) = (b.index(0), self.columns.strides[OUT]);
        let outputs: Vec<_> =
            cells.iter().map(|&cell| self.pointer(b, pointers, OUT, cell)).collect();
        let load = |b: &mut Builder| -> Values {
            outputs
                .iter()
                .zip(cells)
                .map(|(&it, cell)| b.read_strided(it, zero, stride, cell.lanes))
                .collect()
        };
        let sums = match self.problem.fill {
            Some(fill) => b.if_else(
                self.first,
                |b| cells.iter().map(|it| b.splat(fill, it.lanes)).collect(),
                load,
            ),
            None => load(b),
        };
        let sums = walk::nest(b, &self.sums, [zero; _], &sums, &mut |b, offsets, sums| {
            let mut loaded = FxHashMap::default();
            let next = |(&cell, &sum): (&Cell, &Value)| {
                let factors = [A, B].map(|operand| {
                    let row = if self.rows.moves(b, operand) { cell.row } else { 0 };
                    let column = if self.columns.moves(b, operand) { cell.column } else { 0 };
                    let cell = Cell { row, column, ..cell };
                    let load = || self.factor(b, pointers, offsets, operand, cell);
                    *loaded.entry((operand, cell)).or_insert_with(load)
                });
                self.problem.product.accumulate(b, sum, factors)
            };
            cells.iter().zip(sums).map(next).collect()
        });
        for (sum, output) in sums.into_iter().zip(outputs) {
            b.write_strided(sum, output, zero, stride);
        }
    }

    fn pointer(&self, b: &mut Builder, pointers: Each, operand: usize, cell: Cell) -> Value {
        let counts = [b.index(cell.row), b.index(cell.column)];
        let offset = b.dot(&counts, &[self.rows.strides[operand], self.columns.strides[operand]]);
        b.pointer(pointers[operand], offset)
    }

    fn factor(
        &self,
        b: &mut Builder,
        pointers: Each,
        offsets: Each,
        operand: usize,
        cell: Cell,
    ) -> Value {
        let pointer = self.pointer(b, pointers, operand, cell);
        let varies = self.columns.moves(b, operand);
        let lanes = if varies { cell.lanes } else { 1 };
        let elements =
            b.read_strided(pointer, offsets[operand], self.columns.strides[operand], lanes);
        let factor = self.problem.product.factors[operand].apply(b, elements);
        if varies { factor } else { b.splat(factor, cell.lanes) }
    }
}
