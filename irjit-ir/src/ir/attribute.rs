//! Compile-time data on operations.

use super::{AffineMap, BigInt, Dense, FloatKind, IntegerSet, Strided, Type};
use crate::table::{EnumDef, Keyword};
use std::sync::Arc;

/// A short string: the name of an attribute, a symbol or a value.
pub type Name = smol_str::SmolStr;

/// An MLIR attribute. It displays as MLIR spells it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attr {
    /// `unit`, or a name with no value.
    Unit,
    /// An integer or an index, as [`wrap_int`] leaves it. `true` is -1.
    Int(i128, Type),
    /// An integer that does not fit [`Attr::Int`].
    WideInt(Arc<BigInt>, Type),
    /// The bits of a floating-point number.
    Float(u64, FloatKind),
    /// A string.
    Str(Name),
    /// A string that is not UTF-8.
    Bytes(Arc<[u8]>),
    /// A type.
    Type(Type),
    /// `[…]`
    Array(Arc<[Attr]>),
    /// `{…}`
    Dict(Arc<Attrs>),
    /// `@outer::@inner`
    Symbol(Arc<[Name]>),
    /// `affine_map<…>`
    Map(AffineMap),
    /// `affine_set<…>`
    Set(IntegerSet),
    /// `array<iN: …>`, with its element type.
    IntArray(Arc<[i64]>, Type),
    /// `dense<…>`, or a `dense_resource<…>` with its blob.
    Dense(Arc<Dense>),
    /// `strided<…>`
    Strided(Arc<Strided>),
    /// `#dialect.name<keyword>`: the number of a case, or a set of flags.
    Enum(&'static EnumDef, u32),
    /// Any other attribute, as it was written but with aliases expanded.
    Opaque(Arc<str>),
}

/// `value` wrapped to the width of `ty`: zero-extended for `uiN`, sign-extended otherwise.
pub fn wrap_int(value: i128, ty: &Type) -> i128 {
    match ty.width() {
        Some(0) => 0,
        Some(width @ ..128) if ty.is_unsigned() => value & (i128::MAX >> (127 - width)),
        Some(width @ ..128) => value << (128 - width) >> (128 - width),
        _ => value,
    }
}

impl Attr {
    /// An integer of type `ty`, wrapped to its width.
    pub fn int(value: impl Into<i128>, ty: Type) -> Self {
        Self::Int(wrap_int(value.into(), &ty), ty)
    }

    /// An integer of any size of type `ty`, wrapped to its width.
    pub fn big_int(value: BigInt, ty: Type) -> Self {
        let width = ty.width().unwrap_or(64);
        let modulus = BigInt::from(1) << width;
        let mut value = value & (&modulus - BigInt::from(1));
        if !ty.is_unsigned() && width > 0 && value.bit(u64::from(width - 1)) {
            value -= modulus;
        }
        match i128::try_from(&value) {
            Ok(value) => Self::Int(value, ty),
            Err(_) => Self::WideInt(Arc::new(value), ty),
        }
    }

    /// An `i64`.
    pub fn i64(value: i64) -> Self {
        Self::int(value, Type::I64)
    }

    /// An `index`.
    pub fn index(value: i64) -> Self {
        Self::int(value, Type::Index)
    }

    /// `true` or `false`.
    pub fn bool(value: bool) -> Self {
        Self::int(value, Type::I1)
    }

    /// The number of type `kind` that is nearest to `value`.
    pub fn float(value: f64, kind: FloatKind) -> Self {
        Self::Float(kind.round(value), kind)
    }

    /// A string.
    pub fn str(text: impl AsRef<str>) -> Self {
        Self::Str(Name::new(text))
    }

    /// `@name`
    pub fn symbol(name: impl AsRef<str>) -> Self {
        Self::Symbol(Arc::new([Name::new(name)]))
    }

    /// `[items]`
    pub fn array(items: impl IntoIterator<Item = Attr>) -> Self {
        Self::Array(items.into_iter().collect())
    }

    /// `array<i64: values>`
    pub fn i64_array(values: impl IntoIterator<Item = i64>) -> Self {
        Self::IntArray(values.into_iter().collect(), Type::I64)
    }

    /// The type of a number or of dense elements.
    pub fn ty(&self) -> Option<Type> {
        match self {
            Self::Int(_, ty) | Self::WideInt(_, ty) => Some(ty.clone()),
            Self::Float(_, kind) => Some(Type::Float(*kind)),
            Self::Dense(dense) => Some(dense.ty.clone()),
            _ => None,
        }
    }

    /// The type that this has, or the one that it holds.
    pub fn carried_type(&self) -> Option<Type> {
        self.ty().or_else(|| self.as_type().cloned())
    }

    /// The value of an integer that fits an `i64`.
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(value, _) = self { (*value).try_into().ok() } else { None }
    }

    /// The value of an integer of any size.
    pub fn as_big_int(&self) -> Option<BigInt> {
        match self {
            Self::Int(value, _) => Some((*value).into()),
            Self::WideInt(value, _) => Some(BigInt::clone(value)),
            _ => None,
        }
    }

    /// The value of `true` or `false`.
    pub fn as_bool(&self) -> Option<bool> {
        matches!(self, Self::Int(_, ty) if *ty == Type::I1).then(|| self.as_int() != Some(0))
    }

    /// The value of a floating-point number.
    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(bits, kind) = self { Some(kind.value(*bits)) } else { None }
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// The bytes of a string, whether or not they are UTF-8.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { self.as_str().map(str::as_bytes) }
    }

    /// The name in a symbol reference that is not nested.
    pub fn as_symbol(&self) -> Option<&Name> {
        if let Self::Symbol(path) = self { path.first().filter(|_| path.len() == 1) } else { None }
    }

    /// The type that this holds.
    pub fn as_type(&self) -> Option<&Type> {
        if let Self::Type(ty) = self { Some(ty) } else { None }
    }

    /// The items of `[…]`.
    pub fn as_array(&self) -> Option<&[Attr]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    /// The entries of `{…}`.
    pub fn as_dict(&self) -> Option<&Attrs> {
        if let Self::Dict(entries) = self { Some(entries) } else { None }
    }

    /// The affine map that this holds.
    pub fn as_map(&self) -> Option<&AffineMap> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The elements of `dense<…>`.
    pub fn as_dense(&self) -> Option<&Dense> {
        if let Self::Dense(dense) = self { Some(dense) } else { None }
    }

    /// A short list of integers in any of MLIR's three spellings: `array<…>`, `[…]` or `dense<…>`.
    pub fn as_ints(&self) -> Option<Vec<i64>> {
        const LONGEST: usize = 1 << 20;
        match self {
            Self::IntArray(values, _) => Some(values.to_vec()),
            Self::Array(items) => items.iter().map(Self::as_int).collect(),
            Self::Dense(dense) if dense.len() <= LONGEST => {
                (0..dense.len()).map(|at| dense.get(at).as_int()).collect()
            }
            _ => None,
        }
    }
}

/// Named attributes, sorted by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attrs(Vec<(Name, Attr)>);

impl Attrs {
    fn find(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(key, _)| key.as_str().cmp(name))
    }

    /// Most lists are short, and there the lengths of the names settle most comparisons.
    #[inline]
    fn position(&self, name: &str) -> Option<usize> {
        if self.0.len() > 8 {
            self.find(name).ok()
        } else {
            self.0.iter().position(|(key, _)| key.len() == name.len() && key == name)
        }
    }

    /// The attribute called `name`.
    #[inline]
    pub fn get(&self, name: &str) -> Option<&Attr> {
        self.position(name).map(|at| &self.0[at].1)
    }

    /// Whether there is an attribute called `name`.
    #[inline]
    pub fn has(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    /// Sets an attribute, and returns the one that it replaces.
    pub fn set(&mut self, name: &str, value: impl Into<Attr>) -> Option<Attr> {
        self.replace(name, value.into())
    }

    fn replace(&mut self, name: &str, value: Attr) -> Option<Attr> {
        match self.find(name) {
            Ok(at) => Some(std::mem::replace(&mut self.0[at].1, value)),
            Err(at) => {
                // Most ops that have an attribute have just one.
                self.0.reserve_exact(usize::from(self.0.is_empty()));
                self.0.insert(at, (Name::new(name), value));
                None
            }
        }
    }

    /// Adds attributes, or gives a name that comes twice.
    pub fn extend(&mut self, entries: impl IntoIterator<Item = (Name, Attr)>) -> Result<(), Name> {
        self.0.extend(entries);
        self.0.sort_by(|one, other| one.0.cmp(&other.0));
        let repeated = self.0.windows(2).find(|pair| pair[0].0 == pair[1].0);
        repeated.map_or(Ok(()), |pair| Err(pair[0].0.clone()))
    }

    /// Takes an attribute out.
    pub fn remove(&mut self, name: &str) -> Option<Attr> {
        self.position(name).map(|at| self.0.remove(at).1)
    }

    /// The integer called `name`.
    pub fn int(&self, name: &str) -> Option<i64> {
        self.get(name)?.as_int()
    }

    /// The list of integers called `name`, or an empty one.
    pub fn ints(&self, name: &str) -> Vec<i64> {
        self.get(name).and_then(Attr::as_ints).unwrap_or_default()
    }

    /// The string called `name`.
    #[inline]
    pub fn str(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// The enum case or set of flags called `name`.
    pub fn keyword<K: Keyword>(&self, name: &str) -> Option<K> {
        K::from_attr(self.get(name)?)
    }

    /// The entries, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Attr)> + Clone {
        self.0.iter().map(|(name, value)| (name, value))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Keyword> From<K> for Attr {
    fn from(keyword: K) -> Self {
        K::DEF.attr(keyword.number())
    }
}
