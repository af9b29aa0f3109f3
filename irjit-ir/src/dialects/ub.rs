//! The `ub` dialect: what MLIR leaves undefined, and irjit defines.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `ub` dialect.
    Ub "ub" {
        /// Gives zero.
        Poison "poison" => OpDef::new(Effects::Pure)
            .results(&[one("result", ANY)])
            .attrs(&[optional_attr("value", AttrKind::ANY)])
            .format("attr-dict {<$value>} : type($result)"),
        /// Fails the call.
        Unreachable "unreachable" => OpDef::new(Effects::Control)
            .with(Traits::TERMINATOR)
            .format("attr-dict"),
    }
}
