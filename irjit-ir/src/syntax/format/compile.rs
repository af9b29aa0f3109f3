//! From a format line to its elements.

use super::{Element, Format, Values};
use crate::table::OpDef;

struct Compiler {
    def: &'static OpDef,
    rest: &'static str,
    spelled: Vec<&'static str>,
}

pub(super) fn compile(def: &'static OpDef, line: &'static str) -> Result<Format, String> {
    let mut compiler = Compiler { def, rest: line, spelled: Vec::new() };
    let elements = compiler.elements()?;
    match compiler.rest {
        "" => Ok(Format { elements, spelled: compiler.spelled }),
        rest => Err(format!("a `}}` has no partner at `{rest}`")),
    }
}

impl Compiler {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<(), String> {
        if self.eat(text) { Ok(()) } else { Err(format!("expected `{text}` at `{}`", self.rest)) }
    }

    fn take(&mut self, len: usize) -> &'static str {
        let taken;
        (taken, self.rest) = self.rest.split_at(len);
        taken
    }

    fn word(&mut self) -> &'static str {
        self.take(
            self.rest.bytes().take_while(|it| it.is_ascii_alphanumeric() || *it == b'_').count(),
        )
    }

    fn elements(&mut self) -> Result<Vec<Element>, String> {
        let mut elements = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with('}') {
            elements.push(self.element()?);
        }
        Ok(elements)
    }

    fn element(&mut self) -> Result<Element, String> {
        Ok(if self.eat(" ") {
            Element::Space
        } else if self.eat("$") {
            self.variable()?
        } else if self.eat("@") {
            self.directive()?
        } else if self.eat("{") {
            self.optional()?
        } else if self.eat("attr-dict") {
            Element::AttrDict { keyword: self.eat("-with-keyword") }
        } else if self.eat("type(") {
            Element::Types(self.values(")")?)
        } else if self.eat("functional-type(") {
            Element::FunctionalType(self.values(", ")?, self.values(")")?)
        } else if self.eat("mixed(") {
            self.mixed()?
        } else {
            Element::Token(match self.word() {
                "" => self.take(if self.rest.starts_with("->") { 2 } else { 1 }),
                word => word,
            })
        })
    }

    fn variable(&mut self) -> Result<Element, String> {
        let (def, name) = (self.def, self.word());
        if let Some(at) = def.operands.iter().position(|slot| slot.name == name) {
            Ok(Element::Operands(at))
        } else if let Some(attr) = def.attr(name) {
            self.spelled.push(name);
            Ok(Element::Attr(attr))
        } else if let Some(at) = def.regions.iter().position(|region| region.name == name) {
            Ok(Element::Region(at))
        } else if let Some(at) = def.successors.iter().position(|successor| successor.0 == name) {
            Ok(Element::Successor(at))
        } else {
            Err(format!("`${name}` is no operand, attribute, region or successor"))
        }
    }

    fn directive(&mut self) -> Result<Element, String> {
        let name = self.word();
        let directive = self.def.directives.iter().find(|directive| directive.name == name);
        let directive = directive.ok_or_else(|| format!("there is no directive `@{name}`"))?;
        self.spelled.extend(directive.attrs);
        Ok(Element::Directive(directive))
    }

    fn optional(&mut self) -> Result<Element, String> {
        let inner = self.elements()?;
        self.expect("}")?;
        let first = inner.iter().find(|element| !matches!(element, Element::Space));
        if first.is_none_or(|it| matches!(it, Element::Directive(_) | Element::Optional(_))) {
            return Err("an optional part must begin with something that can be looked for".into());
        }
        if !inner.iter().any(Element::is_anchor) {
            return Err(
                "an optional part needs a `$name` that decides whether it is printed".into()
            );
        }
        Ok(Element::Optional(inner))
    }

    fn values(&mut self, then: &str) -> Result<Values, String> {
        let values = match (self.eat("$"), self.word()) {
            (false, "operands") => Some(Values::Operands),
            (false, "results") => Some(Values::Results),
            (_, name) => self.def.slot_number(name).map(Values::Group),
        };
        let values = values.ok_or_else(|| format!("no such group before `{}`", self.rest))?;
        self.expect(then).map(|()| values)
    }

    fn mixed(&mut self) -> Result<Element, String> {
        let values = self.values(", $")?;
        match (values, self.variable()?) {
            (Values::Group(group), Element::Attr(attr)) => {
                self.expect(")").map(|()| Element::Mixed(group, attr.name))
            }
            _ => Err("`mixed` takes a group and an attribute".into()),
        }
    }
}

impl Element {
    /// Whether it can decide if an optional part is printed.
    pub(super) fn is_anchor(&self) -> bool {
        !matches!(
            self,
            Self::Space
                | Self::Token(_)
                | Self::AttrDict { .. }
                | Self::Optional(_)
                | Self::Directive(_)
        )
    }
}
