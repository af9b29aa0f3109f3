//! How a structured op runs, as a plain value.

use super::dot::DotProduct;
use crate::machine::RegisterTile;
use crate::prelude::*;
use std::fmt;

/// The positions of the two factors that a packed plan stores.
pub(super) const ROW: usize = 0;
pub(super) const COLUMN: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Plan {
    /// Accumulators in a register.
    pub lanes: i64,
    /// The instruction that does the body's work, if one does.
    pub dot: Option<DotProduct>,
    pub tiling: Tiling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Tiling {
    /// Register tiles over the operands where they lie.
    InPlace(InPlace),
    /// Cache tiles whose factors are computed once and packed, and register tiles over those.
    Packed(Packing),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct InPlace {
    /// The parallel axis that the tile's rows lie along.
    pub row_axis: Option<usize>,
    /// The elements of the output in a register tile.
    pub rows: i64,
    pub columns: i64,
    pub vector_axis: VectorAxis,
    /// Whether the loop over tiles of columns is around that over rows. Threads share the outer one.
    pub columns_outside: bool,
    /// The tile of the first reduction axis, where that is cut so that its rows are read in streams.
    pub terms_per_pass: Option<i64>,
}

/// What the lanes of a register run along.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum VectorAxis {
    /// The last parallel axis. Each element takes its terms in order.
    Columns,
    /// This reduction axis, which is split among the lanes of some registers for each element.
    Reduction(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Packing {
    /// The values of the body that are stored: one that the columns leave alone, and one that the
    /// rows do.
    pub factors: [Value; 2],
    pub tile: RegisterTile,
    /// Whether the last panel may lack columns.
    pub is_ragged: bool,
    /// The most words of the reduction in a cache tile.
    pub depth: i64,
    /// The most bytes of packed columns in a cache tile.
    pub panel_bytes: i64,
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.tiling {
            Tiling::Packed(Packing { tile, depth, panel_bytes, .. }) => write!(
                f,
                "packed in cache tiles of {} terms and {} KiB, with a {}x{} register tile",
                depth * self.dot.map_or(1, |it| it.group()),
                panel_bytes >> 10,
                tile.rows,
                tile.vectors * self.lanes
            )?,
            Tiling::InPlace(InPlace { rows, columns, vector_axis, terms_per_pass, .. }) => {
                let along = match vector_axis {
                    VectorAxis::Columns => "columns",
                    VectorAxis::Reduction(_) => "reduction",
                };
                write!(
                    f,
                    "a {rows}x{columns} register tile in place, vectorised along the {along}"
                )?;
                if let Some(terms) = terms_per_pass {
                    write!(f, ", {terms} terms in each pass")?;
                }
            }
        }
        self.dot.map_or(Ok(()), |dot| write!(f, ", on `{}`", dot.instruction.mnemonic))
    }
}
