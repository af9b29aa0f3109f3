//! Loads of one element in one iteration are made once. A source may spell one twice, and the rows of
//! a stencil read mostly the same elements once they are jammed. Those also share their sums of integers.

use crate::analysis::dependence::{Access, Accesses, Loop, lone};
use crate::analysis::linear::Linear;
use crate::analysis::loops::{inner_loops, is_innermost};
use crate::analysis::uses::Uses;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;

/// Whether an access is a plain load from memory that the loop does not write.
fn is_shareable(module: &Module, accesses: &Accesses, access: &Access) -> bool {
    module[access.op].is(MemRef::Load)
        && module.ty(access.memref).element().width().is_some()
        && !accesses.may_change(module, access)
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
    let unclamp = |sum: &Linear| {
        let constant = Linear { constant: sum.constant, ..Linear::default() };
        sum.terms.iter().fold(constant, |all, &(mut value, factor)| {
            while let Some(inner) =
                module.defining_op(value).and_then(|it| clamped(module, it, outer))
            {
                value = inner;
            }
            all.plus(factor, &Linear::of(module, value))
        })
    };
    let rows = |load: &Access| Vec::from_iter(load.subscripts().iter().map(unclamp));
    let later = |mut sum: Linear| {
        sum.constant =
            sum.constant.wrapping_add(sum.coefficient(outer.induction_var).wrapping_mul(step));
        sum
    };
    let next: FxHashSet<_> = loads
        .iter()
        .map(|it| (it.memref, Vec::from_iter(rows(it).into_iter().map(later))))
        .collect();
    loads.iter().filter(|it| next.contains(&(it.memref, rows(it)))).count()
}

/// What `op` clamps, if it keeps that from going before the first or beyond the last iteration of `rows`.
fn clamped(module: &Module, op: Op, rows: Loop) -> Option<Value> {
    let (bound, shift) = match module[op].kind {
        OpKind::Arith(Arith::MaxSI) => (rows.lower, 0),
        OpKind::Arith(Arith::MinSI) => (rows.upper, -1),
        _ => return None,
    };
    let arith::Binary { lhs, rhs } = arith::Binary::of(module, op);
    let is_limit = |it: Value| {
        *module.ty(it) == Type::Index
            && Linear::of(module, it).plus(-1, &Linear::of(module, bound)).as_constant()
                == Some(shift)
    };
    [[lhs, rhs], [rhs, lhs]].into_iter().find(|it| is_limit(it[1])).map(|it| it[0])
}

/// A row that is itself one of the `copies` neighbours that `jammed` runs together lies within `whole`,
/// and needs no clamp.
pub(super) fn drop_clamps(module: &mut Module, jammed: Op, whole: Loop, copies: i64) {
    let first = lone(scf::For::of(module, jammed).induction_var);
    rewrite(module, jammed, |b, op| {
        let row = clamped(b, op, whole)?;
        let copy = Linear::of(b, row).plus(-1, &first).as_constant()?;
        (0..copies).contains(&copy).then(|| smallvec![row])
    });
}

pub(super) fn run(module: &mut Module, _: &Context) {
    let mut loops: Vec<_> =
        module.walk(module.root).filter_map(|op| open_loop(module, op)).collect();
    loops.retain(|it| is_innermost(module, it.op) && loads_an_array_twice(module, it.op));
    for counted in loops {
        if let Some(accesses) = Accesses::of(module, counted) {
            merge(module, counted, &earlier_loads(module, counted, &accesses));
        }
    }
}

fn loads_an_array_twice(module: &Module, op: Op) -> bool {
    let (mut loads, mut seen) =
        (module.walk(op).filter_map(|it| memref::Load::cast(module, it)), FxHashSet::default());
    loads.any(|it| !seen.insert(it.memref))
}

/// Merges the loads in each loop inside `jammed`, and groups the terms of its sums by their rows.
pub(super) fn among_rows(module: &mut Module, jammed: Op) {
    let loops: Vec<_> = inner_loops(module, jammed).filter_map(|it| Loop::of(module, it)).collect();
    for inner in loops {
        let Some(accesses) = Accesses::of(module, inner) else { continue };
        let earlier = earlier_loads(module, inner, &accesses);
        if !earlier.is_empty() {
            regroup_sums(module, inner, &accesses);
            merge(module, inner, &earlier);
        }
    }
}

/// For each load that is sure to follow one of the same element, that one.
fn earlier_loads(module: &Module, counted: Loop, accesses: &Accesses) -> FxHashMap<Op, Op> {
    let (mut firsts, mut earlier) = (FxHashMap::default(), FxHashMap::default());
    for load in accesses.list.iter().filter(|it| is_shareable(module, accesses, it)) {
        let place = (load.memref, load.subscripts());
        if let Some(&first) = firsts.get(&place) {
            earlier.insert(load.op, first);
        } else if module[load.op].parent == Some(counted.body) {
            firsts.insert(place, load.op);
        }
    }
    earlier
}

fn merge(module: &mut Module, counted: Loop, earlier: &FxHashMap<Op, Op>) {
    if !earlier.is_empty() {
        rewrite(module, counted.op, |b, op| Some(b[*earlier.get(&op)?].results.clone()));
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
