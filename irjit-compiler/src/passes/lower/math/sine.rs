//! The sine and cosine of any `f32`, worked out in `f64`.
//!
//! With `x / π = k + f` for an integer `k`, `sin x = ±sin πf`. The product of `x` and the leading
//! bits of `1 / π` is an even integer, which changes nothing, so larger `x` start further in.

use super::expr::Expr;
use super::{Format, Formulas};
use crate::prelude::Type;

/// Row `j` is `1 / π` modulo `2¹⁻²⁶ʲ` as a sum, and serves `|x|` from `2²³⁺²⁶ʲ` on. The first two
/// parts have 29 bits, so their products with an `f32` are exact, and are below `2⁵¹`.
const INVERSE_PI: [[f64; 3]; 4] = [
    [0.31830988451838493, 1.6654057369280828e-9, 1.138005036539198e-18],
    [1.2841276597619355e-8, 3.5832474517591816e-17, 3.848352432019786e-26],
    [1.4685477646311959e-16, 5.554714066972398e-25, 4.686003272204884e-34],
    [3.037013239734091e-24, 5.090832174320361e-33, 1.9429493537593412e-41],
];

/// A minimax fit of `sin(πf) / f` in `f²` for `|f| ≤ 0.51`, to within 2.7e-11. At the very top of
/// a row, `f` may be somewhat larger, which costs less than a tenth of an `f32`'s last place.
const SINE: &[f64] = &[
    3.141592653504796,
    -5.167712758075439,
    2.550163100170772,
    -0.5992496409472434,
    0.08203822595012158,
    -0.007008137701759299,
];

impl Formulas {
    pub(super) fn sin(self, x: Expr) -> Expr {
        self.shifted_sine(x, 0.0)
    }

    pub(super) fn cos(self, x: Expr) -> Expr {
        self.shifted_sine(x, 0.5)
    }

    /// `sin(x + π · shift)`
    fn shifted_sine(self, x: Expr, shift: f64) -> Expr {
        let x = x.to_float(Type::F64);
        let reaches = [1, 2, 3].map(|row| x.abs().ge(2f64.powi(23 + 26 * row)));
        let [high, middle, low] = [0, 1, 2].map(|part| {
            let rows = reaches.iter().zip(&INVERSE_PI[1..]);
            x * rows.fold(x.like(INVERSE_PI[0][part]), |it, (&reached, row)| {
                it.or_if(reached, row[part])
            })
        });
        let rounder = Format::DOUBLE.rounder();
        let rounded = high + middle + shift + rounder;
        let f = high - (rounded - rounder - shift) + middle + low;
        let sine = f * self.polynomial(f * f, SINE);
        (sine.bits() ^ (rounded.bits() << 63)).as_float().to_float(Type::F32)
    }
}
