//! What passes, analyses and builders are written with.

pub(crate) use crate::build::{Builder, rewrite, rewrite_inner_first};
pub(crate) use crate::pipeline::{Context, Pass};
pub(crate) use irjit_ir::dialects::arith::IntPredicate;
pub(crate) use irjit_ir::dialects::irjit::{Hazard, mark};
pub(crate) use irjit_ir::dialects::*;
pub(crate) use irjit_ir::ir::*;
pub(crate) use irjit_ir::table::{Effects, Role, Traits};
pub(crate) use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use smallvec::smallvec;
