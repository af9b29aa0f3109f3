//! Structured ops on memrefs become loop nests.
//!
//! Neighbouring generics share their loops as far as their dependences allow, and temporaries shrink
//! to what one iteration needs. A generic that stays alone has its own loops joined.

mod collapse;
mod copies;
mod member;
mod nest;
mod order;
mod sequences;
mod windowed;

pub(super) use order::small_window;

use crate::prelude::*;
use member::Member;

pub(crate) const LOOPS: &[Pass] = &[
    Pass::optimising("generalise-copies", copies::run).on(|op| op == MemRef::Copy.into()),
    Pass::optimising("fuse-loops", sequences::run),
    Pass::optimising("collapse-loops", collapse::run),
];

pub(super) fn to_loops(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        b[op].is(Linalg::Generic).then(|| {
            build_loops(b, op);
            Values::new()
        })
    });
}

/// Appends loops that do what the generic `op` does, with no checks on its operands.
pub(super) fn build_loops(b: &mut Builder, op: Op) {
    if let Some(member) = Member::alone(b, op) {
        nest::build(b, &[&member], &FxHashSet::default());
    }
}
