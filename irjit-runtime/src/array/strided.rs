//! The address arithmetic behind views. Nothing here reads or writes an element.

use super::footprint::overlaps_itself;
use super::shape;
use crate::error::{Error, ErrorKind, Result};
use irjit_abi::MAX_RANK;
use std::ops::{Bound, RangeBounds};

/// The places of a view's elements, laid out as [`irjit_abi::memory::ViewDescriptor`].
///
/// Each method that makes one from another picks a subset of the elements, and none twice. `data`
/// and the strides mean nothing if there is no element, so all arithmetic on them wraps.
#[repr(C)]
pub(crate) struct Strided<T, const N: usize> {
    pub(crate) data: *const T,
    pub(crate) shape: [usize; N],
    pub(crate) strides: [isize; N],
}

impl<T, const N: usize> Clone for Strided<T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for Strided<T, N> {}

impl<T, const N: usize> Strided<T, N> {
    #[inline]
    pub(crate) fn new(data: *const T, shape: [usize; N], strides: [isize; N]) -> Self {
        const { assert!(N <= MAX_RANK, "a view has at most 16 dimensions") };
        Self { data, shape, strides }
    }

    #[inline]
    pub(crate) fn dense(data: *const T, shape: [usize; N]) -> Self {
        let mut strides = [0; N];
        shape::fill_dense_strides(&shape, &mut strides);
        Self::new(data, shape, strides)
    }

    /// Places that all lie within `slice`.
    #[inline]
    pub(crate) fn within(
        slice: *const [T],
        offset: usize,
        shape: [usize; N],
        strides: [isize; N],
    ) -> Result<Self> {
        check_bounds(slice.len(), offset, &shape, &strides)?;
        Ok(Self::new(slice.cast::<T>().wrapping_add(offset), shape, strides))
    }

    /// Refuses places of which two are the same.
    pub(crate) fn distinct(self) -> Result<Self> {
        let Self { shape, strides, .. } = &self;
        if overlaps_itself(shape, strides) {
            let message =
                format!("shape {shape:?} with strides {strides:?} reaches an element twice");
            return Err(Error::new(ErrorKind::Aliasing, message));
        }
        Ok(self)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        shape::len(&self.shape)
    }

    #[inline]
    pub(crate) fn element(&self, index: [usize; N]) -> Option<*const T> {
        let offset = shape::offset_of(&index, &self.shape, &self.strides)?;
        Some(self.data.wrapping_offset(offset))
    }

    /// The elements as a slice, if they are dense and row-major.
    #[inline]
    pub(crate) fn as_slice(&self) -> Option<*const [T]> {
        let data = if self.len() == 0 { std::ptr::dangling() } else { self.data };
        shape::is_dense(&self.shape, &self.strides)
            .then(|| std::ptr::slice_from_raw_parts(data, self.len()))
    }

    #[track_caller]
    fn size(&self, axis: usize) -> usize {
        assert!(axis < N, "axis {axis} is out of bounds for rank {N}");
        self.shape[axis]
    }

    fn advance(&mut self, axis: usize, steps: usize) {
        self.data = self.data.wrapping_offset(self.strides[axis].wrapping_mul(steps as isize));
    }

    #[track_caller]
    pub(crate) fn slice_axis(mut self, axis: usize, range: impl RangeBounds<usize>) -> Self {
        let size = self.size(axis);
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => size,
        };
        assert!(
            start <= end && end <= size,
            "range {start}..{end} is out of bounds for axis {axis} of size {size}"
        );
        self.advance(axis, start);
        self.shape[axis] = end - start;
        self
    }

    #[track_caller]
    pub(crate) fn step_axis(mut self, axis: usize, step: isize) -> Self {
        let size = self.size(axis);
        assert!(step != 0, "the step must not be zero");
        if step < 0 {
            self.advance(axis, size.saturating_sub(1));
        }
        self.shape[axis] = size.div_ceil(step.unsigned_abs());
        self.strides[axis] = self.strides[axis].wrapping_mul(step);
        self
    }

    #[track_caller]
    pub(crate) fn index_axis<const M: usize>(mut self, axis: usize, index: usize) -> Strided<T, M> {
        const { assert!(M + 1 == N, "indexing an axis removes one dimension") };
        let size = self.size(axis);
        assert!(index < size, "index {index} is out of bounds for axis {axis} of size {size}");
        self.advance(axis, index);
        self.select_axes(std::array::from_fn(|kept| kept + usize::from(kept >= axis)))
    }

    #[track_caller]
    pub(crate) fn permuted_axes(self, axes: [usize; N]) -> Self {
        let is_permutation = (0..N).all(|axis| axes.contains(&axis));
        assert!(is_permutation, "{axes:?} is not a permutation of the axes");
        self.select_axes(axes)
    }

    pub(crate) fn transposed(self) -> Self {
        self.select_axes(std::array::from_fn(|axis| N - 1 - axis))
    }

    fn select_axes<const M: usize>(self, axes: [usize; M]) -> Strided<T, M> {
        Strided::new(self.data, axes.map(|a| self.shape[a]), axes.map(|a| self.strides[a]))
    }

    /// Two parts that share no index.
    #[track_caller]
    pub(crate) fn split_at(self, axis: usize, index: usize) -> (Self, Self) {
        (self.slice_axis(axis, ..index), self.slice_axis(axis, index..))
    }
}

fn check_bounds(len: usize, offset: usize, shape: &[usize], strides: &[isize]) -> Result<()> {
    let is_empty = shape::checked_len(shape)? == 0;
    // The sizes multiply to at most 2^63, so these sums stay below 2^127.
    let (mut lowest, mut highest) = (offset as i128, offset as i128);
    for (&size, &stride) in shape.iter().zip(strides) {
        let reach = (size as i128 - 1) * stride as i128;
        *if reach < 0 { &mut lowest } else { &mut highest } += reach;
    }
    let fits = if is_empty { offset <= len } else { lowest >= 0 && highest < len as i128 };
    if fits {
        return Ok(());
    }
    let message = format!(
        "shape {shape:?} with strides {strides:?} at offset {offset} reaches outside data of \
         length {len}"
    );
    Err(Error::new(ErrorKind::OutOfBounds, message))
}
