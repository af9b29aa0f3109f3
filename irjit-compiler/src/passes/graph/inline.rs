//! Builds a generic that has the body of an elementwise producer inside its own.

use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// A fused op's streams stay within what a core can follow.
const MOST_INPUTS: usize = 12;
const MOST_INDEX_NODES: usize = 64;

/// `consumer` computing the elements of its operand `at` as `producer` would.
pub(super) fn inline(
    b: &mut Builder,
    consumer: &Generic,
    at: usize,
    producer: &Generic,
) -> Option<Generic> {
    let (read, written) =
        (&consumer.operands().nth(at)?.map, producer.outputs[0].map.projected_dims()?);
    let position = |dim| written.iter().position(|&it| it == dim);
    let indices = (0..written.len()).filter_map(position).map(|it| read.results[it].clone());
    let indices = AffineMap::new(consumer.loop_count(), indices);
    let needed = producer.inputs.len() + usize::from(!producer.overwrites(b, 0));
    let inputs = producer.operands().take(needed);
    let inputs = inputs.map(|it| Some(Operand::new(it.value, compose(&it.map, &indices)?)));
    let inputs: Vec<_> = inputs.collect::<Option<_>>()?;
    replace_operand(b, consumer, at, &inputs, |b, elements| {
        let mut index_of = |b: &mut Builder, dim: usize| {
            let outer: Values = (0..consumer.loop_count()).map(|it| b.loop_index(it)).collect();
            b.affine(&indices.results[dim], &outer, &[])
        };
        producer.copy_body_with(b, elements, &mut index_of)[0]
    })
}

/// `outer` after `inner`, unless that is large, or simplifies an index to a bare loop. That would
/// say that the dimension is as long as the loop, where it is only known to be long enough.
fn compose(outer: &AffineMap, inner: &AffineMap) -> Option<AffineMap> {
    let composed = outer.compose(inner);
    let is_fine = |(old, new): (&AffineExpr, &AffineExpr)| {
        let was_bare = old.dim().is_some_and(|dim| inner.results[dim].dim().is_some());
        let nodes = std::cell::Cell::new(0);
        let is_large = new.any(&|_| nodes.replace(nodes.get() + 1) == MOST_INDEX_NODES);
        !is_large && (was_bare || new.dim().is_none())
    };
    outer.results.iter().zip(composed.results.iter()).all(is_fine).then_some(composed)
}

/// `consumer` with the element of its operand `at` given by `element`, from those of `added`.
fn replace_operand(
    b: &mut Builder,
    consumer: &Generic,
    at: usize,
    added: &[Operand],
    element: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Option<Generic> {
    let replaced = consumer.operands().nth(at)?;
    let mut inputs = Vec::new();
    for input in consumer.inputs.iter().filter(|&it| it != replaced).chain(added) {
        if !inputs.contains(input) {
            inputs.push(input.clone());
        }
    }
    let mut outputs = consumer.outputs.clone();
    let gives_size = |dim| {
        inputs.iter().chain(&outputs).any(|it| it.map.results.contains(&AffineExpr::Dim(dim)))
    };
    if inputs.len() > MOST_INPUTS || !(0..consumer.loop_count() as u32).all(gives_size) {
        return None;
    }
    // A dynamic size between them may have hidden sizes that disagree, and a check has failed by now.
    if !types_admit(b, &Generic { inputs: inputs.clone(), ..consumer.clone() }) {
        return None;
    }
    if let Some(output) = at.checked_sub(consumer.inputs.len()) {
        let sizes = b.sizes_of(replaced.value);
        outputs[output].value = b.empty_as(b.ty(replaced.value).clone(), &sizes);
    }
    let fused = Generic::new(b, inputs.clone(), outputs, |b, args| {
        let arg = |operand: &Operand| inputs.iter().position(|it| it == operand).map(|it| args[it]);
        let made = element(b, &added.iter().filter_map(arg).collect::<Values>());
        let mut elements: Values =
            consumer.inputs.iter().map(|it| arg(it).unwrap_or(made)).collect();
        elements.extend_from_slice(&args[inputs.len()..]);
        elements[at] = made;
        consumer.copy_body_with(b, &elements, &mut |b, dim| b.loop_index(dim))
    });
    Some(Generic { iterators: consumer.iterators.clone(), ..fused })
}

/// Whether the operands' types admit the first and the last iteration of `generic`.
fn types_admit(module: &Module, generic: &Generic) -> bool {
    let extents = generic.extents(module);
    let last = |dim: usize| match extents[dim].known() {
        Some(size) => AffineExpr::Const(size - 1),
        None => AffineExpr::Dim(dim as u32),
    };
    let admits = |(expr, size): (&AffineExpr, &Extent)| match (expr.dim(), size.known()) {
        (_, None) => true,
        (Some(dim), _) => extents[dim] == *size,
        (None, Some(size)) => {
            let ends = [expr.map_dims(&|_| AffineExpr::Const(0)), expr.map_dims(&last)];
            extents.contains(&0.into())
                || ends.iter().filter_map(AffineExpr::constant).all(|it| (0..size).contains(&it))
        }
    };
    generic.operands().all(|it| it.map.results.iter().zip(module.ty(it.value).shape()).all(admits))
}
