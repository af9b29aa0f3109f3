//! Scalar promotion: keeps in registers the memory that loops use as variables and accumulators.

use super::ssa::Promoted;
use crate::analysis::dependence::{Access, Accesses, Loop, may_meet};
use crate::analysis::loops::is_innermost;
use crate::analysis::roots::{argument_has, is_fresh, root};
use crate::analysis::uses::Uses;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;

/// Local memory of rank zero that is only loaded and stored becomes values.
pub(super) fn scalars(module: &mut Module, _: &Context) {
    for function in module.functions() {
        let is_scalar = |&id: &Op| {
            let op = &module[id];
            let ty = || module.ty(op.result());
            (op.is(MemRef::Alloca) || op.is(MemRef::Alloc))
                && ty().rank() == 0
                && matches!(ty().element(), it if it.is_float() || it.is_signless_int() || *it == Type::Index)
        };
        let scalars: Vec<_> = module.walk(function).filter(is_scalar).collect();
        if scalars.is_empty() {
            continue;
        }
        let (uses, mut promoted) = (Uses::within(module, function), Promoted::default());
        for id in scalars {
            let (memref, Some(home)) = (module[id].result(), module[id].parent) else { continue };
            let is_access = |&user: &Op| {
                let op = &module[user];
                (op.is(MemRef::Load)
                    || memref::Store::cast(module, op).is_some_and(|it| it.value != memref))
                    && Promoted::can_replace(module, home, user)
            };
            if uses.of(memref).iter().all(is_access) {
                become_zero(module, id);
                promoted.add(module, home, memref, uses.of(memref));
            }
        }
        promoted.visit(module, function);
    }
}

/// Turns an allocation into the constant that its element holds at first.
fn become_zero(module: &mut Module, id: Op) {
    let result = module[id].result();
    module[result].ty = module.ty(result).element().clone();
    let zero = match module.ty(result) {
        Type::Float(kind) => Attr::float(0.0, *kind),
        ty => Attr::int(0, ty.clone()),
    };
    let op = &mut module[id];
    (op.kind, op.attrs, op.facts) = (Arith::Constant.into(), Attrs::default(), Facts::default());
    op.operands.clear();
    op.segments.clear();
    op.set(arith::Constant::value, zero);
}

/// An element that a loop keeps going back to is loaded before it and stored after it.
pub(super) fn elements(module: &mut Module, context: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let counted = open_loop(b, op).filter(|_| is_innermost(b, op) || has_store(b, op))?;
        let accesses = Accesses::of(b, counted)?;
        let elements = promotable(b, counted, &accesses);
        if elements.is_empty() {
            return None;
        }
        context.remark(b.span, format!("keeps {} of its elements in registers", elements.len()));
        let (runs, inits) =
            (b.cmp(IntPredicate::Slt, counted.lower, counted.upper), counted.inits(b));
        Some(b.if_else(runs, |b| promote(b, counted, &elements), |_| inits))
    });
}

fn has_store(module: &Module, op: Op) -> bool {
    module[module.body(op)].ops.iter().any(|&inner| module[inner].is(MemRef::Store))
}

/// The accesses of each element that can be promoted.
fn promotable<'a>(module: &Module, counted: Loop, accesses: &'a Accesses) -> Vec<Vec<&'a Access>> {
    // Before the first check, an access is sure to run and to be in bounds.
    let is_plain = |&&op: &&Op| module.walk(op).all(|it| !module[it].is(Irjit::Check));
    let certain: Vec<_> = module[counted.body].ops.iter().take_while(is_plain).collect();
    let is_scalar = |it: &Access| module[it.op].is(MemRef::Load) || module[it.op].is(MemRef::Store);
    let mut elements: Vec<Vec<&Access>> = Vec::new();
    for first in accesses.list.iter().filter(|it| is_scalar(it) && certain.contains(&&it.op)) {
        let is_same = |it: &Access| (it.memref, &it.indices) == (first.memref, &first.indices);
        let place = memref::Access::of(module, first.op);
        if !place.indices.iter().chain([&place.memref]).all(|&it| counted.is_invariant(module, it))
            || module.ty(first.memref).element().is_memref()
            || elements.iter().any(|it| is_same(it[0]))
        {
            continue;
        }
        let (mut same, others): (Vec<_>, Vec<_>) =
            accesses.list.iter().partition(|it| is_scalar(it) && is_same(it));
        let is_written = same.iter().any(|it| it.writes);
        // LLVM moves a load out by itself, unless the loop writes to the same memref.
        let helps = is_written || others.iter().any(|it| it.writes && it.memref == first.memref);
        let interferes =
            |it: &&Access| (is_written || it.writes) && may_meet(module, first, it, &[]);
        // The store after the loop must not be the only one to reach a constant.
        let origin = root(module, first.memref);
        let can_store = same.iter().any(|it| it.writes && certain.contains(&&it.op))
            || is_fresh(module, origin)
            || argument_has(module, origin, Fact::NoAlias);
        if helps
            && (can_store || !is_written)
            && same.iter().all(|it| Promoted::can_replace(module, counted.body, it.op))
            && !others.iter().any(interferes)
        {
            same.sort_by_key(|it| it.op != first.op);
            elements.push(same);
        }
    }
    elements
}

fn promote(b: &mut Builder, counted: Loop, elements: &[Vec<&Access>]) -> Values {
    let results = b[counted.op].results.clone();
    let places: Vec<_> = elements.iter().map(|it| memref::Access::of(b, it[0].op)).collect();
    let initial: Values = places.iter().map(|it| b.load(it.memref, &it.indices)).collect();
    // A copy has results of its own, to which the elements can be added.
    let copy = b.copy(counted.op, &mut ValueMap::default());
    let copies: FxHashMap<Op, Op> = b.walk(counted.op).zip(b.walk(copy)).collect();
    let mut promoted = Promoted::default();
    for (accesses, initial) in elements.iter().zip(initial) {
        let ops: Vec<_> = accesses.iter().map(|it| copies[&it.op]).collect();
        promoted.add(b, b.block, initial, &ops);
    }
    promoted.visit(b, copy);
    for ((accesses, place), &last) in elements.iter().zip(places).zip(&promoted.current) {
        if accesses.iter().any(|it| it.writes) {
            b.store(last, place.memref, &place.indices);
        }
    }
    b[copy].results[..results.len()].into()
}
