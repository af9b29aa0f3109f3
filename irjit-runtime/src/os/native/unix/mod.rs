//! Linux and macOS.

pub(crate) mod files;
#[cfg(target_os = "linux")]
#[path = "linux.rs"]
mod flavour;
#[cfg(target_os = "macos")]
#[path = "macos.rs"]
mod flavour;
mod library;

pub(super) use flavour::system_routine;
pub(crate) use flavour::thread_stack;
pub(crate) use library::Library;

use crate::os::Protection;
use std::ffi::c_void;
use std::io;
use std::ops::Range;
use std::ptr;

/// Zeroed pages that are writable at first, and unmapped on drop.
pub(crate) struct Mapping {
    start: *mut c_void,
    len: usize,
}

// SAFETY: it owns its pages.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Mapping {
    pub(crate) fn new(len: usize) -> io::Result<Self> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping disturbs nothing.
        match unsafe { libc::mmap(ptr::null_mut(), len, access, kind, -1, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Self { start, len }),
        }
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.start.cast()
    }

    pub(crate) fn protect(&self, pages: Range<usize>, protection: Protection) -> io::Result<()> {
        assert!(pages.start <= pages.end && pages.end <= self.len);
        let start = self.start.wrapping_byte_add(pages.start);
        let access = match protection {
            Protection::Execute => libc::PROT_READ | libc::PROT_EXEC,
            Protection::Read => libc::PROT_READ,
            Protection::Write => libc::PROT_READ | libc::PROT_WRITE,
        };
        if protection == Protection::Execute {
            // SAFETY: the range is mapped.
            unsafe { flavour::flush_instruction_cache(start, pages.len()) };
        }
        // SAFETY: the range is part of this mapping.
        match unsafe { libc::mprotect(start, pages.len(), access) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the pages are this mapping's, and whatever runs in them holds their image.
        unsafe { libc::munmap(self.start, self.len) };
    }
}

pub(crate) fn page_size() -> usize {
    // SAFETY: it only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub(super) fn stack_guard_len() -> usize {
    page_size()
}

/// C's standard output.
pub(super) fn c_output() -> *mut libc::FILE {
    // SAFETY: the C library sets it before the program starts.
    unsafe { flavour::stdout }
}

/// Writes to standard error without Rust's lock, whose holder may be waiting for this thread.
pub(crate) fn write_error(bytes: &[u8]) {
    // SAFETY: the bytes are readable.
    unsafe { libc::write(libc::STDERR_FILENO, bytes.as_ptr().cast(), bytes.len()) };
}
