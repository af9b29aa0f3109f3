//! Searches: loops that only read, and in most of whose iterations nothing happens but that counters
//! move on.
//!
//! A `probe` runs many iterations side by side on the guess that nothing happens in any, and tests the
//! guess. If it holds they are skipped, and if not the scalar loop runs them. So the probe decides
//! only the speed.

mod probe;

use super::exits::{Exits, repeat};
use super::{fits_a_lane, is_lanewise};
use crate::analysis::dependence::Loop;
use crate::analysis::effects::is_speculatable;
use crate::analysis::roots::has_true_sizes;
use crate::prelude::*;
use probe::Probe;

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
                    if !has_true_sizes(module, memref::Access::of(module, op).memref) {
                        return Err("it reads a view that is made inside a loop");
                    }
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
