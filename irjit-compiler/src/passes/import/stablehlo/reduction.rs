//! Reductions and scans.

use super::arrays::{self, Formulas};
use super::{Site, hlo, scalar, values};
use crate::prelude::*;
use crate::structured::Operand;

/// The type in which a sum of `element`s is carried.
pub(super) fn carried_as(element: &Type) -> Type {
    if element.is_float() && element.width() < Some(32) { Type::F32 } else { element.clone() }
}

/// `array`, which holds what the input at `position` does, as what that input is combined as.
pub(super) fn promote(b: &mut Builder, site: &Site, array: Value, position: usize) -> Value {
    scalar::convert_all(b, array, site.inputs[position].element(), site.outputs[position].element())
}

/// The inputs of a reduction and their initial values, in the types in which they are combined.
pub(super) struct Reduction {
    pub inputs: Values,
    pub inits: Values,
    body: Block,
    /// The 16-bit float that a plain sum, which is carried in `f32`, is rounded to in the end.
    rounded_to: Option<Type>,
}

impl Reduction {
    pub fn of(b: &mut Builder, site: &Site, body: Block) -> Self {
        let (count, element) = (site.results.len(), site.element());
        let is_widened = count == 1 && carried_as(&element) != element && is_sum(b, body);
        let mut operands = (0..2 * count).map(|at| match is_widened {
            true => {
                scalar::convert_all(b, site.operands[at], site.inputs[at].element(), &Type::F32)
            }
            false => promote(b, site, site.operands[at], at % count),
        });
        let inputs = operands.by_ref().take(count).collect();
        Self { inputs, inits: operands.collect(), body, rounded_to: is_widened.then_some(element) }
    }

    /// The next accumulators, from the accumulators and then the elements.
    pub fn combine(&self, b: &mut Builder, args: &[Value]) -> Values {
        match self.rounded_to {
            Some(_) => smallvec![b.binary(Arith::AddF, args[0], args[1])],
            None => b.copy_body(self.body, args),
        }
    }

    /// Combines the elements that `inputs` pick, over the loops that the map `written` leaves out.
    /// Any inputs beyond the reduction's own only give loops their sizes.
    pub fn run(
        &self,
        b: &mut Builder,
        inputs: Vec<Operand>,
        sizes: &[Value],
        written: &AffineMap,
    ) -> Values {
        let start = |&init: &Value| Operand::new(arrays::fill(b, sizes, init), written.clone());
        let (outputs, given) = (self.inits.iter().map(start).collect(), inputs.len());
        arrays::generic(b, inputs, outputs, &|b, args| {
            self.combine(b, &[&args[given..], &args[..self.inits.len()]].concat())
        })
    }

    pub fn finish(&self, b: &mut Builder, results: Values) -> Values {
        let Some(element) = &self.rounded_to else { return results };
        smallvec![scalar::convert_all(b, results[0], &Type::F32, element)]
    }
}

fn is_sum(module: &Module, body: Block) -> bool {
    let (args, sum) = (&module[body].args, module.defined_by(module.yielded(body)[0], Arith::AddF));
    sum.is_some_and(|sum| args.iter().all(|arg| sum.operands.contains(arg)))
        && values::only_computes(module, body)
}

pub(super) fn reduce(b: &mut Builder, site: &Site) -> Values {
    let (dims, body) = (site.view::<hlo::Reduce>(b).dims, site.body(b));
    let reduction = Reduction::of(b, site, body);
    let sizes = b.sizes_of(reduction.inputs[0]);
    let inputs = reduction.inputs.iter().map(|&it| Operand::whole(b, it)).collect();
    let written = AffineMap::projection(sizes.len(), arrays::others(sizes.len(), &dims));
    let results = reduction.run(b, inputs, &arrays::without(&sizes, &dims), &written);
    reduction.finish(b, results)
}

/// Goes along `dim` of `inputs` in order. `step` takes the totals so far and then the elements, and
/// gives the elements of the results and then the next totals. Those come back in the same order.
pub(super) fn scan(
    b: &mut Builder,
    inputs: &[Value],
    totals: &[Value],
    dim: usize,
    step: Formulas,
) -> Values {
    let sizes = b.sizes_of(inputs[0]);
    let across = AffineMap::projection(sizes.len(), arrays::others(sizes.len(), &[dim]));
    let mut outputs = Vec::new();
    for &input in inputs {
        let empty = b.empty(&sizes, &arrays::element_type(b, input));
        outputs.push(Operand::whole(b, empty));
    }
    for &total in totals {
        let is_scalar = !b.ty(total).is_tensor();
        let total = if is_scalar {
            arrays::fill(b, &arrays::without(&sizes, &[dim]), total)
        } else {
            total
        };
        outputs.push(Operand::new(total, across.clone()));
    }
    let (count, inputs) = (inputs.len(), inputs.iter().map(|&it| Operand::whole(b, it)).collect());
    arrays::generic(b, inputs, outputs, &|b, args| {
        step(b, &[&args[2 * count..], &args[..count]].concat())
    })
}
