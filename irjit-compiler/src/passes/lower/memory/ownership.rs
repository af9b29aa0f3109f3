//! Reference counting: the one mechanism behind all that concerns freeing memory.
//!
//! A memref that an allocation, a call, a branch or a region gives is an *owner*: it holds one
//! reference. Views share their root's. Arguments, globals, held arrays and stack memory are borrowed.
//!
//! Terminators, loops' initial values, `irjit.own` and `OWNED` arguments *consume* a reference. An
//! owner's last use hands its own over; any other consumer gets a new one. An owner that is not
//! handed over is released after its last use. Nothing is done for a failed call, because the
//! runtime frees what it leaves.

use super::exits::share_releases;
use super::liveness::{last_needs, needed_roots};
use crate::analysis::roots::{argument_has, root};
use crate::prelude::*;
use irjit_ir::analysis::cfg::{reverse_postorder, successors};
use std::collections::BTreeSet;

type Owners = BTreeSet<Value>;

pub(super) fn run(module: &mut Module, _: &Context) {
    // A call through a function value cannot know which arguments the callee wants to own.
    let mut owning = module.symbols(module.root);
    for op in module.walk(module.root).map(|op| &module[op]).filter(|op| op.is(Func::Constant)) {
        op.referenced_function().and_then(|name| owning.remove(name));
    }
    owning.retain(|_, &mut op| module[op].is(Func::Func) && !module.is_declaration(op));

    for function in
        module.functions().into_iter().filter(|&it| !module.is_declaration(it)).collect::<Vec<_>>()
    {
        let takes_over = owning.contains_key(module[function].symbol_name());
        let args = module[module.body(function)].args.iter().copied();
        let owned = args
            .filter(|&arg| takes_over && argument_has(module, arg, Fact::OwnsArgument))
            .collect();
        let region = module[function].regions[0];
        ReferenceCounter { module, owning: &owning }.region(region, owned);
    }
}

struct ReferenceCounter<'a> {
    module: &'a mut Module,
    /// The functions for which [`Fact::OwnsArgument`] counts.
    owning: &'a FxHashMap<Name, Op>,
}

impl ReferenceCounter<'_> {
    /// Counts in a region that begins with the references `owned`, and ends with none.
    fn region(&mut self, region: Region, owned: Owners) {
        if let [block] = self.module[region].blocks[..] {
            return self.block(block, owned, &Owners::new());
        }
        self.module[region].blocks = reverse_postorder(self.module, region).into();
        self.split_edges(region);
        let blocks = reverse_postorder(self.module, region);
        let live_out = self.live_out(&blocks, &owned);
        let mut on_entry = FxHashMap::from_iter([(blocks[0], owned)]);
        for &block in &blocks {
            for &next in successors(self.module, block) {
                on_entry.insert(
                    next,
                    live_out[&block].iter().copied().chain(self.memref_args(next)).collect(),
                );
            }
        }
        for block in blocks {
            self.block(block, on_entry.remove(&block).unwrap_or_default(), &live_out[&block]);
        }
        share_releases(self.module, region);
    }

    /// Gives each arm of a branch a block of its own, for the releases that only it needs.
    fn split_edges(&mut self, region: Region) {
        for block in self.module[region].blocks.clone() {
            let id = self.module.terminator(block);
            let branch = self.module[id].clone();
            if branch.successors.len() < 2 {
                continue;
            }
            for (at, operands) in branch.successor_operands().into_iter().enumerate() {
                let arm = self.module.new_block(region, []);
                let jump = NewOp::new(Cf::Br)
                    .group(&branch.operands[operands])
                    .successor(branch.successors[at]);
                Builder::new(self.module, arm, branch.span).build(jump);
                self.module[id].successors[at] = arm;
            }
            let op = &mut self.module[id];
            (1..op.segments.len()).for_each(|group| op.set_group(group, &[]));
            if op.is(Cf::Switch) {
                let none = vec![0; op.successors.len() - 1];
                op.set(cf::Switch::case_operand_counts, none);
            }
        }
    }

    /// For each block of a region, the region's owners that are needed after it.
    fn live_out(&self, blocks: &[Block], owned: &Owners) -> FxHashMap<Block, Owners> {
        let module = &*self.module;
        let mut home = FxHashMap::from_iter(owned.iter().map(|&owner| (owner, blocks[0])));
        let mut predecessors = FxHashMap::<Block, Vec<Block>>::default();
        for &block in blocks {
            let results = module[block].ops.iter().flat_map(|&op| self.owning_results(op));
            let args = self.memref_args(block).into_iter().filter(|_| block != blocks[0]);
            home.extend(results.chain(args).map(|owner| (owner, block)));
            successors(module, block)
                .iter()
                .for_each(|&next| predecessors.entry(next).or_default().push(block));
        }
        let mut live_out: FxHashMap<Block, Owners> =
            blocks.iter().map(|&block| (block, Owners::new())).collect();
        for &block in blocks {
            for owner in last_needs(module, &module[block].ops)
                .into_keys()
                .filter(|it| home.contains_key(it))
            {
                let mut pending = vec![block];
                while let Some(block) = pending.pop() {
                    let earlier = predecessors
                        .get(&block)
                        .filter(|_| block != home[&owner])
                        .into_iter()
                        .flatten();
                    pending.extend(
                        earlier.filter(|&&it| live_out.entry(it).or_default().insert(owner)),
                    );
                }
            }
        }
        live_out
    }

    fn block(&mut self, block: Block, owned: Owners, live_out: &Owners) {
        let ops = self.module.lend_ops(block);
        let last = last_needs(self.module, &ops);
        // `dying[0]` are never needed, and `dying[n + 1]` are last needed by op `n`.
        let mut dying = vec![Owners::new(); ops.len() + 1];
        let adopt = |dying: &mut [Owners], owner: Value, born: usize| {
            if !live_out.contains(&owner) {
                dying[last.get(&owner).map_or(born, |&position| position + 1)].insert(owner);
            }
        };
        owned.into_iter().for_each(|owner| adopt(&mut dying, owner, 0));
        self.count(block, ops[0], Irjit::Release, &dying[0]);

        for (position, &op) in ops.iter().enumerate() {
            self.operation(block, op, &mut dying[position + 1]);
            let results = self.owning_results(op);
            if !matches!(
                self.module[op].def().effects,
                Effects::Allocates | Effects::Call | Effects::Control
            ) {
                // A select or a load names memory that something else owns.
                self.count(block, op, Irjit::Retain, &results);
            }
            results.into_iter().for_each(|owner| adopt(&mut dying, owner, position + 1));
            self.count(block, op, Irjit::Release, &dying[position + 1]);
        }
    }

    /// Appends `op` with the references that it consumes, taking from `dying` those that it can.
    fn operation(&mut self, block: Block, id: Op, dying: &mut Owners) {
        let module = &*self.module;
        let consumed = self.consumed(&module[id]);
        let needs: Vec<Value> = match consumed[..] {
            [] => Vec::new(),
            _ => module.walk(id).flat_map(|op| needed_roots(module, &module[op])).collect(),
        };
        let times = |list: &[Value], root: Value| list.iter().filter(|&&it| it == root).count();
        for &root in &consumed {
            let also_borrowed = times(&needs, root) > times(&consumed, root);
            if also_borrowed || !dying.remove(&root) {
                self.count(block, id, Irjit::Retain, [&root]);
            }
        }
        self.module.give_back(block, id);

        // Each side of a conditional runs at most once, so it can take over what dies in it.
        let moved = if self.module[id].is(Scf::If) { std::mem::take(dying) } else { Owners::new() };
        for region in self.module[id].regions.clone() {
            if self.module[region].blocks.is_empty() {
                let (side, span) = (self.module.new_block(region, []), self.module[id].span);
                Builder::new(self.module, side, span).build(NewOp::new(Scf::Yield));
            }
            let args = self.memref_args(self.module.entry(region));
            self.region(region, moved.iter().copied().chain(args).collect());
        }
    }

    /// The roots of the operands that `op` consumes.
    fn consumed(&self, op: &Operation) -> Vec<Value> {
        let module = &*self.module;
        let callee = op.referenced_function().and_then(|name| self.owning.get(name));
        let is_owned = |at| callee.is_some_and(|&it| module[it].facts.has(Fact::OwnsArgument(at)));
        let consumes_all = op.def().has(Traits::TERMINATOR) || op.is(Irjit::Own);
        let operands = op
            .slotted_operands()
            .enumerate()
            .filter(|(_, (_, value))| module.ty(*value).is_memref());
        let consumed = operands
            .filter(|(at, (slot, _))| consumes_all || slot.role == Role::Carried || is_owned(*at));
        consumed.map(|(_, (_, memref))| root(module, memref)).collect()
    }

    fn owning_results(&self, id: Op) -> Vec<Value> {
        let (module, op) = (&*self.module, &self.module[id]);
        let is_counted = !op.is(MemRef::Alloca) && !op.is(MemRef::GetGlobal) && !op.is(Irjit::Held);
        let is_owner = |&result: &Value| {
            is_counted && module.ty(result).is_memref() && root(module, result) == result
        };
        op.results.iter().copied().filter(is_owner).collect()
    }

    fn memref_args(&self, block: Block) -> Vec<Value> {
        self.module[block]
            .args
            .iter()
            .copied()
            .filter(|&arg| self.module.ty(arg).is_memref())
            .collect()
    }

    /// Appends a retain or a release of each of `memrefs`.
    fn count<'v>(
        &mut self,
        block: Block,
        at: Op,
        kind: Irjit,
        memrefs: impl IntoIterator<Item = &'v Value>,
    ) {
        let span = self.module[at].span;
        for &memref in memrefs {
            Builder::new(self.module, block, span).build(NewOp::new(kind).operand(memref));
        }
    }
}
