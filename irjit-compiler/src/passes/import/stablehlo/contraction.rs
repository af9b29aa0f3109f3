//! Products and convolutions, each one `linalg.generic` that sums products.

use super::arrays::{self, Padding};
use super::{Site, hlo, reduction, scalar, values, window};
use crate::prelude::*;
use crate::structured::Operand;

/// The sum of the products of `factors` over the loops that come after those of `sizes`.
fn sum_products(b: &mut Builder, site: &Site, factors: [Operand; 2], sizes: &[Value]) -> Value {
    let result = site.outputs[0].element();
    let has_doubles = site.inputs[..2].iter().any(|it| *it.element() == Type::F64);
    let carried =
        if result.is_float() && has_doubles { Type::F64 } else { reduction::carried_as(result) };
    let zero = scalar::number(b, 0.0, &values::signless(&carried));
    let loops = factors[0].map.dims as usize;
    let output =
        Operand::new(arrays::fill(b, sizes, zero), AffineMap::projection(loops, 0..sizes.len()));
    let sums = arrays::generic(b, factors.into(), vec![output], &|b, args| {
        let [lhs, rhs] =
            [0, 1].map(|at| scalar::convert(b, args[at], site.inputs[at].element(), &carried));
        let product = scalar::arithmetic(b, StableHlo::Multiply, lhs, rhs);
        smallvec![scalar::arithmetic(b, StableHlo::Add, args[2], product)]
    });
    scalar::convert_all(b, sums[0], &carried, result)
}

pub(super) fn dot(b: &mut Builder, site: &Site) -> Value {
    let operands: [Value; 2] = site.first_operands();
    let [batching, contracting] = match hlo::DotGeneral::cast(b, &site.op) {
        Some(it) => [[it.lhs_batching, it.rhs_batching], [it.lhs_contracting, it.rhs_contracting]],
        None => [Default::default(), [vec![site.inputs[0].rank() - 1], vec![0]]],
    };
    let (rank, mut next) = (site.outputs[0].rank(), batching[0].len());
    let mut sizes = Vec::from_iter(batching[0].iter().map(|&dim| b.size_of(operands[0], dim)));
    let factors = [0, 1].map(|side| {
        let place = |dims: &[usize], dim| dims.iter().position(|&it| it == dim);
        let mut loops = Vec::new();
        for dim in 0..site.inputs[side].rank() {
            let paired =
                place(&batching[side], dim).or(place(&contracting[side], dim).map(|at| rank + at));
            loops.push(paired.unwrap_or_else(|| {
                sizes.push(b.size_of(operands[side], dim));
                next += 1;
                next - 1
            }));
        }
        Operand::new(operands[side], AffineMap::projection(rank + contracting[0].len(), loops))
    });
    sum_products(b, site, factors, &sizes)
}

/// The dimensions of a tensor of `rank`, with the one numbered `dim` as two.
fn pairing(rank: usize, dim: usize) -> Vec<std::ops::Range<usize>> {
    (0..rank).map(|at| at + usize::from(at > dim)..at + 1 + usize::from(at >= dim)).collect()
}

/// `array` read through `indices`, with the dimension `dim` first divided among `groups`.
fn grouped(
    b: &mut Builder,
    array: Value,
    mut indices: Vec<AffineExpr>,
    dim: usize,
    groups: i64,
    group: usize,
) -> (Value, Vec<AffineExpr>) {
    if groups == 1 {
        return (array, indices);
    }
    let (mut sizes, count) = (b.sizes_of(array), b.index(groups));
    sizes[dim] = b.divide(Arith::DivUI, sizes[dim], count);
    sizes.insert(dim, count);
    indices.insert(dim, AffineExpr::Dim(group as u32));
    (arrays::expand(b, array, &sizes, &pairing(sizes.len() - 1, dim)), indices)
}

pub(super) fn convolution(b: &mut Builder, site: &Site) -> Value {
    let view: hlo::Convolution = site.view(b);
    let (input, kernel, output) = (&view.input_dims, &view.kernel_dims, &view.output_dims);
    let (rank, groups) = (input.len(), view.feature_groups * view.batch_groups);
    let edges = match site.operands.len() {
        2 => window::or_default(b, &view.padding, 2 * (rank - 2), 0),
        _ => arrays::listed(b, site, 2, &[rank as i64 - 2, 2]),
    };
    let mut paddings = vec![Padding::none(b); rank];
    for (at, step) in window::or_default(b, &view.lhs_dilation, rank - 2, 1).into_iter().enumerate()
    {
        paddings[input[at + 2]] = Padding { low: edges[2 * at], high: edges[2 * at + 1], step };
    }
    let zero = scalar::number(b, 0.0, &arrays::element_type(b, view.lhs));
    let lhs = window::padded(b, view.lhs, zero, &paddings);
    let reversed = view.reversal.iter().zip(&kernel[2..]).filter(|it| *it.0 != 0).map(|it| *it.1);
    let rhs = arrays::reverse(b, view.rhs, &Vec::from_iter(reversed));

    // The loops are the dimensions of the result, with the group before the feature, and then
    // those of the kernel that are summed over.
    let (group, extra) = (output[1], usize::from(groups > 1));
    let outer = |role: usize| output[role] + if output[role] >= group { extra } else { 0 };
    let inner = |role: usize| rank + extra + kernel[role] - usize::from(kernel[role] > kernel[0]);
    let counter = |dim: usize| AffineExpr::Dim(dim as u32);
    let (lhs_sizes, rhs_sizes) = (b.sizes_of(lhs), b.sizes_of(rhs));
    let [mut read, mut weights] = [(); 2].map(|()| vec![counter(0); rank]);
    let mut sizes = vec![b.index(groups); rank + extra];
    for (role, size, groups) in
        [(0, lhs_sizes[input[0]], view.batch_groups), (1, rhs_sizes[kernel[0]], groups)]
    {
        let groups = b.index(groups);
        sizes[outer(role)] = b.divide(Arith::DivUI, size, groups);
    }
    (read[input[0]], read[input[1]]) = (counter(outer(0)), counter(inner(1)));
    (weights[kernel[0]], weights[kernel[1]]) = (counter(outer(1)), counter(inner(1)));
    for role in 2..rank {
        let [stride, dilation] =
            [&view.strides, &view.rhs_dilation].map(|it| *it.get(role - 2).unwrap_or(&1));
        read[input[role]] = arrays::linear(&[(outer(role), stride), (inner(role), dilation)], 0);
        weights[kernel[role]] = counter(inner(role));
        let steps = [b.index(stride), b.index(dilation)];
        sizes[outer(role)] =
            window::places(b, lhs_sizes[input[role]], rhs_sizes[kernel[role]], steps);
    }
    let divided = input[usize::from(view.feature_groups > 1)];
    let factors = [(lhs, read, divided), (rhs, weights, kernel[0])].map(|(array, indices, dim)| {
        let (array, indices) = grouped(b, array, indices, dim, groups, group);
        Operand::new(array, AffineMap::new(2 * rank - 1 + extra, indices))
    });
    let sums = sum_products(b, site, factors, &sizes);
    if groups > 1 { arrays::collapse(b, sums, &pairing(rank, group)) } else { sums }
}
