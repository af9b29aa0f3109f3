//! Memory for temporaries, kept between calls so that a warm call takes no page faults.
//!
//! Each thread has some, and so has each module with a memory limit. [`arena`] decides which bytes
//! a temporary gets, and [`sweeper`] gives back what is no longer used. Results never lie here.

mod arena;
mod sweeper;

use crate::sync::lock;
use arena::{Arena, Extent, Fit};
use irjit_abi::settings::Settings;
use std::cell::OnceCell;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

/// Allocators keep smaller blocks at hand themselves.
const LEAST_BYTES: usize = 4 << 10;

/// Beyond this, the system's untouched zero pages may well be cheaper than zeroing.
const MOST_ZEROED_BYTES: usize = 32 << 20;

/// Whether a temporary of `len` bytes belongs in scratch memory.
pub(crate) fn suits(len: usize, zeroed: bool) -> bool {
    len >= LEAST_BYTES && !(zeroed && len > MOST_ZEROED_BYTES) && Settings::get().keeps_scratch
}

/// A handle to some scratch memory.
#[derive(Clone)]
pub(crate) struct Scratch(Arc<Mutex<Arena>>);

thread_local!(static OF_THREAD: OnceCell<Scratch> = const { OnceCell::new() });

impl Scratch {
    fn new(fit: Fit) -> Self {
        Self(Arc::new(Mutex::new(Arena::new(fit))))
    }

    /// This thread's, unless the thread is ending.
    pub(crate) fn of_thread() -> Option<Self> {
        OF_THREAD.try_with(|cell| cell.get_or_init(|| Self::new(Fit::Any)).clone()).ok()
    }

    /// Scratch memory of which every idle byte can be given back, as a memory limit needs.
    pub(crate) fn for_limit() -> Self {
        Self::new(Fit::Exact)
    }

    /// `len` bytes of what is kept already. They hold whatever was last written there.
    pub(crate) fn reuse(&self, len: usize) -> Option<Piece> {
        let extent = lock(&self.0).reuse(len)?;
        Some(Piece { extent, scratch: self.clone() })
    }

    /// `len` new bytes, unless too much is kept already or the allocator refuses.
    pub(crate) fn grow(&self, len: usize) -> Option<Piece> {
        let extent = lock(&self.0).grow(len)?;
        sweeper::watch(&self.0);
        Some(Piece { extent, scratch: self.clone() })
    }

    /// Gives back idle memory until at most `bytes` of it are left.
    pub(crate) fn keep_at_most(&self, bytes: usize) {
        lock(&self.0).keep_idle(bytes);
    }
}

/// Notes that a call from Rust has ended on this thread.
pub(crate) fn end_call() {
    _ = OF_THREAD.try_with(|cell| cell.get().map(|scratch| lock(&scratch.0).end_call()));
}

/// Bytes of scratch memory that nothing else uses until this is dropped.
pub(crate) struct Piece {
    extent: Extent,
    scratch: Scratch,
}

impl Piece {
    /// The first byte, which is aligned as a [`Storage`](crate::array::storage::Storage)'s header.
    pub(crate) fn start(&self) -> NonNull<u8> {
        self.extent.start()
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        lock(&self.scratch.0).free(self.extent);
    }
}
