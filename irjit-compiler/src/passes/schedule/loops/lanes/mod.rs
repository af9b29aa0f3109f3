//! Vectorising: neighbouring iterations of a loop run side by side, one in each lane.
//!
//! The loop need not be the innermost. Loops inside it that take the same course in every lane stay
//! loops. Conditionals and `scf.while` run under masks. A vector may be several registers wide,
//! which gives as many independent chains of work.

mod memory;
mod reduction;
mod serial;
mod widen;

use super::jam::may_overtake;
use super::nest::{Stride, is_innermost, varying_values};
use crate::Target;
use crate::analysis::dependence::{Access, Accesses, Loop, may_meet};
use crate::analysis::effects::{is_computation, is_speculatable};
use crate::prelude::*;
pub(super) use memory::columns_together;
use reduction::Reduction;
use std::cmp::Ordering;

const ORDERED: &str = "each iteration needs a value from the one before, in the order written";

/// A loop that can be vectorised.
pub(super) struct Lanes<'a> {
    counted: Loop,
    accesses: &'a Accesses,
    /// The values that differ from lane to lane.
    varying: FxHashSet<Value>,
    /// One for each value that the loop carries, unless their order is fixed.
    reductions: Vec<Reduction>,
    /// In that case, the ops that depend on them.
    serial: Option<Vec<Op>>,
}

/// About how many simple ops one op is worth.
pub(super) fn cost(op: &Operation) -> i64 {
    match op.kind {
        OpKind::Arith(Arith::Constant) | OpKind::Scf(_) => 0,
        OpKind::Math(Math::AbsF | Math::AbsI | Math::Fma | Math::CopySign) => 1,
        OpKind::Arith(Arith::DivF) | OpKind::Math(Math::Sqrt | Math::Rsqrt) => 6,
        OpKind::Math(_) => 20,
        _ => 1,
    }
}

fn fits_a_lane(ty: &Type) -> bool {
    matches!(ty.width(), Some(1 | 8 | 16 | 32 | 64))
}

impl<'a> Lanes<'a> {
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
        let lanes = Self { counted, accesses, varying, reductions, serial };
        if !lanes.can_widen(module, counted.body, false) {
            return Err("it has an op or a branch with no vector form");
        }
        let place = |access: &Access| accesses.list.iter().position(|it| it.op == access.op);
        let is_in_while = |access: &Access| {
            let mut around = module.ancestors(access.op).take_while(|&op| op != counted.op);
            around.any(|op| module[op].is(Scf::While))
        };
        let overtakes = |(a, b): (&Access, &Access)| match is_in_while(a) || is_in_while(b) {
            true => may_meet(module, a, b, &[Ordering::Less]),
            false => may_overtake(module, a, b, place(b) <= place(a)),
        };
        match accesses.conflicts().any(overtakes) {
            true => Err("one iteration may touch what another writes"),
            false => Ok(lanes),
        }
    }

    pub fn varies(&self, value: Value) -> bool {
        self.varying.contains(&value)
    }

    pub fn stride(&self, module: &Module, access: &Access) -> Stride {
        self.counted.stride(module, access, |value| self.varies(value))
    }

    fn access(&self, op: Op) -> Option<&'a Access> {
        self.accesses.list.iter().find(|access| access.op == op)
    }

    /// `masked` says that some lanes may be idle, and then nothing may be done for them that could
    /// fault or never end.
    fn can_widen(&self, module: &Module, block: Block, masked: bool) -> bool {
        let fit = |values: &[Value]| values.iter().all(|&it| fits_a_lane(module.ty(it)));
        fit(&module[block].args)
            && module[block].ops.iter().all(|&id| {
                let op = &module[id];
                let varies = |values: &[Value]| values.iter().any(|&it| self.varies(it));
                let inside = |masked| {
                    fit(&op.results)
                        && module.blocks(id).all(|it| self.can_widen(module, it, masked))
                };
                match op.kind {
                    OpKind::Scf(Scf::Yield | Scf::Condition) => true,
                    OpKind::Scf(Scf::For) => {
                        let is_counted = Loop::of(module, id).is_some();
                        is_counted && !masked && !varies(&op.operands[..3]) && inside(false)
                    }
                    OpKind::Scf(Scf::If) => inside(masked || varies(&op.operands)),
                    OpKind::Scf(Scf::While) => inside(true),
                    OpKind::MemRef(MemRef::Load | MemRef::Store) => {
                        self.access(id).is_some_and(|it| self.can_widen_access(module, it, masked))
                    }
                    _ if masked && !is_speculatable(module, op) => false,
                    _ if !varies(&op.operands) => is_computation(op),
                    OpKind::Arith(_) | OpKind::Math(_) => fit(&op.operands) && fit(&op.results),
                    _ => false,
                }
            })
    }

    fn can_widen_access(&self, module: &Module, access: &Access, masked: bool) -> bool {
        let element = module.ty(access.memref).element();
        let stride = self.stride(module, access);
        fits_a_lane(element)
            && element.width() != Some(1)
            && !self.varies(access.memref)
            && (!masked || stride == Stride::Unit)
    }

    /// How many lanes of the widest type that the loop computes with fill a register.
    pub fn per_register(&self, module: &Module, target: &Target) -> i64 {
        let types = self.varying.iter().map(|&it| module.ty(it)).filter(|&it| *it != Type::Index);
        let stored = self.accesses.list.iter().map(|it| module.ty(it.memref).element());
        let bytes =
            types.chain(stored.filter(|&it| *it == Type::Index)).filter_map(Type::byte_size);
        target.vector_bytes() / bytes.max().unwrap_or(4) as i64
    }

    /// Appends a loop for each of `widths` in turn, then one for the iterations that are left.
    pub fn build(&self, b: &mut Builder, widths: &[i64]) -> Values {
        let (mut from, mut carried) = (self.counted.lower, self.counted.inits(b));
        for (stage, &width) in (1..).zip(widths) {
            if stage == widths.len() && self.can_repeat(b) {
                from = self.build_overlapping(b, from, width);
                break;
            }
            let range = self.counted.whole_groups(b, from, width);
            let runs = b.cmp(IntPredicate::Ne, from, range[1]);
            carried = match carried.is_empty() {
                true => self.build_one(b, range, width, &[]),
                false => b.if_else(
                    runs,
                    |b| self.build_one(b, range, width, &carried),
                    |_| carried.clone(),
                ),
            };
            from = range[1];
        }
        let rest = self.counted.copy_over(b, [from, self.counted.upper], &carried);
        b[rest].facts.add(Fact::Scheduled);
        b[rest].results.clone()
    }

    /// Whether the last iterations may run twice, and give the same in a vector as by themselves.
    fn can_repeat(&self, module: &Module) -> bool {
        let Self { counted, accesses, .. } = *self;
        let is_exact = |op: Op| !module[op].attrs.has("fastmath");
        counted.constant_step(module) == Some(1)
            && is_innermost(module, counted.op)
            && counted.inits(module).is_empty()
            && module.walk(counted.op).all(is_exact)
            && accesses.list.iter().all(|it| match it.writes {
                true => self.stride(module, it) == Stride::Unit,
                false => !accesses.may_change(module, it),
            })
    }

    /// A loop whose last vector steps back to end where the range does, unless the whole range is
    /// too short. Gives the first iteration that is left.
    fn build_overlapping(&self, b: &mut Builder, from: Value, width: i64) -> Value {
        let (upper, step) = (self.counted.upper, b.index(width));
        let length = self.counted.length_from(b, self.counted.lower);
        let fits = b.cmp(IntPredicate::Uge, length, step);
        let (end, last) = (b.select(fits, upper, from), b.sub(upper, step));
        let op = b.for_op([from, end, step], &[], |b, first, _| {
            let first = b.min(first, last);
            widen::Widener::new(self, width).body(b, first, &[])
        });
        b[op].facts.add(Fact::Scheduled);
        end
    }

    fn build_one(&self, b: &mut Builder, range: [Value; 3], width: i64, inits: &[Value]) -> Values {
        let mut starts = Values::from(inits);
        for (value, reduction) in starts.iter_mut().zip(&self.reductions) {
            *value = reduction.start(b, *value, width);
        }
        let op = b.for_op(range, &starts, |b, first, carried| {
            widen::Widener::new(self, width).body(b, first, carried)
        });
        b[op].facts.add(Fact::Scheduled);
        let mut results = b[op].results.clone();
        for ((value, reduction), &init) in results.iter_mut().zip(&self.reductions).zip(inits) {
            *value = reduction.finish(b, init, *value);
        }
        results
    }
}

fn broadcast(b: &mut Builder, scalar: Value, width: i64) -> Value {
    let ty = Type::vector(&[width], b.ty(scalar).clone());
    match b.constant(scalar).cloned() {
        Some(constant) => b.splat_of(constant, &ty),
        None => b.cast(Vector::Broadcast, scalar, ty),
    }
}
