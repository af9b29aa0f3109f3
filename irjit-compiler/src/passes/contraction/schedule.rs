//! Replaces each contraction on memrefs by a call of its kernel.

use super::kernel::Kernels;
use super::overlap::is_apart;
use super::plan::{LEAST_WORK, Plan};
use super::problem::{Contraction, Problem, volume};
use crate::analysis::effects::is_computation;
use crate::passes::linalg::{Generic, build_loops};
use crate::passes::prelude::*;

/// How many ops, most of them shape checks, may stand between a fill and its contraction.
const FILL_DISTANCE: usize = 128;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut kernels = Kernels::new(module);
    for function in module.functions() {
        rewrite_inner_first(module, function, |b, op| {
            let generic = Generic::of(b, op).filter(|_| b[op].results.is_empty())?;
            let contraction = Contraction::of(b, &generic)?;
            if b.ancestors(op).any(|it| b[it].attrs.has(mark::COLD)) {
                return None;
            }
            let outcome = schedule(b, context, &mut kernels, &generic, &contraction);
            context.remark(
                b.span,
                match outcome {
                    Ok(plan) => format!("contraction: {}", plan.describe()),
                    Err(reason) => format!("contraction left as loops: {reason}"),
                },
            );
            outcome.ok().map(|_| Values::new())
        });
    }
}

fn schedule(
    b: &mut Builder,
    context: &Context,
    kernels: &mut Kernels,
    generic: &Generic,
    contraction: &Contraction,
) -> Result<Plan, &'static str> {
    let mut problem = Problem::new(b, generic, contraction);
    let is_empty = problem.loops().any(|it| it.extent(b).is_some_and(|size| size <= 0));
    if is_empty || volume(b, problem.loops()).is_some_and(|work| work < LEAST_WORK) {
        return Err("it is tiny");
    }
    problem.product.may_fuse &= context.target.has_fma();
    let plan = Plan::choose(b, &problem, &context.target)?;
    if generic.is_reorderable(b) {
        problem.fill = take_fill(b, generic.outputs[0].value);
        if problem.fill.is_some() {
            context.remark(b.span, "the fill of the output is fused into the contraction");
        }
        kernels.call(b, plan, &problem);
        return Ok(plan);
    }
    context
        .remark(b.span, "the output may overlap an operand, so plain loops run whenever it does");
    let apart = is_apart(b, &problem);
    let fast = |b: &mut Builder| {
        kernels.call(b, plan, &problem);
        Values::new()
    };
    b.if_else(apart, fast, |b| {
        build_loops(b, generic);
        let ops = b[b.block].ops.iter().flat_map(|&op| b.walk(op));
        for op in ops.filter(|&op| b[op].is(Scf::For)).collect::<Vec<_>>() {
            b[op].attrs.set(mark::COLD, Attr::Unit);
        }
        Values::new()
    });
    Ok(plan)
}

/// Removes the op that has just filled `output`, if there is one, and gives its value.
fn take_fill(b: &mut Builder, output: Value) -> Option<Value> {
    let is_bystander = |op: &Operation| {
        op.regions.is_empty()
            && (is_computation(op) || op.is(MemRef::Alloc) || op.is(MemRef::Alloca))
    };
    let block = b.block;
    let mut earlier = b[block].ops.iter().enumerate().rev().take(FILL_DISTANCE);
    let (position, &op) = earlier.find(|&(_, &op)| !is_bystander(&b[op]))?;
    let fill = Generic::of(b, op)?;
    let [filled] = &fill.outputs[..] else { return None };
    if filled.value != output || !filled.map.is_permutation() || b[fill.body].ops.len() > 1 {
        return None;
    }
    let yielded = fill.yielded(b)[0];
    let value = match b[fill.body].args.iter().position(|&it| it == yielded) {
        Some(at) => fill.inputs.get(at).map(|it| it.value).filter(|&it| !b.ty(it).is_memref())?,
        None => yielded,
    };
    b[block].ops.remove(position);
    Some(value)
}
