//! The weight for an argument: finding it, and checking its type and shape.
//!
//! Compiled code trusts what is checked here.

use super::{Stored, Weight, Weights, shared, widen};
use crate::array::held::Array;
use crate::element::{Element, ElementType};
use crate::error::{Error, ErrorKind, Result};
use irjit_abi::artifact::{Digest, DigestBuilder};
use std::sync::Arc;

/// Longer keys are not compared for a suggestion, which takes time by the product of the lengths.
const LONGEST_COMPARED: usize = 256;

/// An argument that is a weight.
pub struct WeightParam<'p> {
    pub(crate) key: &'p str,
    pub(crate) element: ElementType,
    /// Whether its integers may be stored with a sign or without.
    pub(crate) is_signless: bool,
    pub(crate) shape: &'p [Option<usize>],
}

/// A weight that fits its argument, once it is widened.
pub(crate) struct Fitting<'w> {
    weight: &'w Weight,
    /// The argument's type, if that is a wider float.
    wider: Option<ElementType>,
}

impl<'p> WeightParam<'p> {
    /// An argument with elements of type `T`, and `None` for each size that is left open.
    pub fn of<T: Element>(key: &'p str, shape: &'p [Option<usize>], is_signless: bool) -> Self {
        Self { key, element: ElementType::of::<T>(), is_signless, shape }
    }

    pub(crate) fn find<'w>(&self, weights: &'w Weights) -> Result<Fitting<'w>> {
        let Self { key, element, .. } = self;
        let weight = weights.by_key.get(*key).ok_or_else(|| missing(key, weights))?;
        let weight = weight.as_ref().map_err(Error::clone)?;
        let is_wider = widen::widens(&weight.stored, element);
        if !is_wider && !self.has_the_bits_of(&weight.stored) {
            let stored = &weight.stored;
            let message = format!("the weight `{key}` holds `{stored}`, but must hold `{element}`");
            return Err(Error::new(ErrorKind::Signature, message));
        }
        let shape = weight.array.shape();
        let fits = |(wanted, size): (&Option<usize>, &usize)| wanted.is_none_or(|it| it == *size);
        if shape.len() != self.shape.len() || !self.shape.iter().zip(shape).all(fits) {
            let spell = |size: &Option<usize>| size.map_or("?".into(), |it| it.to_string());
            let wanted = Vec::from_iter(self.shape.iter().map(spell)).join(", ");
            let message =
                format!("the weight `{key}` has shape {shape:?}, but must have [{wanted}]");
            return Err(Error::new(ErrorKind::ShapeMismatch, message));
        }
        Ok(Fitting { weight, wider: is_wider.then(|| element.clone()) })
    }

    fn has_the_bits_of(&self, stored: &Stored) -> bool {
        use ElementType::*;
        let Stored::Element(stored) = stored else { return false };
        let is_integer =
            |ty: &ElementType| matches!(ty, I8 | U8 | I16 | U16 | I32 | U32 | I64 | U64);
        match &self.element {
            // Files have no type for `index`.
            Index => matches!(stored, Index | I64 | U64),
            wanted if self.is_signless && is_integer(wanted) => {
                is_integer(stored) && stored.size() == wanted.size()
            }
            wanted => stored == wanted,
        }
    }
}

fn missing(key: &str, weights: &Weights) -> Error {
    let comparable = weights.keys().filter(|it| it.len().max(key.len()) <= LONGEST_COMPARED);
    let hint = match comparable.min_by_key(|it| strsim::levenshtein(key, it)) {
        Some(nearest) => format!("; the nearest key is `{nearest}`"),
        None => String::new(),
    };
    Error::new(ErrorKind::Signature, format!("there is no weight `{key}`{hint}"))
}

impl Fitting<'_> {
    /// The identity of its [`array`](Self::array).
    pub(super) fn identity(&self) -> Digest {
        let stored = self.weight.array.identity;
        self.wider.as_ref().map_or(stored, |wider| {
            DigestBuilder::new("irjit widened").field(stored.0).field(wider.to_string()).finish()
        })
    }

    /// The weight as its argument takes it.
    pub(super) fn array(&self) -> Result<Arc<Array>> {
        let Some(wider) = &self.wider else { return Ok(self.weight.array.clone()) };
        let identity = self.identity();
        let make = || widen::widened(self.weight, wider, identity).map(shared::offer);
        shared::find(identity).map_or_else(make, Ok)
    }
}
