//! Import: every input dialect becomes a small core, with one way to say each thing.

pub(crate) mod gpu;
pub(crate) mod linalg;
pub(crate) mod llvm_dialect;
pub(crate) mod normalise;
