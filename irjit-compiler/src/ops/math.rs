//! Views of the `math` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::math::*;

views! {
    Power for Math[PowF, IPowI, FPowI] {
        base: Value = Operand("lhs"),
        exponent: Value = Operand("rhs"),
    }
}
