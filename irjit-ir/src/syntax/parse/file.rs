//! The top level of a file: aliases, ops and resources.

use super::Parser;
use super::region::Scope;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialects::Builtin;
use crate::ir::Module;
use crate::limits::MAX_SOURCE_BYTES;
use crate::source::{Source, Span};
use crate::syntax::Audience;

/// Parses a module. It is whole only if no error is added to `diagnostics`.
pub fn parse(source: &Source, audience: Audience, diagnostics: &mut Diagnostics) -> Module {
    if source.text().len() > MAX_SOURCE_BYTES {
        let message = format!("a source beyond the limit of {MAX_SOURCE_BYTES} bytes");
        diagnostics.push(Diagnostic::unsupported(Span::default(), message));
        return Module::default();
    }
    let mut parser = Parser::new(source.text(), audience, diagnostics);
    parser.bind(source.bindings());
    parser.file();
    let mut module = parser.module;
    if let [only] = module[module.top()].ops[..]
        && module[only].is(Builtin::Module)
        && module[only].regions.len() == 1
        && module.blocks(only).count() == 1
    {
        module[only].parent = None;
        module.root = only;
    }
    module
}

impl Parser<'_> {
    fn file(&mut self) {
        self.scopes.push(Scope::new(self.module.top()));
        while !self.at_end() && !self.has_given_up() {
            let start = self.mark();
            let parsed = match self.peek() {
                b'#' | b'!' => self.alias_definition(),
                _ if self.at("{-#") => self.metadata().map(drop),
                _ => {
                    self.operation_or_recover();
                    continue;
                }
            };
            if let Err(error) = parsed {
                self.report(error);
                self.skip_from(start, self.last_end);
            }
        }
        self.close_region();
        self.report_undefined_values();
        self.report_undefined_locations();
    }
}
