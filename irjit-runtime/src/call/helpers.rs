//! Threads of the caller's rayon pool that help with a call's parallel loops.
//!
//! The calling thread posts each loop on a board, and works on it beside whichever helpers come. It
//! then waits only for those that have joined. Unlike `rayon::join` it never runs other work
//! meanwhile, which could be a call that needs the globals that this one holds.
//!
//! Waking a thread costs far more than a short loop may gain. So a helper that has finished one loop
//! watches the board for the next, until the call ends or has gone on alone for a while.

use crate::stack;
use crate::sync::lock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{hint, panic, ptr, thread};

/// How long a helper watches for the next loop, and the caller for its helpers to finish.
const PATIENCE: Duration = Duration::from_micros(500);

/// How often a thread looks before it offers its core to others, which may be those it waits for.
const SPINS: usize = 128;

/// A thread's share of a loop. It gets the thread's number, which is 0 for the caller, and mostly
/// the same from one loop to the next.
type Work<'w> = &'w (dyn Fn(usize) + Sync);

/// Where one thread offers its current loop. Helpers belong to the board, not to a loop, so a busy
/// pool does not fill up with helpers for loops that are over.
#[derive(Default)]
struct Board {
    /// Points to the posted [`Work`], or is null.
    posted: AtomicPtr<()>,
    /// How many loops have been posted.
    loops: AtomicUsize,
    /// Whether the call may post another.
    is_open: AtomicBool,
    /// The helpers that are queued, watching or working.
    helpers: AtomicUsize,
    /// Those that may be using `posted`.
    working: AtomicUsize,
    /// Whether the caller waits for `idle`.
    is_asleep: AtomicBool,
    sleep: Mutex<()>,
    idle: Condvar,
}

thread_local!(static BOARD: Arc<Board> = Arc::default());

/// Keeps the helpers of a thread watching, until it is dropped.
pub(crate) struct Helpers(Arc<Board>);

impl Helpers {
    /// Runs `work` on this thread, and on up to `count` others. `kept` holds them for the next loop.
    pub(crate) fn share(kept: &mut Option<Self>, count: usize, work: Work<'_>) {
        // A coroutine may have changed threads since its last loop.
        let found = BOARD.try_with(|board| {
            if kept.as_ref().is_none_or(|kept| !Arc::ptr_eq(&kept.0, board)) {
                *kept = Some(Self(board.clone()));
            }
        });
        match (found, kept) {
            (Ok(()), Some(Self(board))) => board.share(count, work),
            _ => work(0),
        }
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.0.is_open.store(false, Relaxed);
    }
}

impl Board {
    fn share(self: &Arc<Self>, helpers: usize, work: Work<'_>) {
        self.is_open.store(true, Relaxed);
        self.posted.store((&raw const work).cast_mut().cast(), SeqCst);
        self.loops.fetch_add(1, SeqCst);
        for number in self.helpers.load(SeqCst) + 1..=helpers {
            self.helpers.fetch_add(1, SeqCst);
            let board = self.clone();
            // rayon may panic on a thread of a pool that is shutting down.
            if panic::catch_unwind(|| rayon_core::spawn(move || board.help(number))).is_err() {
                self.helpers.fetch_sub(1, SeqCst);
                break;
            }
        }
        work(0);
        self.posted.store(ptr::null_mut(), SeqCst);
        self.wait_for_helpers();
    }

    fn help(&self, number: usize) {
        loop {
            let seen = self.loops.load(SeqCst);
            self.join(number);
            let has_news = || self.loops.load(SeqCst) != seen;
            watch(|| has_news() || !self.is_open.load(Relaxed));
            if !has_news() {
                self.helpers.fetch_sub(1, SeqCst);
                // A loop that was posted just now may have counted on this helper.
                if !has_news() {
                    return;
                }
                self.helpers.fetch_add(1, SeqCst);
            }
        }
    }

    /// Works on the posted loop, if there is one.
    fn join(&self, number: usize) {
        self.working.fetch_add(1, SeqCst);
        // SAFETY: the caller withdraws its work and then waits until `working` is zero. All these
        // accesses are in one order, so work that is still posted now outlives this use.
        if let Some(work) = unsafe { self.posted.load(SeqCst).cast::<Work<'_>>().as_ref() } {
            // Without a stack to run on, it leaves the work to the others.
            _ = stack::with_room(|| work(number));
        }
        if self.working.fetch_sub(1, SeqCst) == 1 && self.is_asleep.load(SeqCst) {
            let _sleep = lock(&self.sleep);
            self.idle.notify_one();
        }
    }

    fn wait_for_helpers(&self) {
        let is_idle = || self.working.load(SeqCst) == 0;
        if !watch(is_idle) {
            self.is_asleep.store(true, SeqCst);
            let sleep = self.idle.wait_while(lock(&self.sleep), |()| !is_idle());
            drop(sleep.unwrap_or_else(PoisonError::into_inner));
            self.is_asleep.store(false, SeqCst);
        }
    }
}

/// Spins until `holds`, or gives up after [`PATIENCE`].
fn watch(holds: impl Fn() -> bool) -> bool {
    let mut start = None;
    loop {
        for _ in 0..SPINS {
            if holds() {
                return true;
            }
            hint::spin_loop();
        }
        if start.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return false;
        }
        thread::yield_now();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Barrier;

    #[test]
    fn no_loop_misses_its_helpers_and_they_leave_in_the_end() {
        let pool = rayon_core::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        pool.install(|| {
            let (all_there, mut kept) = (Barrier::new(3), None);
            for round in 0..300 {
                let came = AtomicUsize::new(0);
                Helpers::share(&mut kept, 2, &|_| {
                    if came.fetch_add(1, SeqCst) < 3 {
                        all_there.wait();
                    }
                });
                // The next loop comes at once, as the helpers lose patience, or in another call.
                match round % 3 {
                    0 => {}
                    1 => thread::sleep(PATIENCE * round / 200),
                    _ => kept = None,
                }
            }
            Helpers::share(&mut kept, 2, &|_| ());
            let have_left = |_| {
                thread::sleep(Duration::from_millis(10));
                BOARD.with(|board| board.helpers.load(SeqCst) == 0)
            };
            assert!((0..12_000).any(have_left));
        });
    }
}
