//! An `scf.while` that only counts up to a bound becomes an `scf.for`.

use crate::analysis::bounds::range;
use crate::analysis::subscripts::MOST_CARRIED;
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let view = scf::While::cast(b, op).filter(|_| b[op].facts == Facts::default())?;
        (view.inits.len() <= MOST_CARRIED).then_some(())?;
        let &[test, end] = &b[view.before].ops[..] else { return None };
        let (state, passed) = (b[view.before].args.clone(), scf::Condition::of(b, end));
        let (at, upper) = counter(b, &view, test)?;
        let is_passed_on = b.defining_op(passed.condition) == Some(test)
            && passed.args.iter().all(|it| state.contains(it));
        let own = b[view.after].args[passed.args.iter().position(|&it| it == state[at])?];
        let next = b.defined_by(b.yielded(view.after)[at], Arith::AddI)?;
        let arith::Binary { lhs, rhs } = arith::Binary::of(b, next);
        // With a longer step, the counter might wrap around where an `scf.for` would end.
        if !is_passed_on || lhs != own || b.constant_int(rhs) != Some(1) {
            return None;
        }

        // What the test passes on, where the counter is `index` and the loop carries the `others`.
        let arguments = |index: Value, others: &[Value]| {
            let now = [&others[..at], &[index], &others[at..]].concat();
            let map = ValueMap::from_iter(state.iter().copied().zip(now));
            Values::from_iter(passed.args.iter().map(|it| map[it]))
        };
        let mut inits = view.inits.clone();
        let lower = inits.remove(at);
        let range = [lower, upper, b.int(1, &b.ty(lower).clone())];
        let results = b.for_loop(range, &inits, |b, index, others| {
            let mut next = b.move_body(view.after, &arguments(index, others));
            next.remove(at);
            next
        });
        Some(arguments(b.max(lower, upper), &results))
    });
}

/// If `test` holds just while a carried value is below a fixed one, as signed numbers: the position
/// of the first, and the second.
fn counter(module: &Module, view: &scf::While, test: Op) -> Option<(usize, Value)> {
    use IntPredicate::*;
    let predicate = arith::CmpI::cast(module, test)?.predicate;
    let arith::Binary { lhs, rhs } = arith::Binary::of(module, test);
    let [counter, upper] = if matches!(predicate, Sgt | Ugt) { [rhs, lhs] } else { [lhs, rhs] };
    let state = &module[view.before].args;
    let at = state.iter().position(|&it| it == counter).filter(|_| !state.contains(&upper))?;
    let is_natural = |it| range::of_value(module, it).is_some_and(|[least, _]| least >= 0);
    let agrees = match predicate {
        Slt | Sgt => true,
        Ult | Ugt => is_natural(view.inits[at]) && is_natural(upper),
        Ne => module.constant_int(view.inits[at]) == Some(0) && is_natural(upper),
        _ => false,
    };
    (agrees && matches!(module.ty(counter).width(), Some(8..=64))).then_some((at, upper))
}
