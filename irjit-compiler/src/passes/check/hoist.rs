//! Takes checks out of loops.
//!
//! A loop becomes two: one without the checks, which runs when a guard shows that they would all
//! pass, and a cold one that keeps them. The guard may be cautious, because it decides only the
//! speed. So a legal program never fails, and an error has the values and the order that it would
//! have had.

use super::prove::{live_checks, remove};
use crate::analysis::bounds::{Guard, Order, guard_for};
use crate::analysis::loops::is_loop;
use crate::prelude::*;

/// Ops in the largest loop that is worth having twice.
const LARGEST_LOOP: usize = 3000;
/// How many loops around a loop may have been doubled already.
const MOST_VERSIONS: usize = 3;

pub(super) fn run(module: &mut Module, context: &Context) {
    for function in module.functions() {
        visit(module, context, function, 0);
    }
}

fn visit(module: &mut Module, context: &Context, scope: Op, versions: usize) {
    for block in module.blocks(scope).collect::<Vec<_>>() {
        for position in 0..module[block].ops.len() {
            let op = module[block].ops[position];
            if module[op].regions.is_empty() || module[op].facts.has(Fact::Cold) {
                continue;
            }
            let hoisted = (versions < MOST_VERSIONS).then(|| hoist(module, context, op)).flatten();
            if let Some(replacement) = hoisted {
                module[block].ops[position] = replacement;
                module[replacement].parent = Some(block);
            }
            visit(module, context, op, versions + usize::from(hoisted.is_some()));
        }
    }
}

/// Gives the op that takes the loop's place and its results. The loop itself, now without the
/// checks, is inside that op.
fn hoist(module: &mut Module, context: &Context, id: Op) -> Option<Op> {
    if !is_loop(&module[id]) || module.walk(id).nth(LARGEST_LOOP).is_some() {
        return None;
    }
    // A device's threads might choose different versions, and they must meet in one place.
    let meets = |op: Op| matches!(module[op].kind, OpKind::Irjit(Irjit::Barrier | Irjit::Shuffle));
    if module.walk(id).any(meets) {
        return None;
    }
    let order = Order::of(module, id);
    let (mut guard, mut guarded) = (Guard::ALWAYS, FxHashSet::default());
    for check in live_checks(module, id) {
        if let Some(more) = guard_for(module, &order, check) {
            guard = guard.and(more);
            guarded.insert(check);
        }
    }
    if guarded.is_empty() {
        return None;
    }
    let (span, home) = (module[id].span, module[id].parent?);
    context.remark(span, format!("checks: {} hoisted out of this loop", guarded.len()));

    let cold = module.copy_op(id, &mut ValueMap::default());
    for op in module.walk(cold).collect::<Vec<_>>() {
        if is_loop(&module[op]) {
            module[op].facts.add(Fact::Cold);
        }
    }
    remove(module, &guarded);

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
