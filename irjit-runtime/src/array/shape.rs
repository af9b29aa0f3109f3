//! Arithmetic on shapes and strides of any rank.

use crate::error::{Error, ErrorKind, Result};
use irjit_abi::MAX_RANK;

/// How many elements a shape has that [`checked_len`] accepts or that is known to be allocated.
#[inline]
pub(crate) fn len(shape: &[usize]) -> usize {
    shape.iter().fold(1, |len, &size| len.wrapping_mul(size))
}

/// Whether the rank is within the limit, and the sizes other than zero multiply to an `isize`.
#[inline]
fn is_valid(shape: &[usize]) -> bool {
    let product = shape.iter().try_fold(1usize, |len, &size| len.checked_mul(size.max(1)));
    product.is_some_and(|product| isize::try_from(product).is_ok()) && shape.len() <= MAX_RANK
}

/// How many elements a shape has, unless it is too large.
#[inline]
pub(crate) fn checked_len(shape: &[usize]) -> Result<usize> {
    if is_valid(shape) { Ok(len(shape)) } else { Err(too_large(shape)) }
}

#[cold]
fn too_large(shape: &[usize]) -> Error {
    let message = match shape.len() {
        0..=MAX_RANK => format!("shape {shape:?} has too many elements"),
        rank => format!("rank {rank} is above the limit of {MAX_RANK}"),
    };
    Error::new(ErrorKind::ShapeMismatch, message)
}

/// Checks that `shape` has exactly `given` elements.
#[inline]
pub(crate) fn check_len(shape: &[usize], given: usize) -> Result<()> {
    match checked_len(shape)? {
        needed if needed == given => Ok(()),
        needed => Err(wrong_len(shape, needed, given)),
    }
}

/// As [`check_len`], for a shape that should stay in registers.
#[inline]
pub(crate) fn check_ranked_len<const N: usize>(shape: [usize; N], given: usize) -> Result<()> {
    if is_valid(&shape) && len(&shape) == given {
        return Ok(());
    }
    // Only a copy's address may escape. Reloading the shape from memory would stall every call.
    check_len(&std::array::from_fn::<_, N, _>(|axis| shape[axis]), given)
}

#[cold]
fn wrong_len(shape: &[usize], needed: usize, given: usize) -> Error {
    let message = format!("shape {shape:?} has {needed} elements, but the data has {given}");
    Error::new(ErrorKind::ShapeMismatch, message)
}

/// `shape` as an array, if it has rank `N`.
pub(crate) fn with_rank<const N: usize>(shape: &[usize]) -> Result<[usize; N]> {
    shape.try_into().map_err(|_| {
        Error::new(ErrorKind::ShapeMismatch, format!("shape {shape:?} does not have rank {N}"))
    })
}

/// Fills in the strides of dense row-major elements.
#[inline]
pub(crate) fn fill_dense_strides(shape: &[usize], strides: &mut [isize]) {
    let mut next = 1isize;
    for (stride, &size) in strides.iter_mut().zip(shape).rev() {
        *stride = next;
        next = next.wrapping_mul(size as isize);
    }
}

/// Whether the elements lie side by side in row-major order.
#[inline]
pub(crate) fn is_dense(shape: &[usize], strides: &[isize]) -> bool {
    let mut next = 1isize;
    shape.contains(&0)
        || shape.iter().zip(strides).rev().all(|(&size, &stride)| {
            let expected = next;
            next = next.wrapping_mul(size as isize);
            size == 1 || stride == expected
        })
}

/// How many elements from the first one `index` lies, if it is within `shape`.
#[inline]
pub(crate) fn offset_of(index: &[usize], shape: &[usize], strides: &[isize]) -> Option<isize> {
    if index.len() != shape.len() {
        return None;
    }
    index.iter().zip(shape).zip(strides).try_fold(0isize, |offset, ((&at, &size), &stride)| {
        (at < size).then(|| offset.wrapping_add(stride.wrapping_mul(at as isize)))
    })
}

#[cold]
#[track_caller]
pub(crate) fn index_out_of_bounds(index: &[usize], shape: &[usize]) -> ! {
    panic!("index {index:?} is out of bounds for shape {shape:?}")
}
