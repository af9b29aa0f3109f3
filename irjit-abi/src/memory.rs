//! How memrefs and the memory behind them are laid out.
//!
//! Sizes, strides and offsets count elements. The stride of a dimension of size 1, and every stride
//! of an empty view, carries no meaning.

use crate::MAX_RANK;
use std::sync::atomic::AtomicUsize;

/// Elements lent to a call.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ViewDescriptor<const N: usize> {
    /// The element at index zero, aligned as Rust aligns it. Not dereferenceable if the view is empty.
    pub data: *mut u8,
    /// The length of each dimension, at most `isize::MAX`.
    pub sizes: [usize; N],
    /// The distance between neighbours in each dimension.
    pub strides: [isize; N],
}

/// A [`ViewDescriptor`] whose rank is known only at run time.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct UnrankedView {
    /// The element at index zero.
    pub data: *mut u8,
    /// The memref's offset, which `data` already includes. Rust passes zero.
    pub offset: isize,
    /// How many dimensions there are.
    pub rank: usize,
    /// The length of each dimension, then ones.
    pub sizes: [usize; MAX_RANK],
    /// The distance between neighbours in each dimension, then zeros.
    pub strides: [isize; MAX_RANK],
}

/// Dense row-major elements that change owner. They begin at the block's `start`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BufferDescriptor<const N: usize> {
    /// A counted block of the call's context, to which this is the only reference.
    pub block: *mut Block,
    /// The length of each dimension.
    pub sizes: [usize; N],
}

/// A [`BufferDescriptor`] whose rank is known only at run time.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct UnrankedBuffer {
    /// A counted block of the call's context, to which this is the only reference.
    pub block: *mut Block,
    /// How many dimensions there are.
    pub rank: usize,
    /// The length of each dimension, then ones.
    pub sizes: [usize; MAX_RANK],
}

/// The memory that a memref views. Every memref in compiled code points to one.
///
/// The runtime makes the blocks of heap allocations, with its own fields after these, and frees
/// those that are left when a call ends. Compiled code makes the blocks of arguments, globals and
/// stack memory, which are not counted.
#[repr(C)]
#[derive(Debug)]
pub struct Block {
    /// How many references own the block, or zero if it is not counted.
    pub references: AtomicUsize,
    /// The first byte.
    pub start: *mut u8,
    /// How many bytes from `start` may be accessed. Zero where `lent` describes them instead.
    pub len: usize,
    /// [`Block::CONSTANT`] and the other flags.
    pub flags: usize,
    /// The elements of an argument that may have gaps between them, or null.
    pub lent: *const Lent,
}

impl Block {
    /// The memory must not be written.
    pub const CONSTANT: usize = 1;
}

/// A strided set of elements of any rank.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Lent {
    /// The element at index zero.
    pub data: *const u8,
    /// The size of an element in bytes.
    pub element_size: usize,
    /// How many dimensions there are.
    pub rank: usize,
    /// `rank` lengths.
    pub sizes: *const usize,
    /// `rank` strides.
    pub strides: *const isize,
}

/// The least alignment of a heap allocation or a mutable global: one cache line.
pub const ALIGNMENT: usize = 64;
