//! The instructions that inkwell lacks, or offers only for one kind of value at a time.
//!
//! Every pointer passed to LLVM here comes from a live inkwell value of one context, and the
//! builder has a position. That is all that these functions of the C API need.

#![allow(unsafe_code)]

use super::{AtomicOrdering, Cmp, Code, FloatCmp, Opcode, Ty, Val, has_opcode};
use inkwell::AtomicRMWBinOp;
use inkwell::types::AsTypeRef;
use inkwell::values::{AsValueRef, BasicValue, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode};

/// Calls one of LLVM's builder functions with the builder first and an empty name last.
macro_rules! build {
    ($code:expr, $function:ident($($arg:expr),*)) => {
        // SAFETY: see the module's comment. The result is a value of a basic type.
        unsafe { Val::new($function($code.builder.as_mut_ptr(), $($arg,)* c"".as_ptr())) }
    };
}

/// A property of a loop, such as `llvm.loop.unroll.disable`, with its value if it has one.
pub(in crate::llvm) type LoopHint<'c> = (&'static str, Option<Val<'c>>);

/// Sets the alignment of a load, a store or an `alloca`.
pub(super) fn set_alignment(instruction: Option<InstructionValue>, alignment: u64) {
    if let Some(instruction) = instruction {
        let _ = instruction.set_alignment(alignment as u32);
    }
}

impl<'c> Code<'c> {
    pub fn array_of(&self, element: Ty<'c>, len: u64) -> Ty<'c> {
        // SAFETY: see the module's comment.
        unsafe { Ty::new(LLVMArrayType2(element.as_type_ref(), len)) }
    }

    pub fn is_constant(&self, value: Val<'c>) -> bool {
        // SAFETY: see the module's comment.
        unsafe { LLVMIsConstant(value.as_value_ref()) != 0 }
    }

    pub fn cmp(&self, predicate: Cmp, lhs: Val<'c>, rhs: Val<'c>) -> Val<'c> {
        build!(self, LLVMBuildICmp(predicate.into(), lhs.as_value_ref(), rhs.as_value_ref()))
    }

    pub fn cmp_float(&self, predicate: FloatCmp, lhs: Val<'c>, rhs: Val<'c>) -> Val<'c> {
        build!(self, LLVMBuildFCmp(predicate.into(), lhs.as_value_ref(), rhs.as_value_ref()))
    }

    pub fn select(&self, condition: Val<'c>, yes: Val<'c>, no: Val<'c>) -> Val<'c> {
        let [condition, yes, no] = [condition, yes, no].map(|value| value.as_value_ref());
        build!(self, LLVMBuildSelect(condition, yes, no))
    }

    pub fn negate_float(&self, value: Val<'c>) -> Val<'c> {
        build!(self, LLVMBuildFNeg(value.as_value_ref()))
    }

    pub fn freeze(&self, value: Val<'c>) -> Val<'c> {
        build!(self, LLVMBuildFreeze(value.as_value_ref()))
    }

    /// A sum that does not wrap, as a signed or as an unsigned number, wherever it is used.
    pub fn add_no_wrap(&self, lhs: Val<'c>, rhs: Val<'c>, signed: bool) -> Val<'c> {
        let (lhs, rhs) = (lhs.as_value_ref(), rhs.as_value_ref());
        if signed {
            build!(self, LLVMBuildNSWAdd(lhs, rhs))
        } else {
            build!(self, LLVMBuildNUWAdd(lhs, rhs))
        }
    }

    /// A product that does not wrap as a signed number, wherever it is used.
    pub fn mul_no_wrap(&self, lhs: Val<'c>, rhs: Val<'c>) -> Val<'c> {
        build!(self, LLVMBuildNSWMul(lhs.as_value_ref(), rhs.as_value_ref()))
    }

    /// The address of the element at `index`, or at each of a vector of them, which may lie anywhere.
    pub fn element(&self, base: Val<'c>, element_size: u64, index: Val<'c>) -> Val<'c> {
        let (ty, mut index) = (self.bytes_type(element_size).as_type_ref(), index.as_value_ref());
        build!(self, LLVMBuildGEP2(ty, base.as_value_ref(), &mut index, 1))
    }

    /// As [`Self::element`], where it lies in the same object as `base` wherever it is used.
    pub fn element_within(&self, base: Val<'c>, element_size: u64, index: Val<'c>) -> Val<'c> {
        let (ty, mut index) = (self.bytes_type(element_size).as_type_ref(), index.as_value_ref());
        build!(self, LLVMBuildInBoundsGEP2(ty, base.as_value_ref(), &mut index, 1))
    }

    /// Allows the instruction that has just made `value` the liberties in `flags`, by LLVM's bits.
    pub fn relaxed(&self, value: Val<'c>, flags: u32) -> Val<'c> {
        if flags != 0 && value.as_instruction_value().is_some_and(|it| it.can_use_fast_math_flags())
        {
            // SAFETY: see the module's comment. The instruction takes such flags.
            unsafe { LLVMSetFastMathFlags(value.as_value_ref(), flags) };
        }
        value
    }

    /// Loads an integer that is aligned to its size.
    pub fn load_atomic(&self, ty: Ty<'c>, address: Val<'c>, ordering: AtomicOrdering) -> Val<'c> {
        let value = self.load(ty, address, u64::from(super::width(ty) / 8));
        if let Some(load) = value.as_instruction_value().filter(|it| has_opcode(*it, Opcode::Load))
        {
            let _ = load.set_atomic_ordering(ordering);
        }
        value
    }

    /// Updates an integer that is aligned to its size, and gives the old one.
    pub fn update_atomic(
        &self,
        update: AtomicRMWBinOp,
        address: Val<'c>,
        value: Val<'c>,
        ordering: AtomicOrdering,
    ) -> Val<'c> {
        let (builder, address) = (self.builder.as_mut_ptr(), address.as_value_ref());
        let (update, value, ordering) = (update.into(), value.as_value_ref(), ordering.into());
        // SAFETY: see the module's comment.
        unsafe { Val::new(LLVMBuildAtomicRMW(builder, update, address, value, ordering, 0)) }
    }

    /// Gives properties to the loop whose back edge is `branch`.
    pub fn hint_loop(&self, branch: InstructionValue<'c>, hints: &[LoopHint<'c>]) {
        if hints.is_empty() {
            return;
        }
        let context = self.context.raw();
        // SAFETY: see the module's comment. A loop's node must begin with itself, so it is made
        // around a placeholder, which replacing frees.
        unsafe {
            let placeholder = LLVMTemporaryMDNode(context, std::ptr::null_mut(), 0);
            let mut nodes = vec![placeholder];
            for (name, value) in hints {
                let mut parts =
                    vec![LLVMMDStringInContext2(context, name.as_ptr().cast(), name.len())];
                parts.extend(value.map(|value| LLVMValueAsMetadata(value.as_value_ref())));
                nodes.push(LLVMMDNodeInContext2(context, parts.as_mut_ptr(), parts.len()));
            }
            let node = LLVMMDNodeInContext2(context, nodes.as_mut_ptr(), nodes.len());
            LLVMMetadataReplaceAllUsesWith(placeholder, node);
            let kind = self.context.get_kind_id("llvm.loop");
            LLVMSetMetadata(branch.as_value_ref(), kind, LLVMMetadataAsValue(context, node));
        }
    }
}
