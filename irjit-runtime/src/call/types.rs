//! The Rust types that cross the boundary, as values.

use crate::element::ElementType;
use std::fmt;

/// The Rust type of an argument or a result. It displays as that type is written.
///
/// A `rank` of `None` stands for an unranked memref or tensor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Type {
    /// One element, by value.
    Scalar(ElementType),
    /// An argument that is only read: [`View`](crate::View) or [`DynView`](crate::DynView).
    View { element: ElementType, rank: Option<usize> },
    /// An argument that may be written: [`ViewMut`](crate::ViewMut) or
    /// [`DynViewMut`](crate::DynViewMut).
    ViewMut { element: ElementType, rank: Option<usize> },
    /// A result: [`Buffer`](crate::Buffer) or [`DynBuffer`](crate::DynBuffer).
    Buffer { element: ElementType, rank: Option<usize> },
    /// A function value: [`Func`](crate::Func).
    Func(Signature),
}

/// The types of a function's parameters and results.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub(crate) params: Vec<Type>,
    pub(crate) results: Vec<Type>,
}

impl Signature {
    /// The parameters' types, in order.
    pub fn params(&self) -> &[Type] {
        &self.params
    }

    /// The results' types, in order.
    pub fn results(&self) -> &[Type] {
        &self.results
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, element, rank) = match self {
            Self::Scalar(element) => return element.fmt(f),
            Self::Func(signature) => return signature.fmt(f),
            Self::View { element, rank } => ("View", element, rank),
            Self::ViewMut { element, rank } => ("ViewMut", element, rank),
            Self::Buffer { element, rank } => ("Buffer", element, rank),
        };
        match rank {
            Some(rank) => write!(f, "{name}<{element}, {rank}>"),
            None => write!(f, "Dyn{name}<{element}>"),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list =
            |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        write!(f, "fn({})", list(&self.params))?;
        match self.results.as_slice() {
            [] => Ok(()),
            [result] => write!(f, " -> {result}"),
            results => write!(f, " -> ({})", list(results)),
        }
    }
}
