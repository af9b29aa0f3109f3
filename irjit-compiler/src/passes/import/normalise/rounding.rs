//! `arith.truncf` with a rounding mode becomes the ordinary one and a correction.

use crate::prelude::*;
use irjit_ir::dialects::arith::{FloatPredicate, Rounding};

pub(super) fn lower(b: &mut Builder, op: Op) -> Option<Values> {
    let arith::Cast { input: exact, rounding } = arith::Cast::of(b, op);
    let (mode, narrow) = (rounding?, b.ty(b[op].result()).clone());
    if narrow.is_tensor() {
        return None;
    }
    let wide = b.ty(exact).clone();
    let bits = narrow.with_element(Type::int(narrow.element().width()?));
    let magnitude = |b: &mut Builder, pattern: Value| {
        let number = b.cast(Arith::Bitcast, pattern, narrow.clone());
        let number = b.cast(Arith::ExtF, number, wide.clone());
        b.unary(Math::AbsF, number)
    };

    // Neighbouring floats of one sign have neighbouring bit patterns.
    let nearest = b.cast(Arith::TruncF, exact, narrow.clone());
    let nearest = b.cast(Arith::Bitcast, nearest, bits.clone());
    let (size, rounded) = (b.unary(Math::AbsF, exact), magnitude(b, nearest));
    let mut neighbour = |predicate, step| {
        let is_past = b.cmp_float(predicate, rounded, size);
        let next = b.binary_imm(Arith::AddI, nearest, step);
        b.select(is_past, next, nearest)
    };
    let (inner, outer) = (neighbour(FloatPredicate::Ogt, -1), neighbour(FloatPredicate::Olt, 1));
    let is_negative = b.cmp_imm(IntPredicate::Slt, nearest, 0);
    let pattern = match mode {
        Rounding::ToNearestEven => nearest,
        Rounding::TowardZero => inner,
        Rounding::Downward => b.select(is_negative, outer, inner),
        Rounding::Upward => b.select(is_negative, inner, outer),
        Rounding::ToNearestAway => {
            let (low, high) = (magnitude(b, inner), magnitude(b, outer));
            let below = b.binary(Arith::SubF, size, low);
            let above = b.binary(Arith::SubF, high, size);
            let is_tie = b.cmp_float(FloatPredicate::Oeq, below, above);
            b.select(is_tie, outer, nearest)
        }
    };
    Some(smallvec![b.cast(Arith::Bitcast, pattern, narrow)])
}
