//! The years of the standard dialect: functions of three kinds, blocks without `^`, and ops that
//! took both memrefs and tensors.

use super::{Rewrite, Spelling, index_constant, renamed};
use crate::diagnostic::Diagnostic;
use crate::dialects::{Arith, Func, MemRef, OpKind, Tensor};
use crate::ir::{Attr, Op, Type};
use crate::source::Span;
use crate::syntax::{Parsed, Parser};

pub(super) const REWRITES: &[(&str, Rewrite)] = &[
    ("func", function),
    ("builtin.func", function),
    ("cfgfunc", function),
    ("mlfunc", function),
    ("extfunc", function),
    ("constant", constant),
    ("dim", dim),
    ("memref.dim", dim),
    ("rank", rank),
    ("return", prefixed),
    ("call", prefixed),
    ("call_indirect", prefixed),
];

/// A function without a body was once public like any other.
fn function(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    p.age.bare_functions = true;
    p.age.function_kinds |= matches!(old.name, "cfgfunc" | "mlfunc" | "extfunc");
    let mut draft = old.parse_as(p, Func::Func)?;
    if draft.regions.iter().all(|&body| p.module[body].blocks.is_empty()) {
        draft.attrs.set("sym_visibility", Attr::str("private"));
    }
    p.emit(&mut draft).map(Some)
}

/// `std.return` and its kin.
fn prefixed(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let Some(kind) = old.name.strip_prefix("std.").and_then(OpKind::from_spelling) else {
        return Ok(None);
    };
    let mut draft = old.parse_as(p, kind)?;
    p.emit(&mut draft).map(Some)
}

/// `constant 1 : i32`. With a symbol, it is still `func.constant`.
fn constant(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let start = p.checkpoint();
    p.attr_dict(&mut Default::default())?;
    let names_function = p.peek() == b'@';
    p.restore(start);
    if names_function {
        return prefixed(p, old);
    }
    let mut draft = old.parse_as(p, Arith::Constant)?;
    p.emit(&mut draft).map(Some)
}

/// `dim %a, 0 : type`, for a memref or a tensor.
fn dim(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    if old.name == MemRef::Dim.name() && !(p.age.bare_functions && p.at_operand()) {
        return Ok(None);
    }
    let source = p.operand()?;
    p.expect(",")?;
    let index = match p.at_operand() {
        true => p.operand()?,
        false => p.integer().map(|number| index_constant(p, number, old.span))?.into(),
    };
    let ty = p.colon_type()?;
    let mut draft =
        if ty.is_tensor() { old.becomes(p, Tensor::Dim) } else { old.becomes(p, MemRef::Dim) };
    draft.add_operands(0, [source]);
    draft.add_types(0, [ty]);
    draft.add_operands(1, [index]);
    p.emit(&mut draft).map(Some)
}

/// `rank %a : type`, for a memref or a tensor.
fn rank(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let start = p.checkpoint();
    p.operand()?;
    let kind: OpKind =
        if p.colon_type()?.is_tensor() { Tensor::Rank.into() } else { MemRef::Rank.into() };
    p.restore(start);
    let mut draft = old.parse_as(p, kind)?;
    p.emit(&mut draft).map(Some)
}

/// Whether `%name`, with no `:count`, stands for all of an op's `count` results.
pub(crate) fn names_all_results(p: &mut Parser<'_>, name: Span, count: usize) -> bool {
    if p.age.bare_functions && count > 1 {
        let message = "one name for several results is now spelled with their number, as `%name:2`";
        p.warn_once(Diagnostic::warning(name, message));
    }
    p.age.bare_functions && count > 1
}

/// Whether a label such as `bb0:` comes next.
pub(crate) fn at_bare_label(p: &Parser<'_>) -> bool {
    let number = || p.peek_word().strip_prefix("bb");
    p.age.function_kinds && number().is_some_and(|digits| digits.parse::<u32>().is_ok())
}

/// `bb0`, for `^bb0`.
pub(crate) fn bare_block_name<'a>(p: &mut Parser<'a>) -> Option<&'a str> {
    at_bare_label(p).then(|| renamed(p, p.here(), "bbN", "^bbN"))?;
    p.word().ok()
}

/// The type that the word which comes next once named.
pub(crate) fn scalar_type(p: &mut Parser<'_>, word: &str) -> Option<Type> {
    (word == "affineint").then(|| renamed(p, p.here(), word, "index"))?;
    Some(Type::Index)
}
