//! The bounds that a variable has by the op or the loop that defines it.

use super::guard::quotient_of_loop;
use super::polynomial::Polynomial;
use super::{Expansion, Guard, Prover, Step, range};
use crate::prelude::*;

impl Prover<'_> {
    pub(super) fn by_definition(&self, variable: Value, step: &Step) -> Option<Guard> {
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

    /// What `value` is if its op does not wrap.
    pub(super) fn unwrapped(&self, value: Value) -> Option<Polynomial> {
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
    pub(super) fn room(
        &self,
        value: Value,
        sum: &Polynomial,
        as_lower: bool,
    ) -> Option<Polynomial> {
        let [least, most] = range::of_type(self.module.ty(value))?;
        if as_lower { sum.affine(-1, most) } else { sum.affine(1, -least) }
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
