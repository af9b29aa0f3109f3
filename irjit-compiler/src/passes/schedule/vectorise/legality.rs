//! Which loops may be vectorised, and how their remainders may run.

use super::serial;
use crate::analysis::dependence::{Access, Accesses, Loop, may_meet, may_overtake};
use crate::analysis::effects::{is_computation, is_speculatable};
use crate::build::LONGEST_SHORT_STRIDE;
use crate::machine::Machine;
use crate::passes::schedule::nest::{Stride, is_innermost, varying_values};
use crate::passes::schedule::reduction::Reduction;
use crate::prelude::*;
use std::cmp::Ordering;

const ORDERED: &str = "each iteration needs a value from the one before, in the order written";

/// A loop that can be vectorised.
pub(crate) struct VectorLoop<'a> {
    pub(super) counted: Loop,
    pub(super) accesses: &'a Accesses,
    /// The values that differ from lane to lane.
    varying: FxHashSet<Value>,
    /// One for each value that the loop carries, unless their order is fixed.
    pub(super) reductions: Vec<Reduction>,
    /// In that case, the ops that depend on them.
    pub(super) serial: Option<Vec<Op>>,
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
    /// Gives the reason if the loop cannot be vectorised.
    pub fn of(
        module: &Module,
        counted: Loop,
        accesses: &'a Accesses,
    ) -> Result<Self, &'static str> {
        counted.constant_step(module).ok_or("its step is not constant")?;
        if accesses.can_fail {
            return Err("it still has checks");
        }
        let (reductions, serial) = match Reduction::all_of(module, counted) {
            Some(reductions) => (reductions, None),
            None => (Vec::new(), Some(serial::ops(module, counted).ok_or(ORDERED)?)),
        };
        let varying = varying_values(module, counted, |_| false);
        let this = Self { counted, accesses, varying, reductions, serial };
        if !this.can_widen(module, counted.body, false) {
            return Err("it has an op or a branch with no vector form");
        }
        if this.reorders_accesses(module) {
            return Err("one iteration may touch what another writes");
        }
        Ok(this)
    }

    fn reorders_accesses(&self, module: &Module) -> bool {
        let Self { counted, accesses, .. } = *self;
        let place = |access: &Access| accesses.list.iter().position(|it| it.op == access.op);
        let is_in_while = |access: &Access| {
            let mut around = module.ancestors(access.op).take_while(|&op| op != counted.op);
            around.any(|op| module[op].is(Scf::While))
        };
        accesses.conflicts().any(|(a, b)| match is_in_while(a) || is_in_while(b) {
            true => may_meet(module, a, b, &[Ordering::Less]),
            false => may_overtake(module, a, b, place(b) <= place(a)),
        })
    }

    pub fn varies(&self, value: Value) -> bool {
        self.varying.contains(&value)
    }

    pub fn stride(&self, module: &Module, access: &Access) -> Stride {
        self.counted.stride(module, access, |value| self.varies(value))
    }

    /// The stride of a load whose lanes lie so close that a wide load and a shuffle fetch them.
    pub fn short_stride(&self, module: &Module, access: &Access) -> Option<i64> {
        let stride = self.counted.constant_stride(module, access, |value| self.varies(value));
        stride.filter(|it| !access.writes && (2..=LONGEST_SHORT_STRIDE).contains(it))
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
                _ if divergent && !is_speculatable(module, op) => false,
                _ if !varies(&op.operands) => is_computation(op),
                _ => is_lanewise(module, op),
            }
        };
        fit(&module[block].args) && module[block].ops.iter().all(can_widen_op)
    }

    fn can_widen_access(&self, module: &Module, access: &Access, divergent: bool) -> bool {
        let element = module.ty(access.memref).element();
        fits_a_lane(element)
            && element.width() != Some(1)
            && !self.varies(access.memref)
            && (!divergent || self.stride(module, access) == Stride::Unit)
    }

    /// Whether the last iterations may share a vector with lanes that are masked off.
    pub fn can_mask_remainder(&self, module: &Module, machine: &Machine) -> bool {
        let varies = |op: &Operation| op.operands.iter().any(|&it| self.varies(it));
        let is_maskable = |it: &Access| {
            (self.stride(module, it) == Stride::Unit || self.short_stride(module, it).is_some())
                && machine.can_mask(module.ty(it.memref).element())
        };
        // An idle lane computes with zeros, and may not divide by them.
        let may_fault = |op: &Operation| {
            matches!(op.kind, OpKind::Arith(_)) && varies(op) && !is_speculatable(module, op)
        };
        self.serial.is_none()
            && machine.narrowest_masked.is_some()
            && self.accesses.list.iter().all(|it| !varies(&module[it.op]) || is_maskable(it))
            && !module.walk(self.counted.op).any(|op| may_fault(&module[op]))
    }

    /// Whether the last iterations may run twice, and give the same in a vector as by themselves.
    pub fn can_repeat(&self, module: &Module) -> bool {
        let Self { counted, accesses, .. } = *self;
        counted.constant_step(module) == Some(1)
            && is_innermost(module, counted.op)
            && counted.inits(module).is_empty()
            && module.walk(counted.op).all(|op| arith::fastmath(&module[op]).bits() == 0)
            && accesses.list.iter().all(|it| match it.writes {
                true => self.stride(module, it) == Stride::Unit,
                false => !accesses.may_change(module, it),
            })
    }

    /// How many lanes of the widest type that the loop computes with fill a register.
    pub fn per_register(&self, module: &Module, machine: &Machine) -> i64 {
        let types = self.varying.iter().map(|&it| module.ty(it)).filter(|&it| *it != Type::Index);
        let stored = self.accesses.list.iter().map(|it| module.ty(it.memref).element());
        let bytes =
            types.chain(stored.filter(|&it| *it == Type::Index)).filter_map(Type::byte_size);
        machine.vector_bytes / bytes.max().unwrap_or(4) as i64
    }
}
