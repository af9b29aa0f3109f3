//! What to say of an op that is in no table.

use super::Parser;
use crate::diagnostic::{Diagnostic, nearest};
use crate::dialects::OpKind;
use crate::source::Span;
use crate::syntax::Parsed;

impl Parser<'_> {
    /// Skips an op that a program runs without, and refuses any other.
    pub(super) fn unknown_op(&mut self, name: &str, span: Span) -> Parsed {
        let near = nearest(name, OpKind::all().map(OpKind::name));
        Err(Diagnostic::unsupported(span, format!("`{name}`")).suggesting(near))
    }
}
