//! The arrays of `ndarray` as views, without a copy.

use super::strided::Strided;
use super::{AsView, AsViewMut, View, ViewMut};
use ndarray::{ArrayBase, ArrayRef, Data, DataMut, Dim, Dimension};
use std::array::from_fn;

impl<T, const N: usize> AsView<T, N> for ArrayRef<T, Dim<[usize; N]>>
where
    Dim<[usize; N]>: Dimension,
{
    #[inline]
    fn as_view(&self) -> View<'_, T, N> {
        let (shape, strides) = (from_fn(|a| self.shape()[a]), from_fn(|a| self.strides()[a]));
        // SAFETY: these are the array's elements, of which there are at most `isize::MAX`.
        unsafe { View::from_places(Strided::new(self.as_ptr(), shape, strides)) }
    }
}

impl<T, const N: usize> AsViewMut<T, N> for ArrayRef<T, Dim<[usize; N]>>
where
    Dim<[usize; N]>: Dimension,
{
    #[inline]
    fn as_view_mut(&mut self) -> ViewMut<'_, T, N> {
        let (shape, strides) = (from_fn(|a| self.shape()[a]), from_fn(|a| self.strides()[a]));
        // SAFETY: a mutable array's elements are distinct and not shared.
        unsafe { ViewMut::from_places(Strided::new(self.as_mut_ptr(), shape, strides)) }
    }
}

impl<T, S: Data<Elem = T>, const N: usize> AsView<T, N> for ArrayBase<S, Dim<[usize; N]>, T>
where
    Dim<[usize; N]>: Dimension,
{
    #[inline]
    fn as_view(&self) -> View<'_, T, N> {
        ArrayRef::as_view(self)
    }
}

impl<T, S: DataMut<Elem = T>, const N: usize> AsViewMut<T, N> for ArrayBase<S, Dim<[usize; N]>, T>
where
    Dim<[usize; N]>: Dimension,
{
    /// An array that shares its elements gets its own copy first.
    #[inline]
    fn as_view_mut(&mut self) -> ViewMut<'_, T, N> {
        ArrayRef::as_view_mut(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::{Array2, array, s};

    #[test]
    fn arrays_are_lent_in_place() {
        let mut matrix = array![[1, 2, 3], [4, 5, 6]];
        assert!(std::ptr::eq(&matrix.t().as_view()[[2, 1]], &matrix[[1, 2]]));
        matrix.slice_mut(s![..;-1, 1..]).as_view_mut()[[0, 0]] = 0;
        assert_eq!(matrix, array![[1, 2, 3], [4, 0, 6]]);
        assert_eq!(array![7].broadcast(3).unwrap().as_view().to_vec(), [7, 7, 7]);
    }

    #[test]
    fn a_shared_array_is_copied_before_it_is_written() {
        let shared = Array2::<i32>::zeros((2, 3)).into_shared();
        let mut written = shared.clone().slice_move(s![.., ..1]);
        written.as_view_mut().fill(1);
        assert_eq!((shared.sum(), written.sum()), (0, 2));
    }
}
