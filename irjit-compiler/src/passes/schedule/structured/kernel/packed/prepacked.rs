//! The kernel for a column factor that lies in panels already, as prepared weights do.

use super::Packed;
use super::cache_tiles::Whole;
use super::sweep::{self, Panels};
use crate::prelude::*;

pub(super) fn build(b: &mut Builder, packed: &Packed, input: usize) {
    let whole = Whole::of(b, packed);
    let (cut, width) = (whole.cut(b, packed), b.index(packed.width()));
    whole.share_tiles(
        b,
        packed,
        &cut,
        |_| (),
        |b, tile, ()| {
            let (column, term) =
                (b.mul(tile.columns.first, whole.terms), b.mul(tile.terms.first, width));
            let offset = b.add(column, term);
            // The next tile has further terms, or else the first of the next columns.
            let (done, deeper) =
                (b.add(tile.terms.first, tile.terms.count), b.mul(tile.terms.count, width));
            let (is_last, beside) = (
                b.cmp(IntPredicate::Sge, done, whole.terms),
                b.mul(tile.columns.count, whole.terms),
            );
            let beside = b.sub(beside, term);
            let panels = Panels {
                start: b.pointer(tile.pointers[input], offset),
                term_stride: width,
                column_stride: whole.terms,
                next: Some(b.select(is_last, beside, deeper)),
            };
            sweep::strips(b, packed, tile, panels);
        },
    );
}
