//! What passes, analyses and builders are written with.

pub(crate) use crate::build::{Builder, rewrite, rewrite_inner_first, try_rewrite_inner_first};
pub(crate) use crate::ops::{OpView, SetField, WithField};
pub(crate) use crate::ops::{affine, arith, bufferization, cf, complex, func, gpu, index, irjit};
pub(crate) use crate::ops::{linalg, llvm, math, memref, scf, tensor, vector};
pub(crate) use crate::pass::{Context, Pass};
pub(crate) use crate::stage::Stage;
pub(crate) use irjit_ir::dialects::arith::IntPredicate;
pub(crate) use irjit_ir::dialects::irjit::Hazard;
pub(crate) use irjit_ir::dialects::*;
pub(crate) use irjit_ir::ir::*;
pub(crate) use irjit_ir::table::{Effects, Role, Traits};
pub(crate) use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use smallvec::smallvec;
