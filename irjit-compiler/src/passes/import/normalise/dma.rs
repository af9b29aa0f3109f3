//! A DMA becomes a loop that copies consecutive elements, in row-major order.

use crate::prelude::*;
use irjit_ir::dialects::memref::Dma;

pub(super) fn lower(b: &mut Builder, op: Op) -> Option<Values> {
    let op = b[op].clone();
    let dma = Dma::of(b, &op)?;
    let [source, target] = [0, 1].map(|side| match dma.places[side] {
        (memref, indices) if op.is(MemRef::DmaStart) => (memref, indices.to_vec()),
        (memref, operands) => (memref, b.affine_map(&op.affine_map(Dma::MAPS[side]), operands)),
    });
    // The strides apply to the slower memory, which is the one with the lower number.
    let space = |memref| b.ty(memref).shaped()?.space.as_ref()?.as_int();
    let source_is_slower = space(source.0) <= space(target.0);
    let fine = b.cmp_imm(IntPredicate::Sge, dma.count, 0);
    b.check(fine, Hazard::OutOfBounds, "the count of elements {} is negative", &[dma.count]);
    if let Some([_, length]) = dma.chunks {
        let (positive, idle) = (b.cmp_imm(IntPredicate::Sgt, length, 0), b.is_empty(&[dma.count]));
        let (fine, message) =
            (b.or(positive, idle), "the count of elements per stride {} is not positive");
        b.check(fine, Hazard::Arithmetic, message, &[length]);
    }
    let range = [b.index(0), dma.count, b.index(1)];
    b.for_op(range, &[], |b, position, _| {
        let spread = dma.chunks.map_or(position, |[stride, length]| {
            let chunk = b.binary(Arith::DivSI, position, length);
            let (start, within) = (b.mul(chunk, stride), b.binary(Arith::RemSI, position, length));
            b.add(start, within)
        });
        let (from, to) = if source_is_slower { (spread, position) } else { (position, spread) };
        let (from, to) = (advance(b, &source, from), advance(b, &target, to));
        let element = b.load(source.0, &from);
        b.store(element, target.0, &to);
        Values::new()
    });
    Some(Values::new())
}

/// The indices of the element that comes `distance` after the one at `start`.
fn advance(b: &mut Builder, (memref, start): &(Value, Vec<Value>), distance: Value) -> Vec<Value> {
    let (mut indices, mut carry) = (start.clone(), distance);
    for dim in (1..start.len()).rev() {
        let size = b.size(*memref, dim);
        b.check_index(start[dim], dim, size);
        let sum = b.add(start[dim], carry);
        (carry, indices[dim]) = super::affine::divide_with_remainder(b, sum, size);
    }
    match indices.first_mut() {
        Some(first) => *first = b.add(*first, carry),
        None => {
            let one = b.index(1);
            b.check_index(carry, 0, one);
        }
    }
    indices
}
