//! Finds contractions in loop nests, and makes each a `linalg.generic` between the rest of its nest.
//! A nest over flat arrays gets views of them first, and one whose bounds depend on each other is cut into blocks.
//!
//! The generic keeps the order of the reduction and the arithmetic as written, so results do not change.

mod delinearise;
mod distribute;
mod generic;
mod statement;
mod triangular;

use super::nest::is_innermost;
use super::structured::is_tiny;
use crate::analysis::dependence::{Accesses, Loop};
use crate::analysis::loops::is_cold;
use crate::prelude::*;
use delinearise::Delinearisation;
use distribute::Distribution;
use statement::Statement;

/// The most ops in a nest that is looked at, which keeps the pass linear.
const LARGEST_NEST: usize = 300;

pub(super) fn run(module: &mut Module, context: &Context) {
    let (mut blocked, mut left_flat) = (FxHashSet::default(), FxHashSet::default());
    for function in module.functions() {
        rewrite(module, function, |b, op| {
            let is_within =
                |b: &Builder, nests: &FxHashSet<Op>| b.ancestors(op).any(|it| nests.contains(&it));
            let nest = candidate(b, op).filter(|_| !is_within(b, &blocked))?;
            let accesses = Accesses::of(b, nest);
            if accesses.as_ref().and_then(|it| raise(b, context, nest, it)).is_none() {
                let flat = accesses.filter(|_| !is_within(b, &left_flat));
                // Both versions of a flat nest come here again, and may be triangular.
                match flat.and_then(|it| delinearise(b, context, nest, &it)) {
                    Some(as_written) => left_flat.insert(as_written),
                    None => blocked.insert(triangular::block(b, context, nest)?),
                };
            }
            Some(Values::new())
        });
    }
}

/// Appends the parts of `nest`, if it has a rectangular contraction that can be taken out of it.
fn raise(b: &mut Builder, context: &Context, nest: Loop, accesses: &Accesses) -> Option<()> {
    let (statement, distribution) = Statement::all_in(b, nest, accesses)
        .filter(|it| it.is_rectangular(b) && it.has_separate_inputs(b))
        .filter(|it| !is_tiny(&it.extents(b)) && !it.is_small_filter(b))
        .find_map(|it| Distribution::of(b, &it).map(|parts| (it, parts)))?;
    context.remark(b.span, format!("{} loops form a contraction", statement.loops.len()));
    distribution.build(b, &statement);
    Some(())
}

/// Appends a version of `nest` that has views for its flat arrays, if that shows a contraction, or
/// shows which elements it writes. Gives the copy that runs where there can be no views, which is
/// legal and may be common, as for a stride of zero.
fn delinearise(b: &mut Builder, context: &Context, nest: Loop, accesses: &Accesses) -> Option<Op> {
    let (mut flat, mut raised) = (Delinearisation::of(b, nest, accesses)?, None);
    let mut parts = b.yielding_region(&[], |b, _| {
        let copy = flat.through_views(b);
        raised = Loop::of(b, copy).and_then(|it| raise(b, context, it, &Accesses::of(b, it)?));
        Values::new()
    });
    if raised.is_none() {
        flat = flat.with_one_view_each(b, accesses)?;
        context.remark(b.span, "its flat arrays get a dimension for each stride");
        parts = b.yielding_region(&[], |b, _| {
            let copy = flat.through_views(b);
            b.append(copy);
            Values::new()
        });
    }
    let has_views = flat.build_test(b, accesses);
    let copy = b.copy_op(nest.op, &mut ValueMap::default());
    let as_written = b.yielding_region(&[], |b, _| {
        b.append(copy);
        Values::new()
    });
    b.build(NewOp::new(Scf::If).operand(has_views).region(parts).region(as_written));
    Some(copy)
}

/// The loop `op`, if it is a nest that may be taken apart.
fn candidate(module: &Module, op: Op) -> Option<Loop> {
    let nest = Loop::of(module, op).filter(|&it| is_counted(module, it))?;
    (!is_cold(module, op)
        && module[op].results.is_empty()
        && !is_innermost(module, op)
        && is_quiet(module, op))
    .then_some(nest)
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
