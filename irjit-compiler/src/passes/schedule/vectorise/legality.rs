//! Which loops may be vectorised, and how their remainders may run.

use super::carried::Carried;
use super::filter::{self, Cursor};
use super::partial_sums::NarrowTerm;
use super::periodic::Periodic;
use super::{scan, serial};
use crate::analysis::dependence::memory::may_overlap;
use crate::analysis::dependence::{Access, Accesses, Loop, may_meet, may_overtake};
use crate::analysis::effects::{is_computation, is_speculatable};
use crate::analysis::loops::{inner_loops, is_innermost};
use crate::analysis::uses::backward_slice;
use crate::machine::Machine;
use crate::passes::schedule::nest::{Stride, has_fast_math, varying_values};
use crate::prelude::*;
use std::cmp::Ordering;

const ORDERED: &str = "each iteration needs a value from the one before, in the order written";
const DEPENDENT: &str = "one iteration may touch what another writes";
const NO_FORM: &str = "it has an op or a branch with no vector form";

/// Why irjit does not vectorise a loop.
#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    /// And LLVM cannot either.
    Scalar(&'static str),
    /// But LLVM may.
    ForLlvm(&'static str),
}

impl Refusal {
    /// LLVM vectorises no loop that has checks.
    pub fn new(reason: &'static str, llvm_may: bool, accesses: &Accesses) -> Self {
        if llvm_may && !accesses.can_fail { Self::ForLlvm(reason) } else { Self::Scalar(reason) }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Scalar(reason) => write!(f, "not vectorised: {reason}"),
            Self::ForLlvm(reason) => write!(f, "left to LLVM, which may vectorise it: {reason}"),
        }
    }
}

/// A loop that can be vectorised.
pub(crate) struct VectorLoop<'a> {
    pub(super) machine: &'a Machine,
    pub(super) counted: Loop,
    /// The loop of which it is one thread's part, or else itself.
    pub whole: Loop,
    pub(super) accesses: &'a Accesses,
    /// The values that differ from lane to lane.
    varying: FxHashSet<Value>,
    /// The values that it carries, unless their order is fixed.
    pub(super) carried: Carried,
    /// In that case, the ops that depend on them.
    pub(super) serial: Option<Vec<Op>>,
    /// The ops of its body that run before its scans are accumulated, and after.
    pub(super) phases: [Vec<Op>; 2],
    pub(super) cursors: FxHashMap<Op, Cursor>,
    /// The conditional accesses that are made in all lanes.
    pub(super) speculated: Vec<&'a Access>,
    pub(super) periodic: FxHashMap<Value, Periodic>,
    pub(super) narrow_steps: FxHashMap<Op, (Value, NarrowTerm)>,
    /// Whether the lanes are tested for something that only the scalar loop can deal with.
    pub has_exits: bool,
}

pub(crate) fn fits_a_lane(ty: &Type) -> bool {
    matches!(ty.width(), Some(1 | 8 | 16 | 32 | 64))
}

/// Whether `op` is arithmetic that has a vector form.
pub(crate) fn is_lanewise(module: &Module, op: &Operation) -> bool {
    matches!(op.kind, OpKind::Arith(_) | OpKind::Math(_))
        && op.operands.iter().chain(&op.results).all(|&it| fits_a_lane(module.ty(it)))
}

impl<'a> VectorLoop<'a> {
    pub fn of(
        module: &Module,
        machine: &'a Machine,
        counted: Loop,
        accesses: &'a Accesses,
    ) -> Result<Self, Refusal> {
        let refusal = |reason, llvm_may| Refusal::new(reason, llvm_may, accesses);
        let ordered = || refusal(ORDERED, only_hands_on(module, counted));
        counted.constant_step(module).ok_or(refusal("its step is not constant", true))?;
        let (carried, serial) = match Carried::of(module, counted, accesses) {
            Some(carried) => (carried, None),
            None => (Carried::default(), Some(serial::ops(module, counted).ok_or_else(ordered)?)),
        };
        let is_unchanging_load = |op| {
            accesses
                .of_op(op)
                .is_some_and(|it| module[op].is(MemRef::Load) && !accesses.may_change(module, it))
        };
        let scans = Vec::from_iter(carried.scans());
        let phases =
            scan::phases(module, counted.body, &scans, is_unchanging_load).ok_or_else(ordered)?;
        let varying = varying_values(module, counted, |_| false);
        let cursors = filter::cursors(module, counted, &carried, |it| varying.contains(&it));
        let has_exits = !cursors.is_empty();
        let mut this = Self {
            machine,
            counted,
            whole: counted,
            accesses,
            varying,
            carried,
            serial,
            phases,
            cursors,
            speculated: Vec::new(),
            periodic: Periodic::all_in(module, counted),
            narrow_steps: FxHashMap::default(),
            has_exits,
        };
        this.speculated = this.worth_speculating(module);
        this.narrow_steps = this.steps_of_narrow_sums(module);
        if !this.can_widen(module, counted.body, false) {
            return Err(refusal(NO_FORM, true));
        }
        if let Some((a, b)) = this.reordered_accesses(module) {
            return Err(refusal(DEPENDENT, this.can_be_told_apart(a, b)));
        }
        this.has_exits |= this.needs_exits(module).ok_or(Refusal::Scalar("it still has checks"))?;
        Ok(this)
    }

    /// The position of an access in the order written.
    pub(super) fn place(&self, access: Op) -> Option<usize> {
        self.accesses.list.iter().position(|it| it.op == access)
    }

    /// Two accesses that the lanes would make in the wrong order.
    fn reordered_accesses(&self, module: &Module) -> Option<(&'a Access, &'a Access)> {
        let Self { counted, accesses, .. } = *self;
        let is_in_while = |access: &Access| {
            let mut around = module.ancestors(access.op).take_while(|&op| op != counted.op);
            around.any(|op| module[op].is(Scf::While))
        };
        accesses.conflicts().find(|&(a, b)| match is_in_while(a) || is_in_while(b) {
            _ if self.trails(module, a, b) || self.trails(module, b, a) => false,
            true => may_meet(module, a, b, &[Ordering::Less]),
            false => may_overtake(module, a, b, self.place(b.op) <= self.place(a.op)),
        })
    }

    /// Whether a test before the loop might show that two accesses never meet. LLVM makes such tests.
    fn can_be_told_apart(&self, a: &Access, b: &Access) -> bool {
        let mut pairs = a.subscripts().iter().zip(b.subscripts());
        let is_at_fixed_distance = a.memref == b.memref && pairs.all(|(a, b)| a.terms == b.terms);
        !is_at_fixed_distance && !self.is_indirect(a) && !self.is_indirect(b)
    }

    /// Whether a check may fail in some lanes only. Gives `None` if the first error could be another
    /// than the scalar loop's.
    ///
    /// A check that is the same in all lanes fails in the first, and stays as it is. Any other is an
    /// exit, after which the scalar loop does that vector's iterations again. So no store before it may
    /// have changed what they load.
    fn needs_exits(&self, module: &Module) -> Option<bool> {
        let Self { counted, accesses, .. } = *self;
        if !accesses.can_fail && self.cursors.is_empty() {
            return Some(false);
        }
        if inner_loops(module, counted.op).any(|it| module[it].is(Scf::While)) {
            return None;
        }
        let varies = |op: Op| module[op].operands.iter().any(|&it| self.varies(it));
        let is_read = |memref| {
            accesses.list.iter().any(|it| !it.writes && may_overlap(module, it.memref, memref))
        };
        let (mut has_exits, mut can_repeat) = (false, is_innermost(module, counted.op));
        for &top in self.phases.iter().flatten() {
            for op in module.walk(top) {
                let mut around = module.ancestors(op).take_while(|&it| it != counted.op);
                let is_check = module[op].is(Irjit::Check);
                if self.cursors.contains_key(&op)
                    || is_check && around.any(|it| !module[it].is(Scf::For) && varies(it))
                {
                    // An exit cannot lead out of a conditional that stays a branch.
                    (can_repeat && (op == top || varies(top))).then_some(())?;
                    has_exits = true;
                }
                can_repeat &= !accesses.of_op(op).is_some_and(|it| it.writes && is_read(it.memref));
            }
        }
        Some(has_exits)
    }

    pub fn varies(&self, value: Value) -> bool {
        self.varying.contains(&value)
    }

    /// `divergent` says that all lanes may be idle, and then nothing may be done that could fault or
    /// never end.
    fn can_widen(&self, module: &Module, block: Block, divergent: bool) -> bool {
        let fit = |values: &[Value]| values.iter().all(|&it| fits_a_lane(module.ty(it)));
        let can_widen_op = |&id: &Op| {
            let op = &module[id];
            let varies = |values: &[Value]| values.iter().any(|&it| self.varies(it));
            let inside = |divergent| {
                fit(&op.results)
                    && module.blocks(id).all(|it| self.can_widen(module, it, divergent))
            };
            match op.kind {
                OpKind::Scf(Scf::Yield | Scf::Condition) => true,
                OpKind::Scf(Scf::For) => Loop::of(module, id).is_some_and(|it| {
                    !divergent && !varies(&[it.lower, it.upper, it.step]) && inside(false)
                }),
                OpKind::Scf(Scf::If) => inside(divergent || varies(&op.operands)),
                OpKind::Scf(Scf::While) => inside(true),
                OpKind::MemRef(MemRef::Load | MemRef::Store) => self
                    .accesses
                    .of_op(id)
                    .is_some_and(|it| self.can_widen_access(module, it, divergent)),
                OpKind::Irjit(Irjit::Check) => true,
                OpKind::MemRef(MemRef::Alloc | MemRef::Alloca | MemRef::Dealloc) => false,
                OpKind::Arith(_) if varies(&op.operands) => is_lanewise(module, op),
                _ if divergent && !is_speculatable(module, op) => false,
                _ if !varies(&op.operands) => is_computation(op),
                _ => is_lanewise(module, op),
            }
        };
        fit(&module[block].args) && module[block].ops.iter().all(can_widen_op)
    }

    fn can_widen_access(&self, module: &Module, access: &Access, divergent: bool) -> bool {
        let element = module.ty(access.memref).element();
        let can_gather =
            || !access.writes && self.is_indirect(access) && is_innermost(module, self.counted.op);
        fits_a_lane(element)
            && element.width() != Some(1)
            && !self.varies(access.memref)
            && (!divergent
                || self.stride(module, access) == Stride::Unit
                || self.is_speculated(access)
                || self.is_at_cursor(access)
                || can_gather())
    }

    /// Whether the last iterations may share a vector with lanes that are masked off.
    pub fn can_mask_remainder(&self, module: &Module) -> bool {
        let machine = self.machine;
        let varies = |op: &Operation| op.operands.iter().any(|&it| self.varies(it));
        let is_maskable = |it: &Access| {
            let element = module.ty(it.memref).element();
            let is_near = self.stride(module, it) == Stride::Unit
                || !it.writes && self.short_stride(module, it).is_some();
            is_near && machine.can_mask(element)
                || !it.writes && self.is_indirect(it) && machine.can_gather(element)
        };
        self.serial.is_none()
            && !self.is_filter()
            && machine.narrowest_masked.is_some()
            && self.accesses.list.iter().all(|it| !varies(&module[it.op]) || is_maskable(it))
    }

    /// Whether the last iterations may run twice. Those of a thread's part must also give the same
    /// in a vector as by themselves.
    pub fn can_repeat(&self, module: &Module) -> bool {
        let Self { counted, accesses, .. } = *self;
        counted.constant_step(module) == Some(1)
            && is_innermost(module, counted.op)
            && counted.inits(module).is_empty()
            && !self.has_exits
            && !self.has_periods()
            && (self.whole.op == counted.op || !has_fast_math(module, counted.op))
            && accesses.list.iter().all(|it| match it.writes {
                true => {
                    self.stride(module, it) == Stride::Unit
                        || self.interleaved(module, it).is_some()
                }
                false => !accesses.may_change(module, it),
            })
    }

    /// Whether it only reads, and its iterations may run in any order.
    pub fn can_spread(&self) -> bool {
        self.serial.is_none()
            && !self.accesses.can_fail
            && !self.has_prefixes()
            && !self.has_periods()
            && self.accesses.list.iter().all(|it| !it.writes)
    }
}

/// Whether a loop has a value that it only hands on to the next iteration, such as the last element.
fn only_hands_on(module: &Module, counted: Loop) -> bool {
    let view = scf::For::of(module, counted.op);
    let mut pairs = view.carried.iter().zip(view.yielded(module));
    pairs.any(|(arg, &next)| !backward_slice(module, view.body, &[next]).1.contains(arg))
}
