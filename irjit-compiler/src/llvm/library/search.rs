//! Where to look for LLVM, in order.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub(super) const OLDEST_VERSION: u32 = 19;
const NEWEST_VERSION: u32 = 22;

/// The first library that `load` accepts and how it was found, or where it looked and what to do.
pub(super) fn first_usable(
    load: fn(&Path) -> Result<(), String>,
) -> Result<(PathBuf, &'static str), String> {
    if let Some(path) = std::env::var_os("IRJIT_LLVM").filter(|path| !path.is_empty()) {
        let path = PathBuf::from(path);
        return match load(&path) {
            Ok(()) => Ok((path, "IRJIT_LLVM")),
            Err(reason) => Err(format!(
                "IRJIT_LLVM names {}, which cannot be used: {reason}\nSet it to the shared \
                 library of LLVM {OLDEST_VERSION} or later, or unset it to use the Rust toolchain's.",
                path.display()
            )),
        };
    }
    let mut report = String::from("found no LLVM to compile with. Looked at:\n");
    let sysroots = [building_sysroot, current_sysroot].into_iter().filter_map(|find| find());
    for folder in sysroots.map(|sysroot| sysroot.join("lib")) {
        let libraries = libraries_in(&folder);
        if libraries.is_empty() {
            report += &format!("  {}: the Rust toolchain has no libLLVM here\n", folder.display());
        }
        for path in libraries {
            match load(&path) {
                Ok(()) => return Ok((path, "the Rust toolchain")),
                Err(reason) => report += &format!("  {}: {reason}\n", path.display()),
            }
        }
    }
    if let Some(path) = system_libraries().find(|path| load(path).is_ok()) {
        return Ok((path, "the system"));
    }
    Err(format!(
        "{report}  the system's libraries: no libLLVM {OLDEST_VERSION} to {NEWEST_VERSION}\n\
         Install Rust with rustup or your system's libllvm package, set IRJIT_LLVM to the library, \
         or pre-lower the kernels with `cargo irjit lower`."
    ))
}

/// The toolchain that built this program.
fn building_sysroot() -> Option<PathBuf> {
    Some(env!("IRJIT_BUILD_SYSROOT")).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// The toolchain on the `PATH`, for a program that was moved or whose own toolchain is gone.
fn current_sysroot() -> Option<PathBuf> {
    let mut rustc = Command::new("rustc");
    // A `rust-toolchain.toml` in the working folder must not choose the code that is loaded.
    rustc.args(["--print", "sysroot"]).current_dir("/").env("RUSTUP_AUTO_INSTALL", "0");
    let output = rustc.stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;
    let sysroot = PathBuf::from(String::from_utf8(output.stdout).ok()?.trim());
    (Some(&sysroot) != building_sysroot().as_ref()).then_some(sysroot)
}

fn libraries_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    // The `libLLVM-….so` beside the library is a linker script.
    let libraries =
        entries.filter(|it| it.file_name().to_string_lossy().starts_with("libLLVM.so."));
    let mut paths: Vec<_> = libraries.map(|entry| entry.path()).collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}

/// The names that distributions give the library, the newest first.
fn system_libraries() -> impl Iterator<Item = PathBuf> {
    (OLDEST_VERSION..=NEWEST_VERSION).rev().flat_map(|major| {
        [
            format!("libLLVM.so.{major}.1"),
            format!("libLLVM-{major}.so"),
            format!("/usr/lib/llvm-{major}/lib/libLLVM.so.1"),
        ]
        .map(PathBuf::from)
    })
}
