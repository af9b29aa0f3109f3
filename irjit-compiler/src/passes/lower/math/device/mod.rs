//! The functions for which a CPU calls the C library, which a device does not have.
//!
//! All are worked out in `f64`, a lane at a time. Most series are Taylor's: a term or two more than
//! a fit would need, and no table to take on trust.

mod angle;
mod error_function;
mod pair;
mod power;
mod remainder;

use super::Formulas;
use super::expr::Expr;
use crate::analysis::values::small_exponent;
use crate::prelude::*;
use std::cell::RefCell;

/// Runs after the pass that both devices share.
pub(crate) const FOR_DEVICE: Pass = Pass::required("device-math", run);

/// Every device fuses.
const FUSED: Formulas = Formulas { has_fma: true };

/// Whether the emitter needs no library for an op of this kind that the passes have left.
pub(crate) fn is_device_instruction(kind: Math) -> bool {
    use Math::*;
    matches!(kind, AbsF | Ceil | ClampF | CopySign | Floor | Fma | FPowI | Round | RoundEven)
        || matches!(kind, Rsqrt | Sqrt | Trunc | IsFinite | IsInf | IsNaN | IsNormal)
        || matches!(kind, AbsI | Ctlz | CtPop | Cttz | IPowI)
}

fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, id| {
        let op = b[id].clone();
        let is_wanted = match op.kind {
            OpKind::Math(Math::FPowI) => {
                small_exponent(b, math::Power::of(b, id).exponent).is_none()
            }
            OpKind::Math(kind) => !is_device_instruction(kind),
            kind => kind == Arith::RemF.into(),
        };
        let ty = is_wanted.then(|| b.ty(op.result()).clone())?;
        Some(if ty.is_vector() { each_lane(b, &op, &ty) } else { scalar(b, op.kind, &op.operands) })
    });
}

fn each_lane(b: &mut Builder, op: &Operation, ty: &Type) -> Values {
    let count = ty.element_count().unwrap_or(1);
    let flatten = |&vector: &Value| {
        let flat = b.ty(vector).with_shape(&[Some(count).into()]);
        b.cast(Vector::ShapeCast, vector, flat)
    };
    let vectors: Values = op.operands.iter().map(flatten).collect();
    let range = [0, count, 1].map(|it| b.index(it));
    let results = b.for_loop(range, &vec![vectors[0]; op.results.len()], |b, at, results| {
        let lanes: Values = vectors.iter().map(|&it| b.lane_at(it, Mixed::Dynamic(at))).collect();
        let lanes = scalar(b, op.kind, &lanes);
        let insert = |(lane, &vector)| {
            let insert = NewOp::new(Vector::Insert).operands(&[lane, vector]);
            b.value(
                insert
                    .with(vector::Insert::position, vec![Mixed::Dynamic(at)])
                    .result(b.ty(vector).clone()),
            )
        };
        lanes.into_iter().zip(results).map(insert).collect()
    });
    results.into_iter().map(|it| b.cast(Vector::ShapeCast, it, ty.clone())).collect()
}

fn scalar(b: &mut Builder, kind: OpKind, operands: &[Value]) -> Values {
    let (element, sink) = (b.ty(operands[0]).clone(), RefCell::new(b));
    let widen = |&value: &Value| match Expr::new(&sink, value) {
        number if number.element().is_float() => number.to_float(Type::F64),
        integer => integer,
    };
    let args: Vec<_> = operands.iter().map(widen).collect();
    let results = match kind {
        OpKind::Math(Math::SinCos) => angle::sine_and_cosine(args[0]).to_vec(),
        OpKind::Math(kind) => vec![function(kind, args[0], args[args.len() - 1])],
        _ => vec![remainder::remainder(args[0], args[1])],
    };
    results.into_iter().map(|it| it.to_float(element.clone()).value).collect()
}

fn function<'s>(kind: Math, x: Expr<'s>, y: Expr<'s>) -> Expr<'s> {
    let cathetus = || FUSED.mul_add(-x, x, 1.0).unary(Math::Sqrt);
    match kind {
        Math::Sin => angle::sine_and_cosine(x)[0],
        Math::Cos => angle::sine_and_cosine(x)[1],
        Math::Tan => {
            let [sine, cosine] = angle::sine_and_cosine(x);
            sine / cosine
        }
        Math::Asin => angle::of_point(x, cathetus()),
        Math::Acos => angle::of_point(cathetus(), x),
        Math::Atan => angle::of_point(x, x.like(1.0)),
        Math::Atan2 => angle::of_point(x, y),
        Math::Sinh => power::sinh(x),
        Math::Cosh => power::cosh(x),
        Math::Asinh => power::asinh(x),
        Math::Acosh => power::acosh(x),
        Math::Atanh => power::atanh(x),
        Math::Log2 => power::log2(x),
        Math::Log10 => power::log10(x),
        Math::Log1p => power::log_of_one_plus(x),
        Math::Cbrt => power::cube_root(x),
        Math::PowF => power::pow(x, y),
        Math::FPowI => power::pow_of_integer(x, y),
        Math::Erf => error_function::erf(x),
        Math::Erfc => error_function::erfc(x),
        _ => FUSED.apply(kind, &[x, y])[0],
    }
}

/// The sum of `term(k) · xᵏ` for `k` below `count`.
fn series(x: Expr, count: i32, term: impl Fn(i32) -> f64) -> Expr {
    FUSED.polynomial(x, &(0..count).map(term).collect::<Vec<_>>())
}

fn factorial(n: i32) -> f64 {
    (2..=n).map(f64::from).product()
}

/// `(-1)ᵏ`
fn alternating(k: i32) -> f64 {
    if k % 2 == 0 { 1.0 } else { -1.0 }
}
