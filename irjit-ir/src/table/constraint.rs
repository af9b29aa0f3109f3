//! The sets of types that slots take. A dialect may define more.

use crate::ir::Type;

/// A set of types.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    /// The set in words, to follow "must be".
    pub what: &'static str,
    /// Whether a type is in it.
    pub accepts: fn(&Type) -> bool,
    /// Its only member, which the syntax then need not spell.
    pub only: Option<fn() -> Type>,
}

impl Constraint {
    /// The types that `accepts` takes.
    pub const fn new(what: &'static str, accepts: fn(&Type) -> bool) -> Self {
        Self { what, accepts, only: None }
    }

    /// What to say, after an op's name, when its slot `name` has a type that is not in the set.
    pub fn complaint(&self, name: &str, ty: &Type) -> String {
        format!("needs `{name}` to be {}, but it is `{ty}`", self.what)
    }
}

/// Defines constraints, each documented by its own words.
macro_rules! constraints {
    ($($vis:vis $name:ident $what:literal => $kind:ident $rule:expr,)*) => {$(
        #[doc = concat!("Takes ", $what, ".")]
        $vis const $name: $crate::table::Constraint = constraints!(@$kind $what $rule);
    )*};
    (@when $what:literal $accepts:expr) => { $crate::table::Constraint::new($what, $accepts) };
    (@only $what:literal $ty:expr) => {
        $crate::table::Constraint { what: $what, accepts: |ty| *ty == $ty, only: Some(|| $ty) }
    };
}
pub(crate) use constraints;

/// Whether `ty` is a scalar that `test` takes, or a vector or tensor of such.
pub fn like(ty: &Type, test: fn(&Type) -> bool) -> bool {
    !ty.is_memref() && test(ty.element())
}

/// Whether `ty` is `iN` or `index`.
pub fn is_signless_or_index(ty: &Type) -> bool {
    ty.is_signless_int() || *ty == Type::Index
}

constraints! {
    pub ANY "any type" => when |_| true,
    pub INDEX "`index`" => only Type::Index,
    pub I1 "`i1`" => only Type::I1,
    pub I32 "`i32`" => only Type::I32,
    pub I64 "`i64`" => only Type::I64,
    pub INT "an integer" => when |ty| matches!(ty, Type::Int(_)),
    pub INT_OR_INDEX "a signless integer or `index`" => when is_signless_or_index,
    pub FLOAT "a float" => when Type::is_float,
    pub BOOL_LIKE "`i1`, or a vector or tensor of it" => when |ty| like(ty, |it| *it == Type::I1),
    pub INT_LIKE "a signless integer or `index`, or a vector or tensor of them"
        => when |ty| like(ty, is_signless_or_index),
    pub FIXED_INT_LIKE "a signless integer, or a vector or tensor of them"
        => when |ty| like(ty, Type::is_signless_int),
    pub FLOAT_LIKE "a float, or a vector or tensor of them" => when |ty| like(ty, Type::is_float),
    pub VECTOR "a vector" => when Type::is_vector,
    pub TENSOR "a tensor" => when Type::is_tensor,
    pub RANKED_TENSOR "a ranked tensor" => when |ty| ty.is_tensor() && !ty.is_unranked(),
    pub MEMREF "a memref" => when Type::is_memref,
    pub RANKED_MEMREF "a ranked memref" => when |ty| ty.is_memref() && !ty.is_unranked(),
    pub STRIDED_MEMREF "a memref with a strided layout"
        => when |ty| ty.is_memref() && ty.strided().is_some(),
    pub FUNCTION "a function" => when |ty| ty.as_function().is_some(),
}
