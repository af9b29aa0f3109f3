//! Write a kernel in MLIR and call it as a safe Rust function.
