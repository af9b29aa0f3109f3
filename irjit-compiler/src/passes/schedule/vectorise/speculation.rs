//! Speculation: an access under a divergent conditional is made in all lanes, with no mask.
//!
//! Masks are slow without AVX-512, and for bytes or on NEON they mean a branch for each lane. A load
//! is harmless wherever it is in bounds, and a store writes back what the idle lanes held. So the
//! vector loop keeps to the [range](super::range) in which these accesses are in bounds.

use super::VectorLoop;
use crate::analysis::dependence::Access;
use crate::analysis::linear::Linear;
use crate::analysis::loops::is_innermost;
use crate::analysis::roots::{argument_has, has_true_sizes, is_fresh, root};
use crate::passes::schedule::nest::Stride;
use crate::prelude::*;

impl<'a> VectorLoop<'a> {
    /// Whether a branch that differs among the lanes decides if `access` runs.
    pub fn is_conditional(&self, module: &Module, access: &Access) -> bool {
        let mut around = module.ancestors(access.op).take_while(|&it| it != self.counted.op);
        around.any(|it| scf::If::cast(module, it).is_some_and(|it| self.varies(it.condition)))
    }

    pub fn is_speculated(&self, access: &Access) -> bool {
        self.speculated.iter().any(|it| it.op == access.op)
    }

    /// The accesses that need no mask, and cannot have a fast one.
    pub(super) fn worth_speculating(&self, module: &Module) -> Vec<&'a Access> {
        let counted = self.counted;
        if counted.constant_step(module) != Some(1) || !is_innermost(module, counted.op) {
            return Vec::new();
        }
        let is_plain = |&(value, factor): &(Value, i64)| {
            (value, factor) == (counted.induction_var, 1) || counted.is_invariant(module, value)
        };
        let is_speculable = |access: &&Access| {
            memref::Access::cast(module, access.op).is_some()
                && self.is_conditional(module, access)
                && !(self.machine.has_mask_registers && self.stride(module, access) == Stride::Unit)
                && counted.is_invariant(module, access.memref)
                && has_true_sizes(module, access.memref)
                && access.indices.is_some()
                && access.subscripts().iter().flat_map(|it| &it.terms).all(is_plain)
                && (!access.writes || self.can_write_back(module, access))
        };
        self.accesses.list.iter().filter(is_speculable).collect()
    }

    /// Whether nobody can tell if idle lanes store what they have just loaded. The memory must be
    /// writable, and threads must have been given their iterations by the dependence analysis, which
    /// takes every access as made.
    fn can_write_back(&self, module: &Module, store: &Access) -> bool {
        let origin = root(module, store.memref);
        self.stride(module, store) == Stride::Unit
            && (is_fresh(module, origin) || argument_has(module, origin, Fact::NoAlias))
            && store.subscripts().iter().all(|it| self.is_exact(module, it))
            && !module.ancestors(store.op).any(|it| module[it].facts.has(Fact::Independent))
    }

    /// Whether `subscript` is as the dependence analysis has it in idle lanes too. That takes a sum whose
    /// check is gone not to wrap, but the proof may rest on the very condition that they fail.
    fn is_exact(&self, module: &Module, subscript: &Linear) -> bool {
        let is_plain = match subscript.terms[..] {
            [] => true,
            [(value, 1)] => module.defined_by(value, Arith::MulI).is_none(),
            _ => false,
        };
        let always_runs = |it: &&Access| module[it.op].parent == Some(self.counted.body);
        is_plain
            || self
                .accesses
                .list
                .iter()
                .filter(always_runs)
                .any(|it| it.subscripts().contains(subscript))
    }
}
