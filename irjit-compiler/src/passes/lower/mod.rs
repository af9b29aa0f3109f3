//! Lower: elementary functions become arithmetic, and memory gets its place and its lifetime.

pub(crate) mod math;
pub(crate) mod memory;
