//! A subscript that is computed in `i32` or `i64`, as C's are, is computed in `index` instead.

use super::{Speculation, Speculations};
use crate::analysis::loops::{counting_loop, is_cold};
use crate::passes::check::written_divisor;
use crate::passes::simplify::drop_dead_ops;
use crate::prelude::*;

/// The most values of a subscript that are followed.
const MOST_VALUES: usize = 64;

pub(super) fn run(module: &mut Module, context: &Context) {
    let (positions, edits) = (positions(module), module.edits());
    let widened = Speculations::guarded(module, |b, op| propose(b, op, &positions));
    if module.edits() == edits {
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
    // A division that got no guard may trap. It must go before it can be merged with one that did.
    drop_dead_ops(module);
}

/// The subscripts and the loops' bounds, and the terms of those. What is masked or divided on its way
/// there may be a hash, which is meant to wrap, and whose guard would not hold.
fn positions(module: &Module) -> FxHashSet<Value> {
    use Arith::*;
    let mut positions = FxHashSet::default();
    for op in Vec::from_iter(module.walk(module.root)).into_iter().rev().map(|it| &module[it]) {
        let is_needed = match op.kind {
            OpKind::Arith(AddI | SubI | MulI | ShLI | MinSI | MaxSI | Select) => {
                positions.contains(&op.result())
            }
            OpKind::Arith(_) => false,
            _ => true,
        };
        if is_needed {
            positions.extend(op.operands.iter().filter(|&&it| *module.ty(it) == Type::Index));
        }
    }
    positions
}

fn propose(b: &mut Builder, op: Op, positions: &FxHashSet<Value>) -> Option<Speculation> {
    let is_signed = b[op].is(Arith::IndexCast);
    if !is_signed && !b[op].is(Arith::IndexCastUI) {
        return None;
    }
    let input = arith::Cast::of(b, op).input;
    b.ty(input).width().filter(|it| matches!(it, 32 | 64))?;
    // An induction variable by itself is widened with its loop.
    if !positions.contains(&b[op].result()) || b.defining_op(input).is_none() || is_cold(b, op) {
        return None;
    }
    let mut widening = Widening::default();
    widening.moving(b, input)?;
    let value = widening.exact(b, input, is_signed);
    Some(Speculation { value, conditions: widening.conditions })
}

/// Builds `index` values that equal others modulo the width of those, if its conditions hold.
#[derive(Default)]
struct Widening {
    known: FxHashMap<Value, Option<Value>>,
    conditions: Values,
}

impl Widening {
    /// Gives `None` unless `value` is made from an induction variable by ops that can be widened.
    fn moving(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        (self.known.len() < MOST_VALUES).then(|| self.known.insert(value, None))?;
        let wide = self.work_out(b, value);
        self.known.insert(value, wide);
        wide
    }

    /// The operands of an op, if one of them is [moving](Self::moving).
    fn any_moving(&mut self, b: &mut Builder, pair: [Value; 2]) -> Option<[Value; 2]> {
        let [lhs, rhs] = pair.map(|it| self.moving(b, it));
        lhs.or(rhs).map(|_| pair)
    }

    /// An `index` that equals `value` modulo its width.
    fn congruent(&self, b: &mut Builder, value: Value) -> Value {
        let wide = self.known.get(&value).copied().flatten();
        wide.unwrap_or_else(|| b.resize_int(value, &Type::Index, true))
    }

    /// The `index` that equals `value`. One that is read as unsigned must have no sign.
    fn exact(&mut self, b: &mut Builder, value: Value, is_signed: bool) -> Value {
        if is_signed && self.known.get(&value).is_none_or(Option::is_none) {
            return self.congruent(b, value);
        }
        // Dependence analysis relies on a sum that has not wrapped, so 64 bits need the test too.
        let limit = 1 << b.ty(value).width().map_or(62, |it| (it - 1).min(62));
        let wide = self.congruent(b, value);
        let is_above = b.cmp_imm(IntPredicate::Sge, wide, if is_signed { -limit } else { 0 });
        self.conditions.extend([is_above, b.cmp_imm(IntPredicate::Slt, wide, limit)]);
        wide
    }

    fn work_out(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        use Arith::*;
        if counting_loop(b, value).is_some() {
            return Some(b.resize_int(value, &Type::Index, true));
        }
        let op = b.defining_op(value)?;
        let OpKind::Arith(kind) = b[op].kind else { return None };
        if let IndexCast | IndexCastUI | TruncI = kind {
            let input = arith::Cast::of(b, op).input;
            let narrows = b.ty(input).width() >= b.ty(value).width();
            return (narrows && b.ty(input).width() <= Some(64)).then(|| self.moving(b, input))?;
        }
        if let Some(arith::Select { condition, if_true, if_false }) = arith::Select::cast(b, op) {
            let sides = self.any_moving(b, [if_true, if_false])?;
            let [if_true, if_false] = sides.map(|it| self.congruent(b, it));
            return Some(b.select(condition, if_true, if_false));
        }
        let arith::Binary { lhs, rhs } = arith::Binary::cast(b, op)?;
        let shift = b.constant_int(rhs).filter(|it| (0..31).contains(it));
        // Any other number that is masked or divided may be a hash or a ring's counter, which are meant
        // to wrap. And nothing would gain from its being wide.
        let divides_counter =
            counting_loop(b, uncast(b, lhs)).is_some() && b.constant_int(rhs).is_some();
        let is_periodic =
            matches!(kind, RemSI | RemUI) && is_loop_bound(b, op, written_divisor(b, rhs));
        match kind {
            AndI if !divides_counter => None,
            AddI | SubI | MulI | AndI => {
                let pair = self.any_moving(b, [lhs, rhs])?;
                let [lhs, rhs] = pair.map(|it| self.congruent(b, it));
                Some(b.binary(kind, lhs, rhs))
            }
            MinSI | MaxSI => {
                let pair = self.any_moving(b, [lhs, rhs])?;
                let [lhs, rhs] = pair.map(|it| self.exact(b, it, true));
                Some(b.binary(kind, lhs, rhs))
            }
            ShLI => {
                let (shift, wide) = (shift?, self.moving(b, lhs)?);
                Some(b.mul_imm(wide, 1 << shift))
            }
            ShRSI | ShRUI if divides_counter => {
                let shift = self.moving(b, lhs).and(shift)?;
                let wide = self.exact(b, lhs, kind == ShRSI);
                Some(b.binary_imm(kind, wide, shift))
            }
            DivSI | DivUI | RemSI | RemUI if divides_counter || is_periodic => {
                self.moving(b, lhs)?;
                let dividend = self.exact(b, lhs, matches!(kind, DivSI | RemSI));
                let divisor = b.resize_int(written_divisor(b, rhs), &Type::Index, true);
                self.conditions.push(b.cmp_imm(IntPredicate::Sgt, divisor, 0));
                Some(b.divide(kind, dividend, divisor))
            }
            _ => None,
        }
    }
}

/// Whether a loop around `op` ends at `value`, in that type or in another.
fn is_loop_bound(module: &Module, op: Op, value: Value) -> bool {
    let mut loops = module.ancestors(op).filter_map(|it| scf::For::cast(module, it));
    loops.any(|it| uncast(module, it.upper) == uncast(module, value))
}

/// What `value` is an `index_cast` of, or else itself.
fn uncast(module: &Module, value: Value) -> Value {
    module.defined_by(value, Arith::IndexCast).map_or(value, |it| arith::Cast::of(module, it).input)
}
