//! Finds the sweeps that feed one another through temporaries, and puts one nest in their place.
//!
//! The last sweep is the sink. Each earlier one writes only temporaries, so its rows may be computed
//! when they are needed, and more than once. `line_buffers` builds that nest.

use super::demand::Demand;
use super::line_buffers;
use super::sweep::{Sweep, Wrapping};
use crate::analysis::dependence::memory::may_overlap;
use crate::analysis::dependence::{Access, Accesses, Loop, carries_dependence};
use crate::analysis::effects::{is_computation, is_speculatable};
use crate::analysis::uses::Uses;
use crate::passes::schedule::nest::known_bytes;
use crate::prelude::*;

/// How many sweeps before a sink are looked at, which keeps the pass linear.
const MOST_SWEEPS: usize = 16;

/// Sweeps that follow one another, and write the same temporaries row by row.
#[derive(Default)]
pub(super) struct Stage<'s> {
    /// Each with the distance from its present row to the one that it writes.
    pub sweeps: Vec<(&'s Sweep, i64)>,
    /// Each with the dimension of its rows.
    pub temporaries: Vec<(Value, usize)>,
    /// What its sweeps read of earlier stages.
    pub reads: Vec<Read>,
}

pub(super) struct Read {
    /// The number of the stage that is read.
    pub stage: usize,
    /// The number of the sweep that reads, within its stage.
    pub sweep: usize,
    pub demand: Demand,
}

pub(super) struct Pipeline<'s> {
    /// The last has the sink alone, and no temporaries.
    pub stages: Vec<Stage<'s>>,
}

pub(crate) fn run(module: &mut Module, context: &Context) {
    for function in module.functions() {
        let is_allocation = |&op: &Op| is_array_allocation(module, op);
        let mut blocks: Vec<_> = module
            .walk(function)
            .filter(is_allocation)
            .filter_map(|op| module[op].parent)
            .collect();
        // A block comes before those around it, whose sweeps may be copied.
        blocks.sort_by_cached_key(|&block| {
            let depth = module.owner(block).map(|op| module.ancestors(op).count());
            (std::cmp::Reverse(depth), block.index())
        });
        blocks.dedup();
        for block in blocks {
            // In a region of several blocks, one block does not show every use.
            if module[module[block].parent].blocks.len() == 1 {
                fuse_in(module, context, block);
            }
        }
    }
}

fn is_array_allocation(module: &Module, op: Op) -> bool {
    memref::Alloc::cast(module, op).is_some() && {
        let ty = module.ty(module[op].result());
        // A ring is cleared with a constant, and `arith` makes none of `siN` or `uiN`.
        let has_zero = !matches!(ty.element(), Type::Int(_)) || ty.element().is_signless_int();
        ty.rank() > 1 && ty.has_identity_layout() && has_zero
    }
}

fn fuse_in(module: &mut Module, context: &Context, block: Block) {
    let nests = module[block].ops.iter().filter(|&&op| !module[op].regions.is_empty());
    let Some(owner) = module.owner(block).filter(|_| nests.clone().count() > 1) else { return };
    let mut sweeps: Vec<_> = nests.filter_map(|&op| Sweep::of(module, op)).collect();
    let uses = Uses::within(module, owner);
    while let Some(sink) = sweeps.pop() {
        let earlier = &sweeps[sweeps.len().saturating_sub(MOST_SWEEPS)..];
        let finder = Finder { module, block, uses: &uses, earlier, sink: &sink };
        let Some(pipeline) = finder.find() else { continue };
        let Some(deferred) = pipeline.deferred_ops(module, block) else { continue };
        if context.chooser.takes(pipeline.pays(module, context)) {
            pipeline.replace(module, context, block, &deferred);
            sweeps.retain(|it| !deferred.contains(&it.op));
        }
    }
}

struct Finder<'m, 's> {
    module: &'m Module,
    block: Block,
    uses: &'m Uses,
    earlier: &'s [Sweep],
    sink: &'s Sweep,
}

impl<'s> Finder<'_, 's> {
    fn find(&self) -> Option<Pipeline<'s>> {
        let Self { module, sink, .. } = *self;
        let mut whole: FxHashSet<Value> = sink.writes().map(|it| it.memref).collect();
        let pipeline = loop {
            match self.with_whole(&whole) {
                Ok(pipeline) => break pipeline,
                Err(memref) => whole.insert(memref).then_some(())?,
            }
        };
        let (_, producers) = pipeline.stages.split_last()?;
        let read = || producers.iter().flat_map(|it| &it.sweeps).flat_map(|it| &it.0.accesses.list);
        let is_safe = |write: &Access| {
            sink.row_of(write).is_some()
                && read().all(|it| !may_overlap(module, write.memref, it.memref))
        };
        let can_fuse = !producers.is_empty()
            && sink.writes().all(is_safe)
            && !carries_dependence(module, &sink.accesses);
        can_fuse.then_some(pipeline)
    }

    /// The pipeline that leaves the arrays `whole` as they are, or one more that must stay so.
    fn with_whole(&self, whole: &FxHashSet<Value>) -> Result<Pipeline<'s>, Value> {
        let module = self.module;
        let is_temporary = |memref: &Value| {
            let is_local =
                |op| is_array_allocation(module, op) && module[op].parent == Some(self.block);
            !whole.contains(memref) && module.defining_op(*memref).is_some_and(is_local)
        };
        let arrays = |sweep: &'s Sweep| sweep.accesses.list.iter().map(|it| it.memref);
        let mut temporaries: Vec<_> = arrays(self.sink).filter(is_temporary).collect();
        let mut members = vec![self.sink];
        for sweep in self.earlier.iter().rev() {
            let Some(wanted) = sweep.writes().find(|it| temporaries.contains(&it.memref)) else {
                continue;
            };
            if !sweep.writes().all(|it| is_temporary(&it.memref)) {
                return Err(wanted.memref);
            }
            temporaries.extend(arrays(sweep).filter(is_temporary));
            members.insert(0, sweep);
        }
        // Only a load or a store can do with a ring. A view or a size would show the difference.
        let is_ours = |&user: &Op| {
            (module[user].is(MemRef::Load) || module[user].is(MemRef::Store))
                && module.ancestors(user).any(|op| members.iter().any(|it| it.op == op))
        };
        temporaries.sort_unstable();
        temporaries.dedup();
        if let Some(&shared) = temporaries.iter().find(|&&it| !self.uses.of(it).iter().all(is_ours))
        {
            return Err(shared);
        }
        let mut pipeline = Pipeline { stages: Vec::new() };
        for sweep in members {
            pipeline.add(module, sweep, &temporaries)?;
        }
        Ok(pipeline)
    }
}

impl<'s> Pipeline<'s> {
    /// The stage that writes `memref`, and the dimension of its rows.
    pub fn writer(&self, memref: Value) -> Option<(usize, usize)> {
        let mut stages = self.stages.iter().enumerate();
        stages.find_map(|(at, it)| Some((at, it.temporaries.iter().find(|it| it.0 == memref)?.1)))
    }

    /// Appends a sweep, or gives one of the `temporaries` that it does not take row by row.
    fn add(
        &mut self,
        module: &Module,
        sweep: &'s Sweep,
        temporaries: &[Value],
    ) -> Result<(), Value> {
        let accesses = || sweep.accesses.list.iter().filter(|it| temporaries.contains(&it.memref));
        let writes = || accesses().filter(|it| it.writes);
        if writes().all(|it| self.writer(it.memref).is_none()) {
            self.stages.push(Stage::default());
        }
        let (own, mut offset) = (self.stages.len() - 1, None);
        for write in writes() {
            let (dim, _) = sweep.row_of(write).ok_or(write.memref)?;
            match self.writer(write.memref) {
                None => self.stages[own].temporaries.push((write.memref, dim)),
                Some((stage, _)) if stage == own => {}
                Some(_) => return Err(write.memref),
            }
        }
        for access in accesses() {
            let (stage, dim) = self.writer(access.memref).ok_or(access.memref)?;
            if stage == own {
                let (its_dim, distance) = sweep.row_of(access).ok_or(access.memref)?;
                if (its_dim, distance) != (dim, *offset.get_or_insert(distance)) {
                    return Err(access.memref);
                }
                continue;
            }
            let demand = Demand::of(module, sweep, access, dim).ok_or(access.memref)?;
            let Stage { sweeps, reads, .. } = &mut self.stages[own];
            if !reads.iter().any(|it| (it.stage, it.demand.subscript) == (stage, demand.subscript))
            {
                reads.push(Read { stage, sweep: sweeps.len(), demand });
            }
        }
        self.stages[own].sweeps.push((sweep, offset.unwrap_or(0)));
        Ok(())
    }

    pub fn sweeps(&self) -> impl Iterator<Item = &'s Sweep> {
        self.stages.iter().flat_map(|it| &it.sweeps).map(|it| it.0)
    }

    pub fn temporaries(&self) -> impl Iterator<Item = Value> {
        self.stages.iter().flat_map(|it| &it.temporaries).map(|it| it.0)
    }

    /// Nests without a window are better left to the transforms of their own outer loops, and small
    /// temporaries stay in the cache as they are.
    fn pays(&self, module: &Module, context: &Context) -> bool {
        let is_shifted = |access: &Access| {
            let is_loop = |value| access.loops.iter().any(|it| it.induction_var == value);
            let mut subscripts = access.subscripts().iter();
            subscripts.any(|it| match it.terms[..] {
                [] => false,
                [(value, 1)] => it.constant != 0 || !is_loop(value),
                _ => true,
            })
        };
        let mut accesses = self.sweeps().flat_map(|it| &it.accesses.list);
        let all = known_bytes(module, self.temporaries());
        accesses.any(|it| !it.writes && self.writer(it.memref).is_some() && is_shifted(it))
            && all.is_none_or(|it| it > context.machine.l2_share())
    }

    /// The ops of `block` that move to the sink's place, in order, unless the ops between them forbid it.
    /// Once a sweep may fail, later checks go with it, so that the first failure stays the first.
    fn deferred_ops(&self, module: &Module, block: Block) -> Option<Vec<Op>> {
        let (mut deferred, mut passed) = (Vec::new(), Vec::<&Sweep>::new());
        let (mut waiting, mut has_deferred_check) = (self.sweeps().peekable(), false);
        for &id in &module[block].ops {
            let (op, may_fail) = (&module[id], passed.iter().any(|it| it.guard.is_some()));
            if waiting.peek().is_none() {
                break;
            } else if let Some(sweep) = waiting.next_if(|it| it.op == id) {
                passed.push(sweep);
                deferred.push(id);
            } else if op.results.iter().any(|&it| self.writer(it).is_some()) {
                deferred.push(id);
            } else if op.is(Irjit::Check) && may_fail {
                has_deferred_check = true;
                deferred.push(id);
            } else if !passed.is_empty()
                && !is_speculatable(module, op)
                && (has_deferred_check || !may_overtake(module, id, &passed, may_fail))
            {
                return None;
            }
        }
        Some(deferred)
    }

    /// Puts the fused nest in the sink's place. Where a guard or a check fails, the `deferred` ops run.
    fn replace(&self, module: &mut Module, context: &Context, block: Block, deferred: &[Op]) {
        let Some(sink) = self.sweeps().last() else { return };
        let others = self.sweeps().count() - 1;
        for sweep in self.sweeps() {
            let mut remark = format!("fused by rows with {others} other nest(s)");
            if sweep.op != sink.op {
                remark += "; its output shrank to a line buffer";
            }
            context.remark(module[sweep.op].span, remark);
        }
        let (ops, span) = (module.take_ops(block), module[sink.op].span);
        let b = &mut Builder::new(module, block, span);
        for op in ops {
            if op == sink.op {
                let checks = deferred.iter().filter_map(|&it| irjit::Check::cast(b, it));
                let guards = self.sweeps().filter_map(|it| it.guard);
                let conditions: Values = guards.chain(checks.map(|it| it.condition)).collect();
                let cannot_fail = b.all(&conditions);
                let fused = |b: &mut Builder| line_buffers::build(b, context, self);
                b.either(cannot_fail, fused, |b| run_apart(b, deferred));
            } else if !deferred.contains(&op) {
                b.append(op);
            }
        }
        module.note_edit();
    }
}

/// Appends a copy of `ops` as cold code.
fn run_apart(b: &mut Builder, ops: &[Op]) {
    let mut map = ValueMap::default();
    for &op in ops {
        let copy = b.copy(op, &mut map);
        for inner in b.walk(copy).filter(|&it| b[it].is(Scf::For)).collect::<Vec<_>>() {
            b[inner].facts.add(Fact::Cold);
        }
    }
}

/// Whether `op` may run before the `sweeps` that it follows, which `may_fail`.
fn may_overtake(module: &Module, op: Op, sweeps: &[&Sweep], may_fail: bool) -> bool {
    if module[op].regions.is_empty() {
        return is_computation(&module[op]) || memref::Alloc::cast(module, op).is_some();
    }
    let nest = Wrapping::default().open(module, op);
    let accesses = Loop::of(module, nest).and_then(|it| Accesses::of(module, it));
    let changes_input = |write: &Access| {
        let mut inputs = sweeps.iter().flat_map(|it| &it.accesses.list);
        write.writes && inputs.any(|it| may_overlap(module, write.memref, it.memref))
    };
    let ends = module.walk(op).all(|it| !module[it].is(Scf::While));
    accesses.is_some_and(|it| {
        !(may_fail && (it.can_fail || !ends)) && !it.list.iter().any(changes_input)
    })
}
