//! Views of the `math` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::math::*;

views! {
    Abs for Math[AbsF, AbsI] {
        operand: Value = Operand("operand"),
    }

    Power for Math[PowF, IPowI, FPowI] {
        base: Value = Operand("lhs"),
        exponent: Value = Operand("rhs"),
    }
}
