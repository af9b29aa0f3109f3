//! A loop over a window, such as that from `x` to `x + 5`, counts from zero instead. Its bounds then
//! stay the same while the window moves.

use super::{Speculation, Speculations};
use crate::analysis::dependence::Loop;
use crate::analysis::linear::Linear;
use crate::analysis::loops::counting_loop;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    let lengths = Speculations::guarded(module, propose);
    if !lengths.is_empty() {
        rewrite_inner_first(module, module.root, |b, op| {
            let length = *lengths.get(&op)?;
            Some(count_from_zero(b, Loop::of(b, op)?, length))
        });
    }
}

fn propose(b: &mut Builder, op: Op) -> Option<Speculation> {
    let window = Loop::of(b, op)?;
    let start = Linear::of(b, window.lower);
    let length = Linear::of(b, window.upper).plus(-1, &start);
    // Under a loop with a longer step it is a tile, which is as well left so.
    let slides = |&(value, _): &(Value, i64)| {
        counting_loop(b, value).is_some_and(|it| b.constant_int(it.step) == Some(1))
            && length.coefficient(value) == 0
    };
    let is_fixed = |&(value, _): &(Value, i64)| {
        counting_loop(b, value).is_none()
            && b.parent_op(op).is_some_and(|it| !b.is_defined_in(value, it))
    };
    if !start.terms.iter().any(slides) || !length.terms.iter().all(is_fixed) {
        return None;
    }
    open_loop(b, op).filter(|_| b[op].facts == Facts::default())?;
    let value = b.linear(&length, &ValueMap::default());
    let is_in_order = b.cmp(IntPredicate::Sle, window.lower, window.upper);
    let is_natural = b.cmp_imm(IntPredicate::Sge, value, 0);
    Some(Speculation { value, conditions: smallvec![is_in_order, is_natural] })
}

/// Appends a loop in place of `window`, whose bounds lie `length` apart with no wrapping.
pub(crate) fn count_from_zero(b: &mut Builder, window: Loop, length: Value) -> Values {
    let (range, inits) = ([b.index(0), length, window.step], window.inits(b));
    b.for_loop(range, &inits, |b, distance, carried| {
        let index = b.add(window.lower, distance);
        b.move_body(window.body, &[&[index], carried].concat())
    })
}
