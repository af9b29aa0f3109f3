//! Formulas, written with Rust's operators, that build `arith` and `math` ops.

use crate::prelude::*;
use irjit_ir::dialects::arith::FloatPredicate;
use std::cell::RefCell;

/// Where the ops of a formula go. It hides the builder's lifetime.
pub(crate) trait Sink {
    fn with(&self, build: &mut dyn FnMut(&mut Builder));
}

impl Sink for RefCell<&mut Builder<'_>> {
    fn with(&self, build: &mut dyn FnMut(&mut Builder)) {
        build(&mut self.borrow_mut());
    }
}

/// A scalar or a vector of floats, integers or `i1`s.
#[derive(Clone, Copy)]
pub(crate) struct Expr<'s> {
    sink: &'s dyn Sink,
    pub value: Value,
}

/// An expression, or a number that takes the type of the one beside it.
pub(crate) trait Term<'s>: Copy {
    fn beside(self, other: Expr<'s>) -> Expr<'s>;
}

impl<'s> Term<'s> for Expr<'s> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'s> Term<'s> for f64 {
    fn beside(self, other: Expr<'s>) -> Expr<'s> {
        other.then(|b, value| b.number(self, &b.ty(value).clone()))
    }
}

impl<'s> Term<'s> for i64 {
    fn beside(self, other: Expr<'s>) -> Expr<'s> {
        other.then(|b, value| b.int(self, &b.ty(value).clone()))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident => $on_floats:ident $on_ints:ident $($on_complex:ident)?,)*) => {$(
        impl<'s, T: Term<'s>> std::ops::$trait<T> for Expr<'s> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let kind: OpKind = match self.element() {
                    Type::Float(_) => Arith::$on_floats.into(),
                    $(Type::Complex(_) => Complex::$on_complex.into(),)?
                    _ => Arith::$on_ints.into(),
                };
                self.binary(kind, other)
            }
        }
    )*};
}

operators! {
    Add add => AddF AddI Add, Sub sub => SubF SubI Sub,
    Mul mul => MulF MulI Mul, Div div => DivF DivSI Div,
    BitAnd bitand => AndI AndI, BitOr bitor => OrI OrI, BitXor bitxor => XOrI XOrI,
    Shl shl => ShLI ShLI, Shr shr => ShRSI ShRSI,
}

impl std::ops::Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Arith::NegF)
    }
}

impl std::ops::Not for Expr<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

macro_rules! comparisons {
    ($($method:ident => $on_floats:ident $on_ints:ident,)*) => {$(
        pub fn $method(self, other: impl Term<'s>) -> Self {
            let other = other.beside(self).value;
            self.then(|b, value| match b.ty(value).element().is_float() {
                true => b.cmp_float(FloatPredicate::$on_floats, value, other),
                false => b.cmp(IntPredicate::$on_ints, value, other),
            })
        }
    )*};
}

impl<'s> Expr<'s> {
    pub fn new(sink: &'s dyn Sink, value: Value) -> Self {
        Self { sink, value }
    }

    /// What `build` makes of this value.
    pub fn then(self, build: impl Fn(&mut Builder, Value) -> Value) -> Self {
        let mut value = self.value;
        self.sink.with(&mut |b| value = build(b, value));
        Self { value, ..self }
    }

    /// As [`Self::then`], for several results.
    #[cfg(feature = "cuda")]
    pub fn then_several<const N: usize>(
        self,
        build: impl Fn(&mut Builder, Value) -> Values,
    ) -> [Self; N] {
        let mut values = Values::new();
        self.sink.with(&mut |b| values = build(b, self.value));
        std::array::from_fn(|at| Self { value: values[at], ..self })
    }

    pub fn element(self) -> Type {
        let mut element = Type::None;
        self.sink.with(&mut |b| element = b.ty(self.value).element().clone());
        element
    }

    /// A constant of this one's type.
    pub fn like(self, number: f64) -> Self {
        number.beside(self)
    }

    pub fn unary(self, kind: impl Into<OpKind> + Copy) -> Self {
        self.then(|b, value| b.unary(kind, value))
    }

    pub fn binary(self, kind: impl Into<OpKind> + Copy, other: impl Term<'s>) -> Self {
        let other = other.beside(self).value;
        self.then(|b, value| b.binary(kind, value, other))
    }

    /// Casts each lane to `element`.
    pub fn cast(self, kind: Arith, element: Type) -> Self {
        self.then(|b, value| b.cast(kind, value, b.ty(value).with_element(element.clone())))
    }

    /// Each float as the nearest `element`.
    pub fn to_float(self, element: Type) -> Self {
        match self.element() {
            own if own == element => self,
            own if own.width() < element.width() => self.cast(Arith::ExtF, element),
            _ => self.cast(Arith::TruncF, element),
        }
    }

    /// A float's bits as an integer.
    pub fn bits(self) -> Self {
        self.cast(Arith::Bitcast, Type::int(self.element().width().unwrap_or(0)))
    }

    /// The `f32` or `f64` that has these bits.
    pub fn as_float(self) -> Self {
        self.cast(Arith::Bitcast, if self.element() == Type::I32 { Type::F32 } else { Type::F64 })
    }

    // A comparison with a NaN is false, but for `ne`.
    comparisons! {
        eq => Oeq Eq, ne => Une Ne, lt => Olt Slt, gt => Ogt Sgt, ge => Oge Sge,
    }

    /// `other` where `condition` holds, and this elsewhere.
    pub fn or_if(self, condition: Self, other: impl Term<'s>) -> Self {
        let other = other.beside(self).value;
        self.then(|b, value| b.select(condition.value, other, value))
    }

    /// `self · factor + term`, rounded once.
    pub fn mul_add(self, factor: impl Term<'s>, term: impl Term<'s>) -> Self {
        let operands = [self.value, factor.beside(self).value, term.beside(self).value];
        self.then(|b, x| b.value(NewOp::new(Math::Fma).operands(&operands).result(b.ty(x).clone())))
    }

    pub fn abs(self) -> Self {
        self.unary(Math::AbsF)
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        self.binary(Math::CopySign, other)
    }

    pub fn is_nan(self) -> Self {
        self.ne(self)
    }

    pub fn is_infinite(self) -> Self {
        self.abs().eq(f64::INFINITY)
    }

    pub fn is_finite(self) -> Self {
        self.abs().lt(f64::INFINITY)
    }
}
