//! Peels from an inner loop the one iteration that overwrites an element which all of them read,
//! as when a row is updated from its own pivot. The iterations on either side are independent.

use crate::analysis::dependence::{Access, Accesses, Loop, may_meet};
use crate::analysis::linear::Linear;
use crate::analysis::loops::is_innermost;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;

const MOST_OPS: usize = 64;

pub(super) fn run(module: &mut Module, context: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let counted = open_loop(b, op).filter(|it| it.constant_step(b) == Some(1))?;
        if !b[op].results.is_empty() || b.walk(op).nth(MOST_OPS).is_some() || !is_innermost(b, op) {
            return None;
        }
        let accesses = Accesses::of(b, counted).filter(|it| !it.can_fail)?;
        let pivot =
            accesses.conflicts().find_map(|(read, write)| pivot(b, counted, read, write))?;
        context.remark(b.span, "split around the iteration that writes what all of them read");
        let pivot = b.linear(&pivot, &ValueMap::default());
        let next = b.binary_imm(Arith::AddI, pivot, 1);
        let before = [counted.lower, b.min(counted.upper, pivot)];
        let at = [b.max(counted.lower, pivot), b.min(counted.upper, next)];
        let after = [b.max(counted.lower, next), counted.upper];
        let [_, once, _] = [before, at, after].map(|range| counted.copy_over(b, range, &[]));
        b[once].facts.add(Fact::Scheduled);
        Some(Values::new())
    });
}

/// The induction variable at which `write` reaches the element that `read` always reads. If the loop runs at
/// all, that is an index in bounds, so one more cannot overflow.
fn pivot(module: &Module, counted: Loop, read: &Access, write: &Access) -> Option<Linear> {
    let (fixed, moving) = (read.indices.as_ref()?, write.indices.as_ref()?);
    let is_fixed = module[read.op].is(MemRef::Load)
        && module[read.op].parent == Some(counted.body)
        && module[read.op].operands.iter().all(|&it| counted.is_invariant(module, it));
    let dim = moving
        .iter()
        .position(|it| it.terms[..] == [(counted.induction_var, 1)] && it.constant == 0)?;
    let reads_only_there = is_fixed && read.memref == write.memref && write.lanes == 1;
    (reads_only_there && may_meet(module, read, write, &[])).then(|| fixed[dim].clone())
}
