//! What LLVM says an instruction is.
//!
//! A newer LLVM may answer with a value that the bindings' enums lack, and to hold that in one is
//! undefined behaviour. So the answers are read as integers, and `clippy.toml` forbids inkwell's way.

#![allow(unsafe_code)]

use super::{Opcode, Ty};
use inkwell::values::{AsValueRef, InstructionValue};
use llvm_sys::core::{LLVMGetElementType, LLVMTypeOf};
use llvm_sys::prelude::{LLVMDiagnosticInfoRef, LLVMTypeRef, LLVMValueRef};
use llvm_sys::{LLVMOpcode, LLVMTypeKind as Kind};
use std::ffi::c_uint;

unsafe extern "C" {
    fn LLVMGetInstructionOpcode(instruction: LLVMValueRef) -> c_uint;
    fn LLVMGetTypeKind(ty: LLVMTypeRef) -> c_uint;
    pub(super) fn LLVMGetDiagInfoSeverity(info: LLVMDiagnosticInfoRef) -> c_uint;
}

pub(in crate::llvm) fn has_opcode(instruction: InstructionValue, opcode: Opcode) -> bool {
    let wanted: LLVMOpcode = opcode.into();
    // SAFETY: the instruction is alive.
    unsafe { LLVMGetInstructionOpcode(instruction.as_value_ref()) == wanted as c_uint }
}

/// The type of an instruction's result, if that is a number, a pointer or a vector of them.
pub(super) fn number_type(instruction: InstructionValue<'_>) -> Option<Ty<'_>> {
    const LANES: [c_uint; 5] = [
        Kind::LLVMIntegerTypeKind as c_uint,
        Kind::LLVMHalfTypeKind as c_uint,
        Kind::LLVMFloatTypeKind as c_uint,
        Kind::LLVMDoubleTypeKind as c_uint,
        Kind::LLVMPointerTypeKind as c_uint,
    ];
    // SAFETY: the instruction is alive, a vector has an element type, and these kinds are basic types.
    unsafe {
        let ty = LLVMTypeOf(instruction.as_value_ref());
        let is_vector = LLVMGetTypeKind(ty) == Kind::LLVMVectorTypeKind as c_uint;
        let lane = if is_vector { LLVMGetElementType(ty) } else { ty };
        LANES.contains(&LLVMGetTypeKind(lane)).then(|| Ty::new(ty))
    }
}
