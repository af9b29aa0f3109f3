//! Where a thread's stack lies, and further stacks to run on.

use corosensei::stack::{DefaultStack, Stack as _};
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::{io, ptr};

/// A stack with a guard page, whose pages cost only once they are touched.
pub(crate) struct Stack(DefaultStack);

impl Stack {
    pub(crate) fn new(len: usize) -> io::Result<Self> {
        DefaultStack::new(len).map(Self)
    }

    pub(crate) fn bounds(&self) -> Range<usize> {
        self.0.limit().get() + super::page_size()..self.0.base().get()
    }

    /// Runs `work` on this stack. A panic carries on in the caller.
    pub(crate) fn run(&mut self, work: &mut dyn FnMut()) {
        corosensei::on_stack(&mut self.0, work);
    }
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
