//! The rows of `A` that one tile needs, as words.

use super::Packed;
use super::blocking::DEPTH;
use crate::passes::schedule::contraction::kernel::emit::Emit;
use crate::passes::schedule::contraction::kernel::walk::Offsets;
use crate::passes::schedule::contraction::problem::A;
use crate::prelude::*;
use crate::target::CACHE_LINE;

/// Words from one copied row to the next. A power of two would put them all in one cache set.
const PITCH: i64 = DEPTH + 16;

/// A pointer for each row of the tile, and where each word lies from there.
#[derive(Clone)]
pub(super) struct Strip {
    pub rows: Vec<Value>,
    pub offsets: Offsets,
}

impl Strip {
    /// The strip that the tile reads, given the one in `A`, which has `terms` in each row.
    pub fn prepare(&self, b: &mut Builder, kernel: &Packed, terms: Value) -> Self {
        let Packed { plan, problem, .. } = kernel;
        // Each term of such a strip has a cache line of its own, and they may all compete for one set.
        let is_transposed = kernel.rows.last().is_some_and(|it| it.is_unit(b, A))
            && !problem.sums.iter().any(|it| it.is_unit(b, A));
        if problem.product.factors[A].is_empty() && !is_transposed {
            return self.clone();
        }
        let (lanes, group) = (plan.simd.lanes, plan.simd.group());
        let size = b.index(plan.tile.rows * PITCH);
        let memory = b.scratch(size, &problem.product.ty);
        let row = |row| {
            let start = b.index(row * PITCH);
            b.pointer(memory, start)
        };
        let copy =
            Self { rows: (0..plan.tile.rows).map(row).collect(), offsets: Offsets::even(b, 1) };

        let words = kernel.words(b, terms);
        if is_transposed {
            let range = b.up_to(words, 1);
            self.copy_singly(b, kernel, &copy, range, terms);
            return copy;
        }
        let range = b.up_to(words, lanes);
        b.each(range, |b, word| {
            let term = b.mul_imm(word, group);
            let is_dense = self.offsets.is_dense(b, term, lanes * group, terms);
            b.either(
                is_dense,
                |b| self.copy_registers(b, kernel, &copy, word, term),
                |b| {
                    let next = b.add_imm(word, lanes);
                    let range = [word, b.min(next, words), b.index(1)];
                    self.copy_singly(b, kernel, &copy, range, terms);
                },
            );
        });
        copy
    }

    /// How many terms of the next strip each of the panels in `columns` asks for. Rows are too short
    /// for the CPU to notice them in time, yet a burst of requests would stall it.
    pub fn prefetch_share(b: &mut Builder, kernel: &Packed, columns: Value, terms: Value) -> Value {
        let per_line = CACHE_LINE / b.element_bytes(kernel.problem.pointers[A]);
        let is_by_rows = kernel.problem.sums.last().is_some_and(|it| it.is_unit(b, A));
        let is_long = if is_by_rows {
            b.cmp_imm(IntPredicate::Sgt, terms, 4 * per_line)
        } else {
            b.bool(false)
        };
        let (covered, needed) = (b.mul_imm(columns, per_line), b.mul_imm(terms, kernel.width()));
        let one_will_do = b.cmp(IntPredicate::Sge, covered, needed);
        let [none, one, two] = [0, 1, 2].map(|lines| b.index(lines * per_line));
        let share = b.select(one_will_do, one, two);
        b.select(is_long, share, none)
    }

    /// Asks for the terms `first..end` of the strip that lies `below` elements on.
    pub fn prefetch(&self, b: &mut Builder, below: Value, first: Value, end: Value) {
        let range = [first, end, b.index(CACHE_LINE / b.element_bytes(self.rows[0]))];
        b.each(range, |b, term| {
            let offset = self.offsets.at(b, term);
            let offset = b.add(offset, below);
            self.rows.iter().for_each(|&row| b.prefetch(row, &[offset]));
        });
    }

    fn copy_registers(
        &self,
        b: &mut Builder,
        kernel: &Packed,
        copy: &Self,
        word: Value,
        term: Value,
    ) {
        let (simd, offset) = (kernel.plan.simd, self.offsets.at(b, term));
        for (&source, &target) in self.rows.iter().zip(&copy.rows) {
            let elements = b.read(source, offset, simd.lanes * simd.group());
            let factors = kernel.problem.product.factors[A].apply(b, elements);
            let words = simd.words_along(b, factors);
            b.write(words, target, word);
        }
    }

    /// Copies a range of words. The last is padded with zeros.
    fn copy_singly(
        &self,
        b: &mut Builder,
        kernel: &Packed,
        copy: &Self,
        range: [Value; 3],
        terms: Value,
    ) {
        let (simd, product) = (kernel.plan.simd, &kernel.problem.product);
        let zero = b.number(0.0, &product.ty);
        b.each(range, |b, word| {
            let first = b.mul_imm(word, simd.group());
            let member = |member| {
                let term = b.add_imm(first, member);
                let exists =
                    if member == 0 { b.bool(true) } else { b.cmp(IntPredicate::Slt, term, terms) };
                let term = b.select(exists, term, first);
                (exists, self.offsets.at(b, term))
            };
            let members: Vec<_> = (0..simd.group()).map(member).collect();
            for (&source, &target) in self.rows.iter().zip(&copy.rows) {
                let factor = |&(exists, offset): &(Value, Value)| {
                    let element = b.read(source, offset, 1);
                    let factor = product.factors[A].apply(b, element);
                    b.select(exists, factor, zero)
                };
                let group: Vec<_> = members.iter().map(factor).collect();
                let value = simd.words_across(b, &group);
                b.write(value, target, word);
            }
        });
    }
}
