//! CHLO's special functions, in doubles. `docs/jax.md` states their accuracy.

use super::super::writer::{Expr, Writer};
use crate::prelude::*;
use std::f64::consts::{FRAC_2_SQRT_PI, PI, TAU};

/// The Bernoulli numbers B₂, B₄ and so on.
const BERNOULLI: [f64; 10] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
    43867.0 / 798.0,
    -174611.0 / 330.0,
];

/// An argument is moved up by this much, to where the asymptotic series are exact to a double.
const SHIFT: i64 = 9;

pub(super) fn apply<'s>(w: Writer<'s>, kind: OpKind, args: &[Expr<'s>]) -> Expr<'s> {
    let x = args[args.len() - 1];
    match kind {
        OpKind::Chlo(Chlo::Lgamma) => lgamma(x),
        OpKind::Chlo(Chlo::Digamma) => digamma(x),
        OpKind::Chlo(Chlo::Zeta) => zeta(w, args[0], x),
        OpKind::Chlo(Chlo::Polygamma) => {
            let n = args[0];
            let magnitude = lgamma(n + 1.0).unary(Math::Exp) * zeta(w, n + 1.0, x);
            magnitude
                .or_if(is_whole(n * 0.5), -magnitude)
                .or_if(n.eq(0.0), digamma(x))
                .or_if(n.lt(0.0) | !is_whole(n), f64::NAN)
        }
        OpKind::Chlo(Chlo::BesselI1e) => bessel_i1e(x),
        OpKind::Chlo(Chlo::ErfInv) => erf_inv(w, x),
        _ => unreachable!("`{kind}` is no function of floats"),
    }
}

fn is_whole(x: Expr) -> Expr {
    x.unary(Math::Floor).eq(x)
}

fn log(x: Expr) -> Expr {
    x.unary(Math::Log)
}

/// `Σ B₂ₖ · weight(2k) / z^(2k - 2)`
fn bernoulli_series(z: Expr, weight: fn(f64) -> f64) -> Expr {
    let terms =
        BERNOULLI.iter().enumerate().rev().map(|(k, number)| number * weight(2.0 * (k + 1) as f64));
    (z.like(1.0) / (z * z)).polynomial(&Vec::from_iter(terms))
}

/// `πx` less a multiple of π, without the error of a large product.
fn reduced_angle(x: Expr) -> Expr {
    (x - x.unary(Math::RoundEven)) * PI
}

/// Stirling's series, with the reflection formula below ½.
fn lgamma(x: Expr) -> Expr {
    let is_reflected = x.lt(0.5);
    let y = x.or_if(is_reflected, -x + 1.0);
    let is_small = y.lt(SHIFT as f64);
    let z = y.or_if(is_small, y + SHIFT as f64);
    let skipped = (1..SHIFT).fold(y, |product, at| product * (y + at as f64)).or_if(!is_small, 1.0);
    let series = bernoulli_series(z, |n| 1.0 / (n * (n - 1.0))) / z;
    let direct = (z - 0.5) * (log(z) - 1.0) + (TAU.ln() - 1.0) / 2.0 + series - log(skipped);
    let reflected = x.like(PI.ln()) - log(reduced_angle(x).unary(Math::Sin).abs()) - direct;
    direct
        .or_if(is_reflected, reflected)
        .or_if(x.eq(1.0) | x.eq(2.0), 0.0)
        .or_if(x.is_infinite(), f64::INFINITY)
}

fn digamma(x: Expr) -> Expr {
    let is_reflected = x.lt(0.5);
    let y = x.or_if(is_reflected, -x + 1.0);
    let (z, one) = (y + SHIFT as f64, x.like(1.0));
    let shifted = log(z) - x.like(0.5) / z - bernoulli_series(z, |n| 1.0 / n) / (z * z);
    let direct = (0..SHIFT).rev().fold(shifted, |sum, at| sum - one / (y + at as f64));
    let reflected = direct - x.like(PI) / reduced_angle(x).unary(Math::Tan);
    direct.or_if(is_reflected, reflected).or_if(is_reflected & is_whole(x), f64::NAN)
}

/// Hurwitz's zeta function, by the Euler-Maclaurin formula.
fn zeta<'s>(w: Writer<'s>, s: Expr<'s>, q: Expr<'s>) -> Expr<'s> {
    /// Terms beyond `SHIFT` that carry a negative `q` past zero. Further down, the result is NaN.
    const MOST_STEPS: f64 = 1e6;
    let steps =
        (-q).unary(Math::Ceil).binary(Arith::MaxNumF, 0.0).binary(Arith::MinNumF, MOST_STEPS)
            + 2.0 * SHIFT as f64;
    let range = [w.index(0), steps.converted(&Type::I64).resized(Type::Index)];
    let head = w.sum(range, q.like(0.0), &|at| {
        (q + at.resized(Type::I64).converted(&Type::F64)).binary(Math::PowF, -s)
    });
    let z = q + steps;
    let (mut factor, mut tail) = (s / (z * 2.0), z / (s - 1.0) + 0.5);
    for (k, number) in BERNOULLI.into_iter().enumerate() {
        let n = 2.0 * (k + 1) as f64;
        tail = tail + factor * number;
        factor = factor * (s + (n - 1.0)) * (s + n) / (z * z * ((n + 1.0) * (n + 2.0)));
    }
    let power = z.binary(Math::PowF, -s);
    let at_pole = s.like(f64::NAN).or_if(is_whole(s * 0.5), f64::INFINITY);
    (head + power * tail)
        .or_if(power.eq(0.0), head)
        .or_if(q.lt(-MOST_STEPS) | s.lt(1.0), f64::NAN)
        .or_if(q.like(0.0).ge(q) & is_whole(q) & s.gt(1.0), at_pole)
        .or_if(s.eq(1.0), f64::INFINITY)
}

/// `exp(-|x|) · I₁(x)`, by its power series and, further out, its asymptotic one.
fn bessel_i1e(x: Expr) -> Expr {
    const FAR: f64 = 20.0;
    let coefficients = |count: u32, ratio: fn(f64) -> f64| {
        let mut terms = vec![1.0];
        (1..count).for_each(|k| terms.insert(0, terms[0] * ratio(k.into())));
        terms
    };
    let a = x.abs();
    let near = (a * a * 0.25).polynomial(&coefficients(38, |k| 1.0 / (k * (k + 1.0))))
        * a
        * 0.5
        * (-a).unary(Math::Exp);
    let series = coefficients(26, |k| ((2.0 * k - 1.0).powi(2) - 4.0) / (8.0 * k));
    let far = (a.like(1.0) / a).polynomial(&series) / (a.unary(Math::Sqrt) * TAU.sqrt());
    near.or_if(a.gt(FAR), far).with_sign_of(x)
}

/// The inverse error function to the precision of an `f32`, with the coefficients that Mike Giles
/// gives in "Approximating the erfinv function".
pub(super) fn rough_erf_inv(x: Expr) -> Expr {
    const CENTRE: [f64; 9] = [
        2.81022636e-08,
        3.43273939e-07,
        -3.5233877e-06,
        -4.39150654e-06,
        0.00021858087,
        -0.00125372503,
        -0.00417768164,
        0.246640727,
        1.50140941,
    ];
    const TAILS: [f64; 9] = [
        -0.000200214257,
        0.000100950558,
        0.00134934322,
        -0.00367342844,
        0.00573950773,
        -0.0076224613,
        0.00943887047,
        1.00167406,
        2.83297682,
    ];
    let w = -log((-x + 1.0) * (x + 1.0));
    let factor = (w.unary(Math::Sqrt) - 3.0)
        .polynomial(&TAILS)
        .or_if(w.lt(5.0), (w - 2.5).polynomial(&CENTRE));
    factor.or_if(x.abs().eq(1.0), f64::INFINITY) * x
}

/// Newton's method, which towards 1 works on the logarithm of `erfc`.
fn erf_inv<'s>(w: Writer<'s>, x: Expr<'s>) -> Expr<'s> {
    let (a, rest) = (x.abs(), -x.abs() + 1.0);
    let start = rough_erf_inv(a).or_if(rest.lt(1e-7), (-log(rest)).unary(Math::Sqrt) - 0.2);
    let root = w.fold([w.index(0), w.index(4)], &[start], &|_, it| {
        let (y, tail) = (it[0], it[0].unary(Math::Erfc));
        let error = (a - y.unary(Math::Erf)).or_if(a.gt(0.5), log(tail / rest) * tail);
        vec![y + error * (y * y).unary(Math::Exp) / FRAC_2_SQRT_PI]
    });
    root[0].or_if(a.eq(1.0), f64::INFINITY).with_sign_of(x)
}
