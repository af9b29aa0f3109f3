//! Pointers: views of one element, through which generated kernels reach its neighbours on either
//! side. Their accesses get no checks, so their offsets must come from sizes that had them.

use super::lanes::{LONGEST_SHORT_STRIDE, Lanes, lanes_of};
use crate::prelude::*;

impl Builder<'_> {
    /// The pointer to the element `offset` after the first of `memref`.
    pub fn pointer(&mut self, memref: Value, offset: Value) -> Value {
        let ty = Type::memref(&[1.into()], self.ty(memref).element().clone());
        let (zero, one) = (self.index(0), self.index(1));
        self.value(NewOp::new(Irjit::View).operands(&[memref, offset, zero, one, one]).result(ty))
    }

    /// A pointer to room for `count` elements, which must be written before they are read.
    pub fn scratch(&mut self, count: Value, element: &Type) -> Value {
        let memory = self.alloc(&[count], element.clone());
        if let Some(op) = self.defining_op(memory).filter(|_| self.constant(count).is_some()) {
            self[op].kind = MemRef::Alloca.into();
        }
        self.marked(memory, Fact::Uninitialised);
        let zero = self.index(0);
        self.pointer(memory, zero)
    }

    pub fn element_bytes(&self, memref: Value) -> i64 {
        self.ty(memref).element().byte_size().map_or(1, |it| it.max(1) as i64)
    }

    /// `width` elements that lie side by side.
    pub fn read(&mut self, pointer: Value, offset: Value, width: i64) -> Value {
        self.load_lanes(pointer, &[offset], Lanes::all(width))
    }

    pub fn write(&mut self, value: Value, pointer: Value, offset: Value) {
        self.store_lanes(value, pointer, &[offset], None);
    }

    /// Elements that lie `stride` apart. With a stride that is known to be zero, it is a scalar.
    pub fn read_strided(
        &mut self,
        pointer: Value,
        offset: Value,
        stride: Value,
        lanes: Lanes,
    ) -> Value {
        match (self.constant_int(stride), lanes.mask) {
            _ if lanes == Lanes::ONE => self.read(pointer, offset, 1),
            (Some(0), _) => self.read(pointer, offset, 1),
            (Some(1), _) => self.load_lanes(pointer, &[offset], lanes),
            (Some(short @ 2..=LONGEST_SHORT_STRIDE), _) => {
                self.load_spaced(pointer, &[offset], short, lanes)
            }
            (_, None) => self.collect_lanes(lanes.width, &mut |b, lane| {
                let distance = b.mul_imm(stride, lane);
                let stream = b.pointer(pointer, distance);
                b.read(stream, offset, 1)
            }),
            (_, Some(mask)) => {
                let ty = lanes_of(self.ty(pointer).element(), lanes.width);
                let (places, zeros) = (self.distances(stride, lanes), self.number(0.0, &ty));
                let gather = NewOp::new(Vector::Gather);
                self.value(gather.operands(&[pointer, offset, places, mask, zeros]).result(ty))
            }
        }
    }

    /// Writes the `lanes` of `value` to elements that lie `stride` apart.
    pub fn write_strided(
        &mut self,
        value: Value,
        pointer: Value,
        offset: Value,
        stride: Value,
        lanes: Lanes,
    ) {
        if lanes == Lanes::ONE || self.constant_int(stride) == Some(1) {
            return self.store_lanes(value, pointer, &[offset], lanes.mask);
        }
        if let Some(mask) = lanes.mask {
            let operands = [pointer, offset, self.distances(stride, lanes), mask, value];
            self.build(NewOp::new(Vector::Scatter).operands(&operands));
            return;
        }
        for lane in 0..lanes.width {
            let (element, count) = (self.lane(value, lane), self.index(lane));
            let offset = self.advance(offset, count, stride);
            self.write(element, pointer, offset);
        }
    }

    fn distances(&mut self, stride: Value, lanes: Lanes) -> Value {
        let numbers = self.steps(&Type::Index, lanes.width, 1);
        let strides = self.splat(stride, lanes.width);
        self.mul(numbers, strides)
    }
}
