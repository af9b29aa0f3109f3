//! The `affine` dialect: loops and accesses whose indices are affine functions.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `affine` dialect.
    Affine "affine" {
    }
}
