//! Computes the column factor of a cache tile into panels, with zeros for the columns that the last
//! one lacks.

use super::sweep::Panels;
use super::{CacheTile, Packed};
use crate::build::{LONGEST_SHORT_STRIDE, Lanes, lanes_of};
use crate::machine::{CACHE_LINE, SHUFFLE_BYTES};
use crate::passes::schedule::structured::kernel::walk::{Offsets, Slice};
use crate::passes::schedule::structured::plan::{COLUMN, ROW};
use crate::prelude::*;

pub(super) fn pack(b: &mut Builder, packed: &Packed, tile: CacheTile, panels: Panels) {
    let (CacheTile { pointers, columns, terms, .. }, operands) = (tile, &packed.sources[COLUMN]);
    let offsets: Vec<_> =
        operands.iter().map(|&it| terms.offsets(b, it, packed.most_terms())).collect();
    let (words, width) = (packed.words(b, terms.count), b.index(packed.width()));
    let (end, along) = (b.add(columns.first, columns.count), columns.innermost());
    // Where rows lie in one piece, a few at a time are read from end to end.
    let is_by_rows =
        operands.iter().all(|&it| columns.is_even(it)) && along.moves_at_most(b, operands, 1);
    let band = if is_by_rows {
        (packed.machine.streams / packed.group()).max(1)
    } else {
        packed.most_terms()
    };
    let (bands, all_panels) = (b.up_to(words, band), b.up_to(columns.count, packed.width()));
    b.each(bands, |b, begin| {
        let next = b.add_imm(begin, band);
        let words = [begin, b.min(next, words)];
        b.each(all_panels, |b, column| {
            let (first, panel) = (b.add(columns.first, column), panels.at(b, column).start);
            let own = Slice::at_most(b, columns.axes, first, width, end);
            own.runs(b, Some(operands), |b, run| {
                let source = |(&operand, &terms): (&usize, &Offsets)| Source {
                    operand,
                    pointer: b.pointer(pointers[operand], run.offsets[operand]),
                    stride: along.strides[operand],
                    terms,
                };
                let sources = operands.iter().zip(&offsets).map(source).collect();
                let (place, length) = (run.place, run.length);
                Columns { packed, sources, terms: terms.count, panel, place, length }
                    .copy(b, words);
            });
        });
    });
    if packed.needs_sums(COLUMN) {
        b.each(all_panels, |b, column| {
            let panel = panels.at(b, column).start;
            add_correction(b, packed, panel, terms.count);
        });
    }
}

/// Writes the row after a panel's words: what the offset of the row factor adds to each column.
fn add_correction(b: &mut Builder, packed: &Packed, panel: Value, terms: Value) {
    let Some(dot) = packed.plan.dot else { return };
    let (lanes, words) = (packed.plan.lanes, packed.words(b, terms));
    let [row_offset, column_offset] =
        [ROW, COLUMN].map(|it| dot.offset(b, packed.problem, it, terms));
    let count = b.resize_int(terms, &Type::I32, true);
    let start = b.mul(count, column_offset);
    let starts: Values = smallvec![b.splat(start, lanes); packed.packing.tile.vectors as usize];
    let place = |b: &mut Builder, word, vector: i64| {
        let row = b.mul_imm(word, packed.width());
        b.add_imm(row, vector * lanes)
    };
    let range = b.up_to(words, 1);
    let sums = b.scheduled_loop(range, &starts, |b, word, sums| {
        let next = |(vector, &sum): (i64, &Value)| {
            let at = place(b, word, vector);
            let words = b.read(panel, at, lanes);
            dot.add_up(b, sum, COLUMN, words)
        };
        (0..).zip(sums).map(next).collect()
    });
    let factor = b.splat(row_offset, lanes);
    for (vector, sum) in (0..).zip(sums) {
        let (correction, at) = (b.mul(sum, factor), place(b, words, vector));
        b.write(correction, panel, at);
    }
}

/// An operand of the column factor.
#[derive(Clone, Copy)]
struct Source {
    operand: usize,
    pointer: Value,
    /// From one column to the next.
    stride: Value,
    terms: Offsets,
}

/// Evenly spaced columns of one panel.
#[derive(Clone)]
struct Columns<'k> {
    packed: &'k Packed<'k>,
    sources: Vec<Source>,
    terms: Value,
    panel: Value,
    /// The first column's number in the panel.
    place: Value,
    length: Value,
}

impl Columns<'_> {
    /// Computes the words `begin..end` of each column.
    fn copy(&self, b: &mut Builder, [begin, end]: [Value; 2]) {
        let range = [begin, end, b.index(1)];
        let is_whole = b.cmp_imm(IntPredicate::Eq, self.length, self.packed.width());
        let (are_near, near) = self.with_short_strides(b);
        let machine = self.packed.machine;
        let masks = self.sources.iter().all(|it| machine.can_mask(b.ty(it.pointer).element()));
        let by_rows = |b: &mut Builder| {
            let partly = if masks { Self::copy_masked } else { Self::copy_singly };
            b.either(is_whole, |b| near.copy_rows(b, range), |b| partly(&near, b, range));
        };
        b.either(are_near, by_rows, |b| {
            let (side, group) = (self.side(b), self.packed.group());
            let dense: Values = self.sources.iter().map(|it| it.terms.has_dense_runs(b)).collect();
            let are_dense = b.all(&dense);
            if b.constant_bool(are_dense) == Some(false) || side > self.packed.plan.lanes.min(4) {
                return self.copy_singly(b, range);
            }
            let squares = [begin, end, b.index(side)];
            b.each(squares, |b, word| {
                let term = b.mul_imm(word, group);
                let is_dense = |it: &Source| it.terms.is_dense(b, term, side * group, self.terms);
                let conditions: Values =
                    self.sources.iter().map(is_dense).chain([is_whole]).collect();
                let transposes = b.all(&conditions);
                let singly = |b: &mut Builder| {
                    let next = b.add_imm(word, side);
                    let range = [word, b.min(next, end), range[2]];
                    self.copy_singly(b, range);
                };
                b.either(transposes, |b| self.copy_transposed(b, word, term), singly);
            });
        });
    }

    /// These columns as they are if a vector load can fetch a row of them, and the test for that.
    fn with_short_strides(&self, b: &mut Builder) -> (Value, Self) {
        let (mut near, mut conditions) = (self.clone(), Values::new());
        for source in &mut near.sources {
            if !b
                .constant_int(source.stride)
                .is_some_and(|it| (0..=LONGEST_SHORT_STRIDE).contains(&it))
            {
                conditions.push(b.cmp_imm(IntPredicate::Eq, source.stride, 1));
                source.stride = b.index(1);
            }
        }
        (b.all(&conditions), near)
    }

    /// Words in the piece of a column that is transposed at a time.
    fn side(&self, module: &Module) -> i64 {
        SHUFFLE_BYTES / self.packed.word_bytes(module, COLUMN)
    }

    /// The factor in `width` lanes, given how to read them from each source.
    fn factor(
        &self,
        b: &mut Builder,
        width: i64,
        read: &dyn Fn(&mut Builder, &Source) -> Value,
    ) -> Value {
        self.packed.factor(b, COLUMN, width, &mut |b, operand| {
            let source = self.sources.iter().find(|it| it.operand == operand);
            read(b, source.expect("each operand of the factor is a source"))
        })
    }

    /// The words numbered `word` of `lanes` of columns, from the one numbered `first` on.
    fn words(&self, b: &mut Builder, word: Value, first: Value, lanes: Lanes) -> Value {
        self.packed.word_across(b, word, self.terms, &mut |b, term| {
            self.factor(b, lanes.width, &|b, source| {
                let offset = source.terms.at(b, term);
                let offset = b.advance(offset, first, source.stride);
                b.read_strided(source.pointer, offset, source.stride, lanes)
            })
        })
    }

    fn copy_rows(&self, b: &mut Builder, range: [Value; 3]) {
        let (width, zero) = (self.packed.width(), b.index(0));
        b.each(range, |b, word| {
            let (row, at) = (self.words(b, word, zero, Lanes::all(width)), b.mul_imm(word, width));
            b.write(row, self.panel, at);
        });
    }

    fn copy_masked(&self, b: &mut Builder, range: [Value; 3]) {
        let (width, back) = (self.packed.width(), b.mul_imm(self.place, -1));
        let [first, length] = [back, self.length].map(|it| {
            let narrow = b.resize_int(it, &Type::I32, true);
            b.splat(narrow, width)
        });
        let steps = b.steps(&Type::I32, width, 1);
        let numbers = b.add(first, steps);
        let mask = b.cmp(IntPredicate::Ult, numbers, length);
        let is_first = b.cmp_imm(IntPredicate::Eq, self.place, 0);
        b.each(range, |b, word| {
            let row = self.words(b, word, back, Lanes { width, mask: Some(mask) });
            let at = b.mul_imm(word, width);
            let zeros = |b: &mut Builder| smallvec![self.zeros(b)];
            let earlier = b.if_else(is_first, zeros, |b| smallvec![b.read(self.panel, at, width)]);
            let merged = b.select(mask, row, earlier[0]);
            b.write(merged, self.panel, at);
        });
    }

    fn zeros(&self, b: &mut Builder) -> Value {
        b.number(0.0, &lanes_of(b.ty(self.panel).element(), self.packed.width()))
    }

    fn copy_singly(&self, b: &mut Builder, range: [Value; 3]) {
        let (is_first, zeros) = (b.cmp_imm(IntPredicate::Eq, self.place, 0), self.zeros(b));
        b.each(range, |b, word| {
            let row = b.mul_imm(word, self.packed.width());
            b.if_then(is_first, |b| b.write(zeros, self.panel, row));
            let (start, columns) = (b.add(row, self.place), b.up_to(self.length, 1));
            b.each(columns, |b, column| {
                let (value, at) = (self.words(b, word, column, Lanes::ONE), b.add(start, column));
                b.write(value, self.panel, at);
            });
        });
    }

    /// Asks for the next panel's columns, whose runs are too short for the CPU to notice in time. A line
    /// lasts for several squares, so each asks for its share of the register that begins at `first`.
    fn prefetch_next_panel(&self, b: &mut Builder, word: Value, term: Value, first: Value) {
        const SQUARES: i64 = CACHE_LINE / SHUFFLE_BYTES;
        let (source, share) = (self.sources[0], (self.packed.plan.lanes / SQUARES).max(1));
        let side = b.index(self.side(b));
        let square = b.divide(Arith::DivUI, word, side);
        let turn = b.binary_imm(Arith::AndI, square, SQUARES - 1);
        let (skipped, offset) = (b.mul_imm(turn, share), source.terms.at(b, term));
        let start = b.add(first, skipped);
        for column in 0..share {
            let column = b.add_imm(start, self.packed.width() + column);
            let ahead = b.advance(offset, column, source.stride);
            b.prefetch_far(source.pointer, &[ahead]);
        }
    }

    /// Computes [`Self::side`] words of each column, whose terms lie side by side.
    fn copy_transposed(&self, b: &mut Builder, word: Value, term: Value) {
        let (packed, side) = (self.packed, self.side(b));
        let (lanes, along) = (packed.plan.lanes, Lanes::all(side * packed.group()));
        let width = b.index(packed.width());
        let range = b.up_to(width, lanes);
        b.each(range, |b, first| {
            self.prefetch_next_panel(b, word, term, first);
            let piece = |b: &mut Builder, column| {
                let column = b.add_imm(first, column);
                let factors = self.factor(b, along.width, &|b, source| {
                    let (offset, stride) = (source.terms.at(b, term), source.terms.dense_stride(b));
                    let offset = b.advance(offset, column, source.stride);
                    b.read_strided(source.pointer, offset, stride, along)
                });
                packed.words_along(b, factors)
            };
            let register = |column| {
                let pieces: Vec<_> =
                    (column..lanes).step_by(side as usize).map(|it| piece(b, it)).collect();
                b.concatenate(&pieces)
            };
            let registers = (0..side).map(register).collect();
            for (row, register) in (0..).zip(b.transpose_squares(registers, lanes)) {
                let word = b.add_imm(word, row);
                let at = b.advance(first, word, width);
                b.write(register, self.panel, at);
            }
        });
    }
}
