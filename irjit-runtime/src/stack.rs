//! The stack that a call runs on, and how far down it may go.
//!
//! Compiled code can check for room only on a stack whose bounds are known. So a call stays on its
//! thread's stack if that has room to begin with, and otherwise, as on a coroutine's stack, it moves
//! to one of irjit's own. Its callbacks run there too, and so do the calls that they make.

use crate::error::{Error, ErrorKind, Result};
use crate::os;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{PoisonError, RwLock};

/// What a call may take without a check: compiled frames of up to 64 KiB, and the runtime's.
const LEAST_ROOM: usize = 96 << 10;

/// What lies below the limit for the runtime and for callbacks, if the stack is large enough.
const RESERVE: usize = 256 << 10;

/// How far below the limit a callback may begin, if the stack is large enough.
const LEEWAY: usize = 40 << 10;

/// A stack without a limit would let endless recursion take all memory.
const MOST_USED: usize = 1 << 30;

const OWN_BYTES: usize = 16 << 20;

/// The addresses from `start` on. It is `Copy`, and tested with one comparison.
#[derive(Clone, Copy)]
struct Bounds {
    start: usize,
    len: usize,
}

impl Bounds {
    const EMPTY: Self = Self { start: 0, len: 0 };

    fn of(range: Range<usize>) -> Self {
        let len = range.len().min(MOST_USED);
        Self { start: range.end - len, len }
    }

    fn of_thread() -> Self {
        os::thread_stack().map_or(Self::EMPTY, Self::of)
    }

    #[inline]
    fn contains(self, address: usize) -> bool {
        address.wrapping_sub(self.start) < self.len
    }

    /// The part in which a call may begin.
    fn roomy(self) -> Self {
        Self { start: self.start + LEAST_ROOM, len: self.len.saturating_sub(LEAST_ROOM) }
    }

    fn limit(self) -> usize {
        self.start + RESERVE.min(self.len / 2)
    }
}

thread_local! {
    static THREAD: Bounds = Bounds::of_thread();
    /// The roomy part of that, from the thread's first call on.
    static ROOMY: Cell<Bounds> = const { Cell::new(Bounds::EMPTY) };
    /// The stack that this thread used last.
    static SPARE: Cell<Option<OwnStack>> = const { Cell::new(None) };
}

/// Every [`OwnStack`], by its start. A callback may suspend its coroutine, which may then go on in
/// any order with others and on any thread, so only its address tells which stack is in use.
static OWN: RwLock<BTreeMap<usize, Bounds>> = RwLock::new(BTreeMap::new());

struct OwnStack(os::Stack);

impl OwnStack {
    fn new() -> Result<Self> {
        let stack = os::Stack::new(OWN_BYTES).map_err(|error| {
            Error::new(ErrorKind::Allocation, format!("a stack for the call was refused: {error}"))
        })?;
        let bounds = Bounds::of(stack.bounds());
        OWN.write().unwrap_or_else(PoisonError::into_inner).insert(bounds.start, bounds);
        Ok(Self(stack))
    }

    fn around(address: usize) -> Option<Bounds> {
        let all = OWN.read().unwrap_or_else(PoisonError::into_inner);
        all.range(..=address).next_back().map(|(_, &it)| it).filter(|it| it.contains(address))
    }
}

impl Drop for OwnStack {
    fn drop(&mut self) {
        OWN.write().unwrap_or_else(PoisonError::into_inner).remove(&self.0.bounds().start);
    }
}

/// An address in the caller's frame.
#[inline]
fn here() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Whether a call may begin in the frame that holds `local`, without [`with_room`].
#[inline]
pub(crate) fn has_room<T>(local: &T) -> bool {
    let roomy = if os::TELLS_CURRENT_STACK { thread().roomy() } else { ROOMY.get() };
    roomy.contains(std::ptr::from_ref(local).addr())
}

/// The stack that the system knows this thread by.
fn thread() -> Bounds {
    if os::TELLS_CURRENT_STACK { Bounds::of_thread() } else { THREAD.with(|&stack| stack) }
}

/// Runs `work` on a stack whose bounds are known, and which has room for a call.
pub(crate) fn with_room<T>(work: impl FnOnce() -> T) -> Result<T> {
    let (mut work, mut outcome) = (Some(work), None);
    run_with_room(&mut || outcome = work.take().map(|work| work()))?;
    Ok(outcome.expect("the work has run once"))
}

fn run_with_room(work: &mut dyn FnMut()) -> Result<()> {
    ROOMY.set(thread().roomy());
    let here = here();
    if !ROOMY.get().contains(here) {
        match OwnStack::around(here) {
            None => return run_on_own_stack(work),
            Some(stack) if stack.roomy().contains(here) => {}
            // A further stack would only let endless recursion take all memory.
            Some(_) => return Err(overflow("a call")),
        }
    }
    work();
    Ok(())
}

fn run_on_own_stack(work: &mut dyn FnMut()) -> Result<()> {
    let mut stack = SPARE.try_with(Cell::take).ok().flatten().map_or_else(OwnStack::new, Ok)?;
    stack.0.run(work);
    keep(stack);
    Ok(())
}

/// Out of line, so that it finds the variable afresh: a coroutine may have changed threads.
#[inline(never)]
fn keep(stack: OwnStack) {
    _ = SPARE.try_with(|spare| spare.set(Some(stack)));
}

fn around(address: usize) -> Option<Bounds> {
    let thread = thread();
    if thread.contains(address) { Some(thread) } else { OwnStack::around(address) }
}

/// The lowest address that compiled code may use on the current stack. One that is not known has
/// no room at all.
#[inline(never)]
pub(crate) fn limit() -> usize {
    let here = here();
    around(here).map_or(here, Bounds::limit)
}

/// Fails unless a callback may begin here. That catches recursion that passes through Rust, which
/// compiled code cannot see.
#[inline]
pub(crate) fn check_callback(limit: usize) -> Result<()> {
    let here = here();
    if here >= limit { Ok(()) } else { check_leeway(here, limit) }
}

/// Compiled code that passed its own check may be some way below the limit.
#[cold]
#[inline(never)]
fn check_leeway(here: usize, limit: usize) -> Result<()> {
    let leeway = around(here).map_or(0, |stack| LEEWAY.min(stack.len / 4));
    if limit - here <= leeway { Ok(()) } else { Err(overflow("a callback")) }
}

fn overflow(what: &str) -> Error {
    Error::new(ErrorKind::StackOverflow, format!("the stack has no room left for {what}"))
}
