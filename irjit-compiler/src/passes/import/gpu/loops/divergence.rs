//! Where the threads of a thread block meet, and which values may differ between them.

use crate::analysis::effects::{is_computation, may_write};
use crate::analysis::uses::captures;
use crate::prelude::*;
use irjit_ir::analysis::flow;
use irjit_ir::analysis::symbols::closure;

pub(super) struct Divergence {
    /// The ops in which threads meet, and those around them up to the launch.
    meetings: FxHashSet<Op>,
    /// It knows only the values that stand directly in those.
    varying: FxHashSet<Value>,
    /// The conditionals and loops among them that threads may take differently.
    divergent: FxHashSet<Op>,
    used: FxHashSet<Value>,
}

impl Divergence {
    pub fn of(module: &Module, launch: Op) -> Self {
        let mut meetings = FxHashSet::default();
        for op in module.walk(launch).filter(|&op| is_collective(&module[op])) {
            meetings.extend(module.ancestors(op).take_while(|&it| it != launch).chain([launch]));
        }
        let mut sources = module[module.body(launch)].args[3..6].to_vec();
        let mut edges = FxHashMap::<Value, Vec<Value>>::default();
        let mut edge = |from, to| edges.entry(from).or_default().push(to);
        let scopes = meetings.iter().filter(|&&op| !is_collective(&module[op]));
        for &id in scopes.flat_map(|&op| module.blocks(op)).flat_map(|block| &module[block].ops) {
            let op = &module[id];
            if op.is(Gpu::AllReduce) {
                continue;
            } else if meetings.contains(&id) && !is_collective(op) {
                flow::edges(module, id, &mut edge);
                let args = module.blocks(id).flat_map(|block| &module[block].args);
                for &to in args.chain(&op.results) {
                    steering(module, id).iter().for_each(|&from| edge(from, to));
                }
            } else if is_repeatable(module, id, true) {
                for from in inputs(module, id) {
                    op.results.iter().for_each(|&to| edge(from, to));
                }
            } else {
                sources.extend(&op.results);
            }
        }
        let varying = closure(sources, |value| edges.get(&value).map_or(&[], Vec::as_slice));
        let used = module.walk(launch).flat_map(|op| module[op].operands.iter().copied()).collect();
        let diverges = |op: &Op| steering(module, *op).iter().any(|it| varying.contains(it));
        let divergent = meetings.iter().copied().filter(diverges).collect();
        Self { meetings, varying, divergent, used }
    }

    pub fn has_meetings(&self) -> bool {
        !self.meetings.is_empty()
    }

    pub fn threads_meet_in(&self, op: Op) -> bool {
        self.meetings.contains(&op)
    }

    pub fn diverges_in(&self, op: Op) -> bool {
        self.divergent.contains(&op)
    }

    pub fn varies(&self, value: Value) -> bool {
        self.varying.contains(&value)
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.used.contains(&value)
    }
}

pub(super) fn is_collective(op: &Operation) -> bool {
    matches!(op.kind, OpKind::Gpu(kind) if kind.is_collective())
}

/// The values that decide which way a conditional or a loop goes.
fn steering(module: &Module, op: Op) -> Values {
    match module[op].kind {
        OpKind::Scf(Scf::For) => scf::For::of(module, op).range().into_iter().collect(),
        OpKind::Scf(Scf::While) => {
            let test = module.terminator(scf::While::of(module, op).before);
            smallvec![scf::Condition::of(module, test).condition]
        }
        _ => module[op].operands.clone(),
    }
}

/// All that `op` and the ops inside it use from outside.
pub(super) fn inputs(module: &Module, op: Op) -> Vec<Value> {
    let mut inputs = if module[op].regions.is_empty() { Vec::new() } else { captures(module, op) };
    inputs.extend(&module[op].operands);
    inputs
}

/// Whether `op` may run once for many threads, or again for one. If it `may_read`, that holds only
/// while memory stays as it is.
pub(super) fn is_repeatable(module: &Module, op: Op, may_read: bool) -> bool {
    module.walk(op).map(|op| &module[op]).all(|op| match op.kind {
        OpKind::Scf(Scf::If | Scf::For | Scf::While | Scf::Yield | Scf::Condition) => true,
        OpKind::MemRef(MemRef::Alloca) => module.ty(op.result()).element_count() == Some(0),
        OpKind::MemRef(_) | OpKind::Vector(_) if op.def().effects == Effects::Memory => {
            may_read && !may_write(module, op)
        }
        _ => is_computation(op),
    })
}
