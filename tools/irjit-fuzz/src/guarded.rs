//! Memory between two inaccessible pages, so that a stray access ends the process.

use anyhow::{Result, ensure};
use std::ptr;

/// The guard that the elements touch. A run with each covers both ends.
#[derive(Clone, Copy, Debug)]
pub enum Against {
    Start,
    End,
}

/// At least a page on every system, and more than a row of any generated matrix.
const GUARD: usize = 64 << 10;

pub struct Guarded<T> {
    mapping: *mut u8,
    mapped: usize,
    elements: *mut [T],
}

impl<T: Copy> Guarded<T> {
    pub fn new(contents: &[T], against: Against) -> Result<Self> {
        let (bytes, room) = (size_of_val(contents), size_of_val(contents).next_multiple_of(GUARD));
        let (mapped, flags) = (room + 2 * GUARD, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        let start = GUARD + if matches!(against, Against::Start) { 0 } else { room - bytes };
        // SAFETY: the mapping is new, and the elements go in the part of it that is made writable.
        unsafe {
            let mapping = libc::mmap(ptr::null_mut(), mapped, libc::PROT_NONE, flags, -1, 0);
            ensure!(mapping != libc::MAP_FAILED, std::io::Error::last_os_error());
            let opened =
                libc::mprotect(mapping.add(GUARD), room, libc::PROT_READ | libc::PROT_WRITE);
            ensure!(opened == 0, std::io::Error::last_os_error());
            let first = mapping.add(start).cast::<T>();
            first.copy_from_nonoverlapping(contents.as_ptr(), contents.len());
            Ok(Self {
                mapping: mapping.cast(),
                mapped,
                elements: ptr::slice_from_raw_parts_mut(first, contents.len()),
            })
        }
    }

    pub fn elements(&mut self) -> &mut [T] {
        // SAFETY: they were initialised, and are this value's alone.
        unsafe { &mut *self.elements }
    }
}

impl<T> Drop for Guarded<T> {
    fn drop(&mut self) {
        // SAFETY: nothing borrows from the mapping any more.
        unsafe { libc::munmap(self.mapping.cast(), self.mapped) };
    }
}

/// Ends the process unless it calls this again within a minute.
pub fn restart_watchdog() {
    // SAFETY: it only sets a timer.
    unsafe { libc::alarm(60) };
}
