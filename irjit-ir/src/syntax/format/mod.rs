//! Format lines: each is compiled once into elements, which drive both the parser and the printer.

mod compile;
mod parse;
mod print;

pub(super) use parse::parse;
pub(super) use print::{is_open_ended, print};

use super::{Directive, Syntax};
use crate::dialects::OpKind;
use crate::table::AttrDef;
use rustc_hash::FxHashMap;
use std::sync::{LazyLock, OnceLock};

struct Format {
    elements: Vec<Element>,
    /// The attributes that `attr-dict` leaves out.
    spelled: Vec<&'static str>,
}

/// Some of an op's values.
#[derive(Clone, Copy)]
enum Values {
    /// One group, numbered among those of operands and then of results.
    Group(usize),
    Operands,
    Results,
}

enum Element {
    Space,
    Token(&'static str),
    Operands(usize),
    Attr(&'static AttrDef),
    Region(usize),
    Successor(usize),
    Types(Values),
    FunctionalType(Values, Values),
    Mixed(usize, &'static str),
    AttrDict { keyword: bool },
    Optional(Vec<Element>),
    Directive(&'static Directive),
}

fn compiled(kind: OpKind) -> &'static Result<Format, String> {
    type Cache = FxHashMap<OpKind, OnceLock<Result<Format, String>>>;
    static CACHE: LazyLock<Cache> =
        LazyLock::new(|| OpKind::all().map(|kind| (kind, OnceLock::new())).collect());
    CACHE[&kind].get_or_init(|| {
        let line = if let Syntax::Format(line) = kind.def().syntax { line } else { "" };
        compile::compile(kind.def(), line).map_err(|fault| format!("the row of `{kind}`: {fault}"))
    })
}

fn format_of(kind: OpKind) -> &'static Format {
    compiled(kind).as_ref().unwrap_or_else(|fault| panic!("{fault}"))
}

/// What is wrong with an op's format line, if it has one. A test asks this of every row.
pub fn check_format(kind: OpKind) -> Result<(), String> {
    compiled(kind).as_ref().map(drop).map_err(String::clone)
}
