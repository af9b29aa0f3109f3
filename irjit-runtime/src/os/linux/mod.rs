//! Linux on x86-64 and aarch64.

mod library;
mod stack;
mod support;

pub(crate) use library::Library;
pub(crate) use stack::{Stack, thread_stack};
pub(crate) use support::support_routine;

use super::Protection;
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
        #[cfg(target_arch = "aarch64")]
        if protection == Protection::Execute {
            unsafe extern "C" {
                fn __clear_cache(start: *mut c_void, end: *mut c_void);
            }
            // SAFETY: the range is mapped.
            unsafe { __clear_cache(start, start.wrapping_byte_add(pages.len())) };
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

/// The most bytes that this process may write to a file.
pub(crate) fn largest_file() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: it only reads a setting.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur
}

/// Writes to C's standard output, and gives the number of bytes that it took.
pub(crate) fn write_c_output(bytes: &[u8]) -> usize {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
    }
    // SAFETY: the bytes are readable, and the C library locks its stream.
    unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout) }
}

pub(crate) fn flush_c_output() {
    // SAFETY: null stands for every open stream.
    unsafe { libc::fflush(ptr::null_mut()) };
}

/// Writes to standard error without Rust's lock, whose holder may be waiting for this thread.
pub(crate) fn write_error(bytes: &[u8]) {
    // SAFETY: the bytes are readable.
    unsafe { libc::write(libc::STDERR_FILENO, bytes.as_ptr().cast(), bytes.len()) };
}
