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
            .filter(|&op| {
                is_load(&module[op])
                    && module[op].operands_with(Role::Read).iter().any(|it| common.contains(it))
            })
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
fn decisive_operands(module: &Module, op: &Operation, private: &FxHashSet<Value>) -> Values {
    // What a thread keeps in its own memory may come back in a register.
    let of_store = |memref: Value, indices: Values| match private.contains(&memref) {
        true => op.operands.clone(),
        false => [memref].into_iter().chain(indices).collect(),
    };
    let dynamic = |position: Vec<Mixed>| position.into_iter().filter_map(Mixed::value).collect();
    match op.kind {
        OpKind::MemRef(MemRef::Store | MemRef::AtomicRmw) => {
            let access = memref::Access::of(module, op);
            of_store(access.memref, access.indices)
        }
        OpKind::Vector(Vector::Store) => {
            let access = vector::Access::of(module, op);
            of_store(access.base, access.indices)
        }
        OpKind::Scf(Scf::For) => scf::For::of(module, op).range().into_iter().collect(),
        OpKind::Scf(Scf::If) => smallvec![scf::If::of(module, op).condition],
        OpKind::Scf(Scf::Condition) => smallvec![scf::Condition::of(module, op).condition],
        OpKind::Cf(Cf::CondBr) => smallvec![cf::CondBr::of(module, op).condition],
        OpKind::Cf(Cf::Switch) => smallvec![cf::Switch::of(module, op).selector],
        OpKind::Irjit(Irjit::Check) => smallvec![irjit::Check::of(module, op).condition],
        OpKind::Vector(Vector::Extract) => dynamic(vector::Extract::of(module, op).position),
        OpKind::Vector(Vector::Insert) => dynamic(vector::Insert::of(module, op).position),
        _ if op.operands.iter().any(|&it| module.ty(it).is_memref()) && op.regions.is_empty() => {
            op.operands.clone()
        }
        OpKind::MemRef(MemRef::GenericAtomicRmw) => op.operands.clone(),
        _ => Values::new(),
    }
}
