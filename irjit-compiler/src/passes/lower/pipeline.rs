//! Software pipelining. A core looks only so far ahead, and a long formula fills that window with ops
//! that wait for each other. So the formula's first part runs one iteration before its second.

use crate::analysis::dependence::Loop;
use crate::analysis::effects::is_speculatable;
use crate::analysis::uses::{Uses, backward_slice, inputs};
use crate::machine::latency;
use crate::prelude::*;

pub(super) const PASS: Pass =
    Pass::optimising("pipeline-loops", run).on(|op| op == Vector::Load.into());

/// A loop that is known to be shorter gains less than its extra round costs.
const FEWEST_TRIPS: i64 = 4;
/// The most ops in a loop that is looked at.
const MOST_OPS: usize = 200;

fn run(module: &mut Module, context: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let counted = Loop::of(b, op).filter(|_| b[op].facts.has(Fact::MayLoadAhead))?;
        let pipeline = Pipeline::of(b, counted)?;
        let machine = &context.machine;
        let registers = |ty: &Type| ty.element_count().unwrap_or(1) / machine.lanes(ty.element());
        let waiting: i64 = pipeline.handed.iter().map(|&it| registers(b.ty(it))).sum();
        let pays = pipeline.latency >= machine.longest_chain
            && waiting < machine.vector_registers
            && counted.trips(b).is_none_or(|it| it >= FEWEST_TRIPS);
        context.chooser.takes(pays).then(|| pipeline.build(b))
    });
}

struct Pipeline {
    counted: Loop,
    /// That of the body's longest chain.
    latency: i64,
    /// The vectors that the first part hands to the second.
    handed: Values,
}

impl Pipeline {
    fn of(module: &Module, counted: Loop) -> Option<Self> {
        let ops = &module[counted.body].ops;
        if module.walk(counted.op).nth(MOST_OPS).is_some() {
            return None;
        }
        // How long it takes from the start of each op to the end of its iteration.
        let (mut heights, mut needed) = (FxHashMap::default(), FxHashMap::<Value, i64>::default());
        for &op in ops.iter().rev() {
            let after = module[op].results.iter().filter_map(|it| needed.get(it)).max();
            let height = after.unwrap_or(&0) + latency(module, &module[op]);
            heights.insert(op, height);
            for input in inputs(module, op) {
                needed.entry(input).and_modify(|it| *it = height.max(*it)).or_insert(height);
            }
        }
        let (latency, uses) = (*heights.values().max()?, Uses::within(module, counted.op));
        let cut_at = |height: i64| {
            let is_early = |op: &Op| heights.get(op).is_some_and(|&it| it > height);
            let computed =
                ops.iter().filter(|&op| is_early(op) && self::latency(module, &module[*op]) > 0);
            let results = computed.flat_map(|&op| module[op].results.iter().copied());
            results.filter(|&it| !uses.of(it).iter().all(is_early)).collect::<Values>()
        };
        let cuts = (latency / 2..=latency * 2 / 3).map(cut_at).filter(|it| !it.is_empty());
        let handed = cuts.min_by_key(|it| it.len())?;
        let (early, arguments) = backward_slice(module, counted.body, &handed);
        let is_load = |op: Op| module[op].is(Vector::Load) || module[op].is(MemRef::Load);
        let is_harmless = |&op: &Op| is_load(op) || is_speculatable(module, &module[op]);
        // Nothing that the iteration itself does may come before its early loads.
        let last_load = ops.iter().rposition(|&op| is_load(op) && early.contains(&op))?;
        let suits = early.iter().all(is_harmless)
            && ops[..last_load]
                .iter()
                .all(|op| is_harmless(op) || module[*op].is(MemRef::Prefetch))
            && arguments.iter().all(|&it| it == counted.induction_var);
        suits.then_some(Self { counted, latency, handed })
    }

    /// A loop with one round more, which begins an iteration if one is left, and finishes the one before.
    fn build(&self, b: &mut Builder) -> Values {
        let Self { counted, ref handed, .. } = *self;
        let view = scf::For::of(b, counted.op);
        let (runs, no) = (b.cmp(IntPredicate::Slt, counted.lower, counted.upper), b.bool(false));
        let blanks: Values = handed.iter().map(|&it| b.number(0.0, &b.ty(it).clone())).collect();
        let starts = [&[runs, no, counted.lower], &blanks[..], &view.inits].concat();
        let types = b.types(&starts);
        let before = b.region(&types, |b, args| {
            let [begins, finishes, index] = [args[0], args[1], args[2]];
            let (ready, carried) = args[3..].split_at(handed.len());
            let begun = b.if_else(begins, |b| self.begin(b, index), |_| ready.into());
            let finish = |b: &mut Builder| self.finish(b, index, ready, carried);
            let carried = b.if_else(finishes, finish, |_| carried.into());
            let (left, next) = (b.sub(counted.upper, index), b.add(index, counted.step));
            let has_more = b.cmp(IntPredicate::Ugt, left, counted.step);
            let passed = [&[b.and(begins, has_more), begins, next], &begun[..], &carried].concat();
            b.build(NewOp::new(Scf::Condition).operand(begins).group(&passed));
        });
        let after = b.yielding_region(&types, |_, passed| passed.into());
        let new = NewOp::new(Scf::While).group(&starts).results(types).fact(Fact::Scheduled);
        b.values(new.region(before).region(after))[3 + handed.len()..].into()
    }

    fn begin(&self, b: &mut Builder, index: Value) -> Values {
        let mut map = ValueMap::from_iter([(self.counted.induction_var, index)]);
        for op in backward_slice(b, self.counted.body, &self.handed).0 {
            b.copy(op, &mut map);
        }
        self.handed.iter().map(|it| map[it]).collect()
    }

    /// The rest of the iteration before `next`. What only the first part needed is dead here.
    fn finish(&self, b: &mut Builder, next: Value, ready: &[Value], carried: &[Value]) -> Values {
        let view = scf::For::of(b, self.counted.op);
        let olds = self.handed.iter().chain(&view.carried).copied();
        let mut map: ValueMap = olds.zip(ready.iter().chain(carried).copied()).collect();
        map.insert(view.induction_var, b.sub(next, view.step));
        let mut ops = b[view.body].ops.clone();
        ops.pop();
        ops.retain(|&op| !b[op].results.iter().any(|it| self.handed.contains(it)));
        for op in ops {
            b.copy(op, &mut map);
        }
        view.yielded(b).iter().map(|it| *map.get(it).unwrap_or(it)).collect()
    }
}
