//! The `builtin` dialect: modules.

use super::prelude::*;
use crate::require;
use crate::verify::{Subject, Verdict};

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
            .format("{$sym_name} attr-dict-with-keyword $body")
            .verify(module),
    }
}

fn module(op: &Subject<'_>) -> Verdict {
    require!(op, op.module[op.module.body(op.id)].args.is_empty(), "takes no arguments");
    for (name, _) in op.attrs.iter().filter(|(name, _)| op.def().attr(name).is_none()) {
        require!(op, name.contains('.'), "needs a dialect's prefix on its attribute `{name}`");
    }
    Ok(())
}
