//! When a check is sure to pass: always, or under a guard that can be tested before its loop.
//!
//! A comparison becomes goals of the form `polynomial ≥ 0` over the exact signed values of
//! integers. The prover takes the variable that was defined last, and replaces it by a bound that
//! can only make the polynomial smaller: a loop's limit, one side of a `min`, the sum that defines
//! it. Wrapping is handled by further goals. It ends when only values from before the loop are left.

mod assumptions;
mod definitions;
mod guard;
mod polynomial;
pub(crate) mod range;

pub(crate) use guard::Guard;

use crate::analysis::loops::{is_innermost, is_loop};
use crate::prelude::*;
use assumptions::Assumption;
use polynomial::Polynomial;

/// Steps that one check may take.
const FUEL: u32 = 800;
/// The largest constant bound that a guard may rest on, that of a byte. Memory is seldom as large
/// as a wider type's range, and a guard that seldom holds would keep its loop on the slow path.
const USEFUL_BOUND: i128 = 255;

/// The order in which a function or a loop defines its values.
pub(crate) struct Order {
    scope: Op,
    /// Whether the scope is a loop with none inside it.
    is_one_loop: bool,
    positions: FxHashMap<Value, usize>,
}

impl Order {
    pub fn of(module: &Module, scope: Op) -> Self {
        let is_one_loop = is_loop(&module[scope]) && is_innermost(module, scope);
        let mut order = Self { scope, is_one_loop, positions: FxHashMap::default() };
        order.visit(module, scope);
        order
    }

    fn visit(&mut self, module: &Module, op: Op) {
        for block in module.blocks(op) {
            self.number(&module[block].args);
            module[block].ops.iter().for_each(|&op| self.visit(module, op));
        }
        self.number(&module[op].results);
    }

    fn number(&mut self, values: &[Value]) {
        for &value in values {
            self.positions.insert(value, self.positions.len());
        }
    }

    /// Whether `value` is defined in the scope.
    pub fn contains(&self, value: Value) -> bool {
        self.positions.contains_key(&value)
    }
}

/// Under which guard a check passes each time that it runs. The guard names only values from
/// outside the scope of `order`, so for a whole function it is [`Guard::ALWAYS`] or nothing.
pub(crate) fn guard_for(module: &Module, order: &Order, check: Op) -> Option<Guard> {
    guard_at(module, order, check, irjit::Check::of(module, check).condition)
}

/// The same for any `condition`, each time that the op `place` runs.
pub(crate) fn guard_at(
    module: &Module,
    order: &Order,
    place: Op,
    condition: Value,
) -> Option<Guard> {
    let prover = Prover::at(module, order, place, Expansion::OneOp);
    let guard = match prover.condition(condition) {
        None if prover.fuel.get() == 0 => {
            Prover::at(module, order, place, Expansion::Whole).condition(condition)?
        }
        guard => guard?,
    };
    // An array that is read only if a flag is set may well be empty otherwise.
    let mut flags = branches(module, place, order.scope).filter(|it| !order.contains(it.0));
    flags.try_fold(guard, |guard, (flag, holds)| {
        Guard::either(Some(guard), || Some(Guard::Is(flag, !holds)))
    })
}

/// The condition of each `scf.if` between `place` and `scope`, and whether it holds where `place` runs.
fn branches(module: &Module, place: Op, scope: Op) -> impl Iterator<Item = (Value, bool)> {
    let pairs = module.ancestors(place).zip(module.ancestors(place).skip(1));
    pairs.take_while(move |it| it.1 != scope).filter_map(|(inner, outer)| {
        let scf::If { condition, then_block, .. } = scf::If::cast(module, outer)?;
        Some((condition, module[inner].parent == Some(then_block)))
    })
}

/// How much of a formula replaces its result in one step.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expansion {
    /// What is known of the values on the way stays of use, but each doubles the goals.
    OneOp,
    /// All its sums and products. They agree with it modulo its width, so only the whole must not wrap.
    Whole,
}

struct Prover<'a> {
    module: &'a Module,
    order: &'a Order,
    facts: Vec<Assumption>,
    fuel: std::cell::Cell<u32>,
    expansion: Expansion,
}

/// A goal, `factor · variable + rest ≥ 0`, in which the sign of `factor` is known.
struct Step {
    factor: Polynomial,
    rest: Polynomial,
    /// Whether `factor` is not negative, so that a lower bound may replace the variable.
    wants_lower: bool,
    /// The variable's place in the order.
    position: usize,
    /// Whether the goal must follow without any test at run time.
    outright: bool,
}

impl<'a> Prover<'a> {
    /// One that knows the conditions under which `place` runs.
    fn at(module: &'a Module, order: &'a Order, place: Op, expansion: Expansion) -> Self {
        let mut prover = Self { module, order, facts: Vec::new(), fuel: FUEL.into(), expansion };
        for (condition, holds) in branches(module, place, module.root) {
            prover.assume(condition, holds);
        }
        prover
    }

    fn poly(&self, value: Value) -> Option<Polynomial> {
        range::of_type(self.module.ty(value)).map(|_| Polynomial::of(self.module, value))
    }

    fn arith(&self, value: Value) -> Option<(Arith, &Operation)> {
        let op = &self.module[self.module.defining_op(value)?];
        if let OpKind::Arith(kind) = op.kind { Some((kind, op)) } else { None }
    }

    fn spend(&self) -> Option<()> {
        self.fuel.get().checked_sub(1).map(|left| self.fuel.set(left))
    }

    /// `larger - smaller - gap`
    fn difference(&self, smaller: Value, larger: Value, gap: i128) -> Option<Polynomial> {
        self.poly(larger)?.plus(-1, &self.poly(smaller)?)?.affine(1, -gap)
    }

    fn condition(&self, value: Value) -> Option<Guard> {
        self.spend()?;
        if let Some(constant) = self.module.constant(value).and_then(Attr::as_bool) {
            return constant.then_some(Guard::ALWAYS);
        }
        if !self.order.contains(value) {
            return Some(Guard::Is(value, true));
        }
        let (kind, op) = self.arith(value)?;
        let arith::Binary { lhs, rhs } = arith::Binary::cast(self.module, op)?;
        let below = |smaller, larger, gap| {
            self.goal(&self.difference(smaller, larger, gap)?, usize::MAX, false)
        };
        match (kind, arith::CmpI::cast(self.module, op).map(|it| it.predicate)) {
            (Arith::AndI, _) => Some(self.condition(lhs)?.and(self.condition(rhs)?)),
            (Arith::OrI, _) => Guard::either(self.condition(lhs), || self.condition(rhs)),
            (Arith::CmpI, Some(IntPredicate::Eq)) => {
                Some(below(lhs, rhs, 0)?.and(below(rhs, lhs, 0)?))
            }
            (Arith::CmpI, Some(IntPredicate::Ne)) => {
                Guard::either(below(rhs, lhs, 1), || below(lhs, rhs, 1))
            }
            (Arith::CmpI, Some(predicate)) => {
                let (smaller, larger, gap, unsigned) = ordering(predicate, lhs, rhs)?;
                let sign = if unsigned {
                    self.goal(&self.poly(smaller)?, usize::MAX, false)?
                } else {
                    Guard::ALWAYS
                };
                Some(sign.and(below(smaller, larger, gap)?))
            }
            _ => None,
        }
    }

    fn last_variable(&self, polynomial: &Polynomial, before: usize) -> Option<(usize, Value)> {
        let placed =
            polynomial.variables().filter_map(|it| Some((*self.order.positions.get(&it)?, it)));
        placed.filter(|&(position, _)| position < before).max()
    }

    /// When `goal ≥ 0`. Variables from position `before` on are induction variables, or quotients
    /// of those, that stand for their last value.
    fn goal(&self, goal: &Polynomial, before: usize, outright: bool) -> Option<Guard> {
        self.spend()?;
        if range::least_of(self.module, goal).is_some_and(|least| least >= 0) {
            return Some(Guard::ALWAYS);
        }
        let Some((position, variable)) = self.last_variable(goal, before) else {
            return Guard::not_negative(goal.clone())
                .filter(|_| !outright && goal.as_constant().is_none());
        };
        let (factor, rest) = goal.split(variable)?;
        let likely = factor.terms().last()?.1 > 0;
        // A stride that comes from the caller may be negative. With more loops, the cases would multiply.
        let has_either_sign = self.order.is_one_loop && !outright && factor.as_constant().is_none();
        let step = |wants_lower| Step {
            factor: factor.clone(),
            rest: rest.clone(),
            wants_lower,
            position,
            outright,
        };
        let guard = self.eliminate(goal, variable, step(likely))?;
        Guard::either(Some(guard), || {
            has_either_sign.then(|| self.eliminate(goal, variable, step(!likely)))?
        })
    }

    /// When `goal ≥ 0`, and the factor of `variable` has the sign that `step` takes it to have.
    fn eliminate(&self, goal: &Polynomial, variable: Value, step: Step) -> Option<Guard> {
        let sign =
            self.side_goal(&step, &step.factor.affine(if step.wants_lower { 1 } else { -1 }, 0)?)?;
        let (mut guard, ty) = (self.by_definition(variable, &step), self.module.ty(variable));
        // The top bits of a hash have their range even where its definition wraps.
        if guard.is_none() || range::of_value(self.module, variable) != range::of_type(ty) {
            guard = Guard::either(guard, || self.by_range(variable, &step));
        }
        for fact in &self.facts {
            guard = Guard::either(guard, || self.by_fact(goal, variable, &step, fact));
        }
        Some(sign.and(guard?))
    }

    fn by_range(&self, variable: Value, step: &Step) -> Option<Guard> {
        let bound = range::of_value(self.module, variable)?[usize::from(!step.wants_lower)];
        let goal = step.rest.plus(bound, &step.factor)?;
        self.goal(&goal, step.position, step.outright || bound.abs() > USEFUL_BOUND)
    }

    /// The goal with `bound` in place of the variable.
    fn replacing(&self, step: &Step, bound: &Polynomial) -> Option<Guard> {
        self.goal(&step.rest.plus_product(&step.factor, bound)?, step.position, step.outright)
    }

    fn side_goal(&self, step: &Step, goal: &Polynomial) -> Option<Guard> {
        self.goal(goal, step.position, step.outright)
    }
}

/// A comparison as `(smaller, larger, least difference, whether it is unsigned)`.
fn ordering(predicate: IntPredicate, lhs: Value, rhs: Value) -> Option<(Value, Value, i128, bool)> {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let unsigned = matches!(predicate, Ult | Ule | Ugt | Uge);
    match predicate {
        Slt | Ult => Some((lhs, rhs, 1, unsigned)),
        Sle | Ule => Some((lhs, rhs, 0, unsigned)),
        Sgt | Ugt => Some((rhs, lhs, 1, unsigned)),
        Sge | Uge => Some((rhs, lhs, 0, unsigned)),
        Eq | Ne => None,
    }
}

#[cfg(test)]
mod tests;
