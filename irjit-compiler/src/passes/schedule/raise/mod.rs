//! Finds contractions in loop nests, and makes each a `linalg.generic` between the rest of its nest.
//! The modules here first bring other nests into the form of one.
//!
//! The generic keeps the order of the reduction and the arithmetic as written, so results do not change.

mod delinearise;
mod distribute;
mod expand;
mod generic;
mod groups;
mod runs;
mod statement;
mod triangular;

use super::loops::MOST_TRIPS;
use super::structured::is_tiny;
use crate::OptLevel;
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::loops::{counting_loop, is_cold, is_innermost};
use crate::analysis::roots::has_true_sizes;
use crate::prelude::*;
use delinearise::Delinearisation;
use distribute::Distribution;
use expand::Expansion;
use groups::Groups;
use runs::Runs;
use statement::Statement;

/// The most ops in a nest that is looked at, which keeps the pass linear.
const LARGEST_NEST: usize = 300;

pub(super) const EXPOSE_GROUPS: Pass = Pass::fallible("expose-groups", groups::expose)
    .from(OptLevel::O2)
    .on(|op| op == Linalg::Generic.into());

pub(super) fn run(module: &mut Module, context: &Context) {
    let (mut blocked, mut fallbacks) = (FxHashSet::default(), FxHashMap::default());
    for function in module.functions() {
        // What replaces a nest is offered in turn, so each transform notes where it has been.
        rewrite(module, function, |b, op| {
            let nest =
                candidate(b, op).filter(|_| !b.ancestors(op).any(|it| blocked.contains(&it)))?;
            let accesses = Accesses::of(b, nest)?;
            let around = b.ancestors(op).filter_map(|it| fallbacks.get(&b[it].parent?));
            let mut raiser = Raiser {
                context,
                spent: around.copied().collect(),
                fallbacks: &mut fallbacks,
                has_short_rows: false,
            };
            (raiser.distribute(b, nest, &accesses))
                .or_else(|| context.tentatively(|| raiser.raise_flat(b, nest, &accesses)))
                // Both versions of a flat nest come here again, for the transforms below.
                .or_else(|| raiser.view_flat(b, nest, &accesses))
                .or_else(|| {
                    is_distributable(b, nest).then_some(())?;
                    blocked.insert(triangular::block(b, context, nest)?);
                    Some(Values::new())
                })
                .or_else(|| raiser.expand(b, nest, &accesses))
                .or_else(|| raiser.raise_groups(b, nest))
                .or_else(|| context.tentatively(|| raiser.raise_runs(b, nest, &accesses)))
        });
    }
}

/// The transforms that keep a copy of the nest as written, for where their test fails.
#[derive(Clone, Copy, PartialEq)]
enum Versioning {
    Expansion,
    Delinearisation,
    Groups,
    Runs,
}

/// Each of its methods tries one transform. It appends what replaces the nest, and gives its results.
struct Raiser<'r> {
    context: &'r Context<'r>,
    /// The transforms whose test has failed where the nest runs.
    spent: Vec<Versioning>,
    /// The blocks that hold such copies.
    fallbacks: &'r mut FxHashMap<Block, Versioning>,
    /// Whether the nest is a part of a convolution, whose output's rows may have a single element.
    has_short_rows: bool,
}

impl Raiser<'_> {
    /// Takes a rectangular contraction out of its nest.
    fn distribute(&self, b: &mut Builder, nest: Loop, accesses: &Accesses) -> Option<Values> {
        is_distributable(b, nest).then_some(())?;
        let (statement, distribution) = Statement::all_in(b, nest, accesses)
            .filter(|it| it.is_rectangular(b) && it.has_separate_inputs(b))
            .filter(|it| !is_tiny(&it.extents(b)) && !it.is_small_filter(b))
            .find_map(|it| Distribution::of(b, &it).map(|parts| (it, parts)))?;
        self.context.remark(b.span, format!("{} loops form a contraction", statement.loops.len()));
        distribution.build(b, &statement, self.has_short_rows);
        Some(Values::new())
    }

    fn expand(&mut self, b: &mut Builder, nest: Loop, accesses: &Accesses) -> Option<Values> {
        self.may(Versioning::Expansion).filter(|()| !self.context.options.is_memory_limited)?;
        let expansion = Expansion::of(b, self.context, nest, accesses)?;
        let pays = unless_false(expansion.build_test(b, self.context), b)?;
        let bands = b.yielding_region(&[], |b, _| expansion.build(b, self.context));
        Some(self.version(b, nest, Versioning::Expansion, pays, bands))
    }

    /// Gives flat arrays views, if that shows a contraction.
    fn raise_flat(&mut self, b: &mut Builder, nest: Loop, accesses: &Accesses) -> Option<Values> {
        self.may(Versioning::Delinearisation)?;
        let flat = Delinearisation::of(b, nest, accesses)?;
        let raised = attempt(b, |b| {
            let copy = flat.through_views(b);
            let nest = Loop::of(b, copy)?;
            let accesses = Accesses::of(b, nest)?;
            self.distribute(b, nest, &accesses).or_else(|| self.expand(b, nest, &accesses))
        })?;
        let has_views = unless_false(flat.build_test(b, accesses), b)?;
        Some(self.version(b, nest, Versioning::Delinearisation, has_views, raised))
    }

    /// Gives flat arrays views, if that shows which elements the nest writes.
    fn view_flat(&mut self, b: &mut Builder, nest: Loop, accesses: &Accesses) -> Option<Values> {
        self.may(Versioning::Delinearisation).filter(|()| is_distributable(b, nest))?;
        let flat = Delinearisation::of(b, nest, accesses)?.with_one_view_each(b, accesses)?;
        let has_views = unless_false(flat.build_test(b, accesses), b)?;
        self.context.remark(b.span, "its flat arrays get a dimension for each stride");
        let viewed = b.yielding_region(&[], |b, _| {
            let copy = flat.through_views(b);
            b.append(copy);
            Values::new()
        });
        Some(self.version(b, nest, Versioning::Delinearisation, has_views, viewed))
    }

    /// Splits a loop into groups, if that shows a contraction.
    fn raise_groups(&mut self, b: &mut Builder, nest: Loop) -> Option<Values> {
        self.may(Versioning::Groups)?;
        Groups::all_in(b, self.context, nest).into_iter().find_map(|groups| {
            let are_whole = unless_false(groups.build_test(b), b)?;
            let raised = attempt(b, |b| {
                let copy = groups.strip_mined(b);
                self.raise_copy(b, copy)
            })?;
            Some(self.version(b, nest, Versioning::Groups, are_whole, raised))
        })
    }

    /// Cuts a convolution where its window changes, if each part is then a contraction.
    fn raise_runs(&mut self, b: &mut Builder, nest: Loop, accesses: &Accesses) -> Option<Values> {
        self.may(Versioning::Runs).filter(|()| is_distributable(b, nest))?;
        let runs = Runs::of(b, nest, accesses)?;
        self.has_short_rows = !self.context.options.is_memory_limited
            && self.context.chooser.takes(runs.cuts_rows(accesses));
        let raised = attempt(b, |b| {
            let mut results = None;
            runs.build(b, &mut |b, copy| results = self.raise_copy(b, copy));
            results
        })?;
        let suits = unless_false(runs.build_test(b, self.context), b)?;
        self.context.remark(b.span, "cut into parts in which its window stays the same");
        Some(self.version(b, nest, Versioning::Runs, suits, raised))
    }

    /// Raises a nest that is in no block.
    fn raise_copy(&mut self, b: &mut Builder, copy: Op) -> Option<Values> {
        let nest = Loop::of(b, copy)?;
        let accesses = Accesses::of(b, nest)?;
        (self.distribute(b, nest, &accesses))
            .or_else(|| self.raise_flat(b, nest, &accesses))
            .or_else(|| self.expand(b, nest, &accesses))
    }

    fn may(&self, transform: Versioning) -> Option<()> {
        (!self.spent.contains(&transform)).then_some(())
    }

    /// Runs `made` if `test` holds, and else the nest as written. That is legal and may be common, so
    /// it is scheduled too.
    fn version(
        &mut self,
        b: &mut Builder,
        nest: Loop,
        transform: Versioning,
        test: Value,
        made: Region,
    ) -> Values {
        let made = b.entry(made);
        let as_written = |b: &mut Builder| {
            let copy = b.copy(nest.op, &mut ValueMap::default());
            self.fallbacks.insert(b.block, transform);
            b[copy].results.clone()
        };
        b.if_else(test, |b| b.move_body(made, &[]), as_written)
    }
}

fn unless_false(test: Value, module: &Module) -> Option<Value> {
    (module.constant_bool(test) != Some(false)).then_some(test)
}

/// The region that `build` fills, unless it gives up.
fn attempt(b: &mut Builder, build: impl FnOnce(&mut Builder) -> Option<Values>) -> Option<Region> {
    let mut is_built = false;
    let region =
        b.yielding_region(&[], |b, _| build(b).inspect(|_| is_built = true).unwrap_or_default());
    is_built.then_some(region)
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

/// Whether no check in a [`candidate`] can stand for `access`, so that it may run ahead of them. Its
/// subscripts go by their spelling, as the checks do: data may cancel in a sum.
fn needs_no_check(module: &Module, accesses: &Accesses, access: &Access) -> bool {
    let indices = memref::Access::of(module, access.op).indices;
    !accesses.can_fail
        || has_true_sizes(module, access.memref)
            && !indices.iter().any(|&it| is_data(module, access.loops[0], it))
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

/// Whether a loop will be unrolled.
fn is_short(module: &Module, counted: Loop) -> bool {
    counted.trips(module).is_some_and(|it| it <= MOST_TRIPS)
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
