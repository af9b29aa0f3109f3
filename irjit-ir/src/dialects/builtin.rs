//! The `builtin` dialect: modules, and casts between dialects.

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
        /// Only between types whose bits are the same, such as `ui8` and `i8`.
        UnrealizedConversionCast "unrealized_conversion_cast" => OpDef::new(Effects::Pure)
            .operands(&[many("inputs", ANY).viewed()])
            .results(&[many("outputs", ANY)])
            .format("{$inputs : type($inputs)} to type($outputs) attr-dict")
            .verify(conversion_cast),
    }
}

fn module(op: &Subject<'_>) -> Verdict {
    require!(op, op.module[op.module.body(op.id)].args.is_empty(), "takes no arguments");
    for (name, _) in op.attrs.iter().filter(|(name, _)| op.def().attr(name).is_none()) {
        require!(op, name.contains('.'), "needs a dialect's prefix on its attribute `{name}`");
    }
    Ok(())
}

fn conversion_cast(op: &Subject<'_>) -> Verdict {
    let bits = |value| match op.ty(value) {
        ty if ty.element().is_int_or_index() => {
            ty.element().width().map(|it| ty.with_element(Type::int(it)))
        }
        ty => Some(ty.clone()),
    };
    require!(op, !op.results.is_empty(), "needs at least one result");
    match (&op.operands[..], &op.results[..]) {
        (&[from], &[to]) if bits(from) == bits(to) && !op.ty(from).is_unranked() => Ok(()),
        _ => Err(op.unsupported("between types whose bits differ")),
    }
}
