//! The largest input that irjit takes. Each limit is far above what real models need.

pub use irjit_abi::MAX_RANK;

/// Bytes of source text.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

/// How deeply regions, types, attributes and brackets may nest, all counted together.
pub const MAX_DEPTH: usize = 128;

/// Bits in an integer type.
pub const MAX_INT_WIDTH: u32 = 4096;

/// Elements in a vector type.
pub const MAX_VECTOR_LANES: i64 = 1 << 20;

/// Elements in a vector that a public function, a declaration or a function value takes or gives.
pub const MAX_PASSED_LANES: i64 = 1 << 12;

/// Levels in the tree of an affine expression. A sum of any length takes at most 64.
pub const MAX_AFFINE_DEPTH: usize = 256;

/// Dimensions and symbols of an affine map or set.
pub const MAX_AFFINE_INPUTS: usize = 1024;

/// Bytes of text that the aliases in one alias stand for.
pub const MAX_ALIAS_BYTES: usize = 1 << 24;

/// How many times longer the text would be with its aliases expanded.
pub const MAX_ALIAS_GROWTH: usize = 256;

/// How many times larger than the text its constants may be in memory, once they pass 64 MiB.
pub const MAX_CONSTANT_GROWTH: usize = 8;

/// Errors that are reported of one source.
pub const MAX_ERRORS: usize = 100;

/// Results that the text names for one op.
pub const MAX_RESULTS: usize = 1 << 16;
