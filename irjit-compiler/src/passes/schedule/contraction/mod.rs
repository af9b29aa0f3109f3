//! Matrix products and their kin, blocked for caches and registers.
//!
//! A contraction is `out += f(a) * g(b)` under loops that each move every operand by a fixed stride.
//! That covers batches, transposes and convolutions in any layout. `raise` finds them in loop nests,
//! `problem` reads one from a `linalg.generic`, `plan` picks a way to run it, and `kernel` writes
//! that as a function, which ops of the same form share.

mod epilogue;
mod kernel;
mod neighbours;
mod overlap;
mod plan;
mod problem;
mod product;
mod raise;
mod schedule;

use crate::pass::Pass;

pub(crate) const RAISE: &[Pass] = &[Pass::optimising("raise-contractions", raise::run)];

pub(crate) const PASSES: &[Pass] = &[Pass::optimising("schedule-contractions", schedule::run)];
