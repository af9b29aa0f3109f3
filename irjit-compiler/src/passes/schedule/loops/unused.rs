//! Stops loops and conditionals from carrying values that nothing needs, since those would tie
//! each iteration to the one before.

use crate::analysis::effects::is_speculatable;
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    let needed = needed_values(module);
    for id in module.walk(module.root).collect::<Vec<_>>() {
        let keep: Vec<_> = module[id].results.iter().map(|it| needed.contains(it)).collect();
        if !passes_values(&module[id]) || !keep.contains(&false) {
            continue;
        }
        let kept = |values: &[Value]| -> Values {
            values.iter().zip(&keep).filter(|it| *it.1).map(|it| *it.0).collect()
        };
        module[id].results = kept(&module[id].results);
        for block in module.blocks(id).collect::<Vec<_>>() {
            let end = module.terminator(block);
            let yielded = kept(&module[end].operands);
            module[end].set_group(0, &yielded);
            if let Some(view) = scf::For::cast(module, id) {
                let (args, inits) = (kept(&view.carried), kept(&view.inits));
                module[block].args.truncate(1);
                module[block].args.extend(args);
                module[id].set(scf::For::inits, inits);
            }
        }
    }
    for block in module.walk(module.root).flat_map(|op| module.blocks(op)).collect::<Vec<_>>() {
        let is_unneeded = |&op: &Op| {
            is_speculatable(module, &module[op])
                && !module[op].results.iter().any(|it| needed.contains(it))
        };
        let unneeded: FxHashSet<_> =
            module[block].ops.iter().copied().filter(is_unneeded).collect();
        module.retain_ops(block, |op| !unneeded.contains(op));
    }
}

fn passes_values(op: &Operation) -> bool {
    op.is(Scf::For) || op.is(Scf::If)
}

/// The values that effects depend on. A loop's result and its argument are needed together.
fn needed_values(module: &Module) -> FxHashSet<Value> {
    let mut pending = Vec::new();
    for id in module.walk(module.root) {
        let op = &module[id];
        let is_passed_on = || module.parent_op(id).is_some_and(|it| passes_values(&module[it]));
        match op.kind {
            OpKind::Scf(Scf::For) => pending.extend(scf::For::of(module, op).range()),
            OpKind::Scf(Scf::Yield) if is_passed_on() => {}
            _ if is_speculatable(module, op) => {}
            _ => pending.extend_from_slice(&op.operands),
        }
    }
    let mut needed = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if needed.insert(value) {
            add_sources(module, value, &mut pending);
        }
    }
    needed
}

fn add_sources(module: &Module, value: Value, pending: &mut Vec<Value>) {
    let position = |values: &[Value]| values.iter().position(|&it| it == value);
    match module[value].def {
        Def::Result(id) if passes_values(&module[id]) => {
            let Some(at) = position(&module[id].results) else { return };
            pending.extend(module.blocks(id).map(|it| module.yielded(it)[at]));
            pending.extend(scf::For::cast(module, id).map(|it| it.inits[at]));
        }
        Def::Result(id) => pending.extend_from_slice(&module[id].operands),
        Def::Argument(block) => {
            let owner = module.owner(block).filter(|&it| module[it].is(Scf::For));
            let carried = owner.and_then(|it| Some((it, position(&module[block].args[1..])?)));
            pending.extend(carried.map(|(owner, at)| module[owner].results[at]));
        }
        Def::Pending => {}
    }
}
