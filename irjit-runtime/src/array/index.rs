//! The ways to write an index, and the rank that is left when an axis is fixed.

/// Names an element of an array of `N` dimensions: `[i, j]`, `(i, j)` up to rank 6, or `i` for
/// rank 1. The trait is sealed.
pub trait ViewIndex<const N: usize>: Coordinates<N> {}

impl<I: Coordinates<N>, const N: usize> ViewIndex<N> for I {}

#[diagnostic::on_unimplemented(message = "`{Self}` is not an index of rank {N}")]
pub trait Coordinates<const N: usize> {
    fn coordinates(self) -> [usize; N];
}

impl<const N: usize> Coordinates<N> for [usize; N] {
    #[inline]
    fn coordinates(self) -> [usize; N] {
        self
    }
}

macro_rules! coordinates {
    ($($rank:literal: $type:ty, |$index:pat_param| $array:expr;)*) => {$(
        impl Coordinates<$rank> for $type {
            #[inline]
            fn coordinates(self) -> [usize; $rank] {
                let $index = self;
                $array
            }
        }
    )*};
}

coordinates! {
    0: (), |()| [];
    1: usize, |i| [i];
    1: (usize,), |tuple| tuple.into();
    2: (usize, usize), |tuple| tuple.into();
    3: (usize, usize, usize), |tuple| tuple.into();
    4: (usize, usize, usize, usize), |tuple| tuple.into();
    5: (usize, usize, usize, usize, usize), |tuple| tuple.into();
    6: (usize, usize, usize, usize, usize, usize), |tuple| tuple.into();
}

/// A number of dimensions, as a type.
#[derive(Debug)]
pub struct Rank<const N: usize>;

/// Each rank has this for one `M`, so rustc infers it.
#[diagnostic::on_unimplemented(message = "fixing an axis of `{Self}` does not leave rank {M}")]
pub trait OneAbove<const M: usize> {}

macro_rules! ranks {
    ($($lower:literal)*) => {$(impl OneAbove<$lower> for Rank<{ $lower + 1 }> {})*};
}

ranks!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
