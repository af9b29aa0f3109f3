//! What kind of loop an op is.

use crate::prelude::*;

pub(crate) fn is_loop(op: &Operation) -> bool {
    op.is(Scf::For) || op.is(Scf::While)
}

pub(crate) fn inner_loops(module: &Module, op: Op) -> impl Iterator<Item = Op> {
    module.walk(op).skip(1).filter(|&inner| is_loop(&module[inner]))
}

pub(crate) fn is_innermost(module: &Module, op: Op) -> bool {
    inner_loops(module, op).next().is_none()
}

/// Whether a loop must keep the form that it has, in later passes and in LLVM.
pub(crate) fn is_final(op: &Operation) -> bool {
    op.facts.has(Fact::Cold) || op.facts.has(Fact::Scheduled)
}

/// The `scf.for` whose induction variable `value` is.
pub(crate) fn counting_loop(module: &Module, value: Value) -> Option<scf::For> {
    let Def::Argument(block) = module[value].def else { return None };
    scf::For::cast(module, module.owner(block)?).filter(|it| it.induction_var == value)
}

/// Whether `op` is, or lies in, a loop that seldom runs.
pub(crate) fn is_cold(module: &Module, op: Op) -> bool {
    module.ancestors(op).any(|it| module[it].facts.has(Fact::Cold))
}
