//! The passes, a folder for each stage. Each folder lists its passes and the ops that are legal
//! after them, and `pipeline` has the order of the stages.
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

pub(crate) mod bufferize;
pub(crate) mod check;
#[cfg(feature = "cuda")]
pub(crate) mod device;
pub(crate) mod graph;
pub(crate) mod import;
pub(crate) mod legalise;
pub(crate) mod lower;
pub(crate) mod schedule;
pub(crate) mod simplify;
