//! Applies a plan. Each kernel is a function of a [`Problem`]'s values.
//!
//! Unless the lanes run along the reduction, each element starts from the output and takes its terms
//! in order, whatever the tile and whichever thread has it.

mod epilogue;
mod in_place;
mod packed;
mod register_tile;
mod walk;

use super::plan::{Plan, Tiling};
use super::problem::Problem;
use crate::build::{Function, LONGEST_SHORT_STRIDE, Param};
use crate::machine::Machine;
use crate::prelude::*;

/// The kernels that the module has so far.
pub(super) struct Kernels {
    /// The key's problem has only `blank` for values.
    made: FxHashMap<(Plan, Problem, Vec<Param>), Function>,
    blank: Value,
}

/// A problem with its plan.
#[derive(Clone, Copy)]
struct Kernel<'k> {
    machine: &'k Machine,
    plan: Plan,
    problem: &'k Problem,
}

impl Kernels {
    pub fn new(module: &mut Module) -> Self {
        Self { made: FxHashMap::default(), blank: module.new_value(Type::Index, Def::Pending) }
    }

    /// Appends a call that solves `problem`, whose output must overlap nothing.
    pub fn call(&mut self, b: &mut Builder, machine: &Machine, plan: Plan, problem: &Problem) {
        let args = problem.values();
        // A packed kernel is large and gains little from constants, so all sizes share one.
        let is_fixed = |value| match plan.tiling {
            Tiling::InPlace(_) => true,
            Tiling::Packed(_) => (0..=LONGEST_SHORT_STRIDE).contains(&value),
        };
        let params: Vec<_> = args.iter().map(|&arg| Param::of(b, arg, is_fixed)).collect();
        let key = (plan, problem.with_values(std::iter::repeat(self.blank)), params.clone());
        let function = self.made.entry(key).or_insert_with(|| {
            Function::define(b, params, |b, args| {
                let problem = &problem.with_values(args.to_vec());
                Kernel { machine, plan, problem }.build(b)
            })
        });
        function.call(b, &args);
    }
}

impl Kernel<'_> {
    fn build(self, b: &mut Builder) {
        let sizes: Vec<_> = self.problem.space.parallel.iter().map(|it| it.size).collect();
        let empty = b.is_empty(&sizes);
        let has_elements = b.not(empty);
        b.if_then(has_elements, |b| match self.plan.tiling {
            Tiling::Packed(packing) => packed::build(b, self, packing),
            Tiling::InPlace(tiling) => in_place::build(b, self, tiling),
        });
    }
}
