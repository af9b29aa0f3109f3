//! Arrow's primitive arrays as views, and buffers as Arrow's, without a copy.
//!
//! Each impl names only one of Arrow's two crates, since Cargo may pick their versions apart.

use super::{AsView, Buffer, DynBuffer, View};
use crate::element::Element;
use arrow_array::{ArrowPrimitiveType, PrimitiveArray};
use arrow_buffer::{ArrowNativeType, ScalarBuffer};
use std::ptr::NonNull;
use std::sync::Arc;

/// The array's values, as `values()` gives them: one that is null may be any number.
impl<P: ArrowPrimitiveType<Native: Element>> AsView<P::Native, 1> for PrimitiveArray<P> {
    #[inline]
    fn as_view(&self) -> View<'_, P::Native, 1> {
        <[P::Native]>::as_view(self.values())
    }
}

impl<T: ArrowNativeType + Element> AsView<T, 1> for ScalarBuffer<T> {
    #[inline]
    fn as_view(&self) -> View<'_, T, 1> {
        <[T]>::as_view(self)
    }
}

/// The elements in row-major order, where they are: `Float32Array::new(buffer.into(), nulls)`.
impl<T: ArrowNativeType + Element, const N: usize> From<Buffer<T, N>> for ScalarBuffer<T> {
    fn from(buffer: Buffer<T, N>) -> Self {
        let (len, bytes) = (buffer.len(), size_of_val(buffer.as_slice()));
        let (storage, _) = DynBuffer::from(buffer).into_parts();
        let start = NonNull::new(storage.start()).expect("storage is not at null");
        // SAFETY: the storage holds these bytes, and only Arrow can reach it from now on.
        let bytes = unsafe {
            arrow_buffer::Buffer::from_custom_allocation(start, bytes, Arc::new(storage))
        };
        Self::new(bytes, 0, len)
    }
}
