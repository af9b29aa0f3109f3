//! The symbols that an artifact's objects define and import.
//!
//! Any import not named here is a function that an earlier object exports, or one that LLVM calls
//! on its own (`memcpy`, libm, compiler support routines).

use crate::call::{Context, Status};
use std::ffi::c_void;

/// The entry point, a [`PackedFn`](crate::call::PackedFn).
pub const ENTRY: &str = "irjit_entry";

/// Followed by a number: the function of a [`Step`](crate::artifact::preparation::Step). The runtime
/// calls nothing but these and [`ENTRY`].
pub const STEP_PREFIX: &str = "irjit_step.";

/// Data whose address identifies the loaded artifact to the runtime.
pub const IMAGE: &str = "irjit_image";

/// Followed by a name from [`Artifact::globals`](crate::artifact::Artifact::globals): its first byte.
pub const GLOBAL_PREFIX: &str = "irjit_global.";

/// Followed by a declaration's name: the [`FuncRecord`](crate::call::FuncRecord) of a Rust function.
pub const HOST_PREFIX: &str = "irjit_host.";

/// Followed by the name of a C function that the IR declares.
pub const C_PREFIX: &str = "irjit_c.";

/// In the name of a private function, followed by the line in the IR's own text that it comes from.
pub const LINE_INFIX: &str = ".line.";

/// How many values [`RuntimeFn::TrapWith`] takes.
pub const TRAP_VALUES: usize = 4;

macro_rules! runtime_functions {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A function that the runtime provides, [in the artifacts' convention]. None of them unwinds.
        ///
        /// [in the artifacts' convention]: crate::in_artifact_convention
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum RuntimeFn { $($(#[$doc])* $variant,)* }

        impl RuntimeFn {
            /// The function's symbol.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The function that has this symbol.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

runtime_functions! {
    /// `(context, image, trap: u32, values: *const i64)`: records a failed check.
    Trap = "irjit_trap",
    /// `(context, trap: u32, a: i64, b: i64, c: i64, d: i64)`: the same, for a trap with at most
    /// [`TRAP_VALUES`] values.
    TrapWith = "irjit_trap_with",
    /// `(context, bytes: usize, alignment: usize, zeroed: u32) -> *mut Block`: a block with one
    /// reference, or null if the memory is refused.
    Allocate = "irjit_allocate",
    /// As [`RuntimeFn::Allocate`], for a block that never becomes a result.
    AllocateTemporary = "irjit_allocate_temporary",
    /// `(context, block)`: frees a counted block whose last reference is gone. Compiled code does
    /// the counting, atomically.
    Free = "irjit_free",
    /// `(lent: *const Lent, view: *const Lent) -> u32`: 1 if every element of `view` is in `lent`.
    Lends = "irjit_lends",
    /// `() -> usize`: the lowest address that compiled code may use on this thread's stack. Room
    /// for the runtime's own functions and for callbacks is left below it.
    StackLimit = "irjit_stack_limit",
    /// `(context, image) -> Status`: waits for the turn to use the module's mutable globals. The
    /// context holds it until the call from Rust ends, and asking again costs nothing.
    TakeTurn = "irjit_take_turn",
    /// `(context, body: ParallelFn, captures: *mut c_void, count: usize, grain: usize) -> Status`:
    /// runs `body` over disjoint ranges that cover `0..count`, each at least `grain` long unless it
    /// is the last, perhaps on several threads with a context each. If several fail, the earliest
    /// range's failure is kept. Blocks allocated by `body` do not outlive it.
    Parallel = "irjit_parallel",
    /// As [`RuntimeFn::Parallel`], with a further argument `wake: usize`: the count from which this
    /// loop alone repays waking other threads. Shorter loops of one call add up.
    ParallelLoop = "irjit_parallel_loop",
    /// `() -> usize`: how many threads [`RuntimeFn::Parallel`] would use.
    ThreadCount = "irjit_thread_count",
    /// `(context, text: *const u8, len: usize)`: writes bytes to standard output.
    PrintText = "irjit_print_text",
    /// `(context, value: i64)`
    PrintSigned = "irjit_print_signed",
    /// `(context, value: u64)`
    PrintUnsigned = "irjit_print_unsigned",
    /// `(context, value: f64)`: as C's `%g`.
    PrintFloat = "irjit_print_float",
    /// `(context, conversion: *const c_char, bits: u64)`: as C's `printf` with one conversion of a
    /// number, whose width and precision are below a thousand. `bits` are an integer or an `f64`.
    PrintFormatted = "irjit_print_formatted",
    /// `(context, view: *const UnrankedView, element: PrintedElement, style: PrintStyle)`: as the
    /// `printMemref` functions of MLIR's runner.
    PrintMemRef = "irjit_print_memref",
    /// `(context, flops: f64)`: as `printFlops` of MLIR's runner, to standard error.
    PrintFlops = "irjit_print_flops",
    /// `() -> f64`: the wall clock in seconds.
    Clock = "irjit_clock",
    /// `(context, actual: *const UnrankedView, expected: *const UnrankedView,
    /// element: PrintedElement, same_layout: u32) -> i64`: as the `verifyMemRef` functions of
    /// MLIR's runner, how many elements differ, or -1 if the sizes do. With `same_layout`, offsets
    /// and strides count too. The context may be null.
    VerifyMemRef = "irjit_verify_memref",
    /// `(context, kernel: *const Kernel) -> Place`: where a launch of this
    /// [`Kernel`](crate::device::Kernel) runs.
    Place = "irjit_place",
    /// `(context, kernel: *const Kernel, launch: *const Launch) -> Status`: runs a kernel whose
    /// place is the device, and waits for it.
    Launch = "irjit_launch",
    /// As [`RuntimeFn::Allocate`], for `gpu.alloc`: where a device is in use, the memory stays on it
    /// between launches. The host can still read and write it.
    AllocateForDevice = "irjit_allocate_for_device",
    /// `() -> u32`: 1 if a device was asked for, so that the CPU may not stand in for it.
    IsDeviceRequired = "irjit_is_device_required",
    /// `(context, line: u32, column: u32)`: gives this place in the IR's own text to the failure that
    /// the runtime has just recorded, unless that has one.
    Locate = "irjit_locate",
    /// `(line: u32)`: code that is profiled has reached this line of the IR's own text.
    ReachLine = "irjit_reach_line",
}

/// The body of a parallel loop, over `begin..end`.
pub type ParallelFn = crate::in_artifact_convention! {
    unsafe fn(context: *mut Context, captures: *mut c_void, begin: usize, end: usize) -> Status
};

/// The element type for [`RuntimeFn::PrintMemRef`] and [`RuntimeFn::VerifyMemRef`].
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum PrintedElement {
    I8 = 0,
    I16 = 1,
    I32 = 2,
    I64 = 3,
    Index = 4,
    F16 = 5,
    BF16 = 6,
    F32 = 7,
    F64 = 8,
    Complex32 = 9,
    Complex64 = 10,
    Vector4x4F32 = 11,
}

/// What [`RuntimeFn::PrintMemRef`] prints.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PrintStyle {
    /// `printMemrefF32` and its kin.
    Unranked = 0,
    /// `printMemref1dF32` and its kin.
    Ranked = 1,
    /// `printMemrefShapeF32` and its kin: no elements.
    Shape = 2,
}
