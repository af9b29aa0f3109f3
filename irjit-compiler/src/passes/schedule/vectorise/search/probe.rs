//! Tests whether a run of a search's iterations is quiet.
//!
//! A probe looks beyond where the loop would stop, and therefore tests that all that it loads is in
//! bounds, whatever has been proved of the loop.

use super::{Motion, Search};
use crate::build::Lanes;
use crate::passes::schedule::vectorise::Widener;
use crate::passes::schedule::vectorise::exits::Exits;
use crate::prelude::*;

/// Builds one probe. Both sides of each conditional run in all lanes.
pub(super) struct Probe<'a> {
    search: &'a Search,
    exits: &'a mut Exits,
    lanes: Widener<'a>,
    /// For each value that steps, what it is in the first lane and in the last.
    ends: FxHashMap<Value, [Value; 2]>,
}

impl<'a> Probe<'a> {
    /// Leaves unless `width` iterations from `state` on are quiet. Gives the state after them.
    pub fn run(
        b: &mut Builder,
        search: &'a Search,
        exits: &'a mut Exits,
        state: &[Value],
        width: i64,
    ) -> Values {
        let mut this =
            Self { search, exits, lanes: Widener::new(width), ends: FxHashMap::default() };
        let mut after = Values::from(state);
        for (&arg, value) in search.args.iter().zip(&mut after) {
            this.define(b, arg, *value);
            if let Motion::Steps(step) = search.motion(arg) {
                *value = b.add_imm(*value, step * width);
            }
        }
        let all = b.int(1, &this.lanes.ty(&Type::I1));
        let mut quiet = all;
        for block in b.blocks(search.op).collect::<Vec<_>>() {
            for (arg, passed) in search.passed_to(b, block) {
                this.alias(b, arg, passed);
            }
            this.block(b, block, all);
            if let Some(end) = scf::Condition::cast(b, b.terminator(block)) {
                quiet = this.lanes.vector(b, end.condition);
            }
        }
        for (at, &arg) in search.args.iter().enumerate() {
            if let Some(next) = search.next(b, at) {
                let as_guessed = this.is_as_guessed(b, arg, next, &mut ValueMap::default());
                quiet = b.and(quiet, as_guessed);
            }
        }
        this.exits.unless(b, quiet);
        after
    }

    /// Lets `value` be `first` in the first lane.
    fn define(&mut self, b: &mut Builder, value: Value, first: Value) {
        let Motion::Steps(step) = self.search.motion(value) else {
            // It is the same in all lanes, even if it is a vector of the source's.
            self.lanes.scalars.insert(value, first);
            return;
        };
        let (width, ty) = (self.lanes.lanes.width, b.ty(first).clone());
        self.ends.insert(value, [first, b.add_imm(first, step * (width - 1))]);
        let (firsts, steps) = (b.splat(first, width), b.steps(&ty, width, step));
        self.lanes.vectors.insert(value, b.add(firsts, steps));
    }

    fn alias(&mut self, b: &mut Builder, value: Value, same: Value) {
        match self.search.motion(same) {
            Motion::Varies => _ = self.lanes.vectors.insert(value, self.lanes.vector(b, same)),
            _ => self.define(b, value, self.end(same, 0)),
        }
    }

    /// A value that does not vary, in the first lane or the last.
    fn end(&self, value: Value, which: usize) -> Value {
        self.ends.get(&value).map_or(self.lanes.scalar(value), |it| it[which])
    }

    /// The result of `op` in the first lane and in the last.
    fn at_ends(&self, b: &mut Builder, op: Op) -> [Value; 2] {
        [0, 1].map(|which| {
            let mut map = b[op].operands.iter().map(|&it| (it, self.end(it, which))).collect();
            let copy = b.copy(op, &mut map);
            b[copy].result()
        })
    }

    /// `reached` has the lanes in which the loop would run `block`.
    fn block(&mut self, b: &mut Builder, block: Block, reached: Value) {
        for id in b[block].ops.clone() {
            let steps = b[id].operands.iter().any(|it| self.ends.contains_key(it));
            let motion = b[id].results.first().map(|&it| self.search.motion(it));
            match (b[id].kind, motion) {
                (OpKind::Scf(Scf::Yield | Scf::Condition), _) => {}
                (OpKind::Scf(Scf::If), _) => self.branches(b, id, reached),
                (OpKind::MemRef(MemRef::Load), _) => self.load(b, id),
                (OpKind::Irjit(Irjit::Check), _) => {
                    let condition = irjit::Check::of(b, id).condition;
                    let mut passes = self.lanes.scalar(condition);
                    if self.lanes.varies(condition) {
                        let (holds, idle) = (self.lanes.vector(b, condition), b.not(reached));
                        passes = b.or(holds, idle);
                    }
                    self.exits.unless(b, passes);
                }
                (_, Some(Motion::Fixed)) if steps => self.compare(b, id),
                (_, Some(Motion::Steps(_))) => {
                    let ([first, last], result) = (self.at_ends(b, id), b[id].result());
                    self.define(b, result, first);
                    // A cast breaks the run where its input wraps.
                    let is_unbroken = b.cmp(IntPredicate::Eq, last, self.end(result, 1));
                    self.exits.unless(b, is_unbroken);
                }
                _ => self.lanes.ops(b, &[id]),
            }
        }
    }

    fn branches(&mut self, b: &mut Builder, op: Op, reached: Value) {
        let scf::If { condition, then_block, else_block } = scf::If::of(b, op);
        let taken = self.lanes.vector(b, condition);
        for (block, lanes) in [(Some(then_block), taken), (else_block, b.not(taken))] {
            let reached = b.and(reached, lanes);
            block.into_iter().for_each(|it| self.block(b, it, reached));
        }
        for result in b[op].results.clone() {
            let Some((_, sides)) = self.search.choice(b, result) else { continue };
            let [yes, no] = sides.map(|it| self.lanes.vector(b, it));
            let condition =
                if self.lanes.varies(condition) { taken } else { self.end(condition, 0) };
            self.lanes.vectors.insert(result, b.select(condition, yes, no));
        }
    }

    /// The least and the greatest of the values of a counter, unless it wraps.
    fn extremes(&self, counter: Value) -> [Value; 2] {
        let falls = matches!(self.search.motion(counter), Motion::Steps(..0));
        [falls, !falls].map(|it| self.end(counter, usize::from(it)))
    }

    /// Leaves unless a comparison of a counter with a bound is the same in all lanes.
    fn compare(&mut self, b: &mut Builder, op: Op) {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Ugt, Ult};
        let arith::CmpI { predicate, lhs, rhs } = arith::CmpI::of(b, op);
        let (counter, bound) = if self.ends.contains_key(&lhs) { (lhs, rhs) } else { (rhs, lhs) };
        let ([least, most], [first, last]) = (self.extremes(counter), self.at_ends(b, op));
        let is_uniform = if let Eq | Ne = predicate {
            let (distance, span) = (b.sub(self.end(bound, 0), least), b.sub(most, least));
            b.cmp(Ugt, distance, span)
        } else {
            let below = if let Slt | Sle | Sgt | Sge = predicate { Slt } else { Ult };
            let is_unwrapped = b.cmp(below, least, most);
            self.exits.unless(b, is_unwrapped);
            b.cmp(Eq, first, last)
        };
        self.exits.unless(b, is_uniform);
        self.lanes.define(b, b[op].result(), first);
    }

    fn load(&mut self, b: &mut Builder, op: Op) {
        let memref::Access { memref, indices, .. } = memref::Access::of(b, op);
        for (dim, &index) in indices.iter().enumerate() {
            for end in self.extremes(index) {
                let size = b.size(memref, dim);
                let is_inside = b.cmp(IntPredicate::Ult, end, size);
                self.exits.unless(b, is_inside);
            }
        }
        let motion = indices.last().map_or(Motion::Fixed, |&it| self.search.motion(it));
        let width = if motion == Motion::Fixed { 1 } else { self.lanes.lanes.width };
        let least: Values = indices.iter().map(|&it| self.extremes(it)[0]).collect();
        let mut loaded = b.load_lanes(memref, &least, Lanes::all(width));
        if motion == Motion::Steps(-1) {
            loaded = b.shuffle(loaded, loaded, (0..width).rev());
        }
        self.lanes.define(b, b[op].result(), loaded);
    }

    /// The lanes in which `next` is what the guess says of `arg` an iteration later. `known` keeps
    /// the answers, so that the work stays in step with the loop's size.
    fn is_as_guessed(
        &self,
        b: &mut Builder,
        arg: Value,
        next: Value,
        known: &mut ValueMap,
    ) -> Value {
        if let Some(&answer) = known.get(&next) {
            return answer;
        }
        let step = if let Motion::Steps(step) = self.search.motion(arg) { step } else { 0 };
        let answer = if *b.ty(arg) == Type::I1 {
            let [old, new] = [arg, next].map(|it| self.lanes.vector(b, it));
            b.cmp(IntPredicate::Eq, old, new)
        } else if let Some((condition, sides)) = self.search.choice(b, next) {
            let [yes, no] = sides.map(|it| self.is_as_guessed(b, arg, it, known));
            let condition = self.lanes.vector(b, condition);
            b.select(condition, yes, no)
        } else {
            let holds = self.search.distance(b, arg, next) == Some(step);
            b.int(i128::from(holds), &self.lanes.ty(&Type::I1))
        };
        known.insert(next, answer);
        answer
    }
}
