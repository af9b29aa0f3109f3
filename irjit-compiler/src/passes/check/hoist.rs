//! Takes checks out of loops.
//!
//! A loop becomes two: one without the checks, which runs when a guard shows that they would all
//! pass, and a cold one that keeps them. So a legal program never fails, and an error has the values
//! and the order that it would have had.

use super::guards::{Conditions, version_loops};
use super::prove::{live_checks, remove};
use crate::prelude::*;

pub(super) fn run(module: &mut Module, context: &Context) {
    version_loops(module, &mut Checks(context));
}

struct Checks<'a>(&'a Context<'a>);

impl Conditions for Checks<'_> {
    fn within(&self, module: &Module, scope: Op) -> Vec<(Op, Values)> {
        let checks = live_checks(module, scope).into_iter();
        checks.map(|it| (it, smallvec![irjit::Check::of(module, it).condition])).collect()
    }

    fn grant(&mut self, module: &mut Module, guarded: Op, checks: FxHashSet<Op>) {
        let remark = format!("checks: {} hoisted out of this loop", checks.len());
        self.0.remark(module[guarded].span, remark);
        remove(module, &checks);
    }
}
