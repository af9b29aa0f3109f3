//! Reductions, contractions and scans. Each result combines its terms in row-major order.

use super::combine::{self, accumulate, signless};
use super::flat::{self, flatten, lanes, most_lanes};
use super::window::{Window, stretch};
use crate::prelude::*;
use irjit_ir::dialects::vector::{CombiningKind, Contraction, sizes};

/// The most steps, and the most lanes in all steps, of a reduction that is written out in full.
const MOST_STEPS: i64 = 64;
const MOST_WORK: i64 = 4096;

pub(super) fn reduction(b: &mut Builder, op: &Operation) -> Value {
    let vector::Reduction { kind, source, acc, .. } = vector::Reduction::of(b, op);
    let source = flatten(b, source);
    let reduced = flat::reduce(b, kind, source, acc.as_slice());
    if let Some(new) = b.defining_op(reduced) {
        b[new].inherit(op);
    }
    reduced
}

pub(super) fn multi_reduction(b: &mut Builder, op: &Operation) -> Value {
    let vector::MultiReduction { kind, source, acc, dims } = OpView::of(b, op);
    let [source, acc] = [source, acc].map(|it| signless(b, it));
    let window = Window::of(b, source);
    let kept = (0..window.sizes.len()).filter(|dim| !dims.contains(dim)).collect();
    Fold { kind, factors: vec![(source, window)], kept, fused: false }.run(b, acc)
}

pub(super) fn contract(b: &mut Builder, op: &Operation, fused: bool) -> Value {
    let Contraction { sizes, dims: [lhs, rhs, kept] } =
        Contraction::of(b, op).expect("the verifier has read this contraction");
    let spread = |(&factor, dims)| (factor, Window::of(b, factor).spread(dims, &sizes));
    let factors = op.operands.iter().zip([lhs, rhs]).map(spread).collect();
    Fold { kind: op.combining_kind(), factors, kept, fused }.run(b, vector::Contract::of(b, op).acc)
}

pub(super) fn outer_product(b: &mut Builder, op: &Operation) -> Value {
    let shape = sizes(b.ty(op.result()));
    let vector::OuterProduct { lhs, rhs, acc } = vector::OuterProduct::of(b, op);
    let [lhs, rhs] = [lhs, rhs].map(|it| signless(b, it));
    let factors = [Window::of(b, lhs).spread([0], &shape).take(b, lhs), stretch(b, rhs, &shape)];
    let Some(acc) = acc else {
        return combine::combine(b, CombiningKind::Mul, factors[0], factors[1]);
    };
    let acc = flat::reshape(b, acc, &b.ty(factors[0]).clone());
    accumulate(b, op.combining_kind(), acc, &factors, true)
}

/// Products over an iteration space, combined along all its dimensions but some.
struct Fold {
    kind: CombiningKind,
    /// Each factor, with its lane at each point of the space.
    factors: Vec<(Value, Window)>,
    /// The dimensions of the result.
    kept: Vec<usize>,
    fused: bool,
}

impl Fold {
    fn run(&self, b: &mut Builder, acc: Value) -> Value {
        let space = &self.factors[0].1;
        let reduced: Vec<_> = (0..space.sizes.len()).filter(|it| !self.kept.contains(it)).collect();
        let (steps, len) = (space.select(&reduced).count(), lanes(b, acc));
        let most = most_lanes(b.ty(acc));
        let is_big = len > most || self.factors.iter().any(|it| flat::is_big(b.ty(it.0)));
        if len == 1 && steps <= most {
            self.across_lanes(b, acc, &reduced)
        } else if !is_big && steps <= MOST_STEPS && steps * len <= MOST_WORK {
            self.unrolled(b, acc, &reduced)
        } else {
            self.in_loops(b, acc, &reduced)
        }
    }

    fn across_lanes(&self, b: &mut Builder, acc: Value, reduced: &[usize]) -> Value {
        let element = b.ty(acc).element().clone();
        let take = |(factor, window): &(Value, Window)| window.select(reduced).take(b, *factor);
        let factors: Values = self.factors.iter().map(take).collect();
        let terms = combine::product(b, &factors, &element);
        let acc = flat::reshape(b, acc, &element);
        flat::reduce(b, self.kind, terms, &[acc])
    }

    fn unrolled(&self, b: &mut Builder, acc: Value, reduced: &[usize]) -> Value {
        let offsets: Vec<_> = self.factors.iter().map(|it| it.1.select(reduced).lanes()).collect();
        (0..offsets[0].len()).fold(flatten(b, acc), |acc, step| {
            let take = |((factor, window), offsets): (&(Value, Window), &Vec<i64>)| {
                Window { offset: offsets[step], ..window.select(&self.kept) }.take(b, *factor)
            };
            let factors: Values = self.factors.iter().zip(&offsets).map(take).collect();
            accumulate(b, self.kind, acc, &factors, self.fused)
        })
    }

    /// The result's last dimension is the innermost loop, so that it can be vectorised.
    fn in_loops(&self, b: &mut Builder, acc: Value, reduced: &[usize]) -> Value {
        let (outer, inner) = self.kept.split_at(self.kept.len().saturating_sub(1));
        let (order, space) = ([outer, reduced, inner].concat(), &self.factors[0].1);
        let in_result = Window::of(b, acc).spread(self.kept.clone(), &space.sizes).select(&order);
        let spill =
            |(factor, window): &(Value, Window)| (flat::spill(b, *factor), window.select(&order));
        let factors: Vec<_> = self.factors.iter().map(spill).collect();
        let (result, sizes) = (flat::copy_to_scratch(b, acc), flat::indices(b, &in_result.sizes));
        b.nest(&sizes, &mut |b, point| {
            let get = |(memory, window): &(Value, Window)| {
                let lane = window.lane_at(b, point);
                b.load_proven(*memory, &[lane])
            };
            let factors: Values = factors.iter().map(get).collect();
            let lane = in_result.lane_at(b, point);
            let acc = b.load_proven(result, &[lane]);
            let acc = accumulate(b, self.kind, acc, &factors, self.fused);
            b.store_proven(acc, result, &[lane]);
        });
        flat::reload(b, result)
    }
}

/// As upstream, an inclusive scan starts from its first lane, and ignores the initial value.
pub(super) fn scan(b: &mut Builder, op: &Operation) -> Values {
    let vector::Scan { source, initial, dim, is_inclusive: inclusive, .. } = OpView::of(b, op);
    let [source, initial] = [source, initial].map(|it| signless(b, it));

    let whole = Window::of(b, source);
    let others: Vec<_> = (0..whole.sizes.len()).filter(|&it| it != dim).collect();
    let (starts, stride) = (whole.select(&others), whole.strides[dim]);
    let (input, output) = (flat::spill(b, source), flat::scratch(b, &b.ty(source).clone()));
    let (totals, sizes) = (flat::copy_to_scratch(b, initial), flat::indices(b, &starts.sizes));
    b.nest(&sizes, &mut |b, position| {
        let start = starts.lane_at(b, position);
        let total = Window::whole(&starts.sizes).lane_at(b, position);
        let first = if inclusive {
            b.load_proven(input, &[start])
        } else {
            b.load_proven(totals, &[total])
        };
        b.store_proven(first, output, &[start]);
        let range = [stride, whole.sizes[dim] * stride, stride].map(|it| b.index(it));
        let last = b.for_loop(range, &[first], |b, distance, acc| {
            let lane = b.add(start, distance);
            let from = b.binary_imm(Arith::SubI, lane, if inclusive { 0 } else { stride });
            let term = b.load_proven(input, &[from]);
            let acc = combine::combine(b, op.combining_kind(), acc[0], term);
            b.store_proven(acc, output, &[lane]);
            smallvec![acc]
        });
        b.store_proven(last[0], totals, &[total]);
    });
    smallvec![flat::reload(b, output), flat::reload(b, totals)]
}
