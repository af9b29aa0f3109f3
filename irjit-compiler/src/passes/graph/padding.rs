//! Makes a padding write each element once.
//!
//! Only the margins are filled. Later readers of the source read it from inside the padded tensor, so
//! that the op which makes it can write there and nowhere else.

use super::query::{Insertion, fill_value, maker, on_tensors};
use super::rebuild::empty_like;
use crate::prelude::*;

/// With fewer elements than this, one fill is as quick as several.
const FEWEST_ELEMENTS: i64 = 1 << 12;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut inside = ValueMap::default();
    rewrite_inner_first(module, module.root, |b, op| {
        if let Some(mut generic) = on_tensors(b, op) {
            let is_here = |it: &&Value| b.defining_block(**it) == Some(b.block);
            let moved: Vec<_> =
                generic.inputs.iter().map(|it| inside.get(&it.value).filter(is_here)).collect();
            moved.iter().flatten().next()?;
            generic
                .inputs
                .iter_mut()
                .zip(moved)
                .for_each(|(it, new)| it.value = *new.unwrap_or(&it.value));
            return Some(generic.results(b));
        }
        let dest = tensor::InsertSlice::cast(b, op)?.dest;
        let (value, count) = (fill_value(b, dest)?, b.ty(dest).element_count());
        let padding = Insertion::of(b, op)?;
        if context.chooser.takes(count.is_some_and(|it| it < FEWEST_ELEMENTS)) {
            return None;
        }
        let padded = Insertion {
            dest: margins(b, &padding, value),
            margins: padding.margins.clone(),
            ..padding
        }
        .build(b);
        if maker(b, padding.source).is_some() {
            inside.insert(padding.source, interior(b, &padding, padded));
        }
        Some(smallvec![padded])
    });
}

/// A tensor with `value` in the margins of `padding`, and the rest yet to be written.
fn margins(b: &mut Builder, padding: &Insertion, value: Value) -> Value {
    let (inner, ty) = (b.sizes_of(padding.source), b.ty(padding.dest).clone());
    let empty = empty_like(b, padding.dest, &Vec::from_iter(0..ty.rank()));
    let mut padded = b.marked(empty, Fact::Uninitialised);
    let (mut sizes, mut offsets) = (b.sizes_of(padding.dest), vec![b.index(0); ty.rank()]);
    for (dim, &[before, after]) in padding.margins.iter().enumerate() {
        let (first, end) = (b.index(before), b.add_imm(inner[dim], before));
        for (start, length) in
            [(offsets[dim], before), (end, after)].into_iter().filter(|it| it.1 > 0)
        {
            (offsets[dim], sizes[dim]) = (start, b.index(length));
            let part = b.empty(&sizes, ty.element());
            let part = b.fill(part, value);
            padded = b.insert_at(part, padded, &offsets);
        }
        (offsets[dim], sizes[dim]) = (first, inner[dim]);
    }
    padded
}

fn interior(b: &mut Builder, padding: &Insertion, padded: Value) -> Value {
    let (ty, sizes) = (b.ty(padding.source).clone(), b.sizes_of(padding.source));
    let offsets: Values = padding.margins.iter().map(|it| b.index(it[0])).collect();
    let slice = NewOp::new(Tensor::ExtractSlice).operand(padded);
    b.value(Builder::placed(slice, &offsets, &ty, &sizes).result(ty))
}
