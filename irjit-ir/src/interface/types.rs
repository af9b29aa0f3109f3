//! MLIR types as they cross the boundary to Rust.

use crate::ir::{Extent, FloatKind, Type};

/// A number type that Rust has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    U128,
    Usize,
    F16,
    BF16,
    F32,
    F64,
}

/// What a buffer holds, or what is passed by value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    /// A number.
    Scalar(Scalar),
    /// `Complex<T>`
    Complex(Scalar),
    /// Nested arrays of these lengths, the outermost first. A 0-D vector is its one number.
    Vector(Scalar, Vec<usize>),
}

/// What a function may do to the elements of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// At most read them. Results, which are owned, have this too.
    Read,
    /// Write them as well.
    Write,
}

impl Access {
    pub(super) fn from_written(written: bool) -> Self {
        if written { Self::Write } else { Self::Read }
    }
}

/// A type in a signature.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Boundary {
    /// A number or a vector.
    Value(Element),
    /// A memref or a tensor: a view as an argument, a buffer as a result.
    Array {
        /// What it holds.
        element: Element,
        /// Its sizes, or `None` if it is unranked.
        shape: Option<Vec<Extent>>,
        /// What the callee may do to it.
        access: Access,
    },
    /// A function value.
    Function(Signature),
}

/// The arguments and results of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The arguments.
    pub params: Vec<Boundary>,
    /// The results.
    pub results: Vec<Boundary>,
}

impl Scalar {
    fn of(ty: &Type, unsigned: bool) -> Option<Self> {
        Some(match ty {
            Type::Index => Self::Usize,
            Type::Float(FloatKind::F16) => Self::F16,
            Type::Float(FloatKind::BF16) => Self::BF16,
            Type::Float(FloatKind::F32) => Self::F32,
            Type::Float(FloatKind::F64) => Self::F64,
            Type::Int(int) => match (int.width, unsigned || ty.is_unsigned()) {
                (1, _) => Self::Bool,
                (8, false) => Self::I8,
                (16, false) => Self::I16,
                (32, false) => Self::I32,
                (64, false) => Self::I64,
                (128, false) => Self::I128,
                (8, true) => Self::U8,
                (16, true) => Self::U16,
                (32, true) => Self::U32,
                (64, true) => Self::U64,
                (128, true) => Self::U128,
                _ => return None,
            },
            _ => return None,
        })
    }
}

impl Element {
    /// The Rust form of `ty`, with signless integers as `uN` if `unsigned`.
    pub fn of(ty: &Type, unsigned: bool) -> Option<Self> {
        Some(match ty {
            Type::Complex(part) => Self::Complex(Scalar::of(part, unsigned)?),
            Type::Vector(vector) if ty.rank() == 0 => {
                Self::Scalar(Scalar::of(&vector.element, unsigned)?)
            }
            Type::Vector(vector) => {
                let lengths = ty.static_shape()?.into_iter().map(|length| length as usize);
                Self::Vector(Scalar::of(&vector.element, unsigned)?, lengths.collect())
            }
            _ => Self::Scalar(Scalar::of(ty, unsigned)?),
        })
    }
}
