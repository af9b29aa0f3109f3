//! The rows of the row factor that one register tile needs, as words.

use super::Packed;
use crate::build::{Lanes, lanes_of};
use crate::machine::CACHE_LINE;
use crate::passes::schedule::structured::kernel::walk::Offsets;
use crate::passes::schedule::structured::plan::{COLUMN, ROW};
use crate::prelude::*;

/// A pointer for each row of the tile, and where each term or word lies from there.
#[derive(Clone)]
pub(super) struct Strip {
    pub rows: Vec<Value>,
    pub offsets: Offsets,
}

/// The strips of the row factor's operands, which have `terms` in each row.
pub(super) struct Sources<'k> {
    pub packed: &'k Packed<'k>,
    pub strips: Vec<Strip>,
    pub terms: Value,
}

impl Sources<'_> {
    /// The strip that the tile reads.
    pub fn words(&self, b: &mut Builder) -> Strip {
        let (packed, operands) = (self.packed, &self.packed.sources[ROW]);
        // Each term of such a strip has a cache line of its own, and they may all compete for one set.
        let is_transposed = operands.iter().any(|&it| {
            packed.rows.last().is_some_and(|axis| axis.is_unit(b, it))
                && !packed
                    .problem
                    .space
                    .reduction
                    .iter()
                    .any(|axis| axis.moves_at_most(b, &[it], 1))
        });
        if packed.stored_operand(b, ROW).is_some() && !is_transposed {
            return self.strips[0].clone();
        }
        // A pitch that is a power of two would put all rows in one cache set.
        let pitch = packed.packing.depth + CACHE_LINE / packed.word_bytes(b, ROW);
        let size = b.index(packed.height() * pitch);
        let memory = b.scratch(size, &packed.word_type(b, ROW));
        let row = |row| {
            let start = b.index(row * pitch);
            b.pointer(memory, start)
        };
        let copy =
            Strip { rows: (0..packed.height()).map(row).collect(), offsets: Offsets::even(b, 1) };

        let (lanes, group, words) =
            (packed.plan.lanes, packed.group(), packed.words(b, self.terms));
        if is_transposed {
            let range = b.up_to(words, 1);
            self.copy_singly(b, &copy, range);
            return copy;
        }
        let range = b.up_to(words, lanes);
        b.each(range, |b, word| {
            let term = b.mul_imm(word, group);
            let is_dense = |it: &Strip| it.offsets.is_dense(b, term, lanes * group, self.terms);
            let conditions: Values = self.strips.iter().map(is_dense).collect();
            let are_dense = b.all(&conditions);
            let singly = |b: &mut Builder| {
                let next = b.add_imm(word, lanes);
                let range = [word, b.min(next, words), b.index(1)];
                self.copy_singly(b, &copy, range);
            };
            b.either(are_dense, |b| self.copy_registers(b, &copy, word, term), singly);
        });
        copy
    }

    /// The factor of a row in `lanes` of terms, from `term` on. More than one must be a dense run.
    fn factor(&self, b: &mut Builder, row: usize, term: Value, lanes: Lanes) -> Value {
        self.packed.factor(b, ROW, lanes.width, &mut |b, operand| {
            let at = self.packed.sources[ROW].iter().position(|&it| it == operand);
            let Strip { rows, offsets } = &self.strips[at.expect("it is a source of the factor")];
            let (offset, stride) = (offsets.at(b, term), offsets.dense_stride(b));
            b.read_strided(rows[row], offset, stride, lanes)
        })
    }

    fn copy_registers(&self, b: &mut Builder, copy: &Strip, word: Value, term: Value) {
        let lanes = Lanes::all(self.packed.plan.lanes * self.packed.group());
        for (row, &target) in copy.rows.iter().enumerate() {
            let factors = self.factor(b, row, term, lanes);
            let words = self.packed.words_along(b, factors);
            b.write(words, target, word);
        }
    }

    fn copy_singly(&self, b: &mut Builder, copy: &Strip, range: [Value; 3]) {
        b.each(range, |b, word| {
            for (row, &target) in copy.rows.iter().enumerate() {
                let factor = &mut |b: &mut Builder, term| self.factor(b, row, term, Lanes::ONE);
                let value = self.packed.word_across(b, word, self.terms, factor);
                b.write(value, target, word);
            }
        });
    }

    /// What the offset of the column factor adds to each row of the strip `words`, if it has one.
    pub fn corrections(&self, b: &mut Builder, words: &Strip) -> Option<Values> {
        let packed = self.packed;
        let dot = packed.plan.dot.filter(|_| packed.needs_sums(ROW))?;
        let (lanes, count) = (packed.plan.lanes, packed.words(b, self.terms));
        let zeros: Values = smallvec![b.int(0, &lanes_of(&Type::I32, lanes)); words.rows.len()];
        let range = b.up_to(count, lanes);
        let sums = b.scheduled_loop(range, &zeros, |b, word, sums| {
            let left = b.sub(count, word);
            let lanes = b.first_lanes(left, lanes, &Type::I32);
            let next = |(&row, &sum): (&Value, &Value)| {
                let words = b.load_lanes(row, &[word], lanes);
                dot.add_up(b, sum, ROW, words)
            };
            words.rows.iter().zip(sums).map(next).collect()
        });
        let all = b.concatenate(&sums);
        let totals = packed.problem.combiner?.fold(b, all, sums.len() as i64, 1);
        let offset = dot.offset(b, packed.problem, COLUMN, self.terms);
        let correction = |row| {
            let total = b.lane(totals, row);
            b.mul(total, offset)
        };
        Some((0..sums.len() as i64).map(correction).collect())
    }

    /// How many terms of the next strip each of the panels in `columns` asks for. Rows are too short
    /// for the CPU to notice them in time, yet a burst of requests would stall it.
    pub fn prefetch_share(&self, b: &mut Builder, columns: Value) -> Value {
        let (packed, operand) = (self.packed, self.packed.sources[ROW][0]);
        let per_line = CACHE_LINE / b.element_bytes(self.strips[0].rows[0]);
        let is_long = match packed.problem.space.reduction.last() {
            Some(axis) if axis.is_unit(b, operand) => {
                b.cmp_imm(IntPredicate::Sgt, self.terms, 4 * per_line)
            }
            _ => b.bool(false),
        };
        let (covered, needed) =
            (b.mul_imm(columns, per_line), b.mul_imm(self.terms, packed.width()));
        let one_will_do = b.cmp(IntPredicate::Sge, covered, needed);
        let [none, one, two] = [0, 1, 2].map(|lines| b.index(lines * per_line));
        let share = b.select(one_will_do, one, two);
        b.select(is_long, share, none)
    }

    /// Asks for the terms `first..end` of the first operand's strip that lies `below` elements on.
    pub fn prefetch(&self, b: &mut Builder, below: Value, first: Value, end: Value) {
        let Strip { rows, offsets } = &self.strips[0];
        let range = [first, end, b.index(CACHE_LINE / b.element_bytes(rows[0]))];
        let each_line = b.for_op(range, &[], |b, term, _| {
            let offset = offsets.at(b, term);
            let offset = b.add(offset, below);
            rows.iter().for_each(|&row| b.prefetch(row, &[offset]));
            Values::new()
        });
        b[each_line].facts.add(Fact::Scheduled);
        b[each_line].facts.add(Fact::StrengthReduced);
    }
}
