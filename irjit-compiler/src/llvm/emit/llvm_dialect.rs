//! The `llvm` ops on pointers and aggregates.

use super::prelude::*;

impl<'c> Emitter<'c> {
    pub(super) fn llvm_op(&mut self, op: &'c Operation) -> Emitted<'c> {
        Err(self.not_core(op))
    }
}
