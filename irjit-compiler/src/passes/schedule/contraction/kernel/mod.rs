//! The generated code. Each kernel is a function of a [`Problem`]'s values.
//!
//! But for the dot kernel, each element's sum starts from the output and takes its terms in order,
//! whatever the tile and whichever thread has it.

mod direct;
mod dot;
mod emit;
mod outline;
mod packed;
mod simd;
mod tasks;
mod walk;

pub(super) use emit::{Emit, lanes_of};
pub(super) use simd::Simd;

use super::plan::{Method, Plan};
use super::problem::Problem;
use crate::prelude::*;
use outline::{Function, Param};

/// The kernels that the module has so far.
pub(super) struct Kernels {
    /// The key's problem has only `blank` for values.
    made: FxHashMap<(Plan, Problem, Vec<Param>), Function>,
    blank: Value,
}

impl Kernels {
    pub fn new(module: &mut Module) -> Self {
        Self { made: FxHashMap::default(), blank: module.new_value(Type::Index, Def::Pending) }
    }

    /// Appends a call that solves `problem`, whose output must overlap nothing.
    pub fn call(&mut self, b: &mut Builder, plan: Plan, problem: &Problem) {
        let args = problem.values();
        // The packed kernel is large and gains little from constants, so all sizes share one.
        let is_fixed = |value| plan.method != Method::Packed || matches!(value, 0 | 1);
        let params: Vec<_> = args.iter().map(|&arg| Param::of(b, arg, is_fixed)).collect();
        let key = (plan, problem.with_values(std::iter::repeat(self.blank)), params.clone());
        let function = self.made.entry(key).or_insert_with(|| {
            Function::define(b, params, |b, args| {
                build(b, plan, &problem.with_values(args.to_vec()))
            })
        });
        function.call(b, &args);
    }
}

fn build(b: &mut Builder, plan: Plan, problem: &Problem) {
    let sizes: Vec<_> = problem.outs.iter().map(|it| it.size).collect();
    let empty = b.is_empty(&sizes);
    let has_elements = b.not(empty);
    b.if_then(has_elements, |b| match plan.method {
        Method::Packed => packed::build(b, plan, problem),
        Method::Direct { row_loop } => direct::build(b, plan, problem, row_loop),
        Method::Dot { lane_loop } => dot::build(b, plan, problem, lane_loop),
    });
}
