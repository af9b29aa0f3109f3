//! Builds a generic again over other loops, and lays a tensor out in another order.

use super::query::fill_value;
use crate::prelude::*;
use crate::structured::{Generic, IteratorKind, Operand};

/// New loops for a generic.
pub(super) struct Loops {
    /// The index of each old loop, from the new ones.
    pub old_indices: AffineMap,
    pub iterators: Vec<IteratorKind>,
}

impl Loops {
    /// The loops `kept` of `generic`, in that order. The others must run once.
    pub fn keeping(generic: &Generic, kept: &[usize]) -> Self {
        let index = |dim| match kept.iter().position(|&it| it == dim) {
            Some(at) => AffineExpr::Dim(at as u32),
            None => AffineExpr::Const(0),
        };
        Self {
            old_indices: AffineMap::new(kept.len(), (0..generic.loop_count()).map(index)),
            iterators: kept.iter().map(|&dim| generic.iterators[dim]).collect(),
        }
    }

    /// An operand of the old loops as one of the new.
    pub fn operand(&self, old: &Operand) -> Operand {
        Operand::new(old.value, old.map.compose(&self.old_indices))
    }

    /// Appends the body of `generic` under these loops, with `operands` in the places of its own.
    pub fn build(self, b: &mut Builder, generic: &Generic, mut operands: Vec<Operand>) -> Values {
        let outputs = operands.split_off(generic.inputs.len());
        let rebuilt = Generic::new(b, operands, outputs, |b, args| {
            generic.copy_body_with(b, args, &mut |b, dim| {
                let indices: Values =
                    (0..self.iterators.len()).map(|it| b.loop_index(it)).collect();
                b.affine(&self.old_indices.results[dim], &indices, &[])
            })
        });
        Generic { iterators: self.iterators, ..rebuilt }.results(b)
    }
}

/// The items of `list` that `order` names.
pub(super) fn picked<T: Clone>(list: &[T], order: &[usize]) -> Vec<T> {
    order.iter().map(|&at| list[at].clone()).collect()
}

/// The order that undoes `order`.
pub(super) fn inverse(order: &[usize]) -> Vec<usize> {
    let mut places: Vec<_> = (0..order.len()).collect();
    places.sort_by_key(|&at| order[at]);
    places
}

/// The same elements through `tensor`, whose dimensions are those of the operand that `order` names.
pub(super) fn through(operand: &Operand, tensor: Value, order: &[usize]) -> Operand {
    Operand::new(
        tensor,
        AffineMap::new(operand.map.dims as usize, picked(&operand.map.results, order)),
    )
}

/// A tensor of zeros with the dimensions of `tensor` that `order` names.
pub(super) fn empty_like(b: &mut Builder, tensor: Value, order: &[usize]) -> Value {
    let (sizes, ty) = (b.sizes_of(tensor), b.ty(tensor));
    let empty = b.empty_as(ty.with_shape(&picked(ty.shape(), order)), &picked(&sizes, order));
    let is_unread =
        b.defined_by(tensor, Tensor::Empty).is_some_and(|it| it.facts.has(Fact::Uninitialised));
    if is_unread { b.marked(empty, Fact::Uninitialised) } else { empty }
}

/// `tensor` with its dimensions in `order`.
pub(super) fn transposed(b: &mut Builder, tensor: Value, order: &[usize]) -> Value {
    let empty = empty_like(b, tensor, order);
    if b.defined_by(tensor, Tensor::Empty).is_some() {
        return empty;
    }
    if let Some(value) = fill_value(b, tensor) {
        return b.fill(empty, value);
    }
    let input = Operand::new(tensor, AffineMap::projection(order.len(), inverse(order)));
    b.compute(vec![input], Operand::whole(b, empty), |_, elements| elements[0])
}
