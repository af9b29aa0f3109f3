//! What the planner and its remarks want to know of a loop that can be vectorised.

use super::VectorLoop;
use super::carried::Role;
use crate::analysis::effects::is_speculatable;
use crate::prelude::*;

impl VectorLoop<'_> {
    /// Whether it carries nothing but reductions.
    pub fn only_reduces(&self) -> bool {
        let reduces = |it: &Role| matches!(it, Role::Reduction(_) | Role::ByteSum(_));
        self.serial.is_none() && self.carried.roles.iter().all(reduces)
    }

    /// Whether it carries nothing but counters.
    pub fn only_counts(&self, module: &Module) -> bool {
        let counters = self.carried.scans().filter(|it| self.counted.is_invariant(module, it.term));
        counters.count() == self.counted.inits(module).len()
    }

    /// What it does besides the plain work of its lanes, in words.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        let all = [
            (!self.carried.selections.is_empty(), "each lane keeps its best iteration"),
            (self.is_filter(), "the elements that pass are packed and stored together"),
            (
                self.has_prefixes() && !self.is_filter(),
                "running totals are formed across the lanes",
            ),
            (!self.speculated.is_empty(), "its conditional accesses are made in all lanes"),
            (self.has_periods(), "quotients and remainders of its index repeat across the lanes"),
            (
                !self.narrow_steps.is_empty(),
                "neighbouring terms are summed before they are widened",
            ),
            (self.has_exits && self.accesses.can_fail, "its checks test all lanes at once"),
        ];
        all.into_iter().filter_map(|(has, words)| has.then_some(words))
    }

    /// The values that need vectors. Payloads and the terms of counts do not.
    fn in_vectors(&self, module: &Module) -> FxHashSet<Value> {
        let view = scf::For::of(module, self.counted.op);
        let mut needed = FxHashSet::default();
        for (role, &yielded) in self.carried.roles.iter().zip(view.yielded(module)) {
            match role {
                Role::Scan(scan) => needed.insert(scan.counted.map_or(yielded, |it| it.condition)),
                Role::Reduction(_) => needed.insert(yielded),
                Role::ByteSum(byte) => needed.insert(*byte),
                Role::Selected => false,
            };
        }
        needed.extend(self.carried.selections.iter().map(|it| it.wins.condition));
        let end = self.serial.is_none().then(|| module.terminator(view.body));
        let ops: Vec<_> =
            module.walk(self.counted.op).skip(1).filter(|&it| Some(it) != end).collect();
        for op in ops.into_iter().rev().map(|it| &module[it]) {
            if !is_speculatable(module, op) || op.results.iter().any(|it| needed.contains(it)) {
                needed.extend(op.operands.iter().chain(&op.results));
            }
        }
        needed.retain(|&it| self.varies(it));
        needed
    }

    /// How many lanes of the widest type that the loop computes with fill a register.
    pub fn per_register(&self, module: &Module) -> i64 {
        let types = self.in_vectors(module).into_iter().map(|it| module.ty(it));
        let stored = self.accesses.list.iter().map(|it| module.ty(it.memref).element());
        let types = types.filter(|&it| *it != Type::Index && *it != Type::I1);
        let bytes =
            types.chain(stored.filter(|&it| *it == Type::Index)).filter_map(Type::byte_size);
        let results = module[self.counted.op].results.iter().zip(&self.carried.roles);
        let sums = results.filter(|it| matches!(it.1, Role::Reduction(_)));
        let bytes = bytes.chain(sums.filter_map(|it| module.ty(*it.0).byte_size()));
        let positions = (!self.carried.selections.is_empty()).then_some(4);
        self.machine.vector_bytes / bytes.chain(positions).max().unwrap_or(4) as i64
    }
}
