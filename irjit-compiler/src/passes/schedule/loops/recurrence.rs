//! Store-to-load forwarding: what an iteration loads from where the one before has stored becomes a
//! value that the loop carries. A prefix sum that is spelled `a[i] = a[i - 1] + x[i]` is then seen as one.

use crate::analysis::dependence::memory::may_overlap;
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::loops::is_innermost;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;

pub(super) fn run(module: &mut Module, context: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let counted = open_loop(b, op).filter(|_| is_innermost(b, op))?;
        let accesses = Accesses::of(b, counted).filter(|it| !it.can_fail)?;
        let (load, store) =
            (0..accesses.list.len()).find_map(|at| pair(b, counted, &accesses, at))?;
        context.remark(b.span, "hands what it stores to the next iteration in a register");
        let (runs, inits) =
            (b.cmp(IntPredicate::Slt, counted.lower, counted.upper), counted.inits(b));
        Some(b.if_else(runs, |b| forward(b, counted, load, store), |_| inits))
    });
}

/// The access numbered `at`, if it is such a load, and the only store that can reach its memory.
fn pair<'a>(
    module: &Module,
    counted: Loop,
    accesses: &'a Accesses,
    at: usize,
) -> Option<(&'a Access, &'a Access)> {
    let (load, step) = (&accesses.list[at], counted.constant_step(module)?);
    let always_runs =
        |it: &Access, kind| module[it.op].is(kind) && module[it.op].parent == Some(counted.body);
    always_runs(load, MemRef::Load).then_some(())?;
    let reaches =
        |it: &(usize, &Access)| it.1.writes && may_overlap(module, it.1.memref, load.memref);
    let mut stores = accesses.list.iter().enumerate().filter(reaches);
    let (Some((place, store)), None) = (stores.next(), stores.next()) else { return None };
    let is_fixed = |it: Value| it == counted.induction_var || counted.is_invariant(module, it);
    let follows = load.subscripts().iter().zip(store.subscripts()).all(|(read, written)| {
        let distance = read.coefficient(counted.induction_var).wrapping_mul(step);
        read.terms == written.terms
            && read.terms.iter().all(|it| is_fixed(it.0))
            && read.constant.wrapping_add(distance) == written.constant
    });
    let is_pair = follows
        && at < place
        && always_runs(store, MemRef::Store)
        && load.memref == store.memref
        && load.uses(counted.induction_var)
        && counted.is_invariant(module, load.memref)
        && module.ty(load.memref).element().width().is_some();
    is_pair.then_some((load, store))
}

fn forward(b: &mut Builder, counted: Loop, load: &Access, store: &Access) -> Values {
    let at_start = ValueMap::from_iter([(counted.induction_var, counted.lower)]);
    let indices: Values = load.subscripts().iter().map(|it| b.linear(it, &at_start)).collect();
    let view = scf::For::of(b, counted.op);
    let inits = [&view.inits[..], &[b.load(load.memref, &indices)]].concat();
    let mut results = b.for_loop(view.range(), &inits, |b, index, carried| {
        let olds = view.carried.iter().copied().chain([b[load.op].result()]);
        let mut map: ValueMap = olds.zip(carried.iter().copied()).collect();
        map.insert(counted.induction_var, index);
        let mut ops = b[counted.body].ops.clone();
        ops.pop();
        ops.into_iter().filter(|&it| it != load.op).for_each(|it| _ = b.copy(it, &mut map));
        let stored = memref::Store::of(b, store.op).value;
        view.yielded(b).iter().chain([&stored]).map(|it| *map.get(it).unwrap_or(it)).collect()
    });
    results.pop();
    results
}
