//! MLIR types as they cross the boundary to Rust.

use crate::ir::{Extent, Type};
pub use irjit_abi::scalar::Scalar;

/// What a buffer holds, or what is passed by value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Element<S = Scalar> {
    /// A number.
    Scalar(S),
    /// `Complex<T>`
    Complex(S),
    /// Nested arrays of these lengths, the outermost first. A 0-D vector is its one number.
    Vector(S, Vec<usize>),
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
pub enum Boundary<S = Scalar> {
    /// A number or a vector.
    Value(Element<S>),
    /// A memref or a tensor: a view as an argument, a buffer as a result.
    Array {
        /// What it holds.
        element: Element<S>,
        /// Its sizes, or `None` if it is unranked.
        shape: Option<Vec<Extent>>,
        /// What the callee may do to it.
        access: Access,
    },
    /// A function value.
    Function(Signature<S>),
}

/// The arguments and results of a function. `S` stands for each type of number in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature<S = Scalar> {
    /// The arguments.
    pub params: Vec<Boundary<S>>,
    /// The results.
    pub results: Vec<Boundary<S>>,
}

impl<S> Signature<S> {
    /// The signature with each type of number replaced, from left to right.
    pub fn map<R>(&self, replace: &mut dyn FnMut(&S) -> R) -> Signature<R> {
        let mut list = |types: &[Boundary<S>]| types.iter().map(|ty| ty.map(replace)).collect();
        Signature { params: list(&self.params), results: list(&self.results) }
    }
}

impl<S> Boundary<S> {
    fn map<R>(&self, replace: &mut dyn FnMut(&S) -> R) -> Boundary<R> {
        match self {
            Self::Value(element) => Boundary::Value(element.map(replace)),
            Self::Array { element, shape, access } => Boundary::Array {
                element: element.map(replace),
                shape: shape.clone(),
                access: *access,
            },
            Self::Function(signature) => Boundary::Function(signature.map(replace)),
        }
    }
}

impl<S> Element<S> {
    fn map<R>(&self, replace: &mut dyn FnMut(&S) -> R) -> Element<R> {
        match self {
            Self::Scalar(scalar) => Element::Scalar(replace(scalar)),
            Self::Complex(part) => Element::Complex(replace(part)),
            Self::Vector(lane, lengths) => Element::Vector(replace(lane), lengths.clone()),
        }
    }
}

fn scalar(ty: &Type, unsigned: bool) -> Option<Scalar> {
    let name = match ty {
        Type::Int(int) if int.width > 1 && (unsigned || ty.is_unsigned()) => {
            format!("ui{}", int.width)
        }
        Type::Int(int) => format!("i{}", int.width),
        Type::Index | Type::Float(_) => ty.to_string(),
        _ => return None,
    };
    Scalar::ALL.iter().copied().find(|scalar| scalar.mlir_name() == name)
}

impl Element {
    /// The Rust form of `ty`, with signless integers as `uN` if `unsigned`.
    pub fn of(ty: &Type, unsigned: bool) -> Option<Self> {
        Some(match ty {
            Type::Complex(part) => Self::Complex(scalar(part, unsigned)?),
            Type::Vector(vector) if ty.rank() == 0 => {
                Self::Scalar(scalar(&vector.element, unsigned)?)
            }
            Type::Vector(vector) => {
                let lengths = ty.static_shape()?.into_iter().map(|length| length as usize);
                Self::Vector(scalar(&vector.element, unsigned)?, lengths.collect())
            }
            _ => Self::Scalar(scalar(ty, unsigned)?),
        })
    }
}
