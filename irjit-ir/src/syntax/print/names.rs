//! The names that values and blocks are printed with.

use crate::ir::{Block, Module, Name, Value};
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

/// A value gets its name where it is first printed: that of the source, made unique in its
/// function, or else a number.
pub(super) struct Names {
    values: Vec<Name>,
    /// The names in use, each with the last suffix that was tried on it.
    taken: FxHashMap<Name, u32>,
    next_number: u32,
    blocks: FxHashMap<Block, usize>,
}

impl Names {
    pub(super) fn new(module: &Module) -> Self {
        let values = vec![Name::default(); module.value_capacity()];
        Self { values, taken: FxHashMap::default(), next_number: 0, blocks: FxHashMap::default() }
    }

    pub(super) fn start_afresh(&mut self) {
        (self.taken, self.next_number) = (FxHashMap::default(), 0);
    }

    pub(super) fn value(&mut self, module: &Module, value: Value) -> &str {
        if self.values[value.index()].is_empty() {
            self.values[value.index()] = self.fresh(&module[value].name);
        }
        &self.values[value.index()]
    }

    fn fresh(&mut self, wish: &Name) -> Name {
        let allowed = |byte| crate::syntax::continues_word(byte) || byte == b'-';
        if wish.bytes().next().is_none_or(|it| it.is_ascii_digit()) || !wish.bytes().all(allowed) {
            self.next_number += 1;
            return format_smolstr!("{}", self.next_number - 1);
        }
        let mut name = wish.clone();
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(wish.clone()).or_default();
            *suffix += 1;
            name = format_smolstr!("{wish}_{suffix}");
        }
        self.taken.insert(name.clone(), 0);
        name
    }

    pub(super) fn number_blocks(&mut self, blocks: &[Block]) {
        self.blocks.extend(blocks.iter().copied().zip(0..).skip(1));
    }

    pub(super) fn block(&self, block: Block) -> usize {
        self.blocks.get(&block).copied().unwrap_or(0)
    }
}
