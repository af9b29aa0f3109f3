//! Bounds what LLVM is given at a time, by moving parts of large functions into functions of their own.
//!
//! LLVM's time grows faster than a function's length, and exponentially with the depth of its loops.
//! Parts that are alike, as the layers of a model are, share one function. Functions of an ordinary
//! size stay whole. References are counted by now, so a part borrows whatever it uses.

mod spill;

use crate::analysis::dependence::Loop;
use crate::analysis::fingerprint::Fingerprint;
use crate::analysis::loops::is_loop;
use crate::analysis::uses::{Uses, captures};
use crate::analysis::values::computes_numbers;
use crate::build::{Function, private_function};
use crate::prelude::*;
use irjit_ir::Span;

/// A function with more nests and kernels than this has all its loops outlined. A nest counts if it has
/// over [`SMALL_NEST`] ops or [`SHORT_NEST`] iterations.
const MANY_NESTS: usize = 16;
const SMALL_NEST: usize = 12;
const SHORT_NEST: i64 = 64;
/// A nest with more loops than this is cut into parts of [`PART_DEPTH`].
const DEEP_NEST: usize = 10;
const PART_DEPTH: usize = 3;
/// A block with more scalar accesses and checks than this is cut into parts of [`PART_ACCESSES`].
const LONG_BLOCK: usize = 192;
const PART_ACCESSES: usize = 24;
/// A block with more ops than this is cut into parts of an eighth of that, which pass their values
/// through memory.
const HUGE_BLOCK: usize = 2048;
/// More results than this would cost more to return than the part saves.
const MOST_RESULTS: usize = 8;
/// How many views of views a part makes again, so that their constant sizes stay known.
const VIEWS: u32 = 4;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut outliner =
        Outliner { context, made: FxHashMap::default(), replaced: ValueMap::default() };
    for function in module.functions() {
        if !module.is_declaration(function) {
            outliner.function(module, function);
        }
    }
}

struct Outliner<'c> {
    context: &'c Context<'c>,
    /// The name of the function for each computation, which has the places that it names.
    made: FxHashMap<(Fingerprint, Vec<Span>), String>,
    /// What stands for the results of the ops that have moved.
    replaced: ValueMap,
}

impl Outliner<'_> {
    fn function(&mut self, module: &mut Module, function: Op) {
        let chooser = &self.context.chooser;
        let nests = module.blocks(function).flat_map(|block| &module[block].ops);
        let is_large =
            chooser.takes(nests.filter(|&&op| is_long_task(module, op)).count() > MANY_NESTS);
        let is_deep = chooser.takes(depth(module, function) > DEEP_NEST);
        let long = chooser.pick(LONG_BLOCK, &[PART_ACCESSES]);
        let huge = chooser.pick(HUGE_BLOCK, &[HUGE_BLOCK, 64]);
        // Inner blocks come first, so that a part holds only the calls of those inside it.
        let owners: Vec<_> = module.walk(function).collect();
        for block in owners.iter().rev().flat_map(|&op| module.blocks(op)).collect::<Vec<_>>() {
            let is_top = module.owner(block) == Some(function);
            let is_part = |op: Op| {
                if is_top {
                    is_large && (is_nest(module, op) || depth(module, op) > 0)
                } else {
                    is_deep && depth(module, op) >= PART_DEPTH
                }
            };
            let ops = &module[block].ops;
            let is_long =
                ops.iter().filter_map(|&op| plain_accesses(module, op)).sum::<usize>() > long;
            let mut parts: Vec<_> =
                ops.iter().filter(|&&op| is_part(op)).map(|&it| vec![it]).collect();
            if ops.len() > huge {
                let stretches = stretches(module, ops, huge / 8);
                parts.extend(spill::between(module, block, stretches));
            } else if is_long {
                parts.extend(stretches(module, ops, huge));
            }
            if is_top && is_large {
                let taken = parts.iter().flatten().copied().collect();
                parts.extend(formulas(module, &module[block].ops, &taken));
            }
            self.outline(module, function, block, parts);
        }
    }

    /// Replaces each of `parts`, whose ops follow one another in `block`, by a call.
    fn outline(&mut self, module: &mut Module, function: Op, block: Block, parts: Vec<Vec<Op>>) {
        if parts.is_empty() {
            return;
        }
        let scope = module.owner(block).unwrap_or(function);
        let uses = Uses::within(module, scope);
        let offered: FxHashSet<_> = parts.iter().flatten().copied().collect();
        let parts = parts.into_iter().filter_map(|ops| Part::of(module, &uses, &offered, ops));
        let parts: FxHashMap<_, _> = parts.map(|part| (part.ops[0], part)).collect();
        let moved: FxHashSet<_> = parts.values().flat_map(|it| it.ops.iter().copied()).collect();
        for op in module.take_ops(block) {
            if let Some(part) = parts.get(&op) {
                let span = module[op].span;
                self.call(&mut Builder::new(module, block, span), part);
            }
            if !moved.contains(&op) || is_remade(&module[op]) {
                module.push(block, op);
            }
        }
        module.substitute(scope, &std::mem::take(&mut self.replaced));
    }

    fn call(&mut self, b: &mut Builder, part: &Part) {
        let Part { remade, params, ops, results } = part;
        let region = b.region(&b.types(params), |b, args| {
            let mut map = ValueMap::from_iter(params.iter().copied().zip(args.iter().copied()));
            for &op in remade.iter().chain(ops) {
                let copy = b.copy_op(op, &mut map);
                b.append(copy);
            }
            let results: Values = results.iter().map(|it| map[it]).collect();
            b.build(NewOp::new(Func::Return).group(&results));
        });
        let all = ops.iter().flat_map(|&op| b.walk(op));
        let names_place = |op: &Operation| may_fail(b, op) || op.facts.has(Fact::Profiled);
        let places = all.filter(|&op| names_place(&b[op])).map(|op| b[op].span).collect();
        let types = b.types(results);
        let name = self.made.entry((Fingerprint::of(b, b.entry(region)), places));
        let name = name.or_insert_with(|| private_function(b, region, types.clone()));
        let call =
            NewOp::new(Func::Call).group(params).with(func::Call::callee, name.as_str().into());
        self.replaced.extend(results.iter().copied().zip(b.values(call.results(types))));
    }
}

/// Some ops, and what passes between them and the rest of their function.
struct Part {
    /// The constants and views that it makes for itself, each after those that it needs.
    remade: Vec<Op>,
    params: Vec<Value>,
    ops: Vec<Op>,
    results: Vec<Value>,
}

impl Part {
    /// `offered` has the ops of all the block's parts.
    fn of(module: &Module, uses: &Uses, offered: &FxHashSet<Op>, ops: Vec<Op>) -> Option<Self> {
        let inside: FxHashSet<_> = ops.iter().flat_map(|&op| module.walk(op)).collect();
        let made =
            ops.iter().filter(|&&op| !is_remade(&module[op])).flat_map(|&op| &module[op].results);
        let is_result = |value: &Value| uses.of(*value).iter().any(|it| !inside.contains(it));
        let results: Vec<_> = made.copied().filter(is_result).collect();
        let mut known = ops.iter().flat_map(|&op| &module[op].results).copied().collect();
        let mut part = Self { remade: Vec::new(), params: Vec::new(), ops: Vec::new(), results };
        for &op in &ops {
            for value in module[op].operands.iter().copied().chain(captures(module, op)) {
                part.need(module, offered, value, VIEWS, &mut known);
            }
        }
        let can_pass = |&value: &Value| {
            let ty = module.ty(value);
            ty.as_function().is_none() && !irjit_ir::limits::is_too_long_to_pass(ty)
        };
        let suits = part.results.len() <= MOST_RESULTS
            && ops.iter().all(|&op| !module[op].is(MemRef::Alloca))
            && inside.iter().all(|&op| can_move(module, &module[op]))
            && part.params.iter().chain(&part.results).all(can_pass);
        suits.then_some(Self { ops, ..part })
    }

    /// Makes `value` a parameter, or makes it again if it is a constant or one of so many `views`.
    fn need(
        &mut self,
        module: &Module,
        offered: &FxHashSet<Op>,
        value: Value,
        views: u32,
        known: &mut FxHashSet<Value>,
    ) {
        if !known.insert(value) {
            return;
        }
        // The operands of a view in another part are out of reach.
        let is_view = |op: Op| module[op].is(Irjit::View) && !offered.contains(&op);
        let is_cheap = |&op: &Op| is_remade(&module[op]) || views > 0 && is_view(op);
        let Some(op) = module.defining_op(value).filter(is_cheap) else {
            return self.params.push(value);
        };
        module[op].operands.iter().for_each(|&it| self.need(module, offered, it, views - 1, known));
        self.remade.push(op);
    }
}

/// Whether both a part and the rest of its function have `op`.
fn is_remade(op: &Operation) -> bool {
    op.is(Arith::Constant)
}

/// Launches and the memory behind raw pointers belong to their frame. A memref on the stack never
/// leaves its region, and so can move with that.
fn can_move(module: &Module, op: &Operation) -> bool {
    !(op.is(Llvm::Alloca) || op.is(Irjit::Launch))
        && op.regions.iter().all(|&region| module[region].blocks.len() <= 1)
}

/// Whether an error must name the line of `op`. The compiler's own functions and fixed temporaries
/// fail only for want of memory, and then name the first of the parts that are alike.
fn may_fail(module: &Module, op: &Operation) -> bool {
    let is_ours = calls_our_function(op);
    let is_fixed = op.facts.has(Fact::Temporary) && module.ty(op.result()).static_shape().is_some();
    matches!(op.kind, OpKind::Irjit(Irjit::Check | Irjit::StaysOnCpu))
        || matches!(op.def().effects, Effects::Allocates | Effects::Call) && !is_ours && !is_fixed
}

/// Whether `op` takes so long that a call in its place would not show.
fn is_long_task(module: &Module, op: Op) -> bool {
    is_nest(module, op) || calls_our_function(&module[op]) || iterations(module, op) > SHORT_NEST
}

fn calls_our_function(op: &Operation) -> bool {
    op.referenced_function().is_some_and(|it| it.starts_with(Function::PREFIX))
}

/// How often the innermost loops of `op` run at most.
fn iterations(module: &Module, op: Op) -> i64 {
    let trips = match Loop::of(module, op) {
        Some(counted) => counted.trips(module).unwrap_or(i64::MAX),
        None => 1,
    };
    let inner = module.blocks(op).flat_map(|block| &module[block].ops);
    trips.saturating_mul(inner.map(|&it| iterations(module, it)).max().unwrap_or(1))
}

fn is_nest(module: &Module, op: Op) -> bool {
    module.walk(op).nth(SMALL_NEST).is_some()
}

fn is_access(op: &Operation) -> bool {
    op.is(MemRef::Load) || op.is(MemRef::Store) || op.is(Irjit::Check)
}

/// The accesses of an op that has no regions, or is a short conditional.
fn plain_accesses(module: &Module, op: Op) -> Option<usize> {
    let is_plain =
        !is_nest(module, op) && depth(module, op) == 0 && !module[op].def().has(Traits::TERMINATOR);
    is_plain.then(|| module.walk(op).filter(|&it| is_access(&module[it])).count())
}

/// The runs of plain ops among `ops` that have [`PART_ACCESSES`] accesses each, or else `most_ops`.
fn stretches(module: &Module, ops: &[Op], most_ops: usize) -> Vec<Vec<Op>> {
    let (mut all, mut run, mut accesses) = (Vec::new(), Vec::new(), 0);
    for &op in ops {
        let Some(own) = plain_accesses(module, op) else {
            (run, accesses) = (Vec::new(), 0);
            continue;
        };
        run.push(op);
        accesses += own;
        if accesses >= PART_ACCESSES || run.len() >= most_ops {
            all.push(std::mem::take(&mut run));
            accesses = 0;
        }
    }
    all
}

/// The long runs of arithmetic among `ops`, such as the one that sums a vector's lanes after a loop.
/// They leave out what other parts have `taken`.
fn formulas(module: &Module, ops: &[Op], taken: &FxHashSet<Op>) -> Vec<Vec<Op>> {
    let is_arithmetic =
        |&op: &Op| !taken.contains(&op) && (is_remade(&module[op]) || computes_numbers(module, op));
    let is_long =
        |run: &&[Op]| run.iter().filter(|&&op| computes_numbers(module, op)).count() > SMALL_NEST;
    ops.split(|op| !is_arithmetic(op)).filter(is_long).map(Vec::from).collect()
}

/// The most loops that lie within each other in `op`, itself included.
fn depth(module: &Module, op: Op) -> usize {
    let inner = module.blocks(op).flat_map(|block| &module[block].ops);
    usize::from(is_loop(&module[op])) + inner.map(|&it| depth(module, it)).max().unwrap_or(0)
}
