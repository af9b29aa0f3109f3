//! The `builtin` dialect: modules.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `builtin` dialect.
    Builtin "builtin" {
        Module "module" => OpDef::new(Effects::Control)
            .attrs(&[
                optional_attr("sym_name", AttrKind::SYMBOL_NAME),
                optional_attr("sym_visibility", AttrKind::STRING),
            ])
            .regions(&[region("body", Blocks::One)])
            .with(Traits::ISOLATED.union(Traits::SYMBOL_TABLE).union(Traits::NO_TERMINATOR))
            .with(Traits::AFFINE_SCOPE)
            .format("{$sym_name} attr-dict-with-keyword $body"),
    }
}
