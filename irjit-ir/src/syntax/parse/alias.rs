//! What begins with `#` or `!`: aliases, and the attributes and types of dialects.

use super::instance::Sign;
use super::recover::follow_on_error;
use super::{Parser, llvm_type};
use crate::diagnostic::{Diagnostic, nearest};
use crate::dialects;
use crate::ir::{Attr, Type};
use crate::limits::{MAX_ALIAS_BYTES, MAX_ALIAS_GROWTH};
use crate::source::Span;
use crate::syntax::Parsed;
use crate::table::{EnumDef, Storage};
use crate::upgrade;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Aliases<'a> {
    /// By name with its sigil. `None` stands for a definition that had an error.
    defined: FxHashMap<&'a str, Option<Alias>>,
    /// The bytes of text that all uses so far stand for.
    expanded: usize,
    /// The aliases that locations name, which may be defined further on.
    pub(super) locations: Vec<Span>,
}

struct Alias {
    value: Attr,
    /// The length of its text with all aliases expanded.
    bytes: usize,
    depth: usize,
    /// The type parameters that it stands for or names.
    parameters: Vec<usize>,
    /// Those of its parts, if it is a function type.
    signs: Vec<Sign>,
}

impl<'a> Aliases<'a> {
    /// Defines the type parameter at `position`.
    pub(super) fn define_parameter(&mut self, name: &'a str, position: usize, ty: Type) {
        let (bytes, parameters) = (ty.to_string().len(), vec![position]);
        let alias = Alias { value: Attr::Type(ty), bytes, depth: 0, parameters, signs: Vec::new() };
        self.defined.insert(name, Some(alias));
    }

    pub(super) fn get(&self, name: &str, span: Span) -> Parsed<&Attr> {
        match self.defined.get(name) {
            Some(alias) => alias.as_ref().map(|alias| &alias.value).ok_or_else(follow_on_error),
            None => Err(Diagnostic::invalid(span, format!("the alias `{name}` is not defined"))
                .suggesting(nearest(name, self.defined.keys().copied()))),
        }
    }
}

impl Parser<'_> {
    /// `#name = attribute` or `!name = type`
    pub(super) fn alias_definition(&mut self) -> Parsed {
        let (sigil, span) = (self.peek(), self.here());
        let name = self.sigil_name(sigil, "the name of an alias")?;
        if name.contains('.') {
            return Err(Diagnostic::invalid(span, "the name of an alias cannot have a `.`"));
        }
        if self.instance.binds(name) {
            return self.expect("=").and_then(|()| self.ty()).map(drop);
        }
        if self.aliases.defined.contains_key(name) {
            return Err(Diagnostic::invalid(span, format!("the alias `{name}` is defined twice")));
        }
        self.expect("=")?;
        let (alias, error) = match self.alias_value(sigil, span) {
            Ok(alias) => (Some(alias), Ok(())),
            Err(error) => (None, Err(error)),
        };
        self.aliases.defined.insert(name, alias);
        error
    }

    fn alias_value(&mut self, sigil: u8, span: Span) -> Parsed<Alias> {
        let (mark, before) = (self.mark(), self.aliases.expanded);
        let (mentions, signs) = (self.instance.mark(), self.instance.sign_mark());
        self.deepest = 0;
        let value = match upgrade::alias_value(self, sigil)? {
            Some(value) => value,
            None if sigil == b'!' => Attr::Type(self.ty()?),
            None => self.attribute()?,
        };
        let inner = self.aliases.expanded - before;
        if inner > MAX_ALIAS_BYTES {
            let message =
                format!("an alias that expands beyond the limit of {MAX_ALIAS_BYTES} bytes");
            return Err(Diagnostic::unsupported(span, message));
        }
        let parameters = self.instance.since(mentions);
        let (bytes, signs) =
            (self.last_end - mark + inner, self.instance.signs_since(signs).to_vec());
        Ok(Alias { value, bytes, depth: self.deepest, parameters, signs })
    }

    fn expand(&mut self, name: &str, span: Span) -> Parsed<Attr> {
        let value = self.aliases.get(name, span)?.clone();
        if let Some(&Some(Alias { bytes, depth, ref parameters, ref signs, .. })) =
            self.aliases.defined.get(name)
        {
            self.instance.mention(parameters);
            self.instance.add_signs(signs);
            self.reach(depth)?;
            self.aliases.expanded += bytes;
        }
        if self.aliases.expanded
            > (2 * MAX_ALIAS_BYTES).max(self.text.len().saturating_mul(MAX_ALIAS_GROWTH))
        {
            let message =
                format!("aliases that grow the text beyond the limit of {MAX_ALIAS_GROWTH} times");
            return Err(Diagnostic::unsupported(span, message));
        }
        Ok(value)
    }

    pub(super) fn dialect_type_or_alias(&mut self) -> Parsed<Type> {
        let mark = self.mark();
        let name = self.sigil_name(b'!', "a type")?;
        match name.strip_prefix("!llvm.") {
            Some(name) if llvm_type::NAMES.contains(&name) => self.llvm_type_called(name),
            _ if name.contains('.') || self.at_body() => {
                Ok(Type::Opaque(self.with_body(name)?.into()))
            }
            _ => {
                self.expand(name, self.since(mark))?.as_type().cloned().ok_or_else(follow_on_error)
            }
        }
    }

    pub(super) fn dialect_attribute_or_alias(&mut self) -> Parsed<Attr> {
        let mark = self.mark();
        let name = self.sigil_name(b'#', "an attribute")?;
        if !name.contains('.') && !self.at_body() {
            return self.expand(name, self.since(mark));
        }
        #[cfg(feature = "stablehlo")]
        if let Some(fields) = dialects::stablehlo::structured_attribute(self, name)? {
            return Ok(fields);
        }
        if let Some(def) = self.open_enum(&name[1..]) {
            let attr = self.enum_case(def)?;
            return self.expect(">").map(|()| attr);
        }
        let text = self.with_body(name)?;
        self.opaque_attribute(text)
    }

    /// `text`, with the `: type` that may follow.
    pub(super) fn opaque_attribute(&mut self, text: String) -> Parsed<Attr> {
        let text = if self.eat(":") { format!("{text} : {}", self.ty()?) } else { text };
        Ok(Attr::Opaque(text.into()))
    }

    /// Takes what precedes the keyword, if `#name` begins an enum.
    fn open_enum(&mut self, name: &str) -> Option<&'static EnumDef> {
        let before = self.checkpoint();
        if !self.eat("<") {
            return None;
        }
        let spelled = match name.split_once('.') {
            Some((dialect, mnemonic)) => (dialect, mnemonic, true),
            None => (name, self.word().unwrap_or_default(), false),
        };
        let def = dialects::enums().find(|def| match def.storage {
            Storage::Dialect { dialect, mnemonic, angled } => {
                (dialect, mnemonic, angled) == spelled
            }
            Storage::Int(_) => false,
        });
        if def.is_none() {
            self.restore(before);
        }
        def
    }

    fn at_body(&self) -> bool {
        self.peek() == b'<' && self.next == self.last_end
    }

    /// `name`, with the `<…>` that may follow it at once.
    fn with_body(&mut self, name: &str) -> Parsed<String> {
        Ok(if self.at_body() { format!("{name}{}", self.balanced()?) } else { name.to_owned() })
    }

    /// The text from an opening bracket to its partner, with aliases expanded and comments dropped.
    pub fn balanced(&mut self) -> Parsed<String> {
        let (mut text, mut open) = (String::new(), Vec::new());
        loop {
            let (mark, byte) = (self.mark(), self.peek());
            match byte {
                _ if self.at_end() => return Err(self.expected("a closing bracket")),
                b'<' | b'[' | b'{' => open.push(byte + 2),
                b'(' => open.push(b')'),
                b'>' if self.rest().starts_with(">=") && open.last() != Some(&b'>') => {}
                b'>' | b']' | b'}' | b')' if open.pop() != Some(byte) => {
                    return Err(Diagnostic::invalid(self.here(), "this bracket has no partner"));
                }
                _ => {}
            }
            if !self.eat("->") {
                self.skip_token();
            }
            let token = self.slice(self.since(mark));
            if self.aliases.defined.contains_key(token) && !self.at_body() {
                text += &self.expand(token, self.since(mark))?.to_string();
            } else {
                text += token;
            }
            if open.is_empty() {
                return Ok(text);
            }
            text += if self.next > self.last_end { " " } else { "" };
        }
    }
}
