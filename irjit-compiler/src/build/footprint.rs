//! What memory a set of strided elements covers, as values at run time.

use super::Builder;
use irjit_ir::dialects::arith::IntPredicate;
use irjit_ir::dialects::{Arith, Irjit};
use irjit_ir::ir::{Type, Value};

/// A dimension's size, and its stride in elements.
pub(crate) type Dimension = (Value, Value);

impl Builder<'_> {
    pub fn dimensions(&mut self, memref: Value) -> Vec<Dimension> {
        self.sizes(memref).into_iter().zip(self.strides(memref)).collect()
    }

    /// How far the lowest element lies from the one at index zero, and one past the highest. The
    /// answer means nothing if there are no elements.
    pub fn element_span(&mut self, dimensions: &[Dimension]) -> [Value; 2] {
        let zero = self.index(0);
        dimensions.iter().fold([zero, self.index(1)], |[low, high], &dimension| {
            let reach = self.distance_to_last(dimension);
            let (down, up) = (self.min(reach, zero), self.max(reach, zero));
            [self.add(low, down), self.add(high, up)]
        })
    }

    /// The addresses of [`Self::element_span`], from the first element of `memref`.
    pub fn byte_span(&mut self, memref: Value, dimensions: &[Dimension]) -> [Value; 2] {
        let bytes = self.ty(memref).element().byte_size().unwrap_or(0) as i64;
        let address = self.cast(Irjit::Address, memref, Type::Index);
        self.element_span(dimensions).map(|elements| {
            let offset = self.binary_imm(Arith::MulI, elements, bytes);
            self.add(address, offset)
        })
    }

    pub fn spans_are_apart(&mut self, first: [Value; 2], second: [Value; 2]) -> Value {
        let before = self.cmp(IntPredicate::Ule, first[1], second[0]);
        let after = self.cmp(IntPredicate::Ule, second[1], first[0]);
        self.or(before, after)
    }

    /// Holds if each dimension steps over all that those with no longer strides reach. Then no two
    /// elements have the same place. The answer means nothing if there are no elements.
    pub fn elements_are_distinct(&mut self, dimensions: &[Dimension]) -> Value {
        let zero = self.index(0);
        let stride_and_reach = |&(size, stride): &Dimension| {
            let negated = self.sub(zero, stride);
            let stride = self.max(stride, negated);
            (stride, self.distance_to_last((size, stride)))
        };
        let all: Vec<_> = dimensions.iter().map(stride_and_reach).collect();
        let is_clear = |(at, &(stride, _)): (usize, &(Value, Value))| {
            let others = all.iter().enumerate().filter(|&(other, _)| other != at);
            let inside = others.fold(zero, |inside, (_, &(other, reach))| {
                let is_shorter = self.cmp(IntPredicate::Ule, other, stride);
                let reach = self.select(is_shorter, reach, zero);
                self.add(inside, reach)
            });
            let clears = self.cmp(IntPredicate::Ugt, stride, inside);
            let is_single = self.cmp_imm(IntPredicate::Ule, dimensions[at].0, 1);
            self.or(clears, is_single)
        };
        let conditions: Vec<_> = all.iter().enumerate().map(is_clear).collect();
        self.all(&conditions)
    }

    fn distance_to_last(&mut self, (size, stride): Dimension) -> Value {
        let last = self.binary_imm(Arith::SubI, size, 1);
        self.mul(last, stride)
    }
}
