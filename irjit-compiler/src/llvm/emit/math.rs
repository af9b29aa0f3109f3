//! The `math` ops that no pass has inlined: instructions where there are some, and else libm.

use super::arith::liberties;
use super::prelude::*;
use super::types::is_half;
use crate::analysis::values::small_exponent;

impl<'c> Emitter<'c> {
    pub(super) fn math(&self, kind: Math, op: &Operation) -> Parts<'c> {
        let (ty, args) = (self.ty(op.operands[0]), self.parts_of_all(&op.operands));
        let defined_at_edge = |name| self.intrinsic(name, &[args[0], self.bool(false)]);
        let function = |name| self.float_op(ty, &args, |args| self.elementary(name, args));
        vec![match kind {
            Math::AbsI => defined_at_edge("abs"),
            Math::Ctlz => defined_at_edge("ctlz"),
            Math::Cttz => defined_at_edge("cttz"),
            Math::CtPop => self.intrinsic("ctpop", &args),
            Math::IPowI => self.per_lane(&args, &|args| self.int_power(args[0], args[1])),
            Math::FPowI => self.float_power(ty, args[0], math::Power::of(self.ir, op).exponent),
            Math::SinCos => return vec![function("sin"), function("cos")],
            Math::IsFinite | Math::IsInf | Math::IsNaN | Math::IsNormal => {
                self.classify(kind, ty, args[0])
            }
            Math::Fma if is_half(ty) => {
                let args: Vec<_> = args.iter().map(|&arg| self.as_f64(ty, arg)).collect();
                // The product is exact.
                let product = self.binary(Opcode::FMul, args[0], args[1]);
                self.round_f64(ty, self.sum_rounded_to_odd(product, args[2]))
            }
            _ => self.float_op(ty, &args, |args| self.float_math(kind, args, liberties(op))),
        }]
    }

    /// The sum of two `f64`s, with a last bit of one if it is inexact. Rounding that to a narrower
    /// type gives what rounding the exact sum would.
    fn sum_rounded_to_odd(&self, lhs: Val<'c>, rhs: Val<'c>) -> Val<'c> {
        let (add, sub) =
            (|a, b| self.binary(Opcode::FAdd, a, b), |a, b| self.binary(Opcode::FSub, a, b));
        // Knuth's two-sum. The error is a NaN if the sum is not finite.
        let sum = add(lhs, rhs);
        let rhs_share = sub(sum, lhs);
        let error = add(sub(lhs, sub(sum, rhs_share)), sub(rhs, rhs_share));
        let inexact = self.cmp_float(FloatCmp::ONE, error, error.get_type().const_zero());
        let [bits, error] = [sum, error].map(|it| self.cast(Opcode::BitCast, it, self.i64()));
        let too_large = self.binary_imm(Opcode::LShr, self.xor(bits, error), 63);
        let odd = self.binary_imm(Opcode::Or, self.sub(bits, too_large), 1);
        self.select(inexact, self.bitcast(odd, sum.get_type()), sum)
    }

    fn float_math(&self, kind: Math, args: &[Val<'c>], liberties: u32) -> Val<'c> {
        let instruction =
            |name, args: &[Val<'c>]| self.relaxed(self.intrinsic(name, args), liberties);
        match kind {
            Math::AbsF => instruction("fabs", args),
            Math::Ceil => instruction("ceil", args),
            Math::CopySign => instruction("copysign", args),
            Math::Floor => instruction("floor", args),
            Math::Fma => instruction("fma", args),
            Math::Round => instruction("round", args),
            Math::RoundEven => instruction("rint", args),
            Math::Sqrt => instruction("sqrt", args),
            Math::Trunc => instruction("trunc", args),
            Math::Rsqrt => {
                let one = self.float(args[0].get_type(), 1.0);
                self.binary(Opcode::FDiv, one, instruction("sqrt", args))
            }
            Math::ClampF => {
                instruction("maximum", &[instruction("minimum", &[args[0], args[2]]), args[1]])
            }
            Math::PowF => self.elementary("pow", args),
            // The others have libm's names.
            _ => self.elementary(kind.name().trim_start_matches("math."), args),
        }
    }

    /// libm's function for the type of `args`, on each lane. `name` is the one for `f64`.
    fn elementary(&self, name: &str, args: &[Val<'c>]) -> Val<'c> {
        let suffix = if lane_type(args[0].get_type()) == self.f32() { "f" } else { "" };
        self.per_lane(args, &|args| self.libm(&format!("{name}{suffix}"), args))
    }

    pub(super) fn libm(&self, name: &str, args: &[Val<'c>]) -> Val<'c> {
        let ty = args[0].get_type();
        let function = self.declare(name, self.type_of_call(args, Some(ty)));
        // No kernel reads `errno`.
        self.mark(function, "memory");
        self.mark(function, "willreturn");
        self.call_for(ty, self.pointer_to(function), args)
    }

    fn classify(&self, kind: Math, ty: &Type, value: Val<'c>) -> Val<'c> {
        let size = self.magnitude(self.widen(ty, value));
        let is =
            |predicate, bound| self.cmp_float(predicate, size, self.float(size.get_type(), bound));
        let least_normal = match ty.element() {
            Type::Float(FloatKind::F16) => 2f64.powi(-14),
            Type::Float(FloatKind::F64) => f64::MIN_POSITIVE,
            _ => f32::MIN_POSITIVE.into(),
        };
        match kind {
            Math::IsFinite => is(FloatCmp::OLT, f64::INFINITY),
            Math::IsInf => is(FloatCmp::OEQ, f64::INFINITY),
            Math::IsNaN => is(FloatCmp::UNO, 0.0),
            _ => self.and(is(FloatCmp::OLT, f64::INFINITY), is(FloatCmp::OGE, least_normal)),
        }
    }

    fn float_power(&self, ty: &Type, base: Val<'c>, exponent: Value) -> Val<'c> {
        if let Some(count) = small_exponent(self.ir, exponent) {
            return self.float_op(ty, &[base], |args| {
                let one = self.float(args[0].get_type(), 1.0);
                (0..u64::BITS - count.leading_zeros()).rev().fold(one, |power, bit| {
                    let square = self.binary(Opcode::FMul, power, power);
                    if count >> bit & 1 == 1 {
                        self.binary(Opcode::FMul, square, args[0])
                    } else {
                        square
                    }
                })
            });
        }
        // A large exponent loses its parity as a float, so the sign is put back afterwards.
        let (base, exponent) = (self.as_f64(ty, base), self.one(exponent));
        let args = [self.magnitude(base), self.int_to_float(&Type::F64, exponent, true)];
        let size = self.elementary("pow", &args);
        let signed = self.intrinsic("copysign", &[size, base]);
        self.round_f64(ty, self.select(self.resize(exponent, 1, false), signed, size))
    }

    /// Squares and multiplies. A negative power is zero, unless the base is 1 or -1.
    fn int_power(&self, base: Val<'c>, exponent: Val<'c>) -> Val<'c> {
        let (ty, bits) = (base.get_type(), width(base.get_type()));
        let first = [self.int(ty, 1), base, self.resize(exponent, bits.max(2), false)];
        let (round, done) = (self.join_like(&first), self.label());
        self.jump(&round, &first);
        let state = self.enter(&round);
        let power =
            self.select(self.resize(state[2], 1, false), self.mul(state[0], state[1]), state[0]);
        let rest = self.binary_imm(Opcode::LShr, state[2], 1);
        let next = [power, self.mul(state[1], state[1]), rest];
        self.branch(self.is_zero(rest), done, self.edge(&round, &next));
        self.start(done);
        let is_unit = self.or(self.cmp_imm(Cmp::EQ, base, 1), self.cmp_imm(Cmp::EQ, base, -1));
        self.select(self.or(self.cmp_imm(Cmp::SGE, exponent, 0), is_unit), power, ty.const_zero())
    }

    /// `irjit.intrinsic`
    pub(super) fn named_intrinsic(&self, op: &Operation) -> Parts<'c> {
        let (ty, name) = (self.ty(op.result()), &irjit::Intrinsic::of(self.ir, op).name);
        if op.operands.iter().all(|&it| self.ty(it).element().is_int_or_index())
            && !ty.element().is_float()
        {
            let (result, mut args) = (self.llvm_type(ty), self.parts_of_all(&op.operands));
            // Before LLVM 22, x86's dot instructions take their factors as 32-bit lanes.
            if name.starts_with("llvm.x86.avx512.vpdp") && self.machine.llvm.version[0] < 22 {
                args.iter_mut().for_each(|it| *it = self.bitcast(*it, result));
            }
            // Before LLVM 20, only x86's own intrinsic packs lanes in one instruction.
            if let Some(lanes) = name.strip_prefix("llvm.experimental.vector.compress.")
                && self.machine.llvm.version[0] < 20
            {
                let name = format!("llvm.x86.avx512.mask.compress.{lanes}");
                return vec![self.import_for(result, &name, &[args[0], args[2], args[1]])];
            }
            return vec![self.import_for(result, name, &args)];
        }
        // Half floats are held as their bits.
        let args: Vec<_> =
            op.operands.iter().map(|&it| self.number_to_c(self.ty(it), self.parts(it))).collect();
        self.number_from_c(ty, self.import_for(self.c_type(ty), name, &args))
    }
}
