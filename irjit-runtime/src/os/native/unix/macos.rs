//! What macOS does in its own way.

use super::Library;
use crate::os::Routine;
use std::ffi::c_void;
use std::ops::Range;

/// No Mac has had one since CUDA 10. A bare name would be looked for in the working folder.
#[cfg(feature = "cuda")]
pub(super) const CUDA_DRIVER: &str = "/usr/local/cuda/lib/libcuda.dylib";

pub(super) const CACHES_IN_HOME: &str = "Library/Caches";

unsafe extern "C" {
    #[link_name = "__stdoutp"]
    pub(super) static mut stdout: *mut libc::FILE;
    fn sys_icache_invalidate(start: *mut c_void, len: usize);
}

/// # Safety
/// The bytes must be mapped.
pub(super) unsafe fn flush_instruction_cache(start: *mut c_void, len: usize) {
    // SAFETY: the caller vouches for the bytes.
    unsafe { sys_icache_invalidate(start, len) }
}

/// The addresses that this thread's own stack may take.
pub(crate) fn thread_stack() -> Option<Range<usize>> {
    // SAFETY: the calls only describe this thread.
    let (end, len) = unsafe {
        let thread = libc::pthread_self();
        (libc::pthread_get_stackaddr_np(thread).addr(), libc::pthread_get_stacksize_np(thread))
    };
    // The main thread's size may count its guard page.
    Some(end.checked_sub(len)? + super::stack_guard_len()..end)
}

/// Code in Apple's convention calls `bzero`, `__sincos_stret` and others that only Apple has.
pub(crate) fn system_routine(name: &str) -> Option<Routine> {
    Library::find_in_process(name).map(|it| Routine::at(std::ptr::with_exposed_provenance(it)))
}

#[cfg(target_arch = "aarch64")]
pub(crate) fn cpu_model() -> String {
    let (key, mut name) = (c"machdep.cpu.brand_string".as_ptr(), [0u8; 256]);
    let (mut len, no_value) = (name.len(), std::ptr::null_mut());
    // SAFETY: it writes at most `len` bytes to `name`, and sets nothing.
    unsafe { libc::sysctlbyname(key, name.as_mut_ptr().cast(), &mut len, no_value, 0) };
    String::from_utf8_lossy(&name).trim_end_matches('\0').to_owned()
}
