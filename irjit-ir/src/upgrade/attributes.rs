//! Attributes and aliases.

use super::renamed;
use crate::diagnostic::Diagnostic;
use crate::dialects::{OpKind, linalg::IteratorKind, vector::IteratorType};
use crate::ir::{Attr, Extent, Strided};
use crate::syntax::{Draft, Parsed, Parser, SEGMENT_SIZES};
use crate::table::{EnumDef, Keyword, ShortForm};

/// `!name = type i32`, or an affine map or set with nothing around it.
pub(crate) fn alias_value(p: &mut Parser<'_>, sigil: u8) -> Parsed<Option<Attr>> {
    let span = p.here();
    if sigil == b'!' && p.eat("type") {
        renamed(p, span, "!name = type …", "!name = …");
        return Ok(Some(Attr::Type(p.ty()?)));
    }
    let start = p.checkpoint();
    if sigil == b'#' && p.at("(") && p.ty().is_err() {
        p.restore(start);
        if let Ok(set) = p.integer_set() {
            renamed(p, span, "(…) : (…)", "affine_set<(…) : (…)>");
            return Ok(Some(Attr::Set(set)));
        }
    }
    p.restore(start);
    Ok(if sigil == b'#' { bare_map(p) } else { None })
}

/// An attribute in an older spelling, if one comes next.
pub(crate) fn attribute(p: &mut Parser<'_>) -> Parsed<Option<Attr>> {
    match p.peek() {
        b'o' if p.at("offset") => strided(p).map(Some),
        b'(' if p.age.bare_functions => Ok(bare_map(p)),
        _ => Ok(None),
    }
}

/// `(d0) -> (d0)`. With nothing in its head it is left to be read as a function type.
fn bare_map(p: &mut Parser<'_>) -> Option<Attr> {
    let (start, span) = (p.checkpoint(), p.here());
    let has_inputs = p.eat("(") && !p.at_type() && (!p.eat(")") || p.at("[") || !is_type_next(p));
    p.restore(start);
    let map = if has_inputs { p.affine_map().ok() } else { None };
    match map {
        Some(_) => renamed(p, span, "(…) -> (…)", "affine_map<(…) -> (…)>"),
        None => p.restore(start),
    }
    map.map(Attr::Map)
}

/// After `()`: whether the rest is that of a function type.
fn is_type_next(p: &mut Parser<'_>) -> bool {
    !(p.eat("->") && p.eat("(") && p.at_number())
}

/// `offset: 7, strides: [4, 1]`
fn strided(p: &mut Parser<'_>) -> Parsed<Attr> {
    renamed(p, p.here(), "offset: …, strides: […]", "strided<[…], offset: …>");
    ["offset", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    let offset = p.extent()?;
    [",", "strides", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    Ok(Attr::Strided(Strided { offset, strides: p.list("[", "]", Parser::extent)? }.into()))
}

/// The `:` of `{name: value}`.
pub(crate) fn eat_entry_colon(p: &mut Parser<'_>) -> bool {
    let span = p.here();
    let found = p.age.bare_functions && p.eat(":");
    if found {
        renamed(p, span, "{name: value}", "{name = value}");
    }
    found
}

/// The case of an enum that was once called `word`.
pub(crate) fn enum_case(p: &mut Parser<'_>, def: &EnumDef, word: &str, mark: usize) -> Option<u32> {
    // Vector reductions ignored a NaN, while atomic updates followed `arith.maxf`.
    let is_update = def.case("assign").is_some();
    let new = match word {
        "maxf" if is_update => "maximumf",
        "minf" if is_update => "minimumf",
        "maxf" => "maxnumf",
        "minf" => "minnumf",
        _ => return None,
    };
    def.case(new).inspect(|_| renamed(p, p.since(mark), word, new))
}

/// What the generic form stored differently.
pub(super) fn generic(p: &mut Parser<'_>, op: &mut Draft) {
    for (old, new) in [("operand_segment_sizes", SEGMENT_SIZES), ("position", "static_position")] {
        if (new == SEGMENT_SIZES || op.kind.def().attr(new).is_some())
            && let Some(value) = op.attrs.remove(old)
        {
            renamed(p, op.span, old, new);
            op.attrs.set(new, value);
        }
    }
    for def in op.kind.def().attrs {
        if let ShortForm::IntArray(ty) = def.kind.form
            && let Some(list @ (Attr::Array(_) | Attr::Dense(_))) = op.attrs.get(def.name)
            && let Some(numbers) = list.as_ints()
        {
            let dynamic =
                |it| if it == -1 && def.name == "static_sizes" { Extent::DYNAMIC_MARK } else { it };
            op.attrs
                .set(def.name, Attr::IntArray(numbers.into_iter().map(dynamic).collect(), ty()));
            renamed(
                p,
                op.span,
                format_args!("{} = […]", def.name),
                format_args!("array<{}: …>", ty()),
            );
        }
    }
    let def =
        if matches!(op.kind, OpKind::Vector(_)) { IteratorType::DEF } else { IteratorKind::DEF };
    let cases = op.attrs.get("iterator_types").and_then(Attr::as_array).and_then(|list| {
        list.iter().map(|it| Some(def.attr(def.case(it.as_str()?)?))).collect::<Option<Vec<_>>>()
    });
    if let Some(cases) = cases.filter(|cases| !cases.is_empty()) {
        renamed(p, op.span, "\"parallel\"", def.attr(0));
        op.attrs.set("iterator_types", Attr::array(cases));
    }
}

/// `llvm.noalias` on an argument was once `true` or `false`.
pub(super) fn no_alias(p: &mut Parser<'_>, op: &mut Draft) {
    const NAME: &str = "llvm.noalias";
    let flag = |attrs: &Attr| attrs.as_dict()?.get(NAME)?.as_bool();
    let list = op.attrs.get("arg_attrs").and_then(Attr::as_array).unwrap_or_default();
    if !list.iter().any(|attrs| flag(attrs).is_some()) {
        return;
    }
    renamed(p, op.span, format_args!("{NAME} = true"), NAME);
    let upgraded = Attr::array(list.iter().map(|old| {
        let (Some(mut attrs), Some(is_set)) = (old.as_dict().cloned(), flag(old)) else {
            return old.clone();
        };
        if is_set {
            attrs.set(NAME, Attr::Unit)
        } else {
            attrs.remove(NAME)
        };
        Attr::Dict(attrs.into())
    }));
    op.attrs.set("arg_attrs", upgraded);
}

/// A data layout once held `i32`s. irjit has no use for it, and today's MLIR refuses it.
pub(super) fn drop_old_data_layout(p: &mut Parser<'_>, op: &mut Draft) {
    const NAME: &str = "dlti.dl_spec";
    if matches!(op.attrs.get(NAME), Some(Attr::Opaque(text)) if text.contains("xi32>")) {
        op.attrs.remove(NAME);
        let message = format!("`{NAME}` now holds vectors of `i64`, so this one is ignored");
        p.warn_once(Diagnostic::warning(op.span, message));
    }
}
