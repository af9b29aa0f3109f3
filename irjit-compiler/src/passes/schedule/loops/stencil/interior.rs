//! The iterations of a loop in which no clamp or test at a border has any effect.
//!
//! Sums here are of the signed values of integers of any width. Each is true modulo the width of its
//! value, and the limits that come with it keep it from wrapping.

use crate::analysis::dependence::{Loop, lone};
use crate::analysis::linear::Linear;
use crate::passes::check::written_divisor;
use crate::passes::schedule::loops::unroll::WIDEST_WINDOW;
use crate::prelude::*;
use std::cmp::Ordering;

/// Values and coefficients are kept below these, and sums short, so that no limit overflows.
const LARGEST_VALUE: i64 = 1 << 40;
const LARGEST_COEFFICIENT: u64 = 1 << 12;
const MOST_TERMS: usize = 8;
/// How many definitions deep a value is followed.
const DEPTH: u32 = 16;

/// What an op gives in the interior.
#[derive(Clone)]
pub(super) enum Outcome {
    Sum(Linear),
    Truth(bool),
}

#[derive(Clone)]
pub(super) struct Interior {
    counted: Loop,
    /// The ops that the interior does without.
    pub outcomes: FxHashMap<Op, Outcome>,
    /// Sums that are not negative there.
    limits: Vec<Linear>,
    /// Whether a subscript is clamped, mirrored or wrapped around, or a short window is cut off. The
    /// borders are then narrow.
    pub has_clamps: bool,
    /// The inner loops whose windows are cut off at a border, each with the length that it has here.
    pub windows: FxHashMap<Op, Linear>,
    seen: FxHashMap<Value, Option<Linear>>,
}

impl Interior {
    pub fn new(counted: Loop) -> Self {
        let (outcomes, windows, seen) = Default::default();
        Self { counted, outcomes, limits: Vec::new(), has_clamps: false, windows, seen }
    }

    /// How many comparisons it does without.
    pub fn settled_tests(&self) -> usize {
        self.outcomes.values().filter(|it| matches!(it, Outcome::Truth(_))).count()
    }

    /// Whether a limit depends on the induction variable of a loop around this one.
    pub fn moves_with_outer_loop(&self, module: &Module) -> bool {
        let mut terms = self.limits.iter().flat_map(|it| &it.terms).map(|it| it.0);
        terms
            .any(|it| self.counted.is_invariant(module, it) && Loop::counting(module, it).is_some())
    }

    /// The interior in which the bounds of `inner` lie a fixed distance apart, if only a border keeps
    /// them from that. Either both move with the loop there, or else neither does.
    pub fn with_window(&self, module: &Module, inner: Loop, moves: bool) -> Option<Self> {
        let mut narrowed = self.clone();
        let mut bound = |value| match moves {
            true => narrowed.growing(module, value, 0),
            false => narrowed.saturated(module, value),
        };
        let (lower, upper) = (bound(inner.lower)?, bound(inner.upper)?);
        let length = upper.plus(-1, &lower);
        let is_fixed = length.terms.iter().all(|it| self.counted.is_invariant(module, it.0));
        let is_cut = |it: Value| {
            module.defining_op(it).is_some_and(|op| narrowed.outcomes.contains_key(&op))
        };
        if !is_fixed || !(is_cut(inner.lower) || is_cut(inner.upper)) {
            return None;
        }
        // A long window may leave most of the work to the borders.
        narrowed.has_clamps =
            self.has_clamps || length.as_constant().is_some_and(|it| it <= WIDEST_WINDOW);
        narrowed.windows.insert(inner.op, length);
        Some(narrowed)
    }

    /// Narrows the interior to where `value` stays at the edge that it is clamped to, and gives that.
    fn saturated(&mut self, module: &Module, value: Value) -> Option<Linear> {
        if self.counted.is_invariant(module, value) {
            return self.sum(module, value, 0);
        }
        let id = module.defining_op(value).filter(|it| !self.outcomes.contains_key(it))?;
        let edge = match module[id].kind {
            OpKind::Arith(Arith::IndexCast) if *module.ty(value) == Type::Index => {
                let input = arith::Cast::of(module, id).input;
                (module.ty(input).width() <= Some(64)).then(|| self.saturated(module, input))??
            }
            OpKind::Arith(kind @ (Arith::MinSI | Arith::MaxSI)) => {
                let side = if kind == Arith::MinSI { Ordering::Greater } else { Ordering::Less };
                let arith::Binary { lhs, rhs } = arith::Binary::of(module, id);
                let (sum, edge) = self.against_edge(module, [lhs, rhs], 0)?;
                self.keep(module.ty(value), &sum, side, (&edge, 0), false);
                edge
            }
            _ => return None,
        };
        self.outcomes.insert(id, Outcome::Sum(edge.clone()));
        self.seen.insert(value, Some(edge.clone()));
        Some(edge)
    }

    /// Narrows the interior to where the comparisons in `condition` do not change.
    pub fn settle(&mut self, module: &Module, condition: Value, depth: u32) -> Option<bool> {
        let id = module.defining_op(condition).filter(|_| depth < DEPTH)?;
        if self.counted.is_invariant(module, condition) {
            return None;
        }
        if let Some(Outcome::Truth(truth)) = self.outcomes.get(&id) {
            return Some(*truth);
        }
        let op = &module[id];
        if let OpKind::Arith(kind @ (Arith::AndI | Arith::OrI | Arith::XOrI)) = op.kind {
            let arith::Binary { lhs, rhs } = arith::Binary::of(module, op);
            let sides = [lhs, rhs].map(|it| self.settle(module, it, depth + 4));
            let (lhs, rhs) = sides[0].zip(sides[1])?;
            return Some(match kind {
                Arith::AndI => lhs & rhs,
                Arith::OrI => lhs | rhs,
                _ => lhs ^ rhs,
            });
        }
        let truth = self.compare(module, op, depth)?;
        self.outcomes.insert(id, Outcome::Truth(truth));
        Some(truth)
    }

    fn compare(&mut self, module: &Module, op: &Operation, depth: u32) -> Option<bool> {
        use IntPredicate::*;
        let predicate = arith::CmpI::cast(module, op)?.predicate;
        let arith::Binary { lhs, rhs } = arith::Binary::of(module, op);
        let (sum, edge) = self.against_edge(module, [lhs, rhs], depth)?;
        let is_unsigned = matches!(predicate, Ult | Ule | Ugt | Uge);
        let is_below = is_unsigned && !matches!(edge.as_constant(), Some(0..=2))
            || self.is_far_edge(module, &edge.clone().plus(-1, &sum));
        let side = if is_below { Ordering::Less } else { Ordering::Greater };
        let order = if self.is_edge(module, lhs) { side.reverse() } else { side };
        let holds = |order: Ordering| match predicate {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Slt | Ult => order.is_lt(),
            Sle | Ule => order.is_le(),
            Sgt | Ugt => order.is_gt(),
            Sge | Uge => order.is_ge(),
        };
        let gap = i64::from(holds(order) != holds(Ordering::Equal));
        self.keep(module.ty(lhs), &sum, side, (&edge, gap), is_unsigned);
        Some(holds(order))
    }

    /// Whether `distance`, from a value that moves with the loop to an edge, is likely to be positive
    /// in most iterations. A wrong guess costs only time.
    fn is_far_edge(&self, module: &Module, distance: &Linear) -> bool {
        let [lower, upper] =
            [self.counted.lower, self.counted.upper].map(|it| Linear::of(module, it));
        let is_size = |value| {
            let size = size_behind(module, value);
            upper.terms.iter().any(|it| it.1 > 0 && size_behind(module, it.0) == size)
                || module.defined_by(size, MemRef::Dim).is_some()
        };
        let middle = lower.as_constant().zip(upper.as_constant()).map(|(a, b)| a.midpoint(b));
        let slope = distance.coefficient(self.counted.induction_var);
        let is_sized = |&(value, factor): &(Value, i64)| {
            let terms = Linear::of(module, value).terms;
            factor > 0 && terms.iter().any(|&(value, factor)| factor > 0 && is_size(value))
        };
        distance.terms.iter().any(is_sized)
            || middle
                .is_some_and(|it| slope.saturating_mul(it).saturating_add(distance.constant) > 0)
    }

    /// Whether `value` is fixed, or counts an inner loop.
    fn is_edge(&self, module: &Module, value: Value) -> bool {
        self.counted.is_invariant(module, value)
            || Loop::counting(module, value).is_some_and(|it| it != self.counted)
    }

    /// Of two values, the sum for one that grows with the loop, and the other, which must be an edge.
    fn against_edge(
        &mut self,
        module: &Module,
        mut pair: [Value; 2],
        depth: u32,
    ) -> Option<(Linear, Linear)> {
        pair.sort_by_key(|&it| self.is_edge(module, it));
        let edge = self.is_edge(module, pair[1]).then(|| exactly(module, pair[1]))?;
        if !self.counted.is_invariant(module, pair[1]) {
            self.sum(module, pair[1], depth + 1)?;
        }
        Some((self.growing(module, pair[0], depth)?, edge)).filter(|it| is_small(&it.1))
    }

    fn growing(&mut self, module: &Module, value: Value, depth: u32) -> Option<Linear> {
        self.sum(module, value, depth + 1)
            .filter(|it| it.coefficient(self.counted.induction_var) > 0)
    }

    /// Narrows the interior to where `sum` is a value of type `ty`, at least a gap to one `side` of an edge.
    fn keep(
        &mut self,
        ty: &Type,
        sum: &Linear,
        side: Ordering,
        edge: (&Linear, i64),
        is_unsigned: bool,
    ) {
        let (edge, gap, sign) = (edge.0, constant(edge.1), side as i64);
        self.limits.push(Linear::default().plus(sign, sum).plus(-sign, edge).plus(-1, &gap));
        if is_unsigned {
            self.limits.extend([sum.clone(), edge.clone()]);
        }
        self.keep_from_wrapping(ty, sum);
    }

    fn keep_from_wrapping(&mut self, ty: &Type, sum: &Linear) {
        if let Some(width @ ..64) = ty.width() {
            let half = 1i64 << (width - 1);
            self.limits.extend([constant(half).plus(1, sum), constant(half - 1).plus(-1, sum)]);
        }
    }

    /// Narrows the interior to where `value` is linear, and gives what it is there.
    pub fn sum(&mut self, module: &Module, value: Value, depth: u32) -> Option<Linear> {
        if let Some(known) = self.seen.get(&value) {
            return known.clone();
        }
        let ty = module.ty(value);
        let is_number = ty.is_int_or_index() && matches!(ty.width(), Some(16 | 32 | 64));
        let sum = (is_number && depth < DEPTH).then(|| self.work_out(module, value, depth));
        let sum = sum.flatten().filter(is_small);
        self.seen.insert(value, sum.clone());
        sum
    }

    fn work_out(&mut self, module: &Module, value: Value, depth: u32) -> Option<Linear> {
        use Arith::*;
        let (counted, ty) = (self.counted, module.ty(value));
        if counted.is_invariant(module, value) {
            return Some(if *ty == Type::Index {
                Linear::of(module, value)
            } else {
                exactly(module, value)
            });
        }
        if let Some(inner) = Loop::counting(module, value) {
            let is_fixed =
                [inner.lower, inner.upper].iter().all(|&it| counted.is_invariant(module, it));
            return is_fixed.then(|| lone(value));
        }
        let id = module.defining_op(value)?;
        let op = &module[id];
        let mut sum_of = |value| self.sum(module, value, depth + 1);
        let sum = match (op.kind, arith::Binary::cast(module, op)) {
            (OpKind::Arith(kind @ (AddI | SubI)), Some(arith::Binary { lhs, rhs })) => {
                let (lhs, rhs) = (sum_of(lhs), sum_of(rhs));
                return Some(lhs?.plus(if kind == AddI { 1 } else { -1 }, &rhs?));
            }
            (OpKind::Arith(MulI), Some(arith::Binary { lhs, rhs })) => {
                let (lhs, rhs) = (sum_of(lhs)?, sum_of(rhs)?);
                let (factor, sum) = if rhs.terms.is_empty() { (rhs, lhs) } else { (lhs, rhs) };
                return Some(Linear::default().plus(factor.as_constant()?, &sum));
            }
            (OpKind::Arith(IndexCast | IndexCastUI | ExtSI | ExtUI | TruncI), _) => {
                let input = arith::Cast::of(module, op).input;
                let sum = sum_of(input)?;
                if module.ty(input).width() < ty.width() {
                    let is_unsigned = op.is(IndexCastUI) || op.is(ExtUI);
                    self.limits.extend(is_unsigned.then(|| sum.clone()));
                    self.keep_from_wrapping(module.ty(input), &sum);
                }
                self.outcomes.insert(id, Outcome::Sum(sum.clone()));
                return Some(sum);
            }
            (OpKind::Arith(kind @ (MinSI | MinUI | MaxSI | MaxUI)), Some(pair)) => {
                let (sum, edge) = self.against_edge(module, [pair.lhs, pair.rhs], depth)?;
                let side =
                    if matches!(kind, MinSI | MinUI) { Ordering::Less } else { Ordering::Greater };
                self.keep(ty, &sum, side, (&edge, 0), matches!(kind, MinUI | MaxUI));
                sum
            }
            // A periodic border: `(x + n - 1) % n` or `(x + 1) % n`, in a loop up to `n`.
            (OpKind::Arith(RemSI | RemUI), Some(pair))
                if written_divisor(module, pair.rhs) == counted.upper =>
            {
                let (mut sum, period) =
                    self.against_edge(module, [pair.lhs, counted.upper], depth)?;
                let is_raised = match period.as_constant() {
                    Some(period) => sum.constant > period / 2,
                    None => Linear::of(module, counted.upper)
                        .terms
                        .iter()
                        .all(|it| sum.coefficient(it.0) == it.1),
                };
                if is_raised {
                    sum = sum.plus(-1, &Linear::of(module, counted.upper));
                }
                self.keep(ty, &sum, Ordering::Less, (&period, 1), true);
                sum
            }
            (OpKind::Math(Math::AbsI), _) => {
                let sum = self.growing(module, *op.operands.first()?, depth)?;
                self.keep(ty, &sum, Ordering::Greater, (&constant(0), 0), false);
                sum
            }
            (OpKind::Arith(Select), _) => {
                let arith::Select { condition, if_true, if_false } = arith::Select::of(module, op);
                let taken =
                    if self.settle(module, condition, depth + 1)? { if_true } else { if_false };
                self.growing(module, taken, depth)?
            }
            _ => return None,
        };
        self.has_clamps = true;
        self.outcomes.insert(id, Outcome::Sum(sum.clone()));
        Some(sum)
    }

    /// The interior's first iteration and the one after its last, which lie in order within the loop's range.
    pub fn range(&self, b: &mut Builder) -> [Value; 2] {
        let Loop { lower, upper, induction_var, .. } = self.counted;
        let (mut first, mut end, mut holds) = (lower, upper, Vec::new());
        let mut values: Values = smallvec![lower, upper];
        for (at, limit) in self.limits.iter().enumerate() {
            if self.limits[..at].contains(limit) {
                continue;
            }
            let (slope, least) = (limit.coefficient(induction_var), self.least_of_rest(b, limit));
            values.extend(least.terms.iter().map(|it| it.0));
            let (least, divisor) =
                (evaluate(b, &least, &ValueMap::default()), b.index(slope.abs()));
            if slope == 0 {
                holds.push(b.cmp_imm(IntPredicate::Sge, least, 0));
                continue;
            }
            let room = b.divide(Arith::FloorDivSI, least, divisor);
            if slope > 0 {
                let bound = b.mul_imm(room, -1);
                first = b.max(first, bound);
            } else {
                let bound = b.add_imm(room, 1);
                end = b.min(end, bound);
            }
        }
        // A limit leaves out what cancels in it, but a sum may not wrap for that either.
        let sums = self.seen.values().flatten().map(|it| self.least_of_rest(b, it));
        values.extend(sums.flat_map(|it| it.terms).map(|it| it.0));
        // An inner loop whose bounds vary has no sum, and its bounds do not exist out here.
        let followed = self.seen.iter().filter(|it| it.1.is_some()).map(|it| it.0);
        let windows = followed.filter(|&&it| !self.counted.is_invariant(b, it));
        values.extend(
            windows.filter_map(|&it| Loop::counting(b, it)).flat_map(|it| [it.lower, it.upper]),
        );
        values.sort_unstable();
        values.dedup();
        for value in values {
            let value = b.resize_int(value, &Type::Index, true);
            let shifted = b.add_imm(value, LARGEST_VALUE);
            holds.push(b.cmp_imm(IntPredicate::Ule, shifted, 2 * LARGEST_VALUE));
        }
        let (exists, first) = (b.all(&holds), b.min(first, upper));
        let (first, end) = (b.select(exists, first, lower), b.select(exists, end, lower));
        let (first, end) = (b.max(first, lower), b.min(end, upper));
        [first, b.max(first, end)]
    }

    /// The least that the terms of `sum` but the loop's own can be, in values from before the loop.
    fn least_of_rest(&self, module: &Module, sum: &Linear) -> Linear {
        sum.terms.iter().fold(constant(sum.constant), |least, &(value, factor)| {
            let inner =
                Loop::counting(module, value).filter(|_| !self.counted.is_invariant(module, value));
            match inner {
                None => least.plus(factor, &lone(value)),
                Some(own) if own == self.counted => least,
                Some(inner) if factor > 0 => least.plus(factor, &lone(inner.lower)),
                Some(inner) => least.plus(factor, &lone(inner.upper).plus(-1, &constant(1))),
            }
        })
    }
}

/// The `index` that `sum` is, with each of its terms replaced as `map` says.
pub(super) fn evaluate(b: &mut Builder, sum: &Linear, map: &ValueMap) -> Value {
    let widen = |&(value, _): &(Value, i64)| {
        (value, b.resize_int(*map.get(&value).unwrap_or(&value), &Type::Index, true))
    };
    let indices = sum.terms.iter().map(widen).collect();
    b.linear(sum, &indices)
}

/// The number that `value` is near, but for casts and constants.
fn size_behind(module: &Module, value: Value) -> Value {
    let source = |value: &Value| {
        let op = module.defining_op(*value)?;
        match module[op].kind {
            OpKind::Arith(Arith::IndexCast | Arith::ExtSI | Arith::TruncI) => {
                Some(arith::Cast::of(module, op).input)
            }
            OpKind::Arith(Arith::AddI | Arith::SubI) => {
                let arith::Binary { lhs, rhs } = arith::Binary::of(module, op);
                module.constant_int(rhs).map(|_| lhs)
            }
            _ => None,
        }
    };
    std::iter::successors(Some(value), source).take(DEPTH as usize).last().unwrap_or(value)
}

fn constant(constant: i64) -> Linear {
    Linear { constant, ..Linear::default() }
}

/// A sum that cannot have wrapped.
fn exactly(module: &Module, value: Value) -> Linear {
    module.constant_int(value).map_or_else(|| lone(value), constant)
}

fn is_small(sum: &Linear) -> bool {
    sum.constant.unsigned_abs() <= LARGEST_VALUE as u64
        && sum.terms.len() <= MOST_TERMS
        && sum.terms.iter().all(|it| it.1.unsigned_abs() <= LARGEST_COEFFICIENT)
}
