//! Owned elements that stay on the GPU between calls.

use super::{in_use, storage_on};
use crate::array::{AsView, AsViewMut, Buffer, View, ViewMut, describe, shape};
use crate::element::Element;
use crate::error::{Error, refused};
use irjit_abi::memory::ALIGNMENT;
use std::fmt;

/// Owns a dense, row-major array of `N` dimensions that stays on the GPU between calls.
///
/// A kernel takes it wherever it takes a view. Other memory is copied to the card and back for each
/// `gpu.launch`, and this is not. Where launches run on the CPU it is plain memory, so a program
/// that uses it runs anywhere.
///
/// ```
/// # use irjit_runtime::DeviceBuffer;
/// let mut numbers = DeviceBuffer::new(&[1.0f32, 2.0, 3.0])?;
/// numbers.as_mut_slice()[0] = 4.0;
/// assert_eq!(numbers.as_slice(), [4.0, 2.0, 3.0]);
/// # Ok::<(), irjit_runtime::Error>(())
/// ```
pub struct DeviceBuffer<T: Element, const N: usize>(Buffer<T, N>);

impl<T: Element, const N: usize> DeviceBuffer<T, N> {
    /// A copy of `data`.
    ///
    /// # Errors
    /// As [`zeros`](Self::zeros).
    pub fn new(data: &(impl AsView<T, N> + ?Sized)) -> Result<Self, Error> {
        let data = data.as_view();
        let mut buffer = Self::zeros(data.shape())?;
        match data.as_slice() {
            Some(dense) => buffer.0.as_mut_slice().copy_from_slice(dense),
            None => buffer.0.iter_mut().zip(data.iter()).for_each(|(to, from)| *to = *from),
        }
        Ok(buffer)
    }

    /// An array of zeros.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::ErrorKind::ShapeMismatch) if `shape` has over `isize::MAX` elements,
    /// [`Allocation`](crate::ErrorKind::Allocation) if the memory is refused, and
    /// [`Unavailable`](crate::ErrorKind::Unavailable) if `IRJIT_DEVICE` names no device that is there.
    pub fn zeros(shape: [usize; N]) -> Result<Self, Error> {
        let len = shape::checked_len(&shape)?.saturating_mul(size_of::<T>());
        let storage = storage_on(in_use()?, 0, len, ALIGNMENT, true);
        // SAFETY: the storage has room for the elements, and zero bytes are a value of each type.
        Ok(Self(unsafe { Buffer::from_storage(storage.ok_or_else(|| refused(len))?, shape) }))
    }

    /// The size of each dimension.
    pub fn shape(&self) -> [usize; N] {
        self.0.shape()
    }

    /// Whether launches on a GPU use it in place. If not, it is plain memory.
    pub fn is_on_device(&self) -> bool {
        self.0.storage().foreign().is_some()
    }

    /// The elements in row-major order. Those that are read move to the host, until the next launch.
    pub fn as_slice(&self) -> &[T] {
        self.note_host_access();
        self.0.as_slice()
    }

    /// As [`as_slice`](Self::as_slice), for writing.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.note_host_access();
        self.0.as_mut_slice()
    }

    fn note_host_access(&self) {
        self.0.storage().foreign().inspect(|memory| memory.note_host_access());
    }
}

impl<T: Element, const N: usize> AsView<T, N> for DeviceBuffer<T, N> {
    #[inline]
    fn as_view(&self) -> View<'_, T, N> {
        self.0.view()
    }
}

impl<T: Element, const N: usize> AsViewMut<T, N> for DeviceBuffer<T, N> {
    #[inline]
    fn as_view_mut(&mut self) -> ViewMut<'_, T, N> {
        self.0.view_mut()
    }
}

impl<T: Element + fmt::Debug, const N: usize> fmt::Debug for DeviceBuffer<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "DeviceBuffer", &self.shape(), self.as_slice().iter())
    }
}
