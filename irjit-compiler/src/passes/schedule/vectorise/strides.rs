//! Where the lanes of a vectorised loop's accesses lie in memory.

use super::VectorLoop;
use crate::analysis::dependence::Access;
use crate::build::LONGEST_SHORT_STRIDE;
use crate::passes::schedule::nest::Stride;
use crate::prelude::*;

impl VectorLoop<'_> {
    pub fn stride(&self, module: &Module, access: &Access) -> Stride {
        self.counted.stride(module, access, |value| self.varies(value))
    }

    /// The stride of an access whose lanes lie so close that a wide one and a shuffle can do for it.
    pub fn short_stride(&self, module: &Module, access: &Access) -> Option<i64> {
        let stride = self.counted.constant_stride(module, access, |value| self.varies(value));
        stride.filter(|it| (2..=LONGEST_SHORT_STRIDE).contains(it))
    }

    /// Whether the lanes of an access lie side by side, but from the last to the first.
    pub fn is_reversed(&self, module: &Module, access: &Access) -> bool {
        self.counted.constant_stride(module, access, |value| self.varies(value)) == Some(-1)
    }

    /// Whether an index of an access comes from data.
    pub fn is_indirect(&self, access: &Access) -> bool {
        let mut terms = access.subscripts().iter().flat_map(|it| &it.terms);
        terms.any(|it| it.0 != self.counted.induction_var && self.varies(it.0))
    }

    /// Whether an index from data serves another load too, as when neighbours are interpolated. Where
    /// gathers are slow, it is then better taken from its lane once.
    pub(super) fn shares_indices(&self, load: &Access) -> bool {
        let from_data = |access: &'_ Access| -> Values {
            let terms = access.subscripts().iter().flat_map(|it| &it.terms).map(|it| it.0);
            terms.filter(|&it| self.varies(it)).collect()
        };
        let mut others = self.accesses.list.iter().filter(|it| it.op != load.op && !it.writes);
        !self.machine.has_mask_registers && others.any(|it| from_data(it) == from_data(load))
    }

    pub fn is_at_cursor(&self, access: &Access) -> bool {
        self.cursors.contains_key(&access.op)
    }
}
