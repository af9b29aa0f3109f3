//! What Linux does in its own way.

use super::Library;
use crate::os::Routine;
use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;
use std::sync::LazyLock;

/// The name without a version may be that of the toolkit's stub.
#[cfg(feature = "cuda")]
pub(super) const CUDA_DRIVER: &str = "libcuda.so.1";

pub(super) const CACHES_IN_HOME: &str = ".cache";

unsafe extern "C" {
    pub(super) static mut stdout: *mut libc::FILE;
    fn __clear_cache(start: *mut c_void, end: *mut c_void);
}

/// # Safety
/// The bytes must be mapped.
pub(super) unsafe fn flush_instruction_cache(start: *mut c_void, len: usize) {
    if cfg!(target_arch = "aarch64") {
        // SAFETY: the caller vouches for the bytes.
        unsafe { __clear_cache(start, start.wrapping_byte_add(len)) };
    }
}

/// Links the functions by name, as a static program cannot look them up. They are never called from
/// Rust, so their types do not matter.
macro_rules! linked {
    ($($name:ident)*) => {
        fn linked(name: &str) -> Option<*const ()> {
            unsafe extern "C" {
                $(fn $name();)*
            }
            match name {
                $(stringify!($name) => Some($name as _),)*
                // Artifacts of format 1 print with it.
                "snprintf" => Some(libc::snprintf as _),
                _ => None,
            }
        }
    };
}

linked! {
    exp10 exp10f frexp frexpf lgamma lgammaf llrint llrintf llround llroundf lrint lrintf lround
    lroundf modf modff sincos sincosf
}

/// A routine that not every system has.
pub(crate) fn system_routine(name: &str) -> Option<Routine> {
    static LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(|| {
        // SAFETY: these are the system's own libraries.
        let open = |name: &str| unsafe { Library::open(name.as_ref()) }.ok();
        ["libm.so.6", "libgcc_s.so.1"].into_iter().filter_map(open).collect()
    });
    let look_up = || LIBRARIES.iter().find_map(|library| library.find(name));
    linked(name).or_else(|| look_up().map(ptr::with_exposed_provenance)).map(Routine::at)
}

#[cfg(target_arch = "aarch64")]
pub(crate) fn cpu_model() -> String {
    std::fs::read_to_string("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1")
        .unwrap_or_default()
}

/// The addresses that this thread's own stack may take.
pub(crate) fn thread_stack() -> Option<Range<usize>> {
    let reported = reported_stack()?;
    // For the main thread, musl reports only as much as the stack has grown so far.
    let whole = cfg!(target_env = "musl").then(main_stack).flatten();
    Some(whole.filter(|it| it.contains(&(reported.end - 1))).unwrap_or(reported))
}

fn reported_stack() -> Option<Range<usize>> {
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

/// What the process's first stack may grow to, if this is its first thread.
fn main_stack() -> Option<Range<usize>> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the calls only read settings. The program's path is a C string that lasts.
    let path = unsafe {
        let path = ptr::with_exposed_provenance::<c_char>(libc::getauxval(libc::AT_EXECFN) as _);
        let is_first = libc::syscall(libc::SYS_gettid) == libc::c_long::from(libc::getpid());
        if !is_first || path.is_null() || libc::getrlimit(libc::RLIMIT_STACK, &mut limit) != 0 {
            return None;
        }
        CStr::from_ptr(path).to_bytes_with_nul()
    };
    // The kernel puts the path at the very top, from where the limit counts.
    let end = path.as_ptr_range().end.addr().next_multiple_of(super::page_size());
    Some(end.saturating_sub(limit.rlim_cur as usize)..end)
}
