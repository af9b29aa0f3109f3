//! Complex arithmetic becomes arithmetic on its parts.

mod elementary;
mod number;

use crate::passes::lower::math::expr::Expr;
use crate::prelude::*;
use irjit_ir::dialects::complex::part_of;
use number::Number;
use std::cell::RefCell;

pub(crate) const PASSES: &[Pass] =
    &[Pass::required("complex", run).on(|op| matches!(op, OpKind::Complex(_)))];

fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, id| {
        let OpKind::Complex(kind) = b[id].kind else { return None };
        let op = b[id].clone();
        Some(smallvec![match kind {
            Complex::Create | Complex::Re | Complex::Im => return None,
            Complex::Constant => {
                let parts = complex::Constant::of(b, id).parts;
                let parts = [0, 1].map(|at| b.constant_of(parts[at].clone()));
                create(b, parts)
            }
            Complex::Bitcast =>
                bitcast(b, complex::Function::of(b, id).lhs, b.ty(op.result()).clone()),
            _ => expand(b, kind, &op),
        }])
    });
}

fn create(b: &mut Builder, parts: [Value; 2]) -> Value {
    let ty = Type::Complex(b.ty(parts[0]).clone().into());
    b.value(NewOp::new(Complex::Create).operands(&parts).result(ty))
}

fn parts(b: &mut Builder, value: Value) -> [Value; 2] {
    if let Some(complex::Create { real, imaginary }) = complex::Create::defining(b, value) {
        return [real, imaginary];
    }
    let part = part_of(b.ty(value)).expect("the operand is complex");
    [Complex::Re, Complex::Im].map(|kind| b.cast(kind, value, part.clone()))
}

/// The real part is the low half of the bits, as it is in memory.
fn bitcast(b: &mut Builder, value: Value, ty: Type) -> Value {
    let from = b.ty(value).clone();
    let (Some(width), part) = (from.width().or(ty.width()), part_of(&ty)) else { return value };
    let (whole, half) = (Type::int(width), Type::int(width / 2));
    if let Some(part) = part {
        let low = b.cast(Arith::Bitcast, value, whole);
        let high = b.binary_imm(Arith::ShRUI, low, (width / 2).into());
        let halves = [low, high].map(|it| b.resize_int(it, &half, false));
        let parts = halves.map(|it| b.cast(Arith::Bitcast, it, part.clone()));
        return create(b, parts);
    }
    let halves = parts(b, value).map(|it| b.cast(Arith::Bitcast, it, half.clone()));
    let [low, high] = halves.map(|it| b.resize_int(it, &whole, false));
    let high = b.binary_imm(Arith::ShLI, high, (width / 2).into());
    let bits = b.or(low, high);
    b.cast(Arith::Bitcast, bits, ty)
}

fn expand(b: &mut Builder, kind: Complex, op: &Operation) -> Value {
    let complex::Function { lhs, rhs } = complex::Function::of(b, op);
    let lhs = parts(b, lhs);
    let part = b.ty(lhs[0]).clone();
    let rhs = match rhs {
        Some(power) if kind == Complex::PowI => {
            [b.cast(Arith::SIToFP, power, Type::F64), b.number(0.0, &Type::F64)]
        }
        Some(rhs) => parts(b, rhs),
        None => lhs,
    };
    let working = match kind {
        Complex::Add | Complex::Sub => part.clone(),
        // These magnify the errors of their steps.
        Complex::Pow | Complex::PowI | Complex::Atan2 => Type::F64,
        _ if part == Type::F64 => Type::F64,
        // The 16-bit formats would overflow on the way.
        _ => Type::F32,
    };
    let sink = RefCell::new(&mut *b);
    let [z, w] = [lhs, rhs].map(|parts| {
        let [re, im] = parts.map(|it| Expr::new(&sink, it).to_float(working.clone()));
        Number { re, im }
    });
    let result = match kind {
        Complex::Eq => return (z.re.eq(w.re) & z.im.eq(w.im)).value,
        Complex::Neq => return (z.re.ne(w.re) | z.im.ne(w.im)).value,
        Complex::Abs => return z.abs().to_float(part).value,
        Complex::Angle => return z.angle().to_float(part).value,
        _ => apply(kind, z, w),
    };
    let parts = [result.re, result.im].map(|it| it.to_float(part.clone()).value);
    create(b, parts)
}

fn apply<'s>(kind: Complex, z: Number<'s>, w: Number<'s>) -> Number<'s> {
    match kind {
        Complex::Add => z.plus(w),
        Complex::Sub => Number { re: z.re - w.re, im: z.im - w.im },
        Complex::Mul => z.times(w),
        Complex::Div => z.over(w),
        Complex::Neg => Number { re: -z.re, im: -z.im },
        Complex::Conj => Number { im: -z.im, ..z },
        Complex::Sign => z.sign(),
        Complex::Sqrt => z.sqrt(),
        Complex::Rsqrt => z.rsqrt(),
        Complex::Exp => z.exp(),
        Complex::ExpM1 => z.exp_minus_one(),
        Complex::Log => z.log(),
        Complex::Log1p => z.log_of_one_plus(),
        Complex::Sin => z.times_i().sinh().over_i(),
        Complex::Cos => z.times_i().cosh(),
        Complex::Tan => z.times_i().tanh().over_i(),
        Complex::Tanh => z.tanh(),
        Complex::Atan2 => z.atan2(w),
        Complex::Pow | Complex::PowI => z.pow(w),
        _ => unreachable!("`{}` gives no complex function", kind.name()),
    }
}
