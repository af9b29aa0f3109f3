//! Locations. They are checked and dropped: messages point into the text itself.

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::ir::Attr;
use crate::syntax::Parsed;

/// What any location becomes where it stands as an attribute.
pub(super) const UNKNOWN: &str = "loc(unknown)";

impl Parser<'_> {
    /// `loc(…)`, or nothing.
    pub fn eat_location(&mut self) -> Parsed {
        if self.eat("loc") {
            self.expect("(")?;
            self.location()?;
            self.expect(")")?;
        }
        Ok(())
    }

    /// The name in the `loc("name")` that comes next, which is how JAX names an argument.
    #[cfg(feature = "stablehlo")]
    pub(super) fn name_in_location(&mut self) -> Option<crate::ir::Name> {
        let before = self.checkpoint();
        let is_named = self.eat("loc") && self.eat("(") && self.peek() == b'"';
        let name = is_named.then(|| self.string().ok()).flatten().filter(|_| self.at(")"));
        self.restore(before);
        name
    }

    fn location(&mut self) -> Parsed {
        match self.peek() {
            b'#' => self.location_alias(),
            b'"' => self.nested(Self::named_location),
            _ if self.eat("unknown") => Ok(()),
            _ if self.eat("callsite") => self.nested(|p| {
                p.expect("(")?;
                p.location()?;
                p.expect("at")?;
                p.location()?;
                p.expect(")")
            }),
            _ if self.eat("fused") => self.nested(|p| {
                if p.eat("<") {
                    p.attribute()?;
                    p.expect(">")?;
                }
                p.list("[", "]", Self::location).map(drop)
            }),
            _ => Err(self.expected("a location")),
        }
    }

    fn location_alias(&mut self) -> Parsed {
        let mark = self.mark();
        self.sigil_name(b'#', "a location")?;
        self.aliases.locations.push(self.since(mark));
        Ok(())
    }

    /// `"file":1:2 to 3:4`, or `"name"(location)`, with any of their ends left out.
    fn named_location(&mut self) -> Parsed {
        self.raw_string()?;
        if self.eat("(") {
            self.location()?;
            return self.expect(")");
        }
        if self.eat(":") {
            self.size()?;
        }
        if self.eat(":") {
            self.size()?;
            if self.eat("to") {
                if !self.at(":") {
                    self.size()?;
                }
                self.expect(":")?;
                self.size()?;
            }
        }
        Ok(())
    }

    pub(super) fn report_undefined_locations(&mut self) {
        for span in std::mem::take(&mut self.aliases.locations) {
            let name = self.slice(span);
            match self.aliases.get(name, span) {
                _ if self.has_given_up() => return,
                Ok(Attr::Opaque(text)) if &**text == UNKNOWN => {}
                Ok(_) => {
                    self.report(Diagnostic::invalid(span, format!("`{name}` is not a location")))
                }
                Err(error) => self.report(error),
            }
        }
    }
}
