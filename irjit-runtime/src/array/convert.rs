//! The traits by which kernels take their memrefs, and the standard types that have them.

use super::{Buffer, View, ViewMut};
use crate::element::Element;
use half::{bf16, f16};
use num_complex::Complex;
use std::borrow::Cow;
use std::rc::Rc;
use std::slice;
use std::sync::Arc;

/// Can be read as an array of `N` dimensions with elements of type `T`.
///
/// | Rank | Types |
/// |---|---|
/// | 0 | a single number |
/// | 1 | `[T]`, `[T; K]`, `Vec<T>` |
/// | 2 to 6 | the same, of nested arrays: `[[T; 3]; 2]`, `Vec<[T; 3]>` |
/// | any | [`View`], [`ViewMut`], [`Buffer`], [`DeviceBuffer`](crate::DeviceBuffer), and with a feature each the arrays of `ndarray`, `nalgebra`, `faer`, `image` and Arrow |
///
/// So can a reference, `Box`, `Rc`, `Arc` or `Cow` of any of these, and your own types:
///
/// ```
/// # use irjit_runtime::{AsView, View};
/// struct Image { pixels: Vec<u8>, width: usize, height: usize }
///
/// impl AsView<u8, 2> for Image {
///     fn as_view(&self) -> View<'_, u8, 2> {
///         View::new(&self.pixels, [self.height, self.width]).expect("one pixel per place")
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read as a memref of rank {N} with `{T}` elements",
    note = "`View::new(&data, shape)` gives a slice a shape"
)]
pub trait AsView<T, const N: usize> {
    /// Lends the elements. A kernel's wrapper calls this once per call.
    fn as_view(&self) -> View<'_, T, N>;
}

/// Can be written as an array of `N` dimensions with elements of type `T`.
///
/// The types of [`AsView`] have this too, where they give exclusive access.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written as a memref of rank {N} with `{T}` elements",
    note = "`ViewMut::new(&mut data, shape)` gives a slice a shape"
)]
pub trait AsViewMut<T, const N: usize> {
    /// Lends the elements. A kernel's wrapper calls this once per call.
    fn as_view_mut(&mut self) -> ViewMut<'_, T, N>;
}

/// Implements both traits, given the view that `$this` has in each.
macro_rules! viewable {
    ([$($generics:tt)*] $type:ty, $element:ty, $rank:tt, |$this:ident| $view:expr, $view_mut:expr) => {
        impl<$($generics)*> AsView<$element, $rank> for $type {
            #[inline]
            fn as_view(&self) -> View<'_, $element, $rank> {
                let $this = self;
                $view
            }
        }

        impl<$($generics)*> AsViewMut<$element, $rank> for $type {
            #[inline]
            fn as_view_mut(&mut self) -> ViewMut<'_, $element, $rank> {
                let $this = self;
                $view_mut
            }
        }
    };
}

/// Only a shape of over `isize::MAX` zero-sized elements is refused.
const FITS: &str = "the shape is that of the data";

macro_rules! numbers {
    ($($number:ty),*) => {$(
        viewable!([] $number, $number, 0, |number|
            View::new(slice::from_ref(number), []).expect(FITS),
            ViewMut::new(slice::from_mut(number), []).expect(FITS));
    )*};
}

numbers!(bool, i8, i16, i32, i64, i128, u8, u16, u32, u64, u128, usize, f16, bf16, f32, f64);
viewable!([T: Element] Complex<T>, Complex<T>, 0, |number|
    View::new(slice::from_ref(number), []).expect(FITS),
    ViewMut::new(slice::from_mut(number), []).expect(FITS));

macro_rules! slices {
    ($($rank:tt: $row:ty, [$($size:ident)*];)*) => {$(
        viewable!([T: Element $(, const $size: usize)*] [$row], T, $rank, |rows| {
            let shape = [rows.len() $(, $size)*];
            $(let rows = slices!(@flatten $size rows.as_flattened());)*
            View::new(rows, shape).expect(FITS)
        }, {
            let shape = [rows.len() $(, $size)*];
            $(let rows = slices!(@flatten $size rows.as_flattened_mut());)*
            ViewMut::new(rows, shape).expect(FITS)
        });
    )*};
    (@flatten $size:ident $flattened:expr) => { $flattened };
}

slices! {
    1: T, [];
    2: [T; A], [A];
    3: [[T; B]; A], [A B];
    4: [[[T; C]; B]; A], [A B C];
    5: [[[[T; D]; C]; B]; A], [A B C D];
    6: [[[[[T; E]; D]; C]; B]; A], [A B C D E];
}

viewable!([T, const N: usize] ViewMut<'_, T, N>, T, N, |view| view.view(), view.view_mut());
viewable!([T: Element, const N: usize] Buffer<T, N>, T, N, |data| data.view(), data.view_mut());

impl<T, const N: usize> AsView<T, N> for View<'_, T, N> {
    #[inline]
    fn as_view(&self) -> View<'_, T, N> {
        *self
    }
}

/// Implements a trait for types that lend a `$target` that has it.
macro_rules! forward {
    (AsView: $([$($generics:tt)*] $type:ty => $target:ty;)*) => {$(
        impl<T, $($generics)*, const N: usize> AsView<T, N> for $type
        where
            $target: AsView<T, N>,
        {
            #[inline]
            fn as_view(&self) -> View<'_, T, N> {
                <$target>::as_view(self)
            }
        }
    )*};
    (both: $([$($generics:tt)*] $type:ty => $target:ty;)*) => {$(
        forward!(AsView: [$($generics)*] $type => $target;);

        impl<T, $($generics)*, const N: usize> AsViewMut<T, N> for $type
        where
            $target: AsViewMut<T, N>,
        {
            #[inline]
            fn as_view_mut(&mut self) -> ViewMut<'_, T, N> {
                <$target>::as_view_mut(self)
            }
        }
    )*};
}

forward! {
    AsView:
    [A: ?Sized] &A => A;
    [A: ?Sized] Rc<A> => A;
    [A: ?Sized] Arc<A> => A;
    [A: ?Sized + ToOwned] Cow<'_, A> => A;
}

forward! {
    both:
    [A: ?Sized] &mut A => A;
    [A: ?Sized] Box<A> => A;
    [Row] Vec<Row> => [Row];
    [Row, const K: usize] [Row; K] => [Row];
}
