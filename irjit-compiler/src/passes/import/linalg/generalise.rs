//! Every structured op becomes a `linalg.generic` that stands behind its shape checks.

use super::{Generic, IteratorKind, checks};
use crate::analysis::uses::Uses;
use crate::prelude::*;
use irjit_ir::dialects::arith::FastMath;

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        if b[op].is(Tensor::Empty) {
            // Its sizes are trusted from here on, even if it is never allocated.
            for size in b[op].operands.clone() {
                let fine = b.cmp_imm(IntPredicate::Sge, size, 0);
                b.check(fine, Hazard::Allocation, "the size {} is negative", &[size]);
            }
        }
        let generic = Generic::of_structured(b, op)?;
        checks::check_shapes(b, &generic);
        free_reductions(b, op, &generic);
        let new = generic.build(b);
        Some(b[new].results.clone())
    });
}

/// Lets each sum or product into an output be reordered, and a sum be fused with its products.
fn free_reductions(module: &mut Module, op: Op, generic: &Generic) {
    if !generic.iterators.contains(&IteratorKind::Reduction) {
        return;
    }
    let uses = Uses::within(module, op);
    for (at, output) in generic.outputs.iter().enumerate() {
        let accumulator = module[generic.body].args[generic.inputs.len() + at];
        let is_reduced = (0..generic.loop_count()).any(|dim| !output.map.uses_dim(dim));
        let steps = reduction_steps(module, &uses, accumulator, generic.yielded(module)[at]);
        let Some(steps) = steps.filter(|_| is_reduced) else { continue };
        let terms = steps.iter().flat_map(|&step| &module[step].operands);
        let terms = terms.filter_map(|&term| module.defining_op(term));
        let is_product =
            |&it: &Op| module[it].is(Arith::MulF) && module[it].parent == Some(generic.body);
        let sums = steps.first().is_some_and(|&step| !module[step].is(Arith::MulF));
        // A term's own factors keep their order.
        let products: Vec<_> = terms.filter(|it| sums && is_product(it)).collect();
        for (ops, order) in [(steps, FastMath::REASSOC), (products, FastMath::default())] {
            for op in ops {
                let flags = arith::fastmath(&module[op]) | order | FastMath::CONTRACT;
                module[op].set(arith::Float::fastmath, Some(flags));
            }
        }
    }
}

/// The ops from `accumulator` to `result`, if they only add to it or only multiply it, and nothing
/// else sees the values on the way.
fn reduction_steps(
    module: &Module,
    uses: &Uses,
    accumulator: Value,
    result: Value,
) -> Option<Vec<Op>> {
    let (mut steps, mut value) = (Vec::new(), accumulator);
    while value != result {
        let &[step] = uses.of(value) else { return None };
        let multiplies = match module[step].kind {
            OpKind::Arith(Arith::AddF) => false,
            OpKind::Arith(Arith::SubF) if arith::Binary::of(module, step).lhs == value => false,
            OpKind::Arith(Arith::MulF) => true,
            _ => return None,
        };
        if steps.last().is_some_and(|&last: &Op| module[last].is(Arith::MulF) != multiplies) {
            return None;
        }
        steps.push(step);
        value = module[step].result();
    }
    (uses.of(result).len() == 1).then_some(steps)
}
