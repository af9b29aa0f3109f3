//! How compiled code runs a kernel on a CUDA device.
//!
//! An artifact holds both forms of a launch. It asks [`RuntimeFn::Place`] where to run, and then
//! either runs its own loops or calls [`RuntimeFn::Launch`], which returns when the kernel has ended
//! and the host's memory holds what it wrote.
//!
//! A kernel's parameters are all `.u64`:
//!
//! | Parameter | What it is |
//! |---|---|
//! | 0 | The global address of the *claim*, a `u32` in the device's memory that is zero at the start |
//! | 1 | The global address of a [`Failure`], which is slow to reach |
//! | 2 and on | [`Launch::words`] |
//!
//! A thread whose check fails swaps the claim for 1, atomically. If it was zero, the thread fills
//! in the `Failure`. Either way it then exits: a `trap` would ruin the device for the whole process.
//!
//! [`RuntimeFn::Place`]: crate::symbol::RuntimeFn::Place
//! [`RuntimeFn::Launch`]: crate::symbol::RuntimeFn::Launch

use crate::memory::Lent;
use std::ffi::c_char;

/// Where a launch runs.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In the artifact's own loops.
    Cpu = 0,
    /// Through [`RuntimeFn::Launch`](crate::symbol::RuntimeFn::Launch).
    Device = 1,
    /// Nowhere: the call has failed, and the context holds the reason.
    Failed = 2,
}

/// What is the same each time that a launch runs. The record may be on the stack, but its strings
/// are constants of the artifact: the runtime knows them again by their addresses.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    /// A PTX module, ended by a zero byte. Kernels may share one.
    pub ptx: *const c_char,
    /// The name of an `.entry` in it, ended by a zero byte.
    pub name: *const c_char,
    /// [`Kernel::PRINTS`] and the other flags.
    pub flags: usize,
    /// The line of the launch in the IR's own text, for errors.
    pub line: usize,
    /// Its column.
    pub column: usize,
}

impl Kernel {
    /// The kernel may call `vprintf`.
    pub const PRINTS: usize = 1;
}

/// The sizes and arguments of one run of a [`Kernel`].
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// How many blocks there are in x, y and z. The runtime checks these sizes and the next against
    /// the device's limits. If one of them is zero, nothing runs.
    pub grid: [i64; 3],
    /// How many threads a block has in x, y and z.
    pub block: [i64; 3],
    /// The bytes of dynamic shared memory for each block.
    pub shared_bytes: i64,
    /// The kernel's own parameters.
    pub words: *const u64,
    /// How many there are: at most [`MAX_WORDS`].
    pub word_count: usize,
    /// All the host's memory that the kernel may reach.
    pub captures: *const Capture,
    /// How many there are.
    pub capture_count: usize,
}

/// How many parameters come before [`Launch::words`].
pub const LEADING_PARAMETERS: usize = 2;

/// Every device takes 4 KiB of parameters.
pub const MAX_WORDS: usize = 512 - LEADING_PARAMETERS;

/// Elements that a kernel may reach. They have the same strides on the device, and the same address
/// modulo [`KEPT_ALIGNMENT`]. Captures that overlap on the host overlap in the same way there.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Capture {
    /// The elements, in the host's memory.
    pub view: Lent,
    /// Which of [`Launch::words`] holds an address on the host. The kernel gets it moved by as much
    /// as the elements have moved, so it need not be that of the first one. No two captures name
    /// the same word. An empty view moves by nothing.
    pub word: usize,
    /// [`Capture::WRITTEN`] and the other flags.
    pub flags: usize,
}

impl Capture {
    /// The kernel may write the elements, and the host's may be written too: they are copied back.
    pub const WRITTEN: usize = 1;
}

/// See [`Capture`].
pub const KEPT_ALIGNMENT: usize = 256;

/// The first check that failed in a launch.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    /// One more than the check's number in the artifact's trap table, or zero if none has failed.
    pub trap: u64,
    /// The values for its message. Any that do not fit are left out.
    pub values: [i64; Failure::MAX_VALUES],
}

impl Failure {
    /// How many values there is room for.
    pub const MAX_VALUES: usize = 63;
}
