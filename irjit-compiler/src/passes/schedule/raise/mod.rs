//! Finds contractions in loop nests, and makes each a `linalg.generic` between the rest of its nest.
//!
//! The generic keeps the order of the reduction and the arithmetic as written, so results do not change.

mod distribute;
mod generic;
mod statement;

use super::nest::is_innermost;
use super::structured::LEAST_WORK;
use crate::analysis::dependence::{Accesses, Loop};
use crate::prelude::*;
use distribute::Distribution;
use statement::Statement;

/// The most ops in a nest that is looked at, which keeps the pass linear.
const LARGEST_NEST: usize = 300;

pub(super) fn run(module: &mut Module, context: &Context) {
    for function in module.functions() {
        rewrite(module, function, |b, op| {
            let nest = Loop::of(b, op).filter(|&it| is_counted(b, it))?;
            let is_cold = b.ancestors(op).any(|op| b[op].facts.has(Fact::Cold));
            if is_cold || !b[op].results.is_empty() || is_innermost(b, op) || !is_quiet(b, op) {
                return None;
            }
            let accesses = Accesses::of(b, nest)?;
            let statements =
                b.walk(op).filter_map(|end| Statement::ending_in(b, nest, &accesses, end));
            let mut worthwhile =
                statements.filter(|it| it.work(b).is_none_or(|work| work >= LEAST_WORK));
            let (statement, distribution) =
                worthwhile.find_map(|it| Distribution::of(b, &it).map(|parts| (it, parts)))?;
            drop(worthwhile);
            context.remark(b.span, format!("{} loops form a contraction", statement.loops.len()));
            distribution.build(b, &statement);
            Some(Values::new())
        });
    }
}

/// Whether a loop has a step of one, and is neither cold nor a stage of a launch.
fn is_counted(module: &Module, counted: Loop) -> bool {
    let facts = &module[counted.op].facts;
    counted.constant_step(module) == Some(1)
        && !facts.has(Fact::Cold)
        && !facts.has(Fact::BetweenBarriers)
}

/// Whether a nest is small, always ends without failing, and only computes, loads and stores.
fn is_quiet(module: &Module, nest: Op) -> bool {
    let is_quiet = |op: &Operation| match op.kind {
        OpKind::MemRef(MemRef::Load | MemRef::Store)
        | OpKind::Scf(Scf::For | Scf::If | Scf::Yield) => true,
        // Its check, if it needed one, is an op of its own.
        OpKind::Arith(_) => true,
        _ => op.def().effects == Effects::Pure && op.regions.is_empty(),
    };
    module.walk(nest).enumerate().all(|(count, op)| count < LARGEST_NEST && is_quiet(&module[op]))
}
