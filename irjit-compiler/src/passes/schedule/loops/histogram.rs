//! Privatises the bins of a histogram. Neighbouring data often falls in one bin, and each update then
//! waits for the one before. So iterations take turns among copies of the bins, which are summed last.

use super::work::iteration_cost;
use crate::analysis::dependence::memory::may_overlap;
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::interval;
use crate::analysis::loops::is_innermost;
use crate::analysis::uses::Uses;
use crate::passes::schedule::nest::open_loop;
use crate::passes::schedule::reduction::Combiner;
use crate::passes::schedule::vectorise::fits_a_lane;
use crate::prelude::*;

const COPIES: i64 = 8;
/// The most ops in a nest. With more, the other work hides the wait.
const MOST_OPS: usize = 32;
/// How much work the nest must do for each private bin, to repay clearing and summing it.
const WORK_PER_BIN: i64 = 64;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut versions = FxHashSet::default();
    rewrite(module, module.root, |b, op| {
        let nest = open_loop(b, op).filter(|_| b.walk(op).nth(MOST_OPS).is_none())?;
        if b.ancestors(op).any(|it| versions.contains(&it)) {
            return None;
        }
        let histogram = Histogram::of(b, nest)?;
        let (copies, bytes) =
            (context.chooser.pick(COPIES, &[2, 3]), b.element_bytes(histogram.bins.memref));
        if !context.chooser.takes(copies * histogram.count * bytes <= context.machine.l1_share()) {
            return None;
        }
        context
            .remark(b.span, format!("where it is long, it counts in {copies} copies of its bins"));
        let (length, cost) = (nest.length_from(b, nest.lower), iteration_cost(b, nest));
        let least = context.chooser.pick(WORK_PER_BIN * copies * histogram.count, &[1, 16]);
        let fewest = b.times_within(least, cost);
        let is_long = b.cmp(IntPredicate::Uge, length, fewest);
        versions.insert(op);
        b.either(is_long, |b| histogram.build(b, copies), |b| b.append(op));
        Some(Values::new())
    });
}

/// A nest that combines an integer into the bin that its data names, and does nothing else with those.
struct Histogram {
    nest: Loop,
    /// The innermost loop, which has the update.
    inner: Loop,
    /// The store to a bin.
    bins: Access,
    /// No index of a bin reaches this.
    count: i64,
    combiner: Combiner,
}

impl Histogram {
    /// Beyond this, copies of the bins would be large for the stack.
    const MOST_BINS: i128 = 1024;

    fn of(module: &Module, nest: Loop) -> Option<Self> {
        let mut stores = module.walk(nest.op).filter(|&op| module[op].is(MemRef::Store));
        let store = stores.next().filter(|_| stores.next().is_none())?;
        let memref::Store { value, memref, indices } = memref::Store::of(module, store);
        let [least, most] = interval::of(module, *indices.last()?)?;
        if least < 0 || most >= Self::MOST_BINS || !module[nest.op].results.is_empty() {
            return None;
        }
        let accesses = Accesses::of(module, nest).filter(|it| !it.can_fail)?;
        let mut touching = accesses.list.iter().filter(|it| may_overlap(module, it.memref, memref));
        let (Some(load), Some(bins), None) = (touching.next(), touching.next(), touching.next())
        else {
            return None;
        };
        let old = module[load.op].is(MemRef::Load).then(|| module[load.op].result())?;
        let (step, uses) = (module.defining_op(value)?, Uses::within(module, nest.op));
        let (combiner, _) = Combiner::of_step(module, step, old)?;
        let (inner, (bin, leading)) = (*bins.loops.last()?, bins.subscripts().split_last()?);
        let is_data = |it: Value| !inner.is_invariant(module, it) && it != inner.induction_var;
        let suits = bins.op == store
            && (load.memref, &load.indices) == (memref, &bins.indices)
            && module[load.op].parent == module[store].parent
            && uses.of(old) == [step]
            && uses.of(value) == [store]
            && module.ty(value).is_int_or_index()
            && module.ty(value).width() > Some(1)
            && fits_a_lane(module.ty(value))
            && nest.is_invariant(module, memref)
            && leading.iter().flat_map(|it| &it.terms).all(|it| nest.is_invariant(module, it.0))
            && bin.terms.iter().any(|it| is_data(it.0))
            && is_innermost(module, inner.op)
            && inner.constant_step(module).is_some()
            && module[inner.op].results.is_empty();
        suits.then(|| Self { nest, inner, bins: bins.clone(), count: most as i64 + 1, combiner })
    }

    fn build(&self, b: &mut Builder, copies: i64) {
        let element = b.ty(self.bins.memref).element().clone();
        let ty = Type::memref(&[copies.into(), self.count.into()], element.clone());
        let private = b.value(NewOp::new(MemRef::Alloca).result(ty).fact(Fact::Uninitialised));
        let (identity, sizes) = (self.combiner.identity(b, &element), b.sizes(private));
        b.nest(&sizes, &mut |b, indices| b.store_proven(identity, private, indices));
        if self.nest == self.inner {
            self.unroll(b, self.inner, private, copies);
        } else {
            let nest = b.copy(self.nest.op, &mut ValueMap::default());
            let inner = b
                .walk(self.nest.op)
                .zip(b.walk(nest))
                .find(|it| it.0 == self.inner.op)
                .map(|it| it.1);
            rewrite_inner_first(b, nest, |b, op| {
                self.unroll(b, Loop::of(b, op).filter(|_| Some(op) == inner)?, private, copies);
                Some(Values::new())
            });
        }
        self.sum(b, private, copies, identity);
    }

    /// Appends what replaces `inner`, which is the innermost loop or a copy of it.
    fn unroll(&self, b: &mut Builder, inner: Loop, private: Value, copies: i64) {
        let groups = inner.whole_groups(b, inner.lower, copies);
        for (range, copies) in [(groups, copies), ([groups[1], inner.upper, inner.step], 1)] {
            b.each(range, |b, first| {
                for copy in 0..copies {
                    let (row, start) = (b.index(copy), b.mul_imm(inner.step, copy));
                    let (index, before) = (b.add(first, start), b[b.block].ops.len());
                    b.copy_body(inner.body, &[index]);
                    let copied = b[b.block].ops[before..].iter().flat_map(|&op| b.walk(op));
                    let is_update = |&op: &Op| {
                        memref::Access::cast(b, op).is_some_and(|it| it.memref == self.bins.memref)
                    };
                    for op in copied.filter(is_update).collect::<Vec<_>>() {
                        let bin = memref::Access::of(b, op).indices.pop();
                        b[op].set(memref::Access::memref, private);
                        b[op].set(memref::Access::indices, [row].into_iter().chain(bin).collect());
                    }
                }
            });
        }
    }

    /// Only a bin that the nest has updated is known to exist, and only such a one can have changed.
    fn sum(&self, b: &mut Builder, private: Value, copies: i64, identity: Value) {
        let (count, memref) = (b.index(self.count), self.bins.memref);
        let each_bin = b.up_to(count, 1);
        b.each(each_bin, |b, bin| {
            let total = (0..copies).fold(identity, |total, copy| {
                let row = b.index(copy);
                let part = b.load_proven(private, &[row, bin]);
                self.combiner.apply(b, total, part)
            });
            let has_changed = b.cmp(IntPredicate::Ne, total, identity);
            b.if_then(has_changed, |b| {
                let leading = self.bins.subscripts().split_last().map_or(&[][..], |it| it.1);
                let mut indices: Values =
                    leading.iter().map(|it| b.linear(it, &ValueMap::default())).collect();
                indices.push(bin);
                let old = b.load_proven(memref, &indices);
                let new = self.combiner.apply(b, old, total);
                b.store_proven(new, memref, &indices);
            });
        });
    }
}
