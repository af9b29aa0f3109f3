//! A merge sort without branches, for any comparator.

use super::super::super::writer::{Expr, Writer, values};
use super::{Precedes, Spaces};
use crate::prelude::*;

/// Sorts the `len` elements in the first half of `spaces`, and gives the number of passes.
pub(super) fn sort<'s>(
    w: Writer<'s>,
    spaces: &Spaces<'s>,
    len: Expr<'s>,
    precedes: Precedes,
) -> Expr<'s> {
    let (zero, last) = (w.index(0), (len - 1).binary(Arith::MaxSI, 0));
    let passes = w.index(64) - last.resized(Type::I64).unary(Math::Ctlz).resized(Type::Index);
    w.each([zero, passes], &|pass| {
        let (from, width) = (pass & 1, w.index(1) << pass);
        w.each([zero, (last >> (pass + 1)) + 1], &|pair| {
            let start = pair * width * 2;
            let (middle, end) = ((start + width).least(len), (start + width * 2).least(len));
            w.fold([start, end], &[start, middle], &|target, next: &[Expr]| {
                let [left, right] = [0, 1].map(|side| spaces.read(from, next[side].least(last)));
                let overtakes = w.make(&|b| precedes(b, &values(&right), &values(&left)));
                let takes_right = next[1].lt(end) & (next[0].ge(middle) | overtakes);
                let taken =
                    left.iter().zip(right).map(|(left, right)| left.or_if(takes_right, right));
                spaces.write(from ^ 1, target, taken);
                let step = takes_right.resized(Type::Index);
                vec![next[0] + 1 - step, next[1] + step]
            });
        });
    });
    passes
}
