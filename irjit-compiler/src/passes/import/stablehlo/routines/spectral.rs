//! Eigenvalues of Hermitian matrices and singular values, by Jacobi's rotations, in doubles.

use super::super::writer::{self, Expr, Writer, to_tensor};
use super::super::{Site, arrays};
use super::matrix::{Matrix, dimensions, size, square_dimensions};
use crate::prelude::*;

/// Convergence is quadratic, and takes about ten.
const MOST_SWEEPS: i64 = 60;
/// A row that is shorter than this, beside a greatest element of 1, has no direction.
const NEGLIGIBLE: f64 = 1e-30;

/// The type of a matrix's real numbers, and that in which its elements are worked on.
fn types(element: &Type) -> (Type, Type) {
    match complex::part_of(element) {
        Some(part) => (part, Type::Complex(Type::F64.into())),
        None => (element.clone(), Type::F64),
    }
}

fn scaled<'s>(x: Expr<'s>, factor: Expr<'s>) -> Expr<'s> {
    if x.is_complex() { (x.re() * factor).plus_i(x.im() * factor) } else { x * factor }
}

/// The square of a number's magnitude.
fn norm(x: Expr) -> Expr {
    if x.is_complex() { x.re() * x.re() + x.im() * x.im() } else { x * x }
}

fn root(x: Expr) -> Expr {
    x.unary(Math::Sqrt)
}

/// A matrix whose rows are rotated, with the product of the rotations to its right.
struct Rows<'s> {
    w: Writer<'s>,
    work: Matrix<'s, 's>,
    count: Expr<'s>,
    /// The columns of the matrix itself.
    len: Expr<'s>,
    /// The columns with those of the product, if that is kept.
    width: Expr<'s>,
    /// The power of two that the matrix was divided by, so that no square overflows.
    unit: Expr<'s>,
}

impl<'s> Rows<'s> {
    fn new(
        w: Writer<'s>,
        [count, len]: [Expr<'s>; 2],
        wide: &Type,
        keeps_product: bool,
        entry: &dyn Fn(Expr<'s>, Expr<'s>) -> Expr<'s>,
    ) -> Self {
        let (zero, width) = (w.index(0), if keeps_product { len + count } else { len });
        let work =
            Matrix::new(w.make(&|b| b.alloc(&[count.value, width.value], wide.clone())), &[]);
        let greatest =
            w.fold([zero, count], &[w.number(f64::MIN_POSITIVE, &Type::F64)], &|i, it| {
                w.fold([zero, len], it, &|j, it| {
                    vec![it[0].binary(Arith::MaximumF, size(entry(i, j).converted(wide)))]
                })
            });
        let unit = (greatest[0].bits() & f64::INFINITY.to_bits() as i64).as_float();
        w.each([zero, count], &|i| {
            w.each([zero, len], &|j| {
                work.set(i, j, scaled(entry(i, j).converted(wide), unit.like(1.0) / unit))
            });
            if keeps_product {
                work.set(i, len + i, w.number(1.0, wide));
            }
        });
        Self { w, work, count, len, width, unit }
    }

    /// LAPACK's status, which is not 0 if an element is not finite.
    fn status(&self) -> Expr<'s> {
        (!self.unit.is_finite()).resized(Type::I32)
    }

    /// Calls `step` for each pair of rows, again and again until it says that none has moved.
    fn sweep(&self, step: &dyn Fn(Expr<'s>, Expr<'s>) -> Expr<'s>) {
        let (w, zero) = (self.w, self.w.index(0));
        w.fold([zero, w.index(MOST_SWEEPS)], &[w.bool(true)], &|_, goes_on| {
            w.fold([zero, zero.or_if(goes_on[0], self.count)], &[w.bool(false)], &|p, moved| {
                w.fold([p + 1, self.count], moved, &|q, moved| vec![moved[0] | step(p, q)])
            })
        });
    }

    /// Whether `corner` is more than a rounding error in a Hermitian matrix of order 2.
    fn is_coupled(&self, [first, second]: [Expr<'s>; 2], corner: Expr<'s>) -> Expr<'s> {
        let terms = self.len.resized(Type::I64).converted(&Type::F64);
        let noise = (first * second).abs() * terms * (4.0 * f64::EPSILON).powi(2);
        norm(corner).gt(noise + NEGLIGIBLE.powi(6))
    }

    /// Applies the rotation that makes such a matrix diagonal to two rows, and gives that diagonal.
    fn rotate(
        &self,
        [p, q]: [Expr<'s>; 2],
        [first, second]: [Expr<'s>; 2],
        corner: Expr<'s>,
    ) -> [Expr<'s>; 2] {
        let (magnitude, one) = (root(norm(corner)), first.like(1.0));
        let (phase, gap) = (scaled(corner, one / magnitude), (second - first) / (magnitude * 2.0));
        let tangent = (one / (gap.abs() + root(gap * gap + 1.0))).with_sign_of(gap);
        let cosine = one / root(tangent * tangent + 1.0);
        let sine = cosine * tangent;
        self.w.each([self.w.index(0), self.width], &|k| {
            let (upper, lower) = (self.work.at(p, k), self.work.at(q, k) * phase);
            self.work.set(p, k, scaled(upper, cosine) - scaled(lower, sine));
            self.work.set(q, k, scaled(upper, sine) + scaled(lower, cosine));
        });
        [first - tangent * magnitude, second + tangent * magnitude]
    }

    /// The place of the row `i` among all, in the rising order of `key`.
    fn rank(&self, i: Expr<'s>, key: &dyn Fn(Expr<'s>) -> Expr<'s>) -> Expr<'s> {
        let (zero, own) = (self.w.index(0), key(i));
        self.w.sum([zero, self.count], zero, &|j| {
            (key(j).lt(own) | (key(j).eq(own) & j.lt(i))).resized(Type::Index)
        })
    }

    /// Stores the vector that goes with the row `i` as a column of `vectors`.
    fn store_vector(&self, i: Expr<'s>, vectors: Matrix<'_, 's>, column: Expr<'s>, element: &Type) {
        self.w.each([self.w.index(0), self.count], &|k| {
            vectors.set(k, column, self.work.at(i, self.len + k).conj().converted(element));
        });
    }
}

/// The eigenvectors as columns, the eigenvalues in rising order, and the status.
pub(super) fn eigen(b: &mut Builder, matrices: Value, lower: bool) -> Values {
    let ((batch, order), element) =
        (square_dimensions(b, matrices), arrays::element_type(b, matrices));
    let (real, wide) = types(&element);
    let results = [(&[order, order][..], &element), (&[order], &real), (&[], &Type::I32)]
        .map(|(sizes, ty)| b.alloc(&[&batch[..], sizes].concat(), ty.clone()));
    writer::for_each(b, &batch, &|w, batch| {
        let [vectors, values, statuses] = results.map(|it| w.of(it));
        let (a, all) =
            (Matrix::new(w.of(matrices), batch).transposed_if(!lower), [w.index(0), w.of(order)]);
        let rows = Rows::new(w, [all[1]; 2], &wide, true, &|i, j| {
            let stored = a.at(i.binary(Arith::MaxSI, j), i.least(j));
            let is_mirrored = if lower { i.lt(j) } else { i.gt(j) };
            stored.or_if(is_mirrored, stored.conj()).or_if(i.eq(j), stored.re().converted(&element))
        });
        let work = rows.work;
        rows.sweep(&|p, q| {
            let (diagonal, corner) = ([p, q].map(|it| work.at(it, it).re()), work.at(p, q));
            let is_coupled = rows.is_coupled(diagonal, corner);
            w.when(is_coupled, &|| {
                let diagonal = rows.rotate([p, q], diagonal, corner);
                // The columns turn too, which leaves the matrix Hermitian.
                for (own, other, value) in [(p, q, diagonal[0]), (q, p, diagonal[1])] {
                    work.set(own, own, value.converted(&wide));
                    work.set(own, other, w.number(0.0, &wide));
                    w.each(all, &|k| work.set(k, own, work.at(own, k).conj()));
                }
            });
            is_coupled
        });
        w.each(all, &|i| {
            let rank = rows.rank(i, &|j| work.at(j, j).re());
            values
                .set(&[batch, &[rank]].concat(), (work.at(i, i).re() * rows.unit).converted(&real));
            rows.store_vector(i, Matrix::new(vectors, batch), rank, &element);
        });
        statuses.set(batch, rows.status());
    });
    results.into_iter().map(|it| to_tensor(b, it)).collect()
}

/// Makes the rows of `matrix` orthogonal, or its columns if those are fewer, and stores the singular
/// values. Gives the rotated rows and their lengths.
fn orthogonalise<'s>(
    w: Writer<'s>,
    [matrices, values]: [Value; 2],
    batch: &[Expr<'s>],
    [height, width]: [Value; 2],
    keeps_product: bool,
) -> (Rows<'s>, Expr<'s>) {
    let (a, (real, wide)) = (Matrix::new(w.of(matrices), batch), types(&w.of(matrices).element()));
    let (zero, height, width) = (w.index(0), w.of(height), w.of(width));
    let (is_tall, shape) =
        (height.gt(width), [height.least(width), height.binary(Arith::MaxSI, width)]);
    let rows = Rows::new(w, shape, &wide, keeps_product, &|i, j| {
        a.at(i.or_if(is_tall, j), j.or_if(is_tall, i))
    });
    let (work, nought) = (rows.work, w.number(0.0, &Type::F64));
    rows.sweep(&|p, q| {
        let sums = w.fold([zero, rows.len], &[nought, nought, w.number(0.0, &wide)], &|k, sums| {
            let (upper, lower) = (work.at(p, k), work.at(q, k));
            vec![sums[0] + norm(upper), sums[1] + norm(lower), sums[2] + upper * lower.conj()]
        });
        let (diagonal, least) = ([sums[0], sums[1]], NEGLIGIBLE.powi(2));
        let is_coupled = rows.is_coupled(diagonal, sums[2]) & sums[0].gt(least) & sums[1].gt(least);
        w.when(is_coupled, &|| {
            rows.rotate([p, q], diagonal, sums[2]);
        });
        is_coupled
    });
    let lengths = w.make(&|b| b.alloc(&[rows.count.value], Type::F64));
    w.each([zero, rows.count], &|i| {
        lengths.set(&[i], root(w.sum([zero, rows.len], nought, &|k| norm(work.at(i, k)))));
    });
    w.each([zero, rows.count], &|i| {
        let place = [batch, &[rows.rank(i, &|j| -lengths.at(&[j]))]].concat();
        w.of(values).set(&place, (lengths.at(&[i]) * rows.unit).converted(&real));
    });
    (rows, lengths)
}

/// As [`singular`], with zeros for the vectors.
pub(super) fn singular_values(b: &mut Builder, site: &Site) -> Values {
    let matrices = site.operand();
    let (batch, shape) = dimensions(b, matrices);
    let count = b.min(shape[0], shape[1]);
    let values = b.alloc(&[&batch[..], &[count]].concat(), types(&site.element()).0);
    let statuses = b.alloc(&batch, Type::I32);
    writer::for_each(b, &batch, &|w, batch| {
        let (rows, _) = orthogonalise(w, [matrices, values], batch, shape, false);
        w.of(statuses).set(batch, rows.status());
    });
    let [left, right] = [2, 3].map(|at| {
        let stated = &site.outputs[at].shape()[batch.len()..];
        let sides =
            stated.iter().zip(shape).map(|(size, own)| size.known().map_or(own, |it| b.index(it)));
        let sizes = Vec::from_iter(batch.iter().copied().chain(sides));
        b.empty(&sizes, &site.element())
    });
    smallvec![matrices, to_tensor(b, values), left, right, to_tensor(b, statuses)]
}

/// The operand, the singular values in falling order, `U`, `Vᴴ` and the status. If `is_full`, both
/// `U` and `Vᴴ` are square.
pub(super) fn singular(b: &mut Builder, matrices: Value, is_full: bool) -> Values {
    let ((batch, [height, width]), element) =
        (dimensions(b, matrices), arrays::element_type(b, matrices));
    let ((real, wide), count, len) = (types(&element), b.min(height, width), b.max(height, width));
    let wanted = if is_full { len } else { count };
    let memories = [
        (&[count][..], &real),
        (&[count, count], &wide),
        (&[wanted, len], &wide),
        (&[], &Type::I32),
    ]
    .map(|(sizes, ty)| b.alloc(&[&batch[..], sizes].concat(), ty.clone()));
    writer::for_each(b, &batch, &|w, batch| {
        let [short, long] = [1, 2].map(|at| Matrix::new(w.of(memories[at]), batch));
        let (rows, lengths) =
            orthogonalise(w, [matrices, memories[0]], batch, [height, width], true);
        let zero = w.index(0);
        let found = w.sum([zero, rows.count], zero, &|i| {
            let (rank, length) = (rows.rank(i, &|j| -lengths.at(&[j])), lengths.at(&[i]));
            rows.store_vector(i, short, rank, &wide);
            let has_direction = length.gt(2.0 * NEGLIGIBLE);
            let factor = length.like(0.0).or_if(has_direction, length.like(1.0) / length);
            w.each([zero, rows.len], &|k| long.set(rank, k, scaled(rows.work.at(i, k), factor)));
            has_direction.resized(Type::Index)
        });
        w.each([found, w.of(wanted)], &|i| extend_basis(w, long, i, rows.len, &wide));
        w.of(memories[3]).set(batch, rows.status());
    });
    let [values, short, long, statuses] = memories.map(|it| to_tensor(b, it));

    // A tall matrix was taken as its transpose, whose factors are transposed and in the other order.
    let [columns, rows] = if is_full { [height, width] } else { [count, count] };
    let factors = |b: &mut Builder, sources: [Value; 2], is_transposed: bool| {
        let factor = |(source, sides): (Value, [Value; 2])| {
            arrays::generate(b, &[&batch[..], &sides].concat(), &element, &|b, position| {
                writer::write(b, |w| {
                    let position = w.all(position);
                    let (batch, place) = position.split_at(batch.len());
                    let source = Matrix::new(w.of(source), batch).transposed_if(is_transposed);
                    source.at(place[0], place[1]).converted(&element).value
                })
            })
        };
        sources.into_iter().zip([[height, columns], [rows, width]]).map(factor).collect()
    };
    let is_tall = b.cmp(IntPredicate::Sgt, height, width);
    let vectors = b.if_else(
        is_tall,
        |b| factors(b, [long, short], true),
        |b| factors(b, [short, long], false),
    );
    smallvec![matrices, values, vectors[0], vectors[1], statuses]
}

/// Makes the row `i` of `basis`, which is zero, a unit vector orthogonal to the rows before it.
fn extend_basis<'s>(w: Writer<'s>, basis: Matrix<'_, 's>, i: Expr<'s>, len: Expr<'s>, wide: &Type) {
    let (zero, nought) = (w.index(0), w.number(0.0, &Type::F64));
    // The axis that those rows cover least loses the fewest digits.
    let best = w.fold([zero, len], &[zero, nought.like(f64::INFINITY)], &|k, best| {
        let covered = w.sum([zero, i], nought, &|j| norm(basis.at(j, k)));
        let is_less = covered.lt(best[1]);
        vec![best[0].or_if(is_less, k), best[1].or_if(is_less, covered)]
    });
    basis.set(i, best[0], w.number(1.0, wide));
    // A second round removes what rounding has left of the first.
    w.times(2, &|_| {
        w.each([zero, i], &|j| {
            let along = w
                .sum([zero, len], w.number(0.0, wide), &|k| basis.at(i, k) * basis.at(j, k).conj());
            w.each([zero, len], &|k| basis.set(i, k, basis.at(i, k) - along * basis.at(j, k)));
        });
    });
    let factor = nought.like(1.0) / root(w.sum([zero, len], nought, &|k| norm(basis.at(i, k))));
    w.each([zero, len], &|k| basis.set(i, k, scaled(basis.at(i, k), factor)));
}
