//! That every value is defined before it is used, and in a place that the use can see.

use crate::analysis::cfg;
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, Module, Op, Region, Value};
use crate::table::Traits;
use rustc_hash::FxHashMap;

pub(super) struct Dominance<'a> {
    module: &'a Module,
    /// For each value that is defined at this point, the isolated op that it is in.
    scopes: Vec<Option<Op>>,
    pub(super) errors: Vec<Diagnostic>,
}

impl<'a> Dominance<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        Self { module, scopes: vec![None; module.value_capacity()], errors: Vec::new() }
    }

    /// Checks `op`, which is in the isolated op `scope`, and all inside it.
    pub(super) fn op(&mut self, id: Op, scope: Op) {
        let op = &self.module[id];
        if let Some(&value) = op.operands.iter().find(|it| self.scopes[it.index()] != Some(scope)) {
            self.refuse(id, value, scope);
        }
        let inner = if op.def().has(Traits::ISOLATED) { id } else { scope };
        for &region in &op.regions {
            self.region(region, inner);
        }
        self.mark(&op.results, Some(scope));
    }

    fn region(&mut self, region: Region, scope: Op) {
        match self.module[region].blocks[..] {
            [] => {}
            [block] => {
                self.block(block, scope);
                self.mark_block(block, None);
            }
            _ => self.graph(region, scope),
        }
    }

    fn block(&mut self, block: Block, scope: Op) {
        self.mark(&self.module[block].args, Some(scope));
        for &op in &self.module[block].ops {
            self.op(op, scope);
        }
    }

    /// Walks down the dominator tree, so that just the values of dominating blocks are marked.
    fn graph(&mut self, region: Region, scope: Op) {
        let order = cfg::reverse_postorder(self.module, region);
        let numbers: FxHashMap<Block, usize> = order.iter().copied().zip(0..).collect();
        let mut children = dominator_tree(self.module, &order, &numbers);
        let mut path = vec![0];
        self.block(order[0], scope);
        while let Some(&at) = path.last() {
            if let Some(child) = children[at].pop() {
                self.block(order[child], scope);
                path.push(child);
            } else {
                self.mark_block(order[at], None);
                path.pop();
            }
        }
        // Every block dominates one that cannot be reached.
        let blocks = &self.module[region].blocks;
        if order.len() < blocks.len() {
            blocks.iter().for_each(|&block| self.mark_block(block, Some(scope)));
            blocks
                .iter()
                .filter(|it| !numbers.contains_key(it))
                .for_each(|&it| self.block(it, scope));
            blocks.iter().for_each(|&block| self.mark_block(block, None));
        }
    }

    fn mark(&mut self, values: &[Value], scope: Option<Op>) {
        for value in values {
            self.scopes[value.index()] = scope;
        }
    }

    fn mark_block(&mut self, block: Block, scope: Option<Op>) {
        self.mark(&self.module[block].args, scope);
        for &op in &self.module[block].ops {
            self.mark(&self.module[op].results, scope);
        }
    }

    fn refuse(&mut self, user: Op, value: Value, scope: Op) {
        let (module, user) = (self.module, &self.module[user]);
        let name = match module[value].name.as_str() {
            "" => format!("a value of type `{}`", module.ty(value)),
            name => format!("`%{name}`"),
        };
        let why = match self.scopes[value.index()] {
            Some(_) => format!("which is defined outside the `{}` around it", module[scope].kind),
            None => "which is not defined on every path that leads here".to_owned(),
        };
        let error = Diagnostic::invalid(user.span, format!("`{}` uses {name}, {why}", user.kind));
        self.errors.push(match module.defining_op(value) {
            Some(op) => {
                error.with_note(module[op].span, format!("this `{}` defines it", module[op].kind))
            }
            None => error,
        });
    }
}

/// The blocks that each block dominates immediately, all by their numbers in reverse postorder.
fn dominator_tree(
    module: &Module,
    order: &[Block],
    numbers: &FxHashMap<Block, usize>,
) -> Vec<Vec<usize>> {
    // Latest first, which makes the walks up the tree short where a chain of blocks shares an exit.
    let mut predecessors = vec![Vec::new(); order.len()];
    for (from, &block) in order.iter().enumerate().rev() {
        cfg::successors(module, block).iter().for_each(|to| predecessors[numbers[to]].push(from));
    }
    let mut parents = vec![None; order.len()];
    parents[0] = Some(0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for at in 1..order.len() {
            let known = predecessors[at].iter().copied().filter(|&from| parents[from].is_some());
            let parent = known.reduce(|one, other| common_ancestor(&parents, one, other));
            changed |= std::mem::replace(&mut parents[at], parent) != parent;
        }
    }
    let mut children = vec![Vec::new(); order.len()];
    for at in (1..order.len()).rev() {
        children[parents[at].unwrap_or(0)].push(at);
    }
    children
}

fn common_ancestor(parents: &[Option<usize>], mut one: usize, mut other: usize) -> usize {
    while one != other {
        (one, other) = (parents[one.max(other)].unwrap_or(0), one.min(other));
    }
    one
}
