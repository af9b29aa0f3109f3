//! The inherent attributes of ops.

use super::EnumDef;
use crate::ir::{Attr, Type};

/// How a format line spells an attribute, given that its kind is known.
#[derive(Clone, Copy, Debug)]
pub enum ShortForm {
    /// In full.
    Full,
    /// Not at all: an optional group shows whether it is there.
    Unit,
    /// As a number without this type.
    Int(fn() -> Type),
    /// As `[1, 2]`, for an `array<…>` of this type.
    IntArray(fn() -> Type),
    /// As `@name`, for a string.
    SymbolName,
    /// As `keyword`, or `keyword, keyword` for flags.
    Keyword(&'static EnumDef),
}

/// A set of attributes. A dialect may define more.
#[derive(Clone, Copy, Debug)]
pub struct AttrKind {
    /// The set in words, to follow "must be".
    pub what: &'static str,
    /// Whether an attribute is in it. An enum's definition must accept it as well.
    pub accepts: fn(&Attr) -> bool,
    /// Its spelling in a format line.
    pub form: ShortForm,
}

fn is_int(attr: &Attr, ty: Type) -> bool {
    matches!(attr, Attr::Int(_, actual) if *actual == ty)
}

fn is_int_array(attr: &Attr, ty: Type) -> bool {
    matches!(attr, Attr::IntArray(_, actual) if *actual == ty)
}

#[allow(missing_docs)]
impl AttrKind {
    pub const ANY: Self = Self::new("an attribute", |_| true);
    pub const UNIT: Self = Self::new("a unit", |it| *it == Attr::Unit).short(ShortForm::Unit);
    pub const BOOL: Self = Self::new("`true` or `false`", |it| it.as_bool().is_some());
    pub const I32: Self =
        Self::new("an `i32`", |it| is_int(it, Type::I32)).short(ShortForm::Int(|| Type::I32));
    pub const I64: Self =
        Self::new("an `i64`", |it| is_int(it, Type::I64)).short(ShortForm::Int(|| Type::I64));
    pub const INDEX: Self =
        Self::new("an `index`", |it| is_int(it, Type::Index)).short(ShortForm::Int(|| Type::Index));
    pub const ALIGNMENT: Self = Self::new("an `i64` that is a power of two", |it| {
        is_int(it, Type::I64) && it.as_int().is_some_and(|n| n > 0 && n.count_ones() == 1)
    })
    .short(ShortForm::Int(|| Type::I64));
    pub const STRING: Self = Self::new("a string", |it| it.as_bytes().is_some());
    pub const SYMBOL_NAME: Self =
        Self::new("a string", |it| it.as_str().is_some()).short(ShortForm::SymbolName);
    pub const SYMBOL: Self = Self::new("a symbol such as `@name`", |it| it.as_symbol().is_some());
    pub const TYPE: Self = Self::new("a type", |it| it.as_type().is_some());
    pub const FUNCTION_TYPE: Self =
        Self::new("a function type", |it| it.as_type().and_then(Type::as_function).is_some());
    pub const TYPED: Self = Self::new("a number or `dense` elements", |it| it.ty().is_some());
    pub const MAP: Self = Self::new("an affine map", |it| it.as_map().is_some());
    pub const MAPS: Self =
        Self::new("an array of affine maps", |it| Self::all(it, |it| it.as_map().is_some()));
    pub const DICTS: Self =
        Self::new("an array of dictionaries", |it| Self::all(it, |it| it.as_dict().is_some()));
    pub const I64_LIST: Self =
        Self::new("an array of `i64`s", |it| Self::all(it, |it| is_int(it, Type::I64)));
    pub const I32_ARRAY: Self = Self::new("an `array<i32>`", |it| is_int_array(it, Type::I32))
        .short(ShortForm::IntArray(|| Type::I32));
    pub const I64_ARRAY: Self = Self::new("an `array<i64>`", |it| is_int_array(it, Type::I64))
        .short(ShortForm::IntArray(|| Type::I64));
}

impl AttrKind {
    /// The attributes that `accepts` takes, spelled in full.
    pub const fn new(what: &'static str, accepts: fn(&Attr) -> bool) -> Self {
        Self { what, accepts, form: ShortForm::Full }
    }

    /// The cases of an enum.
    pub const fn keyword(def: &'static EnumDef) -> Self {
        Self::new(def.what, |_| true).short(ShortForm::Keyword(def))
    }

    /// Sets [`Self::form`].
    pub const fn short(self, form: ShortForm) -> Self {
        Self { form, ..self }
    }

    /// Whether `attr` is an array whose items all pass `test`.
    pub fn all(attr: &Attr, test: fn(&Attr) -> bool) -> bool {
        attr.as_array().is_some_and(|items| items.iter().all(test))
    }

    /// Whether `attr` is of this kind.
    pub fn contains(&self, attr: &Attr) -> bool {
        match self.form {
            ShortForm::Keyword(def) => def.number(attr).is_some(),
            _ => (self.accepts)(attr),
        }
    }
}

/// An inherent attribute of an op.
#[derive(Clone, Copy, Debug)]
pub struct AttrDef {
    /// Its name.
    pub name: &'static str,
    /// What it may be.
    pub kind: AttrKind,
    /// Whether the op must have it.
    pub required: bool,
}

impl AttrDef {
    /// What to say, after an op's name, when the attribute is of another kind.
    pub fn complaint(&self) -> String {
        format!("needs its attribute `{}` to be {}", self.name, self.kind.what)
    }
}

/// An attribute that the op must have.
pub const fn required_attr(name: &'static str, kind: AttrKind) -> AttrDef {
    AttrDef { name, kind, required: true }
}

/// An attribute that the op may have. Whoever reads it supplies the default.
pub const fn optional_attr(name: &'static str, kind: AttrKind) -> AttrDef {
    AttrDef { name, kind, required: false }
}
