//! The buffers of `image` as views, without a copy: rows, then columns, then channels.

use super::{AsView, AsViewMut, View, ViewMut};
use image::{ImageBuffer, Luma, Pixel};
use std::ops::{Deref, DerefMut};

const FITS: &str = "an image's container holds all its pixels";

/// The shape, and how much of the container it covers.
fn extent<P: Pixel>((width, height): (u32, u32)) -> ([usize; 3], usize) {
    let shape = [height as usize, width as usize, P::CHANNEL_COUNT.into()];
    (shape, shape.iter().product())
}

impl<P: Pixel, C: Deref<Target = [P::Subpixel]>> AsView<P::Subpixel, 3> for ImageBuffer<P, C> {
    #[inline]
    fn as_view(&self) -> View<'_, P::Subpixel, 3> {
        let (shape, len) = extent::<P>(self.dimensions());
        View::new(&self.deref()[..len], shape).expect(FITS)
    }
}

impl<P: Pixel, C: DerefMut<Target = [P::Subpixel]>> AsViewMut<P::Subpixel, 3>
    for ImageBuffer<P, C>
{
    #[inline]
    fn as_view_mut(&mut self) -> ViewMut<'_, P::Subpixel, 3> {
        let (shape, len) = extent::<P>(self.dimensions());
        ViewMut::new(&mut self.deref_mut()[..len], shape).expect(FITS)
    }
}

/// A grey image also has rank 2.
impl<T, C: Deref<Target = [T]>> AsView<T, 2> for ImageBuffer<Luma<T>, C>
where
    Luma<T>: Pixel<Subpixel = T>,
{
    #[inline]
    fn as_view(&self) -> View<'_, T, 2> {
        AsView::<T, 3>::as_view(self).index_axis(2, 0)
    }
}

/// A grey image also has rank 2.
impl<T, C: DerefMut<Target = [T]>> AsViewMut<T, 2> for ImageBuffer<Luma<T>, C>
where
    Luma<T>: Pixel<Subpixel = T>,
{
    #[inline]
    fn as_view_mut(&mut self) -> ViewMut<'_, T, 2> {
        AsViewMut::<T, 3>::as_view_mut(self).index_axis(2, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_container_may_be_longer_than_its_image() {
        let mut samples = [1u16, 2, 3, 4, 5, 6, 7];
        let mut grey = ImageBuffer::<Luma<_>, _>::from_raw(3, 2, &mut samples[..]).unwrap();
        assert_eq!(AsView::<_, 3>::as_view(&grey).shape(), [2, 3, 1]);
        AsViewMut::<_, 2>::as_view_mut(&mut grey)[[1, 0]] = 0;
        assert_eq!(samples, [1, 2, 3, 0, 5, 6, 7]);
    }
}
