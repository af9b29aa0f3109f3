//! A stable merge sort without branches. Whatever the comparator says, the result is a permutation.

use super::super::writer::{self, Expr, values};
use super::super::{Site, arrays, hlo, scalar};
use super::in_row;
use crate::prelude::*;

/// Builds whether the first elements, one of each array, must come before the second.
type Precedes<'p> = &'p dyn Fn(&mut Builder, &[Value], &[Value]) -> Value;

/// The arguments of a comparator: the two elements of each array in turn.
pub(in super::super) fn interleaved(first: &[Value], second: &[Value]) -> Values {
    first.iter().zip(second).flat_map(|(&one, &other)| [one, other]).collect()
}

pub(in super::super) fn sort(b: &mut Builder, site: &Site) -> Values {
    let hlo::Sort { dim, body } = site.view(b);
    let dim = dim.unwrap_or(-1).rem_euclid(site.inputs[0].rank() as i64) as usize;
    along(b, &site.operands, dim, &|b, first, second| {
        b.copy_body(body, &interleaved(first, second))[0]
    })
}

/// The index of each element of `array` along `dim`.
pub(in super::super) fn positions(b: &mut Builder, array: Value, dim: usize, ty: &Type) -> Value {
    let sizes = b.sizes_of(array);
    arrays::generate(b, &sizes, ty, &|b, position| b.resize_int(position[dim], ty, true))
}

pub(in super::super) fn top_k(b: &mut Builder, site: &Site, k: Value) -> Values {
    let (operand, ty) = (site.operands[0], &site.inputs[0]);
    let (dim, indices) = (ty.rank() - 1, positions(b, operand, ty.rank() - 1, &Type::I32));
    let sorted = along(b, &[operand, indices], dim, &|b, first, second| {
        scalar::compare(b, hlo::Direction::Gt, true, ty.element(), [first[0], second[0]])
    });
    sorted.into_iter().map(|it| arrays::prefix(b, it, dim, k)).collect()
}

/// `inputs` with each row along `dim` in the order that `precedes` gives.
pub(in super::super) fn along(
    b: &mut Builder,
    inputs: &[Value],
    dim: usize,
    precedes: Precedes,
) -> Values {
    let sizes = arrays::common_sizes(b, inputs);
    let elements = Vec::from_iter(inputs.iter().map(|&it| arrays::element_type(b, it)));
    let results = Values::from_iter(elements.iter().map(|it| b.alloc(&sizes, it.clone())));
    let halves = [b.index(2), sizes[dim]];
    writer::for_each(b, &arrays::without(&sizes, &[dim]), &|w, row| {
        // Each pass merges from one half of these to the other.
        let spaces =
            Vec::from_iter(elements.iter().map(|it| w.make(&|b| b.alloc(&halves, it.clone()))));
        let (zero, len) = (w.index(0), w.of(sizes[dim]));
        let read = |half, at| Vec::from_iter(spaces.iter().map(|it| it.at(&[half, at])));
        w.each([zero, len], &|at| {
            for (space, &input) in spaces.iter().zip(inputs) {
                space.set(&[zero, at], w.of(input).at(&in_row(row, dim, at)));
            }
        });
        let last = (len - 1).binary(Arith::MaxSI, 0);
        let passes = w.index(64) - last.resized(Type::I64).unary(Math::Ctlz).resized(Type::Index);
        w.each([zero, passes], &|pass| {
            let (from, width) = (pass & 1, w.index(1) << pass);
            w.each([zero, (last >> (pass + 1)) + 1], &|pair| {
                let start = pair * width * 2;
                let (middle, end) = ((start + width).least(len), (start + width * 2).least(len));
                w.fold([start, end], &[start, middle], &|target, next: &[Expr]| {
                    let (left, right) =
                        (read(from, next[0].least(last)), read(from, next[1].least(last)));
                    let overtakes = w.make(&|b| precedes(b, &values(&right), &values(&left)));
                    let takes_right = next[1].lt(end) & (next[0].ge(middle) | overtakes);
                    for ((space, left), right) in spaces.iter().zip(left).zip(right) {
                        space.set(&[from ^ 1, target], left.or_if(takes_right, right));
                    }
                    let step = takes_right.resized(Type::Index);
                    vec![next[0] + 1 - step, next[1] + step]
                });
            });
        });
        w.each([zero, len], &|at| {
            for (&result, element) in results.iter().zip(read(passes & 1, at)) {
                w.of(result).set(&in_row(row, dim, at), element);
            }
        });
    });
    results.into_iter().map(|it| writer::to_tensor(b, it)).collect()
}
