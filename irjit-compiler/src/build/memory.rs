//! Memrefs: their metadata, views and accesses.
//!
//! An access or a view op that is built before the `check` passes gets its checks from them, at the
//! builder's span, unless it is marked as proven. One that is built after them has none.

use crate::prelude::*;

impl Builder<'_> {
    /// The size of a ranked memref in one dimension.
    pub fn size(&mut self, memref: Value, dim: usize) -> Value {
        let dim = self.index(dim as i64);
        self.value(NewOp::new(MemRef::Dim).operands(&[memref, dim]).result(Type::Index))
    }

    pub fn sizes(&mut self, memref: Value) -> Vec<Value> {
        (0..self.ty(memref).rank()).map(|dim| self.size(memref, dim)).collect()
    }

    pub fn strides(&mut self, memref: Value) -> Vec<Value> {
        if self.ty(memref).has_identity_layout() {
            let sizes = self.sizes(memref);
            return self.row_major_strides(&sizes);
        }
        let stride = NewOp::new(Irjit::Stride).operand(memref).result(Type::Index);
        let dims = 0..self.ty(memref).rank();
        dims.map(|dim| self.value(stride.clone().with(irjit::Stride::dim, dim))).collect()
    }

    pub fn row_major_strides(&mut self, sizes: &[Value]) -> Vec<Value> {
        let mut strides = vec![self.index(1); sizes.len()];
        for dim in (1..sizes.len()).rev() {
            strides[dim - 1] = self.mul(strides[dim], sizes[dim]);
        }
        strides
    }

    pub fn offset(&mut self, memref: Value) -> Value {
        self.cast(Irjit::Offset, memref, Type::Index)
    }

    /// Whether any of `sizes` is zero.
    pub fn is_empty(&mut self, sizes: &[Value]) -> Value {
        let no = self.bool(false);
        sizes.iter().fold(no, |any, &size| {
            let zero = self.cmp_imm(IntPredicate::Eq, size, 0);
            self.or(any, zero)
        })
    }

    /// Whether a ranked memref's elements lie in row-major order with no gaps.
    pub fn is_dense(&mut self, memref: Value) -> Value {
        if self.ty(memref).has_identity_layout() {
            return self.bool(true);
        }
        let (sizes, strides) = (self.sizes(memref), self.strides(memref));
        self.are_dense(&sizes, &strides)
    }

    /// The same for these sizes and strides.
    pub fn are_dense(&mut self, sizes: &[Value], strides: &[Value]) -> Value {
        let wanted = self.row_major_strides(sizes);
        let fits: Vec<_> = (0..sizes.len())
            .map(|dim| self.has_stride(sizes[dim], strides[dim], wanted[dim]))
            .collect();
        let (dense, empty) = (self.all(&fits), self.is_empty(sizes));
        self.or(dense, empty)
    }

    /// Whether a dimension has the stride `wanted`, or is too short for its stride to matter.
    pub fn has_stride(&mut self, size: Value, stride: Value, wanted: Value) -> Value {
        let equal = self.cmp(IntPredicate::Eq, stride, wanted);
        let short = self.cmp_imm(IntPredicate::Ule, size, 1);
        self.or(equal, short)
    }

    /// What a type can say of these values.
    pub fn extents(&self, values: &[Value]) -> Vec<Extent> {
        values.iter().map(|&value| self.constant_int(value).into()).collect()
    }

    /// An `irjit.view` of type `ty`, whose offset moves along with `shift`. It checks nothing.
    pub fn view_as(
        &mut self,
        ty: Type,
        source: Value,
        shift: Value,
        sizes: &[Value],
        strides: &[Value],
    ) -> Value {
        let offset = self.offset(source);
        let offset = self.add(offset, shift);
        let view = NewOp::new(Irjit::View).operands(&[source, shift, offset]);
        self.value(view.group(sizes).group(strides).result(ty))
    }

    /// As [`Self::view_as`], with a type that states all that is constant.
    pub fn view(
        &mut self,
        source: Value,
        shift: Value,
        sizes: &[Value],
        strides: &[Value],
    ) -> Value {
        let layout = Strided { offset: Extent::Dynamic, strides: self.extents(strides) };
        let ty = self.ty(source).with_shape(&self.shape_of(sizes)).with_strided(layout);
        self.view_as(ty, source, shift, sizes, strides)
    }

    /// Zeroed memory with no layout, whose type states the sizes that are constant.
    pub fn alloc(&mut self, sizes: &[Value], element: Type) -> Value {
        self.alloc_as(Type::memref(&self.shape_of(sizes), element), sizes)
    }

    /// Zeroed memory of type `ty`, given all its sizes.
    pub fn alloc_as(&mut self, ty: Type, sizes: &[Value]) -> Value {
        let dynamic = sizes.iter().zip(ty.shape()).filter(|(_, extent)| extent.is_dynamic());
        let dynamic: Values = dynamic.map(|(&size, _)| size).collect();
        self.value(NewOp::new(MemRef::Alloc).group(&dynamic).result(ty))
    }

    /// Notes a fact about the op that defines `value`.
    pub fn marked(&mut self, value: Value, fact: Fact) -> Value {
        if let Some(op) = self.defining_op(value) {
            self[op].facts.add(fact);
        }
        value
    }

    pub fn load(&mut self, memref: Value, indices: &[Value]) -> Value {
        let element = self.ty(memref).element().clone();
        self.value(NewOp::new(MemRef::Load).operand(memref).group(indices).result(element))
    }

    pub fn store(&mut self, value: Value, memref: Value, indices: &[Value]) -> Op {
        self.build(NewOp::new(MemRef::Store).operands(&[value, memref]).group(indices))
    }

    /// A load that gets no check, at indices that the caller knows to be in bounds.
    pub fn load_proven(&mut self, memref: Value, indices: &[Value]) -> Value {
        let element = self.load(memref, indices);
        self.marked(element, Fact::Proven)
    }

    /// A store that gets no check, at indices that the caller knows to be in bounds.
    pub fn store_proven(&mut self, value: Value, memref: Value, indices: &[Value]) {
        let store = self.store(value, memref, indices);
        self[store].facts.add(Fact::Proven);
    }

    /// Asks for an element's cache line. The element need not exist.
    pub fn prefetch(&mut self, memref: Value, indices: &[Value]) {
        self.prefetch_with(memref, indices, 3);
    }

    /// As [`Self::prefetch`], into the second-level cache.
    pub fn prefetch_far(&mut self, memref: Value, indices: &[Value]) {
        self.prefetch_with(memref, indices, 2);
    }

    fn prefetch_with(&mut self, memref: Value, indices: &[Value], locality: i64) {
        let prefetch = NewOp::new(MemRef::Prefetch)
            .operand(memref)
            .group(indices)
            .with(memref::Prefetch::is_write, false)
            .with(memref::Prefetch::locality, locality)
            .with(memref::Prefetch::is_data, true);
        self.build(prefetch);
    }

    /// Fails the call unless `index` lies in dimension `dim`, which has `size` elements.
    pub fn check_index(&mut self, index: Value, dim: usize, size: Value) {
        let inside = self.cmp(IntPredicate::Ult, index, size);
        let message = format!("index {{}} is out of bounds for dimension {dim} of size {{}}");
        self.check(inside, Hazard::OutOfBounds, &message, &[index, size]);
    }

    /// How many whole elements its storage has room for before a memref's first, and from it on.
    pub fn capacity(&mut self, memref: Value) -> Values {
        self.values(NewOp::new(Irjit::Capacity).operand(memref).results([Type::Index, Type::Index]))
    }

    /// Fails the call unless two sizes are equal. The message has a `{}` for each.
    pub fn check_same_size(&mut self, a: Value, b: Value, message: &str) {
        let equal = self.cmp(IntPredicate::Eq, a, b);
        self.check(equal, Hazard::ShapeMismatch, message, &[a, b]);
    }

    /// A negative size fails its check before it is used, but no type may state it.
    fn shape_of(&self, sizes: &[Value]) -> Vec<Extent> {
        sizes.iter().map(|&size| self.constant_int(size).filter(|&size| size >= 0).into()).collect()
    }
}
