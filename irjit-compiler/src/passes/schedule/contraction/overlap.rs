//! The run-time test that lets a contraction be reordered when its definition does not show it safe.

use super::problem::{A, B, OUT, Problem};
use crate::prelude::*;

/// Whether the output's elements are all different, and lie clear of both inputs. The answer means
/// nothing if a loop is empty, but then nothing is written either way.
pub(super) fn is_apart(b: &mut Builder, problem: &Problem) -> Value {
    let [out, first, second] = [OUT, A, B].map(|operand| {
        let dimensions: Vec<_> = problem.loops().map(|it| (it.size, it.strides[operand])).collect();
        b.byte_span(problem.pointers[operand], &dimensions)
    });
    let dimensions: Vec<_> = problem.outs.iter().map(|it| (it.size, it.strides[OUT])).collect();
    let conditions = [
        b.elements_are_distinct(&dimensions),
        b.spans_are_apart(out, first),
        b.spans_are_apart(out, second),
    ];
    b.all(&conditions)
}
