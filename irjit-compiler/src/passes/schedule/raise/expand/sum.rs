//! One of the values that the loops over the terms carry.

use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::roots::may_alias;
use crate::analysis::values::is_storable;
use crate::passes::schedule::raise::needs_no_check;
use crate::passes::schedule::raise::statement::{Accumulator, Statement, leaves};
use crate::prelude::*;

pub(super) struct Sum<'a> {
    pub statement: Statement<'a>,
    /// Its first value, and the loads that this is computed from.
    pub start: Value,
    pub start_inputs: Vec<&'a Access>,
}

impl<'a> Sum<'a> {
    /// The value at `position` among those that the `terms` carry, if it depends on no other, and on
    /// nothing that the nest writes.
    pub fn of(
        module: &Module,
        accesses: &'a Accesses,
        [kept, terms]: [&[Loop]; 2],
        position: usize,
    ) -> Option<Self> {
        let innermost = scf::For::of(module, terms.last()?.op);
        let (after, accumulator) =
            (innermost.yielded(module)[position], Accumulator::Carried { depth: kept.len() });
        let statement =
            Statement::new(module, accesses, [kept, terms].concat(), accumulator, after)?;
        let start = terms[0].inits(module)[position];
        let load = |value| accesses.of_op(module.defining_op(value)?);
        let start_inputs =
            leaves(module, kept[0], start).into_iter().map(load).collect::<Option<_>>()?;
        let sum = Self { statement, start, start_inputs };
        let is_fixed = |input: &Access| {
            !accesses.list.iter().any(|it| it.writes && may_alias(module, it.memref, input.memref))
        };
        let is_bounded =
            |it: &Loop| sum.statement.inputs.iter().any(|input| input.uses(it.induction_var));
        (sum.statement.before == innermost.carried[position]
            && is_storable(module.ty(after))
            && terms.iter().all(is_bounded)
            && sum.inputs().all(|it| needs_no_check(module, accesses, it))
            && sum.inputs().all(|it| is_fixed(it) && sum.statement.is_strided(module, it)))
        .then_some(sum)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &'a Access> {
        self.statement.inputs.iter().chain(&self.start_inputs).copied()
    }

    /// Whether an input that changes from term to term serves all iterations of `shared`, and moves
    /// with `own`, if there is one.
    pub fn shares(&self, terms: &[Loop], shared: Loop, own: Option<Loop>) -> bool {
        self.statement.inputs.iter().any(|input| {
            terms.iter().any(|it| input.uses(it.induction_var))
                && !input.uses(shared.induction_var)
                && own.is_none_or(|it| input.uses(it.induction_var))
        })
    }
}
