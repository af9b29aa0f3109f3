//! The keys to an op's inherent attributes, and the Rust types that those are read as.

use super::field::{Initial, Writable, same};
#[cfg(feature = "stablehlo")]
use irjit_ir::dialects::stablehlo;
use irjit_ir::dialects::{OpKind, arith, gpu, irjit, linalg, llvm, vector};
use irjit_ir::ir::*;
use irjit_ir::table::{AttrKind, Keyword, ShortForm};
use std::marker::PhantomData;

/// An inherent attribute. Only a type with no value for its absence needs each row to require it.
pub(crate) struct Attribute<T> {
    pub(super) name: &'static str,
    kind: &'static AttrKind,
    ty: PhantomData<T>,
}

impl<T: Stored> Attribute<T> {
    /// Runs at compile time, and panics where a view disagrees with the op table.
    pub(super) const fn new(mut kinds: &[OpKind], name: &'static str) -> Self {
        let mut found = None;
        while let [kind, rest @ ..] = kinds {
            let (mut attrs, mut is_required) = (kind.def().attrs, false);
            while let [attr, rest @ ..] = attrs {
                if same(attr.name, name) {
                    assert!(fits(T::FORM, attr.kind.form), "the attribute has another type");
                    (found, is_required) = (Some(&attr.kind), attr.required);
                }
                attrs = rest;
            }
            assert!(is_required || T::MAY_BE_ABSENT, "a row does not require this attribute");
            kinds = rest;
        }
        Self { name, kind: found.expect("no row has this attribute"), ty: PhantomData }
    }

    pub fn get(&self, _: &Module, op: &Operation) -> T {
        self.read(&op.attrs)
    }

    /// Its value among the attributes of an op that may be yet to be made.
    pub fn read(&self, attrs: &Attrs) -> T {
        T::decode(attrs.get(self.name)).expect("the verifier has seen the attribute")
    }

    /// Takes it off an op that is turning into another.
    pub fn remove(&self, op: &mut Operation) {
        op.attrs.remove(self.name);
    }

    fn store(&self, attrs: &mut Attrs, value: T) {
        match value.encode(self.kind) {
            Some(attr) => attrs.set(self.name, attr),
            None => attrs.remove(self.name),
        };
    }
}

/// Whether a type can hold an attribute, as far as their spellings show.
const fn fits(ty: Option<ShortForm>, row: ShortForm) -> bool {
    use ShortForm::*;
    match (ty, row) {
        (Some(Keyword(ty)), Keyword(row)) => same(ty.what, row.what),
        (Some(Unit), Unit) | (Some(Int(_)), Int(_)) | (Some(IntArray(_)), IntArray(_)) => true,
        (Some(SymbolName), SymbolName) | (None, _) | (_, Full) => true,
        _ => false,
    }
}

impl<T: Stored> Writable for Attribute<T> {
    type Value = T;

    fn write(self, op: &mut Operation, value: T) {
        self.store(&mut op.attrs, value);
    }
}

impl<T: Stored> Initial for Attribute<T> {
    type Value = T;

    fn add(self, mut op: NewOp, value: T) -> NewOp {
        self.store(&mut op.attrs, value);
        op
    }
}

/// A Rust type that an attribute is read as.
pub(crate) trait Stored: Sized {
    /// The spelling of the attributes that it holds, if it does not hold all.
    const FORM: Option<ShortForm> = Some(ShortForm::Full);
    const MAY_BE_ABSENT: bool = false;

    fn decode(attr: Option<&Attr>) -> Option<Self>;
    fn encode(self, kind: &AttrKind) -> Option<Attr>;
}

impl<T: Stored> Stored for Option<T> {
    const FORM: Option<ShortForm> = T::FORM;
    const MAY_BE_ABSENT: bool = true;

    fn decode(attr: Option<&Attr>) -> Option<Self> {
        Some(attr.and_then(|_| T::decode(attr)))
    }

    fn encode(self, kind: &AttrKind) -> Option<Attr> {
        self?.encode(kind)
    }
}

impl Stored for Attr {
    const FORM: Option<ShortForm> = None;

    fn decode(attr: Option<&Attr>) -> Option<Self> {
        attr.cloned()
    }

    fn encode(self, _: &AttrKind) -> Option<Attr> {
        Some(self)
    }
}

/// A unit attribute, or `true` or `false`.
impl Stored for bool {
    const FORM: Option<ShortForm> = Some(ShortForm::Unit);
    const MAY_BE_ABSENT: bool = true;

    fn decode(attr: Option<&Attr>) -> Option<Self> {
        Some(attr.is_some_and(|attr| attr.as_bool() != Some(false)))
    }

    fn encode(self, kind: &AttrKind) -> Option<Attr> {
        match kind.form {
            ShortForm::Unit => self.then_some(Attr::Unit),
            _ => Some(Attr::bool(self)),
        }
    }
}

impl Stored for i64 {
    const FORM: Option<ShortForm> = Some(AttrKind::I64.form);

    fn decode(attr: Option<&Attr>) -> Option<Self> {
        attr?.as_int()
    }

    fn encode(self, kind: &AttrKind) -> Option<Attr> {
        let ty = if let ShortForm::Int(ty) = kind.form { ty() } else { Type::I32 };
        Some(Attr::int(self, ty))
    }
}

/// The number of a dimension.
impl Stored for usize {
    const FORM: Option<ShortForm> = i64::FORM;

    fn decode(attr: Option<&Attr>) -> Option<Self> {
        i64::decode(attr).map(|number| number as usize)
    }

    fn encode(self, kind: &AttrKind) -> Option<Attr> {
        (self as i64).encode(kind)
    }
}

impl Stored for Vec<i64> {
    const FORM: Option<ShortForm> = Some(AttrKind::I64_ARRAY.form);
    const MAY_BE_ABSENT: bool = true;

    fn decode(attr: Option<&Attr>) -> Option<Self> {
        attr.map_or(Some(Vec::new()), Attr::as_ints)
    }

    fn encode(self, kind: &AttrKind) -> Option<Attr> {
        Some(match kind.form {
            ShortForm::IntArray(ty) => Attr::IntArray(self.into(), ty()),
            _ => Attr::array(self.into_iter().map(Attr::i64)),
        })
    }
}

/// The numbers of some dimensions.
impl Stored for Vec<usize> {
    const FORM: Option<ShortForm> = Vec::<i64>::FORM;
    const MAY_BE_ABSENT: bool = true;

    fn decode(attr: Option<&Attr>) -> Option<Self> {
        Some(Vec::<i64>::decode(attr)?.into_iter().map(|number| number as usize).collect())
    }

    fn encode(self, kind: &AttrKind) -> Option<Attr> {
        Vec::from_iter(self.into_iter().map(|number| number as i64)).encode(kind)
    }
}

/// A string, or the name in a symbol reference.
impl Stored for Name {
    const FORM: Option<ShortForm> = Some(ShortForm::SymbolName);

    fn decode(attr: Option<&Attr>) -> Option<Self> {
        match attr? {
            Attr::Str(text) => Some(text.clone()),
            Attr::Symbol(path) => path.last().cloned(),
            _ => None,
        }
    }

    fn encode(self, kind: &AttrKind) -> Option<Attr> {
        let text = Attr::Str(self.clone());
        Some(if kind.contains(&text) { text } else { Attr::symbol(self) })
    }
}

impl Stored for Type {
    fn decode(attr: Option<&Attr>) -> Option<Self> {
        attr?.as_type().cloned()
    }

    fn encode(self, _: &AttrKind) -> Option<Attr> {
        Some(Attr::Type(self))
    }
}

impl Stored for AffineMap {
    fn decode(attr: Option<&Attr>) -> Option<Self> {
        attr?.as_map().cloned()
    }

    fn encode(self, _: &AttrKind) -> Option<Attr> {
        Some(Attr::Map(self))
    }
}

impl Stored for IntegerSet {
    fn decode(attr: Option<&Attr>) -> Option<Self> {
        if let Attr::Set(set) = attr? { Some(set.clone()) } else { None }
    }

    fn encode(self, _: &AttrKind) -> Option<Attr> {
        Some(Attr::Set(self))
    }
}

/// `[…]` of each of these types.
macro_rules! arrays {
    ($($item:ty),*) => {$(
        impl Stored for Vec<$item> {
            fn decode(attr: Option<&Attr>) -> Option<Self> {
                attr?.as_array()?.iter().map(|item| Stored::decode(Some(item))).collect()
            }

            fn encode(self, _: &AttrKind) -> Option<Attr> {
                Some(Attr::array(self.into_iter().filter_map(|item| item.encode(&AttrKind::ANY))))
            }
        }
    )*};
}
arrays!(Attr, bool, Name, AffineMap, Vec<usize>, linalg::IteratorKind);

macro_rules! keywords {
    ($($keyword:ty),* $(,)?) => {$(
        impl Stored for $keyword {
            const FORM: Option<ShortForm> = Some(ShortForm::Keyword(Self::DEF));

            fn decode(attr: Option<&Attr>) -> Option<Self> {
                Self::from_attr(attr?)
            }

            fn encode(self, _: &AttrKind) -> Option<Attr> {
                Some(self.into())
            }
        }
    )*};
}
keywords! {
    arith::AtomicKind, arith::FastMath, arith::FloatPredicate, arith::IntPredicate, arith::Rounding,
    gpu::Dimension, gpu::Reduction, gpu::ShuffleMode,
    irjit::Coordinate, irjit::Hazard, linalg::IteratorKind, vector::CombiningKind,
    vector::Punctuation, llvm::FastMath, llvm::Linkage,
}
#[cfg(feature = "stablehlo")]
keywords! {
    stablehlo::Direction, stablehlo::FftKind, stablehlo::Generator, stablehlo::Ordering,
    stablehlo::Transpose,
}
