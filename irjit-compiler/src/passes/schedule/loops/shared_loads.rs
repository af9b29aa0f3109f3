//! Neighbouring rows of a stencil read mostly the same elements. Once they are jammed, each is
//! loaded once, and the integers of one row are added up once.

use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::linear::Linear;
use crate::analysis::uses::Uses;
use crate::passes::schedule::nest::inner_loops;
use crate::prelude::*;

/// The memref and the subscripts of a load, some iterations of `outer` later.
fn place(load: &Access, outer: Loop, later: i64) -> (Value, Vec<Linear>) {
    let moved = |it: &Linear| {
        let distance = it.coefficient(outer.induction_var).wrapping_mul(later);
        Linear { constant: it.constant.wrapping_add(distance), ..it.clone() }
    };
    (load.memref, load.subscripts().iter().map(moved).collect())
}

/// Whether an access is a plain load from memory that the loop does not write.
fn is_shareable(module: &Module, accesses: &Accesses, access: &Access) -> bool {
    module[access.op].is(MemRef::Load) && !accesses.may_change(module, access)
}

/// How many of the `moving` accesses are loads that the next iteration of `outer` makes again.
pub(super) fn repeated(
    module: &Module,
    outer: Loop,
    accesses: &Accesses,
    moving: &[&Access],
) -> usize {
    let loads: Vec<_> = moving.iter().filter(|it| is_shareable(module, accesses, it)).collect();
    let step = outer.constant_step(module).unwrap_or(1);
    let next: FxHashSet<_> = loads.iter().map(|it| place(it, outer, step)).collect();
    loads.iter().filter(|it| next.contains(&place(it, outer, 0))).count()
}

/// In each loop inside `jammed`, keeps the first of the loads that read one element, and groups the
/// terms of its sums by their rows.
pub(super) fn merge(module: &mut Module, jammed: Op) {
    let loops: Vec<_> = inner_loops(module, jammed).filter_map(|it| Loop::of(module, it)).collect();
    for inner in loops {
        let Some(accesses) = Accesses::of(module, inner) else { continue };
        let (mut firsts, mut earlier) = (FxHashMap::default(), FxHashMap::default());
        for load in accesses.list.iter().filter(|it| module[it.op].parent == Some(inner.body)) {
            if is_shareable(module, &accesses, load) {
                let first = *firsts.entry(place(load, inner, 0)).or_insert(load.op);
                earlier.extend((first != load.op).then_some((load.op, first)));
            }
        }
        if !earlier.is_empty() {
            regroup_sums(module, inner, &accesses);
            rewrite(module, inner.op, |b, op| Some(b[*earlier.get(&op)?].results.clone()));
        }
    }
}

/// Adds the terms of each row first. Equal sums of a row are then equal ops, which are merged later.
fn regroup_sums(module: &mut Module, inner: Loop, accesses: &Accesses) {
    let uses = Uses::within(module, inner.op);
    let is_sum = |op: Op| {
        module[op].is(Arith::AddI)
            && module[op].parent == Some(inner.body)
            && *module.ty(module[op].result()) != Type::Index
    };
    let is_part = |op| is_sum(op) && matches!(uses.of(module[op].result()), &[it] if is_sum(it));
    let mut grouped = FxHashMap::default();
    for &root in module[inner.body].ops.iter().filter(|&&op| is_sum(op) && !is_part(op)) {
        let (mut rows, mut open) = (Vec::<(_, Values)>::new(), vec![module[root].result()]);
        while let Some(term) = open.pop() {
            if let Some(op) = module.defining_op(term).filter(|&op| op == root || is_part(op)) {
                open.extend(module[op].operands.iter().rev());
                continue;
            }
            let row = load_behind(module, term).and_then(|op| accesses.of_op(op));
            let row = row.map(|it| (it.memref, it.subscripts().first()));
            match rows.iter_mut().find(|it| it.0 == row) {
                Some((_, terms)) => terms.push(term),
                None => rows.push((row, smallvec![term])),
            }
        }
        grouped.insert(root, Vec::from_iter(rows.into_iter().map(|it| it.1)));
    }
    let total = |b: &mut Builder, terms: Values| terms.into_iter().reduce(|x, y| b.add(x, y));
    rewrite_inner_first(module, inner.op, |b, op| {
        let rows = grouped.remove(&op).filter(|it| it.len() > 1)?;
        let sums = rows.into_iter().filter_map(|terms| total(b, terms)).collect();
        Some(smallvec![total(b, sums)?])
    });
}

/// The load of which `term` is a multiple, perhaps in a wider type.
fn load_behind(module: &Module, term: Value) -> Option<Op> {
    let op = module.defining_op(term)?;
    match module[op].kind {
        OpKind::MemRef(MemRef::Load) => Some(op),
        OpKind::Arith(Arith::ExtUI | Arith::ExtSI | Arith::MulI | Arith::ShLI) => {
            let mut factors =
                module[op].operands.iter().filter(|&&it| module.constant(it).is_none());
            load_behind(module, *factors.next()?)
        }
        _ => None,
    }
}
