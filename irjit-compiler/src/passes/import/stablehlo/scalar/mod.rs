//! What the elementwise ops do to one element. Where StableHLO leaves a value open, it is XLA's.

mod convert;
mod elementary;
mod integer;
mod special;

pub(super) use convert::{bitcast, bits_type, convert, convert_all};

use super::writer::{Expr, write};
use super::{Site, arrays, hlo};
use crate::prelude::*;
use hlo::{Direction, Ordering};
use irjit_ir::dialects::arith::FloatPredicate;

pub(super) fn elementwise(b: &mut Builder, site: &Site) -> Value {
    let ty = site.inputs[site.inputs.len() - 1].element();
    if site.is(StableHlo::Convert) {
        return convert_all(b, site.operand(), ty, site.outputs[0].element());
    }
    arrays::map(b, &site.operands, &site.element(), &|b, args| match site.kind {
        OpKind::StableHlo(StableHlo::Select) => b.select(args[0], args[1], args[2]),
        OpKind::StableHlo(StableHlo::Complex) => complex(b, args[0], args[1]),
        OpKind::StableHlo(StableHlo::Compare) => {
            let hlo::Compare { direction, ordering } = site.view(b);
            compare(b, direction, ordering == Some(Ordering::Total), ty, [args[0], args[1]])
        }
        OpKind::StableHlo(StableHlo::Clamp) => {
            let raised = extreme(b, Direction::Gt, ty, [args[1], args[0]]);
            extreme(b, Direction::Lt, ty, [raised, args[2]])
        }
        OpKind::StableHlo(StableHlo::Maximum) => extreme(b, Direction::Gt, ty, [args[0], args[1]]),
        OpKind::StableHlo(StableHlo::Minimum) => extreme(b, Direction::Lt, ty, [args[0], args[1]]),
        OpKind::StableHlo(kind @ (StableHlo::Add | StableHlo::Subtract | StableHlo::Multiply)) => {
            arithmetic(b, kind, args[0], args[1])
        }
        OpKind::Chlo(Chlo::Square) => arithmetic(b, StableHlo::Multiply, args[0], args[0]),
        OpKind::Chlo(Chlo::MulHi) => {
            let width = ty.width().unwrap_or(64);
            let [x, y] =
                [0, 1].map(|at| b.resize_int(args[at], &Type::int(2 * width), !ty.is_unsigned()));
            write(b, |w| {
                (w.of(x) * w.of(y)).shift_right(width.into()).resized(site.element()).value
            })
        }
        OpKind::StableHlo(StableHlo::ReducePrecision) => {
            let format = site.view(b);
            write(b, |w| convert::reduce_precision(w.of(args[0]), format).value)
        }
        OpKind::StableHlo(kind) if ty.is_int_or_index() => {
            write(b, |w| integer::apply(w, kind, !ty.is_unsigned(), &w.all(args)).value)
        }
        kind => write(b, |w| elementary::apply(w, kind, &w.all(args)).value),
    })
}

pub(super) fn complex(b: &mut Builder, re: Value, im: Value) -> Value {
    let ty = Type::Complex(b.ty(re).clone().into());
    b.value(NewOp::new(Complex::Create).operands(&[re, im]).result(ty))
}

/// A constant of any plain type.
pub(super) fn number(b: &mut Builder, number: f64, ty: &Type) -> Value {
    let Type::Complex(part) = ty else { return b.number(number, ty) };
    let (re, im) = (b.number(number, part), b.number(0.0, part));
    complex(b, re, im)
}

/// A sum, a difference or a product. Of booleans, a sum is their `or`.
pub(super) fn arithmetic(b: &mut Builder, kind: StableHlo, lhs: Value, rhs: Value) -> Value {
    if *b.ty(lhs) == Type::I1 {
        return if kind == StableHlo::Add { b.or(lhs, rhs) } else { b.and(lhs, rhs) };
    }
    write(b, |w| match kind {
        StableHlo::Add => (w.of(lhs) + w.of(rhs)).value,
        StableHlo::Subtract => (w.of(lhs) - w.of(rhs)).value,
        _ => (w.of(lhs) * w.of(rhs)).value,
    })
}

fn is_unsigned(ty: &Type) -> bool {
    ty.is_unsigned() || *ty == Type::I1
}

/// The greater or the lesser of two elements of the type `ty`. A NaN wins.
fn extreme(b: &mut Builder, direction: Direction, ty: &Type, [lhs, rhs]: [Value; 2]) -> Value {
    let kinds = match ty {
        Type::Complex(_) => {
            let is_first = compare(b, direction, false, ty, [lhs, rhs]);
            return b.select(is_first, lhs, rhs);
        }
        Type::Float(_) => [Arith::MinimumF, Arith::MaximumF],
        _ if is_unsigned(ty) => [Arith::MinUI, Arith::MaxUI],
        _ => [Arith::MinSI, Arith::MaxSI],
    };
    b.binary(kinds[usize::from(direction == Direction::Gt)], lhs, rhs)
}

/// Compares two elements of the type `ty`. Complex numbers go by their real parts first.
pub(super) fn compare(
    b: &mut Builder,
    direction: Direction,
    is_total: bool,
    ty: &Type,
    pair: [Value; 2],
) -> Value {
    use {FloatPredicate as F, IntPredicate as I};
    let (float, signed, unsigned) = match direction {
        Direction::Eq => (F::Oeq, I::Eq, I::Eq),
        Direction::Ne => (F::Une, I::Ne, I::Ne),
        Direction::Ge => (F::Oge, I::Sge, I::Uge),
        Direction::Gt => (F::Ogt, I::Sgt, I::Ugt),
        Direction::Le => (F::Ole, I::Sle, I::Ule),
        Direction::Lt => (F::Olt, I::Slt, I::Ult),
    };
    match ty {
        Type::Complex(part) => {
            let re = write(b, |w| pair.map(|it| w.of(it).re().value));
            let im = write(b, |w| pair.map(|it| w.of(it).im().value));
            let [by_re, by_im] = [re, im].map(|it| compare(b, direction, false, part, it));
            let is_tie = b.cmp_float(F::Oeq, re[0], re[1]);
            b.select(is_tie, by_im, by_re)
        }
        Type::Float(_) if is_total => {
            let [lhs, rhs] = write(b, |w| pair.map(|it| total_order(w.of(it)).value));
            b.cmp(signed, lhs, rhs)
        }
        Type::Float(_) => b.cmp_float(float, pair[0], pair[1]),
        _ => b.cmp(if is_unsigned(ty) { unsigned } else { signed }, pair[0], pair[1]),
    }
}

/// A signed integer that is ordered as IEEE 754's `totalOrder` orders `x`.
fn total_order(x: Expr) -> Expr {
    let (bits, width) = (x.bits(), i64::from(x.element().width().unwrap_or(1)));
    bits ^ (bits >> (width - 1)).shift_right(1)
}
