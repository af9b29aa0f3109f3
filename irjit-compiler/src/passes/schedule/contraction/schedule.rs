//! Replaces each contraction on memrefs by a call of its kernel.

use super::epilogue::Epilogue;
use super::kernel::{Emit, Kernels};
use super::neighbours::{meet_followers, take_fill};
use super::overlap::is_apart;
use super::plan::{LEAST_WORK, Method, Plan};
use super::problem::{Contraction, Problem, volume};
use crate::passes::schedule::to_loops::build_loops;
use crate::prelude::*;
use crate::structured::Generic;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut scheduler = Scheduler { context, kernels: Kernels::new(module), fused: None };
    for function in module.functions() {
        let followers = meet_followers(module, function);
        rewrite_inner_first(module, function, |b, op| {
            if scheduler.fused == Some(op) {
                context.remark(b.span, "fused into the contraction before it");
                return Some(Values::new());
            }
            let generic = Generic::of(b, op)?;
            let contraction = Contraction::of(b, &generic)?;
            if b.ancestors(op).any(|it| b[it].facts.has(Fact::Cold)) {
                return None;
            }
            let outcome = scheduler.schedule(b, &generic, contraction, followers.get(&op).copied());
            let remark = match outcome {
                Ok(plan) => format!("contraction: {}", plan.describe()),
                Err(reason) => format!("contraction left as loops: {reason}"),
            };
            context.remark(b.span, remark);
            outcome.ok().map(|_| Values::new())
        });
    }
}

struct Scheduler<'c> {
    context: &'c Context<'c>,
    kernels: Kernels,
    /// The op whose work the latest kernel with an epilogue has done.
    fused: Option<Op>,
}

impl Scheduler<'_> {
    fn schedule(
        &mut self,
        b: &mut Builder,
        generic: &Generic,
        mut contraction: Contraction,
        follower: Option<Op>,
    ) -> Result<Plan, &'static str> {
        let Self { context, .. } = *self;
        contraction.product.may_fuse &= context.target.has_fma();
        let mut problem = Problem::new(b, generic, &contraction);
        let is_empty = problem.loops().any(|it| it.extent(b).is_some_and(|size| size <= 0));
        if is_empty || volume(b, problem.loops()).is_some_and(|work| work < LEAST_WORK) {
            return Err("it is tiny");
        }
        let mut plan = Plan::choose(b, &problem, &context.target)?;
        if !generic.is_reorderable(b) {
            context.remark(b.span, "the output may overlap an operand; plain loops run if it does");
            call_if_apart(b, &problem, generic, |b| self.call(b, plan, &problem));
            return Ok(plan);
        }
        if let Some(fused) = follower.and_then(|op| self.with_epilogue(b, generic, contraction, op))
        {
            (plan, problem) = fused;
            self.fused = follower;
        }
        problem.fill = take_fill(b, generic.outputs[0].value);
        if problem.fill.is_some() {
            context.remark(b.span, "the fill of the output is fused into the contraction");
        }
        self.call(b, plan, &problem);
        Ok(plan)
    }

    /// A product with one unknown size, as a model's batch is, may turn out to have one row or one
    /// column, and would waste most of each tile. That case gets a kernel for vectors. Where more is
    /// unknown, such kernels would double the time of the first call.
    fn call(&mut self, b: &mut Builder, plan: Plan, problem: &Problem) {
        let unknown = problem.loops().filter(|it| it.extent(b).is_none()).count();
        let is_plain = plan.method == Method::Packed && problem.epilogue.is_none() && unknown == 1;
        let position =
            problem.outs.iter().position(|it| it.extent(b).is_none()).filter(|_| is_plain);
        let thin = position.and_then(|at| {
            let (applies, rest) = problem.without_loop(b, at);
            let plan = Plan::choose(b, &rest, &self.context.target).ok()?;
            plan.reads_in_rows(b, &rest).then_some((applies, plan, rest))
        });
        let mut is_general = b.bool(true);
        if let Some((applies, plan, rest)) = thin {
            b.if_then(applies, |b| self.kernels.call(b, plan, &rest));
            is_general = b.not(applies);
        }
        b.if_then(is_general, |b| self.kernels.call(b, plan, problem));
    }

    /// Only the packed kernel takes an epilogue. The others' outputs are small beside what they read.
    fn with_epilogue(
        &self,
        b: &mut Builder,
        generic: &Generic,
        contraction: Contraction,
        follower: Op,
    ) -> Option<(Plan, Problem)> {
        let (epilogue, operands) =
            Epilogue::of(b, &Generic::of(b, follower)?, &contraction.operands)?;
        let problem = Problem::new(b, generic, &Contraction { operands, ..contraction });
        let plan = Plan::choose(b, &problem, &self.context.target).ok()?;
        (plan.method == Method::Packed)
            .then_some((plan, Problem { epilogue: Some(epilogue), ..problem }))
    }
}

fn call_if_apart(
    b: &mut Builder,
    problem: &Problem,
    generic: &Generic,
    call: impl FnOnce(&mut Builder),
) {
    let apart = is_apart(b, problem);
    b.either(apart, call, |b| {
        let before = b[b.block].ops.len();
        build_loops(b, generic);
        let ops = b[b.block].ops[before..].iter().flat_map(|&op| b.walk(op));
        for op in ops.filter(|&op| b[op].is(Scf::For)).collect::<Vec<_>>() {
            b[op].facts.add(Fact::Cold);
        }
    });
}
