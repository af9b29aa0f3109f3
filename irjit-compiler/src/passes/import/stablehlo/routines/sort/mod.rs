//! Stable sorting. Whatever the comparator says, the result is a permutation.

mod insertion;
mod merge;
mod radix;

use super::super::writer::{self, Expr};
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
    let (operand, ty) = (site.operand(), &site.inputs[0]);
    let (dim, indices) = (ty.rank() - 1, positions(b, operand, ty.rank() - 1, &Type::I32));
    first_along(b, &[operand, indices], dim, k, &|b, first, second| {
        scalar::compare(b, hlo::Direction::Gt, true, ty.element(), [first[0], second[0]])
    })
}

/// The first `k` elements of each row that [`along`] would give.
pub(in super::super) fn first_along(
    b: &mut Builder,
    inputs: &[Value],
    dim: usize,
    k: Value,
    precedes: Precedes,
) -> Values {
    let len = b.size_of(inputs[0], dim);
    match b.constant_int(k).filter(|&k| insertion::pays(k, b.constant_int(len))) {
        Some(k) => insertion::select(b, inputs, dim, k, precedes),
        None => {
            let sorted = along(b, inputs, dim, precedes);
            sorted.into_iter().map(|it| arrays::prefix(b, it, dim, k)).collect()
        }
    }
}

/// Two rows of memory for each array. A pass goes from one of them to the other.
struct Spaces<'s>(Vec<Expr<'s>>);

impl<'s> Spaces<'s> {
    fn read(&self, half: Expr<'s>, at: Expr<'s>) -> Vec<Expr<'s>> {
        self.0.iter().map(|it| it.at(&[half, at])).collect()
    }

    fn write(&self, half: Expr<'s>, at: Expr<'s>, elements: impl IntoIterator<Item = Expr<'s>>) {
        self.0.iter().zip(elements).for_each(|(space, element)| space.set(&[half, at], element));
    }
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
    let key =
        radix::Key::of(b, &elements, precedes).filter(|it| it.pays(b.constant_int(sizes[dim])));
    let halves = [b.index(2), sizes[dim]];
    writer::for_each(b, &arrays::without(&sizes, &[dim]), &|w, row| {
        let spaces =
            Spaces(elements.iter().map(|it| w.make(&|b| b.alloc(&halves, it.clone()))).collect());
        let (zero, len) = (w.index(0), w.of(sizes[dim]));
        w.each([zero, len], &|at| {
            spaces.write(zero, at, inputs.iter().map(|&it| w.of(it).at(&in_row(row, dim, at))));
        });
        let passes = match &key {
            Some(key) => radix::sort(w, &spaces, len, key),
            None => merge::sort(w, &spaces, len, precedes),
        };
        w.each([zero, len], &|at| {
            for (&result, element) in results.iter().zip(spaces.read(passes & 1, at)) {
                w.of(result).set(&in_row(row, dim, at), element);
            }
        });
    });
    results.into_iter().map(|it| writer::to_tensor(b, it)).collect()
}
