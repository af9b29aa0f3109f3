//! How much of LLVM each function needs. Most of a compile is spent there, and a function that irjit
//! has scheduled gains nothing from LLVM's own loop optimisers.

use crate::analysis::loops::{is_final, is_loop};
use crate::analysis::values::computes_numbers;
use crate::prelude::*;

/// From this many calls on, a function without loops spends its time in them.
const MANY_CALLS: usize = 16;

/// LLVM's search for vectors in straight code takes longer than all else from this many accesses on.
const MANY_ACCESSES: usize = 192;

/// From this many ops on, a function may have thousands of values live at once.
pub(super) const LONG_CALLER: usize = 1000;

/// Unpacking more arguments than this is one block so long that optimising it can take longer than
/// the rest of a model.
const MANY_ARGUMENTS: usize = 32;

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

/// Whether `function` is so long a list of calls that only the fast register allocator takes it in
/// linear time. LLVM chooses that for a whole unit, and not for a function.
pub(super) fn is_long_caller(ir: &Module, function: Op) -> bool {
    let count = |test: &dyn Fn(Op) -> bool| ir.walk(function).filter(|&op| test(op)).count();
    ir.walk(function).nth(LONG_CALLER).is_some()
        && Effort::of(ir, function) != Effort::Full
        && count(&|op| is_loop(&ir[op])) == 0
        && count(&|op| computes_numbers(ir, op)) <= count(&|op| ir[op].is(Func::Call))
}

/// Whether the code that unpacks the arguments of a function of this type is best not optimised.
pub(super) fn has_many_arguments(ty: &FunctionType) -> bool {
    ty.inputs.len() > MANY_ARGUMENTS
        && ty.inputs.iter().chain(&ty.results).all(|it| it.is_memref() || it.is_int_or_index())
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
