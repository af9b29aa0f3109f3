//! A stand-in for `libcuda.so.1`, so that tests run irjit's whole CUDA path without a card.
//!
//! It holds its caller to the driver's rules, keeps the card's memory apart from the host's, checks
//! each access, and interprets PTX. A broken rule, or an instruction that it does not know, is an
//! error with a line on standard error. It says nothing about speed, or about what a card does with
//! a race.
//!
//! | Setting | Effect |
//! |---|---|
//! | `MOCK_CUDA_TRACE` | Names each call on standard error |
//! | `MOCK_CUDA_FAIL=cuInit:100` | The first call of that function gives that code |
//! | `MOCK_CUDA_ATTRIBUTE=75:6` | That attribute of the device has that value |

mod api;
mod card;
mod memory;
mod numbers;
mod ptx;

use std::path::Path;
use std::process::Command;

/// Whether a program can be made to find this driver. Only Linux has a search path for it.
pub fn can_install() -> bool {
    std::env::consts::OS == "linux"
}

/// Makes `command` find this driver before any other, through a link that it leaves in `folder`.
/// It does nothing unless [`can_install`].
///
/// # Panics
/// Unless it is called from a test of a crate that depends on this one.
pub fn install(command: &mut Command, folder: &Path) {
    if !can_install() {
        return;
    }
    let library = std::env::current_exe().unwrap().with_file_name("libirjit_mock_cuda.so");
    assert!(library.exists(), "{} was not built", library.display());
    install_library(command, folder, &library);
}

/// As [`install`], with any library in the driver's place.
pub fn install_library(command: &mut Command, folder: &Path, library: &Path) {
    let link = folder.join("libcuda.so.1");
    if !link.exists() {
        #[cfg(not(unix))]
        std::fs::copy(library, link).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(library, link).unwrap();
    }
    let others = std::env::var_os("LD_LIBRARY_PATH");
    let folders =
        [folder.to_owned()].into_iter().chain(others.iter().flat_map(std::env::split_paths));
    command.env("LD_LIBRARY_PATH", std::env::join_paths(folders).unwrap());
}
