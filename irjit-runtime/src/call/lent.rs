//! The checks that make a kernel's memrefs fit to be a callback's views.
//!
//! Inside a kernel two memrefs may overlap freely. Rust's rules begin here.

use crate::array::footprint::{Footprint, overlaps_itself};
use crate::array::shape;
use crate::element::ElementType;
use crate::error::{Error, ErrorKind, Result};
use irjit_abi::call::Slot;
use irjit_abi::memory::{UnrankedView, ViewDescriptor};
use std::slice;

/// What the checks need to know about a parameter that is a view.
#[derive(Clone, Copy, Debug)]
pub struct ViewParam {
    rank: Option<usize>,
    element_size: usize,
    alignment: usize,
    writable: bool,
}

struct Lent<'s> {
    address: usize,
    shape: &'s [usize],
    strides: &'s [isize],
}

impl ViewParam {
    pub(super) const fn of<T>(rank: Option<usize>, writable: bool) -> Self {
        Self { rank, element_size: size_of::<T>(), alignment: align_of::<T>(), writable }
    }

    pub(super) fn new(element: &ElementType, rank: Option<usize>, writable: bool) -> Self {
        Self { rank, element_size: element.size(), alignment: element.alignment(), writable }
    }

    /// # Safety
    /// `slot` must point to a descriptor of this parameter's rank that lasts for `'s`.
    unsafe fn read<'s>(&self, slot: Slot) -> Lent<'s> {
        // SAFETY: a ranked descriptor is a pointer, the sizes and the strides, with no padding.
        unsafe {
            let Some(rank) = self.rank else {
                let UnrankedView { data, rank, sizes, strides, .. } = &*slot.cast();
                let (shape, strides) = (&sizes[..*rank], &strides[..*rank]);
                return Lent { address: data.addr(), shape, strides };
            };
            let head = slot.cast::<ViewDescriptor<0>>();
            let sizes = head.add(1).cast::<usize>();
            Lent {
                address: (*head).data.addr(),
                shape: slice::from_raw_parts(sizes, rank),
                strides: slice::from_raw_parts(sizes.add(rank).cast(), rank),
            }
        }
    }

    fn footprint(&self, lent: &Lent<'_>) -> Option<Footprint> {
        Footprint::new(lent.address, self.element_size, lent.shape, lent.strides).ok()
    }

    fn check_alone(&self, position: usize, lent: &Lent<'_>) -> Result<()> {
        let Lent { address, shape, strides } = *lent;
        if shape::checked_len(shape)? > 0 && !address.is_multiple_of(self.alignment) {
            let message = format!("argument {position} of a callback is not aligned for its type");
            return Err(Error::new(ErrorKind::ShapeMismatch, message));
        }
        if self.writable && !shape::is_dense(shape, strides) && overlaps_itself(shape, strides) {
            let message = format!(
                "argument {position} of a callback may be written, but its shape {shape:?} with \
                 strides {strides:?} reaches an element twice"
            );
            return Err(Error::new(ErrorKind::Aliasing, message));
        }
        Ok(())
    }
}

/// Checks the arguments in `slots` that are views, each alone and against the others.
///
/// # Safety
/// `slots` must hold an argument for each of `params`.
pub(super) unsafe fn check_views(params: &[Option<ViewParam>], slots: *const Slot) -> Result<()> {
    let views = params.iter().enumerate().filter_map(|(position, param)| {
        // SAFETY: the caller vouches for the slot.
        param.map(|param| (position, param, unsafe { param.read(*slots.add(position)) }))
    });
    for (position, param, lent) in views.clone() {
        param.check_alone(position, &lent)?;
        for (earlier, other, other_lent) in views.clone().take_while(|view| view.0 < position) {
            if (param.writable || other.writable)
                && let Some(footprint) = param.footprint(&lent)
                && other.footprint(&other_lent).is_some_and(|other| other.overlaps(&footprint))
            {
                let message = format!(
                    "arguments {earlier} and {position} of a callback overlap, and one of them \
                     may be written"
                );
                return Err(Error::new(ErrorKind::Aliasing, message));
            }
        }
    }
    Ok(())
}
