//! The order in which a generic's loops walk its operands best.

use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// The loops from the outside in, with the longest strides outside. Those that an output leaves
/// out keep their order, so that each element sees the same steps.
pub(super) fn memory_order(module: &Module, generic: &Generic) -> Vec<usize> {
    let extents = generic.extents(module);
    let mut order: Vec<_> = (0..generic.loop_count()).collect();
    let cost = |dim: usize| match extents[dim] {
        Extent::Static(1) => u64::MAX,
        _ => {
            let sum = |operands: &[Operand]| -> u64 {
                operands.iter().map(|it| stride_cost(module, it, dim)).sum()
            };
            2 * sum(&generic.inputs) + 3 * sum(&generic.outputs)
        }
    };
    order.sort_by_cached_key(|&dim| std::cmp::Reverse(cost(dim)));
    let is_reduced = |dim: usize| generic.outputs.iter().any(|it| !it.map.uses_dim(dim));
    let reduced = (0..order.len()).filter(|&dim| is_reduced(dim));
    order.iter_mut().filter(|dim| is_reduced(**dim)).zip(reduced).for_each(|(at, dim)| *at = dim);
    order
}

/// How far, on a coarse scale, a step of the loop `dim` moves through an operand.
fn stride_cost(module: &Module, operand: &Operand, dim: usize) -> u64 {
    let ty = module.ty(operand.value);
    let strides = ty.strided().map(|it| it.strides).unwrap_or_default();
    // A stride that the type leaves open is taken to be that of a row-major array.
    let key = |at: usize| match strides.get(at).and_then(|it| it.known()) {
        Some(stride) => (false, stride.unsigned_abs()),
        None => (true, (ty.rank() - at) as u64),
    };
    let cost = |at: usize| {
        let is_inside = |&other: &usize| key(other) < key(at) && ty.shape()[other] != 1.into();
        match (0..ty.rank()).filter(is_inside).count() as u64 {
            0 => 1,
            inside => 16 * inside,
        }
    };
    let moved = operand.map.results.iter().enumerate().filter(|(_, expr)| expr.uses_dim(dim));
    moved.map(|(at, _)| cost(at)).max().unwrap_or(0)
}
