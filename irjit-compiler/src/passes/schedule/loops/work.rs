//! Estimates the cost of a loop's iterations, from values that exist before it.

use crate::analysis::dependence::{Loop, lone};
use crate::analysis::linear::Linear;
use crate::machine::cost;
use crate::prelude::*;

/// Estimates stop here, so that the product of two cannot overflow.
const MOST: i64 = 1 << 24;
/// How often a loop is taken to run if nothing says.
const GUESSED_TRIPS: i64 = 16;

/// About what one iteration costs. It is positive.
pub(super) fn iteration_cost(b: &mut Builder, counted: Loop) -> Value {
    cost_of(b, counted, counted.body)
}

fn cost_of(b: &mut Builder, outer: Loop, block: Block) -> Value {
    let ops = b[block].ops.clone();
    let mut work = b.index(ops.iter().map(|&op| cost(&b[op])).sum::<i64>().max(1));
    for op in ops {
        for inner in b.blocks(op).collect::<Vec<_>>() {
            let (each, trips) = (cost_of(b, outer, inner), trips(b, outer, op));
            let all = b.mul(each, trips);
            work = b.add(work, all);
        }
    }
    b.binary_imm(Arith::MinUI, work, MOST)
}

/// About how often the regions of `op` run, from values that exist before `outer`.
fn trips(b: &mut Builder, outer: Loop, op: Op) -> Value {
    let Some(counted) = Loop::of(b, op) else {
        return b.index(if b[op].is(Scf::If) { 1 } else { GUESSED_TRIPS });
    };
    let [lower, upper] = [counted.lower, counted.upper].map(|it| Linear::of(b, it));
    let mut length = upper.plus(-1, &lower);
    // A tile is taken to be whole.
    for (value, factor) in length.terms.clone() {
        let least = b.defined_by(value, Arith::MinSI).or(b.defined_by(value, Arith::MinUI));
        let sides = least.into_iter().flat_map(|op| op.operands.iter().copied());
        let with = |side| length.clone().plus(factor, &Linear::of(b, side).plus(-1, &lone(value)));
        let is_known = |it: &Linear| it.terms.iter().all(|term| outer.is_invariant(b, term.0));
        length = sides.map(with).filter(is_known).min_by_key(|it| it.terms.len()).unwrap_or(length);
    }
    // An induction variable in a bound is taken at the end of its range that makes the loop longest.
    for around in b.ancestors(op).skip(1).filter_map(|it| Loop::of(b, it)) {
        let factor = length.coefficient(around.induction_var);
        length.add_term(around.induction_var, factor.wrapping_neg());
        length = length
            .plus(factor, &Linear::of(b, if factor > 0 { around.upper } else { around.lower }));
        if around == outer {
            break;
        }
    }
    if !length.terms.iter().all(|term| outer.is_invariant(b, term.0)) {
        return b.index(GUESSED_TRIPS);
    }
    let length = b.linear(&length, &ValueMap::default());
    let step = b.index(counted.constant_step(b).unwrap_or(1));
    let trips = b.divide(Arith::DivSI, length, step);
    let trips = b.binary_imm(Arith::MaxSI, trips, 0);
    b.binary_imm(Arith::MinSI, trips, MOST)
}
