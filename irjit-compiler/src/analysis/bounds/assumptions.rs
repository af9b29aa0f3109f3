//! What the prover learns from the conditions under which an op runs.

use super::polynomial::Polynomial;
use super::{Guard, Prover, Step, ordering};
use crate::prelude::*;

/// `known ≥ 0` wherever the check runs, provided that all of `given` are not negative.
#[derive(Clone)]
pub(super) struct Assumption {
    known: Polynomial,
    given: Vec<Polynomial>,
}

impl Prover<'_> {
    pub(super) fn assume(&mut self, condition: Value, holds: bool) -> Option<()> {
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

    pub(super) fn by_fact(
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
    pub(super) fn with_facts(
        &self,
        facts: Vec<Assumption>,
        prove: impl FnOnce(&mut Self) -> Option<Guard>,
    ) -> Option<Guard> {
        let mut other = Prover { facts, fuel: self.fuel.clone(), ..*self };
        let guard = prove(&mut other);
        self.fuel.set(other.fuel.get());
        guard
    }
}
