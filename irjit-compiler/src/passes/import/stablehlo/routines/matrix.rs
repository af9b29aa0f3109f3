//! Factorisations and triangular solves, for real and complex matrices, one after another in a batch.

use super::super::writer::{self, Expr, Writer, to_memory, to_tensor};
use super::super::{Site, arrays, hlo, scalar};
use super::{spectral, tridiagonal};
use crate::prelude::*;
use hlo::{Lapack, Transpose};

/// One matrix of a batch.
#[derive(Clone, Copy)]
pub(super) struct Matrix<'a, 's> {
    array: Expr<'s>,
    batch: &'a [Expr<'s>],
    is_transposed: bool,
}

impl<'a, 's> Matrix<'a, 's> {
    pub fn new(array: Expr<'s>, batch: &'a [Expr<'s>]) -> Self {
        Self { array, batch, is_transposed: false }
    }

    pub fn transposed_if(self, is_transposed: bool) -> Self {
        Self { is_transposed, ..self }
    }

    fn position(self, row: Expr<'s>, column: Expr<'s>) -> Vec<Expr<'s>> {
        [self.batch, &if self.is_transposed { [column, row] } else { [row, column] }].concat()
    }

    pub fn at(self, row: Expr<'s>, column: Expr<'s>) -> Expr<'s> {
        self.array.at(&self.position(row, column))
    }

    pub fn set(self, row: Expr<'s>, column: Expr<'s>, element: Expr<'s>) {
        self.array.set(&self.position(row, column), element);
    }
}

/// The sizes of the batch, and the numbers of rows and columns.
pub(super) fn dimensions(b: &mut Builder, matrices: Value) -> (Vec<Value>, [Value; 2]) {
    let mut batch = b.sizes_of(matrices);
    let sides = batch.split_off(batch.len() - 2);
    (batch, [sides[0], sides[1]])
}

pub(super) fn square_dimensions(b: &mut Builder, matrices: Value) -> (Vec<Value>, Value) {
    let (batch, [rows, columns]) = dimensions(b, matrices);
    b.check_same_size(rows, columns, "a matrix of {} rows and {} columns is not square");
    (batch, rows)
}

pub(super) fn is_zero(x: Expr) -> Expr {
    x.re().eq(0.0) & x.im().eq(0.0)
}

/// LAPACK's status: the number of the first step that failed, counted from 1, or else 0.
pub(super) fn first_failure<'s>(status: Expr<'s>, step: Expr<'s>, fails: Expr<'s>) -> Expr<'s> {
    status.or_if(status.eq(0) & fails, (step + 1).resized(Type::I32))
}

pub(in super::super) fn lapack(b: &mut Builder, site: &Site, routine: Lapack) -> Values {
    let (matrices, has) =
        (site.operand(), |name, letter| Lapack::option(site, name) == Some(letter));
    match routine {
        Lapack::Potrf => factor_positive(b, matrices, has("uplo", 'L')),
        Lapack::Getrf => factor_with_pivots(b, matrices),
        Lapack::Geqrf => factor_by_reflections(b, matrices),
        Lapack::Orgqr => smallvec![multiply_reflections(b, matrices, site.operands[1])],
        Lapack::Syevd => spectral::eigen(b, matrices, has("uplo", 'L')),
        Lapack::Gesdd if has("mode", 'N') => spectral::singular_values(b, site),
        Lapack::Gesdd => spectral::singular(b, matrices, has("mode", 'A')),
        Lapack::Gtsv => tridiagonal::solve(b, site.first_operands()),
        Lapack::Trsm => {
            let transpose = match Lapack::option(site, "trans_x") {
                Some('N') => Transpose::No,
                Some('T') => Transpose::Yes,
                _ => Transpose::Adjoint,
            };
            let how = hlo::TriangularSolve {
                from_left: has("side", 'L'),
                lower: has("uplo", 'L'),
                has_unit_diagonal: has("diag", 'U'),
                transpose,
            };
            let sides = match site.operands[1..] {
                [_, _] => arrays::map(b, &site.operands[1..], &site.element(), &|b, it| {
                    scalar::arithmetic(b, StableHlo::Multiply, it[0], it[1])
                }),
                _ => site.operands[1],
            };
            smallvec![solve(b, matrices, sides, &how)]
        }
    }
}

/// As in XLA, the other triangle is zero, and a matrix that is not positive definite gives NaN.
pub(in super::super) fn cholesky(b: &mut Builder, site: &Site) -> Value {
    let (lower, element) = (site.view::<hlo::Cholesky>(b).lower, site.element());
    let (results, sizes) = (factor_positive(b, site.operand(), lower), b.sizes_of(site.operand()));
    arrays::generate(b, &sizes, &element, &|b, position| {
        writer::write(b, |w| {
            let position = w.all(position);
            let (batch, place) = position.split_at(position.len() - 2);
            let is_outside = if lower { place[0].lt(place[1]) } else { place[0].gt(place[1]) };
            let factor = w
                .of(results[0])
                .at(&position)
                .or_if(w.of(results[1]).at(batch).ne(0), w.number(f64::NAN, &element));
            factor.or_if(is_outside, w.number(0.0, &element)).value
        })
    })
}

/// The Cholesky factor in one triangle, with the other as it was, and the status.
fn factor_positive(b: &mut Builder, matrices: Value, lower: bool) -> Values {
    let ((batch, order), element) =
        (square_dimensions(b, matrices), arrays::element_type(b, matrices));
    let (memory, statuses) = (to_memory(b, matrices), b.alloc(&batch, Type::I32));
    writer::for_each(b, &batch, &|w, batch| {
        let (a, zero) = (Matrix::new(w.of(memory), batch).transposed_if(!lower), w.index(0));
        let remainder = |i, j| {
            a.at(i, j)
                - w.sum([zero, j], w.number(0.0, &element), &|k| a.at(i, k) * a.at(j, k).conj())
        };
        let status = w.fold([zero, w.of(order)], &[w.number(0.0, &Type::I32)], &|j, status| {
            let square = remainder(j, j).re();
            let diagonal = square.unary(Math::Sqrt).converted(&element);
            a.set(j, j, diagonal);
            w.each([j + 1, w.of(order)], &|i| a.set(i, j, remainder(i, j) / diagonal));
            vec![first_failure(status[0], j, !square.gt(0.0))]
        });
        w.of(statuses).set(batch, status[0]);
    });
    smallvec![to_tensor(b, memory), to_tensor(b, statuses)]
}

/// The factors `L` and `U`, the rows that were swapped in, counted from 1, and the status.
fn factor_with_pivots(b: &mut Builder, matrices: Value) -> Values {
    let (batch, [rows, columns]) = dimensions(b, matrices);
    let steps = b.min(rows, columns);
    let (memory, statuses) = (to_memory(b, matrices), b.alloc(&batch, Type::I32));
    let pivots = b.alloc(&[&batch[..], &[steps]].concat(), Type::I32);
    writer::for_each(b, &batch, &|w, batch| {
        let (a, zero, rows, columns) =
            (Matrix::new(w.of(memory), batch), w.index(0), w.of(rows), w.of(columns));
        let status = w.fold([zero, w.of(steps)], &[w.number(0.0, &Type::I32)], &|k, status| {
            let magnitude = |i| a.at(i, k).re().abs() + a.at(i, k).im().abs();
            let best = w.fold([k + 1, rows], &[k, magnitude(k)], &|i, best| {
                let own = magnitude(i);
                vec![best[0].or_if(own.gt(best[1]), i), best[1].or_if(own.gt(best[1]), own)]
            });
            w.of(pivots).set(&[batch, &[k]].concat(), (best[0] + 1).resized(Type::I32));
            w.each([zero, columns], &|j| {
                let (upper, lower) = (a.at(k, j), a.at(best[0], j));
                a.set(k, j, lower);
                a.set(best[0], j, upper);
            });
            let pivot = a.at(k, k);
            w.each([k + 1, rows], &|i| {
                let factor = (a.at(i, k) / pivot).or_if(is_zero(pivot), a.at(i, k));
                a.set(i, k, factor);
                w.each([k + 1, columns], &|j| a.set(i, j, a.at(i, j) - factor * a.at(k, j)));
            });
            vec![first_failure(status[0], k, is_zero(pivot))]
        });
        w.of(statuses).set(batch, status[0]);
    });
    [memory, pivots, statuses].into_iter().map(|it| to_tensor(b, it)).collect()
}

pub(in super::super) fn triangular_solve(b: &mut Builder, site: &Site) -> Value {
    let how = site.view(b);
    let [triangle, right_sides] = site.operands[..] else { unreachable!("it is verified") };
    solve(b, triangle, right_sides, &how)
}

fn solve(b: &mut Builder, matrices: Value, sides: Value, how: &hlo::TriangularSolve) -> Value {
    let ((batch, order), (other_batch, shape)) =
        (square_dimensions(b, matrices), dimensions(b, sides));
    let [own, count] = if how.from_left { shape } else { [shape[1], shape[0]] };
    for (&wanted, found) in batch.iter().chain([&order]).zip(other_batch.into_iter().chain([own])) {
        b.check_same_size(found, wanted, "the right-hand side has size {} where the matrix has {}");
    }
    // `X A = B` is `Aᵀ Xᵀ = Bᵀ`.
    let (memory, is_transposed) =
        (to_memory(b, sides), (how.transpose != Transpose::No) == how.from_left);
    writer::for_each(b, &batch, &|w, batch| {
        let a = Matrix::new(w.of(matrices), batch).transposed_if(is_transposed);
        let x = Matrix::new(w.of(memory), batch).transposed_if(!how.from_left);
        let entry =
            |i, k| if how.transpose == Transpose::Adjoint { a.at(i, k).conj() } else { a.at(i, k) };
        let (order, columns) = (w.of(order), [w.index(0), w.of(count)]);
        let row = |step| if how.lower != is_transposed { step } else { order - 1 - step };
        w.each([w.index(0), order], &|step| {
            let i = row(step);
            w.each([w.index(0), step], &|earlier| {
                let (k, factor) = (row(earlier), entry(i, row(earlier)));
                w.each(columns, &|j| x.set(i, j, x.at(i, j) - factor * x.at(k, j)));
            });
            if !how.has_unit_diagonal {
                let diagonal = entry(i, i);
                w.each(columns, &|j| x.set(i, j, x.at(i, j) / diagonal));
            }
        });
    });
    to_tensor(b, memory)
}

/// Multiplies some `columns` of `target` by `1 - factor · v vᴴ`, where `v` has 1 in the row `k`, and
/// below that the column `k` of `vectors`.
fn reflect<'s>(
    w: Writer<'s>,
    target: Matrix<'_, 's>,
    vectors: Matrix<'_, 's>,
    [k, rows]: [Expr<'s>; 2],
    factor: Expr<'s>,
    columns: [Expr<'s>; 2],
) {
    w.each(columns, &|j| {
        let amount = factor
            * w.sum([k + 1, rows], target.at(k, j), &|i| vectors.at(i, k).conj() * target.at(i, j));
        target.set(k, j, target.at(k, j) - amount);
        w.each([k + 1, rows], &|i| target.set(i, j, target.at(i, j) - amount * vectors.at(i, k)));
    });
}

/// `R` with Householder's vectors below it, and their factors.
fn factor_by_reflections(b: &mut Builder, matrices: Value) -> Values {
    let ((batch, [rows, columns]), element) =
        (dimensions(b, matrices), arrays::element_type(b, matrices));
    let steps = b.min(rows, columns);
    let (memory, factors) =
        (to_memory(b, matrices), b.alloc(&[&batch[..], &[steps]].concat(), element.clone()));
    writer::for_each(b, &batch, &|w, batch| {
        let (a, rows) = (Matrix::new(w.of(memory), batch), w.of(rows));
        w.each([w.index(0), w.of(steps)], &|k| {
            // Squares are taken of elements that are scaled to 1 at most, so that none overflows.
            let (head, zero) = (a.at(k, k), a.at(k, k).re().like(0.0));
            let greatest = w.fold([k + 1, rows], &[zero], &|i, it| {
                vec![it[0].binary(Arith::MaximumF, size(a.at(i, k)))]
            })[0];
            let scale = greatest.binary(Arith::MaximumF, size(head));
            let squares = w.sum([k, rows], zero, &|i| {
                let [re, im] = [a.at(i, k).re() / scale, a.at(i, k).im() / scale];
                re * re + im * im
            });
            let is_done = greatest.eq(0.0) & head.im().eq(0.0);
            let diagonal =
                (-(squares.unary(Math::Sqrt) * scale).with_sign_of(head.re())).converted(&element);
            let factor = ((diagonal - head) / diagonal).or_if(is_done, zero.converted(&element));
            w.each([k + 1, rows], &|i| {
                a.set(i, k, (a.at(i, k) / (head - diagonal)).or_if(is_done, factor))
            });
            a.set(k, k, diagonal.or_if(is_done, head));
            w.of(factors).set(&[batch, &[k]].concat(), factor);
            reflect(w, a, a, [k, rows], factor.conj(), [k + 1, w.of(columns)]);
        });
    });
    smallvec![to_tensor(b, memory), to_tensor(b, factors)]
}

/// The greater magnitude of a number's parts.
pub(super) fn size(x: Expr) -> Expr {
    x.re().abs().binary(Arith::MaximumF, x.im().abs())
}

/// The first columns of the product of the reflections that [`factor_by_reflections`] gives.
fn multiply_reflections(b: &mut Builder, vectors: Value, factors: Value) -> Value {
    let ((batch, [rows, columns]), element) =
        (dimensions(b, vectors), arrays::element_type(b, vectors));
    let (steps, memory) = (
        b.size_of(factors, batch.len()),
        b.alloc(&[&batch[..], &[rows, columns]].concat(), element.clone()),
    );
    writer::for_each(b, &batch, &|w, batch| {
        let (q, zero, rows, columns) =
            (Matrix::new(w.of(memory), batch), w.index(0), w.of(rows), w.of(columns));
        w.each([zero, rows.least(columns)], &|i| q.set(i, i, w.number(1.0, &element)));
        w.each([zero, w.of(steps)], &|step| {
            let k = w.of(steps) - 1 - step;
            let factor = w.of(factors).at(&[batch, &[k]].concat());
            reflect(w, q, Matrix::new(w.of(vectors), batch), [k, rows], factor, [k, columns]);
        });
    });
    to_tensor(b, memory)
}
