//! The lock on a module's mutable globals. It reports a deadlock instead of entering it.
//!
//! The holder can wait for something only inside a Rust callback, and printing counts as one:
//! parallel loops never run other people's work while they wait. If the callback waits for a turn,
//! the graph of waiting threads shows the cycle at once. If it waits for anything else, such as a
//! thread that it started or the lock on standard output, no graph can tell, so waiters give up
//! once that one callback has lasted [`PATIENCE`].

use super::cancel::CancelToken;
use super::context::cancelled;
use crate::error::{Error, ErrorKind, Result};
use crate::lock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(3);

/// How often a waiter looks at the clock and at its token.
const POLL: Duration = Duration::from_millis(20);

/// The address of a thread's own variable.
type Thread = usize;

const NOBODY: Thread = 0;

/// Each waiting thread, with the holder of the turn that it waits for.
static WAITING: Mutex<Vec<(Thread, Arc<AtomicUsize>)>> = Mutex::new(Vec::new());

#[derive(Default)]
pub(crate) struct Turn {
    holder: Arc<AtomicUsize>,
    waiters: AtomicUsize,
    released: Condvar,
    /// Grows when the holder enters or leaves a callback, so it is odd inside one.
    callbacks: AtomicU64,
    seen: Mutex<Option<Sighting>>,
}

/// What waiters last saw of the holder.
struct Sighting {
    callbacks: u64,
    at: Instant,
    /// For how long they have seen this value of `callbacks`.
    watched: Duration,
}

fn this_thread() -> Thread {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl Turn {
    pub(crate) fn take(&self, cancel: &CancelToken) -> Result<()> {
        if self.try_take() { Ok(()) } else { self.wait(cancel) }
    }

    pub(crate) fn release(&self) {
        self.holder.store(NOBODY, SeqCst);
        if self.waiters.load(SeqCst) > 0 {
            // A waiter holds this lock from its last try until it sleeps.
            drop(lock(&WAITING));
            self.released.notify_one();
        }
    }

    /// The holder calls this before and after each callback.
    pub(crate) fn note_callback(&self) {
        self.callbacks.store(self.callbacks.load(Relaxed) + 1, Relaxed);
    }

    fn try_take(&self) -> bool {
        self.holder.compare_exchange(NOBODY, this_thread(), SeqCst, SeqCst).is_ok()
    }

    #[cold]
    fn wait(&self, cancel: &CancelToken) -> Result<()> {
        let mut waiting = lock(&WAITING);
        waiting.push((this_thread(), self.holder.clone()));
        self.waiters.fetch_add(1, SeqCst);
        let outcome = loop {
            if self.try_take() {
                break Ok(());
            } else if self.holder_waits_for_this_thread(&waiting) {
                break Err(reentrant("a call that is waiting for this one"));
            } else if self.holder_is_stalled() {
                let holder =
                    format!("a call that has been in one callback or print for {PATIENCE:?}");
                break Err(reentrant(&holder));
            } else if cancel.is_cancelled() {
                break Err(cancelled());
            }
            let woken = self.released.wait_timeout(waiting, POLL);
            waiting = woken.unwrap_or_else(PoisonError::into_inner).0;
        };
        self.waiters.fetch_sub(1, SeqCst);
        waiting.retain(|&(thread, _)| thread != this_thread());
        outcome
    }

    fn holder_waits_for_this_thread(&self, waiting: &[(Thread, Arc<AtomicUsize>)]) -> bool {
        let blocker = |&thread: &Thread| {
            let (_, holder) = waiting.iter().find(|&&(waiter, _)| waiter == thread)?;
            Some(holder.load(SeqCst))
        };
        let chain = std::iter::successors(Some(self.holder.load(SeqCst)), blocker);
        chain.take(waiting.len()).any(|thread| thread == this_thread())
    }

    fn holder_is_stalled(&self) -> bool {
        let callbacks = self.callbacks.load(Relaxed);
        match &mut *lock(&self.seen) {
            Some(seen) if seen.callbacks == callbacks => {
                // If a waiter could not run for long, the holder may not have been able to either.
                seen.watched += seen.at.elapsed().min(POLL);
                seen.at = Instant::now();
                callbacks % 2 == 1 && seen.watched > PATIENCE
            }
            seen => {
                *seen = Some(Sighting { callbacks, at: Instant::now(), watched: Duration::ZERO });
                false
            }
        }
    }
}

fn reentrant(holder: &str) -> Error {
    Error::new(ErrorKind::Reentrant, format!("the module's mutable globals are held by {holder}"))
}
