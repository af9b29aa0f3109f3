//! Where the lanes of a vectorised loop's accesses lie in memory.

use super::VectorLoop;
use crate::analysis::dependence::Access;
use crate::build::LONGEST_SHORT_STRIDE;
use crate::passes::schedule::nest::Stride;
use crate::prelude::*;

impl<'a> VectorLoop<'a> {
    pub fn stride(&self, module: &Module, access: &Access) -> Stride {
        self.counted.stride(module, access, |value| self.varies(value))
    }

    /// The stride of a load whose lanes lie so close that a wide load and a shuffle fetch them.
    pub fn short_stride(&self, module: &Module, access: &Access) -> Option<i64> {
        let stride = self.counted.constant_stride(module, access, |value| self.varies(value));
        stride.filter(|it| !access.writes && (2..=LONGEST_SHORT_STRIDE).contains(it))
    }

    /// Whether an index of an access comes from data.
    pub fn is_indirect(&self, access: &Access) -> bool {
        let mut terms = access.subscripts().iter().flat_map(|it| &it.terms);
        terms.any(|it| it.0 != self.counted.induction_var && self.varies(it.0))
    }

    /// For a load with a short stride, if the loads beside it read all that lies between its lanes:
    /// the first of them in memory, and how many elements after that it reads.
    pub fn interleaved(&self, module: &Module, access: &Access) -> Option<(&'a Access, i64)> {
        let stride = self.short_stride(module, access).filter(|_| !self.accesses.can_fail)?;
        let strides = module.ty(access.memref).strided()?.strides;
        let offset = |other: &Access| {
            let pairs = other.indices.as_ref()?.iter().zip(access.subscripts()).zip(&strides);
            let mut distances = pairs.map(|((theirs, ours), stride)| {
                match theirs.clone().plus(-1, ours).as_constant()? {
                    0 => Some(0),
                    distance => distance.checked_mul(stride.known()?),
                }
            });
            distances.try_fold(0i64, |sum, it| sum.checked_add(it?))
        };
        let place = |it: &Access| (it.memref, it.writes, module[it.op].parent);
        let at = |wanted| {
            self.accesses
                .list
                .iter()
                .find(|it| place(it) == place(access) && offset(it) == Some(wanted))
        };
        let phase = (0..stride).find(|phase| (0..stride).all(|it| at(it - phase).is_some()))?;
        Some((at(-phase)?, phase))
    }

    pub fn is_at_cursor(&self, access: &Access) -> bool {
        self.cursors.contains_key(&access.op)
    }
}
