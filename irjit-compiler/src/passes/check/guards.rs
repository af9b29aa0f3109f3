//! Loop versioning under a guard, which shows before a loop that conditions inside it will all hold.
//!
//! The loop itself may then rely on them, and a cold copy runs where the guard fails. The guard may be
//! cautious, because it decides only the speed.

use crate::analysis::bounds::{Guard, Order, guard_at};
use crate::analysis::loops::is_loop;
use crate::prelude::*;

/// Ops in the largest loop that is worth having twice.
const LARGEST_LOOP: usize = 3000;
/// How many loops around a loop may have been doubled already.
const MOST_VERSIONS: usize = 3;

/// What a pass would like to be sure of.
pub(crate) trait Conditions {
    /// The ops in `scope` that still have conditions, each with those.
    fn within(&self, module: &Module, scope: Op) -> Vec<(Op, Values)>;

    /// Tells that a guard now stands for all the conditions of `ops`, which lie in the loop `guarded`.
    /// Its cold copy has been made, so they may be changed.
    fn grant(&mut self, module: &mut Module, guarded: Op, ops: FxHashSet<Op>);
}

/// Guards each condition at the outermost loop that can be.
pub(crate) fn version_loops(module: &mut Module, conditions: &mut impl Conditions) {
    for function in module.functions() {
        visit(module, conditions, function, 0);
    }
}

fn visit(module: &mut Module, conditions: &mut impl Conditions, scope: Op, versions: usize) {
    for block in module.blocks(scope).collect::<Vec<_>>() {
        for position in 0..module[block].ops.len() {
            let op = module[block].ops[position];
            if module[op].regions.is_empty() || module[op].facts.has(Fact::Cold) {
                continue;
            }
            let choice =
                (versions < MOST_VERSIONS).then(|| version(module, conditions, op)).flatten();
            if let Some(replacement) = choice {
                module[block].ops[position] = replacement;
                module[replacement].parent = Some(block);
            }
            visit(module, conditions, op, versions + usize::from(choice.is_some()));
        }
    }
}

/// Gives the op that takes the loop's place and its results. The loop itself is inside that op.
fn version(module: &mut Module, conditions: &mut impl Conditions, id: Op) -> Option<Op> {
    if !is_loop(&module[id]) || module.walk(id).nth(LARGEST_LOOP).is_some() {
        return None;
    }
    // A device's threads might choose different versions, and they must meet in one place.
    let meets = |op: Op| matches!(module[op].kind, OpKind::Irjit(Irjit::Barrier | Irjit::Shuffle));
    let wanted = conditions.within(module, id);
    if wanted.is_empty() || module.walk(id).any(meets) {
        return None;
    }
    let order = Order::of(module, id);
    let (mut guard, mut guarded) = (Guard::ALWAYS, FxHashSet::default());
    for (op, own) in wanted {
        let prove = |all: Guard, &it| Some(all.and(guard_at(module, &order, op, it)?));
        if let Some(more) = own.iter().try_fold(Guard::ALWAYS, prove) {
            guard = guard.and(more);
            guarded.insert(op);
        }
    }
    if guarded.is_empty() {
        return None;
    }
    let (span, home) = (module[id].span, module[id].parent?);
    let cold = module.copy_op(id, &mut ValueMap::default());
    mark_cold(module, cold);
    conditions.grant(module, id, guarded);

    // A region keeps the replacement to one op, with the old results, so nothing else changes.
    let results = std::mem::take(&mut module[id].results);
    let types = module.types(&results);
    types.iter().for_each(|ty| _ = module.add_result(id, ty.clone()));
    let mut b = Builder::new(module, home, span);
    let region = b.yielding_region(&[], |b, _| {
        let passes = guard.build(b, &mut |b, value| {
            if order.contains(value) { last_value(b, value) } else { value }
        });
        let run = |op: Op| {
            move |b: &mut Builder| {
                b.append(op);
                b[op].results.clone()
            }
        };
        b.if_else(passes, run(id), run(cold))
    });
    let replacement = module.create(NewOp::new(Scf::ExecuteRegion).region(region), span);
    results.iter().for_each(|&result| module[result].def = Def::Result(replacement));
    module[replacement].results = results;
    Some(replacement)
}

/// Marks each loop of a nest as one that seldom runs.
fn mark_cold(module: &mut Module, nest: Op) {
    for op in module.walk(nest).collect::<Vec<_>>() {
        if is_loop(&module[op]) {
            module[op].facts.add(Fact::Cold);
        }
    }
}

/// The last value of a loop's induction variable, if the loop runs at all.
fn last_value(b: &mut Builder, induction_var: Value) -> Value {
    let Some(op) = b.defining_block(induction_var).and_then(|body| b.owner(body)) else {
        return induction_var;
    };
    let [lower, upper, step] = scf::For::of(b, op).range();
    // The step's own check may be among those that this guard replaces.
    let step = b.binary_imm(Arith::MaxUI, step, 1);
    let end = b.binary_imm(Arith::SubI, upper, 1);
    let length = b.sub(end, lower);
    let excess = b.divide(Arith::RemUI, length, step);
    b.sub(end, excess)
}
