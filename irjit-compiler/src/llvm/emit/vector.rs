//! The `vector` ops, and work on vectors that goes lane by lane.

use super::arith::liberties;
use super::prelude::*;
use super::types::{is_half, stored_alignment, stored_size};
use crate::analysis::values::is_storable;
use crate::build::reduction::identity;
use crate::llvm::code::Masked;
use irjit_abi::artifact::Arch;
use irjit_ir::dialects::vector::CombiningKind;

/// The most lanes that are handled one after another without a loop.
const UNROLLED_LANES: u32 = 16;

/// The most registers of one vector that are stored in order.
const MOST_ORDERED_STORES: u64 = 16;

type LaneFn<'f, 'c> = &'f dyn Fn(&[Val<'c>]) -> Val<'c>;

impl<'c> Emitter<'c> {
    pub(super) fn vector_op(&mut self, kind: Vector, op: &Operation) -> Emitted<'c> {
        let source = || self.one(vector::Unary::of(self.ir, op).source);
        let count = |value: Value| self.ty(value).element_count().unwrap_or(1) as u32;
        let lane_at = |position: &[Mixed]| match position.first() {
            Some(Mixed::Dynamic(at)) => self.one(*at),
            Some(Mixed::Static(at)) => self.word(*at),
            None => self.word(0),
        };
        // A lane that is not there would be poison.
        let inside =
            |at, vector| self.intrinsic("umin", &[at, self.word(i64::from(count(vector)) - 1)]);
        Ok(vec![match kind {
            Vector::Print => {
                self.print(op);
                return Ok(vec![]);
            }
            Vector::Broadcast => self.splat(source(), count(op.result())),
            Vector::Step => {
                let lane = self.llvm_type(self.ty(op.result()).element());
                self.vector(
                    &(0..count(op.result()))
                        .map(|at| self.int(lane, at.into()))
                        .collect::<Vec<_>>(),
                )
            }
            Vector::ShapeCast => source(),
            Vector::BitCast => self.bitcast(source(), self.llvm_type(self.ty(op.result()))),
            Vector::Extract => {
                let vector::Extract { source, position } = vector::Extract::of(self.ir, op);
                self.lane(self.one(source), inside(lane_at(&position), source))
            }
            Vector::Insert => {
                let vector::Insert { value, dest, position } = vector::Insert::of(self.ir, op);
                self.with_lane(self.one(dest), inside(lane_at(&position), dest), self.one(value))
            }
            Vector::Shuffle => {
                let vector::Shuffle { first, second, mask } = vector::Shuffle::of(self.ir, op);
                self.shuffle_any(self.one(first), self.one(second), &mask)
            }
            Vector::Reduction => self.reduction(op).ok_or_else(|| self.not_core(op))?,
            _ => return self.vector_access(kind, op),
        }])
    }

    /// As [`Code::shuffle`], for vectors of any two lengths.
    pub(super) fn shuffle_any(&self, left: Val<'c>, right: Val<'c>, picks: &[i64]) -> Val<'c> {
        let [left_count, right_count] = [left, right].map(|it| lanes(it.get_type()).unwrap_or(1));
        let count = left_count.max(right_count);
        let pad = |vector, own: u32| match own == count {
            true => vector,
            false => self.shuffle(vector, vector, (0..count).map(|at| at.min(own - 1))),
        };
        // -1 asks for poison, for which any lane will do.
        let pick = |&at: &i64| match at.max(0) as u32 {
            at if at < left_count => at,
            at => at - left_count + count,
        };
        self.shuffle(pad(left, left_count), pad(right, right_count), picks.iter().map(pick))
    }

    fn reduction(&self, op: &Operation) -> Option<Val<'c>> {
        let vector::Reduction { kind, source, acc, .. } = vector::Reduction::of(self.ir, op);
        let (ty, vector, flags) = (self.ty(op.result()), self.one(source), liberties(op));
        let start = acc.map(|start| self.one(start));
        let (combiner, name) = reducer(kind, ty.is_float());
        let combine = |all, next| self.combine(combiner, ty, all, next, flags);
        let name = format!("vector.reduce.{name}");
        if let Arith::AddF | Arith::MulF = combiner {
            let start = start.or_else(|| Some(self.number(&identity(combiner, ty)?)))?;
            if is_half(ty) {
                return Some(
                    self.fold_lanes(&[vector], start, &|all, _, lane| combine(all, lane[0])),
                );
            }
            let call = self.intrinsic_for(
                Some(start.get_type()),
                &name,
                &[vector.get_type()],
                &[start, vector],
            );
            return Some(self.relaxed(call.try_as_basic_value().unwrap_basic(), flags));
        }
        let reduced = self.float_op(ty, &[vector], |args| {
            self.intrinsic_giving(lane_type(args[0].get_type()), &name, args)
        });
        Some(start.map_or(reduced, |start| combine(start, reduced)))
    }

    fn vector_access(&self, kind: Vector, op: &Operation) -> Emitted<'c> {
        match kind {
            Vector::Load => {
                let vector::PlainAccess { base, indices, .. } = OpView::of(self.ir, op);
                let address = self.element_address(base, &indices);
                Ok(self.load_value(self.ty(op.result()), address))
            }
            Vector::Store => {
                let vector::Store { value, base, indices } = vector::Store::of(self.ir, op);
                let address = self.element_address(base, &indices);
                if op.facts.has(Fact::Nontemporal) {
                    self.store_nontemporal_vector(value, address);
                } else {
                    self.store_vector(value, address);
                }
                Ok(vec![])
            }
            Vector::MaskedLoad => Ok(self.masked(Masked::Load, op)),
            Vector::MaskedStore => Ok(self.masked(Masked::Store, op)),
            Vector::ExpandLoad => Ok(self.masked(Masked::ExpandLoad, op)),
            Vector::CompressStore => Ok(self.masked(Masked::CompressStore, op)),
            Vector::Gather => Ok(self.masked(Masked::Gather, op)),
            Vector::Scatter => Ok(self.masked(Masked::Scatter, op)),
            _ => Err(self.not_core(op)),
        }
    }

    /// LLVM would store the registers of a wide vector from the last to the first. An x86 core joins
    /// stores that share a cache line only if they come in order.
    fn store_vector(&self, value: Value, address: Val<'c>) {
        let (ty, register) = (self.ty(value), self.job.machine.integer_vector_bytes as u32);
        let bytes = stored_size(ty);
        let is_split = self.job.target.arch == Arch::X86_64
            && !self.on_device()
            && is_storable(ty.element())
            && (2..=MOST_ORDERED_STORES).contains(&(bytes / u64::from(register)))
            && ty.element_count().is_some_and(|it| it.count_ones() == 1);
        if !is_split {
            return self.store_value(ty, self.parts(value), address);
        }
        for (part, address) in self.registers_at(value, address) {
            self.store(part, address, stored_alignment(ty));
        }
    }

    fn store_nontemporal_vector(&self, value: Value, address: Val<'c>) {
        let register = self.job.machine.integer_vector_bytes as u64;
        for (part, address) in self.registers_at(value, address) {
            self.store_nontemporal(part, address, stored_size(self.ty(value)).min(register));
        }
    }

    /// Each register of a vector, with its place if the whole lies at `address`.
    fn registers_at(
        &self,
        value: Value,
        address: Val<'c>,
    ) -> impl Iterator<Item = (Val<'c>, Val<'c>)> {
        let (ty, whole) = (self.ty(value), self.one(value));
        let bytes = stored_size(ty) as u32;
        let register = bytes.min(self.job.machine.integer_vector_bytes as u32);
        let lanes = register / stored_size(ty.element()) as u32;
        (0..bytes / register).map(move |number| {
            let part = self.shuffle(whole, whole, number * lanes..(number + 1) * lanes);
            (part, self.at_byte(address, (number * register) as usize))
        })
    }

    fn masked(&self, kind: Masked, op: &Operation) -> Parts<'c> {
        let vector::MaskedAccess { base, indices, offsets, mask, data: vector } =
            OpView::of(self.ir, op);
        let (ty, mask) = (self.ty(vector), self.one(mask));
        let mut address = self.loose_address(base, &indices);
        if let Some(offsets) = offsets {
            address = self.element(address, self.view(base).element_size, self.one(offsets));
        }
        let value = self.stored(ty, self.one(vector));
        let loaded = self.masked_access(kind, address, mask, value, stored_alignment(ty));
        loaded.map(|loaded| self.unstored(loaded, self.llvm_type(ty))).into_iter().collect()
    }

    /// What `compute` makes of scalars, or of each lane of vectors.
    pub(super) fn per_lane(&self, args: &[Val<'c>], compute: LaneFn<'_, 'c>) -> Val<'c> {
        let Some(count) = lanes(args[0].get_type()) else { return compute(args) };
        let lanes_at = |at| args.iter().map(|&arg| self.lane(arg, at)).collect::<Vec<_>>();
        let first = compute(&lanes_at(self.word(0)));
        let all = self.splat(first, count);
        if count <= UNROLLED_LANES {
            let places = (1..count).map(|at| self.word(at.into()));
            return places.fold(all, |all, at| self.with_lane(all, at, compute(&lanes_at(at))));
        }
        let results = self.spill(all);
        self.fold_lanes(args, self.bool(false), &|nothing, at, lanes| {
            results.set(self, at, compute(lanes));
            nothing
        });
        self.unstored(self.load(results.stored, results.memory, 1), all.get_type())
    }

    /// A loop that passes a value through `step`, with each position and the lanes there.
    fn fold_lanes(
        &self,
        vectors: &[Val<'c>],
        start: Val<'c>,
        step: &dyn Fn(Val<'c>, Val<'c>, &[Val<'c>]) -> Val<'c>,
    ) -> Val<'c> {
        let count = lanes(vectors[0].get_type()).unwrap_or(1);
        let spilled: Vec<_> = vectors.iter().map(|&vector| self.spill(vector)).collect();
        let (body, done) = (self.join_like(&[self.word(0), start]), self.label());
        self.jump(&body, &[self.word(0), start]);
        let state = self.enter(&body);
        let lanes: Vec<_> = spilled.iter().map(|vector| vector.get(self, state[0])).collect();
        let value = step(state[1], state[0], &lanes);
        let next = self.binary_imm(Opcode::Add, state[0], 1);
        let back = self.edge(&body, &[next, value]);
        let again = self.branch(self.cmp_imm(Cmp::ULT, next, count.into()), back, done);
        self.hint_loop(again, &[("llvm.loop.unroll.disable", None)]);
        self.start(done);
        value
    }

    fn spill(&self, vector: Val<'c>) -> Spilled<'c> {
        let lane = lane_type(vector.get_type());
        let size = self.size_of(lane);
        let stored =
            if lane.is_int_type() { self.resize(vector, 8 * size as u32, false) } else { vector };
        let memory = self.stack(size * u64::from(lanes(vector.get_type()).unwrap_or(1)), 16);
        self.store(stored, memory, 1);
        Spilled { memory, stored: stored.get_type(), lane, size }
    }
}

/// A vector on the stack, with each lane in `size` bytes of its own.
struct Spilled<'c> {
    memory: Val<'c>,
    stored: Ty<'c>,
    lane: Ty<'c>,
    size: u64,
}

impl<'c> Spilled<'c> {
    fn get(&self, code: &Emitter<'c>, at: Val<'c>) -> Val<'c> {
        let address = code.element(self.memory, self.size, at);
        code.unstored(code.load(lane_type(self.stored), address, 1), self.lane)
    }

    fn set(&self, code: &Emitter<'c>, at: Val<'c>, value: Val<'c>) {
        let stored = code.unstored(value, lane_type(self.stored));
        code.store(stored, code.element(self.memory, self.size, at), 1);
    }
}

/// The op that combines two lanes, and LLVM's name for the reduction.
fn reducer(kind: CombiningKind, is_float: bool) -> (Arith, &'static str) {
    match kind {
        CombiningKind::Add if is_float => (Arith::AddF, "fadd"),
        CombiningKind::Mul if is_float => (Arith::MulF, "fmul"),
        CombiningKind::Add => (Arith::AddI, "add"),
        CombiningKind::Mul => (Arith::MulI, "mul"),
        CombiningKind::MinUI => (Arith::MinUI, "umin"),
        CombiningKind::MinSI => (Arith::MinSI, "smin"),
        CombiningKind::MaxUI => (Arith::MaxUI, "umax"),
        CombiningKind::MaxSI => (Arith::MaxSI, "smax"),
        CombiningKind::And => (Arith::AndI, "and"),
        CombiningKind::Or => (Arith::OrI, "or"),
        CombiningKind::Xor => (Arith::XOrI, "xor"),
        CombiningKind::MinNumF => (Arith::MinNumF, "fmin"),
        CombiningKind::MaxNumF => (Arith::MaxNumF, "fmax"),
        CombiningKind::MinimumF => (Arith::MinimumF, "fminimum"),
        CombiningKind::MaximumF => (Arith::MaximumF, "fmaximum"),
    }
}
