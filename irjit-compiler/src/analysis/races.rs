//! The loads of a kernel that another thread may race with.
//!
//! A compiler may take such a load to give anything, or repeat it and get two answers: one for a
//! check and another for the access. So each is frozen, and one that decides an address or a branch
//! is also made exactly once.

use super::flow::Flow;
use crate::prelude::*;

/// What the emitter must know of a kernel's loads.
#[derive(Default)]
pub(crate) struct Races {
    /// The loads from memory that other threads may write.
    pub racing: FxHashSet<Op>,
    /// Those of them on which an address, a check or a branch depends.
    pub deciding: FxHashSet<Op>,
    /// Whether a thread's way may depend on other threads: by such a load, a shuffle or an atomic.
    pub is_steered: bool,
}

impl Races {
    /// `changing` are the arguments whose elements may change while the kernel runs.
    pub fn of(module: &Module, function: Op, changing: &[Value]) -> Self {
        let (mut flow, ops) = (Flow::of(module, function), || module.walk(function));
        let made_by = |kind: OpKind| {
            ops().filter(move |&op| module[op].kind == kind).map(|op| module[op].result())
        };
        let common = flow.after(made_by(Irjit::Shared.into()).chain(changing.iter().copied()));
        let private = flow.after(made_by(MemRef::Alloca.into()));
        let racing: FxHashSet<Op> = ops()
            .filter(|&op| is_load(&module[op]) && common.contains(&module[op].operands[0]))
            .collect();

        let mut decisive = Vec::new();
        for op in ops().map(|op| &module[op]) {
            if op.regions.is_empty() && !is_load(op) {
                for &result in &op.results {
                    op.operands.iter().for_each(|&operand| flow.add(operand, result));
                }
            }
            decisive.extend(decisive_operands(module, op, &private));
        }
        let decisive = flow.before(decisive);
        let deciding = racing.iter().copied().filter(|&op| decisive.contains(&module[op].result()));
        let deciding: FxHashSet<Op> = deciding.collect();
        let mut exchanges = ops().map(|op| &module[op]).filter(|op| is_exchange(op));
        let is_steered =
            !deciding.is_empty() || exchanges.any(|op| decisive.contains(&op.result()));
        Self { racing, deciding, is_steered }
    }
}

/// Whether `op` gives what another thread has made, other than by a load.
pub(crate) fn is_exchange(op: &Operation) -> bool {
    op.is(Irjit::Shuffle) || op.is(MemRef::AtomicRmw) || op.is(MemRef::GenericAtomicRmw)
}

fn is_load(op: &Operation) -> bool {
    use Vector::{ExpandLoad, Gather, Load, MaskedLoad};
    op.is(MemRef::Load)
        || matches!(op.kind, OpKind::Vector(Load | MaskedLoad | ExpandLoad | Gather))
}

/// The operands that choose what `op` touches, or whether something runs.
fn decisive_operands<'a>(
    module: &Module,
    op: &'a Operation,
    private: &FxHashSet<Value>,
) -> &'a [Value] {
    match op.kind {
        // What a thread keeps in its own memory may come back in a register.
        OpKind::MemRef(MemRef::Store | MemRef::AtomicRmw) | OpKind::Vector(Vector::Store)
            if !private.contains(&op.operands[1]) =>
        {
            &op.operands[1..]
        }
        OpKind::Scf(Scf::For) => &op.operands[..3],
        OpKind::Scf(Scf::If | Scf::Condition)
        | OpKind::Cf(Cf::CondBr | Cf::Switch)
        | OpKind::Irjit(Irjit::Check) => &op.operands[..1],
        OpKind::Vector(Vector::Extract) => &op.operands[1..],
        OpKind::Vector(Vector::Insert) => &op.operands[2..],
        _ if op.operands.iter().any(|&it| module.ty(it).is_memref()) && op.regions.is_empty() => {
            &op.operands
        }
        OpKind::MemRef(MemRef::GenericAtomicRmw) => &op.operands,
        _ => &[],
    }
}
