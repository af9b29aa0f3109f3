//! The `vector` ops, and work on vectors that goes lane by lane.

use super::arith::liberties;
use super::prelude::*;
use super::types::{is_half, stored_alignment};
use crate::llvm::code::Masked;
use irjit_ir::dialects::vector::CombiningKind;

/// The most lanes that are handled one after another without a loop.
const UNROLLED_LANES: u32 = 16;

type LaneFn<'f, 'c> = &'f dyn Fn(&[Val<'c>]) -> Val<'c>;

impl<'c> Emitter<'c> {
    pub(super) fn vector_op(&mut self, kind: Vector, op: &Operation) -> Emitted<'c> {
        let arg = |at: usize| self.one(op.operands[at]);
        let count = |value: Value| self.ty(value).element_count().unwrap_or(1) as u32;
        let position = |group| match op.mixed("static_position", group).first() {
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
            Vector::Broadcast => self.splat(arg(0), count(op.result())),
            Vector::Step => {
                let lane = self.llvm_type(self.ty(op.result()).element());
                self.vector(
                    &(0..count(op.result()))
                        .map(|at| self.int(lane, at.into()))
                        .collect::<Vec<_>>(),
                )
            }
            Vector::ShapeCast => arg(0),
            Vector::BitCast => self.bitcast(arg(0), self.llvm_type(self.ty(op.result()))),
            Vector::Extract => self.lane(arg(0), inside(position(1), op.operands[0])),
            Vector::Insert => self.with_lane(arg(1), inside(position(2), op.operands[1]), arg(0)),
            Vector::Shuffle => self.shuffle_any(arg(0), arg(1), &op.attrs.ints("mask")),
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
        let (ty, vector, flags) = (self.ty(op.result()), self.one(op.operands[0]), liberties(op));
        let start = op.operands.get(1).map(|&start| self.one(start));
        let (combiner, name) = reducer(op.attrs.keyword("kind")?, ty.is_float());
        let combine = |all, next| self.combine(combiner, ty, all, next, flags);
        let name = format!("vector.reduce.{name}");
        if let Arith::AddF | Arith::MulF = combiner {
            let neutral = if combiner == Arith::AddF { -0.0 } else { 1.0 };
            let neutral =
                self.narrow(ty, self.float(lane_type(self.widen(ty, vector).get_type()), neutral));
            let start = start.unwrap_or(neutral);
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
        let last = op.operands[op.operands.len() - 1];
        match kind {
            Vector::Load => {
                let address = self.element_address(op.operands[0], op.group(1));
                Ok(self.load_value(self.ty(op.result()), address))
            }
            Vector::Store => {
                let address = self.element_address(op.operands[1], op.group(2));
                self.store_value(self.ty(op.operands[0]), self.parts(op.operands[0]), address);
                Ok(vec![])
            }
            Vector::MaskedLoad => Ok(self.masked(Masked::Load, op, last)),
            Vector::MaskedStore => Ok(self.masked(Masked::Store, op, last)),
            Vector::ExpandLoad => Ok(self.masked(Masked::ExpandLoad, op, last)),
            Vector::CompressStore => Ok(self.masked(Masked::CompressStore, op, last)),
            Vector::Gather => Ok(self.masked(Masked::Gather, op, last)),
            Vector::Scatter => Ok(self.masked(Masked::Scatter, op, last)),
            _ => Err(self.not_core(op)),
        }
    }

    /// `vector` is what the access stores, or gives where the mask is off.
    fn masked(&self, kind: Masked, op: &Operation, vector: Value) -> Parts<'c> {
        let (ty, mask) = (self.ty(vector), self.one(op.operands[op.operands.len() - 2]));
        let mut address = self.loose_address(op.operands[0], op.group(1));
        if op.is(Vector::Gather) || op.is(Vector::Scatter) {
            let element_size = self.view(op.operands[0]).element_size;
            address = self.element(address, element_size, self.one(op.group(2)[0]));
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
