//! The passes, a folder for each job. `pipeline` has their order.
//!
//! After the last, only the core is left for the LLVM emitter:
//!
//! - `func`, `cf.br`, `cf.cond_br`, `cf.switch`, and `scf.for`, `if`, `while` and `execute_region`.
//!   A loop's step is positive.
//! - `arith` and `math` on scalars and on vectors of any rank. A division has been checked.
//! - `complex.create`, `re` and `im`; `ub`; `builtin.unrealized_conversion_cast` is gone.
//! - `memref.global`, `get_global`, `alloc`, `alloca`, `dealloc`, `load`, `store`, `atomic_rmw`,
//!   `generic_atomic_rmw`, `prefetch`, `dim`, `rank` and `cast`. None of them checks anything, but
//!   for `alloc`, whose sizes are not negative and which fails if their product overflows or the
//!   memory is refused. Allocations have no layout, and an `alloca` is small and static.
//! - `vector.print` of a scalar or a string; `broadcast` of a scalar; `step`; `shape_cast`;
//!   `bitcast`; and on 1-D vectors of scalars, unchecked: `extract` and `insert` of one lane,
//!   `shuffle`, `reduction`, `load`, `store`, `maskedload`, `maskedstore`, `expandload`,
//!   `compressstore`, `gather` and `scatter`. These access consecutive addresses, whatever the
//!   memref's strides.
//! - `gpu.printf`.
//! - The `llvm` ops on pointers and aggregates.
//! - The `irjit` dialect, but for `own`.
//!
//! `device/support.rs` has the part of this that a CUDA device runs.

pub(crate) mod boundary;
pub(crate) mod bufferize;
pub(crate) mod check;
pub(crate) mod complex;
pub(crate) mod contraction;
#[cfg(feature = "cuda")]
pub(crate) mod device;
pub(crate) mod fuse;
pub(crate) mod gpu;
pub(crate) mod linalg;
pub(crate) mod llvm_dialect;
pub(crate) mod loops;
pub(crate) mod math;
pub(crate) mod memory;
pub(crate) mod normalise;
pub(crate) mod simplify;
pub(crate) mod vector;

/// What every pass is written with.
pub(crate) mod prelude {
    pub(crate) use crate::build::{Builder, rewrite, rewrite_inner_first};
    pub(crate) use crate::pipeline::{Context, Pass};
    pub(crate) use irjit_ir::dialects::arith::IntPredicate;
    pub(crate) use irjit_ir::dialects::irjit::{Hazard, mark};
    pub(crate) use irjit_ir::dialects::*;
    pub(crate) use irjit_ir::ir::*;
    pub(crate) use irjit_ir::table::{Effects, Role, Traits};
    pub(crate) use rustc_hash::{FxHashMap, FxHashSet};
    pub(crate) use smallvec::smallvec;
}
