//! The `bufferization` dialect: the way between tensors and memrefs.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `bufferization` dialect.
    Bufferization "bufferization" {
    }
}
