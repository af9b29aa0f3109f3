//! Linux on x86-64 and aarch64.

mod library;
mod support;

pub(crate) use library::Library;
pub(crate) use support::support_routine;

use super::Protection;
use std::ffi::c_void;
use std::io;
use std::mem::MaybeUninit;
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

thread_local!(static STACK: Range<usize> = thread_stack().unwrap_or_default());

/// The lowest address that compiled code may use on the current stack.
pub(crate) fn stack_limit() -> usize {
    /// What is left for the runtime and for callbacks, if the stack is large enough.
    const RESERVE: usize = 256 << 10;
    /// A stack without a limit would let endless recursion take all memory.
    const MOST_USED: usize = 1 << 30;
    /// What is assumed to be left of a stack that is not the thread's, such as a coroutine's.
    const UNKNOWN_STACK: usize = 64 << 10;

    let here = super::stack_pointer();
    STACK.with(|stack| match stack.contains(&here) {
        true => {
            (stack.start + RESERVE.min(stack.len() / 2)).max(stack.end.saturating_sub(MOST_USED))
        }
        false => here.saturating_sub(UNKNOWN_STACK),
    })
}

/// How far below [`stack_limit`] a callback may still begin: at most half way to the stack's end.
pub(crate) fn stack_leeway() -> usize {
    const MOST: usize = 40 << 10;
    STACK.with(|stack| if stack.is_empty() { MOST } else { MOST.min(stack.len() / 4) })
}

fn thread_stack() -> Option<Range<usize>> {
    let mut attributes = MaybeUninit::uninit();
    let (mut lowest, mut len) = (ptr::null_mut(), 0);
    // SAFETY: the attributes are read only once initialised, and destroyed once.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let status = libc::pthread_attr_getstack(attributes.as_ptr(), &mut lowest, &mut len);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        (status == 0).then(|| lowest.addr()..lowest.addr() + len)
    }
}
