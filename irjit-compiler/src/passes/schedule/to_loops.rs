//! `linalg.generic` on memrefs becomes a nest of `scf.for`.

use crate::prelude::*;
use crate::structured::{Generic, IteratorKind, Operand};

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        build_loops(b, &Generic::of(b, op)?);
        Some(Values::new())
    });
}

/// Appends loops that do what `generic` does, with no checks on its operands. The body is copied.
pub(crate) fn build_loops(b: &mut Builder, generic: &Generic) {
    let reorderable = generic.is_reorderable(b);
    let order =
        if reorderable { memory_order(b, generic) } else { (0..generic.loop_count()).collect() };
    let is_invariant = |&&dim: &&usize| generic.outputs.iter().all(|it| !it.map.uses_dim(dim));
    let can_carry = generic.outputs.iter().all(|it| it.map.projected_dims().is_some())
        && (reorderable || generic.has_separate_outputs(b));
    let carrying = if can_carry { order.iter().rev().take_while(is_invariant).count() } else { 0 };
    let (outer, inner) = order.split_at(order.len() - carrying);
    let (sizes, zero, one) = (generic.sizes(b), b.index(0), b.index(1));
    Nest { generic, indices: vec![zero; sizes.len()], sizes, zero, one }.outer(b, outer, inner);
}

/// The loops from the outside in, with the longest strides outside. Those that an output leaves
/// out keep their order, so that each element sees the same steps.
pub(crate) fn memory_order(module: &Module, generic: &Generic) -> Vec<usize> {
    let extents = generic.extents(module);
    let mut order: Vec<_> = (0..generic.loop_count()).collect();
    let cost = |dim: usize| match extents[dim] {
        Extent::Static(1) => u64::MAX,
        _ => {
            let sum = |operands: &[Operand]| -> u64 {
                operands.iter().map(|it| stride_cost(module, it, dim)).sum()
            };
            2 * sum(&generic.inputs) + 3 * sum(&generic.outputs)
        }
    };
    order.sort_by_cached_key(|&dim| std::cmp::Reverse(cost(dim)));
    let is_reduced = |dim: usize| generic.outputs.iter().any(|it| !it.map.uses_dim(dim));
    let reduced = (0..order.len()).filter(|&dim| is_reduced(dim));
    order.iter_mut().filter(|dim| is_reduced(**dim)).zip(reduced).for_each(|(at, dim)| *at = dim);
    order
}

/// How far, on a coarse scale, a step of the loop `dim` moves through an operand.
fn stride_cost(module: &Module, operand: &Operand, dim: usize) -> u64 {
    let ty = module.ty(operand.value);
    let strides = ty.strided().map(|it| it.strides).unwrap_or_default();
    // A stride that the type leaves open is taken to be that of a row-major array.
    let key = |at: usize| match strides.get(at).and_then(|it| it.known()) {
        Some(stride) => (false, stride.unsigned_abs()),
        None => (true, (ty.rank() - at) as u64),
    };
    let cost = |at: usize| {
        let is_inside = |&other: &usize| key(other) < key(at) && ty.shape()[other] != 1.into();
        match (0..ty.rank()).filter(is_inside).count() as u64 {
            0 => 1,
            inside => 16 * inside,
        }
    };
    let moved = operand.map.results.iter().enumerate().filter(|(_, expr)| expr.uses_dim(dim));
    moved.map(|(at, _)| cost(at)).max().unwrap_or(0)
}

struct Nest<'g> {
    generic: &'g Generic,
    sizes: Vec<Value>,
    /// The counter of each loop that is open.
    indices: Vec<Value>,
    zero: Value,
    one: Value,
}

impl Nest<'_> {
    /// The loops `outer`, and in them the loops `inner`, which carry the outputs' elements.
    fn outer(&mut self, b: &mut Builder, outer: &[usize], inner: &[usize]) {
        let generic = self.generic;
        let Some((&dim, rest)) = outer.split_first() else {
            let old: Values = generic.outputs.iter().map(|it| self.load(b, it)).collect();
            let new = self.inner(b, inner, &old);
            for (output, value) in generic.outputs.iter().zip(new) {
                let indices = b.affine_map(&output.map, &self.indices);
                b.store_proven(value, output.value, &indices);
            }
            return;
        };
        let op = b.for_op([self.zero, self.sizes[dim], self.one], &[], |b, counter, _| {
            self.indices[dim] = counter;
            self.outer(b, rest, inner);
            Values::new()
        });
        if generic.iterators[dim] == IteratorKind::Parallel {
            b[op].facts.add(Fact::Parallel);
        }
    }

    fn inner(&mut self, b: &mut Builder, loops: &[usize], carried: &[Value]) -> Values {
        let Some((&dim, rest)) = loops.split_first() else {
            let mut args: Values = self.generic.inputs.iter().map(|it| self.load(b, it)).collect();
            args.extend_from_slice(carried);
            return self.generic.copy_body(b, &args, &self.indices);
        };
        b.for_loop([self.zero, self.sizes[dim], self.one], carried, |b, counter, carried| {
            self.indices[dim] = counter;
            self.inner(b, rest, carried)
        })
    }

    fn load(&self, b: &mut Builder, operand: &Operand) -> Value {
        if !b.ty(operand.value).is_memref() {
            return operand.value;
        }
        let indices = b.affine_map(&operand.map, &self.indices);
        b.load_proven(operand.value, &indices)
    }
}
