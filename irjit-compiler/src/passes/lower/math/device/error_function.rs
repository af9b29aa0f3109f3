//! The error function and its complement.

use super::pair::Pair;
use super::power::scaled_exp;
use super::{FUSED, alternating, factorial, series};
use crate::passes::lower::math::at_most;
use crate::passes::lower::math::expr::Expr;
use std::f64::consts::FRAC_2_SQRT_PI;

/// From here on, `erfc` rounds to zero.
const VANISHES: f64 = 28.0;

/// A Chebyshev fit of `(1 + 2x) · exp x² · erfc x` in `(x - 4) / (x + 4)`, from zero to
/// [`VANISHES`], to within 1.6e-17.
const SCALED: &[f64] = &[
    1.2329951186255526,
    -0.1396211168405629,
    0.01537965210262074,
    0.06809705425473732,
    -0.10103906603635213,
    0.09373283499679412,
    -0.06633036581152939,
    0.03716751556249286,
    -0.016197734059115006,
    0.005031969755895426,
    -0.00075777334141333,
    -0.00019925550755614952,
    0.000150622243948303,
    -2.4403169244974074e-05,
    -1.1224789135154701e-05,
    5.7178872846321855e-06,
    3.0135049944875397e-07,
    -8.351619688696847e-07,
    6.270727157198311e-08,
    1.1534943745754157e-07,
    -7.71541861441783e-09,
    -1.3670989863347383e-08,
    -1.8206098680308682e-09,
];

/// `erfc |x|`
fn tail(x: Expr) -> Expr {
    let x = at_most(x.abs(), VANISHES);
    let scaled = FUSED.polynomial((x - 4.0) / (x + 4.0), SCALED);
    scaled_exp(Pair::product(x, -x), scaled / FUSED.mul_add(x, 2.0, 1.0))
}

pub(super) fn erfc(x: Expr) -> Expr {
    let tail = tail(x);
    tail.or_if(x.lt(0.0), -tail + 2.0)
}

pub(super) fn erf(x: Expr) -> Expr {
    let term = |k| FRAC_2_SQRT_PI * alternating(k) / factorial(k) / f64::from(2 * k + 1);
    let rest = series(x * x, 19, |k| if k == 0 { term(0) - 1.0 } else { term(k) });
    (-tail(x) + 1.0).or_if(x.abs().lt(1.0), FUSED.mul_add(x, rest, x)).with_sign_of(x)
}
