//! Tridiagonal systems, by elimination with row pivoting.

use super::super::arrays;
use super::super::writer::{self, to_memory, to_tensor};
use super::matrix::{Matrix, dimensions, first_failure, is_zero, size};
use crate::prelude::*;

/// The operands are the diagonals from the lowest up, each with an element for every row, and the
/// right-hand sides. They come back overwritten, followed by the status.
pub(super) fn solve(b: &mut Builder, operands: [Value; 4]) -> Values {
    let ((batch, [order, count]), element) =
        (dimensions(b, operands[3]), arrays::element_type(b, operands[3]));
    for (found, &wanted) in
        arrays::common_sizes(b, &operands[..3]).into_iter().zip(batch.iter().chain([&order]))
    {
        b.check_same_size(found, wanted, "a diagonal has size {} where the right-hand side has {}");
    }
    let (memories, statuses) = (operands.map(|it| to_memory(b, it)), b.alloc(&batch, Type::I32));
    writer::for_each(b, &batch, &|w, batch| {
        let [below, middle, above, sides] = memories.map(|it| w.of(it));
        let (x, row) = (Matrix::new(sides, batch), |i| [batch, &[i]].concat());
        let (last, columns) = (w.of(order) - 1, [w.index(0), w.of(count)]);
        let zero = w.number(0.0, &element);
        w.each([w.index(0), last], &|i| {
            let (here, next) = (row(i), row(i + 1));
            let upper = [middle.at(&here), above.at(&here), zero];
            let lower = [below.at(&next), middle.at(&next), above.at(&next)];
            let swaps = size(lower[0]).gt(size(upper[0]));
            let pivot = [0, 1, 2].map(|at| upper[at].or_if(swaps, lower[at]));
            let other = [0, 1, 2].map(|at| lower[at].or_if(swaps, upper[at]));
            let factor = (other[0] / pivot[0]).or_if(is_zero(pivot[0]), zero);
            middle.set(&here, pivot[0]);
            above.set(&here, pivot[1]);
            // A swap fills a second diagonal above, which takes the place of the one below.
            below.set(&here, pivot[2]);
            middle.set(&next, other[1] - factor * pivot[1]);
            above.set(&next, other[2] - factor * pivot[2]);
            w.each(columns, &|j| {
                let (upper, lower) = (x.at(i, j), x.at(i + 1, j));
                let pivot = upper.or_if(swaps, lower);
                x.set(i, j, pivot);
                x.set(i + 1, j, lower.or_if(swaps, upper) - factor * pivot);
            });
        });
        let rows = [w.index(0), w.of(order)];
        w.each(rows, &|step| {
            let i = last - step;
            w.each(columns, &|j| {
                let [near, far] = [(above, 1i64), (below, 2)].map(|(band, distance)| {
                    let term = band.at(&row(i)) * x.at((i + distance).least(last), j);
                    term.or_if(step.lt(distance), zero)
                });
                x.set(i, j, (x.at(i, j) - near - far) / middle.at(&row(i)));
            });
        });
        let status = w.fold(rows, &[w.number(0.0, &Type::I32)], &|i, status| {
            vec![first_failure(status[0], i, is_zero(middle.at(&row(i))))]
        });
        w.of(statuses).set(batch, status[0]);
    });
    memories.into_iter().chain([statuses]).map(|it| to_tensor(b, it)).collect()
}
