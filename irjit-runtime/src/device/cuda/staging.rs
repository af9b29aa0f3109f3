//! Copies the host's memory to the card for one launch, and back.
//!
//! Views whose spans overlap form a *cluster*, which moves as one, so they alias on the card as they
//! do on the host. The gaps between a view's elements take room on the card, but on the host they may
//! be another's, and are neither read nor written.

use super::Card;
use super::driver::{Driver, ask, call};
use super::launch::list;
use super::sys::CUdeviceptr;
use crate::array::footprint::{Footprint, NoFootprint};
use crate::array::storage::Storage;
use crate::error::{Result, refused};
use irjit_abi::device::{Capture, KEPT_ALIGNMENT};
use irjit_abi::memory::Lent;
use std::ops::Range;
use std::ptr;

/// A larger arena is given back after its launch.
const KEPT_BYTES: usize = 256 << 20;

/// About as many bytes can be copied in the time that it takes to start a copy.
const BYTES_PER_CALL: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Staging {
    /// Memory on the card, which only grows until it is trimmed. Its address is zero if it is empty.
    arena: Range<CUdeviceptr>,
    /// By their first address, so each cluster's are together.
    views: Vec<Staged>,
}

struct Staged {
    footprint: Footprint,
    span: Range<usize>,
    word: usize,
    is_written: bool,
    /// The lowest address of its cluster on the host.
    cluster: usize,
    /// From an address on the host to the same byte on the card, modulo 2⁶⁴.
    shift: u64,
}

impl Staged {
    fn on_card(&self, address: usize) -> CUdeviceptr {
        self.shift.wrapping_add(address as u64)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    In,
    Out,
}

impl Staging {
    /// Puts `captures` on the card, and moves the addresses in `words` with them.
    ///
    /// # Safety
    /// The captures must be as the ABI describes them, and the context current.
    pub(super) unsafe fn copy_in(
        &mut self,
        card: &Card,
        captures: &[Capture],
        words: &mut [u64],
    ) -> Result<()> {
        self.views.clear();
        for &Capture { view, word, flags } in captures {
            let Lent { data, element_size, rank, sizes, strides } = view;
            // SAFETY: a view has `rank` sizes and strides.
            let (sizes, strides) = unsafe { (list(sizes, rank), list(strides, rank)) };
            let footprint = Footprint::new(data.expose_provenance(), element_size, sizes, strides);
            let footprint = match footprint {
                Ok(footprint) => footprint,
                Err(NoFootprint::Empty) => continue,
                Err(NoFootprint::TooWide) => return Err(refused(usize::MAX)),
            };
            let (span, is_written) = (footprint.span(), flags & Capture::WRITTEN != 0);
            if !card.fetch(&span) {
                self.views.push(Staged { footprint, span, word, is_written, cluster: 0, shift: 0 });
            }
        }
        let len = lay_out(&mut self.views);
        self.reserve(&card.driver, len)?;
        for view in &mut self.views {
            view.shift = view.shift.wrapping_add(self.arena.start);
            words[view.word] = words[view.word].wrapping_add(view.shift);
        }
        // SAFETY: the views are lent, and the arena holds them.
        unsafe { self.copy(&card.driver, Way::In) }
    }

    /// Copies back what the kernel may have written.
    ///
    /// # Safety
    /// It must follow [`copy_in`](Self::copy_in), while its captures are still lent.
    pub(super) unsafe fn copy_out(&mut self, driver: &Driver) -> Result<()> {
        self.views.retain(|view| view.is_written);
        // SAFETY: the caller vouches for the views, and these may be written.
        unsafe { self.copy(driver, Way::Out) }
    }

    /// Gives back an arena that is too large to keep. The context must be current.
    pub(super) fn trim(&mut self, driver: &Driver) {
        if self.arena.end - self.arena.start > KEPT_BYTES as u64 {
            self.free(driver);
        }
    }

    fn free(&mut self, driver: &Driver) {
        let arena = std::mem::take(&mut self.arena);
        if !arena.is_empty() {
            // SAFETY: the arena is one allocation, and no kernel is running.
            _ = unsafe { call!(driver, cuMemFree_v2(arena.start)) };
        }
    }

    fn reserve(&mut self, driver: &Driver, len: usize) -> Result<()> {
        if len as u64 > self.arena.end - self.arena.start {
            self.free(driver);
            let len = if len < KEPT_BYTES { len.next_power_of_two() } else { len };
            // SAFETY: it only allocates. The driver aligns to 256 bytes.
            let start = unsafe { ask!(driver, cuMemAlloc_v2(len)) }?;
            self.arena = start..start + len as u64;
        }
        Ok(())
    }

    /// # Safety
    /// The views must be lent, for writing if they go out, and placed in the arena.
    unsafe fn copy(&self, driver: &Driver, way: Way) -> Result<()> {
        let mut clusters = self.views.chunk_by(|a, b| a.cluster == b.cluster);
        // SAFETY: the caller vouches for them.
        clusters.try_for_each(|views| unsafe { copy_cluster(driver, views, way) })
    }
}

/// Sorts views into clusters, and shifts those to offsets in an arena. Gives the arena's length.
fn lay_out(views: &mut [Staged]) -> usize {
    views.sort_unstable_by_key(|view| (view.span.start, usize::MAX - view.span.end));
    let (mut cluster, mut offset) = (0..0, 0usize);
    for view in views {
        if view.span.start >= cluster.end {
            offset = (offset + cluster.len()).next_multiple_of(KEPT_ALIGNMENT);
            offset += view.span.start % KEPT_ALIGNMENT;
            cluster = view.span.clone();
        }
        cluster.end = cluster.end.max(view.span.end);
        view.cluster = cluster.start;
        view.shift = (offset as u64).wrapping_sub(cluster.start as u64);
    }
    offset + cluster.len()
}

/// Calls `visit` with the runs of neighbouring bytes in a cluster's views. A view that lies within
/// a dense one is left out.
fn each_run(views: &[Staged], visit: &mut dyn FnMut(Range<usize>) -> Result<()>) -> Result<()> {
    let mut covered = 0;
    for view in views {
        if view.span.end > covered {
            view.footprint.each_run(visit)?;
            if view.footprint.run_count() == 1 {
                covered = view.span.end;
            }
        }
    }
    Ok(())
}

/// # Safety
/// As [`Staging::copy`].
unsafe fn copy_cluster(driver: &Driver, views: &[Staged], way: Way) -> Result<()> {
    let first = &views[0];
    let span = first.span.start..views.iter().map(|view| view.span.end).fold(0, usize::max);
    // SAFETY: each use below gives bytes of the cluster, and as many at `host`.
    let transfer = |host: *mut u8, bytes: Range<usize>| unsafe {
        let on_card = first.on_card(bytes.start);
        match way {
            Way::In => call!(driver, cuMemcpyHtoD_v2(on_card, host.cast(), bytes.len())),
            Way::Out => call!(driver, cuMemcpyDtoH_v2(host.cast(), on_card, bytes.len())),
        }
    };
    let lent = ptr::with_exposed_provenance_mut::<u8>;
    let runs = views.iter().map(|view| view.footprint.run_count()).fold(0, usize::saturating_add);
    if runs <= views.len() + span.len() / BYTES_PER_CALL {
        return each_run(views, &mut |run| transfer(lent(run.start), run));
    }
    // Many short runs cross in one piece, by way of an image of the span whose gaps are our own.
    let image = Storage::new(0, span.len(), 1, true).ok_or_else(|| refused(span.len()))?;
    if way == Way::Out {
        transfer(image.start(), span.clone())?;
    }
    each_run(views, &mut |run| {
        let (own, lent) = (image.start().wrapping_add(run.start - span.start), lent(run.start));
        let (from, to) = if way == Way::In { (lent, own) } else { (own, lent) };
        // SAFETY: the run is lent, and lies in the span.
        unsafe { ptr::copy_nonoverlapping(from, to, run.len()) };
        Ok(())
    })?;
    if way == Way::In { transfer(image.start(), span) } else { Ok(()) }
}
