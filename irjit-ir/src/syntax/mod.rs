//! MLIR's text form, in both directions.
//!
//! Most ops describe their custom form by a [format line](Syntax::Format). The rest are two
//! functions, written with [`Parser`], [`Draft`] and [`Printer`]:
//!
//! ```text
//! // %i = %from to %to { … }
//! fn parse(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
//!     let counter = p.binder()?.typed(Type::Index);
//!     p.expect("=")?;
//!     op.operand("from", p.operand()?);
//!     p.expect("to")?;
//!     op.operand("to", p.operand()?);
//!     op.regions.push(p.region(&[counter])?);
//!     p.attr_dict(&mut op.attrs)
//! }
//!
//! fn print(p: &mut Printer<'_>, op: Op) {
//!     let m = p.module;
//!     let [from, to] = m[op].first_operands();
//!     p.value(m[m.body(op)].args[0]).text(" = ").value(from).text(" to ").value(to);
//!     p.region(m[op].regions[0]).attr_dict(op, &[]);
//! }
//! ```

mod format;
mod parse;
mod print;

pub use format::check_format;
pub use parse::{
    AffineOperands, Argument, Binder, Checkpoint, Draft, Operand, Parser, Signature, parse,
};
pub(crate) use parse::{decode_hex, parse_parameter};
pub use print::{Printer, print, print_generic, print_with_docs};

use crate::diagnostic::Diagnostic;
use crate::ir::Op;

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
    /// A function parses it, and the op is printed in the generic form.
    Read(ParseFn),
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

/// What was parsed, or why it could not be.
pub type Parsed<T = ()> = Result<T, Diagnostic>;

/// Parses part of an op into its draft.
pub type ParseFn = fn(&mut Parser<'_>, &mut Draft) -> Parsed;

/// Prints part of an op. A space has been printed before it.
pub type PrintFn = fn(&mut Printer<'_>, Op);

/// Who wrote the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// A user, who may not name the compiler's own ops.
    User,
    /// The compiler or its tests.
    Compiler,
}

/// The attribute in which the generic form gives the sizes of an op's groups of operands.
pub(crate) const SEGMENT_SIZES: &str = "operandSegmentSizes";

/// Whether `byte` may stand in a bare word after its first letter.
fn continues_word(byte: u8) -> bool {
    static ANSWERS: [bool; 256] = {
        let (mut answers, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            answers[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
            byte += 1;
        }
        answers
    };
    ANSWERS[usize::from(byte)]
}

/// Whether a bare word may begin with `byte`.
fn begins_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}
