//! The algorithms that no structured op expresses. Their loops are checked and scheduled as a user's are.

pub(super) mod fft;
pub(super) mod matrix;
pub(super) mod random;
pub(super) mod sort;
mod spectral;
mod tridiagonal;

use super::writer::Expr;

/// The position in a row that `others` pick, with `index` along `dim`.
fn in_row<'s>(others: &[Expr<'s>], dim: usize, index: Expr<'s>) -> Vec<Expr<'s>> {
    [&others[..dim], &[index], &others[dim..]].concat()
}
