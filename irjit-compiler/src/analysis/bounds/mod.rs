//! When a check is sure to pass: always, or under a guard that can be tested before its loop.
//!
//! A comparison becomes goals of the form `polynomial ≥ 0` over the exact signed values of
//! integers. The prover takes the variable that was defined last, and replaces it by a bound that
//! can only make the polynomial smaller: a loop's limit, one side of a `min`, the sum that defines
//! it. Wrapping is handled by further goals. It ends when only values from before the loop are left.

mod guard;
mod polynomial;
pub(crate) mod range;

pub(crate) use guard::Guard;

use crate::analysis::loops::is_loop;
use crate::prelude::*;
use guard::quotient_of_loop;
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
        let is_one_loop =
            is_loop(&module[scope]) && !module.walk(scope).skip(1).any(|it| is_loop(&module[it]));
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

/// `known ≥ 0` wherever the check runs, provided that all of `given` are not negative.
#[derive(Clone)]
struct Assumption {
    known: Polynomial,
    given: Vec<Polynomial>,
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

    fn assume(&mut self, condition: Value, holds: bool) -> Option<()> {
        self.spend()?;
        let (kind, op) = self.arith(condition)?;
        let arith::Binary { lhs, rhs } = arith::Binary::cast(self.module, op)?;
        if kind == if holds { Arith::AndI } else { Arith::OrI } {
            self.assume(lhs, holds);
            return self.assume(rhs, holds);
        }
        let predicate = arith::CmpI::cast(self.module, op)?.predicate;
        if predicate == if holds { IntPredicate::Eq } else { IntPredicate::Ne } {
            self.learn(self.difference(lhs, rhs, 0)?, Vec::new());
            return self.learn(self.difference(rhs, lhs, 0)?, Vec::new());
        }
        // A value that is not its own bound, as in `x != 0`, is past it.
        if let IntPredicate::Eq | IntPredicate::Ne = predicate {
            for (smaller, larger) in [(lhs, rhs), (rhs, lhs)] {
                let [is_past, is_within] = [1, 0].map(|gap| self.difference(smaller, larger, gap));
                self.learn(is_past?, vec![is_within?]);
            }
            return Some(());
        }
        let (mut smaller, mut larger, mut gap, unsigned) = ordering(predicate, lhs, rhs)?;
        if !holds {
            (smaller, larger, gap) = (larger, smaller, 1 - gap);
        }
        let given = Vec::from_iter(self.poly(larger).filter(|_| unsigned));
        if unsigned {
            self.learn(self.poly(smaller)?, given.clone());
        }
        self.learn(self.difference(smaller, larger, gap)?, given)
    }

    /// Records a fact as it is, and again for each sum in it that can be spelled out.
    fn learn(&mut self, mut known: Polynomial, mut given: Vec<Polynomial>) -> Option<()> {
        for _ in 0..8 {
            self.facts.push(Assumption { known: known.clone(), given: given.clone() });
            let (_, variable) = self.last_variable(&known, usize::MAX)?;
            let ((factor, rest), sum) = (known.split(variable)?, self.unwrapped(variable)?);
            given.push(self.room(variable, &sum, factor.as_constant()? < 0)?);
            known = rest.plus_product(&factor, &sum)?;
        }
        Some(())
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

    fn by_fact(
        &self,
        goal: &Polynomial,
        variable: Value,
        step: &Step,
        fact: &Assumption,
    ) -> Option<Guard> {
        self.last_variable(&fact.known, usize::MAX).filter(|&(_, last)| last == variable)?;
        let theirs = fact.known.split(variable)?.0.as_constant()?;
        let scale = step.factor.divided_by(theirs).filter(|_| (theirs > 0) == step.wants_lower)?;
        let rest = self.side_goal(step, &goal.plus_product(&scale.affine(-1, 0)?, &fact.known)?)?;
        // Without the facts, lest one be used to prove what it rests on.
        self.with_facts(Vec::new(), |bare| {
            let prove = |all: Guard, it| Some(all.and(bare.goal(it, usize::MAX, step.outright)?));
            fact.given.iter().try_fold(rest, prove)
        })
    }

    /// Lets a prover that knows other `facts` work, on this one's fuel.
    fn with_facts(
        &self,
        facts: Vec<Assumption>,
        prove: impl FnOnce(&mut Self) -> Option<Guard>,
    ) -> Option<Guard> {
        let mut other = Prover { facts, fuel: self.fuel.clone(), ..*self };
        let guard = prove(&mut other);
        self.fuel.set(other.fuel.get());
        guard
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

    /// What `value` is if its op does not wrap.
    fn unwrapped(&self, value: Value) -> Option<Polynomial> {
        let (kind, op) = self.arith(value)?;
        if let Arith::ExtSI | Arith::TruncI | Arith::IndexCast = kind {
            return self.poly(arith::Cast::of(self.module, op).input);
        }
        self.formula(kind, op)
    }

    /// A polynomial that equals the result of a sum or a product, modulo its width.
    fn formula(&self, kind: Arith, op: &Operation) -> Option<Polynomial> {
        let expand = |value| {
            let is_wanted = self.expansion == Expansion::Whole && self.order.contains(value);
            let (kind, op) = self.arith(value).filter(|_| is_wanted)?;
            self.spend()?;
            self.formula(kind, op)
        };
        let operand = |value| expand(value).or_else(|| self.poly(value));
        let arith::Binary { lhs, rhs } = arith::Binary::cast(self.module, op)?;
        match kind {
            Arith::AddI => operand(lhs)?.plus(1, &operand(rhs)?),
            Arith::SubI => operand(lhs)?.plus(-1, &operand(rhs)?),
            Arith::MulI => Polynomial::default().plus_product(&operand(lhs)?, &operand(rhs)?),
            Arith::ShLI => operand(lhs)?.affine(1 << self.shift(op)?, 0),
            _ => None,
        }
    }

    fn shift(&self, op: &Operation) -> Option<i64> {
        let width = self.module.ty(op.result()).width()?;
        let by = self.module.constant_int(arith::Binary::of(self.module, op).rhs);
        by.filter(|by| (0..i64::from(width) - 1).contains(by))
    }

    /// What must not be negative for `sum` to be a lower or an upper bound of its wrapped `value`.
    fn room(&self, value: Value, sum: &Polynomial, as_lower: bool) -> Option<Polynomial> {
        let [least, most] = range::of_type(self.module.ty(value))?;
        if as_lower { sum.affine(-1, most) } else { sum.affine(1, -least) }
    }

    fn by_definition(&self, variable: Value, step: &Step) -> Option<Guard> {
        if let Def::Argument(block) = self.module[variable].def {
            return self.by_loop(variable, block, step);
        }
        if let Some(sum) = self.unwrapped(variable) {
            let main = self.replacing(step, &sum)?;
            return Some(
                main.and(self.side_goal(step, &self.room(variable, &sum, step.wants_lower)?)?),
            );
        }
        let (kind, op) = self.arith(variable)?;
        let with = |value| self.replacing(step, &self.poly(value)?);
        let at_least =
            |value, least: i128| self.side_goal(step, &self.poly(value)?.affine(1, -least)?);
        if let Some(select) = arith::Select::cast(self.module, op) {
            let is_flag = !self.order.contains(select.condition) && !step.outright;
            let side = |value, is_taken: bool| {
                let guard = self.with_facts(self.facts.clone(), |prover| {
                    prover.assume(select.condition, is_taken);
                    prover.replacing(step, &prover.poly(value)?)
                })?;
                Guard::either(Some(guard), || {
                    is_flag.then_some(Guard::Is(select.condition, !is_taken))
                })
            };
            return Some(side(select.if_true, true)?.and(side(select.if_false, false)?));
        }
        if let Arith::ExtUI | Arith::IndexCastUI = kind {
            let input = arith::Cast::of(self.module, op).input;
            let widens = self.module.ty(input).width() <= self.module.ty(variable).width();
            return Some(with(input).filter(|_| widens)?.and(at_least(input, 0)?));
        }
        let arith::Binary { lhs, rhs } = arith::Binary::cast(self.module, op)?;
        let below_divisor = || self.replacing(step, &self.poly(rhs)?.affine(1, -1)?);
        let from_zero = || self.replacing(step, &Polynomial::default());
        match (kind, step.wants_lower) {
            (Arith::MinSI, false) | (Arith::MaxSI, true) => Guard::either(with(lhs), || with(rhs)),
            (Arith::MinSI | Arith::MaxSI, _) => Some(with(lhs)?.and(with(rhs)?)),

            (Arith::RemUI, lower) => {
                Some(if lower { from_zero() } else { below_divisor() }?.and(at_least(rhs, 1)?))
            }
            (Arith::RemSI, false) => Some(below_divisor()?.and(at_least(rhs, 1)?)),
            (Arith::RemSI, true) => Some(from_zero()?.and(at_least(lhs, 0)?)),
            (Arith::MinUI, lower) => {
                let divisor = self.poly(self.modulus(lhs, rhs)?)?.affine(1, -1)?;
                let main = if lower { from_zero() } else { self.replacing(step, &divisor) };
                Some(main?.and(self.side_goal(step, &divisor)?))
            }

            (Arith::FloorDivSI | Arith::ShRSI | Arith::CeilDivSI, _) => {
                self.by_quotient(kind, op, step)
            }
            (Arith::DivSI | Arith::DivUI | Arith::ShRUI | Arith::CeilDivUI, _) => {
                Some(self.by_quotient(kind, op, step)?.and(at_least(lhs, 0)?))
            }
            _ => None,
        }
    }

    /// The `n` of `minui(r, r + n)` where `r` is a signed remainder by `n`: an affine `mod`.
    fn modulus(&self, remainder: Value, corrected: Value) -> Option<Value> {
        let module = self.module;
        let divisor = arith::Binary::of(module, module.defined_by(remainder, Arith::RemSI)?).rhs;
        let sum = arith::Binary::of(module, module.defined_by(corrected, Arith::AddI)?);
        (sum.lhs == remainder && sum.rhs == divisor).then_some(divisor)
    }

    /// `d · quotient` is within `d - 1` of the dividend, so scale the goal by `d`.
    fn by_quotient(&self, kind: Arith, op: &Operation, step: &Step) -> Option<Guard> {
        let arith::Binary { lhs: dividend, rhs } = arith::Binary::of(self.module, op);
        let divisor: i64 = match kind {
            Arith::ShRSI | Arith::ShRUI => 1 << self.shift(op)?,
            _ => self.module.constant_int(rhs).filter(|&it| it > 0)?,
        };
        let divisor = i128::from(divisor);
        let slack = match (matches!(kind, Arith::CeilDivSI | Arith::CeilDivUI), step.wants_lower) {
            (false, true) => 1 - divisor,
            (true, false) => divisor - 1,
            _ => 0,
        };
        let multiple = self.poly(dividend)?.affine(1, slack)?;
        let scaled =
            step.rest.affine(divisor, divisor - 1)?.plus_product(&step.factor, &multiple)?;
        let guard = self.side_goal(step, &scaled);
        // That is exact for a factor of one. Another would multiply what the division drops.
        if matches!(step.factor.as_constant(), Some(-1 | 1)) {
            return guard;
        }
        Guard::either(guard, || match step.wants_lower {
            true => self.by_first_value(op.result(), divisor, step),
            false => self.by_last_value(op.result(), step),
        })
    }

    fn by_first_value(&self, quotient: Value, divisor: i128, step: &Step) -> Option<Guard> {
        let lower = quotient_of_loop(self.module, quotient)?.lower;
        let first = self.module.constant_int(lower).filter(|&it| it >= 0)?;
        self.replacing(step, &Polynomial::constant(i128::from(first) / divisor))
    }

    /// Leaves `quotient` in the goal, for the guard to compute at the end of its loop.
    fn by_last_value(&self, quotient: Value, step: &Step) -> Option<Guard> {
        let counting = quotient_of_loop(self.module, quotient)?;
        let has_last_value = self.order.contains(counting.induction_var)
            && !counting.range().iter().any(|&it| self.order.contains(it));
        self.replacing(step, &self.poly(quotient).filter(|_| has_last_value)?)
    }

    fn by_loop(&self, induction_var: Value, body: Block, step: &Step) -> Option<Guard> {
        let for_op = scf::For::cast(self.module, self.module.owner(body)?)?;
        if for_op.is_unsigned || for_op.induction_var != induction_var {
            return None;
        }
        let range @ [lower, upper, stride] = for_op.range();
        if step.wants_lower {
            return self.replacing(step, &self.poly(lower)?);
        }
        let last = match range.map(|it| self.module.constant_int(it).map(i128::from)) {
            [Some(lower), Some(upper), Some(stride @ 1..)] => {
                Polynomial::constant(upper - 1 - (upper - 1 - lower).rem_euclid(stride))
            }
            [_, _, Some(1)] => self.poly(upper)?.affine(1, -1)?,
            _ if [lower, upper, stride].iter().any(|&it| self.order.contains(it)) => {
                self.poly(upper)?.affine(1, -1)?
            }
            _ => {
                let plain = self.replacing(step, &self.poly(upper)?.affine(1, -1)?);
                return plain
                    .filter(|it| *it == Guard::ALWAYS)
                    .or_else(|| self.replacing(step, &self.poly(induction_var)?));
            }
        };
        self.replacing(step, &last)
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
