//! No CPU divides vectors of integers, so they are divided as floats.
//!
//! A quotient that is not whole lies at least `1 / |dividend|` of its size from the next integer. So
//! where a float holds the dividend with bits to spare, rounding cannot reach that integer.

use crate::analysis::interval;
use crate::analysis::values::uniform_constant;
use crate::prelude::*;

pub(super) const PASS: Pass = Pass::optimising("divide-as-floats", run).on(is_division);

/// The largest dividend for which `f32` will do.
const LARGEST_SINGLE: i128 = 1 << 23;

fn is_division(kind: OpKind) -> bool {
    matches!(kind, OpKind::Arith(Arith::DivSI | Arith::DivUI | Arith::RemSI | Arith::RemUI))
}

/// Whether `op` is a division that has a fast form on vectors, whatever its divisor.
pub(crate) fn divides_as_floats(module: &Module, op: &Operation) -> bool {
    is_division(op.kind) && matches!(module.ty(op.result()).element().width(), Some(8 | 16 | 32))
}

fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let arith::Binary { lhs, rhs } = arith::Binary::cast(b, op)?;
        let ty = b.ty(lhs).clone();
        // LLVM multiplies in place of a division by a constant.
        if !ty.is_vector() || !divides_as_floats(b, &b[op]) || uniform_constant(b, rhs).is_some() {
            return None;
        }
        let is_signed = b[op].is(Arith::DivSI) || b[op].is(Arith::RemSI);
        let [least, most] = interval::of(b, lhs)?;
        let is_natural = is_signed || least >= 0;
        let is_small = ty.element().width()? < 32
            || is_natural && -LARGEST_SINGLE <= least && most <= LARGEST_SINGLE;
        let float = ty.with_element(if is_small { Type::F32 } else { Type::F64 });
        let to_float = if is_signed { Arith::SIToFP } else { Arith::UIToFP };
        let [dividend, divisor] = [lhs, rhs].map(|it| b.cast(to_float, it, float.clone()));
        let exact = b.binary(Arith::DivF, dividend, divisor);
        let to_int = if is_natural { Arith::FPToSI } else { Arith::FPToUI };
        let quotient = b.value(NewOp::new(to_int).operand(exact).result(ty).fact(Fact::InRange));
        if b[op].is(Arith::DivSI) || b[op].is(Arith::DivUI) {
            return Some(smallvec![quotient]);
        }
        let multiple = b.mul(quotient, rhs);
        Some(smallvec![b.sub(lhs, multiple)])
    });
}
