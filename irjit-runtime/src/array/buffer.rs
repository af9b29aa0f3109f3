//! Owned, dense, row-major elements: what kernels return.

use super::storage::Storage;
use super::strided::Strided;
use super::unranked;
use super::view::describe;
use super::view_mut::mutable_access;
use super::{DynView, DynViewMut, Iter, IterMut, View, ViewIndex, ViewMut, shape};
use crate::element::Element;
use crate::error::Error;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// Owns an array of `N` dimensions, dense and in row-major order.
///
/// A kernel returns a memref or a tensor as a buffer, and takes one wherever it takes a view.
///
/// ```
/// # use irjit_runtime::Buffer;
/// let mut matrix = Buffer::from_vec(vec![1, 2, 3, 4], [2, 2])?;
/// matrix[[0, 1]] = 5;
/// assert_eq!(matrix.as_slice(), [1, 5, 3, 4]);
/// # Ok::<(), irjit_runtime::Error>(())
/// ```
pub struct Buffer<T: Element, const N: usize> {
    /// Holds one `T` for each index of `shape`.
    storage: Storage,
    shape: [usize; N],
    element: PhantomData<T>,
}

/// A [`Buffer`] whose rank is known only at run time: an unranked memref or tensor as a result.
pub struct DynBuffer<T: Element> {
    /// Holds one `T` for each index of `shape`.
    storage: Storage,
    shape: Box<[usize]>,
    element: PhantomData<T>,
}

/// The methods that do not depend on how the shape is held.
macro_rules! dense_methods {
    () => {
        /// The number of elements.
        pub fn len(&self) -> usize {
            shape::len(&self.shape)
        }

        /// Whether a dimension has size zero.
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }

        /// The elements in row-major order.
        pub fn as_slice(&self) -> &[T] {
            // SAFETY: the storage holds this many elements.
            unsafe { std::slice::from_raw_parts(self.storage.start().cast(), self.len()) }
        }

        /// The elements in row-major order.
        pub fn as_mut_slice(&mut self) -> &mut [T] {
            // SAFETY: the storage holds this many elements, and only this buffer owns it.
            unsafe { std::slice::from_raw_parts_mut(self.storage.start().cast(), self.len()) }
        }

        /// The elements in row-major order.
        pub fn iter(&self) -> std::slice::Iter<'_, T> {
            self.as_slice().iter()
        }

        /// The elements in row-major order.
        pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, T> {
            self.as_mut_slice().iter_mut()
        }

        /// Copies the elements in row-major order.
        pub fn to_vec(&self) -> Vec<T> {
            self.as_slice().to_vec()
        }

        /// The elements in row-major order.
        ///
        /// They are copied if a kernel allocated them, because it aligns them to a cache line, and
        /// a vector can only own memory that was allocated with its element's alignment. To fill a
        /// vector without a copy, let the kernel write to it as an argument.
        pub fn into_vec(self) -> Vec<T> {
            let len = self.len();
            // SAFETY: the storage holds this many elements.
            unsafe { self.storage.into_vec(len) }
        }
    };
}

impl<T: Element, const N: usize> Buffer<T, N> {
    /// Takes over `data`, in row-major order, without a copy.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::ErrorKind::ShapeMismatch) unless `shape` has as many elements as
    /// `data`.
    pub fn from_vec(data: Vec<T>, shape: [usize; N]) -> Result<Self, Error> {
        shape::check_len(&shape, data.len())?;
        // SAFETY: the lengths agree.
        Ok(unsafe { Self::from_storage(data.into(), shape) })
    }

    /// # Safety
    /// `storage` must hold one `T` for each index of `shape`.
    #[inline]
    pub(crate) unsafe fn from_storage(storage: Storage, shape: [usize; N]) -> Self {
        const { assert!(N <= irjit_abi::MAX_RANK, "a buffer has at most 16 dimensions") };
        Self { storage, shape, element: PhantomData }
    }

    pub(crate) fn storage(&self) -> &Storage {
        &self.storage
    }

    /// The number of dimensions.
    pub fn ndim(&self) -> usize {
        N
    }

    /// The size of each dimension.
    pub fn shape(&self) -> [usize; N] {
        self.shape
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

    /// Lends the elements for reading.
    #[inline]
    pub fn view(&self) -> View<'_, T, N> {
        // SAFETY: the places are the buffer's elements.
        unsafe { View::from_places(Strided::dense(self.storage.start().cast(), self.shape)) }
    }

    /// Lends the elements for writing.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T, N> {
        // SAFETY: the places are the buffer's elements, each once.
        unsafe { ViewMut::from_places(Strided::dense(self.storage.start().cast(), self.shape)) }
    }

    dense_methods!();
}

mutable_access!(Buffer<T: Element>);

/// The elements in row-major order, by way of [`into_vec`](Buffer::into_vec).
impl<T: Element, const N: usize> IntoIterator for Buffer<T, N> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.into_vec().into_iter()
    }
}

/// The elements in row-major order, by way of [`into_vec`](DynBuffer::into_vec).
impl<T: Element> IntoIterator for DynBuffer<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.into_vec().into_iter()
    }
}

impl<T: Element, const N: usize> Clone for Buffer<T, N> {
    fn clone(&self) -> Self {
        self.view().to_buffer()
    }
}

impl<T: Element + PartialEq, const N: usize> PartialEq for Buffer<T, N> {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape && self.as_slice() == other.as_slice()
    }
}

impl<T: Element> From<Vec<T>> for Buffer<T, 1> {
    fn from(data: Vec<T>) -> Self {
        let len = data.len();
        Self::from_vec(data, [len]).expect("only zero-sized elements can be too many")
    }
}

impl<T: Element> FromIterator<T> for Buffer<T, 1> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Vec::from_iter(elements).into()
    }
}

impl<T: Element> DynBuffer<T> {
    /// Takes over `data`, in row-major order, without a copy.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::ErrorKind::ShapeMismatch) unless `shape` has as many elements as
    /// `data`, and at most 16 dimensions.
    pub fn from_vec(data: Vec<T>, shape: &[usize]) -> Result<Self, Error> {
        shape::check_len(shape, data.len())?;
        // SAFETY: the lengths agree, and the rank is within the limit.
        Ok(unsafe { Self::from_storage(data.into(), shape) })
    }

    /// # Safety
    /// `storage` must hold one `T` for each index of `shape`, whose rank is within the limit.
    pub(crate) unsafe fn from_storage(storage: Storage, shape: &[usize]) -> Self {
        Self { storage, shape: shape.into(), element: PhantomData }
    }

    pub(crate) fn into_parts(self) -> (Storage, Box<[usize]>) {
        (self.storage, self.shape)
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Lends the elements for reading.
    pub fn view(&self) -> DynView<'_, T> {
        // SAFETY: the places are the buffer's elements.
        unsafe { DynView::from_raw(unranked::dense(self.storage.start(), &self.shape)) }
    }

    /// Lends the elements for writing.
    pub fn view_mut(&mut self) -> DynViewMut<'_, T> {
        // SAFETY: the places are the buffer's elements, each once.
        unsafe { DynViewMut::from_raw(unranked::dense(self.storage.start(), &self.shape)) }
    }

    /// The same elements with the rank in their type, without a copy. This is how to pass them
    /// to a kernel, even to one that takes an unranked memref.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::ErrorKind::ShapeMismatch) unless the rank is `N`.
    pub fn into_ranked<const N: usize>(self) -> Result<Buffer<T, N>, Error> {
        let shape = shape::with_rank(&self.shape)?;
        // SAFETY: the same storage and shape.
        Ok(unsafe { Buffer::from_storage(self.storage, shape) })
    }

    dense_methods!();
}

impl<T: Element, const N: usize> From<Buffer<T, N>> for DynBuffer<T> {
    fn from(buffer: Buffer<T, N>) -> Self {
        // SAFETY: the same storage and shape.
        unsafe { Self::from_storage(buffer.storage, &buffer.shape) }
    }
}

impl<T: Element> Clone for DynBuffer<T> {
    fn clone(&self) -> Self {
        // SAFETY: a copy of the storage, with the same shape.
        unsafe { Self::from_storage(self.to_vec().into(), &self.shape) }
    }
}

impl<T: Element + PartialEq> PartialEq for DynBuffer<T> {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape && self.as_slice() == other.as_slice()
    }
}

impl<T: Element + fmt::Debug> fmt::Debug for DynBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "DynBuffer", &self.shape, self.iter())
    }
}
