//! The matrices of `nalgebra` as views, without a copy. A column vector also has rank 1.

use super::strided::Strided;
use super::{AsView, AsViewMut, View, ViewMut, shape};
use nalgebra::{Dim, Matrix, Scalar, Storage, StorageMut, U1};

/// # Panics
/// If strides of zero make over `isize::MAX` elements.
fn places<T>(data: *const T, shape: (usize, usize), strides: (usize, usize)) -> Strided<T, 2> {
    let shape = shape.into();
    let places = Strided::new(data, shape, [strides.0 as isize, strides.1 as isize]);
    shape::checked_len(&places.shape).expect("a matrix has at most `isize::MAX` elements");
    places
}

impl<T: Scalar, R: Dim, C: Dim, S: Storage<T, R, C>> AsView<T, 2> for Matrix<T, R, C, S> {
    #[inline]
    fn as_view(&self) -> View<'_, T, 2> {
        // SAFETY: `Storage` promises an initialised element at each of these places.
        unsafe { View::from_places(places(self.as_ptr(), self.shape(), self.strides())) }
    }
}

impl<T: Scalar, R: Dim, C: Dim, S: StorageMut<T, R, C>> AsViewMut<T, 2> for Matrix<T, R, C, S> {
    #[inline]
    fn as_view_mut(&mut self) -> ViewMut<'_, T, 2> {
        let (shape, strides) = (self.shape(), self.strides());
        let places = places(self.as_mut_ptr(), shape, strides).distinct();
        // SAFETY: `StorageMut` promises exclusive access to these places, which are distinct.
        unsafe { ViewMut::from_places(places.expect("a mutable matrix does not overlap itself")) }
    }
}

impl<T: Scalar, R: Dim, S: Storage<T, R, U1>> AsView<T, 1> for Matrix<T, R, U1, S> {
    #[inline]
    fn as_view(&self) -> View<'_, T, 1> {
        AsView::<T, 2>::as_view(self).index_axis(1, 0)
    }
}

impl<T: Scalar, R: Dim, S: StorageMut<T, R, U1>> AsViewMut<T, 1> for Matrix<T, R, U1, S> {
    #[inline]
    fn as_view_mut(&mut self) -> ViewMut<'_, T, 1> {
        AsViewMut::<T, 2>::as_view_mut(self).index_axis(1, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use nalgebra::Matrix2x3;

    #[test]
    fn matrices_are_lent_in_place() {
        let mut matrix = Matrix2x3::new(1, 2, 3, 4, 5, 6);
        assert!(std::ptr::eq(&AsView::as_view(&matrix)[[0, 2]], &matrix[(0, 2)]));
        assert_eq!(AsView::<_, 1>::as_view(&matrix.column(1)).to_vec(), [2, 5]);
        AsViewMut::as_view_mut(&mut matrix.rows_mut(1, 1)).fill(0);
        assert_eq!(matrix, Matrix2x3::new(1, 2, 3, 0, 0, 0));
    }
}
