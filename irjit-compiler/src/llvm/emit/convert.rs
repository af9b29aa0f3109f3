//! Conversions to, from and between floating-point types. Each rounds once, has no branches, and
//! needs no support routine. A [`Type`] here may be a vector's.

use super::prelude::*;
use super::types::is_half;
use irjit_abi::artifact::Arch;
use irjit_ir::dialects::arith::Rounding;
use {Opcode::And, Opcode::LShr, Opcode::Or, Opcode::Shl};

const F32_INFINITY: i64 = 0x7f80_0000;
const F32_MAGNITUDE: i64 = 0x7fff_ffff;

impl<'c> Emitter<'c> {
    /// What `compute` makes of floats of type `ty`, which it gets as `f32` or `f64`.
    pub(super) fn float_op(
        &self,
        ty: &Type,
        args: &[Val<'c>],
        compute: impl FnOnce(&[Val<'c>]) -> Val<'c>,
    ) -> Val<'c> {
        self.narrow(ty, compute(&args.iter().map(|&arg| self.widen(ty, arg)).collect::<Vec<_>>()))
    }

    fn converts_f16(&self) -> bool {
        self.job.target.arch == Arch::Aarch64 || self.job.target.has("f16c")
    }

    fn reinterpret(&self, value: Val<'c>, lane: Ty<'c>) -> Val<'c> {
        self.cast(Opcode::BitCast, value, lane)
    }

    /// A float of type `ty` as the `f32` or `f64` that it is computed with.
    pub(super) fn widen(&self, ty: &Type, value: Val<'c>) -> Val<'c> {
        match ty.element() {
            Type::Float(FloatKind::BF16) => self
                .reinterpret(self.binary_imm(Shl, self.resize(value, 32, false), 16), self.f32()),
            Type::Float(FloatKind::F16) if self.converts_f16() => {
                let half = self.reinterpret(value, self.context.f16_type().into());
                self.cast(Opcode::FPExt, half, self.f32())
            }
            Type::Float(FloatKind::F16) => self.widen_f16(self.resize(value, 32, false)),
            _ => value,
        }
    }

    fn widen_f16(&self, bits: Val<'c>) -> Val<'c> {
        let magnitude = self.binary_imm(And, bits, 0x7fff);
        let moved = self.binary_imm(Shl, magnitude, 13);
        // The product corrects the exponent's bias, of subnormal numbers too.
        let small = self.reinterpret(moved, self.f32());
        let finite = self.binary(Opcode::FMul, small, self.float(small.get_type(), 2f64.powi(112)));
        let is_finite = self.cmp_imm(Cmp::ULT, magnitude, 0x7c00);
        let special = self.binary_imm(Or, moved, F32_INFINITY);
        let unsigned = self.select(is_finite, self.reinterpret(finite, self.i32()), special);
        let sign = self.binary_imm(Shl, self.xor(bits, magnitude), 16);
        self.reinterpret(self.or(unsigned, sign), self.f32())
    }

    /// The float of type `ty` that is nearest to what [`Self::widen`] would give for it.
    pub(super) fn narrow(&self, ty: &Type, value: Val<'c>) -> Val<'c> {
        match ty.element() {
            Type::Float(FloatKind::BF16) => {
                let bits = self.reinterpret(value, self.i32());
                let nan = self.binary_imm(Or, self.binary_imm(LShr, bits, 16), 0x40);
                let is_nan = self.cmp_float(FloatCmp::UNO, value, value);
                self.resize(self.select(is_nan, nan, self.round_off(bits, 16)), 16, false)
            }
            Type::Float(FloatKind::F16) if self.converts_f16() => {
                let half =
                    self.cast(Opcode::FPTrunc, self.freeze(value), self.context.f16_type().into());
                self.reinterpret(half, self.int_type(16))
            }
            Type::Float(FloatKind::F16) => self.narrow_f16(self.reinterpret(value, self.i32())),
            _ => value,
        }
    }

    /// Drops the `count` lowest bits, rounding to the nearest and from a tie to even.
    fn round_off(&self, bits: Val<'c>, count: i64) -> Val<'c> {
        let odd = self.binary_imm(And, self.binary_imm(LShr, bits, count), 1);
        let bias = self.binary_imm(Opcode::Add, odd, (1 << (count - 1)) - 1);
        self.binary_imm(LShr, self.add(bits, bias), count)
    }

    fn narrow_f16(&self, bits: Val<'c>) -> Val<'c> {
        let constant = |value| self.int(bits.get_type(), value);
        let magnitude = self.binary_imm(And, bits, F32_MAGNITUDE);
        let below = |limit: f32| self.cmp_imm(Cmp::ULT, magnitude, limit.to_bits().into());
        let normal = self.round_off(self.binary_imm(Opcode::Sub, magnitude, 112 << 23), 13);
        // Beside a half, the last place of an `f32` is that of a subnormal `f16`.
        let size = self.reinterpret(magnitude, self.f32());
        let sum = self.binary(Opcode::FAdd, size, self.float(size.get_type(), 0.5));
        let subnormal =
            self.sub(self.reinterpret(sum, self.i32()), constant(0.5f32.to_bits().into()));
        let is_nan = self.cmp_imm(Cmp::UGT, magnitude, F32_INFINITY);
        let special = self.select(is_nan, constant(0x7e00), constant(0x7c00));
        let finite = self.select(below(2f32.powi(-14)), subnormal, normal);
        let sign = self.binary_imm(LShr, self.xor(bits, magnitude), 16);
        self.resize(self.or(self.select(below(65536.0), finite, special), sign), 16, false)
    }

    pub(super) fn as_f64(&self, ty: &Type, value: Val<'c>) -> Val<'c> {
        match ty.element() {
            &Type::F64 => value,
            _ => self.cast(Opcode::FPExt, self.widen(ty, value), self.f64()),
        }
    }

    /// The float of type `ty` that is nearest to an `f64`.
    pub(super) fn round_f64(&self, ty: &Type, value: Val<'c>) -> Val<'c> {
        if *ty.element() == Type::F64 {
            return value;
        }
        let single = self.cast(Opcode::FPTrunc, value, self.f32());
        if !is_half(ty) {
            return single;
        }
        // Rounding to odd first keeps the second rounding right.
        let [exact, rounded] =
            [value, self.as_f64(&Type::F32, single)].map(|it| self.magnitude(it));
        let too_large = self.resize(self.cmp_float(FloatCmp::OGT, rounded, exact), 32, false);
        let inexact = self.resize(self.cmp_float(FloatCmp::ONE, rounded, exact), 32, false);
        let odd = self.or(self.sub(self.reinterpret(single, self.i32()), too_large), inexact);
        self.narrow(ty, self.reinterpret(odd, self.f32()))
    }

    pub(super) fn magnitude(&self, value: Val<'c>) -> Val<'c> {
        self.intrinsic("fabs", &[value])
    }

    pub(super) fn convert_float(&self, from: &Type, to: &Type, value: Val<'c>) -> Val<'c> {
        match (from.element(), to.element()) {
            (&Type::F64, _) => self.round_f64(to, value),
            (_, &Type::F64) => self.as_f64(from, value),
            _ => self.narrow(to, self.widen(from, value)),
        }
    }

    /// `arith.truncf`, whose other rounding modes pick the nearest number or its neighbour.
    pub(super) fn truncate_float(
        &self,
        from: &Type,
        to: &Type,
        value: Val<'c>,
        op: &Operation,
    ) -> Val<'c> {
        let nearest = self.convert_float(from, to, value);
        let mode = arith::Cast::of(self.ir, op).rounding.unwrap_or(Rounding::ToNearestEven);
        if mode == Rounding::ToNearestEven {
            return nearest;
        }
        let (ty, bits) = (nearest.get_type(), to.element().width().unwrap_or(32));
        let size = |raw| self.magnitude(self.as_f64(to, self.bitcast(raw, ty)));
        let (value, raw) =
            (self.as_f64(from, value), self.reinterpret(nearest, self.int_type(bits)));
        let exact = self.magnitude(value);
        let step = |condition| self.resize(condition, bits, false);
        let inner = self.sub(raw, step(self.cmp_float(FloatCmp::OGT, size(raw), exact)));
        let outer = self.add(raw, step(self.cmp_float(FloatCmp::OLT, size(raw), exact)));
        let negative = self.cmp_float(FloatCmp::OLT, value, value.get_type().const_zero());
        let chosen = match mode {
            Rounding::Downward => self.select(negative, outer, inner),
            Rounding::Upward => self.select(negative, inner, outer),
            Rounding::TowardZero => inner,
            _ => {
                let below = self.binary(Opcode::FSub, exact, size(inner));
                let above = self.binary(Opcode::FSub, size(outer), exact);
                self.select(self.cmp_float(FloatCmp::OEQ, below, above), outer, raw)
            }
        };
        self.bitcast(chosen, ty)
    }

    pub(super) fn int_to_float(&self, to: &Type, value: Val<'c>, signed: bool) -> Val<'c> {
        let bits = width(value.get_type());
        let opcode = if signed { Opcode::SIToFP } else { Opcode::UIToFP };
        let whole = || self.resize(value, bits.next_power_of_two().max(8), signed);
        match bits {
            _ if bits <= 64 && !is_half(to) => {
                self.cast(opcode, whole(), self.llvm_type(to.element()))
            }
            ..=24 => self.narrow(to, self.cast(opcode, whole(), self.f32())),
            25..=53 => self.round_f64(to, self.cast(opcode, whole(), self.f64())),
            _ => self.per_lane(&[value], &|args| self.wide_int_to_float(to, args[0], signed)),
        }
    }

    /// Keeps the leading bits, with a last one that says whether any was lost, and scales them.
    fn wide_int_to_float(&self, to: &Type, value: Val<'c>, signed: bool) -> Val<'c> {
        let (ty, kept) = (value.get_type(), if *to.element() == Type::F64 { 63 } else { 53 });
        let negative = if signed { self.cmp_imm(Cmp::SLT, value, 0) } else { self.bool(false) };
        let size = self.select(negative, self.sub(ty.const_zero(), value), value);
        let zeros = self.resize(self.intrinsic("ctlz", &[size, self.bool(false)]), 64, false);
        let dropped = self.intrinsic("usub.sat", &[self.word(i64::from(width(ty)) - kept), zeros]);
        let shift = self.resize(dropped, width(ty), false);
        let leading = self.binary(LShr, size, shift);
        let lost = self.cmp(Cmp::NE, self.binary(Shl, leading, shift), size);
        let leading = self.or(self.resize(leading, 64, false), self.resize(lost, 64, false));
        let exponent =
            self.binary_imm(Opcode::Add, self.intrinsic("umin", &[dropped, self.word(1023)]), 1023);
        let scale = self.reinterpret(self.binary_imm(Shl, exponent, 52), self.f64());
        let size = self.binary(Opcode::FMul, self.cast(Opcode::SIToFP, leading, self.f64()), scale);
        self.round_f64(to, self.select(negative, self.negate_float(size), size))
    }

    /// Rounds a float that has been widened toward zero. What is out of range gives some integer.
    pub(super) fn fitting_float_to_int(&self, value: Val<'c>, bits: u32, signed: bool) -> Val<'c> {
        if bits <= 64 {
            let opcode = if signed || bits < 32 { Opcode::FPToSI } else { Opcode::FPToUI };
            let whole = self.cast(opcode, value, self.int_type(if bits <= 32 { 32 } else { 64 }));
            return self.resize(self.freeze(whole), bits, false);
        }
        let is_single = lane_type(value.get_type()) == self.f32();
        let double = if is_single { self.as_f64(&Type::F32, value) } else { value };
        self.per_lane(&[double], &|args| self.f64_to_wide_int(args[0], bits))
    }

    /// Rounds toward zero. What is out of range gives the nearest integer, and NaN gives zero.
    pub(super) fn float_to_int(
        &self,
        from: &Type,
        value: Val<'c>,
        bits: u32,
        signed: bool,
    ) -> Val<'c> {
        let value = self.widen(from, value);
        let within = self.fitting_float_to_int(value, bits, signed);
        let ty = within.get_type();
        let largest = self.binary_imm(LShr, self.int(ty, -1), i64::from(signed && bits > 1));
        let largest = if signed && bits == 1 { ty.const_zero() } else { largest };
        let limit = 2f64.powi(bits as i32 - i32::from(signed));
        let is = |predicate, bound| {
            self.cmp_float(predicate, value, self.float(value.get_type(), bound))
        };
        let result = self.select(is(FloatCmp::OGE, limit), largest, within);
        if !signed {
            return self.select(is(FloatCmp::OGT, 0.0), result, ty.const_zero());
        }
        let result = self.select(is(FloatCmp::OLE, -limit), self.not(largest), result);
        self.select(is(FloatCmp::UNO, 0.0), ty.const_zero(), result)
    }

    /// Some integer, which is the right one if `value` is in range.
    fn f64_to_wide_int(&self, value: Val<'c>, bits: u32) -> Val<'c> {
        let raw = self.reinterpret(value, self.i64());
        let fraction = self.binary_imm(Or, self.binary_imm(And, raw, (1 << 52) - 1), 1 << 52);
        let exponent = self.binary_imm(And, self.binary_imm(LShr, raw, 52), 0x7ff);
        let amount = |from, less, most: u32| {
            let amount = self.intrinsic("usub.sat", &[from, less]);
            self.intrinsic("umin", &[amount, self.word(most.into())])
        };
        let whole = self.binary(LShr, fraction, amount(self.word(1075), exponent, 63));
        let up = self.resize(amount(exponent, self.word(1075), bits - 1), bits, false);
        let size = self.binary(Shl, self.resize(whole, bits, false), up);
        self.select(
            self.cmp_imm(Cmp::SLT, raw, 0),
            self.sub(size.get_type().const_zero(), size),
            size,
        )
    }
}
