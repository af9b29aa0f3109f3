//! The `tensor` dialect: arrays with value semantics.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `tensor` dialect.
    Tensor "tensor" {
    }
}
