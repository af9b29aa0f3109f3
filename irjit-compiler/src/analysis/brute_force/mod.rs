//! What the analyses are tested against: random functions, and what happens when they run.
//!
//! `IRJIT_FUZZ_ROUNDS` sets the number of functions, and `IRJIT_FUZZ_SEED` the first one's seed.

mod interpreter;
mod writer;

pub(super) use interpreter::{Interpreter, View};
pub(super) use writer::Writer;

/// The seeds of the functions to try.
pub(super) fn seeds(default_count: u64) -> std::ops::Range<u64> {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let first = setting("IRJIT_FUZZ_SEED", 0);
    first..first + setting("IRJIT_FUZZ_ROUNDS", default_count)
}
