//! How planners choose among legal plans. Tests make them choose at random, so that each transform
//! meets loops and sizes that the cost model would never give it.

use std::cell::Cell;

pub(crate) struct Chooser {
    /// The state of the random numbers, if there are any.
    state: Option<Cell<u64>>,
}

impl Chooser {
    pub fn new(seed: Option<u64>) -> Self {
        Self { state: seed.map(Cell::new) }
    }

    /// `best`, or at random any of it and the `others`, which must be legal too.
    pub fn pick<T: Copy>(&self, best: T, others: &[T]) -> T {
        let Some(state) = &self.state else { return best };
        state.set(state.get().wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1));
        let number = (state.get() ^ state.get() >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33;
        others.get(number as usize % (others.len() + 1)).copied().unwrap_or(best)
    }

    /// Whether to take a legal step that the cost model says `pays`.
    pub fn takes(&self, pays: bool) -> bool {
        self.pick(pays, &[pays, !pays])
    }
}
