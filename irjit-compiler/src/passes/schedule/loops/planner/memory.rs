//! How a vectorised loop meets memory: in how many streams, and whether its stores are aligned and go
//! past the caches.

use super::Planner;
use crate::analysis::dependence::Access;
use crate::analysis::linear::Linear;
use crate::analysis::roots::{is_fresh, root};
use crate::machine::CACHE_LINE;
use crate::passes::schedule::nest::is_innermost;
use crate::passes::schedule::vectorise::{FEWEST_ALIGNED, Stores, VectorLoop};
use crate::prelude::*;

/// A body that costs more than this does not wait for memory.
const MEMORY_BOUND: i64 = 4;

impl Planner<'_, '_> {
    /// In how many parts of its range a loop should work at once, where each iteration costs `work`.
    pub(super) fn streams(&self, vector: &VectorLoop, work: i64) -> i64 {
        let Self { module, counted, accesses, .. } = *self;
        let moving = accesses.list.iter().filter(|it| it.uses(counted.induction_var));
        let updates_pay = || {
            let fewest = vector.iterations_beyond_caches(module);
            work <= MEMORY_BOUND && vector.whole.trips(module).is_none_or(|it| it >= fewest)
        };
        let spreads = is_innermost(module, counted.op)
            && self.chooser.takes(moving.clone().all(is_flat))
            && (vector.can_spread()
                || self.chooser.takes(updates_pay()) && vector.can_spread_updates(module));
        if !spreads {
            return 1;
        }
        self.streams_for(FxHashSet::from_iter(moving.map(|it| (it.memref, &it.indices))).len())
    }

    /// For a main loop with `width` lanes.
    pub(super) fn stores(&self, vector: &VectorLoop, width: i64) -> Stores {
        let module = self.module;
        let Some(store) = vector.alignable_store(module) else { return Stores::Unaligned };
        let trips = vector.whole.trips(module);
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
            None => true,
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
            .then(|| vector.iterations_beyond_caches(module))
    }
}

/// Whether an access goes along a vector, and not along one row of many.
fn is_flat(access: &Access) -> bool {
    matches!(access.subscripts(), [only] if only.terms.len() == 1)
}
