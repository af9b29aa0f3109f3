//! The first few elements of a row, which are kept in order as the row is read. Most others take
//! one comparison.

use super::super::super::arrays;
use super::super::super::writer::{self, Expr, values};
use super::super::in_row;
use super::Precedes;
use crate::prelude::*;

/// A row in the opposite order takes this many steps for each element.
const MOST: i64 = 64;

/// Whether the first `k` of `len` elements are found faster than by sorting them all.
pub(super) fn pays(k: i64, len: Option<i64>) -> bool {
    (1..=MOST).contains(&k) && len.is_none_or(|len| k * k <= len)
}

pub(super) fn select(
    b: &mut Builder,
    inputs: &[Value],
    dim: usize,
    k: i64,
    precedes: Precedes,
) -> Values {
    let mut sizes = arrays::common_sizes(b, inputs);
    let len = std::mem::replace(&mut sizes[dim], b.index(k));
    let fits = b.cmp(IntPredicate::Sle, sizes[dim], len);
    b.check(
        fits,
        Hazard::ShapeMismatch,
        "{} elements are wanted from a row of {}",
        &[sizes[dim], len],
    );
    let elements = Vec::from_iter(inputs.iter().map(|&it| arrays::element_type(b, it)));
    let results = Values::from_iter(elements.iter().map(|it| b.alloc(&sizes, it.clone())));
    writer::for_each(b, &arrays::without(&sizes, &[dim]), &|w, row| {
        let read = |arrays: &[Value], at| {
            Vec::from_iter(arrays.iter().map(|&it| w.of(it).at(&in_row(row, dim, at))))
        };
        let write = |at, elements: &[_]| {
            results
                .iter()
                .zip(elements)
                .for_each(|(&it, &new)| w.of(it).set(&in_row(row, dim, at), new));
        };
        let before =
            |one: &[Expr], other: &[Expr]| w.make(&|b| precedes(b, &values(one), &values(other)));
        let zero = w.index(0);
        w.each([zero, w.of(len)], &|at| {
            let new = read(inputs, at);
            w.when(at.lt(k) | before(&new, &read(&results, w.index(k - 1))), &|| {
                // From the place of the new element on, each one that was kept moves up.
                let last = at.least(k - 1);
                let left = w.fold(
                    [zero, last],
                    &[&[w.bool(false)], &new[..]].concat(),
                    &|place, state| {
                        let (held, old) = (&state[1..], read(&results, place));
                        let swaps = state[0] | before(&new, &old);
                        let pairs = held.iter().zip(&old);
                        write(
                            place,
                            &Vec::from_iter(
                                pairs.clone().map(|(&held, old)| old.or_if(swaps, held)),
                            ),
                        );
                        [swaps]
                            .into_iter()
                            .chain(pairs.map(|(held, &old)| held.or_if(swaps, old)))
                            .collect()
                    },
                );
                write(last, &left[1..]);
            });
        });
    });
    results.into_iter().map(|it| writer::to_tensor(b, it)).collect()
}
