//! Views whose rank is known only at run time.

use super::strided::Strided;
use super::view::describe;
use super::{Iter, IterMut, View, ViewMut, shape};
use crate::error::Error;
use irjit_abi::MAX_RANK;
use irjit_abi::memory::UnrankedView;
use std::fmt;
use std::marker::PhantomData;

/// The descriptor of a view of at most [`MAX_RANK`] dimensions.
#[inline]
pub(crate) fn strided(data: *mut u8, shape: &[usize], strides: &[isize]) -> UnrankedView {
    let rank = shape.len();
    let mut raw =
        UnrankedView { data, offset: 0, rank, sizes: [1; MAX_RANK], strides: [0; MAX_RANK] };
    raw.sizes[..rank].copy_from_slice(shape);
    raw.strides[..rank].copy_from_slice(strides);
    raw
}

/// The descriptor of dense row-major elements.
pub(crate) fn dense(data: *mut u8, shape: &[usize]) -> UnrankedView {
    let strides = &mut [0; MAX_RANK][..shape.len()];
    shape::fill_dense_strides(shape, strides);
    strided(data, shape, strides)
}

/// The same places, with dimensions of size 1 after the real ones.
fn padded<T>(raw: &UnrankedView) -> Strided<T, MAX_RANK> {
    Strided::new(raw.data.cast(), raw.sizes, raw.strides)
}

fn ranked<T, const N: usize>(raw: &UnrankedView) -> Result<Strided<T, N>, Error> {
    let shape = shape::with_rank(&raw.sizes[..raw.rank])?;
    Ok(Strided::new(raw.data.cast(), shape, std::array::from_fn(|axis| raw.strides[axis])))
}

/// A [`View`] whose rank is known only at run time: an unranked memref as a callback gets it.
#[repr(transparent)]
pub struct DynView<'a, T> {
    raw: UnrankedView,
    borrow: PhantomData<&'a T>,
}

/// A [`ViewMut`] whose rank is known only at run time: an unranked memref as a callback gets it.
#[repr(transparent)]
pub struct DynViewMut<'a, T> {
    raw: UnrankedView,
    borrow: PhantomData<&'a mut T>,
}

macro_rules! unranked_view {
    ($name:ident, $ranked:ident, $send:ident) => {
        // SAFETY: the same bound as the ranked view.
        unsafe impl<T: $send> Send for $name<'_, T> {}
        // SAFETY: the same bound as the ranked view.
        unsafe impl<T: Sync> Sync for $name<'_, T> {}

        impl<'a, T> $name<'a, T> {
            /// # Safety
            /// The places must be fit for the ranked view.
            pub(crate) unsafe fn from_raw(raw: UnrankedView) -> Self {
                Self { raw, borrow: PhantomData }
            }

            pub(crate) fn into_raw(self) -> UnrankedView {
                self.raw
            }

            /// The number of dimensions.
            pub fn rank(&self) -> usize {
                self.raw.rank
            }

            /// The size of each dimension.
            pub fn shape(&self) -> &[usize] {
                &self.raw.sizes[..self.raw.rank]
            }

            /// The distance between neighbours in each dimension, in elements.
            pub fn strides(&self) -> &[isize] {
                &self.raw.strides[..self.raw.rank]
            }

            /// The number of elements.
            pub fn len(&self) -> usize {
                shape::len(self.shape())
            }

            /// Whether a dimension has size zero.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The elements in row-major order.
            pub fn iter(&self) -> Iter<'_, T, MAX_RANK> {
                // SAFETY: the places are the view's, which is borrowed.
                unsafe { Iter::new(padded(&self.raw)) }
            }

            /// The same view with the rank in its type. This is how to pass it to a kernel, even
            /// to one that takes an unranked memref.
            ///
            /// # Errors
            /// [`ShapeMismatch`](crate::ErrorKind::ShapeMismatch) unless the rank is `N`.
            pub fn into_ranked<const N: usize>(self) -> Result<$ranked<'a, T, N>, Error> {
                // SAFETY: the same places.
                Ok(unsafe { $ranked::from_places(ranked(&self.raw)?) })
            }
        }

        impl<'a, T, const N: usize> From<$ranked<'a, T, N>> for $name<'a, T> {
            #[inline]
            fn from(view: $ranked<'a, T, N>) -> Self {
                let Strided { data, shape, strides } = view.places;
                // SAFETY: the same places.
                unsafe { Self::from_raw(strided(data.cast_mut().cast(), &shape, &strides)) }
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                describe(f, stringify!($name), self.shape(), self.iter())
            }
        }
    };
}

unranked_view!(DynView, View, Sync);
unranked_view!(DynViewMut, ViewMut, Send);

impl<T> Clone for DynView<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DynView<'_, T> {}

impl<T> DynViewMut<'_, T> {
    /// The elements in row-major order.
    pub fn iter_mut(&mut self) -> IterMut<'_, T, MAX_RANK> {
        // SAFETY: the places are the view's, which is borrowed exclusively.
        unsafe { IterMut::new(padded(&self.raw)) }
    }
}
