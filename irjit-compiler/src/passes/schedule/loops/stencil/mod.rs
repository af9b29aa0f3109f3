//! Stencils: nests that compute each element from a window of its neighbours.
//!
//! A [sweep](sweep::Sweep) is such a nest, seen as a loop over rows. `time_steps` and `pipeline`
//! interleave the rows of several sweeps, so that a row is used while it is in the cache. `borders`
//! leaves an interior whose subscripts are linear.

pub(super) mod borders;
mod demand;
mod interior;
mod line_buffers;
pub(super) mod pipeline;
pub(super) mod slices;
mod sweep;
pub(super) mod time_steps;
