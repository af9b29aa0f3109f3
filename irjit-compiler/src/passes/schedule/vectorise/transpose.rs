//! Loads that go down neighbouring columns are made along the rows, and transposed in registers.

use super::memory::has_dense_rows;
use super::{VectorLoop, Widener};
use crate::analysis::dependence::Access;
use crate::build::Lanes;
use crate::machine::{CACHE_LINE, MOST_TRANSPOSED_ROWS};
use crate::prelude::*;

/// The most columns of `element`s that are transposed together. A whole cache line is read at once
/// where it can be, since rows whose stride is a power of two evict each other.
pub(crate) fn columns_together(element: &Type) -> i64 {
    (CACHE_LINE / element.byte_size().unwrap_or(1).max(1) as i64).clamp(1, MOST_TRANSPOSED_ROWS)
}

impl Widener<'_> {
    /// If `first` and the loads beside it read enough neighbouring columns, loads them row by row
    /// and transposes them.
    pub(super) fn load_columns(
        &mut self,
        b: &mut Builder,
        within: &VectorLoop,
        first: &Access,
    ) -> Option<()> {
        let (accesses, width) = (within.accesses, self.lanes.width);
        // The check of a later column may be yet to come.
        if accesses.can_fail || accesses.may_change(b, first) || !has_dense_rows(b, first.memref) {
            return None;
        }
        let column = |distance| {
            let mut wanted = first.indices.clone()?;
            let last = wanted.last_mut()?;
            last.constant = last.constant.checked_add(distance)?;
            let found = accesses.list.iter().find(|it| {
                (it.memref, b[it.op].parent) == (first.memref, b[first.op].parent)
                    && it.indices.as_ref() == Some(&wanted)
            });
            Some(b[found?.op].result())
        };
        let most = columns_together(b.ty(first.memref).element()).min(width);
        let mut columns: Values = (0..most).map_while(column).collect();
        let side = 1 << columns.len().checked_ilog2().filter(|&it| it > 0)?;
        columns.truncate(side as usize);
        let memref = self.scalar(first.memref);
        let row = |row| {
            let run = |lane| {
                let indices = self.indices(b, within, first, lane);
                b.load_lanes(memref, &indices, Lanes::all(side))
            };
            let runs: Vec<_> = (row..width).step_by(side as usize).map(run).collect();
            b.concatenate(&runs)
        };
        let rows = (0..side).map(row).collect();
        self.vectors.extend(columns.into_iter().zip(b.transpose_squares(rows, width)));
        Some(())
    }
}
