//! Views of the `llvm` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::llvm::*;

views! {
    Function for Llvm[Func] {
        ty: Type = Attribute("function_type"),
    }
    Global for Llvm[Global] {
        ty: Type = Attribute("global_type"),
        is_constant: bool = Attribute("constant"),
        alignment: Option<i64> = Attribute("alignment"),
    }
    Symbol for Llvm[Func, Global] {
        linkage: Option<Linkage> = Attribute("linkage"),
    }
    AddressOf for Llvm[AddressOf] {
        name: Name = Attribute("global_name"),
    }
    Call for Llvm[Call] {
        callee: Option<Name> = Attribute("callee"),
        /// The arguments, after the callee's address if it has no name.
        operands: Values = Operand("callee_operands"),
        variadic_type: Option<Type> = Attribute("var_callee_type"),
    }
    CallPointer for Llvm[CallPointer] {
        args: Values = Operand("args"),
        /// How many arguments come before the `...`, if the callee has that.
        fixed: Option<usize> = Attribute("fixed"),
    }

    Constant for Llvm[Constant] {
        value: Attr = Attribute("value"),
    }
    /// Its key reads the flags of any op that has them.
    Float for Llvm[FAdd, FSub, FMul, FDiv, FRem, FNeg, FCmp] {
        fastmath: Option<FastMath> = Attribute("fastmathFlags"),
    }
    /// An op whose result has the bits of an operand.
    SameBits for Llvm[Freeze, Expect, Bitcast] {
        value: Value = Operand("a|arg"),
    }
    ICmp for Llvm[ICmp] {
        predicate: irjit_ir::dialects::arith::IntPredicate = Attribute("predicate"),
    }
    FCmp for Llvm[FCmp] {
        predicate: irjit_ir::dialects::arith::FloatPredicate = Attribute("predicate"),
    }
    PowI for Llvm[PowI] {
        base: Value = Operand("a"),
        exponent: Value = Operand("b"),
    }
    Lane for Llvm[ExtractElement, InsertElement] {
        vector: Value = Operand("vector"),
        value: Option<Value> = Operand("value"),
        position: Value = Operand("position"),
    }
    ShuffleVector for Llvm[ShuffleVector] {
        mask: Vec<i64> = Attribute("mask"),
    }
    Member for Llvm[ExtractValue, InsertValue] {
        position: Vec<usize> = Attribute("position"),
    }

    Alloca for Llvm[Alloca] {
        count: Value = Operand("arraySize"),
        element: Type = Attribute("elem_type"),
        alignment: Option<i64> = Attribute("alignment"),
    }
    GetElementPtr for Llvm[GetElementPtr] {
        base: Value = Operand("base"),
        element: Type = Attribute("elem_type"),
        /// `i32::MIN` stands for the next operand.
        constant_indices: Vec<i64> = Attribute("rawConstantIndices"),
    }
}
