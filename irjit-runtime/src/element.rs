//! The types that kernels take by value and that views hold.

use half::{bf16, f16};
use irjit_abi::scalar::Scalar;
use num_complex::Complex;
use std::fmt;

/// A type that a memref can hold and a kernel can take by value.
///
/// These are `bool`, the integers but `isize`, `f32`, `f64`, [`f16`](struct@f16), [`bf16`],
/// [`Complex`] numbers, and arrays of elements, which stand for vectors. The trait is sealed.
pub trait Element: sealed::Sealed + Copy + Send + Sync + 'static {}

pub(crate) mod sealed {
    /// Implemented only for types that have no padding and for which zero bytes are a value.
    pub trait Sealed {
        fn element_type() -> super::ElementType;
    }
}

macro_rules! primitives {
    ($($scalar:ident $variant:ident $rust:ident $_mlir:literal $_size:literal $_class:ident,)*) => {
        /// An [`Element`] type, as a value.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ElementType {
            $(#[doc = concat!("`", stringify!($rust), "`")] $variant,)*
            /// `Complex<T>`
            Complex(Box<ElementType>),
            /// `[T; N]`
            Vector(Box<ElementType>, usize),
        }

        impl ElementType {
            pub(crate) fn of_scalar(scalar: Scalar) -> Self {
                match scalar { $(Scalar::$scalar => Self::$variant,)* }
            }

            /// The size in bytes, or `usize::MAX` for a type too large to exist.
            pub fn size(&self) -> usize {
                match self {
                    $(Self::$variant => size_of::<$rust>(),)*
                    Self::Complex(part) => part.size().saturating_mul(2),
                    Self::Vector(lane, count) => lane.size().saturating_mul(*count),
                }
            }
        }

        /// As the type is written in Rust.
        impl fmt::Display for ElementType {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$variant => f.write_str(stringify!($rust)),)*
                    Self::Complex(part) => write!(f, "Complex<{part}>"),
                    Self::Vector(lane, count) => write!(f, "[{lane}; {count}]"),
                }
            }
        }

        $(
            impl Element for $rust {}

            impl sealed::Sealed for $rust {
                fn element_type() -> ElementType {
                    ElementType::$variant
                }
            }
        )*
    };
}

irjit_abi::with_scalars!(primitives);

impl ElementType {
    /// The value that stands for `T`.
    pub fn of<T: Element>() -> Self {
        T::element_type()
    }

    /// The type of the numbers that a complex number or a vector is made of.
    pub(crate) fn primitive(&self) -> &Self {
        match self {
            Self::Complex(inner) | Self::Vector(inner, _) => inner.primitive(),
            _ => self,
        }
    }

    /// The alignment in bytes, which for every primitive is its size.
    pub(crate) fn alignment(&self) -> usize {
        self.primitive().size()
    }
}

impl<T: Element> Element for Complex<T> {}

impl<T: Element> sealed::Sealed for Complex<T> {
    fn element_type() -> ElementType {
        ElementType::Complex(Box::new(T::element_type()))
    }
}

impl<T: Element, const N: usize> Element for [T; N] {}

impl<T: Element, const N: usize> sealed::Sealed for [T; N] {
    fn element_type() -> ElementType {
        ElementType::Vector(Box::new(T::element_type()), N)
    }
}
