//! The `llvm` dialect: the part of LLVM IR that kernels use.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `llvm` dialect.
    Llvm "llvm" {
    }
}
