//! The command, the cache and pre-lowering from end to end, as users meet them.

mod cache;
mod deploy;
// The mock driver is found through Linux's search path.
#[cfg(all(unix, not(target_vendor = "apple")))]
mod device;
mod files;
mod large;
mod platforms;
mod run;
mod sandbox;
#[path = "../support/mod.rs"]
mod support;
mod threads;
mod weights;
mod workspace;
