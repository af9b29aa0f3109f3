//! How much of LLVM each function needs. Most of a compile is spent there, and a function that irjit
//! has scheduled gains nothing from LLVM's own loop optimisers.

use super::prelude::*;
use crate::llvm::machine::Effort;

/// From this many calls on, a function without loops spends its time in them.
const MANY_CALLS: usize = 16;

/// The effort for the LLVM function that holds the regions of `owner`: a function or a parallel loop.
fn effort_for(ir: &Module, owner: Op) -> Effort {
    let mut contents = Contents::default();
    contents.add(ir, owner);
    match contents {
        Contents { has_plain_loop: true, .. } => Effort::Full,
        Contents { has_loop: true, .. } => Effort::Scheduled,
        Contents { calls: MANY_CALLS.., has_vectors: false, .. } => Effort::Least,
        Contents { calls: MANY_CALLS.., .. } => Effort::Scheduled,
        _ => Effort::Full,
    }
}

#[derive(Default)]
struct Contents {
    has_loop: bool,
    /// Whether an innermost loop is left to LLVM.
    has_plain_loop: bool,
    has_vectors: bool,
    calls: usize,
}

impl Contents {
    /// Adds what is inside `owner`, and says whether there is a loop among that.
    fn add(&mut self, ir: &Module, owner: Op) -> bool {
        self.has_plain_loop |= ir[owner].regions.iter().any(|&it| ir[it].blocks.len() > 1);
        let mut holds_loop = false;
        for block in ir.blocks(owner) {
            self.has_vectors |= ir[block].args.iter().any(|&it| ir.ty(it).is_vector());
            for &id in &ir[block].ops {
                holds_loop |= self.add_op(ir, id);
            }
        }
        holds_loop
    }

    fn add_op(&mut self, ir: &Module, id: Op) -> bool {
        let op = &ir[id];
        self.has_vectors |= op.operands.iter().any(|&it| ir.ty(it).is_vector());
        self.calls += usize::from(op.is(Func::Call) || op.is(Irjit::Parallel));
        // The body of a parallel loop is a function of its own.
        let holds_loop = !op.is(Irjit::Parallel) && self.add(ir, id);
        let is_loop = op.is(Scf::For) || op.is(Scf::While);
        self.has_loop |= is_loop;
        self.has_plain_loop |= is_loop && !holds_loop && !is_final(op);
        holds_loop || is_loop
    }
}

/// Whether LLVM must leave a loop in the form that it has.
pub(super) fn is_final(op: &Operation) -> bool {
    op.facts.has(Fact::Cold) || op.facts.has(Fact::Scheduled)
}

impl<'c> Emitter<'c> {
    /// Gives `function` the effort for the regions of `owner`. In an object for C, parallel loops are
    /// part of their functions.
    pub(super) fn rate(&mut self, function: Function<'c>, owner: Op) {
        if self.unit.unit != crate::Unit::Library {
            self.code.set_effort(function, effort_for(self.ir, owner));
        }
    }
}
