//! Everything that depends on the operating system: mapping code, shared libraries and stacks.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux/mod.rs"]
mod host;

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "unsupported.rs"]
mod host;

pub(crate) mod files;

use host::largest_file;
pub(crate) use host::{
    Library, Mapping, Stack, flush_c_output, page_size, support_routine, thread_stack,
    write_c_output, write_error,
};

/// What may be done with mapped pages. None is both writable and executable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protection {
    Execute,
    Read,
    Write,
}
