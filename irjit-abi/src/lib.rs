//! What irjit's compiled code and its runtime agree on, and the settings that all of irjit shares.
//!
//! Published crates carry artifacts that later runtimes must load, so the ABI only grows:
//! no layout, code or symbol changes its meaning.
//!
//! This crate is an implementation detail of `irjit` and has no stable Rust API.

#![forbid(unsafe_code)]

pub mod artifact;
pub mod call;
pub mod cpu;
pub mod device;
pub mod memory;
pub mod origin;
pub mod platform;
pub mod scalar;
pub mod settings;
pub mod symbol;
pub mod trap;

/// The largest rank of a memref, tensor or vector.
pub const MAX_RANK: usize = 16;
