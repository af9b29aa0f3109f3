//! What passes can know of the IR.

pub(crate) mod bounds;
#[cfg(test)]
mod brute_force;
pub(crate) mod dependence;
pub(crate) mod distinct;
pub(crate) mod effects;
pub(crate) mod fingerprint;
pub(crate) mod fixed;
pub(crate) mod flow;
pub(crate) mod infallible;
pub(crate) mod interval;
pub(crate) mod linear;
pub(crate) mod loops;
#[cfg(feature = "cuda")]
pub(crate) mod races;
pub(crate) mod roots;
pub(crate) mod subscripts;
pub(crate) mod uses;
pub(crate) mod values;
