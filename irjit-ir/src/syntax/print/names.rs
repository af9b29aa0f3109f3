//! The names that values and blocks are printed with.

use crate::ir::{Block, Module, Name, Op, Value};
use crate::syntax::continues_word;
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

/// A value keeps its name from the source, made unique in its function. One without is numbered
/// where it is first printed.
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

    /// Gives out the source's names in the order of the IR, which both forms share.
    pub(super) fn begin_function(&mut self, module: &Module, function: Op) {
        (self.taken, self.next_number) = (FxHashMap::default(), 0);
        for op in module.walk(function) {
            let args = module.blocks(op).flat_map(|block| &module[block].args);
            for &value in module[op].results.iter().chain(args) {
                if is_spellable(&module[value].name) {
                    self.values[value.index()] = self.unique(&module[value].name);
                }
            }
        }
    }

    pub(super) fn value(&mut self, value: Value) -> &str {
        if self.values[value.index()].is_empty() {
            self.values[value.index()] = format_smolstr!("{}", self.next_number);
            self.next_number += 1;
        }
        &self.values[value.index()]
    }

    fn unique(&mut self, wish: &Name) -> Name {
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

fn is_spellable(name: &str) -> bool {
    name.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && name.bytes().all(|byte| continues_word(byte) || byte == b'-')
}
