//! The `arith` ops. Whatever LLVM would leave as poison gets a value here.

use super::prelude::*;
use irjit_ir::dialects::arith::{FastMath, FloatPredicate, IntPredicate};

/// An op's fast-math flags by LLVM's bits, which are MLIR's, without those that make poison.
pub(super) fn liberties(op: &Operation) -> u32 {
    arith::fastmath(op).difference(FastMath::NNAN | FastMath::NINF).bits()
}

impl<'c> Emitter<'c> {
    pub(super) fn arith(&mut self, kind: Arith, op: &Operation) -> Emitted<'c> {
        let args = self.parts_of_all(&op.operands);
        let (from, to) = (op.operands.first().map(|&it| self.ty(it)), self.ty(op.result()));
        let (from, bits) = (from.unwrap_or(to), to.element().width().unwrap_or(64).max(1));
        Ok(vec![match kind {
            Arith::Constant => return self.constant(op),
            Arith::Select => {
                let (yes, no) = args[1..].split_at(args.len() / 2);
                return Ok(yes
                    .iter()
                    .zip(no)
                    .map(|(&yes, &no)| self.select(args[0], yes, no))
                    .collect());
            }
            Arith::AddUIExtended => {
                let sum = self.add(args[0], args[1]);
                return Ok(vec![sum, self.cmp(Cmp::ULT, sum, args[0])]);
            }
            Arith::MulSIExtended | Arith::MulUIExtended => {
                let wide = |value| self.resize(value, 2 * bits, kind == Arith::MulSIExtended);
                let product = self.mul(wide(args[0]), wide(args[1]));
                let high = self.binary_imm(Opcode::LShr, product, bits.into());
                return Ok([product, high].map(|half| self.resize(half, bits, false)).into());
            }
            _ if from.is_memref() => return Err(self.not_core(op)),
            Arith::CmpI => {
                let predicate = arith::CmpI::of(self.ir, op).predicate;
                self.cmp(int_predicate(predicate), args[0], args[1])
            }
            Arith::CmpF => {
                let predicate = arith::CmpF::of(self.ir, op).predicate;
                let [lhs, rhs] = [args[0], args[1]].map(|value| self.widen(from, value));
                self.cmp_float(float_predicate(predicate), lhs, rhs)
            }
            Arith::NegF => self.float_op(to, &args, |args| self.negate_float(args[0])),
            Arith::ExtSI | Arith::IndexCast => self.resize(args[0], bits, true),
            Arith::ExtUI | Arith::IndexCastUI | Arith::TruncI => self.resize(args[0], bits, false),
            Arith::ExtF => self.convert_float(from, to, args[0]),
            Arith::TruncF => self.truncate_float(from, to, args[0], op),
            Arith::SIToFP | Arith::UIToFP => self.int_to_float(to, args[0], kind == Arith::SIToFP),
            Arith::FPToSI | Arith::FPToUI if op.facts.has(Fact::InRange) => {
                self.fitting_float_to_int(self.widen(from, args[0]), bits, kind == Arith::FPToSI)
            }
            Arith::FPToSI | Arith::FPToUI => {
                self.float_to_int(from, args[0], bits, kind == Arith::FPToSI)
            }
            Arith::Bitcast => self.bitcast(args[0], self.llvm_type(to)),
            _ if args.len() == 2 => self.combine(kind, to, args[0], args[1], liberties(op)),
            _ => return Err(self.not_core(op)),
        }])
    }

    fn constant(&self, op: &Operation) -> Emitted<'c> {
        let ty = self.llvm_type(self.ty(op.result()));
        Ok(vec![match &arith::Constant::of(self.ir, op).value {
            Attr::Dense(dense) if !dense.ty.is_vector() => return Err(self.not_core(op)),
            Attr::Dense(dense) if dense.is_splat() => {
                self.in_every_lane(ty, self.number(&dense.get(0)))
            }
            Attr::Dense(dense) => self.vector(
                &(0..dense.len()).map(|at| self.number(&dense.get(at))).collect::<Vec<_>>(),
            ),
            number => self.number(number),
        }])
    }

    /// The constant for an integer or a float attribute.
    pub(super) fn number(&self, attr: &Attr) -> Val<'c> {
        let ty = attr.ty().unwrap_or(Type::I64);
        let mut bytes = Vec::new();
        Dense::encode(attr, &mut bytes);
        let word =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let words: Vec<_> = bytes.chunks(8).map(word).chain([0]).collect();
        let bits = self.int_type(ty.width().unwrap_or(64)).into_int_type();
        self.bitcast(bits.const_int_arbitrary_precision(&words).into(), self.llvm_type(&ty))
    }

    /// An op with two operands and a result, all of type `ty`.
    pub(super) fn combine(
        &self,
        kind: Arith,
        ty: &Type,
        lhs: Val<'c>,
        rhs: Val<'c>,
        liberties: u32,
    ) -> Val<'c> {
        if matches!(kind, Arith::ShLI | Arith::ShRSI | Arith::ShRUI)
            && !matches!(ty.element().width(), Some(8 | 16 | 32 | 64))
        {
            // LLVM picks x86's vector shifts by the size of the whole, and then fails on other lanes.
            return self.per_lane(&[lhs, rhs], &|args| self.combine_ints(kind, args[0], args[1]));
        }
        if !ty.element().is_float() {
            return self.combine_ints(kind, lhs, rhs);
        }
        self.float_op(ty, &[lhs, rhs], |args| {
            let instruction = |opcode| self.binary(opcode, args[0], args[1]);
            let result = match kind {
                Arith::AddF => instruction(Opcode::FAdd),
                Arith::SubF => instruction(Opcode::FSub),
                Arith::MulF => instruction(Opcode::FMul),
                Arith::DivF => instruction(Opcode::FDiv),
                Arith::MaximumF => self.intrinsic("maximum", args),
                Arith::MinimumF => self.intrinsic("minimum", args),
                Arith::MaxNumF => self.intrinsic("maxnum", args),
                Arith::MinNumF => self.intrinsic("minnum", args),
                _ => instruction(Opcode::FRem),
            };
            self.relaxed(result, liberties)
        })
    }

    fn combine_ints(&self, kind: Arith, lhs: Val<'c>, rhs: Val<'c>) -> Val<'c> {
        let ty = lhs.get_type();
        let top_bit = self.int(ty, i64::from(width(ty)) - 1);
        let shift = |opcode| {
            let within = self.cmp(Cmp::ULE, rhs, top_bit);
            self.select(within, self.binary(opcode, lhs, rhs), ty.const_zero())
        };
        match kind {
            Arith::AddI => self.add(lhs, rhs),
            Arith::SubI => self.sub(lhs, rhs),
            Arith::MulI => self.mul(lhs, rhs),
            Arith::AndI => self.and(lhs, rhs),
            Arith::OrI => self.or(lhs, rhs),
            Arith::ShLI => shift(Opcode::Shl),
            Arith::ShRUI => shift(Opcode::LShr),
            Arith::ShRSI => self.binary(Opcode::AShr, lhs, self.intrinsic("umin", &[rhs, top_bit])),
            Arith::MaxSI => self.intrinsic("smax", &[lhs, rhs]),
            Arith::MaxUI => self.intrinsic("umax", &[lhs, rhs]),
            Arith::MinSI => self.intrinsic("smin", &[lhs, rhs]),
            Arith::MinUI => self.intrinsic("umin", &[lhs, rhs]),
            Arith::DivSI => self.divide(Opcode::SDiv, lhs, rhs),
            Arith::DivUI => self.divide(Opcode::UDiv, lhs, rhs),
            Arith::RemUI => self.divide(Opcode::URem, lhs, rhs),
            // Its check has replaced a divisor of -1, by which the instruction may overflow.
            Arith::RemSI => self.divide(Opcode::SRem, lhs, rhs),
            Arith::CeilDivUI => {
                let inexact = self.is_nonzero(self.divide(Opcode::URem, lhs, rhs));
                self.add(
                    self.divide(Opcode::UDiv, lhs, rhs),
                    self.resize(inexact, width(ty), false),
                )
            }
            Arith::CeilDivSI => self.divide_rounding(lhs, rhs, true),
            Arith::FloorDivSI => self.divide_rounding(lhs, rhs, false),
            _ => self.xor(lhs, rhs),
        }
    }

    /// A signed quotient, rounded up or down.
    pub(super) fn divide_rounding(&self, lhs: Val<'c>, rhs: Val<'c>, up: bool) -> Val<'c> {
        let quotient = self.divide(Opcode::SDiv, lhs, rhs);
        let inexact = self.is_nonzero(self.divide(Opcode::SRem, lhs, rhs));
        let cut_short = self.cmp_imm(if up { Cmp::SGE } else { Cmp::SLT }, self.xor(lhs, rhs), 0);
        self.add(quotient, self.resize(self.and(inexact, cut_short), width(lhs.get_type()), !up))
    }

    /// A division or a remainder that is known to be defined.
    pub(super) fn divide(&self, opcode: Opcode, lhs: Val<'c>, rhs: Val<'c>) -> Val<'c> {
        let bits = width(lhs.get_type());
        if bits <= 64 {
            return self.binary(opcode, lhs, rhs);
        }
        self.per_lane(&[lhs, rhs], &|args| {
            // For a device, LLVM writes the loop at any width.
            if self.on_device() || self.has_runtime() && bits <= 128 {
                return self.binary(opcode, args[0], args[1]);
            }
            let function = self.long_division(opcode, args[0].get_type());
            self.call_for(args[0].get_type(), self.pointer_to(function), args)
        })
    }

    /// A function that divides without the compiler's support library, which libc lacks. LLVM
    /// writes the loop itself for more than 128 bits, as long as it does not optimise them away.
    fn long_division(&self, opcode: Opcode, ty: Ty<'c>) -> Function<'c> {
        let name = format!("irjit.{opcode:?}.{}", width(ty));
        self.module.get_function(&name).unwrap_or_else(|| {
            let function =
                self.declare_private(&name, self.function_type(&[ty; 2], Some(ty), false));
            self.mark_helper(function);
            self.mark(function, "optnone");
            let (place, signed) = (self.here(), matches!(opcode, Opcode::SDiv | Opcode::SRem));
            let params = self.begin(function);
            let wide = |value| self.resize(value, width(ty).max(192), signed);
            let result = self.binary(opcode, wide(params[0]), wide(params[1]));
            self.ret(Some(self.resize(result, width(ty), false)));
            self.builder.position_at_end(place);
            function
        })
    }
}

fn int_predicate(predicate: IntPredicate) -> Cmp {
    match predicate {
        IntPredicate::Eq => Cmp::EQ,
        IntPredicate::Ne => Cmp::NE,
        IntPredicate::Slt => Cmp::SLT,
        IntPredicate::Sle => Cmp::SLE,
        IntPredicate::Sgt => Cmp::SGT,
        IntPredicate::Sge => Cmp::SGE,
        IntPredicate::Ult => Cmp::ULT,
        IntPredicate::Ule => Cmp::ULE,
        IntPredicate::Ugt => Cmp::UGT,
        IntPredicate::Uge => Cmp::UGE,
    }
}

fn float_predicate(predicate: FloatPredicate) -> FloatCmp {
    match predicate {
        FloatPredicate::False => FloatCmp::PredicateFalse,
        FloatPredicate::Oeq => FloatCmp::OEQ,
        FloatPredicate::Ogt => FloatCmp::OGT,
        FloatPredicate::Oge => FloatCmp::OGE,
        FloatPredicate::Olt => FloatCmp::OLT,
        FloatPredicate::Ole => FloatCmp::OLE,
        FloatPredicate::One => FloatCmp::ONE,
        FloatPredicate::Ord => FloatCmp::ORD,
        FloatPredicate::Ueq => FloatCmp::UEQ,
        FloatPredicate::Ugt => FloatCmp::UGT,
        FloatPredicate::Uge => FloatCmp::UGE,
        FloatPredicate::Ult => FloatCmp::ULT,
        FloatPredicate::Ule => FloatCmp::ULE,
        FloatPredicate::Une => FloatCmp::UNE,
        FloatPredicate::Uno => FloatCmp::UNO,
        FloatPredicate::True => FloatCmp::PredicateTrue,
    }
}
