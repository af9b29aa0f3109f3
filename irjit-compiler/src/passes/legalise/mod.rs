//! Legalise: vector and complex ops become the few that LLVM has, with their checks.

pub(crate) mod complex;
pub(crate) mod vector;
