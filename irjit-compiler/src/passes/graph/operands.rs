//! Takes from a generic the outputs that nobody needs, such as the place beside a maximum, and the
//! inputs that are one constant throughout.

use super::query::{UseCounts, is_harmless, on_tensors};
use crate::prelude::*;
use crate::structured::{Generic, Operand};

pub(super) fn run(module: &mut Module, _: &Context) {
    let uses = UseCounts::of(module);
    rewrite_inner_first(module, module.root, |b, op| {
        let generic = on_tensors(b, op)?;
        let is_used: Vec<_> = b[op].results.iter().map(|&it| uses.get(it) > 0).collect();
        let needed = needed_outputs(b, &generic, is_used);
        let is_kept: Vec<_> =
            generic.inputs.iter().map(|it| splat(b, it.value).is_none()).chain(needed).collect();
        let kept = |range: std::ops::Range<usize>| -> Vec<Operand> {
            let all = generic.operands().enumerate();
            all.filter(|(at, _)| range.contains(at) && is_kept[*at])
                .map(|it| it.1.clone())
                .collect()
        };
        let first_output = generic.inputs.len();
        let (inputs, outputs) = (kept(0..first_output), kept(first_output..is_kept.len()));
        let gives_size = |dim| {
            inputs.iter().chain(&outputs).any(|it| it.map.results.contains(&AffineExpr::Dim(dim)))
        };
        if !is_kept.contains(&false)
            || outputs.is_empty()
            || !(0..generic.loop_count() as u32).all(gives_size)
        {
            return None;
        }
        let smaller = Generic::new(b, inputs, outputs, |b, args| {
            let mut args = args.iter().copied();
            let element = |(operand, &is_kept): (&Operand, &bool)| match splat(b, operand.value) {
                _ if is_kept => args.next(),
                Some(constant) => Some(b.constant_of(constant)),
                None => Some(b.number(0.0, &b.ty(operand.value).element().clone())),
            };
            let elements: Values = generic.operands().zip(&is_kept).filter_map(element).collect();
            let results = generic.copy_body_with(b, &elements, &mut |b, dim| b.loop_index(dim));
            results
                .into_iter()
                .zip(&is_kept[first_output..])
                .filter(|it| *it.1)
                .map(|it| it.0)
                .collect()
        });
        let mut results =
            Generic { iterators: generic.iterators.clone(), ..smaller }.results(b).into_iter();
        let result = |(old, &is_kept): (&Operand, &bool)| {
            if is_kept { results.next() } else { Some(old.value) }
        };
        generic.outputs.iter().zip(&is_kept[first_output..]).map(result).collect()
    });
}

/// The number in every element of a constant tensor.
fn splat(module: &Module, tensor: Value) -> Option<Attr> {
    let dense = module.constant(tensor).filter(|_| module.ty(tensor).is_tensor())?.as_dense()?;
    (is_number(module.ty(tensor).element()) && dense.is_splat() && !dense.is_empty())
        .then(|| dense.get(0))
}

fn is_number(ty: &Type) -> bool {
    ty.is_float() || ty.is_signless_int() || *ty == Type::Index
}

/// For each output, whether it is used, or goes into one that is.
fn needed_outputs(module: &Module, generic: &Generic, mut needed: Vec<bool>) -> Vec<bool> {
    let are_numbers = generic.outputs.iter().all(|it| is_number(module.ty(it.value).element()));
    if !needed.contains(&false) || !are_numbers || !is_harmless(module, generic) {
        return vec![true; needed.len()];
    }
    let (accumulators, yielded) =
        (&module[generic.body].args[generic.inputs.len()..], generic.yielded(module));
    let mut pending: Vec<_> =
        yielded.iter().zip(&needed).filter(|it| *it.1).map(|it| *it.0).collect();
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if !seen.insert(value) || module.defining_block(value) != Some(generic.body) {
            continue;
        }
        if let Some(at) = accumulators.iter().position(|&it| it == value) {
            needed[at] = true;
            pending.push(yielded[at]);
        }
        pending.extend(module.defining_op(value).iter().flat_map(|&op| &module[op].operands));
    }
    needed
}
