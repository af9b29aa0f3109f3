//! Lower: elementary functions become arithmetic, and memory gets its place and its lifetime.

pub(crate) mod math;
pub(crate) mod memory;

use crate::passes::simplify::SIMPLIFY;
use crate::prelude::*;

pub(crate) const STAGE: Stage =
    Stage { name: "lower", passes: &[math::PASSES, memory::PASSES, &[SIMPLIFY]], is_legal };

pub(crate) fn is_legal(kind: OpKind) -> bool {
    !memory::is_copy(kind) && super::schedule::is_legal(kind)
}
