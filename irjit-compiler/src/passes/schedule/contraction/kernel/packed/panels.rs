//! Copies a block of `B` into panels of words, with zeros for the columns that the last one lacks.

use super::sweep::Panels;
use super::{Block, Packed, stretch};
use crate::passes::schedule::contraction::kernel::direct::STREAMS;
use crate::passes::schedule::contraction::kernel::emit::{Emit, lanes_of};
use crate::passes::schedule::contraction::kernel::walk::Offsets;
use crate::passes::schedule::contraction::problem::{B, OUT};
use crate::prelude::*;

/// The bytes within which a CPU shuffles cheaply.
const SHUFFLE_BYTES: i64 = 16;

pub(super) fn pack(b: &mut Builder, kernel: &Packed, block: Block, panels: Panels) {
    let Block { pointers, columns, terms, .. } = block;
    let offsets = terms.offsets(b, B, kernel.most_terms());
    let (words, width) = (kernel.words(b, terms.count), b.index(kernel.width()));
    let end = b.add(columns.first, columns.count);
    // Where rows lie in one piece, a few at a time are read from end to end.
    let is_by_rows = columns.loops.len() == 1 && columns.innermost().is_unit(b, B);
    let band = if is_by_rows { STREAMS } else { kernel.most_terms() };
    let bands = b.up_to(words, band);
    b.each(bands, |b, begin| {
        let next = b.add_imm(begin, band);
        let words = [begin, b.min(next, words)];
        let range = b.up_to(columns.count, kernel.width());
        b.each(range, |b, column| {
            let (first, place) =
                (b.add(columns.first, column), b.mul(column, panels.column_stride));
            let panel = b.pointer(panels.start, place);
            stretch(b, columns.loops, first, width, end).runs(b, |b, place, length, start| {
                let (source, stride) =
                    (b.pointer(pointers[B], start[B]), columns.innermost().strides[B]);
                Run { kernel, source, stride, offsets, terms: terms.count, panel, place, length }
                    .copy(b, words);
            });
        });
    });
}

/// Evenly spaced columns of one panel.
struct Run<'k> {
    kernel: &'k Packed<'k>,
    source: Value,
    /// From one column to the next.
    stride: Value,
    /// Of each term.
    offsets: Offsets,
    terms: Value,
    panel: Value,
    /// The first column's number in the panel.
    place: Value,
    length: Value,
}

impl Run<'_> {
    /// Copies the words `begin..end` of each column.
    fn copy(&self, b: &mut Builder, [begin, end]: [Value; 2]) {
        let range = [begin, end, b.index(1)];
        let is_whole = b.cmp_imm(IntPredicate::Eq, self.length, self.kernel.width());
        let is_dense = b.cmp_imm(IntPredicate::Eq, self.stride, 1);
        let dense = |b: &mut Builder| {
            b.either(
                is_whole,
                |b| self.copy_rows(b, range),
                |b| match self.kernel.plan.simd.can_mask(b, self.source) {
                    true => self.copy_masked(b, range),
                    false => self.copy_singly(b, range),
                },
            );
        };
        b.either(is_dense, dense, |b| {
            let (side, is_unit) =
                (self.side(b), b.cmp_imm(IntPredicate::Eq, self.offsets.stride, 1));
            if b.constant(is_unit).and_then(Attr::as_bool) == Some(false) || side > 4 {
                return self.copy_singly(b, range);
            }
            let (squares, group) = ([begin, end, b.index(side)], self.kernel.plan.simd.group());
            b.each(squares, |b, word| {
                let term = b.mul_imm(word, group);
                let is_dense = self.offsets.is_dense(b, term, side * group, self.terms);
                let transposes = b.and(is_whole, is_dense);
                b.either(
                    transposes,
                    |b| self.copy_transposed(b, word, term),
                    |b| {
                        let next = b.add_imm(word, side);
                        let range = [word, b.min(next, end), range[2]];
                        self.copy_singly(b, range);
                    },
                );
            });
        });
    }

    /// Words in the piece of a column that is transposed at a time.
    fn side(&self, b: &Builder) -> i64 {
        SHUFFLE_BYTES / b.element_bytes(self.kernel.problem.pointers[OUT])
    }

    /// The words numbered `word` of the elements that `read` finds at a term's offset.
    fn words(
        &self,
        b: &mut Builder,
        word: Value,
        read: impl Fn(&mut Builder, Value) -> Value,
    ) -> Value {
        let Packed { plan, problem, .. } = self.kernel;
        let (first, last) = (b.mul_imm(word, plan.simd.group()), b.add_imm(self.terms, -1));
        let factor = |member| {
            // Past the last term any will do, as the strip has zeros there.
            let term = b.add_imm(first, member);
            let term = if member == 0 { term } else { b.min(term, last) };
            let offset = self.offsets.at(b, term);
            let elements = read(b, offset);
            problem.product.factors[B].apply(b, elements)
        };
        let group: Vec<_> = (0..plan.simd.group()).map(factor).collect();
        plan.simd.words_across(b, &group)
    }

    fn copy_rows(&self, b: &mut Builder, range: [Value; 3]) {
        let width = self.kernel.width();
        b.each(range, |b, word| {
            let row = self.words(b, word, |b, offset| b.read(self.source, offset, width));
            let at = b.mul_imm(word, width);
            b.write(row, self.panel, at);
        });
    }

    fn copy_masked(&self, b: &mut Builder, range: [Value; 3]) {
        let (width, element) = (self.kernel.width(), b.ty(self.source).element().clone());
        let back = b.mul_imm(self.place, -1);
        let mask = b.lane_mask(back, self.length, &element, width);
        let (source, is_first) =
            (b.pointer(self.source, back), b.cmp_imm(IntPredicate::Eq, self.place, 0));
        b.each(range, |b, word| {
            let row = self.words(b, word, |b, offset| b.read_masked(source, offset, mask));
            let at = b.mul_imm(word, width);
            let zeros = |b: &mut Builder| smallvec![self.zeros(b)];
            let earlier = b.if_else(is_first, zeros, |b| smallvec![b.read(self.panel, at, width)]);
            let merged = b.select(mask, row, earlier[0]);
            b.write(merged, self.panel, at);
        });
    }

    fn zeros(&self, b: &mut Builder) -> Value {
        b.number(0.0, &lanes_of(&self.kernel.problem.product.ty, self.kernel.width()))
    }

    fn copy_singly(&self, b: &mut Builder, range: [Value; 3]) {
        let (is_first, zeros) = (b.cmp_imm(IntPredicate::Eq, self.place, 0), self.zeros(b));
        b.each(range, |b, word| {
            let row = b.mul_imm(word, self.kernel.width());
            b.if_then(is_first, |b| b.write(zeros, self.panel, row));
            let (start, columns) = (b.add(row, self.place), b.up_to(self.length, 1));
            b.each(columns, |b, column| {
                let value = self.words(b, word, |b, offset| {
                    let offset = b.advance(offset, column, self.stride);
                    b.read(self.source, offset, 1)
                });
                let at = b.add(start, column);
                b.write(value, self.panel, at);
            });
        });
    }

    /// Copies [`Self::side`] words of each column, whose terms lie side by side.
    fn copy_transposed(&self, b: &mut Builder, word: Value, term: Value) {
        let Packed { plan, problem, .. } = self.kernel;
        let (side, lanes, offset) = (self.side(b), plan.simd.lanes, self.offsets.at(b, term));
        let range = b.index(self.kernel.width());
        let range = b.up_to(range, lanes);
        b.each(range, |b, first| {
            let start = b.advance(offset, first, self.stride);
            let piece = |b: &mut Builder, column| {
                let column = b.index(column);
                let offset = b.advance(start, column, self.stride);
                let elements = b.read(self.source, offset, side * plan.simd.group());
                let factors = problem.product.factors[B].apply(b, elements);
                plan.simd.words_along(b, factors)
            };
            let register = |column| {
                let pieces: Vec<_> =
                    (column..lanes).step_by(side as usize).map(|it| piece(b, it)).collect();
                b.concatenate(&pieces)
            };
            let registers = (0..side).map(register).collect();
            for (row, register) in (0..).zip(b.transpose_squares(registers, lanes)) {
                let (word, width) = (b.add_imm(word, row), b.index(self.kernel.width()));
                let at = b.advance(first, word, width);
                b.write(register, self.panel, at);
            }
        });
    }
}
