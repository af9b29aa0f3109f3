//! Index-set splitting: the loop along a row becomes three, for its two borders and its interior.
//!
//! In the interior the clamps and tests that serve the borders are gone, so its subscripts are linear
//! and it vectorises. No iteration moves.

use super::interior::{Interior, Outcome, evaluate};
use crate::analysis::dependence::{Access, Accesses, Loop, lone};
use crate::analysis::linear::Linear;
use crate::analysis::loops::{inner_loops, is_innermost};
use crate::passes::schedule::canonical::windows::count_from_zero;
use crate::passes::schedule::loops::unroll::{WIDEST_WINDOW, is_window};
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;

/// The most ops in a loop that is worth having three times.
const MOST_OPS: usize = 600;

pub(crate) fn run(module: &mut Module, context: &Context) {
    let mut parts = FxHashSet::default();
    rewrite(module, module.root, |b, op| {
        let counted = open_loop(b, op).filter(|it| it.constant_step(b) == Some(1))?;
        if b.ancestors(op).any(|it| parts.contains(&it)) || b.walk(op).nth(MOST_OPS).is_some() {
            return None;
        }
        // A long loop inside is that along the row, or else over the channels of a pixel.
        let long: Vec<_> = inner_loops(b, op).filter(|&it| !is_short(b, it)).collect();
        let is_last_but_one = |it| Loop::of(b, it).is_some_and(|it| is_over_channels(b, it));
        if !long.iter().all(|&it| is_last_but_one(it)) {
            return None;
        }
        let interior = interior_of(b, counted)?;
        if !context.chooser.takes(counted.trips(b).is_none_or(|it| it > WIDEST_WINDOW)) {
            return None;
        }
        context.remark(b.span, "its borders are split from its interior");
        let [first, end] = interior.range(b);
        let before = counted.copy_over(b, [counted.lower, first], &counted.inits(b));
        let middle = copy_interior(b, counted, &interior, [first, end], b[before].results.clone());
        let after = counted.copy_over(b, [end, counted.upper], &b[middle].results.clone());
        if interior.has_clamps && long.is_empty() {
            // Vectors would gather each lane, in a few iterations.
            [before, after].iter().for_each(|&border| b[border].facts.add(Fact::Scheduled));
        }
        parts.extend([before, middle, after]);
        Some(b[after].results.clone())
    });
}

/// Whether `op` is a loop over a window, or over a few channels.
fn is_short(module: &Module, op: Op) -> bool {
    Loop::of(module, op).is_some_and(|it| {
        !module[op].results.is_empty() || it.trips(module).is_some_and(|it| it <= WIDEST_WINDOW)
    })
}

/// Whether a loop has only short ones inside, and is the last subscript of the images that it moves through.
fn is_over_channels(module: &Module, counted: Loop) -> bool {
    let is_plain = |access: &Access| {
        let indices = memref::Access::cast(module, access.op).map(|it| it.indices);
        matches!(indices.as_deref(), Some(&[_, _, .., last]) if last == counted.induction_var)
    };
    let is_fixed = |access: &Access| {
        let mut terms = access.subscripts().iter().flat_map(|it| &it.terms);
        let is_window = |value| access.loops[1..].iter().any(|it| it.induction_var == value);
        terms.all(|it| counted.is_invariant(module, it.0) || is_window(it.0))
    };
    inner_loops(module, counted.op).all(|it| is_short(module, it))
        && Accesses::of(module, counted)
            .is_some_and(|all| all.list.iter().all(|it| is_plain(it) || is_fixed(it)))
}

/// Gives `None` for a loop that has no borders.
fn interior_of(module: &Module, counted: Loop) -> Option<Interior> {
    let (mut interior, mut reads_neighbours) = (Interior::new(counted), false);
    for inner in inner_loops(module, counted.op).filter_map(|it| Loop::of(module, it)) {
        if let Some(narrowed) = with_whole_window(module, &interior, inner) {
            interior = narrowed;
        }
    }
    for access in module.walk(counted.op).filter_map(|op| memref::Access::cast(module, op)) {
        // Clamps in earlier dimensions cost a vector nothing, or else it gathers in any case.
        // A row that is fixed stays as it is, and so the interior is the same in all rows.
        let last = access.indices.iter().rev().take(2);
        for &index in last.filter(|&&it| !counted.is_invariant(module, it)) {
            // In a flat array, the start of a window's row is a product, and no sum.
            let sum = interior.sum(module, index, 0).unwrap_or_else(|| Linear::of(module, index));
            reads_neighbours |= access.value.is_none()
                && sum.coefficient(counted.induction_var) != 0
                && sum != lone(counted.induction_var);
        }
    }
    let mut has_tests = false;
    for choice in module.walk(counted.op).filter_map(|op| scf::If::cast(module, op)) {
        let before = interior.settled_tests();
        interior.settle(module, choice.condition, 0);
        has_tests |= interior.settled_tests() > before;
    }
    // The threads of a launch are masked as they are.
    let is_launch = module[counted.op].facts.has(Fact::BetweenBarriers);
    let has_borders = interior.has_clamps
        || !interior.windows.is_empty()
        || has_tests && reads_neighbours && !is_launch;
    // That is a triangle, or the window of a loop that has not been split.
    if !has_borders || interior.moves_with_outer_loop(module) {
        return None;
    }
    for check in module.walk(counted.op).filter_map(|op| irjit::Check::cast(module, op)) {
        interior.settle(module, check.condition, 0);
    }
    Some(interior)
}

/// The interior in which `inner` goes over a whole window, if it reduces one that a border cuts off.
fn with_whole_window(module: &Module, interior: &Interior, inner: Loop) -> Option<Interior> {
    let op = &module[inner.op];
    if op.results.is_empty() || op.facts != Facts::default() || !is_innermost(module, inner.op) {
        return None;
    }
    // A loop that counts a filter's taps stays where it is, and one that counts places moves.
    let likely_moves = !is_window(module, inner);
    let narrowed = interior.with_window(module, inner, likely_moves);
    narrowed.or_else(|| interior.with_window(module, inner, !likely_moves))
}

fn copy_interior(
    b: &mut Builder,
    counted: Loop,
    interior: &Interior,
    range: [Value; 2],
    inits: Values,
) -> Op {
    let mut map = ValueMap::default();
    let copy = b.copy(counted.op, &mut map);
    Loop { op: copy, ..counted }.set_bounds(b, range);
    b[copy].set(scf::For::inits, inits);
    let originals: FxHashMap<Op, Op> = b.walk(copy).zip(b.walk(counted.op)).collect();
    rewrite_inner_first(b, copy, |b, op| {
        let original = originals.get(&op)?;
        if let Some(length) = interior.windows.get(original) {
            let (window, length) = (Loop::of(b, op)?, evaluate(b, length, &map));
            return Some(count_from_zero(b, window, length));
        }
        Some(smallvec![match interior.outcomes.get(original)? {
            Outcome::Truth(truth) => b.bool(*truth),
            Outcome::Sum(sum) => {
                let (index, ty) = (evaluate(b, sum, &map), b.ty(b[op].result()).clone());
                b.resize_int(index, &ty, true)
            }
        }])
    });
    copy
}
