//! The `complex` dialect: complex numbers.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `complex` dialect.
    Complex "complex" {
        Create "create" => OpDef::new(Effects::Pure),
        Re "re" => OpDef::new(Effects::Pure),
        Im "im" => OpDef::new(Effects::Pure),
    }
}
