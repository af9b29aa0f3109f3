//! Attributes.

use super::{Parser, location};
use crate::diagnostic::{Diagnostic, nearest};
use crate::ir::{Attr, Attrs, Extent, Name, Strided, Type};
use crate::syntax::Parsed;
use crate::syntax::print::opaque_array;
use crate::table::{AttrKind, EnumDef, Keyword, ShortForm};
use crate::upgrade;
use std::sync::Arc;

const KEYWORDS: &[&str] = &[
    "true",
    "false",
    "unit",
    "affine_map",
    "affine_set",
    "array",
    "dense",
    "dense_resource",
    "sparse",
    "strided",
    "distinct",
    "loc",
];

impl Parser<'_> {
    /// Whether an attribute comes next, other than a dictionary.
    pub fn at_attribute(&self) -> bool {
        b"[\"@#".contains(&self.peek())
            || self.at_number()
            || KEYWORDS.contains(&self.peek_word())
            || self.at_type()
    }

    /// An attribute in full.
    pub fn attribute(&mut self) -> Parsed<Attr> {
        if let Some(attr) = upgrade::attribute(self)? {
            return Ok(attr);
        }
        match self.peek() {
            b'[' => self.nested(|p| Ok(Attr::array(p.list("[", "]", Self::attribute)?))),
            b'{' if self.at("{") => self.nested(Self::dictionary),
            b'#' => self.dialect_attribute_or_alias(),
            b'"' => self.typed_string(),
            b'@' => self.symbol_reference(),
            b'-' | b'0'..=b'9' => self.typed_number(),
            _ if self.at_type() => self.ty().map(Attr::Type),
            _ => self.nested(Self::keyword_attribute),
        }
    }

    /// An attribute whose type, if it has one, is `ty` and is not written.
    pub fn attribute_of(&mut self, ty: &Type) -> Parsed<Attr> {
        match self.peek_word() {
            "dense" | "dense_resource" | "sparse" => self.elements(Some(ty)),
            _ if self.at_number() => self.number_of(ty),
            _ if self.peek() == b'"' => self.string_attribute(),
            _ => self.attribute(),
        }
    }

    /// An attribute of this kind, as a format line spells it.
    pub fn short_attribute(&mut self, kind: &AttrKind) -> Parsed<Attr> {
        match kind.form {
            ShortForm::Full if self.peek() == b'"' => self.string_attribute(),
            ShortForm::Full => self.attribute(),
            ShortForm::Unit => Ok(Attr::Unit),
            ShortForm::Int(ty) => self.attribute_of(&ty()),
            ShortForm::IntArray(_) if !self.at("[") => self.attribute(),
            ShortForm::IntArray(ty) => {
                let numbers = self.list("[", "]", |p| p.array_item(&ty()))?;
                Ok(Attr::IntArray(numbers.into(), ty()))
            }
            ShortForm::SymbolName => self.symbol_name().map(Attr::Str),
            ShortForm::Keyword(_) if self.peek() == b'#' => self.attribute(),
            ShortForm::Keyword(def) => self.enum_case(def),
        }
    }

    /// `{name = value, flag}`, or nothing, into `attrs`.
    pub fn attr_dict(&mut self, attrs: &mut Attrs) -> Parsed {
        if !self.at("{") {
            return Ok(());
        }
        let span = self.here();
        let entries = self.list("{", "}", Self::dictionary_entry)?;
        attrs.extend(entries).map_err(|name| {
            Diagnostic::invalid(span, format!("the attribute `{name}` is given twice"))
        })
    }

    /// `attributes {name = value}`, or nothing, into `attrs`.
    pub fn attr_dict_with_keyword(&mut self, attrs: &mut Attrs) -> Parsed {
        match self.eat("attributes") {
            true if self.at("{") => self.attr_dict(attrs),
            true => Err(self.expected("`{`")),
            false => Ok(()),
        }
    }

    /// A case of an enum, or flags with commas between them.
    pub fn keyword<K: Keyword>(&mut self) -> Parsed<K> {
        let attr = self.enum_case(K::DEF)?;
        K::from_attr(&attr).ok_or_else(|| self.expected(K::DEF.what))
    }

    /// A case of an enum, if one comes next.
    pub fn eat_keyword<K: Keyword>(&mut self) -> Option<K> {
        K::DEF.case(self.peek_word()).and_then(|_| self.keyword().ok())
    }

    pub(super) fn enum_case(&mut self, def: &'static EnumDef) -> Parsed<Attr> {
        let mut number = 0;
        loop {
            let mark = self.mark();
            let word = self.word_or_string().map_err(|_| self.expected(def.what))?;
            let case = def.case(&word).or_else(|| upgrade::enum_case(self, def, &word, mark));
            number |= case.ok_or_else(|| {
                let cases = || def.cases.iter().map(|case| case.0);
                Diagnostic::invalid(self.since(mark), format!("`{word}` is not {}", def.what))
                    .with_help(format!("the choices are {}", Vec::from_iter(cases()).join(", ")))
                    .suggesting(nearest(&word, cases()))
            })?;
            if !(def.flags && (self.eat(",") || self.eat("|"))) {
                return Ok(def.attr(number));
            }
        }
    }

    fn dictionary(&mut self) -> Parsed<Attr> {
        let mut attrs = Attrs::default();
        self.attr_dict(&mut attrs)?;
        Ok(Attr::Dict(attrs.into()))
    }

    fn dictionary_entry(&mut self) -> Parsed<(Name, Attr)> {
        let name = self.word_or_string().ok().filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| self.expected("the name of an attribute"))?;
        let has_value = self.eat("=") || upgrade::eat_entry_colon(self);
        Ok((name, if has_value { self.attribute()? } else { Attr::Unit }))
    }

    fn string_attribute(&mut self) -> Parsed<Attr> {
        let bytes = self.string_bytes()?;
        Ok(std::str::from_utf8(&bytes).map_or_else(|_| Attr::Bytes((*bytes).into()), Attr::str))
    }

    /// The type that may follow a string means nothing to a program.
    fn typed_string(&mut self) -> Parsed<Attr> {
        let string = self.string_attribute()?;
        if self.eat(":") {
            self.ty()?;
        }
        Ok(string)
    }

    fn typed_number(&mut self) -> Parsed<Attr> {
        let literal = self.literal()?;
        literal.typed(&if self.eat(":") { self.ty()? } else { literal.default_type() })
    }

    fn symbol_reference(&mut self) -> Parsed<Attr> {
        let mut path = vec![self.symbol_name()?];
        while self.eat("::") {
            path.push(self.symbol_name()?);
        }
        Ok(Attr::Symbol(path.into()))
    }

    fn keyword_attribute(&mut self) -> Parsed<Attr> {
        let word = self.peek_word();
        match word {
            "dense" | "dense_resource" | "sparse" => return self.elements(None),
            "loc" => return self.eat_location().map(|()| Attr::Opaque(location::UNKNOWN.into())),
            _ if KEYWORDS.contains(&word) => self.advance(word.len()),
            _ => {
                let near = nearest(word, KEYWORDS.iter().copied());
                return Err(self.expected("an attribute").suggesting(near));
            }
        }
        let body = match word {
            "true" | "false" => return Ok(Attr::bool(word == "true")),
            "unit" => return Ok(Attr::Unit),
            "distinct" => return self.distinct(),
            "affine_map" => |p: &mut Self| p.affine_map().map(Attr::Map),
            "affine_set" => |p: &mut Self| p.integer_set().map(Attr::Set),
            "array" => Self::dense_array,
            _ => Self::strided,
        };
        self.expect("<")?;
        let attr = body(self)?;
        self.expect(">").map(|()| attr)
    }

    fn distinct(&mut self) -> Parsed<Attr> {
        self.expect("[")?;
        let id = self.size()?;
        self.expect("]")?;
        self.expect("<")?;
        let inner = if self.at(">") { String::new() } else { self.attribute()?.to_string() };
        self.expect(">")?;
        Ok(Attr::Opaque(format!("distinct[{id}]<{inner}>").into()))
    }

    /// `i32: 1, 2`
    fn dense_array(&mut self) -> Parsed<Attr> {
        let mark = self.mark();
        let ty = self.ty()?;
        let width = ty.width().filter(|width| ty != Type::Index && (*width == 1 || width % 8 == 0));
        let Some(width) = width else {
            let message = format!("an `array` cannot hold `{ty}`");
            return Err(Diagnostic::invalid(self.since(mark), message));
        };
        let has_items = self.eat(":");
        if ty.is_float() || width > 64 || (width == 64 && ty.is_unsigned()) {
            let items = if has_items { self.separated(|p| p.number_of(&ty))? } else { Vec::new() };
            return Ok(opaque_array(&ty, &items));
        }
        let items = if has_items { self.separated(|p| p.array_item(&ty))? } else { Vec::new() };
        Ok(Attr::IntArray(items.into(), ty))
    }

    /// In an `array<i1>`, `true` is one.
    fn array_item(&mut self, ty: &Type) -> Parsed<i64> {
        let number = self.number_of(ty)?.as_int().unwrap_or_default();
        Ok(if ty.width() == Some(1) { number & 1 } else { number })
    }

    /// `[4, 1], offset: ?`
    fn strided(&mut self) -> Parsed<Attr> {
        let strides = self.list("[", "]", Self::extent)?;
        let mut offset = Extent::Static(0);
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = self.extent()?;
        }
        Ok(Attr::Strided(Arc::new(Strided { offset, strides })))
    }

    /// An integer or `?`.
    pub(crate) fn extent(&mut self) -> Parsed<Extent> {
        if self.eat("?") { Ok(Extent::Dynamic) } else { self.integer().map(Extent::from_marked) }
    }
}
