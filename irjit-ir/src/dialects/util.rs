//! IREE's `util` dialect, as far as iree-turbine uses it for a model's parameters.
//!
//! Loading turns these ops into weights and constants, so the compiler never sees one.

use super::prelude::*;
use crate::require;
use crate::syntax::{Draft, Parsed, Parser, Printer, Syntax, parse_parameter};
use crate::verify::{Subject, Verdict};

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `util` dialect.
    Util "util" {
        /// A tensor that never changes: a constant, or a parameter that lies in a file.
        Global "global" => OpDef::new(Effects::Pure)
            .attrs(&[
                required_attr("sym_name", AttrKind::SYMBOL_NAME),
                optional_attr("sym_visibility", AttrKind::STRING),
                required_attr("type", AttrKind::TYPE),
                optional_attr("is_mutable", AttrKind::UNIT),
                optional_attr("initial_value", AttrKind::ANY),
            ])
            .with(Traits::SYMBOL)
            .syntax(Syntax::Custom(parse_global, print_global))
            .verify(verify_global),
        GlobalLoad "global.load" => OpDef::new(Effects::Pure)
            .results(&[one("result", ANY)])
            .attrs(&[
                required_attr("global", AttrKind::SYMBOL),
                optional_attr("is_immutable", AttrKind::UNIT),
            ])
            .format("{immutable $is_immutable} $global attr-dict : type($result)")
            .verify(verify_load),
    }
}

/// What a global holds.
pub(crate) enum Contents {
    Constant(Attr),
    /// The weight that has this key.
    Parameter(Name),
}

impl Contents {
    /// With its type.
    pub(crate) fn of(global: &Operation) -> Option<(Self, Type)> {
        match global.attrs.get("initial_value")? {
            Attr::Opaque(text) => parse_parameter(text).map(|(key, ty)| (Self::Parameter(key), ty)),
            constant => Some((Self::Constant(constant.clone()), constant.ty()?)),
        }
    }
}

/// `private mutable @name {…} : type = value`, where the value may stand for the type.
fn parse_global(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if let Some(visibility) = p.eat_one_of(&["private", "public", "nested"]) {
        op.attrs.set("sym_visibility", Attr::str(visibility));
    }
    if p.eat("mutable") {
        op.attrs.set("is_mutable", Attr::Unit);
    }
    op.attrs.set("sym_name", Attr::Str(p.symbol_name()?));
    p.attr_dict(&mut op.attrs)?;
    let mut ty = if p.eat(":") { Some(p.ty()?) } else { None };
    if p.eat("=") {
        let value = p.attribute()?;
        ty = ty.or_else(|| match &value {
            Attr::Opaque(text) => Some(parse_parameter(text)?.1),
            constant => constant.ty(),
        });
        op.attrs.set("initial_value", value);
    }
    // The verifier has the words for a global that holds something else.
    op.attrs.set("type", Attr::Type(ty.unwrap_or(Type::None)));
    Ok(())
}

fn print_global(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    p.text(op.attrs.str("sym_visibility").unwrap_or_default());
    p.text(if op.attrs.has("is_mutable") { " mutable " } else { " " })
        .symbol_name(op.symbol_name());
    p.attr_dict(id, &["sym_visibility", "is_mutable", "sym_name", "type", "initial_value"]);
    p.text(" : ").attr(op.attrs.get("type").unwrap_or(&Attr::Unit));
    if let Some(value) = op.attrs.get("initial_value") {
        p.text(" = ").attr(value);
    }
}

fn verify_global(op: &Subject) -> Verdict {
    if op.attrs.has("is_mutable") {
        let help = "pass the state as an argument, and return its new value";
        return Err(op.unsupported("that is `mutable`").with_help(help));
    }
    let Some((_, ty)) = Contents::of(op) else {
        return Err(op.unsupported("that is neither a constant nor a named parameter"));
    };
    require!(
        op,
        ty.is_tensor() && ty.static_shape().is_some(),
        "must hold a tensor of static shape, but has `{ty}`"
    );
    let stated = op.attrs.get("type").and_then(Attr::as_type).unwrap_or(&Type::None);
    require!(op, *stated == ty, "of type `{stated}` cannot hold a `{ty}`");
    Ok(())
}

fn verify_load(op: &Subject) -> Verdict {
    let global = &op.module[op.symbol("global", Util::Global)?];
    let declared = global.attrs.get("type").and_then(Attr::as_type).cloned();
    op.match_types("gives", &op.results, "the global is", declared.as_slice())
}
