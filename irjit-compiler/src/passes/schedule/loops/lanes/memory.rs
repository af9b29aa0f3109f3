//! The vector forms of loads and stores.

use super::super::nest::{Stride, build_linear};
use super::super::prefetch;
use super::widen::Widener;
use crate::analysis::dependence::Access;
use crate::analysis::linear::Linear;
use crate::prelude::*;

/// How many columns of `element`s are transposed together: those in the 16 bytes within which
/// hardware interleaves two registers in one step.
pub(in crate::passes::schedule::loops) fn columns_together(element: &Type) -> i64 {
    16 / element.byte_size().unwrap_or(16).clamp(1, 16) as i64
}

impl Widener<'_> {
    pub(super) fn access(&mut self, b: &mut Builder, id: Op) -> Values {
        let Some(access) = self.lanes.access(id) else { return Values::new() };
        let (memref, first) = (self.scalar(access.memref), b[id].operands[0]);
        let stride = self.lanes.stride(b, access);
        if stride == Stride::Unit && prefetch::is_marked(&b[id]) {
            let indices = self.indices(b, access, 0);
            prefetch::build(b, access, memref, &indices, self.width);
        }
        if access.writes {
            let vector = self.vector(b, first);
            self.store(b, access, stride, vector);
            return Values::new();
        }
        if stride == Stride::Unit {
            return smallvec![self.load_run(b, access, 0, self.width)];
        }
        if !self.vectors.contains_key(&b[id].result()) {
            self.load_columns(b, access);
        }
        if let Some(&column) = self.vectors.get(&b[id].result()) {
            return smallvec![column];
        }
        let zeros = b.number(0.0, &self.ty(b.ty(memref).element()));
        smallvec![(0..self.width).fold(zeros, |vector, lane| {
            let indices = self.indices(b, access, lane);
            let element = b.load(memref, &indices);
            let insert = NewOp::new(Vector::Insert).operands(&[element, vector]);
            let insert = insert.attr("static_position", Attr::i64_array([lane]));
            b.value(insert.result(b.ty(vector).clone()))
        })]
    }

    /// The indices of an access in one lane.
    fn indices(&self, b: &mut Builder, access: &Access, lane: i64) -> Values {
        let counted = self.lanes.counted;
        let values = Values::from(&b[access.op].operands[1 + usize::from(access.writes)..]);
        let distance = lane * counted.constant_step(b).unwrap_or(1);
        let index = |(value, sum): (Value, &Linear)| {
            if sum.terms.iter().any(|it| it.0 != counted.counter && self.lanes.varies(it.0)) {
                let vector = self.vector(b, value);
                return b.lane(vector, lane);
            }
            let first = build_linear(b, sum, &self.scalars);
            b.binary_imm(
                Arith::AddI,
                first,
                sum.coefficient(counted.counter).wrapping_mul(distance),
            )
        };
        values.into_iter().zip(access.indices.iter().flatten()).map(index).collect()
    }

    /// Loads `length` elements, from the one which `access` reads in `lane`.
    fn load_run(&self, b: &mut Builder, access: &Access, lane: i64, length: i64) -> Value {
        let (memref, indices) = (self.scalar(access.memref), self.indices(b, access, lane));
        let ty = Type::vector(&[length], b.ty(memref).element().clone());
        let load = match self.mask {
            None => NewOp::new(Vector::Load).operand(memref).group(&indices),
            Some(mask) => {
                let load = NewOp::new(Vector::MaskedLoad).operand(memref).group(&indices);
                load.operands(&[mask, b.number(0.0, &ty)])
            }
        };
        b.value(load.result(ty))
    }

    fn store(&self, b: &mut Builder, access: &Access, stride: Stride, vector: Value) {
        let memref = self.scalar(access.memref);
        if stride != Stride::Unit {
            for lane in 0..self.width {
                let (element, indices) = (b.lane(vector, lane), self.indices(b, access, lane));
                b.store(element, memref, &indices);
            }
            return;
        }
        let indices = self.indices(b, access, 0);
        b.build(match self.mask {
            None => NewOp::new(Vector::Store).operands(&[vector, memref]).group(&indices),
            Some(mask) => NewOp::new(Vector::MaskedStore)
                .operand(memref)
                .group(&indices)
                .operands(&[mask, vector]),
        });
    }

    /// If `first` and the loads beside it read enough neighbouring columns, loads them row by row
    /// and transposes them.
    fn load_columns(&mut self, b: &mut Builder, first: &Access) -> Option<()> {
        let accesses = self.lanes.accesses;
        if accesses.may_change(b, first)
            || b.ty(first.memref).strided()?.strides.last()?.known()? != 1
        {
            return None;
        }
        let column = |distance| {
            let mut wanted = first.indices.clone()?;
            let last = wanted.last_mut()?;
            last.constant = last.constant.checked_add(distance)?;
            let found = accesses.list.iter().find(|it| {
                (it.memref, b[it.op].parent) == (first.memref, b[first.op].parent)
                    && it.indices.as_ref() == Some(&wanted)
            });
            Some(b[found?.op].result())
        };
        let side = columns_together(b.ty(first.memref).element()).min(self.width);
        let columns: Values = (0..side).map(column).collect::<Option<_>>()?;
        let row = |row| {
            let lanes = (row..self.width).step_by(side as usize);
            let runs: Vec<_> = lanes.map(|lane| self.load_run(b, first, lane, side)).collect();
            b.concatenate(&runs)
        };
        let rows = (0..side).map(row).collect();
        self.vectors.extend(columns.into_iter().zip(b.transpose_squares(rows, self.width)));
        Some(())
    }
}
