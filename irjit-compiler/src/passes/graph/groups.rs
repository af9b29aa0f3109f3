//! Splits a contraction's reduction loop where an input is a collapsed tensor of groups, as weights
//! with a scale for each group are. What makes that tensor can then move into the contraction.

use super::producers::is_widening;
use super::query::on_tensors;
use super::rebuild::Loops;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let generic = on_tensors(b, op).filter(|it| it.is_contraction(b))?;
        let (loops, operands) = (0..generic.inputs.len()).find_map(|at| split(b, &generic, at))?;
        Some(loops.build(b, &generic, operands))
    });
}

/// The loops and operands with which the input `at` is the tensor that it was collapsed from.
fn split(module: &Module, generic: &Generic, at: usize) -> Option<(Loops, Vec<Operand>)> {
    let input = &generic.inputs[at];
    let tensor::CollapseShape { source, reassociation } = OpView::defining(module, input.value)?;
    let (dims, shape) = (input.map.projected_dims()?, module.ty(source).shape());
    let mut joined = dims.iter().zip(&reassociation).filter(|(_, group)| group.len() > 1);
    let (Some((&dim, group)), None) = (joined.next(), joined.next()) else { return None };
    let &[_, inner] = &group[..] else { return None };
    let size = shape[inner].known().filter(|&it| it > 1)?;
    if generic.outputs[0].map.uses_dim(dim) || !is_widening(module, source) {
        return None;
    }
    let new = |old: usize| AffineExpr::Dim((old + usize::from(old > dim)) as u32);
    let within = AffineExpr::Dim(dim as u32 + 1);
    let index = |old| if old == dim { new(old) * size + within.clone() } else { new(old) };
    let mut iterators = generic.iterators.clone();
    iterators.insert(dim, iterators[dim]);
    let old_indices = AffineMap::new(iterators.len(), (0..generic.loop_count()).map(index));
    let indices = dims
        .iter()
        .flat_map(|&old| [new(old)].into_iter().chain((old == dim).then(|| within.clone())));
    let grouped = Operand::new(source, AffineMap::new(iterators.len(), indices));
    let loops = Loops { old_indices, iterators };
    let mut operands: Vec<_> = generic.operands().map(|it| loops.operand(it)).collect();
    operands[at] = grouped;
    Some((loops, operands))
}
