//! MLIR's text form, in both directions.

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::ir::{Attr, Module, Op, Type};
use crate::source::{Source, Span};

/// An op's custom form. Every op also has the generic form.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// It has none.
    Generic,
    /// One line drives both the parser and the printer. It shows what follows the op's name, and
    /// the printer keeps its spaces.
    ///
    /// | Element | Stands for |
    /// |---|---|
    /// | `$name` | a group of operands, an attribute in its short form, a region or a successor |
    /// | `type($name)` | the types of a group of operands or results |
    /// | `functional-type($in, $out)` | `(…) -> …` for two groups; `operands` and `results` stand for all groups |
    /// | `mixed($values, $numbers)` | a list such as `%i, 4`, from a group and an `array<i64>` |
    /// | `attr-dict`, `attr-dict-with-keyword` | the attributes that the line does not name |
    /// | `{…}` | an optional part: parsed if its first element is there, printed if its first `$name` is |
    /// | `@name` | one of the op's [`Directive`]s |
    /// | anything else | that keyword or punctuation |
    ///
    /// Types that the line leaves out follow from the slots' rules.
    Format(&'static str),
    /// Two functions parse and print all that follows the op's name.
    Custom(ParseFn, PrintFn),
}

/// A hand-written piece of a format line.
#[derive(Clone, Copy)]
pub struct Directive {
    /// Its name, after the `@`.
    pub name: &'static str,
    /// The attributes that it spells, which `attr-dict` then leaves out.
    pub attrs: &'static [&'static str],
    /// Parses it.
    pub parse: ParseFn,
    /// Prints it.
    pub print: PrintFn,
}

/// Parses part of an op into its draft.
pub type ParseFn = fn(&mut Parser<'_>, &mut Draft) -> Result<(), Diagnostic>;

/// Prints part of an op.
pub type PrintFn = fn(&mut Printer<'_>, Op);

/// The parser.
pub struct Parser<'a>(pub &'a Source);

/// An op as far as it has been parsed.
pub struct Draft;

/// The printer.
pub struct Printer<'a>(pub &'a Module);

/// Who wrote the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// A user, who may not name the compiler's own ops.
    User,
    /// The compiler or its tests.
    Compiler,
}

/// Parses a module. It is whole only if no error is added to `diagnostics`.
pub fn parse(_source: &Source, _audience: Audience, diagnostics: &mut Diagnostics) -> Module {
    diagnostics.push(Diagnostic::unsupported(Span::default(), "parsing"));
    Module::default()
}

/// Prints a module in the custom form.
pub fn print(module: &Module) -> String {
    format!("{module:?}")
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

impl std::fmt::Display for Attr {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}
