//! What strips and panels hold, with or without a dot instruction.

use super::Packed;
use crate::passes::schedule::structured::formula::Reader;
use crate::passes::schedule::structured::plan::{COLUMN, ROW};
use crate::prelude::*;

impl Packed<'_> {
    /// Factors in a word.
    pub(super) fn group(&self) -> i64 {
        self.plan.dot.map_or(1, |it| it.group())
    }

    pub(super) fn word_type(&self, module: &Module, side: usize) -> Type {
        self.plan.dot.map_or_else(|| module.ty(self.packing.factors[side]).clone(), |_| Type::I32)
    }

    pub(super) fn word_bytes(&self, module: &Module, side: usize) -> i64 {
        self.word_type(module, side).byte_size().unwrap_or(1) as i64
    }

    /// The operand whose elements are the words of a side, if there is one.
    pub(super) fn stored_operand(&self, module: &Module, side: usize) -> Option<usize> {
        self.problem
            .body
            .operand_at(module, self.packing.factors[side])
            .filter(|_| self.plan.dot.is_none())
    }

    /// How many words hold `terms`.
    pub(super) fn words(&self, b: &mut Builder, terms: Value) -> Value {
        let group = b.index(self.group());
        b.div_up(terms, group)
    }

    /// Whether the sum of a side's words is needed, as the other side's words are offset:
    /// `Σ (x + p) (y + q) = Σ x y + p Σ y + q Σ x + Σ p q`.
    pub(super) fn needs_sums(&self, side: usize) -> bool {
        self.plan.dot.is_some_and(|it| it.factors[ROW + COLUMN - side].is_offset())
    }

    /// The rows of a panel: its words, and then what its sums add to each column, if they are needed.
    pub(super) fn panel_rows(&self, b: &mut Builder, terms: Value) -> Value {
        let words = self.words(b, terms);
        b.add_imm(words, self.needs_sums(COLUMN).into())
    }

    /// The factor of a side in `width` lanes, as words hold it.
    pub(super) fn factor(
        &self,
        b: &mut Builder,
        side: usize,
        width: i64,
        read: &mut Reader,
    ) -> Value {
        match self.plan.dot {
            Some(dot) => dot.narrow(b, self.problem, side, width, read),
            None => self.problem.body.evaluate(b, self.packing.factors[side], width, &[], read),
        }
    }

    /// The words of a vector of factors that follow each other in the reduction.
    pub(super) fn words_along(&self, b: &mut Builder, factors: Value) -> Value {
        self.plan.dot.map_or(factors, |dot| dot.words_along(b, factors))
    }

    /// The word numbered `word` of `terms`, given the factor of any term that exists. The last word
    /// is padded with zeros.
    pub(super) fn word_across(
        &self,
        b: &mut Builder,
        word: Value,
        terms: Value,
        factor: &mut dyn FnMut(&mut Builder, Value) -> Value,
    ) -> Value {
        let Some(dot) = self.plan.dot else { return factor(b, word) };
        let first = b.mul_imm(word, dot.group());
        let member = |member| {
            let term = b.add_imm(first, member);
            let exists =
                if member == 0 { b.bool(true) } else { b.cmp(IntPredicate::Slt, term, terms) };
            let term = b.select(exists, term, first);
            let value = factor(b, term);
            let zero = b.int(0, &b.ty(value).clone());
            b.select(exists, value, zero)
        };
        let group: Values = (0..dot.group()).map(member).collect();
        dot.words_across(b, &group)
    }

    /// The next register of accumulators, from a word of the strip and a register of the panel.
    pub(super) fn accumulate(&self, b: &mut Builder, values: Value, [x, y]: [Value; 2]) -> Value {
        if let Some(dot) = self.plan.dot {
            let x = b.splat(x, self.plan.lanes);
            return dot.accumulate(b, values, [x, y]);
        }
        let (body, factors) = (&self.problem.body, self.packing.factors);
        let given =
            [(self.problem.accumulator(b), values), (factors[ROW], x), (factors[COLUMN], y)];
        let read = &mut |_: &mut Builder, _| unreachable!("the factors stand for all inputs");
        body.evaluate(b, body.result(b), self.plan.lanes, &given, read)
    }
}
