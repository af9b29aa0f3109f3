//! Induction variable substitution. A subscript that a loop carries and steps, as C steps a pointer,
//! is computed from the loop's own induction variable instead.

use crate::analysis::effects::is_speculatable;
use crate::analysis::subscripts::{MOST_CARRIED, behind_subscripts};
use crate::analysis::uses::backward_slice;
use crate::prelude::*;

/// The most additions in one iteration that are followed.
const MOST_STEPS: usize = 16;
/// The most ops that compute a stride. Each loop around would copy them again.
const LONGEST_STRIDE: usize = 32;

pub(super) fn run(module: &mut Module, context: &Context) {
    let Some(wanted) = behind_subscripts(module, Scf::For) else { return };
    rewrite_inner_first(module, module.root, |b, op| {
        let view = scf::For::cast(b, op).filter(|it| it.carried.len() <= MOST_CARRIED)?;
        b.constant_int(view.step).filter(|&it| it == 1 && !view.is_unsigned)?;
        let stride = |b: &mut Builder, at: usize| {
            let is_wanted = wanted.contains(&view.carried[at]) && b[op].facts == Facts::default();
            is_wanted.then(|| stride_of(b, &view, at))?
        };
        let strides = Vec::from_iter((0..view.carried.len()).map(|at| stride(b, at)));
        strides.iter().flatten().next()?;
        context.remark(b.span, "the subscripts that it carries are computed from its index");
        Some(substitute(b, &view, &strides))
    });
}

/// Appends what each iteration adds to the carried value numbered `at`, if that is always the same.
fn stride_of(b: &mut Builder, view: &scf::For, at: usize) -> Option<Value> {
    let (counter, mut value) = (view.carried[at], view.yielded(b)[at]);
    // A narrower one is meant to wrap.
    let ty =
        Some(b.ty(counter).clone()).filter(|it| it.is_int_or_index() && it.width() >= Some(32))?;
    let (mut kinds, mut terms) = (Vec::new(), Values::new());
    while value != counter {
        let op = b.defining_op(value).filter(|_| terms.len() < MOST_STEPS)?;
        let kind = [Arith::AddI, Arith::SubI].into_iter().find(|&it| b[op].is(it))?;
        let arith::Binary { lhs, rhs } = arith::Binary::of(b, op);
        let [next, term] =
            if kind == Arith::AddI && rhs == counter { [rhs, lhs] } else { [lhs, rhs] };
        kinds.push(kind);
        terms.push(term);
        value = next;
    }
    let (slice, arguments) = backward_slice(b, view.body, &terms);
    let is_fixed = arguments.is_empty() && slice.iter().all(|&it| is_speculatable(b, &b[it]));
    if !is_fixed || slice.len() > LONGEST_STRIDE {
        return None;
    }
    let mut map = ValueMap::default();
    slice.into_iter().for_each(|it| _ = b.copy(it, &mut map));
    let steps = kinds.into_iter().zip(terms.iter().map(|it| *map.get(it).unwrap_or(it)));
    Some(steps.fold(b.int(0, &ty), |sum, (kind, term)| b.binary(kind, sum, term)))
}

/// Appends the loop without the values that have `strides`, and gives all its results.
fn substitute(b: &mut Builder, view: &scf::For, strides: &[Option<Value>]) -> Values {
    let others = |all: &[Value]| {
        Values::from_iter(all.iter().zip(strides).filter(|it| it.1.is_none()).map(|it| *it.0))
    };
    // From a bound that is not negative, a count has no sign either, and the analyses know signed casts best.
    let is_natural = b.constant_int(view.lower).is_some_and(|it| it >= 0);
    let after = |b: &mut Builder, count: Value, others: &[Value]| {
        let mut others = others.iter().copied();
        let value = |(&init, stride): (&Value, &Option<Value>)| {
            let Some(stride) = *stride else { return others.next() };
            let count = b.resize_int(count, &b.ty(init).clone(), is_natural);
            let distance = b.mul(count, stride);
            Some(b.add(init, distance))
        };
        Values::from_iter(view.inits.iter().zip(strides).filter_map(value))
    };
    let results = b.for_loop(view.range(), &others(&view.inits), |b, index, carried| {
        let done = b.sub(index, view.lower);
        let mut arguments = after(b, done, carried);
        arguments.insert(0, index);
        others(&b.move_body(view.body, &arguments))
    });
    let end = b.max(view.lower, view.upper);
    let trips = b.sub(end, view.lower);
    after(b, trips, &results)
}
