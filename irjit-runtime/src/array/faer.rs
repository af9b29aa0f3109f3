//! The matrices and columns of `faer` as views, without a copy. Its matrices are column-major.

use super::strided::Strided;
use super::{AsView, AsViewMut, View, ViewMut, shape};
use faer::{Col, ColMut, ColRef, Mat, MatMut, MatRef};

/// # Panics
/// If strides of zero make over `isize::MAX` elements.
fn places<T, const N: usize>(
    data: *const T,
    shape: [usize; N],
    strides: [isize; N],
) -> Strided<T, N> {
    shape::checked_len(&shape).expect("a matrix has at most `isize::MAX` elements");
    Strided::new(data, shape, strides)
}

macro_rules! viewable {
    ($rank:literal, [$($size:ident),*], [$($stride:ident),*], $shared:ty, $($exclusive:ty),*) => {
        viewable!(@read $rank, [$($size),*], [$($stride),*], $shared);
        viewable!(@write $rank, [$($size),*], [$($stride),*], $($exclusive),*);
    };
    (@read $rank:literal, [$($size:ident),*], [$($stride:ident),*], $type:ty) => {
        impl<T> AsView<T, $rank> for $type {
            #[inline]
            fn as_view(&self) -> View<'_, T, $rank> {
                let places = places(self.as_ptr(), [$(self.$size()),*], [$(self.$stride()),*]);
                // SAFETY: faer promises an initialised element at each of these places.
                unsafe { View::from_places(places) }
            }
        }
    };
    (@write $rank:literal, $sizes:tt, $strides:tt, $($type:ty),*) => {$(
        viewable!(@read $rank, $sizes, $strides, $type);

        impl<T> AsViewMut<T, $rank> for $type {
            #[inline]
            fn as_view_mut(&mut self) -> ViewMut<'_, T, $rank> {
                let view = AsView::<T, $rank>::as_view(self);
                let (shape, strides) = (view.shape(), view.strides());
                let places = places(self.as_ptr_mut(), shape, strides).distinct();
                // SAFETY: faer promises exclusive access to these places, which are distinct.
                unsafe { ViewMut::from_places(places.expect("a mutable matrix does not overlap itself")) }
            }
        }
    )*};
}

viewable!(2, [nrows, ncols], [row_stride, col_stride], MatRef<'_, T>, MatMut<'_, T>, Mat<T>);
viewable!(1, [nrows], [row_stride], ColRef<'_, T>, ColMut<'_, T>, Col<T>);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matrices_are_lent_in_place() {
        let mut matrix = Mat::from_fn(2, 3, |row, column| (10 * row + column) as f32);
        assert!(std::ptr::eq(&matrix.as_view()[[1, 2]], &matrix[(1, 2)]));
        assert_eq!(matrix.as_ref().transpose().as_view().shape(), [3, 2]);
        assert_eq!(matrix.col(1).as_view().to_vec(), [1.0, 11.0]);
        matrix.as_mut().reverse_rows_mut().as_view_mut()[[0, 0]] = -1.0;
        matrix.as_view_mut()[[0, 1]] = -2.0;
        assert_eq!(matrix.as_view().to_vec(), [0.0, -2.0, 2.0, -1.0, 11.0, 12.0]);
    }
}
