//! Loads and stores a tile of sums, which may reach past the output's last column.

use super::Packed;
use crate::passes::schedule::contraction::kernel::emit::Emit;
use crate::passes::schedule::contraction::problem::OUT;
use crate::prelude::*;
use crate::target::CACHE_LINE;

/// The elements of the output under one tile.
pub(super) struct Output<'a> {
    kernel: &'a Packed<'a>,
    rows: &'a [Value],
    /// Of the first column, and from one to the next.
    offset: Value,
    stride: Value,
    /// How many columns the block has from here on.
    left: Value,
    /// Room for a tile, unless masks do for every tile that is not whole.
    spill: Option<Value>,
}

impl<'a> Output<'a> {
    pub fn new(
        b: &mut Builder,
        kernel: &'a Packed<'a>,
        rows: &'a [Value],
        offset: Value,
        left: Value,
    ) -> Self {
        let along = kernel.columns[kernel.columns.len() - 1];
        let masks =
            along.is_unit(b, OUT) && kernel.plan.simd.can_mask(b, kernel.problem.pointers[OUT]);
        let size = b.index(kernel.plan.tile.rows * kernel.width());
        let spill = (!masks).then(|| b.scratch(size, &kernel.problem.product.ty));
        Self { kernel, rows, offset, stride: along.strides[OUT], left, spill }
    }

    /// The next tile starts with these loads, so it would wait for them. This one is `column`
    /// columns into its strip, and the next strip lies `below` elements on.
    pub fn prefetch_next(&self, b: &mut Builder, column: Value, below: Value) {
        let (width, per_line) = (self.kernel.width(), CACHE_LINE / b.element_bytes(self.rows[0]));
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
        let columns = (0..self.kernel.width()).step_by(self.kernel.plan.simd.lanes as usize);
        (0..self.rows.len())
            .flat_map(|row| columns.clone().map(move |column| (row, column)))
            .collect()
    }

    pub fn filled(&self, b: &mut Builder, fill: Value) -> Values {
        smallvec![b.splat(fill, self.kernel.plan.simd.lanes); self.cells().len()]
    }

    fn is_whole(&self, b: &mut Builder) -> Value {
        let is_wide = b.cmp_imm(IntPredicate::Sge, self.left, self.kernel.width());
        let is_dense = b.cmp_imm(IntPredicate::Eq, self.stride, 1);
        b.and(is_wide, is_dense)
    }

    fn mask(&self, b: &mut Builder, column: i64) -> Value {
        let (column, count) = (b.index(column), b.min_imm(self.left, self.kernel.width()));
        b.lane_mask(column, count, &self.kernel.problem.product.ty, self.kernel.plan.simd.lanes)
    }

    fn spill_offset(&self, b: &mut Builder, row: usize, column: i64) -> Value {
        b.index(row as i64 * self.kernel.width() + column)
    }

    pub fn load(&self, b: &mut Builder) -> Values {
        let (lanes, is_whole) = (self.kernel.plan.simd.lanes, self.is_whole(b));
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
                    let mask = self.mask(b, column);
                    b.read_masked(self.rows[row], offset, mask)
                });
            };
            let zero = b.number(0.0, &self.kernel.problem.product.ty);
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

    /// The rows go last to first, since a short tile leaves stale sums in those that it repeats.
    pub fn store(&self, b: &mut Builder, sums: &[Value]) {
        let cells: Vec<_> = self.cells().into_iter().zip(sums.iter().copied()).rev().collect();
        let Some(spill) = self.spill else {
            let columns = (0..self.kernel.width()).step_by(self.kernel.plan.simd.lanes as usize);
            return columns.for_each(|column| self.store_column(b, &cells, column));
        };
        let whole = |b: &mut Builder| {
            for &((row, column), sum) in &cells {
                let offset = b.add_imm(self.offset, column);
                b.write(sum, self.rows[row], offset);
            }
        };
        let is_whole = self.is_whole(b);
        b.either(is_whole, whole, |b| {
            self.write_spill(b, spill, sums);
            self.copy_columns(b, spill, |b, [output, at], [spill, from]| {
                let element = b.read(spill, from, 1);
                b.write(element, output, at);
            });
        });
    }

    /// Stores one register of each row. Some CPUs are slow at masked stores, so only one needs them.
    fn store_column(&self, b: &mut Builder, cells: &[((usize, i64), Value)], column: i64) {
        let sums = || {
            cells.iter().filter(|it| it.0.1 == column).map(|&((row, _), sum)| (self.rows[row], sum))
        };
        let offset = b.add_imm(self.offset, column);
        let is_whole =
            b.cmp_imm(IntPredicate::Sge, self.left, column + self.kernel.plan.simd.lanes);
        b.either(
            is_whole,
            |b| sums().for_each(|(row, sum)| b.write(sum, row, offset)),
            |b| {
                let (exists, mask) =
                    (b.cmp_imm(IntPredicate::Sgt, self.left, column), self.mask(b, column));
                b.if_then(exists, |b| {
                    for (row, sum) in sums() {
                        b.build(
                            NewOp::new(Vector::MaskedStore).operands(&[row, offset, mask, sum]),
                        );
                    }
                });
            },
        );
    }

    fn write_spill(&self, b: &mut Builder, spill: Value, sums: &[Value]) {
        for ((row, column), &sum) in self.cells().into_iter().zip(sums) {
            let offset = self.spill_offset(b, row, column);
            b.write(sum, spill, offset);
        }
    }

    /// Gives `copy` the pointer and offset of each element, in the output and in the spill area.
    fn copy_columns(
        &self,
        b: &mut Builder,
        spill: Value,
        copy: impl Fn(&mut Builder, [Value; 2], [Value; 2]),
    ) {
        let count = b.min_imm(self.left, self.kernel.width());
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
