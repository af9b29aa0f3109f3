//! Recognises the statement of a contraction within a loop nest.

use super::is_counted;
use crate::analysis::linear::Linear;
use crate::analysis::roots::{may_alias, root};
use crate::passes::schedule::contraction::product::{Product, is_lane_type};
use crate::prelude::*;

/// A load or a store.
pub(super) struct Access {
    pub op: Op,
    pub memref: Value,
    pub subscripts: Vec<Linear>,
}

impl Access {
    pub fn of(module: &Module, op: Op) -> Option<Self> {
        let operands = match module[op].kind {
            OpKind::MemRef(MemRef::Load) => &module[op].operands[..],
            OpKind::MemRef(MemRef::Store) => &module[op].operands[1..],
            _ => return None,
        };
        let subscripts = operands[1..].iter().map(|&it| Linear::of(module, it)).collect();
        Some(Self { op, memref: operands[0], subscripts })
    }

    pub fn uses(&self, counter: Value) -> bool {
        self.subscripts.iter().any(|it| it.coefficient(counter) != 0)
    }
}

/// Where a statement keeps its sum.
pub(super) enum Sum {
    /// In the element that this store writes.
    Stored(Access),
    /// In the value that the loops from this one in carry.
    Carried { depth: usize },
}

/// `sum += f(a) * g(b)`, under loops whose bounds are the same throughout the nest.
pub(super) struct Statement {
    /// From the outside in. The first is the nest.
    pub loops: Vec<Op>,
    pub factors: [Access; 2],
    pub sum: Sum,
    /// The sum before and after one step.
    pub before: Value,
    pub after: Value,
}

impl Statement {
    /// The statement whose last op, a store or a yield, is `end`.
    pub fn ending_in(module: &Module, nest: Op, end: Op) -> Option<Self> {
        if !module[end].is(MemRef::Store) && !module[end].is(Scf::Yield) {
            return None;
        }
        let mut loops: Vec<_> =
            module.ancestors(end).skip(1).take_while(|&op| op != nest).collect();
        loops.push(nest);
        loops.reverse();
        let outside = |value: Value| !module.is_defined_in(value, nest);
        let is_regular = |&op: &Op| {
            is_counted(module, op) && module[op].operands[..2].iter().all(|&it| outside(it))
        };
        if loops.len() < 2 || !loops.iter().all(is_regular) {
            return None;
        }
        let load = |value| Access::of(module, module.defining_op(value)?);
        let (after, body) = (*module[end].operands.first()?, module[end].parent?);
        let sum = match Access::of(module, end) {
            Some(store) if loops.iter().all(|&op| module[op].results.is_empty()) => {
                Sum::Stored(store)
            }
            Some(_) => return None,
            None => Sum::Carried { depth: carrying_depth(module, &loops)? },
        };
        let is_sum = |value| match &sum {
            Sum::Carried { .. } => module[body].args.get(1) == Some(&value),
            Sum::Stored(store) => load(value).is_some_and(|it| {
                module[it.op].parent == Some(body)
                    && it.memref == store.memref
                    && it.subscripts == store.subscripts
            }),
        };
        let (_, before, [x, y]) =
            Product::of(module, after, &is_sum, &|it| outside(it).then_some(it))?;
        let statement = Self { loops, factors: [load(x)?, load(y)?], sum, before, after };
        statement.is_contraction(module).then_some(statement)
    }

    fn is_contraction(&self, module: &Module) -> bool {
        let counters = self.counters(module);
        let is_known =
            |value| counters.contains(&value) || !module.is_defined_in(value, self.loops[0]);
        let is_strided = |it: &Access| {
            let ty = module.ty(it.memref);
            is_known(it.memref)
                && ty.strided().is_some()
                && is_lane_type(ty.element())
                && it.subscripts.iter().flat_map(|it| &it.terms).all(|&(value, _)| is_known(value))
        };
        // An access in bounds is what bounds a loop's size.
        let is_bounded = |&counter: &Value| self.factors.iter().any(|it| it.uses(counter));
        let output_fits = match &self.sum {
            Sum::Carried { .. } => true,
            Sum::Stored(store) => {
                let kept = counters.iter().filter(|&&it| store.uses(it)).count();
                let is_plain = |it: &Linear| {
                    counters.iter().filter(|&&counter| it.coefficient(counter) != 0).count() < 2
                };
                let body = module[store.op].parent;
                // The generic reads a factor anew in each step, and tests for overlap when it runs.
                let is_safe = |it: &Access| match module[it.op].parent == body {
                    true => root(module, it.memref) != root(module, store.memref),
                    false => !may_alias(module, it.memref, store.memref),
                };
                is_strided(store)
                    && (1..counters.len()).contains(&kept)
                    && store.subscripts.iter().all(is_plain)
                    && self.factors.iter().all(is_safe)
            }
        };
        output_fits && self.factors.iter().all(is_strided) && counters.iter().all(is_bounded)
    }

    pub fn counters(&self, module: &Module) -> Vec<Value> {
        self.loops.iter().map(|&op| module[module.body(op)].args[0]).collect()
    }

    /// How often the statement runs, if that is known.
    pub fn work(&self, module: &Module) -> Option<i64> {
        self.loops.iter().try_fold(1i64, |work, &op| {
            let [lower, upper] = module[op].first_operands().map(|it| module.constant_int(it));
            Some(work.saturating_mul(upper?.saturating_sub(lower?).max(0)))
        })
    }
}

/// Where the loops begin that pass one value in and out untouched, and write no memory. The loops
/// around them carry nothing.
fn carrying_depth(module: &Module, loops: &[Op]) -> Option<usize> {
    let depth = loops.iter().position(|&op| !module[op].results.is_empty())?;
    let passes_on = |pair: &[Op]| {
        let (body, inner) = (module.body(pair[0]), &module[pair[1]]);
        inner.group(3) == &module[body].args[1..]
            && module[module.terminator(body)].operands == inner.results
    };
    let fits = module[loops[depth]].results.len() == 1
        && loops[depth..].windows(2).all(passes_on)
        && module.walk(loops[depth]).all(|op| !module[op].is(MemRef::Store));
    fits.then_some(depth)
}
