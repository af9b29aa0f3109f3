//! [`ViewMut`], an exclusive borrow of strided elements.

use super::index::{OneAbove, Rank};
use super::strided::Strided;
use super::view::{describe, subviews};
use super::{Iter, IterMut, View, ViewIndex, shape};
use crate::error::Error;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, RangeBounds};

/// Borrows elements of type `T` as an array of `N` dimensions, to read and write them.
///
/// No two of its indices name the same element. The methods that slice it consume it: call
/// [`view_mut`](Self::view_mut) first to keep it.
///
/// ```
/// # use irjit_runtime::ViewMut;
/// let mut data = [0; 6];
/// let (mut left, mut right) = ViewMut::new(&mut data, [2, 3])?.split_at(1, 1);
/// left.fill(1);
/// right[[1, 1]] = 2;
/// assert_eq!(data, [1, 0, 0, 1, 0, 2]);
/// # Ok::<(), irjit_runtime::Error>(())
/// ```
#[repr(transparent)]
pub struct ViewMut<'a, T, const N: usize> {
    /// The places are distinct, and each holds a `T` that nothing else may touch for `'a`.
    pub(super) places: Strided<T, N>,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: a mutable view is a collection of `&mut T`.
unsafe impl<T: Send, const N: usize> Send for ViewMut<'_, T, N> {}
// SAFETY: as above.
unsafe impl<T: Sync, const N: usize> Sync for ViewMut<'_, T, N> {}

impl<'a, T, const N: usize> ViewMut<'a, T, N> {
    /// Views all of `data` in row-major order: the last index changes fastest.
    ///
    /// # Errors
    /// As [`View::new`].
    #[inline]
    pub fn new(data: &'a mut [T], shape: [usize; N]) -> Result<Self, Error> {
        shape::check_ranked_len(shape, data.len())?;
        // SAFETY: the places are the slice's elements, each once.
        Ok(unsafe { Self::from_places(Strided::dense(data.as_mut_ptr(), shape)) })
    }

    /// Views `data[offset + i * strides[0] + j * strides[1] + …]` as the element `[i, j, …]`.
    ///
    /// # Errors
    /// As [`View::strided`], and [`Aliasing`](crate::ErrorKind::Aliasing) if two indices name the
    /// same element.
    #[inline]
    pub fn strided(
        data: &'a mut [T],
        offset: usize,
        shape: [usize; N],
        strides: [isize; N],
    ) -> Result<Self, Error> {
        let places = Strided::within(std::ptr::from_mut(data), offset, shape, strides)?;
        // SAFETY: the places lie within the slice and are distinct.
        Ok(unsafe { Self::from_places(places.distinct()?) })
    }

    /// # Safety
    /// The places must be distinct, and each hold a `T` that nothing else touches for `'a`.
    #[inline]
    pub(super) unsafe fn from_places(places: Strided<T, N>) -> Self {
        Self { places, borrow: PhantomData }
    }

    /// Lends the elements for reading.
    #[inline]
    pub fn view(&self) -> View<'_, T, N> {
        // SAFETY: nothing writes the elements while `self` is borrowed.
        unsafe { View::from_places(self.places) }
    }

    /// Lends the elements for a shorter time.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T, N> {
        // SAFETY: nothing else touches the elements while `self` is borrowed.
        unsafe { ViewMut::from_places(self.places) }
    }

    /// Lends the transpose for reading. To write it, use [`reversed_axes`](Self::reversed_axes).
    #[must_use]
    pub fn t(&self) -> View<'_, T, N> {
        self.view().reversed_axes()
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
    pub fn get(&self, index: impl ViewIndex<N>) -> Option<&T> {
        self.view().get(index)
    }

    /// The element at `index`, or `None` if that is out of bounds.
    #[inline]
    pub fn get_mut(&mut self, index: impl ViewIndex<N>) -> Option<&mut T> {
        self.view_mut().into_element(index.coordinates())
    }

    #[inline]
    pub(super) fn into_element(self, index: [usize; N]) -> Option<&'a mut T> {
        // SAFETY: the place is one of the view's, which is consumed.
        self.places.element(index).map(|element| unsafe { &mut *element.cast_mut() })
    }

    /// The elements in row-major order.
    pub fn iter(&self) -> Iter<'_, T, N> {
        self.view().iter()
    }

    /// The elements in row-major order.
    pub fn iter_mut(&mut self) -> IterMut<'_, T, N> {
        self.view_mut().into_iter()
    }

    /// The elements as a slice, if they lie side by side in row-major order.
    pub fn as_slice(&self) -> Option<&[T]> {
        self.view().as_slice()
    }

    /// The elements as a slice, if they lie side by side in row-major order.
    pub fn as_mut_slice(&mut self) -> Option<&mut [T]> {
        // SAFETY: the slice consists of the view's places, and borrows the view.
        self.places.as_slice().map(|slice| unsafe { &mut *slice.cast_mut() })
    }

    /// Copies the elements in row-major order.
    pub fn to_vec(&self) -> Vec<T>
    where
        T: Clone,
    {
        self.view().to_vec()
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        self.iter_mut().for_each(|element| element.clone_from(&value));
    }
}

subviews!(ViewMut);

/// Indexing and iteration for a type that has `view` and `view_mut`.
macro_rules! mutable_access {
    ($name:ident<$($lifetime:lifetime,)? T $(: $bound:path)?>) => {
        impl<T $(: $bound)?, I: ViewIndex<N>, const N: usize> Index<I> for $name<$($lifetime,)? T, N> {
            type Output = T;

            #[inline]
            #[track_caller]
            fn index(&self, index: I) -> &T {
                let index = index.coordinates();
                let Some(element) = self.view().get(index) else {
                    shape::index_out_of_bounds(&index, &self.shape())
                };
                element
            }
        }

        impl<T $(: $bound)?, I: ViewIndex<N>, const N: usize> IndexMut<I>
            for $name<$($lifetime,)? T, N>
        {
            #[inline]
            #[track_caller]
            fn index_mut(&mut self, index: I) -> &mut T {
                let (index, shape) = (index.coordinates(), self.shape());
                let Some(element) = self.view_mut().into_element(index) else {
                    shape::index_out_of_bounds(&index, &shape)
                };
                element
            }
        }

        impl<'b, T $(: $bound)?, const N: usize> IntoIterator for &'b $name<$($lifetime,)? T, N> {
            type Item = &'b T;
            type IntoIter = Iter<'b, T, N>;

            fn into_iter(self) -> Iter<'b, T, N> {
                self.view().into_iter()
            }
        }

        impl<'b, T $(: $bound)?, const N: usize> IntoIterator
            for &'b mut $name<$($lifetime,)? T, N>
        {
            type Item = &'b mut T;
            type IntoIter = IterMut<'b, T, N>;

            fn into_iter(self) -> IterMut<'b, T, N> {
                self.view_mut().into_iter()
            }
        }

        impl<T: fmt::Debug $(+ $bound)?, const N: usize> fmt::Debug
            for $name<$($lifetime,)? T, N>
        {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                describe(f, stringify!($name), &self.shape(), self.into_iter())
            }
        }
    };
}
pub(super) use mutable_access;

mutable_access!(ViewMut<'_, T>);

impl<'a, T, const N: usize> IntoIterator for ViewMut<'a, T, N> {
    type Item = &'a mut T;
    type IntoIter = IterMut<'a, T, N>;

    fn into_iter(self) -> IterMut<'a, T, N> {
        // SAFETY: the places are the view's, which is consumed.
        unsafe { IterMut::new(self.places) }
    }
}
