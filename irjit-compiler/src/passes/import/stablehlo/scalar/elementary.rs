//! Functions of floats and of complex numbers.

use super::super::writer::{Expr, Writer};
use super::special;
use crate::prelude::*;

/// The functions that are one op of the `math` dialect, and those that are one of `complex` too.
const FUNCTIONS: &[(OpKind, Math, Option<Complex>)] = {
    use OpKind::{Chlo as C, StableHlo as S};
    &[
        (S(StableHlo::Atan2), Math::Atan2, Some(Complex::Atan2)),
        (S(StableHlo::Cbrt), Math::Cbrt, None),
        (S(StableHlo::Ceil), Math::Ceil, None),
        (S(StableHlo::Cosine), Math::Cos, Some(Complex::Cos)),
        (S(StableHlo::Exponential), Math::Exp, Some(Complex::Exp)),
        (S(StableHlo::ExponentialMinusOne), Math::ExpM1, Some(Complex::ExpM1)),
        (S(StableHlo::Floor), Math::Floor, None),
        (S(StableHlo::Log), Math::Log, Some(Complex::Log)),
        (S(StableHlo::LogPlusOne), Math::Log1p, Some(Complex::Log1p)),
        (S(StableHlo::Power), Math::PowF, Some(Complex::Pow)),
        (S(StableHlo::RoundNearestAfz), Math::Round, None),
        (S(StableHlo::RoundNearestEven), Math::RoundEven, None),
        (S(StableHlo::Rsqrt), Math::Rsqrt, Some(Complex::Rsqrt)),
        (S(StableHlo::Sine), Math::Sin, Some(Complex::Sin)),
        (S(StableHlo::Sqrt), Math::Sqrt, Some(Complex::Sqrt)),
        (S(StableHlo::Tan), Math::Tan, Some(Complex::Tan)),
        (S(StableHlo::Tanh), Math::Tanh, Some(Complex::Tanh)),
        (C(Chlo::Acos), Math::Acos, None),
        (C(Chlo::Acosh), Math::Acosh, None),
        (C(Chlo::Asin), Math::Asin, None),
        (C(Chlo::Asinh), Math::Asinh, None),
        (C(Chlo::Atan), Math::Atan, None),
        (C(Chlo::Atanh), Math::Atanh, None),
        (C(Chlo::Cosh), Math::Cosh, None),
        (C(Chlo::Erf), Math::Erf, None),
        (C(Chlo::Erfc), Math::Erfc, None),
        (C(Chlo::Sinh), Math::Sinh, None),
        (C(Chlo::Tan), Math::Tan, Some(Complex::Tan)),
    ]
};

fn call<'s>(kind: impl Into<OpKind> + Copy, args: &[Expr<'s>]) -> Expr<'s> {
    args.get(1).map_or_else(|| args[0].unary(kind), |&other| args[0].binary(kind, other))
}

pub(super) fn apply<'s>(w: Writer<'s>, kind: OpKind, args: &[Expr<'s>]) -> Expr<'s> {
    let (x, y) = (args[0], args[args.len() - 1]);
    let ty = x.element();
    let in_type = |ty: Type| Vec::from_iter(args.iter().map(|it| it.converted(&ty)));
    match kind {
        OpKind::StableHlo(StableHlo::Real) => x.re(),
        OpKind::StableHlo(StableHlo::Imag) => x.im(),
        OpKind::Chlo(Chlo::Conj) => x.conj(),
        OpKind::StableHlo(StableHlo::Negate) if x.is_complex() => x.unary(Complex::Neg),
        OpKind::StableHlo(StableHlo::Abs) if x.is_complex() => {
            let part = x.re().element();
            x.then(|b, it| b.cast(Complex::Abs, it, part.clone()))
        }
        // In doubles, even the smaller part of a result comes out right.
        _ if x.is_complex() => {
            of_complex(w, kind, &in_type(Type::Complex(Type::F64.into()))).converted(&ty)
        }
        OpKind::StableHlo(StableHlo::Negate) => -x,
        OpKind::StableHlo(StableHlo::Abs) => x.abs(),
        OpKind::StableHlo(StableHlo::Divide) => x / y,
        OpKind::StableHlo(StableHlo::Remainder) => x.binary(Arith::RemF, y),
        OpKind::StableHlo(StableHlo::Sign) => x.or_if(x.abs().gt(0.0), x.like(1.0).with_sign_of(x)),
        OpKind::StableHlo(StableHlo::IsFinite) => x.is_finite(),
        OpKind::StableHlo(StableHlo::Logistic) => {
            let x = if ty == Type::F64 { x } else { x.to_float(Type::F32) };
            (x.like(1.0) / ((-x).unary(Math::Exp) + 1.0)).to_float(ty)
        }
        OpKind::Chlo(Chlo::IsInf) => x.is_infinite(),
        OpKind::Chlo(Chlo::IsPosInf) => x.eq(f64::INFINITY),
        OpKind::Chlo(Chlo::IsNegInf) => x.eq(f64::NEG_INFINITY),
        OpKind::Chlo(Chlo::NextAfter) => next_after(x, y),
        OpKind::Chlo(Chlo::ErfInv) if ty != Type::F64 => {
            special::rough_erf_inv(x.to_float(Type::F32)).to_float(ty)
        }
        _ => match FUNCTIONS.iter().find(|it| it.0 == kind) {
            Some(&(_, function, _)) => call(function, args),
            None => special::apply(w, kind, &in_type(Type::F64)).to_float(ty),
        },
    }
}

fn next_after<'s>(x: Expr<'s>, towards: Expr<'s>) -> Expr<'s> {
    let (bits, as_float) = (x.bits(), |bits: Expr<'s>| bits.cast(Arith::Bitcast, x.element()));
    let grows = x.lt(towards) ^ x.lt(0.0);
    as_float((bits - 1).or_if(grows, bits + 1))
        .or_if(x.eq(0.0), as_float(bits.like(1.0)).with_sign_of(towards))
        .or_if(x.eq(towards), towards)
        .or_if(x.is_nan() | towards.is_nan(), f64::NAN)
}

/// The inverse functions follow Kahan's formulas, which keep the branch cuts and lose no digits.
fn of_complex<'s>(w: Writer<'s>, kind: OpKind, args: &[Expr<'s>]) -> Expr<'s> {
    if let Some(function) = FUNCTIONS.iter().find(|it| it.0 == kind).and_then(|it| it.2) {
        return call(function, args);
    }
    let (z, x, y) = (args[0], args[0].re(), args[0].im());
    let root = |re: Expr<'s>, im: Expr<'s>| re.plus_i(im).unary(Complex::Sqrt);
    // `f(iz) / i`
    let turned = |kind: Chlo| {
        let result = of_complex(w, kind.into(), &[(-y).plus_i(x)]);
        result.im().plus_i(-result.re())
    };
    match kind {
        OpKind::StableHlo(StableHlo::Divide) => z / args[1],
        OpKind::StableHlo(StableHlo::Sign) => z.unary(Complex::Sign),
        OpKind::StableHlo(StableHlo::Cbrt) => {
            z.binary(Complex::Pow, w.number(1.0 / 3.0, &z.element()))
        }
        OpKind::StableHlo(StableHlo::Logistic) => {
            let one = w.number(1.0, &z.element());
            one / (one + z.unary(Complex::Neg).unary(Complex::Exp))
        }
        OpKind::Chlo(Chlo::Sinh) => (x.unary(Math::Sinh) * y.unary(Math::Cos))
            .plus_i(x.unary(Math::Cosh) * y.unary(Math::Sin)),
        OpKind::Chlo(Chlo::Cosh) => (x.unary(Math::Cosh) * y.unary(Math::Cos))
            .plus_i(x.unary(Math::Sinh) * y.unary(Math::Sin)),
        OpKind::Chlo(Chlo::Asin) => {
            let (below, above) = (root(-x + 1.0, -y), root(x + 1.0, y));
            x.binary(Math::Atan2, (below * above).re())
                .plus_i((below.conj() * above).im().unary(Math::Asinh))
        }
        OpKind::Chlo(Chlo::Acos) => {
            let (below, above) = (root(-x + 1.0, -y), root(x + 1.0, y));
            (below.re().binary(Math::Atan2, above.re()) * 2.0)
                .plus_i((above.conj() * below).im().unary(Math::Asinh))
        }
        OpKind::Chlo(Chlo::Acosh) => {
            let (below, above) = (root(x - 1.0, y), root(x + 1.0, y));
            (below.conj() * above)
                .re()
                .unary(Math::Asinh)
                .plus_i(below.im().binary(Math::Atan2, above.re()) * 2.0)
        }
        OpKind::Chlo(Chlo::Atanh) => {
            let gap = -x.abs() + 1.0;
            let re = (x.abs() * 4.0 / (gap * gap + y * y)).unary(Math::Log1p) * 0.25;
            re.with_sign_of(x)
                .plus_i((y * 2.0).binary(Math::Atan2, gap * (x.abs() + 1.0) - y * y) * 0.5)
        }
        OpKind::Chlo(Chlo::Asinh) => turned(Chlo::Asin),
        OpKind::Chlo(Chlo::Atan) => turned(Chlo::Atanh),
        _ => unreachable!("`{kind}` takes no complex numbers"),
    }
}
