//! Further stacks to run on.

use corosensei::stack::{DefaultStack, Stack as _};
use std::io;
use std::ops::Range;

/// A stack with a guard, whose pages cost only once they are touched.
pub(crate) struct Stack(DefaultStack);

impl Stack {
    pub(crate) fn new(len: usize) -> io::Result<Self> {
        DefaultStack::new(len).map(Self)
    }

    pub(crate) fn bounds(&self) -> Range<usize> {
        self.0.limit().get() + super::system::stack_guard_len()..self.0.base().get()
    }

    /// Runs `work` on this stack. A panic carries on in the caller.
    pub(crate) fn run(&mut self, work: &mut dyn FnMut()) {
        corosensei::on_stack(&mut self.0, work);
    }
}
