//! The `ub` dialect: what MLIR leaves undefined, and irjit defines.

use super::prelude::*;
use crate::verify::{Subject, Verdict};

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `ub` dialect.
    Ub "ub" {
        /// Gives zero.
        Poison "poison" => OpDef::new(Effects::Pure)
            .results(&[one("result", ANY)])
            .attrs(&[optional_attr("value", AttrKind::ANY)])
            .format("attr-dict {<$value>} : type($result)")
            .verify(has_a_zero),
        /// Fails the call.
        Unreachable "unreachable" => OpDef::new(Effects::Control)
            .with(Traits::TERMINATOR)
            .format("attr-dict"),
    }
}

fn has_a_zero(op: &Subject) -> Verdict {
    match op.ty(op.result()) {
        ty @ (Type::MemRef(_) | Type::Function(_)) => Err(op.unsupported(format!("of `{ty}`"))),
        ty if ty.is_tensor() && ty.static_shape().is_none() => {
            Err(op.unsupported(format!("of `{ty}`, whose sizes are unknown")))
        }
        _ => Ok(()),
    }
}
