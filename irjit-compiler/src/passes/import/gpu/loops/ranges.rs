//! Conditions and loops on a thread's id become the bounds of the loop over threads, so that
//! neighbouring threads reach neighbouring memory with no branch between them.

use super::divergence::inputs;
use super::phases::{Home, Threads, is_storable};
use crate::analysis::effects::is_speculatable;
use crate::analysis::linear::Linear;
use crate::prelude::*;

/// No id comes near this, so a bound may be cut down to it, and then sums cannot wrap.
const FAR: i64 = 1 << 62;
/// How deeply an expression is searched.
const DEEPEST: usize = 8;

/// A value that is not negative, and has not wrapped.
struct Bounded {
    most: i64,
    /// The axis whose thread id it holds, once. All else in it is the same for every thread.
    axis: Option<usize>,
}

/// What a condition says of the threads that pass it.
struct Guard {
    range: [[Value; 2]; 3],
    /// Its parts that are the same for all threads.
    shared: Vec<Value>,
    /// Whether it has any other part.
    has_more: bool,
}

impl Threads<'_> {
    /// Takes `op` apart, if it is a guard, a loop in which threads take turns, or the cast of an id.
    pub(super) fn narrowed(&mut self, b: &mut Builder, op: Op) -> Option<()> {
        match b[op].kind {
            OpKind::Arith(Arith::IndexCast | Arith::IndexCastUI) => self.widened(b, op),
            _ if self.mask.is_some() => None,
            OpKind::Scf(Scf::If) => self.guarded(b, op),
            OpKind::Scf(Scf::For) => self.strided(b, op),
            _ => None,
        }
    }

    /// A narrow `base + id` that becomes an `index` is computed as one, which shows its stride.
    fn widened(&mut self, b: &mut Builder, id: Op) -> Option<()> {
        let (source, result) = (arith::Cast::of(b, id).input, b[id].result());
        let (axis, base) = (*b.ty(result) == Type::Index).then(|| self.split(b, source))??;
        let id = self.shape.ids[axis];
        let sum = self.each(b, |b| b.add(base, id));
        self.replaced.insert(result, sum);
        Some(())
    }

    /// `if base + id < bound { … }`
    fn guarded(&mut self, b: &mut Builder, id: Op) -> Option<()> {
        let op = b[id].clone();
        let otherwise = b.blocks(id).skip(1).flat_map(|block| b[block].ops.iter().rev().skip(1));
        let is_guard = otherwise.into_iter().all(|&it| is_speculatable(b, &b[it]))
            && !op.results.iter().any(|&it| self.divergence.is_used(it));
        (is_guard && (self.meet_here || self.is_idle()) && self.can_flush(b)).then_some(())?;
        let mut guard = Guard { range: self.range, shared: Vec::new(), has_more: false };
        self.assume(b, scf::If::of(b, id).condition, true, &mut guard, DEEPEST);
        (guard.range != self.range || !guard.shared.is_empty()).then_some(())?;
        self.flush(b);
        self.within(b, guard.range, guard.shared, &mut |this, b| match guard.has_more {
            true => this.defer(b, id, &[Home::Lost]),
            false => _ = this.block(b, b.body(id)),
        });
        Some(())
    }

    /// Runs `fill` for the threads in `range`, if there are any and all of `conditions` hold.
    fn within(
        &mut self,
        b: &mut Builder,
        range: [[Value; 2]; 3],
        mut conditions: Vec<Value>,
        fill: &mut dyn FnMut(&mut Self, &mut Builder),
    ) {
        let narrower = range.iter().zip(&self.range).filter(|(new, old)| new != old);
        conditions
            .extend(narrower.map(|(&[lower, upper], _)| b.cmp(IntPredicate::Slt, lower, upper)));
        let outer = (self.range, self.meet_here);
        (self.range, self.meet_here) = (range, false);
        let any = b.all(&conditions);
        b.if_then(any, |b| {
            fill(self, b);
            self.flush(b);
        });
        (self.range, self.meet_here) = outer;
    }

    /// Adds to `guard` that `condition` is `holds`.
    fn assume(
        &self,
        b: &mut Builder,
        condition: Value,
        holds: bool,
        guard: &mut Guard,
        depth: usize,
    ) {
        let op = match self.homes.get(&condition) {
            None => return guard.shared.push(if holds { condition } else { b.not(condition) }),
            Some(&Home::Computed(op, _)) if depth > 0 => b[op].clone(),
            _ => return guard.has_more = true,
        };
        match (op.kind, holds) {
            (OpKind::Arith(Arith::AndI), true) | (OpKind::Arith(Arith::OrI), false) => {
                op.operands.iter().for_each(|&part| self.assume(b, part, holds, guard, depth - 1));
            }
            (OpKind::Arith(Arith::XOrI), _)
                if b.constant_int(arith::Binary::of(b, &op).rhs) == Some(-1) =>
            {
                self.assume(b, arith::Binary::of(b, &op).lhs, !holds, guard, depth - 1);
            }
            _ => guard.has_more |= self.compared(b, &op, holds, &mut guard.range).is_none(),
        }
    }

    fn compared(
        &self,
        b: &mut Builder,
        op: &Operation,
        holds: bool,
        range: &mut [[Value; 2]; 3],
    ) -> Option<()> {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let arith::CmpI { predicate, lhs: mut value, rhs: mut bound } = arith::CmpI::cast(b, op)?;
        let [mut less, equal, mut greater] = [
            matches!(predicate, Slt | Ult | Sle | Ule | Ne),
            matches!(predicate, Sle | Ule | Sge | Uge | Eq),
            matches!(predicate, Sgt | Ugt | Sge | Uge | Ne),
        ]
        .map(|passes| passes == holds);

        if self.homes.contains_key(&bound) {
            (value, bound, less, greater) = (bound, value, greater, less);
        }
        (!self.homes.contains_key(&bound) && (!less || !greater)).then_some(())?;
        let (axis, base) = self.split(b, value)?;

        let signed = !matches!(predicate, Ult | Ule | Ugt | Uge);
        let mut bound = b.resize_int(bound, &Type::Index, signed);
        if signed {
            bound = b.binary_imm(Arith::MaxSI, bound, -1);
        }
        let bound = b.binary_imm(if signed { Arith::MinSI } else { Arith::MinUI }, bound, FAR);
        let at = b.sub(bound, base);
        let after = b.binary_imm(Arith::AddI, at, 1);
        let [lower, upper] = &mut range[axis];
        if !less {
            *lower = b.max(*lower, if equal { at } else { after });
        }
        if !greater {
            *upper = b.min(*upper, if equal { after } else { at });
        }
        Some(())
    }

    /// The axis and the base of a value that is `base + id`.
    fn split(&self, b: &mut Builder, value: Value) -> Option<(usize, Value)> {
        let axis = self.bounded(b, value, DEEPEST)?.axis?;
        let mut values = ValueMap::from_iter([(self.shape.ids[axis], b.index(0))]);
        let base = self.evaluate(b, value, &mut values);
        Some((axis, b.resize_int(base, &Type::Index, true)))
    }

    fn evaluate(&self, b: &mut Builder, value: Value, values: &mut ValueMap) -> Value {
        let Some(&Home::Computed(op, _)) = self.homes.get(&value) else {
            return *values.get(&value).unwrap_or(&value);
        };
        let op = b[op].clone();
        let operands =
            Values::from_iter(op.operands.iter().map(|&it| self.evaluate(b, it, values)));
        b.value(NewOp::new(op.kind).operands(&operands).result(b.ty(value).clone()))
    }

    fn bounded(&self, module: &Module, value: Value, depth: usize) -> Option<Bounded> {
        let axis = self.shape.ids.iter().position(|&id| id == value);
        let known = module.constant_int(value).or_else(|| self.most.get(&value).copied());
        let found = match known {
            Some(most) => Bounded { most, axis },
            None => {
                let op = &module[module.defining_op(value)?];
                let is_at_hand = matches!(self.homes.get(&value), None | Some(Home::Computed(..)));
                let operand = |value| self.bounded(module, value, depth.checked_sub(1)?);
                let OpKind::Arith(kind) = op.kind else { return None };
                match kind {
                    _ if !is_at_hand => return None,
                    Arith::IndexCast | Arith::IndexCastUI | Arith::ExtSI | Arith::ExtUI => {
                        operand(arith::Cast::of(module, op).input)?
                    }
                    Arith::AddI | Arith::MulI => {
                        let arith::Binary { lhs, rhs } = arith::Binary::of(module, op);
                        operand(lhs)?.combine(kind, operand(rhs)?)?
                    }
                    _ => return None,
                }
            }
        };
        let bits = module.ty(value).width().filter(|bits| (2..=64).contains(bits))?;
        (0..(1 << (bits.min(62) - 1))).contains(&found.most).then_some(found)
    }

    /// `for i = base + id to upper step step { … }`: in each round, neighbours take neighbouring `i`.
    fn strided(&mut self, b: &mut Builder, id: Op) -> Option<()> {
        let op = b[id].clone();
        let scf::For { lower, upper, step, inits, is_unsigned, body, induction_var, carried } =
            scf::For::of(b, id);
        let has_room = |&it: &Value| self.shape.capacity.is_some() && is_storable(b.ty(it));
        let suits = *b.ty(lower) == Type::Index
            && !is_unsigned
            && !self.homes.contains_key(&upper)
            && !self.homes.contains_key(&step)
            && b.constant_int(step) != Some(1)
            && op.results.iter().all(has_room)
            && self.can_flush(b);
        let (_, base) = suits.then(|| self.split(b, lower))?.filter(|&(axis, _)| axis == 0)?;
        let (thread, mut range) = (self.shape.ids[0], self.range);
        let [first, end] = range[0];

        let own_inputs = inputs(b, id).into_iter().filter(|it| self.homes.contains_key(it)).count();
        let starts_at_zero =
            [base, first].iter().all(|&it| Linear::of(b, it).as_constant() == Some(0));
        if own_inputs == 1 && op.results.is_empty() && starts_at_zero && is_same(b, step, end) {
            // The threads cover each `i` once, and none cares which is whose.
            self.flush(b);
            self.replaced.insert(induction_var, thread);
            range[0][1] = upper;
            let outer = (self.most.remove(&thread), self.shape.capacity.take());
            self.within(b, range, Vec::new(), &mut |this, b| _ = this.block(b, body));
            self.most.extend(outer.0.map(|most| (thread, most)));
            self.shape.capacity = outer.1;
            return Some(());
        }

        let passages = self.passages(b, &op.results, true);
        self.send(b, &passages, &inits);
        self.receive(&passages, &carried, &[]);
        self.receive(&passages, &op.results, &[]);
        b.for_op([base, upper, step], &[], |b, round, _| {
            let left = b.sub(upper, round);
            range[0][1] = b.min(end, left);
            self.within(b, range, Vec::new(), &mut |this, b| {
                let own_index = this.each(b, |b| b.add(round, thread));
                this.replaced.insert(induction_var, own_index);
                let next = this.block(b, body);
                this.send(b, &passages, &next);
            });
            Values::new()
        });
        Some(())
    }
}

impl Bounded {
    fn combine(self, kind: Arith, other: Self) -> Option<Self> {
        match (kind, self.axis, other.axis) {
            (Arith::MulI, None, None) => {
                Some(Self { most: self.most.checked_mul(other.most)?, axis: None })
            }
            (Arith::AddI, axis, None) | (Arith::AddI, None, axis) => {
                Some(Self { most: self.most + other.most, axis })
            }
            _ => None,
        }
    }
}

/// Whether two `index` values are the same sum, or the same product.
fn is_same(module: &Module, a: Value, b: Value) -> bool {
    let equal = |a, b| Linear::of(module, a) == Linear::of(module, b);
    let factors = |it| module.defined_by(it, Arith::MulI).map(|op| arith::Binary::of(module, op));
    let same_factors = |(p, q): (arith::Binary, arith::Binary)| {
        equal(p.lhs, q.lhs) && equal(p.rhs, q.rhs) || equal(p.lhs, q.rhs) && equal(p.rhs, q.lhs)
    };
    equal(a, b) || factors(a).zip(factors(b)).is_some_and(same_factors)
}
