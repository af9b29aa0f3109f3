//! Views of the `index` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::index::*;

views! {
    Cast for Index[CastS, CastU] {
        input: Value = Operand("input"),
    }
    Cmp for Index[Cmp] {
        /// A case of [`PREDICATE`].
        predicate: Attr = Attribute("pred"),
        lhs: Value = Operand("lhs"),
        rhs: Value = Operand("rhs"),
    }
}
