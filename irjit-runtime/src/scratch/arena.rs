//! Chunks of memory, cut into extents for temporaries.
//!
//! A temporary takes the start of the most recently freed extent that has room, which is likely to
//! be in the cache, and a new chunk if there is none. Whenever nothing is in use, the chunks are
//! lined up again in the order in which they were made. So a call that is repeated gets the same
//! addresses as before, and touches no new page.

use crate::array::storage::Storage;
use std::cmp::Reverse;
use std::ptr::NonNull;

/// The most bytes in all the chunks.
const MOST_BYTES: usize = 1 << 30;

/// The most extents in use, and the most chunks. It keeps the searches short.
const MOST_EXTENTS: usize = 1024;

/// Before a chunk is added, idle ones go until all take at most this many times the peak use.
const SLACK_TO_GROW: usize = 2;

/// The same for a review. It is more, so that a review takes nothing from a repeated call.
const SLACK_TO_KEEP: usize = 4;

/// An arena of at least `LARGE_BYTES` is reviewed after this many calls, however quick they were.
const CALLS_PER_REVIEW: usize = 32;
const LARGE_BYTES: usize = 16 << 20;

/// Which free extents a temporary may take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    /// Any that has room.
    Any,
    /// Only a chunk of its very size, so that no chunk is partly idle.
    Exact,
}

/// Some bytes of a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Extent {
    /// The chunk's number. Later chunks have higher ones.
    chunk: u64,
    chunk_len: usize,
    start: *mut u8,
    len: usize,
}

// SAFETY: it only describes memory.
unsafe impl Send for Extent {}

impl Extent {
    pub(super) fn start(&self) -> NonNull<u8> {
        NonNull::new(self.start).expect("a chunk is not at address zero")
    }

    fn is_whole(&self) -> bool {
        self.len == self.chunk_len
    }

    fn precedes(&self, other: &Self) -> bool {
        self.chunk == other.chunk && self.start.wrapping_add(self.len) == other.start
    }
}

pub(super) struct Arena {
    fit: Fit,
    chunks: Vec<(u64, Storage)>,
    next_chunk: u64,
    /// No two touch. The most recently freed is last.
    free: Vec<Extent>,
    /// The bytes in all the chunks.
    reserved: usize,
    /// The bytes in use, and their extents.
    used: usize,
    used_extents: usize,
    /// The most bytes in use, and the calls that have ended, since the last review.
    peak: usize,
    calls: usize,
}

impl Arena {
    pub(super) fn new(fit: Fit) -> Self {
        Self {
            fit,
            chunks: Vec::new(),
            next_chunk: 0,
            free: Vec::new(),
            reserved: 0,
            used: 0,
            used_extents: 0,
            peak: 0,
            calls: 0,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// What an extent for `len` bytes takes, if there may be one more.
    fn padded(&self, len: usize) -> Option<usize> {
        (len <= MOST_BYTES && self.used_extents < MOST_EXTENTS)
            .then(|| len.next_multiple_of(Storage::HEADER_ALIGNMENT))
    }

    /// At least `len` bytes of the chunks that there are.
    pub(super) fn reuse(&mut self, len: usize) -> Option<Extent> {
        let len = self.padded(len)?;
        let at = self.free.iter().rposition(|free| match self.fit {
            Fit::Any => free.len >= len,
            Fit::Exact => free.len == len,
        })?;
        let free = self.free[at];
        if free.len == len {
            self.free.remove(at);
        } else {
            self.free[at] =
                Extent { start: free.start.wrapping_add(len), len: free.len - len, ..free };
        }
        self.used += len;
        self.used_extents += 1;
        self.peak = self.peak.max(self.used);
        Some(Extent { len, ..free })
    }

    /// At least `len` bytes of a new chunk.
    pub(super) fn grow(&mut self, len: usize) -> Option<Extent> {
        let len = self.padded(len)?;
        let chunk_len = match self.fit {
            // Up to an eighth more, for sizes that creep up from call to call.
            Fit::Any => len.next_multiple_of(len.next_power_of_two().div_ceil(16)),
            Fit::Exact => len,
        };
        let most = (self.peak.max(self.used + len) * SLACK_TO_GROW).min(MOST_BYTES);
        self.drop_idle_chunks(most.saturating_sub(chunk_len), |chunk| chunk.len);
        if self.reserved + chunk_len > MOST_BYTES || self.chunks.len() == MOST_EXTENTS {
            return None;
        }
        let storage = Storage::new(0, chunk_len, Storage::HEADER_ALIGNMENT, false)?;
        let (chunk, start) = (self.next_chunk, storage.start());
        self.next_chunk += 1;
        self.reserved += chunk_len;
        self.chunks.push((chunk, storage));
        self.free.push(Extent { chunk, chunk_len, start, len: chunk_len });
        self.reuse(len)
    }

    /// Takes back an extent that is in use.
    pub(super) fn free(&mut self, mut extent: Extent) {
        self.used -= extent.len;
        self.used_extents -= 1;
        self.free.retain(|free| {
            let is_before = free.precedes(&extent);
            let touches = is_before || extent.precedes(free);
            if is_before {
                extent.start = free.start;
            }
            if touches {
                extent.len += free.len;
            }
            !touches
        });
        self.free.push(extent);
        if self.used_extents == 0 {
            self.free.sort_unstable_by_key(|chunk| Reverse(chunk.chunk));
        }
    }

    /// Drops chunks until at most `bytes` are idle, as far as they are wholly so.
    pub(super) fn keep_idle(&mut self, bytes: usize) {
        self.drop_idle_chunks(self.used.saturating_add(bytes), |chunk| chunk.chunk);
    }

    pub(super) fn end_call(&mut self) {
        self.calls += 1;
        if self.calls >= CALLS_PER_REVIEW && self.reserved >= LARGE_BYTES {
            self.review();
        }
    }

    /// Gives back what the calls since the last review have had no use for. A call that is under
    /// way may yet need it.
    pub(super) fn review(&mut self) {
        if self.used_extents == 0 {
            self.drop_idle_chunks(self.peak * SLACK_TO_KEEP, |chunk| Reverse(chunk.len));
            (self.peak, self.calls) = (0, 0);
        }
    }

    /// Drops wholly idle chunks in this `order`, until all chunks together take at most `most` bytes.
    fn drop_idle_chunks<K: Ord>(&mut self, most: usize, order: fn(&Extent) -> K) {
        while self.reserved > most {
            let idle = self.free.iter().enumerate().filter(|(_, free)| free.is_whole());
            let Some((at, _)) = idle.min_by_key(|(_, free)| order(free)) else { return };
            let dropped = self.free.remove(at);
            self.chunks.retain(|(chunk, _)| *chunk != dropped.chunk);
            self.reserved -= dropped.len;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KIB: usize = 1 << 10;

    fn take(arena: &mut Arena, len: usize) -> Extent {
        arena.reuse(len).or_else(|| arena.grow(len)).unwrap()
    }

    /// A call that takes and frees extents of many sizes, and checks that none overlaps another.
    fn call(arena: &mut Arena, mut seed: u64) -> Vec<Extent> {
        let mut below = |bound: usize| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (seed >> 33) as usize % bound
        };
        let (mut live, mut all) = (Vec::<Extent>::new(), Vec::new());
        for _ in 0..200 {
            if live.len() > 2 + below(6) {
                arena.free(live.swap_remove(below(live.len())));
                continue;
            }
            let len = 1 + below(64 * KIB);
            let new = take(arena, len);
            let end = |extent: &Extent| extent.start.wrapping_add(extent.len);
            let (_, chunk) = arena.chunks.iter().find(|it| it.0 == new.chunk).unwrap();
            assert!(chunk.start() <= new.start && new.len >= len);
            assert!(end(&new) <= chunk.start().wrapping_add(new.chunk_len));
            assert!(new.start.addr().is_multiple_of(Storage::HEADER_ALIGNMENT));
            assert!(live.iter().all(|old| end(old) <= new.start || end(&new) <= old.start));
            live.push(new);
            all.push(new);
        }
        live.into_iter().for_each(|extent| arena.free(extent));
        assert!(arena.free.len() == arena.chunks.len() && arena.used == 0);
        arena.end_call();
        all
    }

    #[test]
    fn extents_never_overlap_and_a_repeated_call_settles_on_the_same_ones() {
        for seed in 0..50 {
            call(&mut Arena::new(Fit::Exact), seed);
            let arena = &mut Arena::new(Fit::Any);
            let [.., settled] = [(); 3].map(|()| call(arena, seed));
            arena.review();
            assert_eq!(call(arena, seed), settled, "seed {seed}");
        }
    }

    #[test]
    fn the_most_recently_freed_extent_is_taken_first() {
        let arena = &mut Arena::new(Fit::Any);
        let [first, second, third, _kept] = [64 * KIB; 4].map(|len| take(arena, len));
        [first, third, second].into_iter().for_each(|extent| arena.free(extent));
        assert_eq!(take(arena, 40 * KIB).start, second.start);
        assert_eq!(take(arena, 40 * KIB).start, third.start);
    }

    #[test]
    fn growing_sizes_leave_no_trail() {
        let arena = &mut Arena::new(Fit::Any);
        for len in (1..500).map(|step| step * 4 * KIB) {
            let extent = take(arena, len);
            arena.free(extent);
            assert!(arena.reserved <= SLACK_TO_GROW * len);
        }
        assert_eq!(arena.grow(MOST_BYTES + 1), None);
    }

    #[test]
    fn a_large_call_that_is_not_repeated_loses_its_memory() {
        let arena = &mut Arena::new(Fit::Any);
        let large = take(arena, LARGE_BYTES);
        arena.review();
        arena.review();
        assert_eq!(arena.reserved, LARGE_BYTES, "it is in use");
        arena.free(large);
        (0..2 * CALLS_PER_REVIEW).for_each(|_| drop(call(arena, 1)));
        assert!(arena.reserved < LARGE_BYTES / 8);
        call(arena, 1);
        arena.review();
        assert!(!arena.is_empty());
        arena.review();
        assert!(arena.is_empty());
    }
}
