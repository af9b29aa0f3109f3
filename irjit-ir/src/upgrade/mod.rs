//! Older spellings of MLIR, turned into today's as they are parsed.

use crate::dialects::OpKind;
use crate::ir::{Attr, Op, Type};
use crate::source::Span;
use crate::syntax::{Draft, Generic, Parsed, Parser};
use crate::table::EnumDef;

pub(crate) fn custom_op(_: &mut Parser<'_>, _: &str, _: Span, _: usize) -> Parsed<Option<Op>> {
    Ok(None)
}
pub(crate) fn attributes(_: &mut Parser<'_>, _: &mut Draft) {}
pub(crate) fn generic_name(_: &mut Parser<'_>, _: &str, _: Span) -> Option<OpKind> {
    None
}
pub(crate) fn generic_op(_: &mut Parser<'_>, _: OpKind, _: Span, _: &mut Generic) -> Parsed {
    Ok(())
}
pub(crate) fn at_bare_label(_: &mut Parser<'_>) -> bool {
    false
}
pub(crate) fn bare_block_name<'a>(_: &mut Parser<'a>) -> Option<&'a str> {
    None
}
pub(crate) fn scalar_type(_: &mut Parser<'_>, _: &str) -> Option<Type> {
    None
}
pub(crate) fn alias_value(_: &mut Parser<'_>, _: u8) -> Parsed<Option<Attr>> {
    Ok(None)
}
pub(crate) fn dialect_type(_: &mut Parser<'_>, _: &str) -> Parsed<Option<Type>> {
    Ok(None)
}
pub(crate) fn attribute(_: &mut Parser<'_>) -> Parsed<Option<Attr>> {
    Ok(None)
}
pub(crate) fn enum_case(_: &mut Parser<'_>, _: &EnumDef, _: &str, _: usize) -> Option<u32> {
    None
}
pub(crate) fn eat_entry_colon(_: &mut Parser<'_>) -> bool {
    false
}
