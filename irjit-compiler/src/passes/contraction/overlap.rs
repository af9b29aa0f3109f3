//! The run-time test that lets a contraction be reordered when its definition does not show it safe.

use super::kernel::Emit;
use super::problem::{A, B, OUT, Problem};
use crate::passes::prelude::*;

/// Whether the output's elements are all different, and lie clear of both inputs. The answer means
/// nothing if a loop is empty, but then nothing is written either way.
pub(super) fn is_apart(b: &mut Builder, problem: &Problem) -> Value {
    let [begin, end] = span(b, problem, OUT);
    let mut conditions = distinct_elements(b, problem);
    for input in [A, B] {
        let [first, last] = span(b, problem, input);
        let (below, above) =
            (b.cmp(IntPredicate::Ule, last, begin), b.cmp(IntPredicate::Ule, end, first));
        conditions.push(b.or(below, above));
    }
    b.all(&conditions)
}

/// The address of an operand's lowest byte, and the one after its highest.
fn span(b: &mut Builder, problem: &Problem, operand: usize) -> [Value; 2] {
    let (zero, pointer) = (b.index(0), problem.pointers[operand]);
    let (mut low, mut high) = (zero, b.index(1));
    for each in problem.loops() {
        let steps = b.add_imm(each.size, -1);
        let reach = b.mul(steps, each.strides[operand]);
        let (back, forth) = (b.min(reach, zero), b.max(reach, zero));
        (low, high) = (b.add(low, back), b.add(high, forth));
    }
    let address = b.cast(Irjit::Address, pointer, Type::Index);
    [low, high].map(|elements| {
        let bytes = b.mul_imm(elements, b.element_bytes(pointer));
        b.add(address, bytes)
    })
}

/// For each output loop, whether it steps over all that the loops with no longer strides reach.
fn distinct_elements(b: &mut Builder, problem: &Problem) -> Vec<Value> {
    let zero = b.index(0);
    let stride_and_reach = problem.outs.iter().map(|each| {
        let negated = b.sub(zero, each.strides[OUT]);
        let (stride, steps) = (b.max(each.strides[OUT], negated), b.add_imm(each.size, -1));
        (stride, b.mul(stride, steps))
    });
    let loops: Vec<_> = stride_and_reach.collect();
    let is_clear = |(at, &(stride, _)): (usize, &(Value, Value))| {
        let others = loops.iter().enumerate().filter(|&(other, _)| other != at);
        let inside = others.fold(zero, |inside, (_, &(other, reach))| {
            let is_shorter = b.cmp(IntPredicate::Ule, other, stride);
            let reach = b.select(is_shorter, reach, zero);
            b.add(inside, reach)
        });
        let clear = b.cmp(IntPredicate::Ugt, stride, inside);
        let single = b.cmp_imm(IntPredicate::Ule, problem.outs[at].size, 1);
        b.or(clear, single)
    };
    loops.iter().enumerate().map(is_clear).collect()
}
