//! Finds the generics on memrefs that follow one another, and gives those that can one nest.

use super::member::{self, Member};
use super::nest;
use crate::analysis::effects::is_computation;
use crate::analysis::uses::Uses;
use crate::prelude::*;

/// Each two members are compared, so a bound keeps the pass linear.
const LONGEST: usize = 32;

pub(super) fn run(module: &mut Module, context: &Context) {
    let generics = module.walk(module.root).filter(|&op| module[op].is(Linalg::Generic));
    let mut blocks: Vec<_> = generics.filter_map(|op| module[op].parent).collect();
    blocks.sort_unstable_by_key(|block| std::cmp::Reverse(block.index()));
    // Only a block with two generics has anything to fuse.
    let blocks: Vec<_> =
        blocks.chunk_by(Block::eq).filter(|it| it.len() > 1).map(|it| it[0]).collect();
    if blocks.is_empty() {
        return;
    }
    let uses = Uses::within(module, module.root);
    for block in blocks {
        let ops = module.take_ops(block);
        let b = Builder::new(module, block, irjit_ir::Span::default());
        Sequence { b, context, uses: &uses, members: Vec::new(), gone: FxHashSet::default() }
            .rebuild(ops);
    }
}

/// Such an op may go ahead of the generics before it: a check that is going to fail may fail early.
pub(super) fn touches_no_memory(op: &Operation) -> bool {
    op.regions.is_empty() && is_computation(op)
        || matches!(op.kind, OpKind::MemRef(MemRef::Alloc | MemRef::Alloca | MemRef::Dealloc))
}

struct Sequence<'a> {
    b: Builder<'a>,
    context: &'a Context<'a>,
    uses: &'a Uses,
    /// The generics that wait for the end of the sequence.
    members: Vec<Member>,
    /// The allocations that fusion has replaced.
    gone: FxHashSet<Value>,
}

impl Sequence<'_> {
    fn rebuild(mut self, ops: Vec<Op>) {
        for op in ops {
            if let Some(member) = Member::of(&self.b, op) {
                self.members.push(member);
                if self.members.len() == LONGEST {
                    self.flush();
                }
                continue;
            }
            if !touches_no_memory(&self.b[op]) {
                self.flush();
            }
            self.b.append(op);
        }
        let block = self.b.block;
        let mut ops = self.b.take_ops(block);
        ops.retain(|&op| {
            let data = &self.b[op];
            !data.results.iter().chain(&data.operands).any(|it| self.gone.contains(it))
        });
        self.b[block].ops = ops;
    }

    fn flush(&mut self) {
        let mut members = std::mem::take(&mut self.members);
        member::link_sizes(&mut members);
        for run in member::runs(&self.b, &Vec::from_iter(&members), 0) {
            if let [alone] = run[..] {
                self.b.append(alone.op);
                continue;
            }
            let memrefs = run.iter().flat_map(|it| &it.operands).map(|it| it.value);
            let temporaries = memrefs.filter(|&it| self.is_temporary(it, &run)).collect();
            let replaced = nest::build(&mut self.b, &run, &temporaries);
            for member in &run {
                let mut remark =
                    format!("fused with {} other op(s) into one loop nest", run.len() - 1);
                if member.generic.outputs.iter().any(|it| replaced.contains(&it.value)) {
                    remark += "; its output shrank to what one iteration needs";
                }
                self.context.remark(self.b[member.op].span, remark);
            }
            self.gone.extend(replaced);
        }
    }

    /// Whether `memref` is allocated in this block for `run` alone.
    fn is_temporary(&self, memref: Value, run: &[&Member]) -> bool {
        let b = &self.b;
        let is_here = |op: Op| b[op].parent == Some(b.block);
        let is_allocation = |op: Op| b[op].is(MemRef::Alloc) || b[op].is(MemRef::Alloca);
        let is_ours = |&user: &Op| {
            b[user].is(MemRef::Dealloc) && is_here(user) || run.iter().any(|it| it.op == user)
        };
        b.defining_op(memref).is_some_and(|op| is_allocation(op) && is_here(op))
            && self.uses.of(memref).iter().all(is_ours)
    }
}
