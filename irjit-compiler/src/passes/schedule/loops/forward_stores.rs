//! Store-to-load forwarding: an element that one iteration updates several times, as the output of an
//! unrolled window is, stays in a register between those updates.

use crate::analysis::dependence::{Access, Accesses, may_meet};
use crate::analysis::loops::is_innermost;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;
use std::cmp::Ordering;

pub(super) fn run(module: &mut Module, _: &Context) {
    // For each access that goes: the store whose value it had, if it is a load.
    let mut needless = FxHashMap::<Op, Option<Op>>::default();
    for counted in module.walk(module.root).filter_map(|op| open_loop(module, op)) {
        let stores = module[counted.body].ops.iter().filter(|&&op| module[op].is(MemRef::Store));
        if stores.count() > 1
            && is_innermost(module, counted.op)
            && let Some(accesses) = Accesses::of(module, counted).filter(|it| !it.can_fail)
        {
            (0..accesses.list.len())
                .for_each(|at| follow(module, &accesses.list[at..], &mut needless));
        }
    }
    if !needless.is_empty() {
        rewrite(module, module.root, |b, op| {
            let source = *needless.get(&op)?;
            Some(source.map(|store| memref::Store::of(b, store).value).into_iter().collect())
        });
    }
}

/// If the first of `accesses` is a store, finds the loads of what it wrote, and whether it is
/// overwritten before anything else could read it.
fn follow(module: &Module, accesses: &[Access], needless: &mut FxHashMap<Op, Option<Op>>) {
    let is_plain = |it: &Access| {
        let op = &module[it.op];
        (op.is(MemRef::Load) || op.is(MemRef::Store))
            && op.parent == Some(it.loops[0].body)
            && module.ty(it.memref).element().width().is_some()
    };
    let Some((store, later)) = accesses.split_first().filter(|it| it.0.writes && is_plain(it.0))
    else {
        return;
    };
    let is_same =
        |it: &Access| is_plain(it) && (it.memref, &it.indices) == (store.memref, &store.indices);
    let Some(last) = later.iter().rposition(is_same) else { return };
    for access in &later[..=last] {
        match (is_same(access), access.writes) {
            (true, false) => needless.insert(access.op, Some(store.op)),
            (true, true) => {
                needless.insert(store.op, None);
                return;
            }
            _ if may_meet(module, store, access, &[Ordering::Equal]) => return,
            _ => None,
        };
    }
}
