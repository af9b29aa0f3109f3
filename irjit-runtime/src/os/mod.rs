//! Everything that depends on the operating system: mapping code, shared libraries and stacks.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux/mod.rs"]
mod host;

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "unsupported.rs"]
mod host;

pub(crate) mod files;

pub(crate) use host::{
    Library, Mapping, flush_c_output, page_size, stack_leeway, stack_limit, support_routine,
    write_c_output, write_error,
};

/// An address in the caller's frame.
#[inline]
pub(crate) fn stack_pointer() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// What may be done with mapped pages. None is both writable and executable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protection {
    Execute,
    Read,
    Write,
}
