//! Constants, arithmetic and intrinsics.

use super::same_bits;
use crate::prelude::*;
use irjit_ir::dialects::arith::FastMath;
use irjit_ir::dialects::llvm::{Footprint, constant_bytes, is_pointer, member, scalar_constant};
use irjit_ir::dialects::vector::CombiningKind;

/// Gives nothing for the ops that are left to the emitter.
pub(super) fn lower(b: &mut Builder, kind: Llvm, op: &Operation) -> Option<Value> {
    let (ty, mut operands) = (b.ty(*op.results.first()?).clone(), op.operands.clone());
    let new = match kind {
        Llvm::Freeze | Llvm::Expect | Llvm::Bitcast => {
            return Some(same_bits(b, llvm::SameBits::of(b, op).value, ty));
        }
        Llvm::Constant => return constant(b, &llvm::Constant::of(b, op).value, &ty),
        Llvm::ICmp | Llvm::FCmp => {
            for operand in &mut operands {
                if is_pointer(b.ty(*operand)) {
                    *operand = b.cast(Llvm::PtrToInt, *operand, Type::I64);
                }
            }
            let new = match llvm::ICmp::cast(b, op) {
                Some(it) => NewOp::new(Arith::CmpI).with(arith::CmpI::predicate, it.predicate),
                None => NewOp::new(Arith::CmpF)
                    .with(arith::CmpF::predicate, llvm::FCmp::of(b, op).predicate),
            };
            new.operands(&operands)
        }
        Llvm::PowI => {
            let llvm::PowI { base, mut exponent } = llvm::PowI::of(b, op);
            if ty.is_vector() {
                let powers = ty.with_element(b.ty(exponent).clone());
                exponent = b.cast(Vector::Broadcast, exponent, powers);
            }
            NewOp::new(Math::FPowI).operands(&[base, exponent])
        }
        Llvm::ExtractElement | Llvm::InsertElement => {
            let llvm::Lane { vector, value, position } = llvm::Lane::of(b, op);
            let lane = vec![Mixed::Dynamic(b.nearest_index(position, false))];
            match value {
                Some(value) => NewOp::new(Vector::Insert)
                    .operands(&[value, vector])
                    .with(vector::Insert::position, lane),
                None => NewOp::new(Vector::Extract)
                    .operand(vector)
                    .with(vector::Extract::position, lane),
            }
        }
        Llvm::ShuffleVector => {
            let mask = llvm::ShuffleVector::of(b, op).mask;
            NewOp::new(Vector::Shuffle).operands(&operands).with(vector::Shuffle::mask, mask)
        }
        _ => match (equivalent(kind), reduction(kind)) {
            (Some(kind), _) => NewOp::new(kind).operands(&operands),
            (_, Some(kind)) => NewOp::new(Vector::Reduction)
                .operand(operands.pop()?)
                .group(&operands)
                .with(vector::Reduction::kind, kind),
            _ => intrinsic(b, kind, &operands)?,
        },
    };
    let flags = llvm::Float::fastmath
        .read(&op.attrs)
        .filter(|_| new.kind.def().attr(arith::FASTMATH.name).is_some());
    let flags = flags.map(|flags| FastMath::from_bits_truncate(flags.bits()));
    Some(b.value(new.with(arith::Float::fastmath, flags).result(ty)))
}

/// The op that does the same with the same operands.
fn equivalent(kind: Llvm) -> Option<OpKind> {
    macro_rules! table {
        ($($dialect:ident { $($($from:ident)|+ => $to:ident,)* })*) => {
            match kind {
                $($($(Llvm::$from)|+ => Some($dialect::$to.into()),)*)*
                _ => None,
            }
        };
    }
    table! {
        Ub { Undef | Poison | Zero => Poison, }
        Arith {
            Add => AddI, Sub => SubI, Mul => MulI, SDiv => DivSI, UDiv => DivUI, SRem => RemSI,
            URem => RemUI, And => AndI, Or => OrI, Xor => XOrI, Shl => ShLI, LShr => ShRUI,
            AShr => ShRSI, SMax => MaxSI, SMin => MinSI, UMax => MaxUI, UMin => MinUI,
            FAdd => AddF, FSub => SubF, FMul => MulF, FDiv => DivF, FRem => RemF, FNeg => NegF,
            MaxNum => MaxNumF, MinNum => MinNumF, Maximum => MaximumF, Minimum => MinimumF,
            Select => Select, Trunc => TruncI, ZExt => ExtUI, SExt => ExtSI, FPTrunc => TruncF,
            FPExt => ExtF, SIToFP => SIToFP, UIToFP => UIToFP, FPToSI => FPToSI, FPToUI => FPToUI,
        }
        Math {
            FAbs => AbsF, Sqrt => Sqrt, Exp => Exp, Exp2 => Exp2, Log => Log, Log2 => Log2,
            Log10 => Log10, Sin => Sin, Cos => Cos, Tan => Tan, Asin => Asin, Acos => Acos,
            Atan => Atan, Sinh => Sinh, Cosh => Cosh, Tanh => Tanh, Ceil => Ceil, Floor => Floor,
            FTrunc => Trunc, Round => Round, RoundEven | Rint | NearbyInt => RoundEven,
            Atan2 => Atan2, Pow => PowF, CopySign => CopySign, Fma | FMulAdd => Fma,
            Abs => AbsI, Ctlz => Ctlz, Cttz => Cttz, CtPop => CtPop,
        }
    }
}

fn reduction(kind: Llvm) -> Option<CombiningKind> {
    Some(match kind {
        Llvm::ReduceAdd | Llvm::ReduceFAdd => CombiningKind::Add,
        Llvm::ReduceMul | Llvm::ReduceFMul => CombiningKind::Mul,
        Llvm::ReduceAnd => CombiningKind::And,
        Llvm::ReduceOr => CombiningKind::Or,
        Llvm::ReduceXor => CombiningKind::Xor,
        Llvm::ReduceSMax => CombiningKind::MaxSI,
        Llvm::ReduceSMin => CombiningKind::MinSI,
        Llvm::ReduceUMax => CombiningKind::MaxUI,
        Llvm::ReduceUMin => CombiningKind::MinUI,
        Llvm::ReduceFMax => CombiningKind::MaxNumF,
        Llvm::ReduceFMin => CombiningKind::MinNumF,
        Llvm::ReduceFMaximum => CombiningKind::MaximumF,
        Llvm::ReduceFMinimum => CombiningKind::MinimumF,
        _ => return None,
    })
}

/// The other intrinsics that give a value work on integers, and are defined for all of them.
fn intrinsic(b: &Builder, kind: Llvm, operands: &[Value]) -> Option<NewOp> {
    let (name, ty) = (kind.name().strip_prefix("llvm.intr.")?, b.ty(operands[0]));
    let lanes = if ty.is_vector() { format!("v{}", ty.element_count()?) } else { String::new() };
    let name = format!("llvm.{name}.{lanes}{}", ty.element());
    Some(NewOp::new(Irjit::Intrinsic).group(operands).with(irjit::Intrinsic::name, name.into()))
}

fn constant(b: &mut Builder, value: &Attr, ty: &Type) -> Option<Value> {
    match scalar_constant(value, ty) {
        Some(value) => Some(b.constant_of(value)),
        None => Some(from_bytes(b, ty, &constant_bytes(value, ty)?)),
    }
}

/// The constant of type `ty` that lies at the start of `bytes`.
fn from_bytes(b: &mut Builder, ty: &Type, bytes: &[u8]) -> Value {
    if let Some(bytes) = ty.byte_size().and_then(|size| bytes.get(..size as usize)) {
        let dense = Dense { ty: ty.clone(), bytes: bytes.to_vec().into() };
        return b.constant_of(if ty.is_vector() { dense.into() } else { dense.get(0) });
    }
    let members = (0..).map_while(|at| Some((at, member(ty, [at])?)));
    let members = members.take(Footprint::of(ty).map_or(0, |it| it.size as usize));
    let zero = b.value(NewOp::new(Ub::Poison).result(ty.clone()));
    members.fold(zero, |aggregate, (at, (offset, member))| {
        let member = from_bytes(b, member, &bytes[offset as usize..]);
        let insert = NewOp::new(Llvm::InsertValue).operands(&[aggregate, member]);
        b.value(insert.with(llvm::Member::position, vec![at as usize]).result(ty.clone()))
    })
}
