//! Structured ops that share data become one.
//!
//! On tensors, an elementwise producer moves into its consumer's body. On memrefs, neighbouring
//! generics share their loops as far as their dependences allow, and temporaries shrink to what
//! one iteration needs. A generic that stays alone has its own loops joined.

mod collapse;
mod member;
mod nest;
mod sequences;

use crate::pass::Pass;

pub(crate) const LOOPS: &[Pass] = &[
    Pass::optimising("fuse-loops", sequences::run),
    Pass::optimising("collapse-loops", collapse::run),
];
