//! Blocks the nests whose contractions have triangular bounds, or read what the nest itself writes:
//! rank updates, triangular products and solves, and factorisations.
//!
//! The output is cut into blocks, and each block takes all the updates of its elements before the next
//! begins. This is known as data shackling. Within a block, the terms that all of its elements have
//! form a rectangle, which becomes a `linalg.generic`. Copies of the nest do the rest, before and
//! after that. A Cholesky factorisation, in whatever order its loops are, thus becomes:
//!
//! ```text
//! for each block J of columns:
//!     l[i, j] -= l[i, k] * l[j, k]    for all i, for j in J, and for k before J
//!     the nest as written             for j in J, and with k in J
//! ```
//!
//! Each element takes its terms in the order written, so results do not change. Only where that order
//! cannot be blocked, and the sum may be reordered, do the rectangle's terms go first.

mod blocking;
mod blocks;
mod domain;
mod nest;
mod part;
mod prepare;
mod product;

use crate::analysis::dependence::{Accesses, Loop};
use crate::analysis::loops::{inner_loops, is_innermost};
use crate::prelude::*;
use blocking::Blocking;
use nest::Nest;

/// Appends the blocked form of a nest, if it has one, and gives the op that holds it.
pub(super) fn block(b: &mut Builder, context: &Context, root: Loop) -> Option<Op> {
    let inner = || inner_loops(b, root.op).filter_map(|it| Loop::of(b, it));
    let varies = |it: Loop| !root.is_invariant(b, it.lower) || !root.is_invariant(b, it.upper);
    let has_condition = b.walk(root.op).any(|it| b[it].is(Scf::If));
    if !(has_condition || inner().any(varies)) || inner().all(|it| is_innermost(b, it.op)) {
        return None;
    }
    block_instead_of(b, context, root, root.op).or_else(|| {
        let prepared = prepare::copy(b, root)?;
        block_instead_of(b, context, prepared, root.op)
    })
}

fn block_instead_of(b: &mut Builder, context: &Context, root: Loop, original: Op) -> Option<Op> {
    let accesses = Accesses::of(b, root)?;
    [false, true].into_iter().find_map(|reorders| {
        let nest = Nest::of(b, root, &accesses, reorders)?;
        let blocking = Blocking::of(b, &context.chooser, &nest)?;
        blocks::build(b, context, &blocking, original)
    })
}
