//! The heap allocations that a call has made and not yet freed or returned.
//!
//! Compiled code frees nothing on its way out of a failure. This list is what makes that safe.

use crate::array::storage::Storage;
use crate::device::{self, Card};
use crate::scratch::Piece;
use irjit_abi::memory::{ALIGNMENT, Block};
use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicUsize;

/// Lies in the header of its own `memory`.
#[repr(C)]
struct Node {
    block: Block,
    list: *const Blocks,
    previous: *mut Node,
    next: *mut Node,
    len: usize,
    cost: usize,
    memory: Memory,
}

enum Memory {
    Own(Storage),
    Scratch { _piece: Piece },
}

/// A doubly linked list that owns its blocks. It must not move while it has any.
pub(crate) struct Blocks {
    first: Cell<*mut Node>,
}

/// A block that is in no list.
pub(crate) struct OwnedBlock(NonNull<Node>);

impl OwnedBlock {
    /// A block of `len` bytes with one reference, unless the allocator refuses. It is on `card` if
    /// there is one that can keep it.
    pub(crate) fn new(
        card: Option<&'static Card>,
        len: usize,
        alignment: usize,
        zeroed: bool,
    ) -> Option<Self> {
        let (cost, alignment) = (Self::cost_of(len, alignment), alignment.max(ALIGNMENT));
        let storage = device::storage_on(card, size_of::<Node>(), len, alignment, zeroed)?;
        let (header, start) = (storage.header(), storage.start());
        // SAFETY: the storage was made for a node and this many bytes.
        Some(unsafe { Self::at(header, start, len, cost, Memory::Own(storage)) })
    }

    /// As [`Self::new`], in scratch memory.
    ///
    /// # Safety
    /// `piece` must have the [`cost_of`](Self::cost_of) such a block, and `alignment` must be a
    /// power of two.
    pub(crate) unsafe fn in_piece(
        piece: Piece,
        len: usize,
        alignment: usize,
        zeroed: bool,
    ) -> Self {
        let (header, cost) = (piece.start(), Self::cost_of(len, alignment));
        let start = header.as_ptr().map_addr(|header| {
            (header + size_of::<Node>()).next_multiple_of(alignment.max(ALIGNMENT))
        });
        // SAFETY: the cost covers the node, the padding and the bytes.
        unsafe {
            if zeroed {
                start.write_bytes(0, len);
            }
            Self::at(header, start, len, cost, Memory::Scratch { _piece: piece })
        }
    }

    /// # Safety
    /// `memory` must own room for a node at `header`, and `len` bytes at `start`.
    unsafe fn at(
        header: NonNull<u8>,
        start: *mut u8,
        len: usize,
        cost: usize,
        memory: Memory,
    ) -> Self {
        let (node, none) = (header.cast::<Node>(), ptr::null_mut());
        let block =
            Block { references: AtomicUsize::new(1), start, len, flags: 0, lent: ptr::null() };
        let contents =
            Node { block, list: ptr::null(), previous: none, next: none, len, cost, memory };
        // SAFETY: the caller vouches for the room.
        unsafe { node.write(contents) };
        Self(node)
    }

    /// The memory that a block takes, with its header and its padding.
    pub(crate) fn cost_of(len: usize, alignment: usize) -> usize {
        len.saturating_add(size_of::<Node>()).saturating_add(alignment.max(ALIGNMENT))
    }

    pub(crate) fn cost(&self) -> usize {
        // SAFETY: the node is live.
        unsafe { self.0.as_ref().cost }
    }

    pub(crate) fn len(&self) -> usize {
        // SAFETY: the node is live.
        unsafe { self.0.as_ref().len }
    }

    /// The memory of a result.
    pub(crate) fn into_storage(self) -> Storage {
        match self.into_memory() {
            Memory::Own(storage) => storage,
            Memory::Scratch { .. } => unreachable!("a temporary never becomes a result"),
        }
    }

    fn into_memory(self) -> Memory {
        let node = std::mem::ManuallyDrop::new(self).0;
        // SAFETY: the node is live, and is not used again.
        unsafe { ptr::read(&node.as_ref().memory) }
    }
}

impl Drop for OwnedBlock {
    fn drop(&mut self) {
        drop(Self(self.0).into_memory());
    }
}

impl Blocks {
    #[inline]
    pub(crate) const fn new() -> Self {
        Self { first: Cell::new(ptr::null_mut()) }
    }

    pub(crate) fn insert(&self, block: OwnedBlock) -> *mut Block {
        let node = std::mem::ManuallyDrop::new(block).0.as_ptr();
        let next = self.first.replace(node);
        // SAFETY: both nodes are live, and only this thread touches their links.
        unsafe {
            ((*node).list, (*node).previous, (*node).next) = (self, ptr::null_mut(), next);
            if !next.is_null() {
                (*next).previous = node;
            }
        }
        node.cast()
    }

    /// Takes `block` out, unless it is in another list.
    ///
    /// # Safety
    /// `block` must be in some list, and its list must not change meanwhile.
    pub(crate) unsafe fn remove(&self, block: *mut Block) -> Option<OwnedBlock> {
        let node = NonNull::new(block.cast::<Node>())?;
        // SAFETY: the node and its neighbours are live, and the links of this list are ours.
        unsafe {
            if !ptr::eq((*node.as_ptr()).list, self) {
                return None;
            }
            let (previous, next) = ((*node.as_ptr()).previous, (*node.as_ptr()).next);
            if previous.is_null() {
                self.first.set(next);
            } else {
                (*previous).next = next;
            }
            if !next.is_null() {
                (*next).previous = previous;
            }
        }
        Some(OwnedBlock(node))
    }

    pub(crate) fn pop(&self) -> Option<OwnedBlock> {
        // SAFETY: the first block, if there is one, is in this list.
        unsafe { self.remove(self.first.get().cast()) }
    }
}
