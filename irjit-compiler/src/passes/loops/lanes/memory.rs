//! The vector forms of loads and stores.

use super::super::nest::{Stride, build_linear};
use super::widen::Widener;
use crate::analysis::dependence::Access;
use crate::passes::prelude::*;

/// Bytes within which x86 interleaves two registers in one step.
const SHUFFLE_BYTES: u64 = 16;

impl Widener<'_> {
    pub(super) fn access(&mut self, b: &mut Builder, id: Op) -> Values {
        let Some(access) = self.lanes.access(id) else { return Values::new() };
        let (memref, first) = (self.scalar(access.memref), b[id].operands[0]);
        let stride = self.lanes.stride(b, access);
        if access.writes {
            let vector = self.vector(b, first);
            self.store(b, access, stride, vector);
            return Values::new();
        }
        if stride == Stride::Unit {
            return smallvec![self.load_run(b, access, 0)];
        }
        if !self.vectors.contains_key(&b[id].result()) {
            self.load_square(b, access);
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
        let index = |(value, sum): (Value, &crate::analysis::linear::Linear)| {
            if sum.terms.iter().any(|it| it.0 != counted.counter && self.lanes.varies(it.0)) {
                let vector = self.vector(b, value);
                return extract(b, vector, lane);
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

    /// Loads the elements that follow the one which `access` reads in `lane`.
    fn load_run(&self, b: &mut Builder, access: &Access, lane: i64) -> Value {
        let (memref, indices) = (self.scalar(access.memref), self.indices(b, access, lane));
        let ty = self.ty(b.ty(memref).element());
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
                let (element, indices) = (extract(b, vector, lane), self.indices(b, access, lane));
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

    /// If `first` and the loads beside it read as many neighbouring columns as there are lanes, loads
    /// the rows of that square and transposes it.
    fn load_square(&mut self, b: &mut Builder, first: &Access) -> Option<()> {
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
        let columns: Values = (0..self.width).map(column).collect::<Option<_>>()?;
        let rows = (0..self.width).map(|lane| self.load_run(b, first, lane)).collect();
        self.vectors.extend(columns.into_iter().zip(transpose(b, rows)));
        Some(())
    }
}

pub(super) fn extract(b: &mut Builder, vector: Value, lane: i64) -> Value {
    let extract =
        NewOp::new(Vector::Extract).operand(vector).result(b.ty(vector).element().clone());
    b.value(extract.attr("static_position", Attr::i64_array([lane])))
}

/// The `picked` lanes of two vectors, counted through both.
pub(super) fn shuffle(
    b: &mut Builder,
    pair: [Value; 2],
    picked: impl Iterator<Item = i64>,
) -> Value {
    let picked: Vec<_> = picked.collect();
    let ty = Type::vector(&[picked.len() as i64], b.ty(pair[0]).element().clone());
    b.value(
        NewOp::new(Vector::Shuffle)
            .operands(&pair)
            .attr("mask", Attr::i64_array(picked))
            .result(ty),
    )
}

/// The columns of a square whose side is a power of two. Interleaving transposes the small squares
/// that the hardware shuffles best, and then those change places.
fn transpose(b: &mut Builder, mut rows: Vec<Value>) -> Vec<Value> {
    let side = rows.len() as i64;
    let bytes = b.ty(rows[0]).element().byte_size().unwrap_or(SHUFFLE_BYTES);
    let small = side.min((SHUFFLE_BYTES / bytes) as i64);
    for _ in 0..small.ilog2() {
        let interleave = |row: i64| {
            let (first, half) = (row / small * small + row % small / 2, row % 2 * small / 2);
            let pair = [first, first + small / 2].map(|at| rows[at as usize]);
            let pick = |lane| lane % 2 * side + lane / small * small + half + lane % small / 2;
            shuffle(b, pair, (0..side).map(pick))
        };
        rows = (0..side).map(interleave).collect();
    }
    for bit in (small.ilog2()..side.ilog2()).map(|it| 1 << it) {
        let exchange = |row: i64| {
            let pair = [row & !bit, row | bit].map(|at| rows[at as usize]);
            let pick =
                |lane: i64| (lane & !bit | row & bit) + if lane & bit == 0 { 0 } else { side };
            shuffle(b, pair, (0..side).map(pick))
        };
        rows = (0..side).map(exchange).collect();
    }
    rows
}
