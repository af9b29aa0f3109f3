//! Checks, runs and pre-lowers irjit kernels.
fn main() {}
