//! A loop that does little but divide by one number waits for the divider. So half of each vector is
//! multiplied by the reciprocal meanwhile, and corrected.
//!
//! With `z = 1 / y` and `q = x · z` rounded, `q - (q · y - x) · z` in two fused multiply-adds is the
//! correctly rounded `x / y`, unless something underflows or overflows. A vector in which that may
//! have happened is divided after all, so every result has the bits that IEEE 754 asks for.

use super::math::Format;
use super::math::expr::Expr;
use crate::analysis::values::uniform_constant;
use crate::machine::cost;
use crate::prelude::*;
use arith::{FastMath, FloatPredicate};
use std::cell::RefCell;

pub(super) const PASS: Pass =
    Pass::optimising("divide-by-reciprocal", run).on(|op| op == Arith::DivF.into());

/// A loop with more work than this beside its division keeps the other units busy meanwhile.
const MOST_OTHER_WORK: i64 = 4;

fn run(module: &mut Module, context: &Context) {
    let machine = &context.machine;
    if !machine.has_fma {
        return;
    }
    let mut divisors = FxHashMap::default();
    for op in module.walk(module.root).filter(|&op| module[op].is(Arith::DivF)) {
        let Some((around, divisor)) = invariant_divisor(module, op) else { continue };
        let ty = module.ty(module[op].result());
        let is_wide = ty.element_count() >= Some(2 * machine.lanes(ty.element()));
        let pays = machine.has_slow_division
            && is_wide
            && vector_work(module, around) - cost(&module[op]) <= MOST_OTHER_WORK;
        if context.chooser.takes(pays) {
            divisors.insert(op, divisor);
        }
    }
    if !divisors.is_empty() {
        rewrite_inner_first(module, module.root, |b, op| {
            let divisor = *divisors.get(&op)?;
            let register = machine.lanes(b.ty(b[op].result()).element());
            let arith::Binary { lhs, rhs } = arith::Binary::of(b, op);
            let ([x, other_x], [y, _]) = (halves(b, lhs), halves(b, rhs));
            let divided = b.binary(Arith::DivF, x, y);
            let multiplied = by_reciprocal(b, [other_x, y], divisor, register);
            Some(smallvec![b.concatenate(&[divided, multiplied])])
        });
    }
}

/// The scheduled loop whose body has the division `op`, and the divisor: a scalar from outside
/// that loop, or a constant vector. LLVM itself multiplies where that is exact or allowed.
fn invariant_divisor(module: &Module, op: Op) -> Option<(Op, Value)> {
    let around = module.parent_op(op)?;
    let rhs = arith::Binary::of(module, op).rhs;
    let ty = module.ty(rhs);
    let divisor = vector::Broadcast::defining(module, rhs).map_or(rhs, |it| it.source);
    let is_invariant = match uniform_constant(module, rhs) {
        Some(constant) => constant.as_float().is_some_and(|it| it > 0.0 && !is_power_of_two(it)),
        None => !module.ty(divisor).is_vector() && !module.is_defined_in(divisor, around),
    };
    let suits = is_invariant
        && module[around].is(Scf::For)
        && module[around].facts.has(Fact::Scheduled)
        && ty.is_vector()
        && ty.rank() == 1
        && ty.element_count().is_some_and(|it| it >= 4 && it.count_ones() == 1)
        && matches!(*ty.element(), Type::F32 | Type::F64)
        && !arith::fastmath(&module[op]).contains(FastMath::ARCP);
    suits.then_some((around, divisor))
}

fn is_power_of_two(number: f64) -> bool {
    number.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1
}

fn vector_work(module: &Module, around: Op) -> i64 {
    let ops = module.walk(around).skip(1).map(|op| &module[op]);
    let computes = |op: &&Operation| {
        op.def().has(Traits::ELEMENTWISE) && op.results.iter().any(|&it| module.ty(it).is_vector())
    };
    ops.filter(computes).map(cost).sum()
}

/// `lhs / rhs`, where each lane of `rhs` is the `divisor`.
fn by_reciprocal(b: &mut Builder, [lhs, rhs]: [Value; 2], divisor: Value, register: i64) -> Value {
    let ty = b.ty(lhs).clone();
    // Where both operands lie above `2^-range`, and the divisor below `2^range`, nothing underflows.
    let range = if *ty.element() == Type::F32 { 60 } else { 500 };
    let divisor = if b.ty(divisor).is_vector() { b.lane(divisor, 0) } else { divisor };

    let sink = RefCell::new(&mut *b);
    let [x, y, scalar] = [lhs, rhs, divisor].map(|it| Expr::new(&sink, it));
    let (lanes, Format { fraction_bits, bias, .. }) =
        (ty.element_count().unwrap_or(1), Format::of(x));
    // Zeros keep their sign only if the divisor is positive. Any other sends all vectors the long way.
    let is_moderate = scalar.ge(0.5f64.powi(range)) & scalar.lt(2f64.powi(range));
    let z = scalar.like(f64::NAN).or_if(is_moderate, scalar.like(1.0) / scalar);
    let z = z.then(|b, z| b.splat(z, lanes));
    let rough = x * z;
    let quotient = (-rough.mul_add(y, -x)).mul_add(z, rough).value;
    // The sign goes, and a zero wraps round to the top.
    let magnitudes = ((x.bits() << 1) - 1).value;

    let least = b.fold_lanes(magnitudes, 1, register, &|b, x, y| b.binary(Arith::MinUI, x, y));
    let floor = (bias - i64::from(range)) << (fraction_bits + 1);
    let is_large = b.cmp_imm(IntPredicate::Uge, least, floor);
    // An overflow gives a NaN, and so does a sum with one.
    let total = b.fold_lanes(quotient, 1, register, &|b, x, y| b.binary(Arith::AddF, x, y));
    let is_number = b.cmp_float(FloatPredicate::Ord, total, total);
    let is_right = b.and(is_large, is_number);
    let is_right = b.all_lanes(is_right);
    let plainly = |b: &mut Builder| {
        let quotient = b.binary(Arith::DivF, lhs, rhs);
        smallvec![b.marked(quotient, Fact::Cold)]
    };
    b.if_else(is_right, |_| smallvec![quotient], plainly)[0]
}

fn halves(b: &mut Builder, vector: Value) -> [Value; 2] {
    let lanes = b.ty(vector).element_count().unwrap_or(0);
    [b.shuffle(vector, vector, 0..lanes / 2), b.shuffle(vector, vector, lanes / 2..lanes)]
}
