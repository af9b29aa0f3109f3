//! Searches: loops that only read, and in most of whose iterations nothing happens but that counters
//! move on.
//!
//! A probe runs many iterations side by side on the guess that nothing happens in any, and tests the
//! guess. If it holds they are skipped, and if not the scalar loop runs them. So the probe decides
//! only the speed. It looks beyond where the loop would stop, and therefore tests that all that it
//! loads is in bounds, whatever has been proved of the loop.

use super::exits::{Exits, repeat};
use super::{Widener, fits_a_lane, is_lanewise};
use crate::analysis::dependence::Loop;
use crate::analysis::effects::is_speculatable;
use crate::build::Lanes;
use crate::prelude::*;

const MOST_OPS: usize = 96;
/// The longest step of a counter.
const LONGEST_STEP: u64 = 1 << 8;

/// How a value differs from one quiet iteration to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Motion {
    Fixed,
    Steps(i64),
    Varies,
}

/// An `scf.while`, or an `scf.for` whose carried values change only on a condition.
pub(crate) struct Search {
    op: Op,
    /// The arguments of the loop's first block.
    args: Values,
    motions: FxHashMap<Value, Motion>,
    /// The bytes of the widest element that it loads a vector of.
    pub element_bytes: i64,
}

impl Search {
    /// Gives the reason if the loop is no search.
    pub fn of(module: &Module, op: Op) -> Result<Self, &'static str> {
        if module.walk(op).nth(MOST_OPS).is_some() {
            return Err("it is too large for a search");
        }
        let blocks: Vec<_> = module.blocks(op).collect();
        let args = module[blocks[0]].args.clone();
        let mut this = Self { op, args, motions: FxHashMap::default(), element_bytes: 0 };
        for (at, arg) in this.args.clone().into_iter().enumerate() {
            let motion =
                this.guess(module, at).ok_or("it does more than to count and to compare")?;
            this.motions.insert(arg, motion);
        }
        for block in blocks {
            for (arg, passed) in this.passed_to(module, block) {
                this.motions.insert(arg, this.motion(passed));
            }
            this.follow(module, block)?;
        }
        (this.element_bytes > 0).then_some(this).ok_or("it walks along no row")
    }

    pub fn stops_early(&self, module: &Module) -> bool {
        module[self.op].is(Scf::While)
    }

    fn motion(&self, value: Value) -> Motion {
        self.motions.get(&value).copied().unwrap_or(Motion::Fixed)
    }

    /// The arguments of the second block of an `scf.while`, each with its value.
    fn passed_to(&self, module: &Module, block: Block) -> Vec<(Value, Value)> {
        let view = scf::While::cast(module, self.op).filter(|it| it.after == block);
        let passed = view.map(|it| scf::Condition::of(module, module.terminator(it.before)).args);
        module[block].args.iter().copied().zip(passed.unwrap_or_default()).collect()
    }

    /// What the next iteration gets for the argument numbered `at`, unless that is an induction variable.
    fn next(&self, module: &Module, at: usize) -> Option<Value> {
        let yielded = module.yielded(module.blocks(self.op).last()?);
        yielded.get(at.checked_sub(self.args.len() - yielded.len())?).copied()
    }

    /// The value that `value` is a mere copy of.
    fn source(&self, module: &Module, value: Value) -> Value {
        let passed = module.defining_block(value).map(|block| self.passed_to(module, block));
        passed.into_iter().flatten().find(|it| it.0 == value).map_or(value, |it| it.1)
    }

    /// What `value` adds to `arg`, if it is spelled as such a sum.
    fn distance(&self, module: &Module, arg: Value, value: Value) -> Option<i64> {
        let value = self.source(module, value);
        if value == arg {
            return Some(0);
        }
        let op =
            &module[module.defining_op(value).filter(|_| module.is_defined_in(value, self.op))?];
        let arith::Binary { lhs, rhs } = arith::Binary::cast(module, op)?;
        let (base, step) = match (op.kind, module.constant_int(lhs), module.constant_int(rhs)) {
            (OpKind::Arith(Arith::AddI), _, Some(step)) => (lhs, step),
            (OpKind::Arith(Arith::AddI), Some(step), _) => (rhs, step),
            (OpKind::Arith(Arith::SubI), _, Some(step)) => (lhs, step.checked_neg()?),
            _ => return None,
        };
        let distance = self.distance(module, arg, base)?.checked_add(step)?;
        (distance.unsigned_abs() <= LONGEST_STEP).then_some(distance)
    }

    /// The condition by which `value` is one of two others, and those.
    fn choice(&self, module: &Module, value: Value) -> Option<(Value, [Value; 2])> {
        let value =
            Some(self.source(module, value)).filter(|&it| module.is_defined_in(it, self.op))?;
        let op = module.defining_op(value)?;
        if let Some(arith::Select { condition, if_true, if_false }) =
            arith::Select::cast(module, op)
        {
            return Some((condition, [if_true, if_false]));
        }
        let scf::If { condition, then_block, else_block } = scf::If::cast(module, op)?;
        let at = module[op].results.iter().position(|&it| it == value)?;
        Some((condition, [then_block, else_block?].map(|it| module.yielded(it)[at])))
    }

    /// How the argument numbered `at` moves in a quiet iteration: by the longest step that it may take.
    fn guess(&self, module: &Module, at: usize) -> Option<Motion> {
        let arg = Some(self.args[at]).filter(|&it| fits_a_lane(module.ty(it)))?;
        let Some(next) = self.next(module, at) else {
            return Loop::of(module, self.op)?.constant_step(module).map(Motion::Steps);
        };
        let (mut pending, mut steps) = (vec![next], Vec::new());
        for _ in 0..MOST_OPS {
            let Some(value) = pending.pop() else { break };
            steps.extend(self.distance(module, arg, value));
            pending.extend(self.choice(module, value).into_iter().flat_map(|it| it.1));
        }
        match steps.into_iter().max_by_key(|it| it.abs()) {
            Some(0) => Some(Motion::Fixed),
            Some(step) => (self.stops_early(module) && module.ty(arg).width()? >= 32)
                .then_some(Motion::Steps(step)),
            None => (*module.ty(arg) == Type::I1).then_some(Motion::Fixed),
        }
    }

    /// Finds the motion of each value in `block`, if a probe can compute them all.
    fn follow(&mut self, module: &Module, block: Block) -> Result<(), &'static str> {
        const NO_FORM: &str = "it has an op or a branch with no vector form";
        for &id in &module[block].ops {
            let op = &module[id];
            let motion = match op.kind {
                OpKind::Scf(Scf::Yield | Scf::Condition) | OpKind::Irjit(Irjit::Check) => continue,
                OpKind::Scf(Scf::If) => {
                    module.blocks(id).try_for_each(|it| self.follow(module, it))?;
                    Motion::Varies
                }
                OpKind::MemRef(MemRef::Load) => {
                    self.follow_load(module, id).ok_or("it reads other than along a row")?
                }
                OpKind::MemRef(MemRef::Store) => return Err("it writes, and may stop at any time"),
                _ if !is_speculatable(module, op) => return Err(NO_FORM),
                _ if op.operands.iter().all(|&it| self.motion(it) == Motion::Fixed) => {
                    Motion::Fixed
                }
                _ if !is_lanewise(module, op) => return Err(NO_FORM),
                _ => self.of_arithmetic(module, op),
            };
            if !op.results.iter().all(|&it| fits_a_lane(module.ty(it))) {
                return Err(NO_FORM);
            }
            self.motions.extend(op.results.iter().map(|&it| (it, motion)));
        }
        Ok(())
    }

    fn follow_load(&mut self, module: &Module, op: Op) -> Option<Motion> {
        let memref::Access { memref, indices, .. } = memref::Access::of(module, op);
        let (ty, is_fixed) = (module.ty(memref), |&it: &Value| self.motion(it) == Motion::Fixed);
        if indices.iter().all(is_fixed) {
            return Some(Motion::Fixed);
        }
        let (&last, others) = indices.split_last()?;
        let is_along_row = matches!(self.motion(last), Motion::Steps(1 | -1))
            && others.iter().all(is_fixed)
            && ty.strided()?.strides.last()?.known() == Some(1)
            && *ty.element() != Type::I1;
        self.element_bytes = self.element_bytes.max(ty.element().byte_size()? as i64);
        is_along_row.then_some(Motion::Varies)
    }

    /// A comparison of a counter with a bound is fixed, because the probe gives up where it changes.
    fn of_arithmetic(&self, module: &Module, op: &Operation) -> Motion {
        use Motion::{Fixed, Steps, Varies};
        let OpKind::Arith(kind) = op.kind else { return Varies };
        let is_wide = module.ty(op.result()).width() >= Some(32);
        match (kind, &Vec::from_iter(op.operands.iter().map(|&it| self.motion(it)))[..]) {
            (Arith::AddI | Arith::SubI, &[Steps(step), Fixed])
            | (Arith::AddI, &[Fixed, Steps(step)]) => Steps(step),
            (Arith::SubI, &[Fixed, Steps(step)]) => Steps(-step),
            (Arith::IndexCast | Arith::IndexCastUI, &[Steps(step)]) if is_wide => Steps(step),
            (Arith::CmpI, [Steps(_), Fixed] | [Fixed, Steps(_)]) => Fixed,
            _ => Varies,
        }
    }

    /// Appends loops that skip quiet iterations, `widths` at a time, and the scalar loop for the others.
    pub fn build(&self, b: &mut Builder, widths: [i64; 2]) -> Values {
        if let Some(counted) = Loop::of(b, self.op) {
            return self.build_counted(b, counted, widths[1]);
        }
        let mut state = scf::While::of(b, self.op).inits;
        for width in widths.into_iter().skip(usize::from(widths[0] == widths[1])) {
            state = repeat(b, &state, |b, exits, state| Probe::run(b, self, exits, state, width));
        }
        let rest = b.copy(self.op, &mut ValueMap::default());
        b[rest].set(scf::While::inits, state);
        b[rest].facts.add(Fact::Scheduled);
        b[rest].results.clone()
    }

    /// An `scf.for` goes on after something has happened, so each group of iterations gets a probe.
    fn build_counted(&self, b: &mut Builder, counted: Loop, width: i64) -> Values {
        let stride = b.mul_imm(counted.step, width);
        b.scheduled_loop(
            [counted.lower, counted.upper, stride],
            &counted.inits(b),
            |b, first, carried| {
                let (mut exits, [yes, no]) = (Exits::default(), [true, false].map(|it| b.bool(it)));
                Probe::run(b, self, &mut exits, &[&[first], carried].concat(), width);
                let is_quiet = exits.join(b, smallvec![yes], &[no])[0];
                let one_by_one = |b: &mut Builder| {
                    let left = b.sub(counted.upper, first);
                    let length = b.binary(Arith::MinUI, left, stride);
                    let end = b.add(first, length);
                    let copy = counted.copy_over(b, [first, end], carried);
                    b[copy].facts.add(Fact::Scheduled);
                    b[copy].results.clone()
                };
                b.if_else(is_quiet, |_| carried.into(), one_by_one)
            },
        )
    }
}

/// Builds one probe. Both sides of each conditional run in all lanes.
struct Probe<'a> {
    search: &'a Search,
    exits: &'a mut Exits,
    lanes: Widener<'a>,
    /// For each value that steps, what it is in the first lane and in the last.
    ends: FxHashMap<Value, [Value; 2]>,
}

impl<'a> Probe<'a> {
    /// Leaves unless `width` iterations from `state` on are quiet. Gives the state after them.
    fn run(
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
            return self.lanes.define(b, value, first);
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
