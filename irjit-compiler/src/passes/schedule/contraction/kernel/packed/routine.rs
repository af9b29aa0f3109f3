//! Functions of a block, for the parts of the kernel that run from more than one place.

use super::{Block, Packed};
use crate::passes::schedule::contraction::kernel::outline::{Function, Param};
use crate::passes::schedule::contraction::kernel::walk::Stretch;
use crate::passes::schedule::contraction::problem::Problem;
use crate::prelude::*;

pub(super) struct Routine(Function);

impl Routine {
    /// `body` gets the kernel and a block as the function sees them, and arguments of type `further`.
    pub fn define(
        b: &mut Builder,
        kernel: &Packed,
        further: &[Type],
        body: impl FnOnce(&mut Builder, &Packed, Block, &[Value]),
    ) -> Self {
        const BOUNDS: usize = 6;
        let passed =
            further.iter().cloned().chain([const { Type::Index }; BOUNDS]).map(Param::Passed);
        let of_problem = kernel.problem.values().into_iter().map(|it| Param::of(b, it, |_| true));
        let params = passed.chain(of_problem).collect();
        Self(Function::define(b, params, |b, args| {
            let (further, args) = args.split_at(further.len());
            let problem = kernel.problem.with_values(args[BOUNDS..].to_vec());
            let kernel = Packed::new(b, kernel.plan, &problem);
            let axes = [(&kernel.rows, 0), (&kernel.columns, 2), (&problem.sums, 4)];
            let [rows, columns, terms] =
                axes.map(|(loops, at)| Stretch { loops, first: args[at], count: args[at + 1] });
            body(b, &kernel, Block { pointers: problem.pointers, rows, columns, terms }, further);
        }))
    }

    pub fn call(&self, b: &mut Builder, kernel: &Packed, block: Block, further: &[Value]) {
        let bounds = [block.rows, block.columns, block.terms].map(|it| [it.first, it.count]);
        let problem = Problem { pointers: block.pointers, ..kernel.problem.clone() };
        self.0.call(b, &[further, bounds.as_flattened(), &problem.values()].concat());
    }
}
