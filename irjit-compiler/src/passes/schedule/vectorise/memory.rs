//! The vector forms of a loop's loads and stores.

use super::{VectorLoop, Widener};
use crate::analysis::dependence::Access;
use crate::analysis::linear::Linear;
use crate::build::Lanes;
use crate::machine::CACHE_LINE;
use crate::passes::schedule::nest::Stride;
use crate::prelude::*;

impl Widener<'_> {
    pub(super) fn access(&mut self, b: &mut Builder, within: &VectorLoop, id: Op) -> Values {
        let Some(access) = within.accesses.of_op(id) else { return Values::new() };
        if let Some(&cursor) = within.cursors.get(&id) {
            self.store_at_cursor(b, cursor, id);
            return Values::new();
        }
        let stored = memref::Access::of(b, id).value.map(|it| self.vector(b, it));
        let running = self.lanes;
        let takes_all_lanes = within.is_speculated(access) && !self.is_remainder;
        let dropped_mask = self.lanes.mask.take_if(|_| takes_all_lanes);
        let mut loaded = Values::new();
        match (stored, dropped_mask) {
            (None, _) => loaded.push(self.load(b, within, access)),
            (Some(value), None) => self.store(b, within, access, value),
            (Some(value), Some(mask)) => {
                let old = self.load(b, within, access);
                let value = b.select(mask, value, old);
                self.store(b, within, access, value);
            }
        }
        self.lanes = running;
        loaded
    }

    fn load(&mut self, b: &mut Builder, within: &VectorLoop, access: &Access) -> Value {
        if within.is_reversed(b, access) {
            let (memref, indices) = self.reversed_row(b, within, access);
            let all = b.load_lanes(memref, &indices, self.lanes);
            return self.reverse(b, all);
        }
        if within.stride(b, access) != Stride::Unit {
            return self.load_apart(b, within, access);
        }
        let (memref, indices) = self.row(b, within, access);
        b.load_lanes(memref, &indices, self.lanes)
    }

    fn store(&self, b: &mut Builder, within: &VectorLoop, access: &Access, value: Value) {
        if within.stride(b, access) == Stride::Unit {
            let (memref, indices) = self.row(b, within, access);
            let plain = |b: &mut Builder| b.store_lanes(value, memref, &indices, self.lanes.mask);
            match self.nontemporal.filter(|it| it.0 == access.op) {
                Some((_, bypasses)) => {
                    b.either(bypasses, |b| b.store_nontemporal(value, memref, &indices), plain)
                }
                None => plain(b),
            }
        } else if within.is_reversed(b, access) {
            let (memref, indices) = self.reversed_row(b, within, access);
            let value = self.reverse(b, value);
            b.store_lanes(value, memref, &indices, None);
        } else if let Some(group) = within.interleaved(b, access) {
            self.store_channels(b, within, &group, access.op);
        } else {
            for lane in 0..self.lanes.width {
                let (element, indices) =
                    (b.lane(value, lane), self.indices(b, within, access, lane));
                b.store(element, self.scalar(access.memref), &indices);
            }
        }
    }

    /// The memref and the indices for an access whose lanes lie side by side.
    fn row(&self, b: &mut Builder, within: &VectorLoop, access: &Access) -> (Value, Values) {
        let (memref, indices) = (self.scalar(access.memref), self.indices(b, within, access, 0));
        self.prefetch_ahead(b, access.op, memref, &indices);
        along_row(b, memref, indices, self.lanes)
    }

    /// The same for one that runs backwards, and so begins at its last lane. It never has a mask.
    fn reversed_row(
        &self,
        b: &mut Builder,
        within: &VectorLoop,
        access: &Access,
    ) -> (Value, Values) {
        let indices = self.indices(b, within, access, self.lanes.width - 1);
        along_row(b, self.scalar(access.memref), indices, self.lanes)
    }

    fn reverse(&self, b: &mut Builder, vector: Value) -> Value {
        b.shuffle(vector, vector, (0..self.lanes.width).rev())
    }

    /// A load whose lanes do not lie side by side.
    fn load_apart(&mut self, b: &mut Builder, within: &VectorLoop, access: &Access) -> Value {
        let (memref, result) = (self.scalar(access.memref), b[access.op].result());
        if let Some(stride) = within.short_stride(b, access) {
            if let Some(group) = within.interleaved(b, access).filter(|_| self.lanes.mask.is_none())
            {
                return self.load_channel(b, within, &group, access);
            }
            let indices = self.indices(b, within, access, 0);
            return b.load_spaced(memref, &indices, stride, self.lanes);
        }
        if let Some(periodic) = within.period_of(b, access).filter(|_| self.lanes.mask.is_none()) {
            let distances = || (0..self.lanes.width).map(|lane| periodic.distance(lane));
            let span = Lanes::all(distances().max().unwrap_or(0) + 1);
            let indices = self.indices(b, within, access, 0);
            let (memref, indices) = along_row(b, memref, indices, span);
            let all = b.load_lanes(memref, &indices, span);
            return match span.width {
                1 => b.splat(all, self.lanes.width),
                _ => b.shuffle(all, all, distances()),
            };
        }
        if within.is_indirect(access)
            && (self.lanes.mask.is_some() || !within.shares_indices(access))
        {
            return self.gather(b, access);
        }
        if !self.varies(result) {
            self.load_columns(b, within, access);
        }
        self.vectors.get(&result).copied().unwrap_or_else(|| {
            b.collect_lanes(self.lanes.width, &mut |b, lane| {
                let indices = self.indices(b, within, access, lane);
                b.load(memref, &indices)
            })
        })
    }

    /// LLVM loads the lanes one by one where that is faster, or the CPU has no instruction for it.
    fn gather(&self, b: &mut Builder, access: &Access) -> Value {
        let (memref, ty) = (self.scalar(access.memref), self.ty(b.ty(access.memref).element()));
        let (mut base, mut offsets) = (Values::new(), None);
        for (index, stride) in
            memref::Access::of(b, access.op).indices.into_iter().zip(b.strides(memref))
        {
            if !self.varies(index) {
                base.push(self.scalar(index));
                continue;
            }
            base.push(b.index(0));
            let mut term = self.vector(b, index);
            if b.constant_int(stride) != Some(1) {
                let strides = b.splat(stride, self.lanes.width);
                term = b.mul(term, strides);
            }
            offsets = Some(offsets.map_or(term, |sum| b.add(sum, term)));
        }
        let offsets = offsets.unwrap_or_else(|| b.int(0, &self.ty(&Type::Index)));
        let mask = self.lanes.mask.unwrap_or_else(|| b.int(1, &self.ty(&Type::I1)));
        let gather = NewOp::new(Vector::Gather).operand(memref).group(&base);
        let gather = gather.operands(&[offsets, mask, b.number(0.0, &ty)]);
        b.value(gather.result(ty).fact(Fact::Proven))
    }

    /// The indices of an access in one lane.
    pub(super) fn indices(
        &self,
        b: &mut Builder,
        within: &VectorLoop,
        access: &Access,
        lane: i64,
    ) -> Values {
        let counted = within.counted;
        let distance = lane * counted.constant_step(b).unwrap_or(1);
        let index = |sum: &Linear| {
            let term = |&(value, _): &(Value, i64)| match self.vectors.get(&value) {
                Some(&vector) if value != counted.induction_var => (value, b.lane(vector, lane)),
                _ => (value, self.scalar(value)),
            };
            let terms = sum.terms.iter().map(term).collect();
            let first = b.linear(sum, &terms);
            b.add_imm(first, sum.coefficient(counted.induction_var).wrapping_mul(distance))
        };
        access.subscripts().iter().map(index).collect()
    }

    /// Asks for what lies [ahead](Fact::Ahead) of the elements at `indices`.
    fn prefetch_ahead(&self, b: &mut Builder, id: Op, memref: Value, indices: &[Value]) {
        let Some(mut distances) = b[id].facts.ahead().map(<[i64]>::to_vec) else { return };
        let per_line = CACHE_LINE / b.element_bytes(memref);
        for _ in (0..self.lanes.width).step_by(per_line as usize) {
            let moved = indices.iter().zip(&distances);
            let moved: Values = moved.map(|(&it, &by)| b.add_imm(it, by)).collect();
            b.prefetch(memref, &moved);
            distances.last_mut().into_iter().for_each(|it| *it = it.wrapping_add(per_line));
        }
    }
}

/// A memref and indices for `lanes` that lie side by side from `indices` on. They may do so along a
/// column, which a vector access with no mask can reach only through a view.
pub(super) fn along_row(
    b: &mut Builder,
    memref: Value,
    indices: Values,
    lanes: Lanes,
) -> (Value, Values) {
    if lanes.mask.is_some() || has_dense_rows(b, memref) {
        return (memref, indices);
    }
    let [zero, one, size] = [0, 1, lanes.width].map(|it| b.index(it));
    let terms = indices.into_iter().zip(b.strides(memref));
    let shift = terms.fold(zero, |sum, (index, stride)| b.advance(sum, index, stride));
    (b.view(memref, shift, &[size], &[one]), smallvec![zero])
}

/// Whether the type of `memref` states a stride of one in its last dimension.
pub(crate) fn has_dense_rows(module: &Module, memref: Value) -> bool {
    module.ty(memref).strided().is_some_and(|it| it.strides.last() == Some(&Extent::Static(1)))
}
