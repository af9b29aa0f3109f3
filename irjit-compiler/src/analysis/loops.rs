//! What kind of loop an op is.

use crate::prelude::*;

pub(crate) fn is_loop(op: &Operation) -> bool {
    op.is(Scf::For) || op.is(Scf::While)
}

/// Whether a loop must keep the form that it has, in later passes and in LLVM.
pub(crate) fn is_final(op: &Operation) -> bool {
    op.facts.has(Fact::Cold) || op.facts.has(Fact::Scheduled)
}

/// Whether `op` is, or lies in, a loop that seldom runs.
pub(crate) fn is_cold(module: &Module, op: Op) -> bool {
    module.ancestors(op).any(|it| module[it].facts.has(Fact::Cold))
}
