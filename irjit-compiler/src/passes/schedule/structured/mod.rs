//! Schedules the structured ops that gain from register tiles: matrix products, convolutions, and
//! any other reduction that uses an element many times, whatever its body.
//!
//! A [`Problem`] is an op's iteration space with its regions. The planner gives it a plan for the
//! machine, and `kernel` applies that in a function which ops of the same form share.

mod dot;
mod formula;
mod kernel;
mod neighbours;
mod plan;
mod planner;
mod problem;
mod space;
mod versions;

pub(super) use neighbours::is_bystander;

use super::assumptions::Assumptions;
use super::fuse::build_loops;
use crate::analysis::loops::is_cold;
use crate::analysis::uses::Uses;
use crate::build::LONGEST_SHORT_STRIDE;
use crate::prelude::*;
use crate::structured::{Generic, Operand};
use formula::Formulas;
use kernel::Kernels;
use neighbours::{as_epilogue, meet_followers, shared_output, take_fill};
use problem::{Problem, is_contraction};

/// With fewer iterations than this, plain loops are as good, and need no call.
const LEAST_WORK: i64 = 64;

/// Whether plain loops suit a contraction of these sizes: it is tiny, or its first loop goes over
/// points to which a tiny matrix is applied. Then each lane is better spent on a point of its own.
pub(super) fn is_tiny(extents: &[Option<i64>]) -> bool {
    let work = extents.iter().try_fold(1i64, |all, &it| Some(all.saturating_mul(it?)));
    let is_short = |size: Option<i64>| size.is_some_and(|it| it <= LONGEST_SHORT_STRIDE);
    let maps_points = matches!(*extents, [_, rows, columns] if is_short(rows) && is_short(columns));
    maps_points || work.is_some_and(|it| it < LEAST_WORK)
}

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut scheduler = Scheduler {
        context,
        uses: Uses::within(module, module.root),
        unneeded: FxHashSet::default(),
        formulas: Formulas::default(),
        kernels: None,
        fused: None,
    };
    for function in module.functions() {
        let followers = meet_followers(module, function);
        rewrite_inner_first(module, function, |b, op| {
            if scheduler.fused == Some(op) {
                context.remark(b.span, "fused into the contraction before it");
                return Some(Values::new());
            }
            let generic = Generic::of(b, op).filter(|it| is_contraction(b, it))?;
            if is_cold(b, op) {
                return None;
            }
            if let Some(reason) = obstacle(b, context, &generic) {
                context.remark(b.span, format!("contraction left as loops: {reason}"));
                return None;
            }
            scheduler.schedule(b, op, &generic, followers.get(&op).copied());
            Some(Values::new())
        });
    }
    for block in
        scheduler.unneeded.iter().filter_map(|&op| module[op].parent).collect::<FxHashSet<_>>()
    {
        module.retain_ops(block, |op| !scheduler.unneeded.contains(op));
    }
}

fn obstacle(b: &mut Builder, context: &Context, generic: &Generic) -> Option<&'static str> {
    let (sizes, dimensions) = (generic.sizes(b), b.dimensions(generic.outputs[0].value));
    let extents: Vec<_> = sizes.into_iter().map(|it| b.constant_int(it)).collect();
    let is_kept = |dim: &usize| generic.outputs[0].map.uses_dim(*dim);
    let repeats = |(size, stride)| [size, stride].map(|it| b.constant_int(it));
    let is_broadcast =
        dimensions.into_iter().map(repeats).any(|it| it[0] != Some(1) && it[1] == Some(0));
    let has_odd_panels = |it: &Operand| {
        let (ty, most) = (b.ty(it.value), context.machine.most_vectors());
        let fits = |width| {
            (1..=most).any(|vectors| width == vectors * context.machine.lanes(ty.element()))
        };
        let is_packed =
            ty.is_memref() && it.map.results.iter().any(|it| it.linear(extents.len()).is_none());
        is_packed && !ty.shape().last().and_then(|it| it.known()).is_some_and(fits)
    };
    if extents.iter().flatten().any(|&it| it <= 0) || is_tiny(&extents) {
        Some("it is tiny")
    } else if (0..extents.len()).filter(is_kept).all(|dim| extents[dim] == Some(1)) {
        Some("its output is one element")
    } else if is_broadcast {
        Some("its output has a stride of zero")
    } else if generic.inputs.iter().any(has_odd_panels) {
        Some("its panels do not fill the registers of this CPU")
    } else {
        None
    }
}

struct Scheduler<'c> {
    context: &'c Context<'c>,
    uses: Uses,
    /// The allocations whose place an epilogue's output has taken.
    unneeded: FxHashSet<Op>,
    formulas: Formulas,
    kernels: Option<Kernels>,
    /// The op whose work the latest kernel with an epilogue has done.
    fused: Option<Op>,
}

impl Scheduler<'_> {
    fn schedule(&mut self, b: &mut Builder, op: Op, generic: &Generic, follower: Option<Op>) {
        let (context, output) = (self.context, generic.outputs[0].value);
        let is_apart = generic.is_reorderable(b);
        let next = follower.filter(|_| is_apart).and_then(|it| Generic::of(b, it));
        let mut epilogue = next.as_ref().and_then(|it| as_epilogue(b, generic, it));
        let (fill, mut generic) =
            (is_apart.then(|| take_fill(b, output)).flatten(), generic.clone());
        if let Some(part) = epilogue.as_mut().filter(|_| fill.is_some())
            && let Some(target) = shared_output(b, &self.uses, &generic.outputs[0], part)
        {
            part.operands
                .iter_mut()
                .filter(|it| it.value == output)
                .for_each(|it| *it = target.clone());
            generic.outputs[0] = target;
            self.unneeded.extend(b.defining_op(output));
        }
        let generic = &generic;
        let mut problem =
            Problem::new(b, &context.machine, &mut self.formulas, (op, generic), epilogue.as_ref());
        let kernels = self.kernels.get_or_insert_with(|| Kernels::new(b));
        if is_apart {
            (self.fused, problem.fill) = (epilogue.and(follower), fill);
            if problem.fill.is_some() {
                context.remark(b.span, "the fill of the output is fused into the contraction");
            }
            return versions::call(b, context, kernels, generic, &problem);
        }
        context.remark(b.span, "the output may overlap an operand; plain loops run if it does");
        let inputs: Values = generic.read_inputs(b).into_iter().map(|it| it.value).collect();
        let mut assumptions = Assumptions::default();
        assumptions.isolate(b, output, &inputs);
        let holds = assumptions.test(b);
        let cold_loops = |b: &mut Builder| {
            let before = b[b.block].ops.len();
            build_loops(b, op);
            let ops = b[b.block].ops[before..].iter().flat_map(|&op| b.walk(op));
            for op in ops.filter(|&op| b[op].is(Scf::For)).collect::<Vec<_>>() {
                b[op].facts.add(Fact::Cold);
            }
        };
        b.either(holds, |b| versions::call(b, context, kernels, generic, &problem), cold_loops);
    }
}
