//! Where each system keeps LLVM, and under which names.

use irjit_abi::platform::Os;
use std::path::PathBuf;

/// The folder of a Rust toolchain that holds its shared libraries.
pub(super) fn toolchain_folder(os: Os) -> &'static str {
    if os == Os::Windows { "bin" } else { "lib" }
}

/// The major version of LLVM that a file in that folder is, if it is LLVM. `own` is rustc's.
pub(super) fn version_of_file(os: Os, name: &str, own: Option<u32>) -> Option<u32> {
    match (os, name) {
        // The `libLLVM-….so` beside the library is a linker script.
        (Os::Linux, _) => major(name.strip_prefix("libLLVM.so.")?),
        (Os::Macos, "libLLVM.dylib") => own,
        (Os::Macos, _) => major(name.strip_suffix(".dylib")?.strip_prefix("libLLVM-")?),
        (Os::Windows, _) => major(name.strip_suffix(".dll")?.strip_prefix("libLLVM-")?),
    }
}

pub(super) fn major(version: &str) -> Option<u32> {
    version.split(['.', '-']).next()?.parse().ok()
}

/// The names that packages give one version. Only Linux is left to search for a bare name: the
/// others would look in the working folder.
pub(super) fn of_version(os: Os, major: u32) -> Vec<PathBuf> {
    match os {
        Os::Linux => vec![
            format!("libLLVM.so.{major}.1").into(),
            format!("libLLVM-{major}.so").into(),
            format!("/usr/lib/llvm-{major}/lib/libLLVM.so.1").into(),
        ],
        Os::Macos => in_homebrew(&format!("llvm@{major}")),
        Os::Windows => Vec::new(),
    }
}

/// Where an installer puts whichever version is current.
pub(super) fn of_any_version(os: Os) -> Vec<PathBuf> {
    match os {
        Os::Linux => Vec::new(),
        Os::Macos => in_homebrew("llvm"),
        Os::Windows => {
            let programs = std::env::var_os("ProgramFiles").map(PathBuf::from);
            let programs = programs.filter(|it| it.is_absolute());
            Vec::from_iter(programs.map(|it| it.join(r"LLVM\bin\LLVM-C.dll")))
        }
    }
}

/// Its prefix differs between Apple silicon and x86-64.
fn in_homebrew(formula: &str) -> Vec<PathBuf> {
    let under = |prefix| format!("{prefix}/opt/{formula}/lib/libLLVM.dylib").into();
    ["/opt/homebrew", "/usr/local"].map(under).into()
}

/// How a user gets one.
pub(super) fn advice(os: Os) -> &'static str {
    match os {
        Os::Linux => "Install Rust with rustup or your system's libllvm package",
        Os::Macos => "Run `brew install llvm`, use Rust 1.98 or later",
        Os::Windows => "Run `winget install LLVM.LLVM`",
    }
}
