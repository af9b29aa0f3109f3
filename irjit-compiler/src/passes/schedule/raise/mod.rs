//! Finds contractions in loop nests, and makes each a `linalg.generic` between the rest of its nest.
//! A nest over flat arrays gets views of them first, and one whose bounds depend on each other is cut into
//! blocks. Sums that the nest uses and never stores get temporaries.
//!
//! The generic keeps the order of the reduction and the arithmetic as written, so results do not change.

mod delinearise;
mod distribute;
mod expand;
mod generic;
mod statement;
mod triangular;

use super::nest::is_innermost;
use super::structured::is_tiny;
use crate::analysis::dependence::{Accesses, Loop};
use crate::analysis::loops::{counting_loop, is_cold};
use crate::prelude::*;
use delinearise::Delinearisation;
use distribute::Distribution;
use expand::Expansion;
use statement::Statement;

/// The most ops in a nest that is looked at, which keeps the pass linear.
const LARGEST_NEST: usize = 300;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut raiser = Raiser {
        context,
        blocked: FxHashSet::default(),
        left_flat: FxHashSet::default(),
        unexpanded: FxHashSet::default(),
    };
    for function in module.functions() {
        rewrite(module, function, |b, op| raiser.rewrite(b, op));
    }
}

/// What replaces a nest is offered in turn, so each transform notes where it has been.
struct Raiser<'c> {
    context: &'c Context<'c>,
    blocked: FxHashSet<Op>,
    /// The blocks that hold a nest as it was written, or whatever another transform has made of that.
    left_flat: FxHashSet<Block>,
    unexpanded: FxHashSet<Block>,
}

impl Raiser<'_> {
    fn rewrite(&mut self, b: &mut Builder, op: Op) -> Option<Values> {
        let nest =
            candidate(b, op).filter(|_| !b.ancestors(op).any(|it| self.blocked.contains(&it)))?;
        let accesses = Accesses::of(b, nest)?;
        if let Some(results) = self.raise(b, nest, &accesses) {
            return Some(results);
        }
        // Both versions of a flat nest come here again, and may be triangular.
        if let Some(results) = self.delinearise(b, nest, &accesses) {
            return Some(results);
        }
        is_distributable(b, nest).then_some(())?;
        self.blocked.insert(triangular::block(b, self.context, nest)?);
        Some(Values::new())
    }

    /// Appends the parts of `nest`, if it has a rectangular contraction that can be taken out of it.
    fn raise(&mut self, b: &mut Builder, nest: Loop, accesses: &Accesses) -> Option<Values> {
        self.distribute(b, nest, accesses).or_else(|| self.expand(b, nest, accesses))
    }

    fn distribute(&self, b: &mut Builder, nest: Loop, accesses: &Accesses) -> Option<Values> {
        is_distributable(b, nest).then_some(())?;
        let (statement, distribution) = Statement::all_in(b, nest, accesses)
            .filter(|it| it.is_rectangular(b) && it.has_separate_inputs(b))
            .filter(|it| !is_tiny(&it.extents(b)) && !it.is_small_filter(b))
            .find_map(|it| Distribution::of(b, &it).map(|parts| (it, parts)))?;
        self.context.remark(b.span, format!("{} loops form a contraction", statement.loops.len()));
        distribution.build(b, &statement);
        Some(Values::new())
    }

    fn expand(&mut self, b: &mut Builder, nest: Loop, accesses: &Accesses) -> Option<Values> {
        (!is_within(b, &self.unexpanded)).then_some(())?;
        let expansion = Expansion::of(b, self.context, nest, accesses)?;
        let pays = expansion.build_test(b, self.context);
        (b.constant_bool(pays) != Some(false)).then_some(())?;
        let as_written = |b: &mut Builder| append_copy(b, nest, &mut self.unexpanded);
        Some(b.if_else(pays, |b| expansion.build(b, self.context), as_written))
    }

    /// Appends a version of `nest` that has views for its flat arrays, if that shows a contraction, or
    /// shows which elements it writes. A copy runs where there can be no views, which is legal and may be
    /// common, as for a stride of zero.
    fn delinearise(&mut self, b: &mut Builder, nest: Loop, accesses: &Accesses) -> Option<Values> {
        (!is_within(b, &self.left_flat)).then_some(())?;
        let (mut flat, mut is_raised) = (Delinearisation::of(b, nest, accesses)?, false);
        let mut parts = b.yielding_region(&[], |b, _| {
            let copy = flat.through_views(b);
            let results = Loop::of(b, copy).and_then(|it| self.raise(b, it, &Accesses::of(b, it)?));
            is_raised = results.is_some();
            results.unwrap_or_default()
        });
        if !is_raised {
            flat = flat.with_one_view_each(b, accesses).filter(|_| is_distributable(b, nest))?;
            self.context.remark(b.span, "its flat arrays get a dimension for each stride");
            parts = b.yielding_region(&[], |b, _| {
                let copy = flat.through_views(b);
                b.append(copy);
                Values::new()
            });
        }
        let has_views = flat.build_test(b, accesses);
        let as_written = b.yielding_region(&[], |b, _| append_copy(b, nest, &mut self.left_flat));
        let choice = NewOp::new(Scf::If).operand(has_views).results(b.types(&b[nest.op].results));
        Some(b.values(choice.region(parts).region(as_written)))
    }
}

/// Appends a copy of `nest`, adds its block to `blocks`, and gives its results.
fn append_copy(b: &mut Builder, nest: Loop, blocks: &mut FxHashSet<Block>) -> Values {
    let copy = b.copy(nest.op, &mut ValueMap::default());
    blocks.insert(b.block);
    b[copy].results.clone()
}

/// Whether the builder's place is in one of `blocks`, at any depth.
fn is_within(b: &Builder, blocks: &FxHashSet<Block>) -> bool {
    let mut around = std::iter::successors(Some(b.block), |&it| b[b.owner(it)?].parent);
    around.any(|it| blocks.contains(&it))
}

/// The loop `op`, if it is a small nest whose subscripts are in bounds wherever its loops and branches
/// let them be.
fn candidate(module: &Module, op: Op) -> Option<Loop> {
    let nest = Loop::of(module, op).filter(|&it| is_counted(module, it))?;
    let is_plain = |op: &Operation| match op.kind {
        OpKind::Irjit(Irjit::Check) => {
            is_data(module, nest, irjit::Check::of(module, op).condition)
        }
        OpKind::MemRef(MemRef::Alloc | MemRef::Alloca | MemRef::Dealloc)
        | OpKind::Scf(Scf::While | Scf::Condition) => true,
        _ => is_quiet(op),
    };
    (!is_cold(module, op)
        && module.walk(op).nth(LARGEST_NEST).is_none()
        && !is_innermost(module, op)
        && module.walk(op).all(|it| is_plain(&module[it])))
    .then_some(nest)
}

/// Whether `value` comes from something that `nest` loads or carries. A check of any other condition
/// may also stand for a later access with the same subscript.
fn is_data(module: &Module, nest: Loop, value: Value) -> bool {
    statement::leaves(module, nest, value).into_iter().any(|it| match module.defining_op(it) {
        Some(op) => module[op].is(MemRef::Load) || !module[op].regions.is_empty(),
        None => counting_loop(module, it).is_none(),
    })
}

/// Whether a loop has a step of one, and is neither cold nor a stage of a launch.
fn is_counted(module: &Module, counted: Loop) -> bool {
    let facts = &module[counted.op].facts;
    counted.constant_step(module) == Some(1)
        && !facts.has(Fact::Cold)
        && !facts.has(Fact::BetweenBarriers)
}

/// Whether a nest gives nothing, always ends without failing, and only computes, loads and stores.
fn is_distributable(module: &Module, nest: Loop) -> bool {
    module[nest.op].results.is_empty() && module.walk(nest.op).all(|op| is_quiet(&module[op]))
}

fn is_quiet(op: &Operation) -> bool {
    match op.kind {
        OpKind::MemRef(MemRef::Load | MemRef::Store)
        | OpKind::Scf(Scf::For | Scf::If | Scf::Yield) => true,
        // Its check, if it needed one, is an op of its own.
        OpKind::Arith(_) => true,
        _ => op.def().effects == Effects::Pure && op.regions.is_empty(),
    }
}
