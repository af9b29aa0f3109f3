//! The `linalg` dialect: structured ops over whole arrays.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `linalg` dialect.
    Linalg "linalg" {
    }
}
