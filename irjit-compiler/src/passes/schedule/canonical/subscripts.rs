//! A subscript that is computed in `i32` or `i64`, as C's are, is computed in `index` instead.

use super::{Speculation, Speculations, counting_loop, is_cold};
use crate::prelude::*;

/// How many definitions deep a subscript is followed.
const DEPTH: u32 = 12;

pub(super) fn run(module: &mut Module, context: &Context) {
    let widened = Speculations::guarded(module, propose);
    if widened.is_empty() {
        return;
    }
    rewrite_inner_first(module, module.root, |b, op| {
        let wide = *widened.get(&op)?;
        context.remark(
            b.span,
            "computed as an `index`, since a test before its loop shows that it fits",
        );
        Some(smallvec![wide])
    });
}

fn propose(b: &mut Builder, op: Op) -> Option<Speculation> {
    let is_signed = b[op].is(Arith::IndexCast);
    if !is_signed && !b[op].is(Arith::IndexCastUI) {
        return None;
    }
    let input = arith::Cast::of(b, op).input;
    let width = b.ty(input).width().filter(|it| matches!(it, 32 | 64))?;
    // An induction variable by itself is widened with its loop.
    if *b.ty(b[op].result()) != Type::Index || b.defining_op(input).is_none() || is_cold(b, op) {
        return None;
    }
    let value = Widening::default().moving(b, input, DEPTH)?;
    // Dependence analysis relies on a sum that has not wrapped, so 64 bits need the test too.
    let limit = 1 << (width - 1).min(62);
    let is_above = b.cmp_imm(IntPredicate::Sge, value, if is_signed { -limit } else { 0 });
    let is_below = b.cmp_imm(IntPredicate::Slt, value, limit);
    Some(Speculation { value, condition: b.and(is_above, is_below) })
}

/// Builds `index` values that equal others modulo the width of those.
#[derive(Default)]
struct Widening(FxHashMap<Value, Option<Value>>);

impl Widening {
    /// Gives `None` unless `value` is made from an induction variable by sums and products.
    fn moving(&mut self, b: &mut Builder, value: Value, depth: u32) -> Option<Value> {
        if let Some(&known) = self.0.get(&value) {
            return known;
        }
        let wide = self.work_out(b, value, depth.checked_sub(1)?);
        self.0.insert(value, wide);
        wide
    }

    fn work_out(&mut self, b: &mut Builder, value: Value, depth: u32) -> Option<Value> {
        use Arith::*;
        if counting_loop(b, value).is_some() {
            return Some(b.resize_int(value, &Type::Index, true));
        }
        let op = b.defining_op(value)?;
        match b[op].kind {
            OpKind::Arith(IndexCast | IndexCastUI | TruncI) => {
                let input = arith::Cast::of(b, op).input;
                let narrows = b.ty(input).width() >= b.ty(value).width();
                (narrows && b.ty(input).width() <= Some(64))
                    .then(|| self.moving(b, input, depth))?
            }
            OpKind::Arith(kind @ (AddI | SubI | MulI)) => {
                let arith::Binary { lhs, rhs } = arith::Binary::of(b, op);
                let moving = [lhs, rhs].map(|it| self.moving(b, it, depth));
                moving[0].or(moving[1])?;
                let lhs = moving[0].unwrap_or_else(|| b.resize_int(lhs, &Type::Index, true));
                let rhs = moving[1].unwrap_or_else(|| b.resize_int(rhs, &Type::Index, true));
                Some(b.binary(kind, lhs, rhs))
            }
            OpKind::Arith(ShLI) => {
                let arith::Binary { lhs, rhs } = arith::Binary::of(b, op);
                let shift = b.constant_int(rhs).filter(|it| (0..31).contains(it))?;
                let wide = self.moving(b, lhs, depth)?;
                Some(b.mul_imm(wide, 1 << shift))
            }
            _ => None,
        }
    }
}
