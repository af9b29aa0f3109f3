//! The `gpu` dialect: kernels over grids of threads.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `gpu` dialect.
    Gpu "gpu" {
    }
}
