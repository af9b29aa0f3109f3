//! The largest input that irjit takes. Each limit is far above what real models need.

use crate::ir::Type;

pub use irjit_abi::MAX_RANK;

/// Bytes of source text.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

/// How deeply regions, types, attributes and brackets may nest, all counted together. Also how
/// deeply loops may, where an op counts once for each of its dimensions.
pub const MAX_DEPTH: usize = 128;

/// Bits in an integer type.
pub const MAX_INT_WIDTH: u32 = 4096;

/// Elements in a vector type.
pub const MAX_VECTOR_LANES: i64 = 1 << 20;

/// Elements in a vector that a public function, a declaration or a function value takes or gives.
/// One of more than 64 bits counts as the square of its 64-bit words.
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

/// Arguments and operands that are added in all, to pass parameters to the functions that use them.
pub const MAX_ADDED_ARGUMENTS: usize = 1 << 22;

/// Errors that are reported of one source.
pub const MAX_ERRORS: usize = 100;

/// Results that the text names for one op.
pub const MAX_RESULTS: usize = 1 << 16;

/// Instances of a generic module, and variants of a function that `irjit.specialize` lists.
pub const MAX_INSTANCES: usize = 256;

/// What one element of a vector counts as. LLVM's code for it grows with the square of its words.
pub fn lane_weight(vector: &Type) -> i64 {
    i64::from(vector.element().width().unwrap_or(1).div_ceil(64).max(1)).pow(2)
}

/// Whether `ty` is a vector beyond [`MAX_PASSED_LANES`].
pub fn is_too_long_to_pass(ty: &Type) -> bool {
    ty.is_vector() && ty.element_count().is_none_or(|it| it > MAX_PASSED_LANES / lane_weight(ty))
}
