//! Whether a vectorised loop aligns its stores, and whether they go past the caches.

use super::Planner;
use crate::analysis::dependence::Access;
use crate::analysis::linear::Linear;
use crate::analysis::roots::{is_fresh, root};
use crate::machine::CACHE_LINE;
use crate::passes::schedule::vectorise::{FEWEST_ALIGNED, Stores, VectorLoop};

impl Planner<'_, '_> {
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
        let is_flat = matches!(store.subscripts(), [only] if only.terms.len() == 1);
        let bytes = module.ty(store.memref).element().byte_size()? as i64;
        (suits && self.chooser.takes(is_flat && width * bytes >= CACHE_LINE))
            .then(|| vector.iterations_beyond_caches(module))
    }
}
