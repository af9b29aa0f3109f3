//! How a vectorised loop meets memory: in how many streams, and whether its stores are aligned and go
//! past the caches.

use super::Planner;
use crate::analysis::dependence::Access;
use crate::analysis::linear::Linear;
use crate::analysis::loops::{is_innermost, is_loop};
use crate::analysis::roots::{is_fresh, root};
use crate::machine::CACHE_LINE;
use crate::passes::schedule::nest::Stride;
use crate::passes::schedule::vectorise::{FEWEST_ALIGNED, Stores, VectorLoop};
use crate::prelude::*;

/// A body that costs more than this does not wait for memory.
const MEMORY_BOUND: i64 = 4;

impl Planner<'_, '_> {
    /// In how many parts of its range a loop should read at once.
    pub(super) fn streams(&self, vector: &VectorLoop) -> i64 {
        let Self { module, counted, accesses, .. } = *self;
        let moving = accesses.list.iter().filter(|it| it.uses(counted.induction_var));
        let spreads = vector.can_spread()
            && is_innermost(module, counted.op)
            && self.chooser.takes(moving.clone().all(is_flat));
        if spreads { self.streams_for(moving.count()) } else { 1 }
    }

    /// Whether the loop does little but load elements and store them again.
    pub(super) fn is_light_update(&self, vector: &VectorLoop, work: i64) -> bool {
        work <= MEMORY_BOUND
            && is_innermost(self.module, self.counted.op)
            && vector.updates_in_place(self.module)
    }

    /// Whether the loop around this one has it update the same row each time.
    pub(super) fn revisits_its_row(&self, vector: &VectorLoop) -> bool {
        let Self { module, counted, accesses, .. } = *self;
        let Some(around) = module.ancestors(counted.op).skip(1).find(|&it| is_loop(&module[it]))
        else {
            return false;
        };
        let stays = |it: Value| it == counted.induction_var || !module.is_defined_in(it, around);
        let is_same_row = |store: &Access| {
            stays(store.memref)
                && store.subscripts().iter().flat_map(|it| &it.terms).all(|it| stays(it.0))
        };
        vector.updates_in_place(module)
            && accesses.list.iter().filter(|it| it.writes).any(is_same_row)
    }

    /// For a main loop with `width` lanes, each of which costs `work`.
    pub(super) fn stores(&self, vector: &VectorLoop, width: i64, work: i64) -> Stores {
        let module = self.module;
        let trips = vector.whole.trips(module);
        if vector.updates_in_place(module) {
            let fewest = self.machine.l3_share() / self.bytes_per_iteration(vector);
            let may_be_large = self.accesses.list.iter().filter(|it| it.writes).all(is_flat)
                && trips.is_none_or(|it| it >= fewest);
            if !self.chooser.takes(self.is_light_update(vector, work))
                || !vector.can_reorder_updates(module)
            {
                return Stores::Unaligned;
            }
            return Stores::Updates(self.chooser.takes(may_be_large).then_some(fewest));
        }
        let Some(store) = vector.alignable_store(module).filter(|_| !self.shows_nan_bits) else {
            return Stores::Unaligned;
        };
        let fewest = self.fewest_nontemporal(vector, store, width);
        if let Some(fewest) = fewest.filter(|&it| trips.is_none_or(|trips| trips >= it)) {
            return Stores::Nontemporal(fewest);
        }
        // An allocation is aligned, and a constant range leaves no remainder that it need not.
        let begins_row = Linear::of(module, vector.whole.lower) == Linear::default()
            && store.subscripts().last().is_some_and(|it| it.constant == 0);
        let pays = match trips {
            Some(_) if begins_row && is_fresh(module, root(module, store.memref)) => false,
            Some(trips) => trips >= 2 * FEWEST_ALIGNED * width,
            // An array of more dimensions mostly has short rows, which would only pay for the test.
            None => store.subscripts().len() <= 2,
        };
        if self.chooser.takes(pays) { Stores::Aligned } else { Stores::Unaligned }
    }

    /// From how many iterations on the loop has pushed its first stores out of all caches by its end.
    ///
    /// Rows are left out. Their ends take plain stores, and one of those among nontemporal ones
    /// costs as much as storing tens of kilobytes.
    fn fewest_nontemporal(&self, vector: &VectorLoop, store: &Access, width: i64) -> Option<i64> {
        let Self { module, accesses, .. } = *self;
        let suits = self.has_nontemporal_stores
            && !accesses.can_fail
            && accesses.list.iter().filter(|it| it.writes).count() == 1;
        let bytes = module.ty(store.memref).element().byte_size()? as i64;
        (suits && self.chooser.takes(is_flat(store) && width * bytes >= CACHE_LINE))
            .then(|| self.machine.l3_share() / self.bytes_per_iteration(vector))
    }

    fn bytes_per_iteration(&self, vector: &VectorLoop) -> i64 {
        let module = self.module;
        let moving =
            self.accesses.list.iter().filter(|it| vector.stride(module, it) == Stride::Unit);
        let arrays: FxHashSet<_> = moving.map(|it| root(module, it.memref)).collect();
        arrays
            .into_iter()
            .map(|it| module.ty(it).element().byte_size().unwrap_or(1) as i64)
            .sum::<i64>()
            .max(1)
    }
}

/// Whether an access goes along a vector, and not along one row of many.
fn is_flat(access: &Access) -> bool {
    matches!(access.subscripts(), [only] if only.terms.len() == 1)
}

/// Whether a NaN's sign or payload could become part of a number. Which of two NaNs an op passes on
/// may differ among a vector's registers, and so with the address of an aligned store.
pub(crate) fn shows_nan_bits(module: &Module) -> bool {
    module.walk(module.root).map(|op| &module[op]).any(|op| {
        let is_float = |it: &Value| module.ty(*it).element().is_float();
        match op.kind {
            OpKind::Math(Math::CopySign) => true,
            OpKind::Arith(Arith::Bitcast) | OpKind::Vector(Vector::BitCast) => {
                op.operands.iter().any(is_float)
            }
            OpKind::Irjit(Irjit::View) => {
                is_float(&op.result()) != is_float(&irjit::View::of(module, op).source)
            }
            _ => false,
        }
    })
}
