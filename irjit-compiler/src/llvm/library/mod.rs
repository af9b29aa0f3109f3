//! Opens LLVM at the first compile. Nothing may call LLVM before [`open`] has succeeded.

#![allow(unsafe_code)]

#[cfg(all(runs_kernels, not(feature = "link-llvm")))]
mod load;
#[cfg(all(runs_kernels, not(feature = "link-llvm")))]
mod places;
#[cfg(all(runs_kernels, not(feature = "link-llvm")))]
mod search;
#[cfg(not(feature = "link-llvm"))]
mod stubs;
#[cfg(not(feature = "link-llvm"))]
mod symbols;

use crate::Error;
use inkwell::targets::{InitializationConfig, Target, TargetMachine};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

static OPENED: OnceLock<Llvm> = OnceLock::new();

/// The LLVM that this process compiles with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Llvm {
    /// The library's file, unless the program links LLVM itself.
    pub path: Option<PathBuf>,
    /// How it was found, in words: "the Rust toolchain".
    pub origin: &'static str,
    /// Its major, minor and patch version.
    pub version: [u32; 3],
    /// Its name for this machine's CPU.
    pub host_cpu: String,
    /// Whether it can make PTX.
    pub has_nvptx: bool,
}

/// The LLVM in use, which the first call opens: the one that `IRJIT_LLVM` names, else the Rust
/// toolchain's, else the system's.
pub fn open() -> Result<&'static Llvm, Error> {
    static OPENING: Mutex<()> = Mutex::new(());
    let _alone = OPENING.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(llvm) = OPENED.get() {
        return Ok(llvm);
    }
    let (path, origin) = bind().map_err(Error::Unavailable)?;
    // Registering a target while another thread looks one up would race, so all are done now.
    let parts = InitializationConfig { asm_parser: false, disassembler: false, ..<_>::default() };
    Target::initialize_x86(&parts);
    Target::initialize_aarch64(&parts);
    let has_nvptx = has_nvptx();
    if has_nvptx && cfg!(feature = "cuda") {
        Target::initialize_nvptx(&parts);
    }
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    let host_cpu = TargetMachine::get_host_cpu_name().to_string();
    Ok(OPENED.get_or_init(|| Llvm {
        path,
        origin,
        version: [major, minor, patch],
        host_cpu,
        has_nvptx,
    }))
}

/// Runs `work` while another thread opens LLVM, which takes as long as a small kernel's passes.
/// If that fails, the next [`open`] says why.
pub fn while_opening<T>(work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        if OPENED.get().is_none() {
            _ = std::thread::Builder::new().spawn_scoped(scope, open);
        }
        work()
    })
}

#[cfg(feature = "link-llvm")]
fn bind() -> Result<(Option<PathBuf>, &'static str), String> {
    Ok((None, "linked into the program"))
}

#[cfg(all(runs_kernels, not(feature = "link-llvm")))]
fn bind() -> Result<(Option<PathBuf>, &'static str), String> {
    if cfg!(all(target_env = "musl", target_feature = "crt-static")) {
        return Err(
            "a static musl program has no JIT, as it cannot open LLVM. Pre-lower the kernels \
                    with `cargo irjit lower` or `irjit-build`, or build with \
                    `-C target-feature=-crt-static`."
                .into(),
        );
    }
    search::first_usable(&load::load).map(|(path, origin)| (Some(path), origin))
}

#[cfg(not(any(runs_kernels, feature = "link-llvm")))]
fn bind() -> Result<(Option<PathBuf>, &'static str), String> {
    Err(format!("irjit opens LLVM only on {}", irjit_abi::platform::Platform::ALL_IN_WORDS))
}

#[cfg(all(runs_kernels, not(feature = "link-llvm")))]
use load::has_nvptx;

#[cfg(not(all(runs_kernels, not(feature = "link-llvm"))))]
fn has_nvptx() -> bool {
    true
}
