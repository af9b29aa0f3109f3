//! Loads and stores the accumulators of a register tile, which may reach past the output's last column.

use super::Packed;
use crate::build::Lanes;
use crate::machine::CACHE_LINE;
use crate::passes::schedule::structured::space::OUTPUT;
use crate::prelude::*;

/// The elements of the output under one tile.
pub(super) struct Output<'a> {
    packed: &'a Packed<'a>,
    rows: &'a [Value],
    /// Of the first column, and from one to the next.
    offset: Value,
    stride: Value,
    /// How many columns the cache tile has from here on.
    left: Value,
    /// Room for a tile, unless masks do for every tile that is not whole.
    spill: Option<Value>,
}

impl<'a> Output<'a> {
    pub fn new(
        b: &mut Builder,
        packed: &'a Packed<'a>,
        rows: &'a [Value],
        offset: Value,
        left: Value,
    ) -> Self {
        let along = &packed.columns[packed.columns.len() - 1];
        let masks = along.is_unit(b, OUTPUT)
            && packed.machine.can_mask(&packed.problem.accumulator_type(b));
        let size = b.index(packed.height() * packed.width());
        let spill = (!masks).then(|| b.scratch(size, &packed.problem.accumulator_type(b)));
        Self { packed, rows, offset, stride: along.strides[OUTPUT], left, spill }
    }

    /// The next tile starts with these loads, so it would wait for them. This one is `column`
    /// columns into its strip, and the next strip lies `below` elements on.
    pub fn prefetch_next(&self, b: &mut Builder, column: Value, below: Value) {
        let (width, per_line) = (self.packed.width(), CACHE_LINE / b.element_bytes(self.rows[0]));
        let is_last = b.cmp_imm(IntPredicate::Sle, self.left, width);
        let (wrapped, beside) = (b.sub(below, column), b.index(width));
        let distance = b.select(is_last, wrapped, beside);
        let next = b.add(self.offset, distance);
        for column in (0..width).rev().step_by(per_line as usize) {
            let offset = b.add_imm(next, column);
            self.rows.iter().for_each(|&row| b.prefetch(row, &[offset]));
        }
    }

    /// The row and the first column of each register.
    fn cells(&self) -> Vec<(usize, i64)> {
        let columns = (0..self.packed.width()).step_by(self.packed.plan.lanes as usize);
        (0..self.rows.len())
            .flat_map(|row| columns.clone().map(move |column| (row, column)))
            .collect()
    }

    pub fn filled(&self, b: &mut Builder, fill: Value) -> Values {
        smallvec![b.splat(fill, self.packed.plan.lanes); self.cells().len()]
    }

    fn is_whole(&self, b: &mut Builder) -> Value {
        let is_wide = b.cmp_imm(IntPredicate::Sge, self.left, self.packed.width());
        let is_dense = b.cmp_imm(IntPredicate::Eq, self.stride, 1);
        b.and(is_wide, is_dense)
    }

    /// Those of the register that begins at `column`.
    fn lanes(&self, b: &mut Builder, column: i64) -> Lanes {
        let count = b.add_imm(self.left, -column);
        let count = b.max_imm(count, 0);
        b.first_lanes(count, self.packed.plan.lanes, &self.packed.problem.accumulator_type(b))
    }

    fn spill_offset(&self, b: &mut Builder, row: usize, column: i64) -> Value {
        b.index(row as i64 * self.packed.width() + column)
    }

    pub fn load(&self, b: &mut Builder) -> Values {
        let (lanes, is_whole) = (self.packed.plan.lanes, self.is_whole(b));
        let all = |b: &mut Builder, read: &dyn Fn(&mut Builder, usize, i64, Value) -> Value| {
            let cell = |(row, column)| {
                let offset = b.add_imm(self.offset, column);
                read(b, row, column, offset)
            };
            self.cells().into_iter().map(cell).collect::<Values>()
        };
        let whole =
            |b: &mut Builder| all(b, &|b, row, _, offset| b.read(self.rows[row], offset, lanes));
        b.if_else(is_whole, whole, |b| {
            let Some(spill) = self.spill else {
                return all(b, &|b, row, column, offset| {
                    let lanes = self.lanes(b, column);
                    b.load_lanes(self.rows[row], &[offset], lanes)
                });
            };
            let zero = b.number(0.0, &self.packed.problem.accumulator_type(b));
            let zeros = self.filled(b, zero);
            self.write_spill(b, spill, &zeros);
            self.copy_columns(b, spill, |b, [output, at], [spill, to]| {
                let element = b.read(output, at, 1);
                b.write(element, spill, to);
            });
            all(b, &|b, row, column, _| {
                let offset = self.spill_offset(b, row, column);
                b.read(spill, offset, lanes)
            })
        })
    }

    /// The rows go last to first, since a short tile leaves stale values in those that it repeats.
    pub fn store(&self, b: &mut Builder, values: &[Value]) {
        let cells: Vec<_> = self.cells().into_iter().zip(values.iter().copied()).rev().collect();
        let Some(spill) = self.spill else {
            let columns = (0..self.packed.width()).step_by(self.packed.plan.lanes as usize);
            return columns.for_each(|column| self.store_column(b, &cells, column));
        };
        let whole = |b: &mut Builder| {
            for &((row, column), value) in &cells {
                let offset = b.add_imm(self.offset, column);
                b.write(value, self.rows[row], offset);
            }
        };
        let is_whole = self.is_whole(b);
        b.either(is_whole, whole, |b| {
            self.write_spill(b, spill, values);
            self.copy_columns(b, spill, |b, [output, at], [spill, from]| {
                let element = b.read(spill, from, 1);
                b.write(element, output, at);
            });
        });
    }

    /// Stores one register of each row. Some CPUs are slow at masked stores, so only one needs them.
    fn store_column(&self, b: &mut Builder, cells: &[((usize, i64), Value)], column: i64) {
        let values = || {
            cells
                .iter()
                .filter(|it| it.0.1 == column)
                .map(|&((row, _), value)| (self.rows[row], value))
        };
        let offset = b.add_imm(self.offset, column);
        let is_whole = b.cmp_imm(IntPredicate::Sge, self.left, column + self.packed.plan.lanes);
        b.either(
            is_whole,
            |b| values().for_each(|(row, value)| b.write(value, row, offset)),
            |b| {
                let (exists, mask) =
                    (b.cmp_imm(IntPredicate::Sgt, self.left, column), self.lanes(b, column).mask);
                b.if_then(exists, |b| {
                    for (row, value) in values() {
                        b.store_lanes(value, row, &[offset], mask);
                    }
                });
            },
        );
    }

    fn write_spill(&self, b: &mut Builder, spill: Value, values: &[Value]) {
        for ((row, column), &value) in self.cells().into_iter().zip(values) {
            let offset = self.spill_offset(b, row, column);
            b.write(value, spill, offset);
        }
    }

    /// Gives `copy` the pointer and offset of each element, in the output and in the spill area.
    fn copy_columns(
        &self,
        b: &mut Builder,
        spill: Value,
        copy: impl Fn(&mut Builder, [Value; 2], [Value; 2]),
    ) {
        let count = b.min_imm(self.left, self.packed.width());
        let range = b.up_to(count, 1);
        b.each(range, |b, column| {
            let offset = b.advance(self.offset, column, self.stride);
            for (row, &output) in self.rows.iter().enumerate().rev() {
                let start = self.spill_offset(b, row, 0);
                let place = b.add(start, column);
                copy(b, [output, offset], [spill, place]);
            }
        });
    }
}
