//! Conversions between the types of elements.

use super::super::writer::{Expr, write};
use super::super::{arrays, hlo, values::signless};
use super::{complex, is_unsigned};
use crate::prelude::*;

/// `array`, whose elements were written as `from`, with each as a `to`.
pub(in super::super) fn convert_all(
    b: &mut Builder,
    array: Value,
    from: &Type,
    to: &Type,
) -> Value {
    if signless(from) == signless(to) {
        return array;
    }
    arrays::map(b, &[array], &signless(to), &|b, args| convert(b, args[0], from, to))
}

/// A value of the type that was written as `from`, as a `to`.
pub(in super::super) fn convert(b: &mut Builder, value: Value, from: &Type, to: &Type) -> Value {
    match (from, to) {
        _ if signless(from) == signless(to) => value,
        (_, Type::Complex(part)) => {
            let [re, im] = write(b, |w| [w.of(value).re().value, w.of(value).im().value]);
            let own = complex::part_of(from).unwrap_or(from.clone());
            let [re, im] = [re, im].map(|it| convert(b, it, &own, part));
            complex(b, re, im)
        }
        (Type::Complex(part), _) => {
            let re = write(b, |w| w.of(value).re().value);
            convert(b, re, part, to)
        }
        _ if *to == Type::I1 => write(b, |w| w.of(value).ne(0.0).value),
        (Type::Float(_), Type::Float(_)) => write(b, |w| {
            let is_sideways = from.width() == to.width();
            w.of(value)
                .to_float(if is_sideways { Type::F32 } else { from.clone() })
                .to_float(to.clone())
                .value
        }),
        (Type::Float(_), _) => write(b, |w| saturate(w.of(value), to).value),
        (_, Type::Float(_)) => {
            b.cast(if is_unsigned(from) { Arith::UIToFP } else { Arith::SIToFP }, value, to.clone())
        }
        _ => b.resize_int(value, &signless(to), !is_unsigned(from)),
    }
}

/// The integer of type `to` that is nearest to `x` without its fraction. A NaN is zero.
fn saturate<'s>(x: Expr<'s>, to: &Type) -> Expr<'s> {
    let x = if x.element() == Type::F64 { x } else { x.to_float(Type::F32) };
    let bits = to.width().unwrap_or(64) - u32::from(!to.is_unsigned());
    let (least, most) = (if to.is_unsigned() { 0 } else { -(1i128 << bits) }, (1i128 << bits) - 1);
    let truncated =
        x.cast(if to.is_unsigned() { Arith::FPToUI } else { Arith::FPToSI }, signless(to));
    truncated
        .or_if(x.like(least as f64).ge(x), least as i64)
        .or_if(x.ge((most + 1) as f64), most as i64)
        .or_if(x.is_nan(), 0)
}

/// The integer type that is as wide as `ty`.
pub(in super::super) fn bits_type(ty: &Type) -> Type {
    match ty {
        Type::Complex(part) => Type::int(2 * part.width().unwrap_or(0)),
        _ => Type::int(ty.width().unwrap_or(0)),
    }
}

pub(in super::super) fn bitcast(b: &mut Builder, value: Value, to: &Type) -> Value {
    match (b.ty(value), to) {
        (from, _) if from == to => value,
        (Type::Complex(_), _) | (_, Type::Complex(_)) => {
            b.cast(Complex::Bitcast, value, to.clone())
        }
        _ => b.cast(Arith::Bitcast, value, to.clone()),
    }
}

/// Rounds to even in the narrower mantissa, and then flushes what the narrower exponent cannot hold.
pub(super) fn reduce_precision(x: Expr, format: hlo::ReducePrecision) -> Expr {
    let (exponent, mantissa) = match x.element() {
        Type::Float(FloatKind::F16) => (5, 10),
        Type::Float(FloatKind::BF16) => (8, 7),
        Type::Float(FloatKind::F32) => (8, 23),
        _ => (11, 52),
    };
    let (mut bits, dropped) = (x.bits(), mantissa - format.mantissa_bits);
    if dropped > 0 {
        let bias = (bits.shift_right(dropped) & 1) + ((1 << (dropped - 1)) - 1);
        bits = (bits + bias) & -(1i64 << dropped);
    }
    if format.exponent_bits < exponent {
        let (own_bias, bias) =
            ((1i64 << (exponent - 1)) - 1, (1i64 << (format.exponent_bits - 1)) - 1);
        let mask = ((1i64 << exponent) - 1) << mantissa;
        let (field, sign) = (bits & mask, bits & (-1i64 << (exponent + mantissa)));
        bits = bits
            .or_if(field.gt((own_bias + bias) << mantissa), sign | mask)
            .or_if(!field.gt((own_bias - bias) << mantissa), sign);
    }
    // A format without a mantissa has no NaN.
    let for_nan = if format.mantissa_bits == 0 { x.like(f64::INFINITY) } else { x };
    bits.cast(Arith::Bitcast, x.element()).or_if(x.is_nan(), for_nan)
}
