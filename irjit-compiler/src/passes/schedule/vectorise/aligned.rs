//! A main loop whose stores do not straddle cache lines, and can therefore be nontemporal.
//!
//! Its second vector steps back to where the stores are aligned, so a few iterations run twice.

use super::exits::Exits;
use super::{VectorLoop, Widener};
use crate::analysis::dependence::{Access, Loop};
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
    /// Unaligned, and each right after its load. They go in two streams if the loop has at least so
    /// many iterations.
    Updates(Option<i64>),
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

    /// Moves the ends of a thread's part back to where its stores are aligned, except those of the
    /// whole loop. Each iteration then runs in the same register for any number of threads, which may
    /// decide which of two NaNs it passes on.
    pub(super) fn align_part(&mut self, b: &mut Builder, width: i64, stores: Stores) {
        let Self { counted, whole, .. } = *self;
        let Some(store) = self.aligned_store(b, stores).filter(|_| whole.op != counted.op) else {
            return;
        };
        let (_, back) = excess(b, counted, store, width);
        let [lower, upper] =
            [(counted.lower, whole.lower), (counted.upper, whole.upper)].map(|(own, outer)| {
                let (is_outer, moved) = (b.cmp(IntPredicate::Eq, own, outer), b.sub(own, back));
                b.select(is_outer, own, moved)
            });
        counted.set_bounds(b, [lower, upper]);
        self.counted = Loop { lower, upper, ..counted };
    }

    fn aligned_store(&self, module: &Module, stores: Stores) -> Option<&'a Access> {
        matches!(stores, Stores::Aligned | Stores::Nontemporal(_))
            .then(|| self.alignable_store(module))?
    }

    /// Appends the main loop, unless its stores are not to be aligned. Gives the first iteration
    /// that is left.
    pub(super) fn aligned(&self, b: &mut Builder, width: i64, stores: Stores) -> Option<Value> {
        let store = self.aligned_store(b, stores)?;
        let (counted, never) = (self.counted, b.index(i64::MAX));
        let length = counted.length_from(b, counted.lower);
        let is_long = b.cmp_imm(IntPredicate::Uge, length, FEWEST_ALIGNED * width);
        let with_end = |b: &mut Builder, [start, bypasses_from]: [Value; 2]| {
            smallvec![start, bypasses_from, counted.whole_groups(b, start, width)[1]]
        };
        let long = |b: &mut Builder| {
            let starts = self.starts(b, store, width, stores);
            with_end(b, starts)
        };
        let starts = b.if_else(is_long, long, |b| with_end(b, [counted.lower, never]));
        let range = [starts[0], starts[2], b.index(width)];
        let bypasses_from = matches!(stores, Stores::Nontemporal(_)).then_some(starts[1]);
        let before = b[b.block].ops.len();
        b.each(range, |b, index| {
            let (first, mut widener) =
                (b.max(index, counted.lower), Widener::in_loop(self, Lanes::all(width)));
            widener.nontemporal =
                bypasses_from.map(|from| (store.op, b.cmp(IntPredicate::Sge, index, from)));
            self.run(b, widener, &mut Exits::default(), first, &[]);
        });
        self.allow_pipelining(b, before, width);
        if let Some(from) = bypasses_from {
            let has_bypassed = b.cmp(IntPredicate::Ne, from, never);
            b.if_then(has_bypassed, |b| _ = b.build(NewOp::new(Irjit::StoreFence)));
        }
        Some(range[1])
    }

    /// Where the main loop begins to count, and from where on its stores are nontemporal, if at all.
    fn starts(&self, b: &mut Builder, store: &Access, width: i64, stores: Stores) -> [Value; 2] {
        let (lower, never) = (self.counted.lower, b.index(i64::MAX));
        let (address, back) = excess(b, self.counted, store, width);
        let earlier = b.sub(lower, back);
        let steps_back = b.cmp(IntPredicate::Sle, earlier, lower);
        let start = b.select(steps_back, earlier, lower);
        let Stores::Nontemporal(fewest) = stores else { return [start, never] };
        let whole = self.whole.length_from(b, self.whole.lower);
        let is_large = b.cmp_imm(IntPredicate::Uge, whole, fewest);
        // A caller in C may pass elements that are not aligned themselves.
        let odd = b.binary_imm(Arith::AndI, address, b.element_bytes(store.memref) - 1);
        let conditions = [steps_back, is_large, b.cmp_imm(IntPredicate::Eq, odd, 0)];
        let bypasses = b.all(&conditions);
        [start, b.select(bypasses, lower, never)]
    }
}

/// The address of a loop's first store, and how many elements before it a vector of `width` would be
/// aligned.
fn excess(b: &mut Builder, counted: Loop, store: &Access, width: i64) -> (Value, Value) {
    let at_start = ValueMap::from_iter([(counted.induction_var, counted.lower)]);
    let (address, bytes) = (address_at(b, store, &at_start), b.element_bytes(store.memref));
    let excess = b.binary_imm(Arith::AndI, address, (width * bytes).min(CACHE_LINE) - 1);
    (address, b.binary_imm(Arith::ShRUI, excess, bytes.ilog2().into()))
}
