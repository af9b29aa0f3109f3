//! The inner loops: each strip of a block against each of its panels.
//!
//! A strip that lacks rows repeats its last, so the lower edge needs no code of its own.

use super::strip::Strip;
use super::{Block, Packed};
use crate::passes::contraction::kernel::emit::Emit;
use crate::passes::contraction::kernel::outline::{Function, Param};
use crate::passes::contraction::kernel::walk::Stretch;
use crate::passes::contraction::problem::{A, B, OUT, Problem};
use crate::passes::prelude::*;

/// The rows of the tile for a block's last strips. Fewer would only wait for their additions.
const SHORT: i64 = 4;

/// Words of `B`, side by side within each panel's row.
#[derive(Clone, Copy)]
pub(super) struct Panels {
    pub start: Value,
    pub term_stride: Value,
    /// A panel begins this many words on for each column before it.
    pub column_stride: Value,
}

/// The loops as a function, so that packed panels and those that lie in `B` share them.
pub(super) struct Sweep(Function);

impl Sweep {
    pub fn define(b: &mut Builder, kernel: &Packed) -> Self {
        let mut problem = kernel.problem.clone();
        problem.pointers[B] = problem.pointers[OUT];
        let params = problem.values().into_iter().map(|it| Param::of(b, it, |_| true));
        let params = [vec![Param::Passed(Type::Index); 8], params.collect()].concat();
        Self(Function::define(b, params, |b, args| {
            let (numbers, values) = args.split_at(8);
            let problem = problem.with_values(values.to_vec());
            let kernel = Packed::new(b, kernel.plan, &problem);
            let stretch =
                |loops, at: usize| Stretch { loops, first: numbers[at], count: numbers[at + 1] };
            let block = Block {
                pointers: problem.pointers,
                rows: stretch(&kernel.rows, 0),
                columns: stretch(&kernel.columns, 2),
                terms: stretch(&problem.sums, 4),
            };
            let panels = Panels {
                start: problem.pointers[B],
                term_stride: numbers[6],
                column_stride: numbers[7],
            };
            strips(b, &kernel, block, panels);
        }))
    }

    pub fn call(&self, b: &mut Builder, kernel: &Packed, block: Block, panels: Panels) {
        let pointers = [block.pointers[A], panels.start, block.pointers[OUT]];
        let mut args =
            [block.rows, block.columns, block.terms].map(|it| [it.first, it.count]).concat();
        args.extend([panels.term_stride, panels.column_stride]);
        args.extend(Problem { pointers, ..kernel.problem.clone() }.values());
        self.0.call(b, &args);
    }
}

fn strips(b: &mut Builder, kernel: &Packed, block: Block, panels: Panels) {
    let Block { pointers, rows, columns, terms } = block;
    let height = kernel.plan.tile.rows;
    let offsets = terms.offsets(b, A, kernel.most_terms());
    let (words, is_first) =
        (kernel.words(b, terms.count), b.cmp_imm(IntPredicate::Eq, terms.first, 0));
    let stride = columns.innermost().strides[OUT];
    let (end, range) = (b.add(rows.first, rows.count), b.up_to(rows.count, height));
    b.fold(range, &[rows.first], |b, _, first| {
        let left = b.sub(end, first[0]);
        // Two short strips beat a tall and a short one.
        let is_tall = b.cmp_imm(IntPredicate::Sgt, left, SHORT);
        let beyond = b.add_imm(left, -height - 1);
        let splits = b.cmp_imm(IntPredicate::Uge, beyond, (2 * SHORT - height).max(0));
        let is_tall = b.and(is_tall, splits);
        let (tall, short) = (b.index(height), b.index(SHORT));
        let most = b.select(is_tall, tall, short);
        let strip = Stretch { first: first[0], count: b.min(left, most), ..rows };
        let [sources, outputs] =
            [A, OUT].map(|it| row_pointers(b, strip, pointers[it], it, height));
        let factors = Strip { rows: sources, offsets }.prepare(b, kernel, terms.count);

        let range = b.up_to(columns.count, kernel.width());
        b.each(range, |b, column| {
            let (number, place) =
                (b.add(columns.first, column), b.mul(column, panels.column_stride));
            let (offset, left) = (b.mul(number, stride), b.sub(columns.count, column));
            let output = Output {
                kernel,
                rows: &outputs,
                offset,
                stride,
                left,
                spill: spill_area(b, kernel),
            };
            let sums = match kernel.problem.fill {
                Some(fill) => b.if_else(is_first, |b| output.filled(b, fill), |b| output.load(b)),
                None => output.load(b),
            };
            let panel = Panels { start: b.pointer(panels.start, place), ..panels };
            let run =
                |b: &mut Builder, rows| multiply(b, kernel, &factors, panel, words, &sums, rows);
            let sums = b.if_else(is_tall, |b| run(b, height), |b| run(b, SHORT));
            output.store(b, &sums);
        });
        smallvec![b.add(strip.first, strip.count)]
    });
}

fn row_pointers(
    b: &mut Builder,
    strip: Stretch,
    pointer: Value,
    operand: usize,
    height: i64,
) -> Vec<Value> {
    let (offsets, last) = (strip.offsets(b, operand, height), b.add_imm(strip.count, -1));
    let row = |row| {
        let row = if row == 0 { b.index(0) } else { b.min_imm(last, row) };
        let offset = offsets.at(b, row);
        b.pointer(pointer, offset)
    };
    (0..height).map(row).collect()
}

/// Adds the products of a strip and a panel to the first `rows` rows of `sums`.
fn multiply(
    b: &mut Builder,
    kernel: &Packed,
    strip: &Strip,
    panel: Panels,
    words: Value,
    sums: &[Value],
    rows: i64,
) -> Values {
    let (simd, vectors) = (kernel.plan.simd, kernel.plan.tile.vectors);
    let (active, idle) = sums.split_at((rows * vectors) as usize);
    let range = b.up_to(words, 1);
    let mut sums = b.fold(range, active, |b, word, sums| {
        let (row, offset) = (b.mul(word, panel.term_stride), strip.offsets.at(b, word));
        let row = b.pointer(panel.start, row);
        let register = |vector| {
            let column = b.index(vector * simd.lanes);
            b.read(row, column, simd.lanes)
        };
        let columns: Vec<_> = (0..vectors).map(register).collect();
        let mut next = Values::new();
        for (&row, sums) in strip.rows.iter().zip(sums.chunks(columns.len())) {
            let word = b.read(row, offset, 1);
            let x = b.splat(word, simd.lanes);
            let pairs = sums.iter().zip(&columns);
            next.extend(
                pairs.map(|(&sum, &y)| simd.accumulate(b, &kernel.problem.product, sum, [x, y])),
            );
        }
        next
    });
    sums.extend_from_slice(idle);
    sums
}

/// Room for a tile, unless masks do for every tile that is not whole.
fn spill_area(b: &mut Builder, kernel: &Packed) -> Option<Value> {
    let is_dense = kernel.columns.last().is_some_and(|it| it.is_unit(b, OUT));
    let masks = is_dense && kernel.plan.simd.can_mask(b, kernel.problem.pointers[OUT]);
    let size = b.index(kernel.plan.tile.rows * kernel.width());
    (!masks).then(|| b.scratch(size, &kernel.problem.product.ty))
}

/// The elements of the output under one tile.
struct Output<'a> {
    kernel: &'a Packed<'a>,
    rows: &'a [Value],
    /// Of the first column, and from one to the next.
    offset: Value,
    stride: Value,
    /// How many columns the block has from here on.
    left: Value,
    spill: Option<Value>,
}

impl Output<'_> {
    /// The row and the first column of each register.
    fn cells(&self) -> Vec<(usize, i64)> {
        let columns = (0..self.kernel.width()).step_by(self.kernel.plan.simd.lanes as usize);
        (0..self.rows.len())
            .flat_map(|row| columns.clone().map(move |column| (row, column)))
            .collect()
    }

    fn filled(&self, b: &mut Builder, fill: Value) -> Values {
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

    fn load(&self, b: &mut Builder) -> Values {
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
    fn store(&self, b: &mut Builder, sums: &[Value]) {
        let is_whole = self.is_whole(b);
        let all = |b: &mut Builder, masked: bool| {
            for ((row, column), &sum) in self.cells().into_iter().zip(sums).rev() {
                let offset = b.add_imm(self.offset, column);
                if masked {
                    let operands = [self.rows[row], offset, self.mask(b, column), sum];
                    b.build(NewOp::new(Vector::MaskedStore).operands(&operands));
                } else {
                    b.write(sum, self.rows[row], offset);
                }
            }
        };
        b.either(
            is_whole,
            |b| all(b, false),
            |b| {
                let Some(spill) = self.spill else { return all(b, true) };
                self.write_spill(b, spill, sums);
                self.copy_columns(b, spill, |b, [output, at], [spill, from]| {
                    let element = b.read(spill, from, 1);
                    b.write(element, output, at);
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
