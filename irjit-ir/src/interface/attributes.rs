//! The `irjit.*` attributes that users may write, and where.

use super::{Access, Convention};
use crate::diagnostic::{Diagnostic, Diagnostics, nearest};
use crate::ir::{Attr, Attrs, Module, Type};
use crate::source::Span;

/// `uN` in Rust for a signless integer or element, or for the listed parts of a function type.
pub const UNSIGNED: &str = "irjit.unsigned";
/// Pins or declares the access to an argument.
pub const ACCESS: &str = "irjit.access";
/// One variant for each shape or value of an argument.
pub const SPECIALIZE: &str = "irjit.specialize";
/// An argument that is given once, under this key or else under its name.
pub const WEIGHT: &str = "irjit.weight";
/// The wrapper's name.
pub const NAME: &str = "irjit.name";
/// No run-time checks.
pub const UNCHECKED: &str = "irjit.unchecked";
/// A declaration that is a Rust function.
pub const HOST: &str = "irjit.host";
/// A declaration that is a C symbol.
pub const EXTERN_C: &str = "irjit.extern_c";
/// The module's convention towards C.
pub const CONVENTION: &str = "irjit.convention";

const ALL: &[&str] =
    &[UNSIGNED, ACCESS, SPECIALIZE, WEIGHT, NAME, UNCHECKED, HOST, EXTERN_C, CONVENTION];

/// What carries an attribute.
#[derive(Clone, Copy)]
enum Place<'a> {
    Module,
    Definition,
    Declaration,
    Argument(&'a Type),
    Result(&'a Type),
    Other,
}

pub(super) fn access(attr: &Attr) -> Option<Access> {
    match attr.as_str()? {
        "read" => Some(Access::Read),
        "write" => Some(Access::Write),
        _ => None,
    }
}

pub(super) fn convention(attr: &Attr) -> Option<Convention> {
    match attr.as_str()? {
        "descriptor" => Some(Convention::Descriptor),
        "bare-ptr" => Some(Convention::BarePointer),
        _ => None,
    }
}

/// Refuses every `irjit.*` attribute that is unknown, misplaced or malformed. Passes rely on this:
/// the marks that they trust share the prefix.
pub(super) fn check(module: &Module, diagnostics: &mut Diagnostics) {
    for id in module.walk(module.root) {
        let op = &module[id];
        if op.attrs.is_empty() {
            continue;
        }
        let mut check = |attrs: Option<&Attrs>, place| {
            let Some(attrs) = attrs else { return };
            for (name, value) in attrs.iter() {
                if name.starts_with("irjit.")
                    && let Some(error) = fault(name, value, place, op.span)
                {
                    diagnostics.push(error);
                }
            }
        };
        let ty = super::function_type(op);
        let place = match ty {
            _ if id == module.root => Place::Module,
            Some(_) if module.is_declaration(id) => Place::Declaration,
            Some(_) => Place::Definition,
            None => Place::Other,
        };
        check(Some(&op.attrs), place);
        if let Some(ty) = ty {
            for (position, input) in ty.inputs.iter().enumerate() {
                check(op.arg_attrs(position), Place::Argument(input));
            }
            for (position, result) in ty.results.iter().enumerate() {
                check(op.result_attrs(position), Place::Result(result));
            }
        }
        if matches!(place, Place::Declaration) {
            super::weights::check_declaration(op, diagnostics);
        }
        if op.symbol_name().starts_with("irjit.") {
            let message =
                format!("the symbol `@{}`: irjit keeps that prefix for its own", op.symbol_name());
            diagnostics.push(Diagnostic::unsupported(op.span, message));
        }
        if op.attrs.has(HOST) && super::takes_more_arguments(op) {
            diagnostics.push(Diagnostic::invalid(op.span, format!("`{HOST}` contradicts `...`")));
        }
        if op.attrs.has(HOST) && op.attrs.has(EXTERN_C) {
            diagnostics
                .push(Diagnostic::invalid(op.span, format!("`{HOST}` contradicts `{EXTERN_C}`")));
        }
    }
}

fn fault(name: &str, value: &Attr, place: Place, span: Span) -> Option<Diagnostic> {
    let is_flag = *value == Attr::Unit;
    let (fine, rule) = match name {
        UNSIGNED => (
            matches!(place, Place::Argument(ty) | Place::Result(ty)
                if holds_signless(ty) && unsigned_parts(Some(value), ty).is_some()),
            "goes on an argument or result that holds signless integers, and takes no value, or on \
             a function type a list of booleans with one for each parameter and result",
        ),
        ACCESS => (
            matches!(place, Place::Argument(ty) if is_access_for(value, ty)),
            "is \"read\" or \"write\" on a memref argument, or on an argument of function type a \
             list of those with one for each parameter",
        ),
        SPECIALIZE => (
            matches!(place, Place::Argument(ty) if match is_flag {
                true => ty.is_int_or_index() || ty.is_memref() || ty.is_tensor(),
                false => super::variants::values(value, ty).is_some(),
            }),
            "goes on an integer, memref or tensor argument, and takes no value, or on an integer \
             a list of values that fit its type",
        ),
        WEIGHT => (
            (is_flag || value.as_str().is_some())
                && matches!(place, Place::Argument(ty)
                    if (ty.is_memref() || ty.is_tensor()) && !ty.is_unranked()),
            "takes a key in quotes or no value, and goes on a ranked tensor or memref argument",
        ),
        NAME => (
            matches!(place, Place::Definition) && value.as_str().is_some_and(|it| !it.is_empty()),
            "is a name in quotes, and goes on a function with a body",
        ),
        UNCHECKED => (
            is_flag && matches!(place, Place::Definition),
            "takes no value, and goes on a function with a body",
        ),
        HOST | EXTERN_C => (
            is_flag && matches!(place, Place::Declaration),
            "takes no value, and goes on a function without a body",
        ),
        CONVENTION => (
            matches!(place, Place::Module) && convention(value).is_some(),
            "is \"descriptor\" or \"bare-ptr\", and goes on the outermost module",
        ),
        _ => {
            let help = match nearest(name, ALL.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("irjit's attributes are {}", ALL.join(", ")),
            };
            return Some(
                Diagnostic::invalid(span, format!("unknown attribute `{name}`")).with_help(help),
            );
        }
    };
    (!fine).then(|| Diagnostic::invalid(span, format!("`{name}` {rule}")))
}

/// The parameters and results of a function type, at any depth, or else the type itself.
pub(crate) fn parts(ty: &Type) -> Vec<&Type> {
    match ty.as_function() {
        Some(function) => function.inputs.iter().chain(&function.results).flat_map(parts).collect(),
        None => vec![ty],
    }
}

/// Which [`parts`] of `ty` a value of [`UNSIGNED`] marks, unless it does not fit the type.
pub(crate) fn unsigned_parts(value: Option<&Attr>, ty: &Type) -> Option<Vec<bool>> {
    let parts = parts(ty);
    let list = match value {
        None => return Some(vec![false; parts.len()]),
        Some(Attr::Unit) => return Some(parts.into_iter().map(holds_signless).collect()),
        Some(value) => value.as_array()?,
    };
    let flag = |(item, part): (&Attr, _)| item.as_bool().filter(|&it| !it || holds_signless(part));
    let fits = ty.as_function().is_some() && list.len() == parts.len();
    fits.then(|| list.iter().zip(parts).map(flag).collect())?
}

pub(crate) fn holds_signless(ty: &Type) -> bool {
    match ty {
        Type::Complex(part) => holds_signless(part),
        Type::Function(function) => {
            function.inputs.iter().chain(&function.results).any(holds_signless)
        }
        _ => ty.shaped().map_or(ty.is_signless_int(), |shaped| holds_signless(&shaped.element)),
    }
}

fn is_access_for(value: &Attr, ty: &Type) -> bool {
    let fits =
        |value, ty: &Type| access(value).is_some_and(|it| it == Access::Read || ty.is_memref());
    match (ty.as_function(), value.as_array()) {
        (Some(function), Some(list)) => {
            list.len() == function.inputs.len()
                && list.iter().zip(&function.inputs).all(|(it, ty)| fits(it, ty))
        }
        _ => (ty.is_memref() || ty.is_tensor()) && fits(value, ty),
    }
}
