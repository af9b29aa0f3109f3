//! Calls across the boundary, in both directions, by [`irjit_abi::call`]'s packed convention.
//!
//! | Module | Job |
//! |---|---|
//! | [`context`], [`blocks`], [`helpers`] | What one call from Rust holds until it ends |
//! | [`boundary`], [`tuples`], [`lent`] | How Rust types travel in slots, and the checks on a callback's views |
//! | [`record`], [`func`], [`forward`] | Function values |
//! | [`types`], [`value`] | Types and values that are known only at run time |

pub(crate) mod blocks;
pub(crate) mod boundary;
pub(crate) mod context;
mod forward;
pub(crate) mod func;
pub(crate) mod helpers;
mod lent;
pub(crate) mod record;
mod tuples;
pub(crate) mod types;
pub(crate) mod value;
