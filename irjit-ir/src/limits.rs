//! The largest input that irjit takes. Each limit is far above what real models need.

pub use irjit_abi::MAX_RANK;

/// Bytes of source text.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

/// How deeply regions, types, attributes and affine expressions may nest.
pub const MAX_DEPTH: usize = 128;

/// Bits in an integer type.
pub const MAX_INT_WIDTH: u32 = 4096;

/// Elements in a vector type.
pub const MAX_VECTOR_LANES: i64 = 1 << 20;
