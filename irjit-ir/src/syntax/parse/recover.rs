//! Going on after an error, without errors that only follow from it.

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::dialects::OpKind;
use crate::limits::MAX_ERRORS;
use crate::source::Span;
use crate::syntax::Parsed;
use crate::table::Traits;
use crate::upgrade;

/// An error whose cause has been reported already.
pub(super) fn follow_on_error() -> Diagnostic {
    Diagnostic::invalid(Span::default(), "")
}

impl Parser<'_> {
    /// Adds a message, and goes on.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !diagnostic.message.is_empty() && !self.has_given_up() {
            self.errors += usize::from(diagnostic.is_error());
            self.diagnostics.push(diagnostic);
        }
    }

    /// Adds a warning, unless one with the same message has been given.
    pub fn warn_once(&mut self, warning: Diagnostic) {
        if self.diagnostics.iter().all(|given| given.message != warning.message) {
            self.report(warning);
        }
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.errors >= MAX_ERRORS
    }

    pub(super) fn unclosed_region(&self) -> Diagnostic {
        if self.errors > 0 { follow_on_error() } else { self.expected("`}`") }
    }

    pub(super) fn operation_or_recover(&mut self) {
        let start = self.mark();
        let parsed = self.operation();
        self.recover(start, parsed);
    }

    fn recover(&mut self, start: usize, parsed: Parsed) {
        let block = self.scope().block;
        let last = self.module[block].ops.last().map(|&op| self.module[op].def());
        let ends_scope = last.is_some_and(|def| def.has(Traits::ISOLATED));
        if let Err(error) = parsed {
            self.report(error);
            self.scope().broken = true;
            let reached = self.last_end;
            self.rewind(start);
            for (name, _) in self.result_names().unwrap_or_default() {
                self.names.broken.insert(self.slice(name));
            }
            self.skip_from(start, reached);
        }
        if ends_scope && self.in_symbol_table() {
            self.report_undefined_values();
        }
    }

    /// Whether no value that is used so far can still be defined further on.
    pub(super) fn in_symbol_table(&self) -> bool {
        self.scopes.iter().all(|scope| scope.values.is_empty())
    }

    /// Skips to the end of the current op, whatever its syntax.
    pub fn skip_op(&mut self) {
        let at_its_end = self.at("}") || (self.on_new_line() && self.at_statement());
        if !at_its_end {
            self.skip_from(self.next, self.next);
        }
    }

    /// Skips from `start` to the first statement after `reached` that is in no braces of its own.
    pub(super) fn skip_from(&mut self, start: usize, reached: usize) {
        self.rewind(start);
        let mut braces = 0usize;
        while !self.at_end() {
            let begun = self.next > start;
            match self.peek() {
                b'}' if braces == 0 && begun => return,
                _ if braces == 0
                    && self.next >= reached
                    && self.on_new_line()
                    && self.at_statement() =>
                {
                    return;
                }
                b'{' => braces += 1,
                b'}' => braces = braces.saturating_sub(1),
                _ => {}
            }
            self.skip_token();
        }
    }

    pub(super) fn skip_token(&mut self) {
        let end = match self.peek() {
            b'"' => self.string_end(self.next).unwrap_or_else(|| self.line_end(self.next)),
            _ => self.here().end as usize,
        };
        self.advance(end - self.next);
    }

    fn on_new_line(&self) -> bool {
        self.text[self.last_end..self.next].contains('\n')
    }

    /// Whether what comes next looks like an op, a label or an alias, and not like more of an op.
    fn at_statement(&mut self) -> bool {
        let before = self.checkpoint();
        if b",([<=:".contains(&self.byte(self.last_end.saturating_sub(1))) {
            return false;
        }
        let at_op = |p: &mut Self| {
            let word = p.peek_word();
            word.contains('.')
                || OpKind::from_spelling(word).is_some()
                || upgrade::is_op_name(word)
                || (p.peek() == b'"' && p.raw_string().is_ok() && p.at("("))
        };
        let found = match self.peek() {
            b'^' => true,
            b'%' => self.result_names().is_ok() && at_op(self),
            sigil @ (b'#' | b'!') => self.sigil_name(sigil, "a name").is_ok() && self.at("="),
            _ => self.at("{-#") || at_op(self),
        };
        self.restore(before);
        found
    }
}
