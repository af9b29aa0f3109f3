//! Everything that depends on the operating system: mapping code, shared libraries, stacks, the C
//! library, the owners of files, and what debuggers and profilers are told.

#[cfg_attr(
    not(all(
        feature = "jit",
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "no_debugger.rs"
)]
pub(crate) mod debugger;
pub(crate) mod files;
#[cfg_attr(not(target_os = "linux"), path = "no_jitdump.rs")]
pub(crate) mod jitdump;
mod routine;

#[cfg(any(
    all(target_arch = "x86_64", any(target_os = "linux", target_os = "macos", windows)),
    all(target_arch = "aarch64", any(target_os = "linux", target_os = "macos")),
))]
#[path = "native/mod.rs"]
mod host;

#[cfg(not(any(
    all(target_arch = "x86_64", any(target_os = "linux", target_os = "macos", windows)),
    all(target_arch = "aarch64", any(target_os = "linux", target_os = "macos")),
)))]
#[path = "unsupported.rs"]
mod host;

pub(crate) use host::{
    Library, Mapping, Stack, flush_c_output, format_number, page_size, support_routine,
    thread_stack, write_c_output, write_error,
};
pub(crate) use routine::{Routine, routine};

/// Whether [`thread_stack`] gives the stack of the fiber or coroutine that is running. Its answer
/// is then quick, and must not be kept.
pub(crate) const TELLS_CURRENT_STACK: bool = cfg!(windows);

/// What may be done with mapped pages. None is both writable and executable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protection {
    Execute,
    Read,
    Write,
}
