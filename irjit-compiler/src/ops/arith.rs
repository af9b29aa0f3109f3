//! Views of the `arith` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::arith::*;

views! {
    Constant for Arith[Constant] {
        value: Attr = Attribute("value"),
    }
    Binary for Arith[
        AddI, SubI, MulI, DivSI, DivUI, CeilDivSI, CeilDivUI, FloorDivSI, RemSI, RemUI, AndI, OrI,
        XOrI, ShLI, ShRSI, ShRUI, MaxSI, MaxUI, MinSI, MinUI, AddUIExtended, MulSIExtended,
        MulUIExtended, AddF, SubF, MulF, DivF, RemF, MaximumF, MinimumF, MaxNumF, MinNumF, CmpI, CmpF
    ] {
        lhs: Value = Operand("lhs"),
        rhs: Value = Operand("rhs"),
    }
    /// Its key reads the flags of any op that has them.
    Float for Arith[
        NegF, AddF, SubF, MulF, DivF, RemF, MaximumF, MinimumF, MaxNumF, MinNumF, ExtF, TruncF, CmpF
    ] {
        fastmath: Option<FastMath> = Attribute("fastmath"),
    }
    Cast for Arith[
        ExtSI, ExtUI, TruncI, ExtF, TruncF, SIToFP, UIToFP, FPToSI, FPToUI, IndexCast, IndexCastUI,
        Bitcast
    ] {
        input: Value = Operand("in"),
        rounding: Option<Rounding> = Attribute("roundingmode"),
    }
    CmpI for Arith[CmpI] {
        predicate: IntPredicate = Attribute("predicate"),
        lhs: Value = Operand("lhs"),
        rhs: Value = Operand("rhs"),
    }
    CmpF for Arith[CmpF] {
        predicate: FloatPredicate = Attribute("predicate"),
        lhs: Value = Operand("lhs"),
        rhs: Value = Operand("rhs"),
    }
    Select for Arith[Select] {
        condition: Value = Operand("condition"),
        if_true: Value = Operand("true_value"),
        if_false: Value = Operand("false_value"),
    }
}

/// The liberties that a floating-point op of `arith`, `math`, `complex` or `vector` allows.
pub(crate) fn fastmath(op: &Operation) -> FastMath {
    Float::fastmath.read(&op.attrs).unwrap_or_default()
}
