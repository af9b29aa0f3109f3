//! The command, the cache and pre-lowering from end to end, as users meet them.

// Kernels run only there.
#![cfg(target_os = "linux")]

mod cache;
mod deploy;
mod device;
mod files;
mod run;
mod sandbox;
#[path = "../support/mod.rs"]
mod support;
mod workspace;
