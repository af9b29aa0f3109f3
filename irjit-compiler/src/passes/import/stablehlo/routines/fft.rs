//! The fast Fourier transform, of any length.
//!
//! A row of `rows · columns` points is a matrix, with its real and imaginary parts apart. Its
//! columns are transformed, it is multiplied by roots of unity and transposed, and its columns are
//! transformed again. Each of those transforms is a few passes in Stockham's order, whose inner loop
//! runs along the matrix's rows and so vectorises. A length with a large prime factor becomes a
//! convolution, by Bluestein's algorithm.

use super::super::arrays::{self, Padding};
use super::super::writer::{self, Expr, Writer, write};
use super::super::{Site, hlo, scalar};
use super::in_row;
use crate::prelude::*;
use crate::structured::Operand;
use hlo::FftKind;
use std::f64::consts::TAU;

/// The sizes of the transforms that a pass does in straight-line code, in order of preference.
const RADICES: [i64; 7] = [4, 2, 3, 5, 7, 11, 13];
/// A longer table of roots is worked out by the kernel, rather than stored in it.
const LONGEST_TABLE: i64 = 1 << 17;

pub(in super::super) fn lower(b: &mut Builder, site: &Site) -> Value {
    let hlo::Fft { operand, kind, lengths } = site.view(b);
    let (rank, from, to) =
        (site.inputs[0].rank(), site.inputs[0].element(), site.outputs[0].element());
    let complex = if let Type::Complex(_) = from { from } else { to };
    let (last, len) = (rank - 1, lengths[lengths.len() - 1]);
    let half = if len == 0 { 0 } else { len / 2 + 1 };
    let mut sizes = b.sizes_of(operand);
    for (dim, &length) in (rank - lengths.len()..).zip(&lengths) {
        let wanted =
            b.index(if dim == last && kind == FftKind::RealInverse { half } else { length });
        b.check_same_size(
            sizes[dim],
            wanted,
            "the operand has size {}, but the transform needs {}",
        );
        sizes[dim] =
            b.index(if dim == last && kind == FftKind::RealForward { half } else { length });
    }
    if lengths.contains(&0) {
        return b.empty(&sizes, to);
    }
    let is_inverse = matches!(kind, FftKind::Inverse | FftKind::RealInverse);
    let along_others = |b: &mut Builder, array| {
        let others = (rank - lengths.len()..last).zip(&lengths);
        others.fold(array, |array, (dim, &len)| transform(b, array, dim, len, is_inverse))
    };
    if kind == FftKind::RealInverse {
        let spectrum = along_others(b, operand);
        let whole = arrays::generate(b, &sizes, complex, &|b, position| {
            write(b, |w| {
                let mut position = w.all(position);
                let is_mirrored = position[last].ge(half);
                position[last] = position[last].or_if(is_mirrored, w.index(len) - position[last]);
                let point = w.of(spectrum).at(&position);
                point.re().plus_i(point.im().or_if(is_mirrored, -point.im())).value
            })
        });
        let signal = transform(b, whole, last, len, true);
        return scalar::convert_all(b, signal, complex, to);
    }
    let signal = scalar::convert_all(b, operand, from, complex);
    let mut spectrum = transform(b, signal, last, len, is_inverse);
    if kind == FftKind::RealForward {
        spectrum = arrays::prefix(b, spectrum, last, sizes[last]);
    }
    along_others(b, spectrum)
}

/// The radices whose product is `len`, unless it has a larger prime factor.
fn factors(mut len: i64) -> Option<Vec<i64>> {
    let mut found = Vec::new();
    while len > 1 {
        found.push(RADICES.into_iter().find(|radix| len % radix == 0)?);
        len /= found[found.len() - 1];
    }
    Some(found)
}

/// A complex number, as its parts.
#[derive(Clone, Copy)]
struct Point<'s>(Expr<'s>, Expr<'s>);

impl<'s> Point<'s> {
    /// The inverse transform is the forward one with the two parts exchanged.
    fn exchanged_if(self, is_exchanged: bool) -> Self {
        if is_exchanged { Self(self.1, self.0) } else { self }
    }

    fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }

    fn minus(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }

    fn scaled(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }

    fn times(self, other: Self) -> Self {
        Self(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }

    /// This plus and minus `other / i`.
    fn with_turned(self, other: Self) -> [Self; 2] {
        [Self(self.0 + other.1, self.1 - other.0), Self(self.0 - other.1, self.1 + other.0)]
    }

    /// A point of two arrays that hold the parts.
    fn at(self, position: &[Expr<'s>]) -> Self {
        Self(self.0.at(position), self.1.at(position))
    }

    fn set(self, position: &[Expr<'s>], point: Self) {
        self.0.set(position, point.0);
        self.1.set(position, point.1);
    }
}

/// The transform of a few points: 2, 4 or an odd number.
fn butterfly<'s>(x: &[Point<'s>]) -> Vec<Point<'s>> {
    match *x {
        [a, b] => vec![a.plus(b), a.minus(b)],
        [a, b, c, d] => {
            let (even, odd) = (a.plus(c), b.plus(d));
            let [first, third] = a.minus(c).with_turned(b.minus(d));
            vec![even.plus(odd), first, even.minus(odd), third]
        }
        _ => {
            let len = x.len();
            let pairs = Vec::from_iter(
                (1..=len / 2).map(|j| (j, x[j].plus(x[len - j]), x[j].minus(x[len - j]))),
            );
            let mut y = vec![pairs.iter().fold(x[0], |sum, pair| sum.plus(pair.1)); len];
            for k in 1..=len / 2 {
                let angle = |j: usize| TAU * (j * k % len) as f64 / len as f64;
                let even = pairs
                    .iter()
                    .fold(x[0], |sum, pair| sum.plus(pair.1.scaled(angle(pair.0).cos())));
                let odd =
                    pairs.iter().map(|pair| pair.2.scaled(angle(pair.0).sin())).reduce(Point::plus);
                [y[k], y[len - k]] = odd.map_or([even; 2], |odd| even.with_turned(odd));
            }
            y
        }
    }
}

/// `exp(-2πi · turns / len)`, for an index below `len`.
fn root<'s>(turns: Expr<'s>, len: i64, part: &Type) -> Point<'s> {
    let angle = turns.resized(Type::I64).converted(&Type::F64) * (-TAU / len as f64);
    Point(
        angle.unary(Math::Cos).to_float(part.clone()),
        angle.unary(Math::Sin).to_float(part.clone()),
    )
}

/// The parts of `exp(-2πi · row · column / len)`, as a matrix whose size is `len`.
fn roots<'s>(w: Writer<'s>, [rows, columns]: [i64; 2], part: &Type) -> Point<'s> {
    let len = rows * columns;
    let table = |is_imaginary: bool| {
        w.make(&|b| match part {
            Type::Float(kind) if len <= LONGEST_TABLE => {
                let angles =
                    (0..len).map(|at| -TAU * ((at / columns) * (at % columns)) as f64 / len as f64);
                let parts = angles
                    .map(|it| Attr::float(if is_imaginary { it.sin() } else { it.cos() }, *kind));
                b.constant_of(
                    Dense::new(Type::tensor(&[rows.into(), columns.into()], part.clone()), parts)
                        .into(),
                )
            }
            _ => {
                let sizes = arrays::indices(b, &[rows, columns]);
                arrays::generate(b, &sizes, part, &|b, at| {
                    write(b, |w| {
                        root(w.of(at[0]) * w.of(at[1]), len, part)
                            .exchanged_if(is_imaginary)
                            .0
                            .value
                    })
                })
            }
        })
    };
    Point(table(false), table(true))
}

/// The transform of each row of complex numbers along `dim`, which has `len` of them.
fn transform(b: &mut Builder, array: Value, dim: usize, len: i64, is_inverse: bool) -> Value {
    let (sizes, element) = (b.sizes_of(array), arrays::element_type(b, array));
    let part = complex::part_of(&element).expect("the verifier has seen the type");
    let Some(radices) = factors(len) else { return by_convolution(b, array, dim, len, is_inverse) };
    // Two halves whose products are near each other.
    let mut halves = [Vec::new(), Vec::new()];
    for radix in radices {
        let shorter = usize::from(halves[1].iter().product::<i64>() < halves[0].iter().product());
        halves[shorter].push(radix);
    }
    let [rows, columns] = [0, 1].map(|at| halves[at].iter().product::<i64>());
    let (result, length) = (b.alloc(&sizes, element), b.index(len));
    let twiddles = write(b, |w| {
        let Point(re, im) = roots(w, [rows, columns], &part);
        [re.value, im.value]
    });
    writer::for_each(b, &arrays::without(&sizes, &[dim]), &|w, others| {
        let plane = || w.make(&|b| b.alloc(&[length], part.clone()));
        let mut spaces = [Point(plane(), plane()), Point(plane(), plane())];
        w.times(len, &|at| {
            let point = w.of(array).at(&in_row(others, dim, at));
            spaces[0].set(&[at], Point(point.re(), point.im()).exchanged_if(is_inverse));
        });
        transform_columns(w, &mut spaces, &halves[0], columns, &part);
        if columns > 1 {
            let twiddles = Point(w.of(twiddles[0]), w.of(twiddles[1]));
            w.times(rows, &|row| {
                w.times(columns, &|column| {
                    let at = [row * columns + column];
                    spaces[0].set(&at, spaces[0].at(&at).times(twiddles.at(&[row, column])));
                });
            });
            transpose(spaces[0].0, spaces[1].0, [rows, columns]);
            transpose(spaces[0].1, spaces[1].1, [rows, columns]);
            spaces.swap(0, 1);
            transform_columns(w, &mut spaces, &halves[1], rows, &part);
        }
        w.times(len, &|at| {
            let point = spaces[0].at(&[at]).exchanged_if(is_inverse);
            let point = if is_inverse { point.scaled(1.0 / len as f64) } else { point };
            w.of(result).set(&in_row(others, dim, at), point.0.plus_i(point.1));
        });
    });
    writer::to_tensor(b, result)
}

/// Copies a matrix of this shape to its transpose. Both are stored as one row.
fn transpose<'s>(from: Expr<'s>, to: Expr<'s>, [rows, columns]: [i64; 2]) {
    from.then(|b, from| {
        let [from, to] =
            [(from, [rows, columns]), (to.value, [columns, rows])].map(|(plane, shape)| {
                let ty = b.ty(plane).with_shape(&shape.map(Extent::from));
                let groups = Attr::array([Attr::array([0, 1].map(Attr::i64))]);
                let new =
                    NewOp::new(MemRef::ExpandShape).operand(plane).attr("reassociation", groups);
                b.value(new.mixed("static_output_shape", &shape.map(Mixed::Static)).result(ty))
            });
        let input = Operand::new(from, AffineMap::projection(2, [1, 0]));
        let output = Operand::whole(b, to);
        arrays::generic(b, vec![input], vec![output], &|_, args| smallvec![args[0]]);
        to
    });
}

/// Transforms each of the `width` columns in the first of `spaces`, with a pass for each radix.
fn transform_columns<'s>(
    w: Writer<'s>,
    spaces: &mut [Point<'s>; 2],
    radices: &[i64],
    mut width: i64,
    part: &Type,
) {
    let mut len: i64 = radices.iter().product();
    for &radix in radices {
        let (groups, [from, to]) = (len / radix, *spaces);
        let twiddles = (groups > 1).then(|| roots(w, [groups, radix], part));
        w.times(groups, &|group| {
            let twiddles =
                Vec::from_iter((1..radix).filter_map(|k| Some(twiddles?.at(&[group, w.index(k)]))));
            w.times(width, &|column| {
                let points =
                    (0..radix).map(|j| from.at(&[group * width + column + j * groups * width]));
                for (k, mut point) in (0..).zip(butterfly(&Vec::from_iter(points))) {
                    if k > 0 && groups > 1 {
                        point = point.times(twiddles[k as usize - 1]);
                    }
                    to.set(&[group * (radix * width) + column + k * width], point);
                }
            });
        });
        (len, width, *spaces) = (groups, width * radix, [to, from]);
    }
}

/// Bluestein's algorithm: `jk = (j² + k² - (k - j)²) / 2` makes the transform a convolution.
fn by_convolution(b: &mut Builder, array: Value, dim: usize, len: i64, is_inverse: bool) -> Value {
    let (element, rank) = (arrays::element_type(b, array), b.ty(array).rank());
    let part = complex::part_of(&element).expect("the verifier has seen the type");
    let longer = (2 * len as u64 - 1).next_power_of_two() as i64;
    let [length, padded_length] = [len, longer].map(|it| b.index(it));
    let chirp = arrays::generate(b, &[length], &element, &|b, at| {
        write(b, |w| {
            let Point(re, im) =
                root((w.of(at[0]) * w.of(at[0])).divided(2 * len).1, 2 * len, &part);
            re.plus_i(if is_inverse { -im } else { im }).value
        })
    });
    let filter = arrays::generate(b, &[padded_length], &element, &|b, at| {
        write(b, |w| {
            let distance = w.of(at[0]).least(w.index(longer) - w.of(at[0]));
            let scale = w.number(if is_inverse { 1.0 / len as f64 } else { 1.0 }, &element);
            (w.of(chirp).at(&[distance.least(len - 1)]).conj() * scale)
                .or_if(distance.ge(len), w.number(0.0, &element))
                .value
        })
    });
    let times_row = |b: &mut Builder, array: Value, row: Value| {
        let inputs =
            vec![Operand::whole(b, array), Operand::new(row, AffineMap::projection(rank, [dim]))];
        let sizes = b.sizes_of(array);
        arrays::compute(b, inputs, &sizes, &element, &|b, it| b.binary(Complex::Mul, it[0], it[1]))
    };
    let mut paddings = vec![Padding::none(b); rank];
    paddings[dim].high = b.index(longer - len);
    let (signal, zero) = (times_row(b, array, chirp), scalar::number(b, 0.0, &element));
    let signal = arrays::pad(b, signal, zero, &paddings);
    let (signal, filter) =
        (transform(b, signal, dim, longer, false), transform(b, filter, 0, longer, false));
    let product = times_row(b, signal, filter);
    let convolution = transform(b, product, dim, longer, true);
    let kept = arrays::prefix(b, convolution, dim, length);
    times_row(b, kept, chirp)
}
