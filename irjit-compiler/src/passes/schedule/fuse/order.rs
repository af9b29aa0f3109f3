//! The order in which a generic's loops walk its operands best.

use crate::passes::schedule::loops::WIDEST_WINDOW;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// The most elements in a small window.
const LARGEST_WINDOW: i64 = 49;

/// The loops that the outputs leave out, if they slide along an input and are short. A single one of
/// unknown size is taken to be short if it slides along an image, as in a separable filter.
pub(crate) fn small_window(module: &Module, generic: &Generic) -> Option<Vec<usize>> {
    let extents = generic.extents(module);
    let (window, kept): (Vec<_>, Vec<_>) = (0..generic.loop_count())
        .filter(|&dim| extents[dim] != 1.into())
        .partition(|&dim| generic.outputs.iter().any(|it| !it.map.uses_dim(dim)));
    let width = |&dim: &usize| {
        let mut subscripts = generic.inputs.iter().flat_map(|it| it.map.results.iter());
        subscripts.find(|it| it.uses_dim(dim) && kept.iter().any(|&dim| it.uses_dim(dim)))?;
        let guess = (window.len() == 1 && kept.len() > 1).then_some(WIDEST_WINDOW);
        let known = extents[dim].known().or_else(|| specialised_size(module, generic, dim));
        known.or(guess).filter(|&width| width <= WIDEST_WINDOW)
    };
    let size = window.iter().try_fold(1i64, |size, dim| size.checked_mul(width(dim)?))?;
    (size <= LARGEST_WINDOW && !window.is_empty()).then_some(window)
}

/// The size of the loop `dim`, if it is a constant that no type states.
fn specialised_size(module: &Module, generic: &Generic, dim: usize) -> Option<i64> {
    generic.dimensions_of(dim).find_map(|(array, at)| {
        module.constant_int(irjit::View::defining(module, array)?.sizes[at])
    })
}

/// The loops from the outside in, with the longest strides outside. Those that an output leaves
/// out keep their order, so that each element sees the same steps. A small window is
/// innermost, where it is unrolled, so that each element is written once.
pub(super) fn memory_order(module: &Module, generic: &Generic) -> Vec<usize> {
    let extents = generic.extents(module);
    let window = small_window(module, generic).unwrap_or_default();
    let mut order: Vec<_> = (0..generic.loop_count()).collect();
    let cost = |dim: usize| match extents[dim] {
        Extent::Static(1) => u64::MAX,
        _ if window.contains(&dim) => 0,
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
