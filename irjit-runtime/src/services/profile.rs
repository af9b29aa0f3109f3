//! Samples which line of its source a kernel is at, if it was compiled to say so.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

const INTERVAL: Duration = Duration::from_micros(200);

/// The line that the sampled thread last reached, or 0.
static LINE: AtomicU32 = AtomicU32::new(0);

// Helpers are not sampled: they work on the same loop, and the caller waits for them.
thread_local!(static IS_SAMPLED: Cell<bool> = const { Cell::new(false) });

pub(super) extern "C" fn reach_line(line: u32) {
    if IS_SAMPLED.get() {
        LINE.store(line, Relaxed);
    }
}

/// Runs `work`, and counts how often its kernels are found at each line of their text. Only one
/// thread may do this at a time.
///
/// # Errors
/// If the system refuses a thread.
pub fn sample_lines<T>(work: impl FnOnce() -> T) -> io::Result<(T, BTreeMap<u32, usize>)> {
    thread::scope(|scope| {
        let (running, ended) = mpsc::channel::<()>();
        LINE.store(0, Relaxed);
        let sampler = thread::Builder::new().spawn_scoped(scope, move || {
            let mut samples = BTreeMap::new();
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                *samples.entry(LINE.load(Relaxed)).or_default() += 1;
            }
            samples.remove(&0);
            samples
        })?;
        IS_SAMPLED.set(true);
        let outcome = work();
        IS_SAMPLED.set(false);
        drop(running);
        Ok((outcome, sampler.join().expect("the sampler does not panic")))
    })
}
