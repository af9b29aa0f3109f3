//! Removes each `irjit.own` that would never copy, so that later passes see plain memory.
//!
//! Those that remain decide at run time, by the reference count.

use super::liveness::{escaping_roots, last_needs};
use crate::analysis::roots::{is_fresh, root, without_casts};
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    for function in module.functions() {
        if module.walk(function).any(|op| module[op].is(Irjit::Own)) {
            rewrite_inner_first(module, function, |b, op| {
                b[op].is(Scf::For).then(|| update_before_loop(b, op))?
            });
            reuse_fresh(module, function);
        }
    }
}

/// The `own`s in `block` that are the last to need their source, and its only way out of sight.
fn final_owns(module: &Module, block: Block) -> FxHashSet<Op> {
    let ops = &module[block].ops;
    let last = last_needs(module, ops);
    let inside = ops.iter().flat_map(|&op| module.walk(op));
    let escaping: FxHashSet<Value> =
        inside.flat_map(|op| escaping_roots(module, &module[op])).collect();
    let is_final = |&(position, &op): &(usize, &Op)| {
        let source = irjit::Own::cast(module, op).map(|own| root(module, own.source));
        source.is_some_and(|source| {
            module.defining_block(source) == Some(block)
                && last[&source] == position
                && !escaping.contains(&source)
        })
    };
    ops.iter().enumerate().filter(is_final).map(|(_, &op)| op).collect()
}

fn reuse_fresh(module: &mut Module, function: Op) {
    // In a region of several blocks, one block does not show every use.
    let blocks = module.walk(function).flat_map(|op| module.blocks(op));
    let alone = blocks.filter(|&block| module[module[block].parent].blocks.len() == 1);
    let mut removable: FxHashSet<Op> = alone.flat_map(|block| final_owns(module, block)).collect();
    removable
        .retain(|&op| is_fresh(module, without_casts(module, irjit::Own::of(module, op).source)));
    rewrite(module, function, |b, op| {
        let (source, ty) = removable
            .contains(&op)
            .then(|| (irjit::Own::of(b, op).source, b.ty(b[op].result()).clone()))?;
        let cast = NewOp::new(MemRef::Cast).operand(without_casts(b, source)).fact(Fact::Proven);
        Some(smallvec![b.value(cast.result(ty))])
    });
}

/// Where each round of a loop only updates a carried tensor, owns it once before the loop instead.
fn update_before_loop(b: &mut Builder, id: Op) -> Option<Values> {
    let (op, body) = (b[id].clone(), b.body(id));
    if !op
        .results
        .iter()
        .any(|&result| b.ty(result).has_identity_layout() && b.ty(result).is_memref())
    {
        return None;
    }
    let (finals, for_op) = (final_owns(b, body), scf::For::of(b, id));
    let escapes =
        b.walk(id).skip(1).flat_map(|inner| escaping_roots(b, &b[inner])).collect::<Vec<_>>();
    let mut results = op.results.clone();
    let (mut same, mut removed) = (ValueMap::default(), FxHashSet::default());
    for at in (0..op.results.len()).rev() {
        let (carried, next) = (for_op.carried[at], for_op.yielded(b)[at]);
        let own_of = |value: &Value| {
            let own = b.defining_op(*value).filter(|op| finals.contains(op));
            own.filter(|&op| !b[op].facts.has(Fact::CopiesMemref) && b.ty(*value) == b.ty(carried))
        };
        let chain: Vec<Value> = std::iter::successors(Some(next), |value| {
            Some(irjit::Own::of(b, own_of(value)?).source)
        })
        .collect();
        let leaves_once = escapes.iter().filter(|&&it| it == next).count() == 1;
        if chain.len() < 2 || chain.last() != Some(&carried) || !leaves_once {
            continue;
        }
        removed.extend(chain.iter().filter_map(own_of));
        results[at] = b.cast(Irjit::Own, for_op.inits[at], b.ty(carried).clone());
        same.extend(chain.into_iter().map(|value| (value, results[at])));
        remove_carried(b, id, at);
    }
    if removed.is_empty() {
        return None;
    }
    b[body].ops.retain(|op| !removed.contains(op));
    b.substitute(id, &same);
    let inits = scf::For::of(b, id).inits;
    let new = NewOp::new(Scf::For).operands(&for_op.range()).group(&inits);
    let new = new.results(b.types(&inits)).inheriting(&op).region(b[body].parent);
    let mut kept = b.values(new).into_iter();
    results
        .iter_mut()
        .zip(&op.results)
        .filter(|(new, old)| **new == **old)
        .for_each(|(slot, _)| *slot = kept.next().unwrap_or(*slot));
    Some(results)
}

fn remove_carried(module: &mut Module, for_op: Op, at: usize) {
    let scf::For { body, mut inits, carried, .. } = scf::For::of(module, for_op);
    let (end, mut yielded) = (module.terminator(body), Values::from(module.yielded(body)));
    inits.remove(at);
    yielded.remove(at);
    module[body].args.retain(|arg| *arg != carried[at]);
    module[for_op].set(scf::For::inits, inits);
    module[end].set(scf::Yield::values, yielded);
}
