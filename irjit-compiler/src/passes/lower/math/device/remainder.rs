//! `arith.remf`, exactly. LLVM's own for a device subtracts a rounded product.

use crate::passes::lower::math::expr::Expr;
use crate::prelude::*;

/// How far a remainder of 53 bits can be shifted in 64.
const BITS_AT_ONCE: i64 = 11;

/// A positive number as an integer, and the biased exponent that scales it.
fn unpack(x: Expr) -> (Expr, Expr) {
    let exponent = (x.bits() >> 52).binary(Arith::MaxSI, 1);
    (x.bits() - ((exponent - 1) << 52), exponent)
}

/// Long division of the two integers, with as many more bits as the exponents differ by.
pub(super) fn remainder<'s>(x: Expr<'s>, y: Expr<'s>) -> Expr<'s> {
    let ((dividend, high), (divisor, low)) = (unpack(x.abs()), unpack(y.abs()));
    let (divisor, bits) = (divisor.binary(Arith::MaxUI, 1), (high - low).value);
    let rest = dividend.binary(Arith::RemUI, divisor).then(|b, first| {
        let [zero, step] = [0, BITS_AT_ONCE].map(|it| b.int(it, &Type::I64));
        b.for_loop([zero, bits, step], &[first], |b, done, rest| {
            let left = b.sub(bits, done);
            let count = b.min(left, step);
            let shifted = b.binary(Arith::ShLI, rest[0], count);
            smallvec![b.binary(Arith::RemUI, shifted, divisor.value)]
        })[0]
    });
    let size = rest.cast(Arith::SIToFP, Type::F64) * 2f64.powi(-52) * (low << 52).as_float();
    let is_defined = x.is_finite() & y.abs().gt(0.0);
    size.with_sign_of(x).or_if(x.abs().lt(y.abs()), x).or_if(!is_defined, f64::NAN)
}
