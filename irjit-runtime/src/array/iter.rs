//! Iteration over a view's elements in row-major order.

use super::strided::Strided;
use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;

/// Yields the address of each element once, from either end.
struct Cursor<T, const N: usize> {
    front: Walk<T, N>,
    /// Over the same places with every axis reversed.
    back: Walk<T, N>,
    remaining: usize,
}

/// Goes round the places in row-major order.
struct Walk<T, const N: usize> {
    /// `data` is the next element.
    places: Strided<T, N>,
    index: [usize; N],
}

impl<T, const N: usize> Cursor<T, N> {
    #[inline]
    fn new(places: Strided<T, N>) -> Self {
        let reversed = (0..N).fold(places, |places, axis| places.step_axis(axis, -1));
        let walk = |places| Walk { places, index: [0; N] };
        Self { front: walk(places), back: walk(reversed), remaining: places.len() }
    }

    #[inline]
    fn next(&mut self) -> Option<*const T> {
        self.remaining = self.remaining.checked_sub(1)?;
        Some(self.front.step())
    }

    #[inline]
    fn next_back(&mut self) -> Option<*const T> {
        self.remaining = self.remaining.checked_sub(1)?;
        Some(self.back.step())
    }
}

impl<T, const N: usize> Walk<T, N> {
    #[inline]
    fn step(&mut self) -> *const T {
        let Strided { data, shape, strides } = &mut self.places;
        let element = *data;
        for axis in (0..N).rev() {
            *data = data.wrapping_offset(strides[axis]);
            self.index[axis] += 1;
            if self.index[axis] < shape[axis] {
                break;
            }
            self.index[axis] = 0;
            *data = data.wrapping_offset(strides[axis].wrapping_mul(-(shape[axis] as isize)));
        }
        element
    }
}

macro_rules! iterator {
    ($(#[$doc:meta])* $name:ident, $item:ty, $send:ident, |$element:ident| $borrow:expr) => {
        $(#[$doc])*
        pub struct $name<'a, T, const N: usize>(Cursor<T, N>, PhantomData<$item>);

        // SAFETY: the iterator is a collection of its items, which have the same bound.
        unsafe impl<T: $send, const N: usize> Send for $name<'_, T, N> {}
        // SAFETY: a shared iterator gives no access to its items.
        unsafe impl<T: Sync, const N: usize> Sync for $name<'_, T, N> {}

        impl<T, const N: usize> $name<'_, T, N> {
            /// # Safety
            /// The items must be valid references, all at once.
            pub(crate) unsafe fn new(places: Strided<T, N>) -> Self {
                Self(Cursor::new(places), PhantomData)
            }
        }

        impl<'a, T, const N: usize> Iterator for $name<'a, T, N> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                // SAFETY: the cursor yields each place once, and `new`'s caller vouched for them.
                self.0.next().map(|$element| unsafe { $borrow })
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.0.remaining, Some(self.0.remaining))
            }
        }

        impl<'a, T, const N: usize> DoubleEndedIterator for $name<'a, T, N> {
            #[inline]
            fn next_back(&mut self) -> Option<$item> {
                // SAFETY: as in `next`.
                self.0.next_back().map(|$element| unsafe { $borrow })
            }
        }

        impl<T, const N: usize> ExactSizeIterator for $name<'_, T, N> {}
        impl<T, const N: usize> FusedIterator for $name<'_, T, N> {}

        impl<T, const N: usize> fmt::Debug for $name<'_, T, N> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).field("remaining", &self.0.remaining).finish()
            }
        }
    };
}

iterator! {
    /// The elements of a view in row-major order.
    Iter, &'a T, Sync, |element| &*element
}

impl<T, const N: usize> Clone for Iter<'_, T, N> {
    fn clone(&self) -> Self {
        let Cursor { front, back, remaining } = &self.0;
        let [front, back] = [front, back].map(|&Walk { places, index }| Walk { places, index });
        Self(Cursor { front, back, remaining: *remaining }, PhantomData)
    }
}

iterator! {
    /// The elements of a mutable view in row-major order.
    IterMut, &'a mut T, Send, |element| &mut *element.cast_mut()
}
