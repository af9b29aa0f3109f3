//! The lock on a module's mutable globals.
//!
//! It waits as a mutex does, however long the holder takes. But a thread that would wait for
//! itself, directly or through the holders of other modules' turns, gets an error instead.

use crate::cancel::CancelToken;
use crate::error::{Error, ErrorKind, Result, cancelled};
use crate::sync::lock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

/// How often a waiter looks at its token.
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
                let message =
                    "the module's mutable globals are held by a call that is waiting for this one";
                break Err(Error::new(ErrorKind::Reentrant, message));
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
}
