//! An `scf.while` that ends at another time in each lane. It goes round until no lane runs. Lanes
//! that have stopped go on computing, but touch no memory.

use super::Widener;
use crate::prelude::*;
use vector::CombiningKind;

/// A carried value that starts alike in all lanes and rises by constants, and so stays a scalar.
#[derive(Clone, Copy)]
struct Counter {
    /// Its position among the loop's inits, and among its results.
    init: usize,
    result: usize,
    /// What is added to it before the loop's test, and after.
    early: i64,
    late: i64,
}

/// What the vector form of the loop carries.
struct State {
    own: Values,
    mask: Value,
    /// What each lane had when it stopped.
    kept: Values,
}

impl State {
    fn split(values: &[Value], own: usize) -> Self {
        Self { own: values[..own].into(), mask: values[own], kept: values[own + 1..].into() }
    }

    fn joined(&self) -> Values {
        self.own.iter().chain([&self.mask]).chain(&self.kept).copied().collect()
    }
}

impl Widener<'_> {
    pub(super) fn divergent_loop(&mut self, b: &mut Builder, op: &Operation) -> Values {
        let view = scf::While::of(b, op);
        let (counters, mut results) = (self.counters(b, &view), self.result_types(b, op));
        let running = self.lanes.mask.unwrap_or_else(|| b.int(1, &self.ty(&Type::I1)));
        let mut start = State {
            own: self.all_vectors(b, &view.inits),
            mask: b.resize_int(running, &self.carried_mask_type(&results), true),
            kept: results.iter().map(|ty| b.number(0.0, ty)).collect(),
        };
        for it in &counters {
            start.own[it.init] = self.scalar(view.inits[it.init]);
            let first = b.add_imm(start.own[it.init], it.early);
            start.kept[it.result] = b.splat(first, self.lanes.width);
            results[it.result] = b.ty(first).clone();
        }
        let (starts, own_results) = (start.joined(), results.len());
        results.extend(b.types(&starts[view.inits.len()..]));

        let before = b.region(&b.types(&starts), |b, args| {
            let state = State::split(args, view.inits.len());
            let (goes_on, passed) = self.test(b, view.before, &counters, state);
            b.build(NewOp::new(Scf::Condition).operand(goes_on).group(&passed.joined()));
        });
        let after = b.yielding_region(&results, |b, args| {
            self.go_round(b, view.after, &counters, State::split(args, own_results)).joined()
        });
        let new = NewOp::new(Scf::While).group(&starts).results(results);
        State::split(&b.values(new.region(before).region(after)), own_results).kept
    }

    fn counters(&self, module: &Module, view: &scf::While) -> Vec<Counter> {
        let passed = &module[module.terminator(view.before)].operands[1..];
        let yielded = &module[module.terminator(view.after)].operands;
        let counter = |init: usize| {
            let mut results = passed.iter().zip(&module[view.after].args).enumerate();
            results.find_map(|(result, (&passed, &arg))| {
                let early = distance(module, module[view.before].args[init], passed)?;
                Some(Counter { init, result, early, late: distance(module, arg, yielded[init])? })
            })
        };
        let is_alike = |it: Value| module.ty(it).width() > Some(1) && !self.varies(it);
        let integers = (0..view.inits.len()).filter(|&it| !module.ty(view.inits[it]).is_float());
        integers.filter(|&it| is_alike(view.inits[it])).filter_map(counter).collect()
    }

    /// Runs a block of the loop in the lanes that have not stopped. Gives those, and its vectors.
    fn run_block(&mut self, b: &mut Builder, block: Block, state: &State) -> (Value, Values) {
        let widen = |&it: &Value| match b.ty(it).is_vector() {
            true => it,
            false => b.splat(it, self.lanes.width),
        };
        let args: Values = state.own.iter().map(widen).collect();
        let running = set_lanes(b, state.mask);
        (running, self.masked_block(b, block, &args, running))
    }

    /// The loop's first block. Gives whether any lane goes on.
    fn test(
        &mut self,
        b: &mut Builder,
        block: Block,
        counters: &[Counter],
        state: State,
    ) -> (Value, State) {
        let (running, mut own) = self.run_block(b, block, &state);
        own.remove(0);
        let kept = own.iter().zip(&state.kept).map(|(&new, &old)| b.select(running, new, old));
        let mut kept: Values = kept.collect();
        let (ends, mut scalars) = (b[b.terminator(block)].operands.clone(), ValueMap::default());
        for it in counters {
            own[it.result] = b.add_imm(state.own[it.init], it.early);
            kept[it.result] = state.kept[it.result];
            scalars.insert(b[block].args[it.init], state.own[it.init]);
            scalars.insert(ends[1 + it.result], own[it.result]);
        }
        // What stops all lanes at once need not enter the mask.
        let (mut mask, mut conditions) = (state.mask, Values::new());
        for term in conjuncts(b, ends[0]) {
            if let Some(scalar) = self.scalar_comparison(b, term, &scalars) {
                conditions.push(scalar);
            } else {
                let (holds, none) = (self.vector(b, term), b.int(0, &b.ty(mask).clone()));
                mask = b.select(holds, mask, none);
            }
        }
        conditions.push(self.any_lane(b, mask));
        (b.all(&conditions), State { own, mask, kept })
    }

    /// The loop's second block.
    fn go_round(
        &mut self,
        b: &mut Builder,
        block: Block,
        counters: &[Counter],
        mut state: State,
    ) -> State {
        let (_, mut own) = self.run_block(b, block, &state);
        for it in counters {
            own[it.init] = b.add_imm(state.own[it.result], it.late);
            let kept = &mut state.kept[it.result];
            let minus_one = b.resize_int(state.mask, &b.ty(*kept).clone(), true);
            let minus_step = b.mul_imm(minus_one, it.early.wrapping_add(it.late));
            *kept = b.sub(*kept, minus_step);
        }
        State { own, ..state }
    }

    /// `condition` as a scalar, if it compares only `counters` and what does not vary.
    fn scalar_comparison(
        &self,
        b: &mut Builder,
        condition: Value,
        counters: &ValueMap,
    ) -> Option<Value> {
        let op = b.defining_op(condition).filter(|&it| b[it].is(Arith::CmpI))?;
        let scalar = |&it: &Value| {
            let uniform = (!self.varies(it)).then(|| self.scalar(it));
            Some((it, counters.get(&it).copied().or(uniform)?))
        };
        let mut map = b[op].operands.iter().map(scalar).collect::<Option<ValueMap>>()?;
        b.copy(op, &mut map);
        map.get(&condition).copied()
    }

    /// The registers of a wide mask are combined first, or LLVM would pack them.
    fn any_lane(&self, b: &mut Builder, mut mask: Value) -> Value {
        let per_register = self.machine().map_or(1, |it| it.lanes(b.ty(mask).element()));
        let mut width = self.lanes.width;
        while width > per_register.max(2) {
            let [low, high] = [0..width / 2, width / 2..width].map(|it| b.shuffle(mask, mask, it));
            (mask, width) = (b.or(low, high), width / 2);
        }
        let running = set_lanes(b, mask);
        b.reduce_lanes(CombiningKind::Or, running)
    }

    /// The type in which a loop carries its mask beside values of these types. Without mask registers,
    /// LLVM would pack and unpack one of `i1` in each iteration.
    fn carried_mask_type(&self, types: &[Type]) -> Type {
        let is_wide = self.machine().is_some_and(|it| !it.has_mask_registers);
        let widest = types.iter().filter_map(|it| it.element().width()).max();
        self.ty(&Type::int(widest.filter(|_| is_wide).unwrap_or(1)))
    }
}

/// The constant that `to` adds to `from`.
fn distance(module: &Module, from: Value, to: Value) -> Option<i64> {
    if from == to {
        return Some(0);
    }
    let op = &module[module.defining_op(to)?];
    match (op.kind, &op.operands[..]) {
        (OpKind::Arith(Arith::AddI), &[base, step] | &[step, base]) if base == from => {
            module.constant_int(step)
        }
        (OpKind::Arith(Arith::SubI), &[base, step]) if base == from => {
            module.constant_int(step).map(i64::wrapping_neg)
        }
        _ => None,
    }
}

/// The conditions that must all hold for `condition` to.
fn conjuncts(module: &Module, condition: Value) -> Values {
    let (mut terms, mut open, mut seen) = (Values::new(), vec![condition], FxHashSet::default());
    while let Some(term) = open.pop() {
        match module.defined_by(term, Arith::AndI) {
            _ if !seen.insert(term) => {}
            Some(both) => open.extend(both.operands.iter().copied()),
            None => terms.push(term),
        }
    }
    terms
}

/// The lanes of a carried mask that are all ones.
fn set_lanes(b: &mut Builder, mask: Value) -> Value {
    if *b.ty(mask).element() == Type::I1 { mask } else { b.cmp_imm(IntPredicate::Slt, mask, 0) }
}
