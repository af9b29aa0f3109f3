//! [`View`], a shared borrow of strided elements.

use super::index::{OneAbove, Rank};
use super::strided::Strided;
use super::{Buffer, Iter, ViewIndex, shape};
use crate::element::Element;
use crate::error::Error;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, RangeBounds};

/// Borrows elements of type `T` as an array of `N` dimensions, to read them.
///
/// A view lends its elements only, never the gaps between them. It is `Copy`, and slicing,
/// transposing and splitting it move no element.
///
/// ```
/// # use irjit_runtime::View;
/// let matrix = View::new(&[1, 2, 3, 4, 5, 6], [2, 3])?;
/// assert_eq!(matrix[[1, 0]], 4);
/// assert_eq!(matrix.t().to_vec(), [1, 4, 2, 5, 3, 6]);
/// assert_eq!(matrix.slice_axis(1, 1..).to_vec(), [2, 3, 5, 6]);
/// # Ok::<(), irjit_runtime::Error>(())
/// ```
#[repr(transparent)]
pub struct View<'a, T, const N: usize> {
    /// Each place holds a `T` that may be read for `'a`.
    pub(super) places: Strided<T, N>,
    borrow: PhantomData<&'a T>,
}

// SAFETY: a view is a collection of `&T`.
unsafe impl<T: Sync, const N: usize> Send for View<'_, T, N> {}
// SAFETY: as above.
unsafe impl<T: Sync, const N: usize> Sync for View<'_, T, N> {}

impl<'a, T, const N: usize> View<'a, T, N> {
    /// Views all of `data` in row-major order: the last index changes fastest.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::ErrorKind::ShapeMismatch) unless `shape` has as many elements as
    /// `data`.
    #[inline]
    pub fn new(data: &'a [T], shape: [usize; N]) -> Result<Self, Error> {
        shape::check_ranked_len(shape, data.len())?;
        // SAFETY: the places are the slice's elements.
        Ok(unsafe { Self::from_places(Strided::dense(data.as_ptr(), shape)) })
    }

    /// Views `data[offset + i * strides[0] + j * strides[1] + …]` as the element `[i, j, …]`.
    /// A stride may be negative, or zero to repeat elements.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if an element lies outside `data`, and
    /// [`ShapeMismatch`](crate::ErrorKind::ShapeMismatch) if there are over `isize::MAX` of them.
    #[inline]
    pub fn strided(
        data: &'a [T],
        offset: usize,
        shape: [usize; N],
        strides: [isize; N],
    ) -> Result<Self, Error> {
        let places = Strided::within(data, offset, shape, strides)?;
        // SAFETY: the places lie within the slice.
        Ok(unsafe { Self::from_places(places) })
    }

    /// # Safety
    /// Each place must hold a `T` that may be read for `'a`. There are at most `isize::MAX`.
    #[inline]
    pub(super) unsafe fn from_places(places: Strided<T, N>) -> Self {
        Self { places, borrow: PhantomData }
    }

    /// A copy of this view.
    #[must_use]
    pub fn view(&self) -> Self {
        *self
    }

    /// The transpose: the axes in reverse order.
    #[must_use]
    pub fn t(&self) -> Self {
        self.reversed_axes()
    }

    /// The number of dimensions.
    pub fn ndim(&self) -> usize {
        N
    }

    /// The size of each dimension.
    pub fn shape(&self) -> [usize; N] {
        self.places.shape
    }

    /// The distance between neighbours in each dimension, in elements.
    pub fn strides(&self) -> [isize; N] {
        self.places.strides
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Whether a dimension has size zero.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The element at `index`, or `None` if that is out of bounds.
    #[inline]
    pub fn get(&self, index: impl ViewIndex<N>) -> Option<&'a T> {
        // SAFETY: the place is one of the view's.
        self.places.element(index.coordinates()).map(|element| unsafe { &*element })
    }

    /// The elements in row-major order.
    pub fn iter(&self) -> Iter<'a, T, N> {
        // SAFETY: the places are the view's.
        unsafe { Iter::new(self.places) }
    }

    /// The elements as a slice, if they lie side by side in row-major order.
    pub fn as_slice(&self) -> Option<&'a [T]> {
        // SAFETY: the slice consists of the view's places.
        self.places.as_slice().map(|slice| unsafe { &*slice })
    }

    /// Copies the elements in row-major order.
    pub fn to_vec(&self) -> Vec<T>
    where
        T: Clone,
    {
        self.as_slice().map_or_else(|| self.iter().cloned().collect(), <[T]>::to_vec)
    }

    /// Copies the elements to a buffer of the same shape.
    pub fn to_buffer(&self) -> Buffer<T, N>
    where
        T: Element,
    {
        // SAFETY: the vector has one element for each index.
        unsafe { Buffer::from_storage(self.to_vec().into(), self.shape()) }
    }
}

/// The methods that make a view of some of another's elements, for `View` and `ViewMut` alike.
macro_rules! subviews {
    ($view:ident) => {
        impl<'a, T, const N: usize> $view<'a, T, N> {
            /// Keeps the indices of `axis` that are in `range`.
            ///
            /// # Panics
            /// If `axis` or `range` is out of bounds.
            #[track_caller]
            #[must_use]
            pub fn slice_axis(self, axis: usize, range: impl RangeBounds<usize>) -> Self {
                // SAFETY: some of this view's places, each once.
                unsafe { Self::from_places(self.places.slice_axis(axis, range)) }
            }

            /// Keeps one range of indices for each axis.
            ///
            /// # Panics
            /// If a range is out of bounds.
            #[track_caller]
            #[must_use]
            pub fn slice(mut self, ranges: [std::ops::Range<usize>; N]) -> Self {
                for (axis, range) in ranges.into_iter().enumerate() {
                    self = self.slice_axis(axis, range);
                }
                self
            }

            /// Keeps every `step`th index of `axis`. A negative step begins at the end, so -1
            /// reverses the axis.
            ///
            /// # Panics
            /// If `axis` is out of bounds or `step` is zero.
            #[track_caller]
            #[must_use]
            pub fn step_axis(self, axis: usize, step: isize) -> Self {
                // SAFETY: some of this view's places, each once.
                unsafe { Self::from_places(self.places.step_axis(axis, step)) }
            }

            /// Fixes `axis` at `index`, as to take a row or a column. `M` is `N - 1`.
            ///
            /// # Panics
            /// If `axis` or `index` is out of bounds.
            #[track_caller]
            #[must_use]
            pub fn index_axis<const M: usize>(self, axis: usize, index: usize) -> $view<'a, T, M>
            where
                Rank<N>: OneAbove<M>,
            {
                // SAFETY: some of this view's places, each once.
                unsafe { $view::from_places(self.places.index_axis(axis, index)) }
            }

            /// The transpose: the axes in reverse order.
            #[must_use]
            pub fn reversed_axes(self) -> Self {
                // SAFETY: the same places.
                unsafe { Self::from_places(self.places.transposed()) }
            }

            /// Reorders the axes: axis `i` of the result is axis `axes[i]` of this view.
            ///
            /// # Panics
            /// Unless `axes` names each axis once.
            #[track_caller]
            #[must_use]
            pub fn permuted_axes(self, axes: [usize; N]) -> Self {
                // SAFETY: the same places.
                unsafe { Self::from_places(self.places.permuted_axes(axes)) }
            }

            /// The part before `index` on `axis`, and the rest.
            ///
            /// # Panics
            /// If `axis` is out of bounds or `index` is above its size.
            #[track_caller]
            #[must_use]
            pub fn split_at(self, axis: usize, index: usize) -> (Self, Self) {
                let (before, rest) = self.places.split_at(axis, index);
                // SAFETY: each of this view's places is in one of the parts.
                unsafe { (Self::from_places(before), Self::from_places(rest)) }
            }
        }
    };
}
pub(super) use subviews;

subviews!(View);

impl<T, const N: usize> Clone for View<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for View<'_, T, N> {}

impl<T, I: ViewIndex<N>, const N: usize> Index<I> for View<'_, T, N> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, index: I) -> &T {
        let index = index.coordinates();
        let Some(element) = self.get(index) else {
            shape::index_out_of_bounds(&index, &self.shape())
        };
        element
    }
}

impl<'a, T, const N: usize> IntoIterator for View<'a, T, N> {
    type Item = &'a T;
    type IntoIter = Iter<'a, T, N>;

    fn into_iter(self) -> Iter<'a, T, N> {
        self.iter()
    }
}

impl<'a, T, const N: usize> IntoIterator for &View<'a, T, N> {
    type Item = &'a T;
    type IntoIter = Iter<'a, T, N>;

    fn into_iter(self) -> Iter<'a, T, N> {
        self.iter()
    }
}

/// Views are equal if their shapes and elements are, whatever their strides.
impl<T: PartialEq, const N: usize> PartialEq<View<'_, T, N>> for View<'_, T, N> {
    fn eq(&self, other: &View<'_, T, N>) -> bool {
        self.shape() == other.shape() && self.iter().eq(other.iter())
    }
}

impl<T: fmt::Debug, const N: usize> fmt::Debug for View<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "View", &self.shape(), self.iter())
    }
}

/// The `Debug` form of every view and buffer.
pub(crate) fn describe<T: fmt::Debug>(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    shape: &[usize],
    elements: impl Iterator<Item = T>,
) -> fmt::Result {
    write!(f, "{name} {shape:?} ")?;
    f.debug_list().entries(elements).finish()
}
