//! The `index` dialect: arithmetic on `index`.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `index` dialect.
    Index "index" {
    }
}
