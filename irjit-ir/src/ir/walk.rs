//! The iterators over what an operation holds.
//!
//! They are written out because they have hundreds of users, and a chain of adaptors would be
//! compiled again for each.

use super::{Block, Module, Op, Region};
use std::slice::Iter;

/// See [`Module::blocks`].
pub(super) struct Blocks<'m> {
    module: &'m Module,
    /// What is left of the region that was begun from the front, then those not begun, then what
    /// is left of the one begun from the back.
    front: Iter<'m, Block>,
    regions: Iter<'m, Region>,
    back: Iter<'m, Block>,
}

impl<'m> Blocks<'m> {
    #[inline]
    pub(super) fn of(module: &'m Module, op: Op) -> Self {
        Self { module, front: [].iter(), regions: module[op].regions.iter(), back: [].iter() }
    }
}

impl Iterator for Blocks<'_> {
    type Item = Block;

    #[inline]
    fn next(&mut self) -> Option<Block> {
        while self.front.len() == 0 {
            let Some(&region) = self.regions.next() else { return self.back.next().copied() };
            self.front = self.module[region].blocks.iter();
        }
        self.front.next().copied()
    }
}

impl DoubleEndedIterator for Blocks<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Block> {
        while self.back.len() == 0 {
            let Some(&region) = self.regions.next_back() else {
                return self.front.next_back().copied();
            };
            self.back = self.module[region].blocks.iter();
        }
        self.back.next_back().copied()
    }
}

/// See [`Module::walk`].
pub(super) struct Walk<'m> {
    module: &'m Module,
    first: Option<Op>,
    /// What is left of the current block.
    ops: &'m [Op],
    /// The runs of ops that come after those, the next one last.
    later: Vec<&'m [Op]>,
}

impl<'m> Walk<'m> {
    pub(super) fn from(module: &'m Module, op: Op) -> Self {
        Self { module, first: Some(op), ops: &[], later: Vec::new() }
    }

    fn enter(&mut self, op: Op) {
        for block in self.module.blocks(op).rev() {
            let rest = std::mem::replace(&mut self.ops, &self.module[block].ops);
            if !rest.is_empty() {
                self.later.push(rest);
            }
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        if self.ops.is_empty() {
            self.ops = self.later.pop().unwrap_or_default();
        }
        let op = self.first.take().or_else(|| self.ops.split_off_first().copied())?;
        if !self.module[op].regions.is_empty() {
            self.enter(op);
        }
        Some(op)
    }
}
