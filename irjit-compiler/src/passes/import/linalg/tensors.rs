//! Building ops on tensors.

use super::{Generic, Operand};
use crate::prelude::*;

impl Builder<'_> {
    /// The size of a ranked tensor or memref in one dimension. It asks the earliest value that has
    /// this size, so that the tensors in between need not exist.
    pub fn size_of(&mut self, mut array: Value, mut dim: usize) -> Value {
        // A bound on the work keeps long chains linear in time.
        const STEPS: usize = 64;
        if self.ty(array).is_memref() {
            return self.size(array, dim);
        }
        for _ in 0..STEPS {
            let shape = self.ty(array).shape();
            if let Extent::Static(size) = shape[dim] {
                return self.index(size);
            }
            let Some(op) = self.defining_op(array).map(|op| &self[op]) else { break };
            array = match op.kind {
                OpKind::Tensor(Tensor::Empty) => {
                    let before = shape[..dim].iter().filter(|it| it.is_dynamic()).count();
                    return tensor::Fresh::of(self, op).dynamic_sizes[before];
                }
                OpKind::Tensor(Tensor::Insert | Tensor::InsertSlice) => {
                    tensor::Update::of(self, op).dest
                }
                OpKind::Linalg(Linalg::Generic) => {
                    let before = op.results.iter().take_while(|&&it| it != array).count();
                    linalg::Generic::outputs.get(self, op)[before]
                }
                OpKind::Tensor(Tensor::ExpandShape) => {
                    let size = tensor::ExpandShape::of(self, op).sizes[dim];
                    return self.mixed(size);
                }
                OpKind::Tensor(Tensor::CollapseShape) => {
                    let tensor::CollapseShape { source, mut reassociation } = OpView::of(self, op);
                    let mut parts = reassociation.swap_remove(dim);
                    parts.retain(|&it| self.ty(source).shape()[it] != 1.into());
                    let [part] = parts[..] else { break };
                    dim = part;
                    source
                }
                _ => break,
            };
        }
        let dim = self.index(dim as i64);
        self.tensor_dim(array, dim)
    }

    pub fn sizes_of(&mut self, array: Value) -> Vec<Value> {
        (0..self.ty(array).rank()).map(|dim| self.size_of(array, dim)).collect()
    }

    pub(super) fn tensor_dim(&mut self, tensor: Value, dim: Value) -> Value {
        self.value(NewOp::new(Tensor::Dim).operands(&[tensor, dim]).result(Type::Index))
    }

    /// A tensor of zeros of type `ty`, given all its sizes.
    pub fn empty_as(&mut self, ty: Type, sizes: &[Value]) -> Value {
        let dynamic = sizes.iter().zip(ty.shape()).filter(|(_, extent)| extent.is_dynamic());
        let dynamic: Values = dynamic.map(|(&size, _)| size).collect();
        self.value(NewOp::new(Tensor::Empty).group(&dynamic).result(ty))
    }

    /// A tensor of zeros whose type states the sizes that are constant.
    pub fn empty(&mut self, sizes: &[Value], element: &Type) -> Value {
        self.empty_as(self.tensor_type(sizes, element), sizes)
    }

    pub fn tensor_type(&self, sizes: &[Value], element: &Type) -> Type {
        let stated = |&size| self.constant_int(size).filter(|&size| size >= 0).into();
        Type::tensor(&sizes.iter().map(stated).collect::<Vec<_>>(), element.clone())
    }

    /// `tensor` as another tensor type. Sizes that disagree fail at run time.
    pub fn cast_tensor(&mut self, mut tensor: Value, ty: &Type) -> Value {
        let from = self.ty(tensor).clone();
        if from == *ty {
            return tensor;
        }
        if from.shape().iter().zip(ty.shape()).any(|(a, &b)| !a.admits(b)) {
            tensor = self.cast(
                Tensor::Cast,
                tensor,
                from.with_shape(&vec![Extent::Dynamic; from.rank()]),
            );
        }
        self.cast(Tensor::Cast, tensor, ty.clone())
    }

    pub fn extract(&mut self, tensor: Value, indices: &[Value]) -> Value {
        let element = self.ty(tensor).element().clone();
        self.value(NewOp::new(Tensor::Extract).operand(tensor).group(indices).result(element))
    }

    /// Adds to a slice op the place of a part of type `part`, with unit strides.
    pub fn placed(new: NewOp, offsets: &[Value], part: &Type, sizes: &[Value]) -> NewOp {
        let offsets: Vec<_> = offsets.iter().copied().map(Mixed::Dynamic).collect();
        new.with(tensor::Slice::offsets, offsets)
            .with(tensor::Slice::sizes, stated_sizes(part, sizes))
            .with(tensor::Slice::strides, vec![Mixed::Static(1); sizes.len()])
    }

    /// `dest` with all of `source` in it from `offsets` on.
    pub fn insert_at(&mut self, source: Value, dest: Value, offsets: &[Value]) -> Value {
        let sizes = self.sizes_of(source);
        let new = NewOp::new(Tensor::InsertSlice).operands(&[source, dest]);
        self.value(
            Self::placed(new, offsets, self.ty(source), &sizes).result(self.ty(dest).clone()),
        )
    }

    /// Appends a generic with one output, and gives the tensor or memref that then has its values.
    pub fn compute(
        &mut self,
        inputs: Vec<Operand>,
        output: Operand,
        body: impl FnOnce(&mut Builder, &[Value]) -> Value,
    ) -> Value {
        let array = output.value;
        let op = Generic::new(self, inputs, vec![output], |b, args| smallvec![body(b, args)])
            .build(self);
        self[op].results.first().copied().unwrap_or(array)
    }

    /// `array` with every element set to `value`.
    pub fn fill(&mut self, array: Value, value: Value) -> Value {
        self.compute(Vec::new(), Operand::whole(self, array), |_, _| value)
    }

    /// `array` with every element set to what `element` gives for its indices.
    pub fn generate(
        &mut self,
        array: Value,
        element: impl FnOnce(&mut Builder, &[Value]) -> Value,
    ) -> Value {
        let rank = self.ty(array).rank();
        self.compute(Vec::new(), Operand::whole(self, array), |b, _| {
            let indices: Values = (0..rank).map(|dim| b.loop_index(dim)).collect();
            element(b, &indices)
        })
    }

    /// The induction variable of a loop of the generic whose body is being built.
    pub fn loop_index(&mut self, dim: usize) -> Value {
        self.value(NewOp::new(Linalg::Index).with(linalg::Index::dim, dim).result(Type::Index))
    }
}

/// `sizes` as an op lists them for an array of type `ty`.
pub(crate) fn stated_sizes(ty: &Type, sizes: &[Value]) -> Vec<Mixed> {
    let entry =
        |(extent, &size): (&Extent, _)| extent.known().map_or(Mixed::Dynamic(size), Mixed::Static);
    ty.shape().iter().zip(sizes).map(entry).collect()
}
