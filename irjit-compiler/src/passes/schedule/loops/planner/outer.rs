//! Plans for a loop with others inside it: to be vectorised in their place, or jammed into them.

use super::{MOST_VECTORISED, Plan, Planner};
use crate::analysis::dependence::{Access, Accesses, Loop, MOST_ACCESSES};
use crate::analysis::loops::{inner_loops, is_innermost};
use crate::machine::Machine;
use crate::passes::schedule::loops::jam::Jam;
use crate::passes::schedule::loops::shared_loads;
use crate::passes::schedule::loops::unroll::is_window;
use crate::passes::schedule::nest::{Stride, open_loop, varying_values};
use crate::passes::schedule::vectorise::{Search, VectorLoop, columns_together};
use crate::prelude::*;

/// The most ops in a loop that is jammed, and in a transposition.
const MOST_JAMMED: usize = 128;
const MOST_TRANSPOSED: usize = 64;
/// How many rows of a stencil may be computed together, the best first.
const STENCIL_ROWS: [usize; 2] = [4, 2];

impl<'a> Planner<'_, 'a> {
    /// An outer loop steps in where those inside it do badly by themselves.
    pub(super) fn outer(&self) -> Option<Plan<'a>> {
        let Self { module, counted, .. } = *self;
        let leaves: Vec<_> =
            inner_loops(module, counted.op).filter(|&it| is_innermost(module, it)).collect();
        let is_parent = leaves.len() == inner_loops(module, counted.op).count();
        let kinds: Vec<_> =
            leaves.iter().map(|&leaf| Leaf::of(module, self.machine, leaf)).collect();
        let varying = varying_values(module, counted, |_| false);
        let stride = |it| (it, counted.stride(module, it, |value| varying.contains(&value)));
        let is_deep = |it: &&Access| module.ancestors(it.op).any(|op| leaves.contains(&op));
        let deep: Vec<_> = self.accesses.list.iter().filter(is_deep).map(stride).collect();

        let walks_rows = deep.iter().any(|it| it.1 == Stride::Unit)
            && deep.iter().all(|it| it.1 != Stride::Other)
            && kinds.iter().any(|&it| !matches!(it, Leaf::Streams | Leaf::Reduces));
        if self.chooser.takes(walks_rows || is_parent && kinds.iter().all(|&it| it == Leaf::Serial))
            && let Ok(plan) = self.vector_loop().and_then(|vector| self.vectorise(vector))
        {
            return Some(plan);
        }
        // Beside a stencil's interior there may be borders, which have their final form.
        let open = inner_loops(module, counted.op).filter(|&it| open_loop(module, it).is_some());
        if let [row] = Vec::from_iter(open)[..]
            && leaves.iter().zip(&kinds).any(|it| it == (&row, &Leaf::Streams))
            && let Some(plan) = self.stencil(row, &deep)
        {
            return Some(plan);
        }
        is_parent.then(|| self.jam(&kinds, &deep))?
    }

    /// `deep` has the accesses in the `leaves`, each with its stride in this loop.
    fn jam(&self, leaves: &[Leaf], deep: &[(&Access, Stride)]) -> Option<Plan<'a>> {
        let jam = |copies: i64, most_ops| {
            let fits = copies <= self.widest && self.has_at_most(most_ops);
            fits.then(|| Jam::of(self.module, self.counted, self.accesses))?
        };
        if leaves == [Leaf::ReadsColumns] {
            let columns = deep.iter().filter(|(it, stride)| !it.writes && *stride == Stride::Unit);
            let sides =
                columns.map(|(it, _)| columns_together(self.module.ty(it.memref).element()));
            let side = sides.max()?.min(1 << self.widest.checked_ilog2()?).max(4);
            return Some(Plan::Transpose(jam(side, MOST_TRANSPOSED)?, side));
        }
        if leaves == [Leaf::Reduces]
            && let Some(copies) = self.row_streams(deep)
        {
            return Some(Plan::Jam(
                jam(copies, MOST_JAMMED)?.spread(self.module, self.accesses)?,
                copies,
            ));
        }
        let updates_one_row = deep.iter().any(|(it, stride)| it.writes && *stride == Stride::Zero);
        let copies = if deep.len() <= 2 && self.widest >= 8 { 8 } else { 4 };
        let copies = self.chooser.pick(copies, &[2, 3]);
        let helps = self.chooser.takes(leaves.contains(&Leaf::Serial) || updates_one_row);
        // A row that is updated must stay small enough to be vectorised.
        let most_ops = if updates_one_row { MOST_VECTORISED / 4 } else { MOST_JAMMED };
        Some(Plan::Jam(helps.then(|| jam(copies, most_ops))??, copies))
    }

    /// Computes several rows of a stencil at once, if that saves a good part of the loads in `row`.
    fn stencil(&self, row: Op, deep: &[(&Access, Stride)]) -> Option<Plan<'a>> {
        let Self { module, counted, accesses, .. } = *self;
        let own = || deep.iter().filter(|it| module.ancestors(it.0.op).any(|op| op == row));
        let moving = Vec::from_iter(own().filter(|it| it.1 != Stride::Zero).map(|it| it.0));
        let rows = Loop { lower: self.whole.lower, upper: self.whole.upper, ..counted };
        let repeated = shared_loads::repeated(module, rows, accesses, &moving);
        if repeated == 0 || !self.chooser.takes(2 * repeated >= moving.len()) {
            return None;
        }
        // The row must stay small enough to be vectorised.
        let fits = |&copies: &usize| {
            own().count() * copies <= MOST_ACCESSES
                && module.walk(row).count() * copies <= MOST_VECTORISED + repeated * (copies - 1)
        };
        let copies = self.chooser.pick(STENCIL_ROWS.into_iter().find(fits)? as i64, &[2, 3]);
        let jam = Jam::of(module, counted, accesses).filter(|_| copies <= self.widest)?;
        Some(Plan::Jam(jam, copies))
    }

    /// How many rows to reduce at once, if they may have to come from beyond the core's own caches.
    fn row_streams(&self, deep: &[(&Access, Stride)]) -> Option<i64> {
        let rows: Vec<_> = deep.iter().filter(|it| it.1 == Stride::Other).map(|it| it.0).collect();
        let is_small = |it: &&Access| {
            let count = self.module.ty(it.memref).element_count();
            let bytes = count.zip(self.module.ty(it.memref).element().byte_size());
            bytes.is_some_and(|(count, each)| {
                count.saturating_mul(each as i64) <= self.machine.caches.l2
            })
        };
        let copies = self.streams_for(rows.len());
        (copies > 1 && self.chooser.takes(!rows.iter().all(is_small))).then_some(copies)
    }
}

/// How well an innermost loop does by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaf {
    /// It vectorises, along rows.
    Streams,
    /// The same, and it only reads, for reductions.
    Reduces,
    /// It vectorises and writes along rows, but reads across them.
    ReadsColumns,
    /// It vectorises, but only with gathers and scatters.
    Scatters,
    /// Each iteration waits for the one before.
    Serial,
}

impl Leaf {
    fn of(module: &Module, machine: &Machine, op: Op) -> Self {
        let classify = || {
            let counted = Loop::of(module, op)?;
            let accesses = Accesses::of(module, counted)?;
            let vector = VectorLoop::of(module, machine, counted, &accesses).ok()?;
            let far: Vec<_> = accesses
                .list
                .iter()
                .filter(|it| vector.stride(module, it) == Stride::Other && !vector.is_at_cursor(it))
                .filter(|it| !vector.is_periodic(module, it) && !vector.is_reversed(module, it))
                .collect();
            Some(match far.first() {
                None if is_window(module, counted) && counted.trips(module).is_none() => {
                    Self::Serial
                }
                None if vector.only_reduces() && vector.can_spread() => Self::Reduces,
                None => Self::Streams,
                _ if !counted.inits(module).is_empty() => Self::Serial,
                _ if far.iter().all(|it| !it.writes) => Self::ReadsColumns,
                _ => Self::Scatters,
            })
        };
        classify().unwrap_or_else(|| {
            if Search::of(module, op).is_ok() { Self::Streams } else { Self::Serial }
        })
    }
}
