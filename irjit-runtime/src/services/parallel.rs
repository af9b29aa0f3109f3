//! Parallel loops, on the threads of the caller's rayon pool.
//!
//! The calling thread posts its loop on a board, asks the pool for helpers, and claims chunks
//! beside them. It then waits only for chunks that are running. Unlike `rayon::join` it never runs
//! other work meanwhile, which could be a call that needs the globals that this one holds.

use crate::call::context::{Context, Failure, Parent};
use crate::stack;
use crate::sync::lock;
use irjit_abi::call::{self as abi, Status};
use irjit_abi::symbol::ParallelFn;
use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::{panic, ptr};

/// More chunks than threads even out iterations of unequal cost.
const CHUNKS_PER_THREAD: usize = 4;

/// How long the caller looks for its helpers to finish before it sleeps.
const SPINS: usize = 2000;

struct Loop<'c> {
    parent: Parent<'c>,
    body: ParallelFn,
    captures: *mut c_void,
    count: usize,
    chunk_len: usize,
    next_chunk: AtomicUsize,
    /// The earliest chunk that failed.
    failure: Mutex<Option<(usize, Failure)>>,
}

impl Loop<'_> {
    /// Runs chunks until none is left.
    fn work(&self) {
        let chunks = self.count.div_ceil(self.chunk_len);
        while let chunk = self.next_chunk.fetch_add(1, Relaxed)
            && chunk < chunks
        {
            let begin = chunk * self.chunk_len;
            let end = begin + self.chunk_len.min(self.count - begin);
            // SAFETY: the body may run on any thread, and each range is claimed once.
            let body = |context| unsafe { (self.body)(context, self.captures, begin, end) };
            if let Err(failure) = Context::run_child(&self.parent, body) {
                // Earlier chunks are claimed already, so the earliest failure is still found.
                self.next_chunk.fetch_max(chunks, Relaxed);
                let mut earliest = lock(&self.failure);
                if earliest.as_ref().is_none_or(|&(other, _)| chunk < other) {
                    *earliest = Some((chunk, failure));
                }
            }
        }
    }
}

/// Where one thread offers its current loop. Helpers belong to the board, not to a loop, so a busy
/// pool does not fill up with helpers for loops that are over.
#[derive(Default)]
struct Board {
    /// The posted [`Loop`], or null. Helpers join and leave under this lock.
    posted: Mutex<AtomicPtr<()>>,
    queued: AtomicUsize,
    working: AtomicUsize,
    idle: Condvar,
}

thread_local!(static BOARD: Arc<Board> = Arc::default());

impl Board {
    fn share(self: &Arc<Self>, work: &Loop<'_>, helpers: usize) {
        lock(&self.posted).store(ptr::from_ref(work).cast_mut().cast(), Relaxed);
        for _ in self.queued.load(Relaxed)..helpers {
            self.queued.fetch_add(1, Relaxed);
            let board = self.clone();
            // rayon may panic on a thread of a pool that is shutting down.
            if panic::catch_unwind(|| rayon_core::spawn(move || board.help())).is_err() {
                self.queued.fetch_sub(1, Relaxed);
                break;
            }
        }
        work.work();
        lock(&self.posted).store(ptr::null_mut(), Relaxed);
        self.wait_for_helpers();
    }

    fn help(&self) {
        self.queued.fetch_sub(1, Relaxed);
        let posted = lock(&self.posted);
        // SAFETY: a posted loop is live, and stays so until `working` is back at zero.
        let Some(work) = (unsafe { posted.load(Relaxed).cast::<Loop<'_>>().as_ref() }) else {
            return;
        };
        self.working.fetch_add(1, Relaxed);
        drop(posted);
        // Without a stack to run on, it leaves the chunks to the others.
        _ = stack::with_room(|| work.work());
        let _posted = lock(&self.posted);
        self.working.fetch_sub(1, Release);
        self.idle.notify_one();
    }

    fn wait_for_helpers(&self) {
        let is_busy = || self.working.load(Acquire) > 0;
        if (0..SPINS).inspect(|_| std::hint::spin_loop()).all(|_| is_busy()) {
            let posted = self.idle.wait_while(lock(&self.posted), |_| is_busy());
            drop(posted.unwrap_or_else(PoisonError::into_inner));
        }
    }
}

pub(super) extern "C" fn thread_count() -> usize {
    // rayon panics if the system refuses to start its threads.
    panic::catch_unwind(rayon_core::current_num_threads).unwrap_or(1)
}

pub(super) unsafe extern "C" fn run(
    context: *mut abi::Context,
    body: ParallelFn,
    captures: *mut c_void,
    count: usize,
    grain: usize,
) -> Status {
    // SAFETY: the context is the caller's.
    let context = unsafe { Context::from_abi(context) };
    let grains = count.div_ceil(grain.max(1));
    let threads = if grains <= 1 || context.is_child() { 1 } else { thread_count().min(grains) };
    let board = if threads > 1 { BOARD.try_with(Arc::clone).ok() } else { None };
    let Some(board) = board else {
        if count == 0 {
            return Status::Ok;
        }
        // SAFETY: one range covers the loop.
        return unsafe { body(context.as_abi(), captures, 0, count) };
    };
    let work = Loop {
        parent: context.as_parent(),
        body,
        captures,
        count,
        chunk_len: grains.div_ceil(threads * CHUNKS_PER_THREAD) * grain.max(1),
        next_chunk: AtomicUsize::new(0),
        failure: Mutex::new(None),
    };
    board.share(&work, threads - 1);
    let failure = lock(&work.failure).take();
    failure.map_or(Status::Ok, |(_, failure)| context.fail(failure))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{Error, ErrorKind, Result};
    use irjit_abi::call::{FuncRecord, Slot};
    use std::ops::Range;
    use std::sync::Barrier;

    type Body<'b> = &'b (dyn Fn(Range<usize>) -> Result<()> + Sync);

    /// Runs a parallel loop as compiled code would.
    fn parallel(count: usize, grain: usize, body: Body<'_>) -> Result<()> {
        irjit_abi::in_artifact_convention! {
            unsafe fn chunk(
                context: *mut abi::Context,
                captures: *mut c_void,
                begin: usize,
                end: usize,
            ) -> Status {
                // SAFETY: `entry` passes the body, and the context is this chunk's.
                unsafe {
                    Context::from_abi(context).call_back(|| (*captures.cast::<Body>())(begin..end))
                }
            }
        }
        irjit_abi::in_artifact_convention! {
            unsafe fn entry(
                context: *mut abi::Context,
                _: *const FuncRecord,
                slots: *const Slot,
            ) -> Status {
                // SAFETY: `parallel` passes this tuple.
                unsafe {
                    let (count, grain, mut body) = *slots.cast::<(usize, usize, Body)>();
                    run(context, chunk, (&raw mut body).cast(), count, grain)
                }
            }
        }
        let slots = (count, grain, body);
        // SAFETY: `entry` expects this tuple.
        unsafe { Context::invoke(None, entry, ptr::null(), (&raw const slots).cast(), |_| ()) }
    }

    fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
        rayon_core::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
    }

    #[test]
    fn ranges_cover_the_loop_once() {
        in_pool(3, || {
            for (count, grain) in [(0, 1), (1, 0), (7, 1), (100, 7), (5, 9), (isize::MAX as _, 3)] {
                let ranges = Mutex::new(Vec::new());
                parallel(count, grain, &|range| {
                    lock(&ranges).push(range);
                    Ok(())
                })
                .unwrap();
                let mut ranges = ranges.into_inner().unwrap();
                ranges.sort_by_key(|range| range.start);
                let end = ranges.iter().fold(0, |end, range| {
                    assert!(range.start == end && (range.len() >= grain || range.end == count));
                    range.end
                });
                assert_eq!(end, count);
            }
        });
    }

    #[test]
    fn all_the_pools_threads_take_part_and_the_earliest_failure_wins() {
        let all_started = Barrier::new(3);
        let body = |range: Range<usize>| {
            assert!(rayon_core::current_thread_index().is_some());
            all_started.wait();
            Err(Error::new(ErrorKind::Assertion, range.start))
        };
        in_pool(3, || {
            for _ in 0..50 {
                assert_eq!(parallel(3, 1, &body).unwrap_err().to_string(), "0");
            }
        });
    }
}
