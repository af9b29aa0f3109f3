//! Barriers, shuffles and reductions: each ends a phase, and values pass through a buffer.

use super::phases::Threads;
use crate::passes::import::gpu::{combine, combiner};
use crate::prelude::*;
use irjit_ir::dialects::gpu::SUBGROUP_SIZE;

/// Which elements of a buffer are combined: of the first `count` that are `spacing` apart, those in
/// one group of `span` that are a multiple of `stride` apart.
struct Tree {
    count: Value,
    spacing: i64,
    span: i64,
    stride: i64,
}

impl Threads<'_> {
    /// An op in which threads meet, or a conditional or a loop around one.
    pub(super) fn meeting(&mut self, b: &mut Builder, id: Op) {
        let op = b[id].clone();
        let result = match op.kind {
            OpKind::Gpu(Gpu::Shuffle) => self.shuffle(b, &op),
            OpKind::Gpu(Gpu::SubgroupReduce) => self.reduce_subgroups(b, &op),
            OpKind::Gpu(Gpu::AllReduce) => self.reduce_block(b, &op),
            OpKind::Scf(Scf::If) => return self.conditional(b, id),
            OpKind::Scf(Scf::For) => return self.counted_loop(b, id),
            OpKind::Scf(Scf::While) => {
                let diverges = self.divergence.diverges_in(id);
                return self.open_loop(b, id, diverges);
            }
            _ => return self.flush(b),
        };
        self.replaced.insert(op.result(), result);
    }

    /// A buffer of each thread's `value`, with `absent` for those that do not run.
    fn gather(&mut self, b: &mut Builder, value: Value, absent: Option<Value>) -> Value {
        let buffer = self.buffer(b, b.ty(value).clone());
        if let Some(absent) = absent.filter(|_| self.mask.is_some()) {
            self.fill(b, buffer, absent);
        }
        self.put(b, value, buffer);
        self.flush(b);
        buffer
    }

    fn shuffle(&mut self, b: &mut Builder, op: &Operation) -> Value {
        let gpu::Shuffle { value, offset: lane, .. } = gpu::Shuffle::of(b, op);
        let number = self.number;
        let zero = b.number(0.0, &b.ty(value).clone());
        let buffer = self.gather(b, value, Some(zero));
        self.each(b, |b| {
            let first = b.binary_imm(Arith::AndI, number, -SUBGROUP_SIZE);
            let lane = b.resize_int(lane, &Type::Index, false);
            let source = b.add(first, lane);
            b.load_proven(buffer, &[source])
        })
    }

    fn reduce_subgroups(&mut self, b: &mut Builder, op: &Operation) -> Value {
        let gpu::SubgroupReduce { value, reduction, cluster_size, cluster_stride } =
            OpView::of(b, op);
        let stride = cluster_stride.unwrap_or(1);
        let span = cluster_size.unwrap_or(SUBGROUP_SIZE) * stride;
        let ty = b.ty(op.result()).clone();
        let absent = b.identity(combiner(reduction, &ty), &ty);
        let (buffer, number) = (self.gather(b, value, Some(absent)), self.number);
        let tree = Tree { count: self.count, spacing: 1, span, stride };
        tree.build(b, buffer, &|b, [lhs, rhs]| combine(b, reduction, lhs, rhs));
        self.each(b, |b| {
            let first_of_cluster = b.binary_imm(Arith::AndI, number, !(span - stride));
            b.load_proven(buffer, &[first_of_cluster])
        })
    }

    fn reduce_block(&mut self, b: &mut Builder, op: &Operation) -> Value {
        let (buffer, body) =
            (self.gather(b, gpu::AllReduce::of(b, op).value, None), b.entry(op.regions[0]));
        if let Some(mask) = self.mask {
            let running = self.running(b, mask);
            let all = b.cmp(IntPredicate::Eq, running, self.count);
            let message = "only {} of the block's {} threads reach this reduction";
            b.check(all, Hazard::Assertion, message, &[running, self.count]);
        }
        let size = b.index(SUBGROUP_SIZE);
        let subgroups = b.divide(Arith::CeilDivUI, self.count, size);
        for (count, spacing) in [(self.count, 1), (subgroups, SUBGROUP_SIZE)] {
            let tree = Tree { count, spacing, span: SUBGROUP_SIZE, stride: 1 };
            tree.build(b, buffer, &|b, pair| b.copy_body(body, &pair)[0]);
        }
        let first = b.index(0);
        b.load_proven(buffer, &[first])
    }
}

impl Tree {
    /// Leaves each result in the first of its elements.
    fn build(
        &self,
        b: &mut Builder,
        buffer: Value,
        combine: &dyn Fn(&mut Builder, [Value; 2]) -> Value,
    ) {
        let is_whole = b.constant_int(self.count).is_some_and(|count| count % self.span == 0);
        let range = [b.index(0), self.count, b.index(self.span)];
        b.for_op(range, &[], |b, first, _| {
            let halves = std::iter::successors(Some(self.span / 2), |distance| Some(distance / 2));
            for distance in halves.take_while(|&distance| distance >= self.stride) {
                let mut pairs = b.index(distance);
                if !is_whole {
                    let left = b.sub(self.count, first);
                    let partners = b.sub(left, pairs);
                    pairs = b.min(pairs, partners);
                }
                b.nest(&[pairs], &mut |b, at| {
                    let own = b.add(first, at[0]);
                    let places = [own, b.binary_imm(Arith::AddI, own, distance)];
                    let places = places.map(|it| b.binary_imm(Arith::MulI, it, self.spacing));
                    let pair = places.map(|it| b.load_proven(buffer, &[it]));
                    let combined = combine(b, pair);
                    b.store_proven(combined, buffer, &[places[0]]);
                });
            }
            Values::new()
        });
    }
}
