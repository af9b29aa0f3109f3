//! What the passes and the emitter share about launches. CUDA's limits hold on every device.

/// The largest grid and the largest thread block along x, y and z.
pub(crate) const LARGEST_SIZES: [i64; 6] =
    [i32::MAX as i64, 65535, 65535, MOST_THREADS, MOST_THREADS, 64];
/// The most threads in a thread block.
pub(crate) const MOST_THREADS: i64 = 1024;
/// The most memory that any card lets a thread block share.
#[cfg(feature = "cuda")]
pub(crate) const MOST_SHARED_BYTES: u64 = 227 << 10;

/// The device's form of a launch.
#[cfg(feature = "cuda")]
#[derive(Clone)]
pub(crate) struct Kernel {
    /// The `builtin.module` that holds its function and its constants.
    pub root: irjit_ir::ir::Op,
    /// A `func.func`, whose arguments are those of an `irjit.launch`.
    pub function: irjit_ir::ir::Op,
    /// The sizes of its thread blocks, if they are constants.
    pub block: Option<[i64; 3]>,
}
