//! Recognises the statement of a contraction within a loop nest.

use super::is_counted;
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::linear::Linear;
use crate::analysis::roots::{may_alias, root};
use crate::analysis::uses::Uses;
use crate::analysis::values::is_storable;
use crate::passes::schedule::vectorise::is_lanewise;
use crate::prelude::*;

/// The most rows and columns in a window that is better unrolled.
const WIDEST_FILTER: i64 = 3;
/// Shorter rows fill no vectors by themselves.
const NARROWEST_IMAGE: i64 = 16;
/// The most ops in its two loops, with which those are sure to be unrolled.
const LARGEST_FILTER_BODY: usize = 26;

/// Where a statement keeps its accumulator.
pub(super) enum Accumulator<'a> {
    /// In the element that this store writes.
    Stored(&'a Access),
    /// In the value that the loops from this one in carry.
    Carried { depth: usize },
}

/// `accumulator = f(accumulator, inputs…)`, under counted loops.
pub(super) struct Statement<'a> {
    /// All of the nest's.
    pub accesses: &'a Accesses,
    /// From the outside in. The first is the nest.
    pub loops: Vec<Loop>,
    pub inputs: Vec<&'a Access>,
    pub accumulator: Accumulator<'a>,
    /// The accumulator before and after one step.
    pub before: Value,
    pub after: Value,
}

impl<'a> Statement<'a> {
    pub fn all_in(
        module: &Module,
        nest: Loop,
        accesses: &'a Accesses,
    ) -> impl Iterator<Item = Self> {
        module.walk(nest.op).filter_map(move |end| Self::ending_in(module, nest, accesses, end))
    }

    /// The statement whose last op, a store or a yield, is `end`.
    fn ending_in(module: &Module, nest: Loop, accesses: &'a Accesses, end: Op) -> Option<Self> {
        let after = match memref::Store::cast(module, end) {
            Some(store) => store.value,
            None => *module[end].operands.first().filter(|_| module[end].is(Scf::Yield))?,
        };
        let around = module.ancestors(end).skip(1).take_while(|&op| op != nest.op).chain([nest.op]);
        let regular = |op| Loop::of(module, op).filter(|&it| is_counted(module, it));
        let mut loops: Vec<_> = around.map(regular).collect::<Option<_>>()?;
        loops.reverse();
        let accumulator = match accesses.of_op(end) {
            Some(store) if loops.iter().all(|it| module[it.op].results.is_empty()) => {
                Accumulator::Stored(store)
            }
            Some(_) => return None,
            None => Accumulator::Carried { depth: carrying_depth(module, &loops)? },
        };
        Self::new(module, accesses, loops, accumulator, after)
            .filter(|it| it.is_contraction(module))
    }

    /// The statement that gives `after`, if that is a formula of loads and of its accumulator.
    pub fn new(
        module: &Module,
        accesses: &'a Accesses,
        loops: Vec<Loop>,
        accumulator: Accumulator<'a>,
        after: Value,
    ) -> Option<Self> {
        let (nest, innermost) = (loops[0], *loops.get(1..)?.last()?);
        let load = |value| accesses.of_op(module.defining_op(value)?);
        let is_accumulator = |value| match &accumulator {
            Accumulator::Carried { .. } => {
                let view = scf::For::of(module, innermost.op);
                view.carried.iter().zip(view.yielded(module)).any(|it| it == (&value, &after))
            }
            Accumulator::Stored(store) => load(value).is_some_and(|it| {
                module[it.op].parent == Some(innermost.body)
                    && (it.memref, &it.indices) == (store.memref, &store.indices)
            }),
        };
        let leaves = leaves(module, nest, after);
        let (before, inputs): (Vec<_>, Vec<_>) =
            leaves.into_iter().partition(|&it| is_accumulator(it));
        let (&[before], inputs) =
            (&before[..], inputs.into_iter().map(load).collect::<Option<_>>()?)
        else {
            return None;
        };
        Some(Self { accesses, loops, inputs, accumulator, before, after })
    }

    /// Whether a view with a dimension for each of its loops can make an access.
    pub fn is_strided(&self, module: &Module, access: &Access) -> bool {
        let is_known = |value| {
            self.loops.iter().any(|it| it.induction_var == value)
                || self.loops[0].is_invariant(module, value)
        };
        let ty = module.ty(access.memref);
        is_known(access.memref)
            && ty.strided().is_some()
            && is_storable(ty.element())
            && access.subscripts().iter().flat_map(|it| &it.terms).all(|it| is_known(it.0))
    }

    pub fn is_contraction(&self, module: &Module) -> bool {
        let variables = self.induction_vars();
        let is_strided = |it: &Access| self.is_strided(module, it);
        // An access in bounds is what bounds a loop's size.
        let is_bounded = |&variable: &Value| self.inputs.iter().any(|it| it.uses(variable));
        let (kept, reduced): (Vec<Value>, Vec<Value>) = match &self.accumulator {
            Accumulator::Carried { depth } => {
                (variables[..*depth].into(), variables[*depth..].into())
            }
            Accumulator::Stored(store) => variables.iter().partition(|&&it| store.uses(it)),
        };
        let terms =
            || self.inputs.iter().filter(|it| reduced.iter().any(|&variable| it.uses(variable)));
        let has_reuse = terms().count() >= 2
            && terms().any(|it| kept.iter().any(|&variable| !it.uses(variable)));
        let output_fits = match &self.accumulator {
            Accumulator::Carried { .. } => is_storable(module.ty(self.after)),
            Accumulator::Stored(store) => {
                let is_plain = |it: &Linear| {
                    kept.iter().filter(|&&variable| it.coefficient(variable) != 0).count() < 2
                };
                is_strided(store) && store.subscripts().iter().all(is_plain)
            }
        };
        has_reuse
            && output_fits
            && self.inputs.iter().all(|it| is_strided(it))
            && variables.iter().all(is_bounded)
    }

    /// Whether it slides one small, static window of weights over the rows and columns of an image.
    /// As an unrolled stencil it keeps the weights in registers, and its rows share their loads.
    pub fn is_small_filter(&self, module: &Module) -> bool {
        let [around @ .., columns, down, across] = &self.loops[..] else { return false };
        let is_short = |it: &Loop| it.trips(module).is_some_and(|it| it <= WIDEST_FILTER);
        let is_kept = |it: &Loop| match self.accumulator {
            Accumulator::Carried { .. } => module[it.op].results.is_empty(),
            Accumulator::Stored(store) => store.uses(it.induction_var),
        };
        // The innermost loop that is kept goes along a row, or over the channels of a pixel.
        let is_image = |access: &Access| {
            let Some(last) = access.subscripts().last() else { return false };
            let is_row = last.coefficient(across.induction_var) != 0;
            last.coefficient(columns.induction_var) == 1
                && last.coefficient(down.induction_var) == 0
                && around.iter().chain([down, across]).all(|it| access.uses(it.induction_var))
                && (!is_row || columns.trips(module).is_none_or(|it| it >= NARROWEST_IMAGE))
        };
        let writes_row = |store: &Access| {
            store.subscripts().last().is_some_and(|it| it.coefficient(columns.induction_var) == 1)
        };
        is_short(down)
            && self.accesses.list.iter().filter(|it| it.writes).all(writes_row)
            && module.walk(down.op).nth(LARGEST_FILTER_BODY).is_none()
            && is_short(across)
            && around.iter().chain([columns]).all(is_kept)
            && self.inputs.iter().all(|it| is_image(it) || !it.uses(columns.induction_var))
    }

    /// Whether the bounds of its loops are invariant in the nest.
    pub fn is_rectangular(&self, module: &Module) -> bool {
        self.loops.iter().all(|&it| self.loops[0].has_invariant_bounds(module, it))
    }

    /// Whether a generic on the store's own memory would see the inputs that the nest does.
    pub fn has_separate_inputs(&self, module: &Module) -> bool {
        let Accumulator::Stored(store) = self.accumulator else { return true };
        // The generic reads an input anew in each step, and tests for overlap when it runs.
        self.inputs.iter().all(|it| match module[it.op].parent == module[store.op].parent {
            true => root(module, it.memref) != root(module, store.memref),
            false => !may_alias(module, it.memref, store.memref),
        })
    }

    /// Whether it is a sum that may take its terms in any order.
    pub fn is_reorderable(&self, module: &Module) -> bool {
        let Some(id) = module.defining_op(self.after) else { return false };
        let (op, uses) = (&module[id], Uses::within(module, self.loops[0].op));
        let is_free = arith::fastmath(op).contains(arith::FastMath::REASSOC);
        let is_first = || arith::Binary::of(module, op).lhs == self.before;
        uses.of(self.before) == [id]
            && match op.kind {
                OpKind::Arith(Arith::AddI) => true,
                OpKind::Arith(Arith::SubI) => is_first(),
                OpKind::Arith(Arith::AddF) => is_free,
                OpKind::Arith(Arith::SubF) => is_free && is_first(),
                _ => false,
            }
    }

    pub fn induction_vars(&self) -> Vec<Value> {
        self.loops.iter().map(|it| it.induction_var).collect()
    }

    /// How often each of its loops runs, where that is known.
    pub fn extents(&self, module: &Module) -> Vec<Option<i64>> {
        self.loops.iter().map(|it| it.trips(module)).collect()
    }
}

/// The values of `nest` that `value` is computed from by arithmetic that cannot fail.
pub(super) fn leaves(module: &Module, nest: Loop, value: Value) -> Vec<Value> {
    let (mut leaves, mut pending, mut seen) = (Vec::new(), vec![value], FxHashSet::default());
    while let Some(value) = pending.pop() {
        match module.defining_op(value).map(|op| &module[op]) {
            _ if nest.is_invariant(module, value) || !seen.insert(value) => {}
            Some(op) if op.def().effects == Effects::Pure && is_lanewise(module, op) => {
                pending.extend(op.operands.iter().rev())
            }
            _ => leaves.push(value),
        }
    }
    leaves
}

/// Where the loops begin that pass one value in and out untouched, and write no memory. The loops
/// around them carry nothing.
fn carrying_depth(module: &Module, loops: &[Loop]) -> Option<usize> {
    let depth = loops.iter().position(|it| !module[it.op].results.is_empty())?;
    let fits = module[loops[depth].op].results.len() == 1
        && loops[depth..].windows(2).all(|it| passes_on(module, it[0], it[1]))
        && module.walk(loops[depth].op).all(|op| !module[op].is(MemRef::Store));
    fits.then_some(depth)
}

/// Whether `outer` hands all that it carries to `inner`, and takes that loop's results untouched.
pub(super) fn passes_on(module: &Module, outer: Loop, inner: Loop) -> bool {
    let view = scf::For::of(module, outer.op);
    inner.inits(module) == view.carried && module[inner.op].results[..] == *view.yielded(module)
}
