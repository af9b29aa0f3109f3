//! Picks the kernel for a problem, and its register tile for the CPU.

use super::kernel::{Emit, Simd};
use super::problem::{A, B, Loop, OUT, Problem, volume};
use crate::Target;
use crate::prelude::*;

/// With fewer multiplications than this, plain loops are as good, and need no call.
pub(super) const LEAST_WORK: i64 = 64;
/// The most bytes of `B` that are read again and again where they lie: half of a first-level cache.
pub(super) const RESIDENT_BYTES: i64 = 16 << 10;
/// Independent sums that hide the latency of an addition.
const CHAINS: i64 = 8;

/// The sums that a kernel keeps in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tile {
    pub rows: i64,
    /// In each row.
    pub vectors: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Method {
    /// Blocks of `B` are copied so that they stream from the cache.
    Packed,
    /// Lanes run along the last output loop and rows along this one. Nothing is copied.
    Direct { row_loop: Option<usize> },
    /// Lanes run along this loop of the sum, and are added up at the end.
    Dot { lane_loop: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Plan {
    pub method: Method,
    pub tile: Tile,
    pub simd: Simd,
}

impl Plan {
    /// The best plan, or why there is none.
    pub fn choose(b: &Builder, problem: &Problem, target: &Target) -> Result<Self, &'static str> {
        let simd = Simd::of(b, problem, target);
        let planner = Planner { b, problem, simd, target };
        let Some((lanes, others)) = problem.outs.split_last() else {
            return planner.dot().ok_or("its one sum is strided, short or must keep its order");
        };
        let is_row = |it: &Loop| !it.moves(b, B);
        let rows = volume(b, others.iter().filter(|it| is_row(it)));
        let few = |count: Option<i64>, most| count.is_some_and(|count| count <= most);
        let has_reuse = !lanes.moves(b, A) && !few(rows, 4);
        let wastes_lanes = few(lanes.extent(b), 3) && others.iter().all(is_row);
        if (wastes_lanes || !has_reuse && !lanes.is_dense(b))
            && let Some(plan) = planner.dot()
        {
            return Ok(plan);
        }
        if has_reuse && !planner.is_small(lanes, rows) {
            return Ok(planner.packed(lanes, others));
        }
        let row_loop = others.iter().rposition(is_row).or(others.len().checked_sub(1));
        Ok(planner.direct(lanes, row_loop))
    }

    /// Whether it neither packs nor gathers.
    pub fn reads_in_rows(&self, module: &Module, problem: &Problem) -> bool {
        match self.method {
            Method::Packed => false,
            Method::Direct { .. } => {
                problem.outs.last().is_some_and(|it| it.is_dense(module) && it.is_unit(module, OUT))
            }
            Method::Dot { .. } => true,
        }
    }

    /// What was done, for the user.
    pub fn describe(&self) -> String {
        let Self { tile: Tile { rows, vectors }, simd, .. } = self;
        let columns = vectors * simd.lanes;
        match self.method {
            Method::Packed => format!("blocked and packed, with a {rows}x{columns} register tile"),
            Method::Direct { .. } => format!("a {rows}x{columns} register tile, with no packing"),
            Method::Dot { .. } => format!("{rows} dot products at a time, each in {columns} lanes"),
        }
    }
}

struct Planner<'a> {
    b: &'a Builder<'a>,
    problem: &'a Problem,
    simd: Simd,
    target: &'a Target,
}

impl Planner<'_> {
    /// Whether the sizes are known, and so small that packing would not pay.
    fn is_small(&self, lanes: &Loop, rows: Option<i64>) -> bool {
        let Self { b, problem, .. } = *self;
        let elements = volume(b, problem.sums.iter().chain([lanes])).unwrap_or(i64::MAX);
        let work = elements.saturating_mul(rows.unwrap_or(i64::MAX));
        match lanes.is_dense(b) && problem.product.factors.iter().all(|it| it.is_empty()) {
            true => elements <= RESIDENT_BYTES / b.element_bytes(problem.pointers[B]),
            false => work <= 12 * 12 * 12,
        }
    }

    /// The largest tile that leaves registers for a row of `B`, an element of `A` and a product.
    fn outer_product_tile(&self, columns: Option<i64>) -> Tile {
        let (rows, most) = match (self.target.vector_registers(), self.target.vector_bytes()) {
            (32, 16) => (6, 4),
            (32, _) => (8, 2),
            _ => (6, 2),
        };
        match self.vectors_for(columns, most) {
            1 => Tile { rows: CHAINS, vectors: 1 },
            vectors => Tile { rows, vectors },
        }
    }

    fn vectors_for(&self, columns: Option<i64>, most: i64) -> i64 {
        columns.map_or(most, |it| ((it - 1) / self.simd.lanes + 1).clamp(1, most))
    }

    fn packed(&self, lanes: &Loop, others: &[Loop]) -> Plan {
        let is_wide = others.last().is_some_and(|it| it.continues_next && !it.moves(self.b, A));
        let tile = self.outer_product_tile(lanes.extent(self.b).filter(|_| !is_wide));
        Plan { method: Method::Packed, tile, simd: self.simd }
    }

    fn direct(&self, lanes: &Loop, row_loop: Option<usize>) -> Plan {
        let Self { b, problem, .. } = *self;
        let columns = lanes.extent(b);
        let row = row_loop.map(|at| &problem.outs[at]);
        let height = row.map_or(Some(1), |it| it.extent(b));
        let shares_loads = row.is_some_and(|it| !it.moves(b, B)) && !lanes.moves(b, A);
        let mut tile = self.outer_product_tile(columns);
        if !shares_loads {
            tile.rows = if lanes.is_dense(b) { CHAINS / tile.vectors } else { 1 };
        }
        if let Some(height) = height {
            // Tiles of nearly equal height leave no thin one at the end.
            tile.rows = (height - 1) / ((height - 1) / tile.rows + 1) + 1;
        }
        // Each lane that is gathered is a stream of its own through the cache.
        let most = CHAINS / if lanes.is_dense(b) { tile.rows } else { self.simd.lanes };
        if most > tile.vectors || !lanes.is_dense(b) {
            tile.vectors = self.vectors_for(columns, most.max(1));
        }
        Plan { method: Method::Direct { row_loop }, tile, simd: self.simd }
    }

    fn dot(&self) -> Option<Plan> {
        let Self { b, problem, simd, .. } = *self;
        let is_long = |it: &Loop| it.extent(b).is_none_or(|it| it >= 2 * simd.lanes * simd.group());
        let suits = |it: &Loop| it.is_unit(b, A) && it.is_unit(b, B) && is_long(it);
        let lane_loop = problem.sums.iter().rposition(suits)?;
        let rows = problem.outs.last().map_or(1, |it| it.extent(b).unwrap_or(i64::MAX).min(CHAINS));
        let tile = Tile { rows, vectors: CHAINS / rows };
        problem.product.may_reorder.then_some(Plan {
            method: Method::Dot { lane_loop },
            tile,
            simd,
        })
    }
}
