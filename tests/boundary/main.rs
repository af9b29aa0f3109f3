//! What crosses the boundary between Rust and kernels, through the public API alone.
//!
//! `tests/valgrind.sh` runs these under valgrind.

#![cfg(feature = "jit")]

mod arrays;
mod concurrency;
// GDB sees kernels on Linux alone.
#[cfg(all(unix, not(target_vendor = "apple")))]
mod debugger;
mod errors;
mod expansion;
mod functions;
mod generic;
mod module;
mod ownership;
mod released;
mod stacks;
mod types;
mod views;
mod weights;

use irjit::{Error, ErrorKind};

type Outcome = Result<(), Error>;

/// The kind of error that a call must give.
#[track_caller]
fn kind<T>(result: Result<T, Error>) -> ErrorKind {
    result.map(drop).expect_err("the call must fail").kind()
}
