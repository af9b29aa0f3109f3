//! A main loop whose stores do not straddle cache lines, and can therefore be nontemporal.
//!
//! Its second vector steps back to where the stores are aligned, so a few iterations run twice.

use super::exits::Exits;
use super::{VectorLoop, Widener};
use crate::analysis::dependence::Access;
use crate::build::Lanes;
use crate::machine::CACHE_LINE;
use crate::passes::schedule::nest::{Stride, address_at, has_fast_math};
use crate::prelude::*;

/// A range with fewer of the main loop's vectors gains less than the longer remainder costs.
pub(crate) const FEWEST_ALIGNED: i64 = 4;

/// How the main loop's stores meet the caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stores {
    Unaligned,
    Aligned,
    /// Aligned, and nontemporal if the loop has at least so many iterations.
    Nontemporal(i64),
}

impl<'a> VectorLoop<'a> {
    /// The store that the main loop could be aligned for: the first with the widest elements.
    pub fn alignable_store(&self, module: &Module) -> Option<&'a Access> {
        let Self { counted, accesses, .. } = *self;
        let bytes = |it: &Access| module.ty(it.memref).element().byte_size();
        let moving = accesses.list.iter().filter(|it| self.stride(module, it) != Stride::Zero);
        let widest = moving.map(bytes).max()?;
        let is_known = |it: Value| it == counted.induction_var || counted.is_invariant(module, it);
        let store = accesses.list.iter().find(|it| {
            let mut terms = it.subscripts().iter().flat_map(|it| &it.terms);
            it.writes
                && bytes(it) == widest
                && module[it.op].parent == Some(counted.body)
                && self.stride(module, it) == Stride::Unit
                && is_known(it.memref)
                && terms.all(|term| is_known(term.0))
        });
        // With fast-math flags, the results could depend on the addresses.
        store.filter(|_| self.can_repeat(module) && !has_fast_math(module, counted.op))
    }

    /// Appends the main loop, unless its stores are not to be aligned. Gives the first iteration
    /// that is left.
    pub(super) fn aligned(&self, b: &mut Builder, width: i64, stores: Stores) -> Option<Value> {
        let store = (stores != Stores::Unaligned).then(|| self.alignable_store(b))??;
        let (lower, length) = (self.counted.lower, self.counted.length_from(b, self.counted.lower));
        let runs = b.cmp_imm(IntPredicate::Uge, length, width);
        let run = |b: &mut Builder| smallvec![self.aligned_for(b, store, width, stores)];
        Some(b.if_else(runs, run, |_| smallvec![lower])[0])
    }

    fn aligned_for(&self, b: &mut Builder, store: &Access, width: i64, stores: Stores) -> Value {
        let (counted, bytes) = (self.counted, b.element_bytes(store.memref));
        let at_start = ValueMap::from_iter([(counted.induction_var, counted.lower)]);
        let address = address_at(b, store, &at_start);
        let excess = b.binary_imm(Arith::AndI, address, (width * bytes).min(CACHE_LINE) - 1);
        let back = b.binary_imm(Arith::ShRUI, excess, bytes.ilog2().into());
        let (earlier, length) = (b.sub(counted.lower, back), counted.length_from(b, counted.lower));
        let may_step_back = [
            b.cmp_imm(IntPredicate::Uge, length, FEWEST_ALIGNED * width),
            b.cmp(IntPredicate::Sle, earlier, counted.lower),
        ];
        let steps_back = b.all(&may_step_back);
        let start = b.select(steps_back, earlier, counted.lower);
        let range = counted.whole_groups(b, start, width);

        let bypasses = match stores {
            Stores::Nontemporal(fewest) => {
                let whole = self.whole.length_from(b, self.whole.lower);
                // A caller in C may pass elements that are not aligned themselves.
                let odd = b.binary_imm(Arith::AndI, address, bytes - 1);
                let is_large = b.cmp_imm(IntPredicate::Uge, whole, fewest);
                let conditions = [steps_back, is_large, b.cmp_imm(IntPredicate::Eq, odd, 0)];
                Some(b.all(&conditions))
            }
            _ => None,
        };
        let bypasses_from = bypasses.map(|it| {
            let never = b.index(i64::MAX);
            b.select(it, counted.lower, never)
        });
        let before = b[b.block].ops.len();
        b.each(range, |b, index| {
            let (first, mut widener) =
                (b.max(index, counted.lower), Widener::in_loop(self, Lanes::all(width)));
            widener.nontemporal =
                bypasses_from.map(|from| (store.op, b.cmp(IntPredicate::Sge, index, from)));
            self.run(b, widener, &mut Exits::default(), first, &[]);
        });
        self.allow_pipelining(b, before, width);
        if let Some(bypasses) = bypasses {
            b.if_then(bypasses, |b| _ = b.build(NewOp::new(Irjit::StoreFence)));
        }
        range[1]
    }
}
