//! Writes a statement as a `linalg.generic` on views that have a dimension for each loop.

use super::statement::Statement;
use crate::analysis::dependence::{Access, Loop};
use crate::analysis::distinct::has_distinct_elements;
use crate::passes::check::{lies_within, reach};
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// The iterations of a statement.
pub(super) struct Space {
    induction_vars: Vec<Value>,
    lowers: Vec<Value>,
    sizes: Vec<Value>,
}

impl Space {
    pub fn of(b: &mut Builder, statement: &Statement) -> Self {
        let side = |it: &Loop| (it.lower, it.length_from(b, it.lower));
        Self::within(&statement.loops, statement.loops.iter().map(side))
    }

    /// Those in a box, given the start and the size of each loop.
    pub fn within(loops: &[Loop], sides: impl IntoIterator<Item = (Value, Value)>) -> Self {
        let (lowers, sizes) = sides.into_iter().unzip();
        Self { induction_vars: loops.iter().map(|it| it.induction_var).collect(), lowers, sizes }
    }

    pub fn has_iterations(&self, b: &mut Builder) -> Value {
        let is_empty = b.is_empty(&self.sizes);
        b.not(is_empty)
    }

    /// Whether each subscript of `access` lies within its dimension throughout, with no loop empty.
    pub fn is_in_bounds(&self, b: &mut Builder, access: &Access) -> Value {
        let corner = self.induction_vars.iter().copied().zip(self.lowers.iter().copied()).collect();
        let mut conditions =
            Vec::from_iter(self.sizes.iter().map(|&it| b.cmp_imm(IntPredicate::Sgt, it, 0)));
        for (dim, subscript) in access.subscripts().iter().enumerate() {
            let steps = self.induction_vars.iter().map(|&it| b.index(subscript.coefficient(it)));
            let (steps, first) = (Values::from_iter(steps), b.linear(subscript, &corner));
            let span = reach(b, first, &self.sizes, &steps);
            let (zero, size) = (b.index(0), b.size(access.memref, dim));
            conditions.push(lies_within(b, span, zero, size));
        }
        b.all(&conditions)
    }

    /// The elements that an access takes, with the loops in the order of its subscripts.
    pub fn operand(&self, b: &mut Builder, access: &Access) -> Operand {
        let zero = b.index(0);
        let (mut shift, mut steps) = (zero, vec![zero; self.induction_vars.len()]);
        let mut dims = Vec::new();
        for (subscript, stride) in access.subscripts().iter().zip(b.strides(access.memref)) {
            let mut first = b.index(subscript.constant);
            for &(value, times) in &subscript.terms {
                let dim = self.induction_vars.iter().position(|&it| it == value);
                let start =
                    b.binary_imm(Arith::MulI, dim.map_or(value, |dim| self.lowers[dim]), times);
                first = b.add(first, start);
                if let Some(dim) = dim {
                    let step = b.binary_imm(Arith::MulI, stride, times);
                    steps[dim] = b.add(steps[dim], step);
                    dims.extend((!dims.contains(&dim)).then_some(dim));
                }
            }
            let distance = b.mul(first, stride);
            shift = b.add(shift, distance);
        }
        let [sizes, strides] =
            [&self.sizes, &steps].map(|all| dims.iter().map(|&dim| all[dim]).collect::<Vec<_>>());
        let view = b.view(access.memref, shift, &sizes, &strides);
        // No subscript of a statement's store has two induction variables.
        if access.writes && has_distinct_elements(b, access.memref) {
            b.marked(view, Fact::Distinct);
        }
        Operand::new(view, AffineMap::projection(self.induction_vars.len(), dims))
    }

    pub fn inputs(&self, b: &mut Builder, statement: &Statement) -> Vec<Operand> {
        statement.inputs.iter().map(|it| self.operand(b, it)).collect()
    }

    /// A copy of a matrix, with its rows as columns.
    pub fn transposed(&self, b: &mut Builder, matrix: &Operand) -> Operand {
        let dims = Vec::from_iter(matrix.map.projected_dims().into_iter().flatten().rev());
        let sizes: Vec<_> = dims.iter().map(|&dim| self.sizes[dim]).collect();
        let copy = b.alloc(&sizes, b.ty(matrix.value).element().clone());
        let (from, to) =
            (Operand::new(matrix.value, AffineMap::projection(2, [1, 0])), Operand::whole(b, copy));
        Generic::new(b, vec![from], vec![to], |_, args| smallvec![args[0]]).build(b);
        Operand::new(
            b.marked(copy, Fact::Uninitialised),
            AffineMap::projection(self.sizes.len(), dims),
        )
    }

    /// Fresh memory with an element for each iteration of the first `depth` loops.
    pub fn temporary(&self, b: &mut Builder, depth: usize, element: Type) -> Operand {
        let memory = b.alloc(&self.sizes[..depth], element);
        let memory = b.marked(memory, Fact::Uninitialised);
        Operand::new(memory, AffineMap::projection(self.induction_vars.len(), 0..depth))
    }

    /// The indices into `operand` in a copy of the nest, whose induction variables `map` has.
    pub fn element(&self, b: &mut Builder, operand: &Operand, map: &ValueMap) -> Vec<Value> {
        let dims = operand.map.projected_dims().unwrap_or_default();
        dims.into_iter()
            .map(|dim| b.sub(map[&self.induction_vars[dim]], self.lowers[dim]))
            .collect()
    }
}

pub(super) fn build(b: &mut Builder, statement: &Statement, inputs: Vec<Operand>, output: Operand) {
    let elements = statement.inputs.iter().map(|it| b[it.op].result()).chain([statement.before]);
    let elements = Values::from_iter(elements);
    compute(b, statement.loops[0], statement.after, &elements, inputs, output);
}

/// As [`build`], by way of a dense copy of `output`, which nothing else may reach. A register tile then
/// spans the ends of its rows, however short those are.
pub(super) fn build_staged(
    b: &mut Builder,
    statement: &Statement,
    inputs: Vec<Operand>,
    output: Operand,
) {
    let (sizes, element) = (b.sizes(output.value), b.ty(output.value).element().clone());
    let dense = b.alloc(&sizes, element);
    b.marked(dense, Fact::Uninitialised);
    let copy = |b: &mut Builder, from, to| {
        let [from, to] = [from, to].map(|it| vec![Operand::whole(b, it)]);
        Generic::new(b, from, to, |_, args| smallvec![args[0]]).build(b);
    };
    copy(b, output.value, dense);
    build(b, statement, inputs, Operand::new(dense, output.map.clone()));
    copy(b, dense, output.value);
}

/// Appends a generic that computes `value` as `nest` does, from the `elements` of its operands.
pub(super) fn compute(
    b: &mut Builder,
    nest: Loop,
    value: Value,
    elements: &[Value],
    inputs: Vec<Operand>,
    output: Operand,
) {
    let generic = Generic::new(b, inputs, vec![output], |b, args| {
        let mut map = elements.iter().copied().zip(args.iter().copied()).collect();
        smallvec![copy_value(b, value, nest.op, &mut map)]
    });
    generic.build(b);
}

/// Copies the ops of `nest` that lead from the values in `map` to `value`.
pub(super) fn copy_value(b: &mut Builder, value: Value, nest: Op, map: &mut ValueMap) -> Value {
    if let Some(op) =
        b.defining_op(value).filter(|_| !map.contains_key(&value) && b.is_defined_in(value, nest))
    {
        for operand in b[op].operands.clone() {
            copy_value(b, operand, nest, map);
        }
        b.copy(op, map);
    }
    *map.get(&value).unwrap_or(&value)
}
