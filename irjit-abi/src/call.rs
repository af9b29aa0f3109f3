//! The packed convention, by which Rust calls compiled code and compiled code calls Rust.
//!
//! The caller passes one pointer per argument, then one per result. Each points to:
//!
//! | MLIR type | Argument | Result |
//! |---|---|---|
//! | integer, float, complex, vector | the value as Rust lays it out | the same |
//! | ranked memref or tensor | [`ViewDescriptor`] | [`BufferDescriptor`] |
//! | unranked memref or tensor | [`UnrankedView`] | [`UnrankedBuffer`] |
//! | function | a `*const` [`FuncRecord`] | the same |
//!
//! Arguments are lent for the call and results are owned by the caller, in both directions. Results
//! are written only on [`Status::Ok`]. Compiled code checks every size and stride that it receives
//! against the MLIR type, so Rust needs to know only element types, ranks and access.
//!
//! [`ViewDescriptor`]: crate::memory::ViewDescriptor
//! [`BufferDescriptor`]: crate::memory::BufferDescriptor
//! [`UnrankedView`]: crate::memory::UnrankedView
//! [`UnrankedBuffer`]: crate::memory::UnrankedBuffer

use std::ffi::c_void;
use std::sync::atomic::AtomicBool;

/// How a call ended. Nothing unwinds through compiled code: a failure is recorded in the
/// [`Context`], and every frame returns `Failed` at once, leaving its buffers to the runtime.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Status {
    /// The results are written.
    Ok = 0,
    /// The context holds the reason.
    Failed = 1,
}

/// The part of a call's state that compiled code sees. The runtime's own fields follow it.
#[repr(C)]
#[derive(Debug)]
pub struct Context {
    /// The lowest address that the stack may reach. Code that needs it fills it in on entry, from
    /// [`RuntimeFn::StackLimit`](crate::symbol::RuntimeFn::StackLimit).
    pub stack_limit: usize,
    /// Code that was compiled to be cancellable reads this flag in loops and on entering functions.
    /// Once it is set, the code returns [`Status::Failed`] without recording a trap.
    pub cancelled: *const AtomicBool,
}

/// The address of one argument or result.
pub type Slot = *mut c_void;

/// A function in the packed convention. `callee` is the record through which it was reached. For an
/// artifact's entry point it is a slot for each array that is [held](crate::artifact::preparation), and
/// may be null if none is.
pub type PackedFn = crate::in_artifact_convention! {
    unsafe fn(context: *mut Context, callee: *const FuncRecord, slots: *const Slot) -> Status
};

/// What a function value points to. A Rust closure's record has its captured state after this.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FuncRecord {
    /// Calls the function.
    pub call: PackedFn,
    /// The function in its artifact's private convention, or null in a record that Rust made.
    ///
    /// Only that artifact may use it, so Rust never passes on a record that compiled code made: it
    /// wraps it in one of its own.
    pub native: *const c_void,
}
