//! Finds contractions in loop nests, and makes each a `linalg.generic` between the rest of its nest.
//!
//! The generic keeps the order of the sum and the arithmetic as written, so results do not change.

mod generic;
mod split;
mod statement;

use super::plan::LEAST_WORK;
use crate::prelude::*;
use split::Split;
use statement::Statement;

/// The most ops in a nest that is looked at, which keeps the pass linear.
const LARGEST_NEST: usize = 300;

pub(super) fn run(module: &mut Module, context: &Context) {
    for function in module.functions() {
        rewrite(module, function, |b, nest| {
            let is_cold =
                b[nest].is(Scf::For) && b.ancestors(nest).any(|op| b[op].facts.has(Fact::Cold));
            if !is_counted(b, nest) || is_cold || !b[nest].results.is_empty() || !is_quiet(b, nest)
            {
                return None;
            }
            let statements = b.walk(nest).filter_map(|op| Statement::ending_in(b, nest, op));
            let mut worthwhile =
                statements.filter(|it| it.work(b).is_none_or(|work| work >= LEAST_WORK));
            let (statement, split) =
                worthwhile.find_map(|it| Split::of(b, &it).map(|split| (it, split)))?;
            drop(worthwhile);
            context.remark(b.span, format!("{} loops form a contraction", statement.loops.len()));
            split.build(b, &statement);
            Some(Values::new())
        });
    }
}

/// Whether `op` is a loop over `index` values with a step of one.
fn is_counted(module: &Module, op: Op) -> bool {
    let op = &module[op];
    op.is(Scf::For)
        && *module.ty(op.operands[0]) == Type::Index
        && module.constant_int(op.operands[2]) == Some(1)
        && !op.attrs.has("unsignedCmp")
        && !op.facts.has(Fact::Cold)
        && !op.facts.has(Fact::BetweenBarriers)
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
