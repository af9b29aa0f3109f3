//! A contraction whose one reader transposes its result writes that result the reader's way round.

use super::query::{UseCounts, is_elementwise, is_harmless, maker, on_tensors};
use super::rebuild::{Loops, inverse, through, transposed};
use crate::prelude::*;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut uses = UseCounts::of(module);
    rewrite_inner_first(module, module.root, |b, op| {
        let mut reader = on_tensors(b, op).filter(|it| is_elementwise(b, it))?;
        let written = reader.outputs[0].map.projected_dims()?;
        let (at, contraction) = reader.inputs.iter().enumerate().find_map(|(at, input)| {
            let is_across =
                input.map.is_permutation() && input.map.projected_dims()?.last() != written.last();
            let is_own =
                uses.get(input.value) == 1 && b.defining_block(input.value) == Some(b.block);
            let made = maker(b, input.value).filter(|_| is_across && is_own)?;
            (made.is_contraction(b) && is_harmless(b, &made)).then_some((at, made))
        })?;
        let read = inverse(&reader.inputs[at].map.projected_dims()?);
        let order: Vec<_> = written.iter().map(|&dim| read[dim]).collect();

        // The old contraction is left for dead.
        let (span, output) = (b.span, &contraction.outputs[0]);
        b.span = b[b.owner(contraction.body)?].span;
        context.remark(b.span, "writes its result transposed, as that is read");
        let output = through(output, transposed(b, output.value, &order), &order);
        let loops = Loops::keeping(&contraction, &Vec::from_iter(0..contraction.loop_count()));
        let result = loops.build(b, &contraction, [&contraction.inputs[..], &[output]].concat())[0];
        b.span = span;
        reader.inputs[at] = through(&reader.inputs[at], result, &order);
        let results = reader.results(b);
        Some(uses.replace(b, op, results))
    });
}
