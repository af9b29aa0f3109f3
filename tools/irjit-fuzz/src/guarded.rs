//! Memory between two inaccessible pages, so that a stray access ends the process.

use anyhow::Result;
use region::{Allocation, Protection};
use std::ptr;
use std::sync::LazyLock;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

/// The guard that the elements touch. A run with each covers both ends.
#[derive(Clone, Copy, Debug)]
pub enum Against {
    Start,
    End,
}

/// At least a page on every system, and more than a row of any generated matrix.
const GUARD: usize = 64 << 10;

pub struct Guarded<T> {
    _mapping: Allocation,
    elements: *mut [T],
}

impl<T: Copy> Guarded<T> {
    pub fn new(contents: &[T], against: Against) -> Result<Self> {
        let (bytes, room) = (size_of_val(contents), size_of_val(contents).next_multiple_of(GUARD));
        let start = GUARD + if matches!(against, Against::Start) { 0 } else { room - bytes };
        let mut mapping = region::alloc(room + 2 * GUARD, Protection::READ_WRITE)?;
        let base = mapping.as_mut_ptr::<u8>();
        // SAFETY: the mapping is new, and the elements go in the part of it that stays writable.
        unsafe {
            for guard in [base, base.add(GUARD + room)] {
                region::protect(guard, GUARD, Protection::NONE)?;
            }
            let first = base.add(start).cast::<T>();
            first.copy_from_nonoverlapping(contents.as_ptr(), contents.len());
            let elements = ptr::slice_from_raw_parts_mut(first, contents.len());
            Ok(Self { _mapping: mapping, elements })
        }
    }

    pub fn elements(&mut self) -> &mut [T] {
        // SAFETY: they were initialised, and are this value's alone.
        unsafe { &mut *self.elements }
    }
}

/// Ends the process unless it calls this again within a minute.
pub fn restart_watchdog() {
    static WATCHDOG: LazyLock<Sender<()>> = LazyLock::new(|| {
        let (sender, restarts) = mpsc::channel();
        std::thread::spawn(move || {
            while restarts.recv_timeout(Duration::from_secs(60)).is_ok() {}
            eprintln!("a kernel took over a minute");
            std::process::abort()
        });
        sender
    });
    _ = WATCHDOG.send(());
}
