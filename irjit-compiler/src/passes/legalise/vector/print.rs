//! `vector.print` of a vector becomes loops that print its lanes.

use super::flat;
use super::window::Window;
use crate::prelude::*;
use irjit_ir::dialects::vector::Punctuation;

pub(super) fn lower(b: &mut Builder, op: &Operation) -> Option<Values> {
    let vector::Print { source, punctuation, .. } = vector::Print::of(b, op);
    let source = source.filter(|&it| b.ty(it).is_vector())?;
    let window = if b.ty(source).rank() == 0 { Window::run(0, 1) } else { Window::of(b, source) };
    let memory = flat::spill(b, source);
    print_part(b, memory, &window, &[]);
    print(b, &[], punctuation.unwrap_or(Punctuation::NewLine));
    Some(Values::new())
}

fn print(b: &mut Builder, source: &[Value], punctuation: Punctuation) {
    b.build(
        NewOp::new(Vector::Print).group(source).with(vector::Print::punctuation, Some(punctuation)),
    );
}

fn print_part(b: &mut Builder, memory: Value, window: &Window, position: &[Value]) {
    let Some(&size) = window.sizes.get(position.len()) else {
        let lane = window.lane_at(b, position);
        let element = b.load_proven(memory, &[lane]);
        return print(b, &[element], Punctuation::None);
    };
    print(b, &[], Punctuation::Open);
    let range = [0, size, 1].map(|it| b.index(it));
    let each = b.for_op(range, &[], |b, index, _| {
        let follows = b.cmp_imm(IntPredicate::Ne, index, 0);
        b.if_then(follows, |b| print(b, &[], Punctuation::Comma));
        print_part(b, memory, window, &[position, &[index]].concat());
        Values::new()
    });
    b[each].facts.add(Fact::Cold);
    print(b, &[], Punctuation::Close);
}
