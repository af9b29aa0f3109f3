//! The kernels in safe Rust, as someone who cares for speed would write them without intrinsics.
//!
//! Compiled with the benchmark, they give the answers that all others are checked against.
//! Compiled for the host's CPU, they are a peer.

mod convolutions;
mod elementwise;
mod indexing;
mod products;
mod reductions;
mod stencils;

use crate::data::Data;
use std::array::from_fn;
use std::iter::{Sum, zip};
use std::ops::{Add, AddAssign, Mul};

pub type Kernel = extern "C" fn(&mut Data);

pub fn find(name: &str) -> Option<Kernel> {
    let kinds = [
        convolutions::find,
        elementwise::find,
        indexing::find,
        products::find,
        reductions::find,
        stencils::find,
    ];
    kinds.into_iter().find_map(|find| find(name))
}

/// `Σ term(x, y)`, in enough partial sums to vectorise.
fn sum_of<T: Copy, S: Copy + Default + Add<Output = S> + Sum>(
    x: &[T],
    y: &[T],
    term: impl Fn(T, T) -> S,
) -> S {
    const LANES: usize = 32;
    let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    let mut sums = [S::default(); LANES];
    for (x, y) in zip(x, y) {
        sums = from_fn(|lane| sums[lane] + term(x[lane], y[lane]));
    }
    sums.into_iter().chain(zip(x_rest, y_rest).map(|(&x, &y)| term(x, y))).sum()
}

/// `row += x · b`, where `b` has a row for each element of `x`.
fn add_rows<A: Copy, B: Copy, S: From<A> + From<B> + Mul<Output = S> + AddAssign>(
    x: &[A],
    b: &[B],
    row: &mut [S],
) {
    for (&x, b) in zip(x, b.chunks_exact(row.len())) {
        zip(&mut *row, b).for_each(|(sum, &b)| *sum += S::from(x) * S::from(b));
    }
}
