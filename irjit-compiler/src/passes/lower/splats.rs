//! Has each parallel loop make its own splats. Its body becomes a function, and a number is cheaper
//! to pass than a vector of them.

use crate::analysis::uses::captures;
use crate::prelude::*;

pub(super) const PASS: Pass =
    Pass::optimising("sink-splats", run).on(|op| op == Irjit::Parallel.into());

fn run(module: &mut Module, _: &Context) {
    let loops = module.walk(module.root).filter(|&op| module[op].is(Irjit::Parallel));
    for parallel in Vec::from_iter(loops) {
        let is_splat = |&op: &Op| {
            module[op].is(Vector::Broadcast)
                && !module.ty(vector::Unary::of(module, op).source).is_vector()
        };
        let makers = captures(module, parallel).into_iter().filter_map(|it| module.defining_op(it));
        let splats = Vec::from_iter(makers.filter(is_splat));
        if splats.is_empty() {
            continue;
        }
        let (body, mut copies) = (module.body(parallel), ValueMap::default());
        let ops = module.take_ops(body);
        for splat in splats {
            let copy = module.copy_op(splat, &mut copies);
            module.push(body, copy);
        }
        ops.into_iter().for_each(|op| module.push(body, op));
        module.substitute(parallel, &copies);
    }
}
