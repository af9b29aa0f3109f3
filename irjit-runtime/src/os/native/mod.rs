//! The systems on which kernels run. This folder's own files serve them all.

mod stack;
mod support;
#[cfg(unix)]
#[path = "unix/mod.rs"]
mod system;
#[cfg(windows)]
#[path = "windows/mod.rs"]
mod system;

pub(crate) use stack::Stack;
pub(crate) use support::support_routine;
pub(crate) use system::{Library, Mapping, files, page_size, thread_stack, write_error};

use std::ffi::CStr;

/// Writes to C's standard output, and gives the number of bytes that it took.
pub(crate) fn write_c_output(bytes: &[u8]) -> usize {
    // SAFETY: the bytes are readable, and the C library locks its stream.
    unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), system::c_output()) }
}

pub(crate) fn flush_c_output() {
    // SAFETY: null stands for every open stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

/// What `printf` makes of the integer or the `f64` that has these bits, if that fits in `room`.
///
/// # Safety
/// `conversion` must be one conversion of a number, and nothing else.
pub(crate) unsafe fn format_number<'r>(
    conversion: &CStr,
    bits: u64,
    room: &'r mut [u8],
) -> Option<&'r [u8]> {
    let is_float = b"aAeEfFgG".contains(conversion.to_bytes().last()?);
    let (start, len, conversion) = (room.as_mut_ptr().cast(), room.len(), conversion.as_ptr());
    // SAFETY: the number is of the kind that the conversion reads. A narrower integer takes a
    // whole word among variadic arguments too.
    let written = unsafe {
        match is_float {
            true => libc::snprintf(start, len, conversion, f64::from_bits(bits)),
            false => libc::snprintf(start, len, conversion, bits),
        }
    };
    usize::try_from(written).ok().filter(|&written| written < len).map(|written| &room[..written])
}
