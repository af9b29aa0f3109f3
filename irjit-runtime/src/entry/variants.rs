//! `irjit.specialize`: one variant of an entry point for each shape or integer value, up to a cap.
//!
//! Variants are only ever added, so finding one takes no lock and allocates nothing.

use super::Entry;
use super::listed::read_integer;
use crate::acquire;
use crate::call::context::Code;
use crate::error::Result;
use crate::instance::Instance;
use irjit_abi::call::Slot;
use irjit_abi::memory::{UnrankedView, ViewDescriptor};
use irjit_abi::scalar::Class;
use irjit_compiler::Specialization;
use irjit_ir::interface::{Boundary, Element};
use std::sync::OnceLock;

/// Calls whose arguments fit none of this many variants run the generic code.
const MAX_VARIANTS: usize = 16;

pub(super) struct Variants {
    /// The arguments that tell variants apart, each with its position and its slot. Weights have no slots.
    keys: Vec<(usize, usize, Key)>,
    variants: [OnceLock<Variant>; MAX_VARIANTS],
}

struct Variant {
    /// One for each key.
    values: Vec<(usize, Specialization)>,
    /// `None` if it could not be compiled, as where there is no LLVM. The generic code serves then.
    code: Option<Code>,
}

#[derive(Clone, Copy)]
enum Key {
    Integer { bytes: usize },
    Shape { rank: Option<usize> },
}

/// A [`Specialization`] that borrows from a slot.
enum Observed<'s> {
    Value(i128),
    Shape(&'s [usize]),
}

impl Key {
    fn of(param: &Boundary) -> Option<Self> {
        match param {
            Boundary::Value(Element::Scalar(number)) => {
                (number.class() != Class::Float).then(|| Self::Integer { bytes: number.size() })
            }
            Boundary::Array { shape, .. } => {
                Some(Self::Shape { rank: shape.as_ref().map(Vec::len) })
            }
            Boundary::Value(_) | Boundary::Function(_) => None,
        }
    }

    /// # Safety
    /// `slot` must hold an argument of this key's type, for `'s`.
    unsafe fn read<'s>(self, slot: Slot) -> Observed<'s> {
        // SAFETY: the slot has this type, and a ranked descriptor's sizes follow its pointer.
        unsafe {
            match self {
                Self::Integer { bytes } => Observed::Value(read_integer(slot, bytes)),
                Self::Shape { rank: Some(rank) } => {
                    let sizes = slot.cast::<ViewDescriptor<0>>().add(1).cast();
                    Observed::Shape(std::slice::from_raw_parts(sizes, rank))
                }
                Self::Shape { rank: None } => {
                    let UnrankedView { rank, sizes, .. } = &*slot.cast();
                    Observed::Shape(&sizes[..*rank])
                }
            }
        }
    }
}

impl Observed<'_> {
    fn is(&self, known: &Specialization) -> bool {
        match (self, known) {
            (Self::Value(value), Specialization::Value(known)) => value == known,
            (Self::Shape(shape), Specialization::Shape(known)) => shape.iter().eq(known),
            _ => false,
        }
    }

    fn keep(self) -> Specialization {
        match self {
            Self::Value(value) => Specialization::Value(value),
            Self::Shape(shape) => Specialization::Shape(shape.to_vec()),
        }
    }
}

impl Variants {
    fn new(instance: &Instance, entry: &Entry) -> Result<Box<Self>> {
        let kernel = instance.program()?.interface.kernel(&entry.symbol);
        let keys = kernel.into_iter().flat_map(|kernel| {
            let weights = entry.weights.clone().unwrap_or_else(|| kernel.marked_weights());
            kernel.specialized.iter().filter_map(move |&position| {
                let slot = position - weights.binary_search(&position).err()?;
                Some((position, slot, Key::of(&kernel.signature.as_ref().ok()?.params[position])?))
            })
        });
        Ok(Box::new(Self { keys: keys.collect(), variants: [const { OnceLock::new() }; _] }))
    }
}

impl Entry {
    /// The variant for these arguments, compiled now if there is room for it.
    ///
    /// # Safety
    /// `slots` must hold this function's arguments.
    pub(super) unsafe fn variant(
        &self,
        instance: &Instance,
        slots: *const Slot,
    ) -> Result<Option<&Code>> {
        let Variants { keys, variants } =
            &**self.once(&self.variants, || Variants::new(instance, self))?;
        // SAFETY: each key describes the argument at its position.
        let observed =
            keys.iter().map(|&(at, slot, key)| (at, unsafe { key.read(*slots.add(slot)) }));
        for cell in variants {
            let Variant { values, code } = self.once(cell, || {
                let mut request = self.request(instance);
                let values = observed.clone().map(|(at, value)| (at, value.keep()));
                request.options.specializations = values.collect();
                let code = self
                    .acquire(&request)
                    .inspect_err(|error| {
                        acquire::log(
                            &self.name,
                            format_args!("the generic code serves for a variant: {error}"),
                        );
                    })
                    .ok();
                Ok(Variant { values: request.options.specializations, code })
            })?;
            if observed.clone().zip(values).all(|((_, value), (_, known))| value.is(known)) {
                return Ok(code.as_ref());
            }
        }
        Ok(None)
    }
}
