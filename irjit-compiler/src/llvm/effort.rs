//! How much of LLVM each function needs. Most of a compile is spent there, and a function that irjit
//! has scheduled gains nothing from LLVM's own loop optimisers.

use crate::analysis::loops::{is_final, is_loop};
use crate::prelude::*;

/// From this many calls on, a function without loops spends its time in them.
const MANY_CALLS: usize = 16;

/// LLVM's search for vectors in straight code takes longer than all else from this many accesses on.
const MANY_ACCESSES: usize = 192;

/// What LLVM does for a function, at the levels that optimise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// It only calls others, so it is cleaned up and gets the fast instruction selector.
    Least,
    /// It has nothing left to vectorise or unroll, or too much straight code to search for vectors.
    Scheduled,
    Full,
}

impl Effort {
    /// The effort for the LLVM function that holds the regions of `owner`: a function or a parallel
    /// loop.
    pub fn of(ir: &Module, owner: Op) -> Self {
        let mut contents = Contents::default();
        contents.add(ir, owner);
        match contents {
            Contents { has_plain_loop: true, .. } => Self::Full,
            Contents { has_loop: true, .. } => Self::Scheduled,
            Contents { calls: MANY_CALLS.., has_vectors: false, .. } => Self::Least,
            Contents { calls: MANY_CALLS.., .. } => Self::Scheduled,
            Contents { works_on_data: false, .. } => Self::Scheduled,
            Contents { accesses: MANY_ACCESSES.., .. } => Self::Scheduled,
            _ => Self::Full,
        }
    }
}

#[derive(Default)]
struct Contents {
    has_loop: bool,
    /// Whether an innermost loop is left to LLVM.
    has_plain_loop: bool,
    has_vectors: bool,
    /// Whether it does more than to check sizes, make views and pass them on.
    works_on_data: bool,
    calls: usize,
    accesses: usize,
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
        let is_call = op.is(Func::Call) || op.is(Irjit::Parallel);
        let is_data = |&value: &Value| {
            let ty = ir.ty(value);
            !(ty.is_memref() || *ty == Type::Index || *ty == Type::int(1))
        };
        self.has_vectors |= op.operands.iter().any(|&it| ir.ty(it).is_vector());
        self.works_on_data |= !is_call && op.operands.iter().chain(&op.results).any(is_data);
        self.accesses += usize::from(op.def().effects == Effects::Memory);
        self.calls += usize::from(is_call);
        // The body of a parallel loop is a function of its own.
        let holds_loop = !op.is(Irjit::Parallel) && self.add(ir, id);
        self.has_loop |= is_loop(op);
        self.has_plain_loop |= is_loop(op) && !holds_loop && !is_final(op);
        holds_loop || is_loop(op)
    }
}
