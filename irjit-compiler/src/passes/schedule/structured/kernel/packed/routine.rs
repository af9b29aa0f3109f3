//! Functions of a cache tile, for the parts of the kernel that run from more than one place.

use super::{CacheTile, Packed};
use crate::build::{Function, Param};
use crate::passes::schedule::structured::kernel::Kernel;
use crate::passes::schedule::structured::kernel::walk::Slice;
use crate::prelude::*;

pub(super) struct Routine(Function);

impl Routine {
    /// `body` gets the kernel and a tile as the function sees them, and arguments of type `further`.
    pub fn define(
        b: &mut Builder,
        packed: &Packed,
        further: &[Type],
        body: impl FnOnce(&mut Builder, &Packed, CacheTile, &[Value]),
    ) -> Self {
        const BOUNDS: usize = 6;
        let passed =
            further.iter().cloned().chain([const { Type::Index }; BOUNDS]).map(Param::Passed);
        let of_problem = packed.problem.values().into_iter().map(|it| Param::of(b, it, |_| true));
        let params = passed.chain(of_problem).collect();
        Self(Function::define(b, params, |b, args| {
            let (further, args) = args.split_at(further.len());
            let problem = &packed.problem.with_values(args[BOUNDS..].to_vec());
            let packed = Packed::new(b, Kernel { problem, ..packed.kernel }, packed.packing);
            let all = [(&packed.rows, 0), (&packed.columns, 2), (&problem.space.reduction, 4)];
            let [rows, columns, terms] =
                all.map(|(axes, at)| Slice { axes, first: args[at], count: args[at + 1] });
            let tile = CacheTile { pointers: &problem.space.pointers, rows, columns, terms };
            body(b, &packed, tile, further);
        }))
    }

    pub fn call(&self, b: &mut Builder, packed: &Packed, tile: CacheTile, further: &[Value]) {
        let bounds = [tile.rows, tile.columns, tile.terms].map(|it| [it.first, it.count]);
        let mut problem = packed.problem.clone();
        problem.space.pointers = tile.pointers.into();
        self.0.call(b, &[further, bounds.as_flattened(), &problem.values()].concat());
    }
}
