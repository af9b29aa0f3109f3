//! Parallel loops: how one is cut into chunks, and which thread takes which.
//!
//! Each thread begins with a share of its own, the same part of every loop, so that it mostly reads
//! what it wrote in the loop before. It then takes chunks from the ends of the others' shares.

use crate::call::context::{Context, Failure, Parent};
use crate::sync::lock;
use irjit_abi::call::{self as abi, Status};
use irjit_abi::symbol::ParallelFn;
use std::ffi::c_void;
use std::ops::Range;
use std::panic;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// More chunks than threads even out iterations of unequal cost.
const CHUNKS_PER_THREAD: usize = 4;

/// Beyond this, several threads begin with one share.
const MOST_SHARES: usize = 16;

/// The chunks of a share that nobody has claimed: the first in the low half, and the end in the
/// high half. It has a cache line to itself.
#[repr(align(64))]
struct Share(AtomicU64);

impl Share {
    fn new(chunks: Range<usize>) -> Self {
        Self(AtomicU64::new(Self::pack(chunks)))
    }

    fn pack(chunks: Range<usize>) -> u64 {
        chunks.start as u64 | (chunks.end as u64) << 32
    }

    fn claim(&self, take: fn(&mut Range<usize>) -> Option<usize>) -> Option<usize> {
        let mut claimed = None;
        _ = self.0.fetch_update(Relaxed, Relaxed, |packed| {
            let mut chunks = packed as u32 as usize..(packed >> 32) as usize;
            claimed = take(&mut chunks);
            claimed.map(|_| Self::pack(chunks))
        });
        claimed
    }
}

struct Loop<'c> {
    parent: Parent<'c>,
    body: ParallelFn,
    captures: *mut c_void,
    count: usize,
    chunks: usize,
    shares: &'c [Share],
    /// No chunk after this one needs to run.
    last_needed: AtomicUsize,
    /// The earliest chunk that failed.
    failure: Mutex<Option<(usize, Failure)>>,
}

// SAFETY: the body may run on any thread with its captures, beside its parent that waits.
unsafe impl Sync for Loop<'_> {}

impl Loop<'_> {
    /// Runs chunks until none is left.
    fn work(&self, thread: usize) {
        let (before, rest) = self.shares.split_at(thread % self.shares.len());
        while let Some(chunk) = rest[0].claim(Range::next) {
            self.run(chunk);
        }
        for share in rest[1..].iter().chain(before) {
            while let Some(chunk) = share.claim(Range::next_back) {
                self.run(chunk);
            }
        }
    }

    fn run(&self, chunk: usize) {
        if chunk > self.last_needed.load(Relaxed) {
            return;
        }
        let Range { start, end } = part(self.count, self.chunks, chunk);
        // SAFETY: the body may run on any thread, and each range is claimed once.
        let body = |context| unsafe { (self.body)(context, self.captures, start, end) };
        if let Err(failure) = Context::run_child(&self.parent, body) {
            self.last_needed.fetch_min(chunk, Relaxed);
            let mut earliest = lock(&self.failure);
            if earliest.as_ref().is_none_or(|&(other, _)| chunk < other) {
                *earliest = Some((chunk, failure));
            }
        }
    }
}

/// One of the nearly equal `parts` of `0..count`. Longer and shorter ones are evenly mixed.
fn part(count: usize, parts: usize, number: usize) -> Range<usize> {
    let start = |number: usize| count / parts * number + (count % parts * number).div_ceil(parts);
    start(number)..start(number + 1)
}

pub(super) extern "C" fn thread_count() -> usize {
    // rayon panics if the system refuses to start its threads.
    panic::catch_unwind(rayon_core::current_num_threads).unwrap_or(1)
}

pub(super) unsafe extern "C" fn run_at_once(
    context: *mut abi::Context,
    body: ParallelFn,
    captures: *mut c_void,
    count: usize,
    grain: usize,
) -> Status {
    // SAFETY: the arguments are the caller's.
    unsafe { run(context, body, captures, count, grain, 0) }
}

pub(super) unsafe extern "C" fn run(
    context: *mut abi::Context,
    body: ParallelFn,
    captures: *mut c_void,
    count: usize,
    grain: usize,
    wake: usize,
) -> Status {
    // SAFETY: the context is the caller's.
    let context = unsafe { Context::from_abi(context) };
    let grains = count / grain.max(1);
    let is_shared = grains > 1 && !context.is_child() && context.repays_helpers(count, wake);
    let threads = if is_shared { thread_count().min(grains) } else { 1 };
    if threads == 1 {
        if count == 0 {
            return Status::Ok;
        }
        // SAFETY: one range covers the loop.
        return unsafe { body(context.as_abi(), captures, 0, count) };
    }
    let chunks = threads * (grains / threads).min(CHUNKS_PER_THREAD);
    let used = threads.min(MOST_SHARES);
    let shares: [_; MOST_SHARES] = std::array::from_fn(|number| {
        Share::new(if number < used { part(chunks, used, number) } else { 0..0 })
    });
    let work = Loop {
        parent: context.as_parent(),
        body,
        captures,
        count,
        chunks,
        shares: &shares[..used],
        last_needed: AtomicUsize::new(chunks),
        failure: Mutex::new(None),
    };
    context.share(threads - 1, &|thread| work.work(thread));
    let failure = lock(&work.failure).take();
    failure.map_or(Status::Ok, |(_, failure)| context.fail(failure))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{Error, ErrorKind, Result};
    use irjit_abi::call::{FuncRecord, Slot};
    use std::ptr;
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
                    run_at_once(context, chunk, (&raw mut body).cast(), count, grain)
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
                    assert!(range.start == end && (range.len() >= grain || range.len() == count));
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

    #[test]
    fn short_loops_get_helpers_once_they_add_up() {
        irjit_abi::in_artifact_convention! {
            unsafe fn entry(
                context: *mut abi::Context,
                _: *const FuncRecord,
                _: *const Slot,
            ) -> Status {
                // SAFETY: the context is the caller's.
                let context = unsafe { Context::from_abi(context) };
                let repays = [40, 40, 40, 1].map(|count| context.repays_helpers(count, 100));
                assert_eq!(repays, [false, false, true, true]);
                Status::Ok
            }
        }
        for _ in 0..2 {
            // SAFETY: `entry` reads no slot.
            unsafe { Context::invoke(None, entry, ptr::null(), ptr::null(), |_| ()) }.unwrap();
        }
    }
}
