//! The circular functions of any `f64`, and their inverse.

use super::pair::Pair;
use super::{FUSED, alternating, factorial, series};
use crate::passes::lower::math::Format;
use crate::passes::lower::math::expr::{Expr, Term};
use crate::prelude::*;
use std::cell::RefCell;
use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, SQRT_2};

/// `π / 2` as a sum.
const RIGHT_ANGLE: [f64; 3] = [FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];

/// Below this, [`RIGHT_ANGLE`] has enough bits to take the right angles out of a number.
const MODERATE: f64 = (1 << 30) as f64;

/// The bits of `1 / 2π`, from its integer part on.
#[rustfmt::skip]
const TURNS_IN_A_RADIAN: [u64; 20] = [
    0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410,
    0x7f9458eaf7aef158, 0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf,
    0xba208d7d4baed121, 0x3a671c09ad17df90, 0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e,
    0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d, 0xd3d18fd9a797fa8b,
    0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742, 0x1580cc11bf1edaea,
];

/// An angle as a number of right angles, of which two bits count, and a rest of at most half of one.
type Reduced<'s> = (Expr<'s>, Pair<'s>);

fn reduce_moderate(x: Expr) -> Reduced {
    let rounder = Format::DOUBLE.rounder();
    let sum = FUSED.mul_add(x, FRAC_2_PI, rounder);
    let less = -(sum - rounder);
    let first = Pair::from(FUSED.mul_add(less, RIGHT_ANGLE[0], x));
    (sum.bits(), first.plus(Pair::constant(x, [RIGHT_ANGLE[1], RIGHT_ANGLE[2]]).scaled(less)))
}

/// `x` is an integer times `2ᵉ`, so the first `e` bits of `1 / 2π` only make whole turns.
fn reduce_huge(x: Expr) -> Reduced {
    let wide = Type::int(128);
    let (bits, first_bit) = (x.bits(), (x.bits() >> 52) + (64 - 1075));
    let (first_word, shift) = (first_bit >> 6, first_bit & 63);
    let words = [0, 1, 2, 3].map(|next| {
        let table = (0_i64..).zip(&TURNS_IN_A_RADIAN[next..TURNS_IN_A_RADIAN.len() - 3 + next]);
        table.fold(0_i64.beside(bits), |word, (at, &it)| word.or_if(first_word.eq(at), it as i64))
    });
    let [high, middle, low] = [0, 1, 2].map(|at| {
        let next = words[at + 1].binary(Arith::ShRUI, 1).binary(Arith::ShRUI, shift ^ 63);
        (words[at] << shift | next).cast(Arith::ExtUI, wide.clone())
    });
    let integer = (bits & ((1 << 52) - 1) | 1 << 52).cast(Arith::ExtUI, wide);
    let turn = integer * (high << 64 | middle) + ((integer * low) >> 64);

    let (rest, narrow) = (turn << 2, |it| Expr::cast(it, Arith::TruncI, Type::I64));
    let piece = |from: i64, mask: i64| {
        (narrow(rest >> from) & mask).cast(Arith::SIToFP, Type::F64) * 2f64.powi(from as i32 - 128)
    };
    let some = (1 << 43) - 1;
    let fraction = Pair::sum(piece(86, -1), piece(43, some)).plus(piece(0, some).into());
    let right_angle = Pair::constant(x, [RIGHT_ANGLE[0], RIGHT_ANGLE[1]]);
    ((narrow(turn >> 125) + 1) >> 1, fraction.times(right_angle))
}

/// Only a huge angle pays for its reduction.
fn reduce(x: Expr) -> Reduced {
    let is_huge = (x.ge(MODERATE) & x.is_finite()).value;
    let [quadrant, high, low] = x.then_several(|b, x| {
        let by = |how: fn(Expr) -> Reduced| {
            move |b: &mut Builder| {
                let sink = RefCell::new(b);
                let (quadrant, rest) = how(Expr::new(&sink, x));
                smallvec![quadrant.value, rest.high.value, rest.low.value]
            }
        };
        b.if_else(is_huge, by(reduce_huge), by(reduce_moderate))
    });
    (quadrant, Pair { high, low })
}

pub(super) fn sine_and_cosine(x: Expr) -> [Expr; 2] {
    let (quadrant, Pair { high: r, low }) = reduce(x.abs());
    let square = Pair::product(r, r);
    let odd = series(square.high, 8, |k| -alternating(k) / factorial(2 * k + 3));
    let even = series(square.high, 8, |k| alternating(k) / factorial(2 * k + 4));
    let parabola = Pair::sum(square.high * -0.5, 1.0);
    let sine = r + FUSED.mul_add(r * square.high, odd, low * parabola.high);
    let small = parabola.low - FUSED.mul_add(r, low, square.low * 0.5);
    let cosine = parabola.high + FUSED.mul_add(square.high * square.high, even, small);

    let [of_size, cosine] = [quadrant, quadrant + 1].map(|quadrant| {
        let size = sine.or_if((quadrant & 1).ne(0), cosine);
        size.or_if((quadrant & 2).ne(0), -size)
    });
    [of_size.or_if(x.bits().lt(0), -of_size), cosine]
}

/// `atan2(y, x)`, as a number of half right angles and an angle of at most a quarter of one.
pub(super) fn of_point<'s>(y: Expr<'s>, x: Expr<'s>) -> Expr<'s> {
    let (across, up) = (x.abs(), y.abs());
    let is_steep = up.gt(across);
    let (small, large) = (up.or_if(is_steep, across), across.or_if(is_steep, up));
    let is_diagonal = small.gt(large * (SQRT_2 - 1.0)) | small.is_infinite();
    // Halving keeps a sum finite.
    let scale = x.like(1.0).or_if(large.gt(1.0), 0.5);
    let above = small.or_if(is_diagonal, (small - large) * scale);
    let t = above / large.or_if(is_diagonal, small * scale + large * scale);
    let t = t.or_if(small.eq(large), 0.0);

    let rest = series(t * t, 20, |k| -alternating(k) / f64::from(2 * k + 3));
    let mut angle = FUSED.mul_add(t * (t * t), rest, t);
    let mut halves = x.like(0.0).or_if(is_diagonal, 1.0);
    for (is_mirrored, about) in [(is_steep, 2.0), (x.bits().lt(0), 4.0)] {
        (angle, halves) =
            (angle.or_if(is_mirrored, -angle), halves.or_if(is_mirrored, -halves + about));
    }
    let angle = FUSED.mul_add(halves, RIGHT_ANGLE[1] / 2.0, angle);
    FUSED.mul_add(halves, RIGHT_ANGLE[0] / 2.0, angle).with_sign_of(y)
}
