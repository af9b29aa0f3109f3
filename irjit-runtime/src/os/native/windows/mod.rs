//! Windows on x86-64.

pub(crate) mod files;
mod library;
mod security;

pub(crate) use library::Library;

use crate::os::{Protection, Routine};
use std::ffi::{c_int, c_uint, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::ptr;
use std::sync::Once;
use windows_sys::Win32::System::Diagnostics::Debug::FlushInstructionCache;
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_EXECUTE_READ, PAGE_READONLY, PAGE_READWRITE,
    VirtualAlloc, VirtualFree, VirtualProtect,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetCurrentThreadStackLimits};

/// The outcome of a call that gives zero when it fails.
fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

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
        // SAFETY: new pages disturb nothing.
        let start =
            unsafe { VirtualAlloc(ptr::null(), len, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE) };
        if start.is_null() { Err(io::Error::last_os_error()) } else { Ok(Self { start, len }) }
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.start.cast()
    }

    pub(crate) fn protect(&self, pages: Range<usize>, protection: Protection) -> io::Result<()> {
        assert!(pages.start <= pages.end && pages.end <= self.len);
        let start = self.start.wrapping_byte_add(pages.start);
        let access = match protection {
            Protection::Execute => PAGE_EXECUTE_READ,
            Protection::Read => PAGE_READONLY,
            Protection::Write => PAGE_READWRITE,
        };
        // SAFETY: the range is part of this mapping.
        unsafe {
            succeeded(VirtualProtect(start, pages.len(), access, &mut 0))?;
            succeeded(FlushInstructionCache(GetCurrentProcess(), start, pages.len()))
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the pages are this mapping's, and whatever runs in them holds their image.
        unsafe { VirtualFree(self.start, 0, MEM_RELEASE) };
    }
}

pub(crate) fn page_size() -> usize {
    4096
}

/// The end of a stack holds its guard pages, and the 20 KiB that Rust keeps to report an overflow.
pub(super) fn stack_guard_len() -> usize {
    40 << 10
}

/// The addresses that the stack in use may take.
pub(crate) fn thread_stack() -> Option<Range<usize>> {
    let (mut lowest, mut end) = (0, 0);
    // SAFETY: it only describes this thread.
    unsafe { GetCurrentThreadStackLimits(&mut lowest, &mut end) };
    Some(lowest + stack_guard_len()..end)
}

/// C's standard output, which from now on leaves line ends alone, as Rust's does.
pub(super) fn c_output() -> *mut libc::FILE {
    unsafe extern "C" {
        safe fn __acrt_iob_func(descriptor: c_uint) -> *mut libc::FILE;
        fn _setmode(descriptor: c_int, mode: c_int) -> c_int;
    }
    static BINARY: Once = Once::new();
    // SAFETY: it only changes a setting of standard output.
    BINARY.call_once(|| _ = unsafe { _setmode(1, libc::O_BINARY) });
    __acrt_iob_func(1)
}

/// Writes to standard error without Rust's lock, whose holder may be waiting for this thread.
pub(crate) fn write_error(bytes: &[u8]) {
    // SAFETY: the handle is the process's, and is not closed.
    let file = ManuallyDrop::new(unsafe { File::from_raw_handle(io::stderr().as_raw_handle()) });
    _ = (&*file).write_all(bytes);
}

/// A function that is found by name has no known type, so it can have no thunk.
pub(super) fn system_routine(_name: &str) -> Option<Routine> {
    None
}
