//! Distributes a nest into what comes before its contraction, the contraction, and what comes after.

use super::generic::{self, Space};
use super::statement::{Access, Statement, Sum};
use crate::analysis::linear::Linear;
use crate::analysis::roots::may_alias;
use crate::analysis::uses::Uses;
use crate::prelude::*;

/// The ops of a nest that each copy of it keeps. They stand directly in the statement's loops.
pub(super) struct Split {
    before: FxHashSet<Op>,
    after: FxHashSet<Op>,
    /// The store that is all that uses a carried sum. Its element then holds the sum throughout.
    home: Option<Access>,
}

impl Split {
    /// The split of the statement's nest, unless that could change what it computes.
    pub fn of(module: &Module, statement: &Statement) -> Option<Self> {
        let nest = Nest::new(module, statement);
        let pivot = nest.pivot();
        let home = nest.home();
        let is_rest = |op: &Op| *op != pivot && home.as_ref().is_none_or(|it| it.op != *op);
        let writes = |op: &Op| module.walk(*op).any(|it| module[it].is(MemRef::Store));
        let (mut before, after): (Vec<_>, Vec<_>) = nest
            .members
            .iter()
            .copied()
            .filter(is_rest)
            .filter(writes)
            .partition(|op| nest.order[op] < nest.order[&pivot]);
        if let Sum::Carried { .. } = statement.sum {
            before.extend(module.defining_op(module[pivot].group(3)[0]));
        }
        let split = Self { before: nest.needed(before), after: nest.needed(after), home };
        let repeats_a_write = split.before.intersection(&split.after).any(writes);
        (!repeats_a_write && nest.has_room(&split) && nest.keeps_dependences(&split))
            .then_some(split)
    }

    pub fn build(&self, b: &mut Builder, statement: &Statement) {
        let space = Space::of(b, statement);
        let (output, depth) = match (&statement.sum, &self.home) {
            (Sum::Stored(store), _) => (space.operand(b, store), None),
            (Sum::Carried { depth }, Some(store)) => (space.operand(b, store), Some(*depth)),
            (Sum::Carried { depth }, None) => {
                (space.temporary(b, *depth, b.ty(statement.after).clone()), Some(*depth))
            }
        };
        let pivot = depth.map(|depth| b[statement.loops[depth]].clone());
        let loops = &statement.loops[..depth.unwrap_or(statement.loops.len())];
        let element = |b: &mut Builder, map: &ValueMap| space.element(b, &output, map);

        let start = |b: &mut Builder, map: &mut ValueMap| {
            if let Some(init) = pivot.as_ref().map(|it| it.group(3)[0]) {
                let indices = element(b, map);
                b.store_proven(*map.get(&init).unwrap_or(&init), output.value, &indices);
            }
        };
        let stop = depth.map(|depth| statement.loops[depth]);
        Part { kept: &self.before, stop, at_stop: &start }.copy(b, loops, &mut ValueMap::default());

        generic::build(b, statement, &space, output.clone());

        let finish = |b: &mut Builder, map: &mut ValueMap| {
            if let Some(pivot) = pivot.as_ref().filter(|_| self.home.is_none()) {
                let indices = element(b, map);
                map.insert(pivot.result(), b.load_proven(output.value, &indices));
            }
        };
        Part { kept: &self.after, stop, at_stop: &finish }.copy(b, loops, &mut ValueMap::default());
    }
}

/// One copy of a nest.
struct Part<'a> {
    kept: &'a FxHashSet<Op>,
    /// The outermost loop that carries the sum, and what takes its place.
    stop: Option<Op>,
    at_stop: &'a dyn Fn(&mut Builder, &mut ValueMap),
}

impl Part<'_> {
    /// Appends what is kept of `loops[0]`, unless that is nothing.
    fn copy(&self, b: &mut Builder, loops: &[Op], map: &mut ValueMap) {
        let (original, body) = (b[loops[0]].clone(), b.body(loops[0]));
        let copy = b.for_op(original.first_operands(), &[], |b, counter, _| {
            map.insert(b[body].args[0], counter);
            for op in b[body].ops.clone() {
                if Some(op) == self.stop {
                    (self.at_stop)(b, map);
                } else if loops.get(1) == Some(&op) {
                    self.copy(b, &loops[1..], map);
                } else if self.kept.contains(&op) {
                    b.copy(op, map);
                }
            }
            Values::new()
        });
        b[copy].inherit(&original);
        b[copy].span = original.span;
        if b[b.body(copy)].ops.len() == 1 {
            let block = b.block;
            b[block].ops.pop();
        }
    }
}

struct Nest<'a> {
    module: &'a Module,
    statement: &'a Statement,
    /// The statement's loops that carry nothing, and so may have other work.
    shared: &'a [Op],
    /// The ops directly in those, but for the statement's loops.
    members: FxHashSet<Op>,
    /// The position of each op in the text.
    order: FxHashMap<Op, usize>,
}

impl<'a> Nest<'a> {
    fn new(module: &'a Module, statement: &'a Statement) -> Self {
        let shared = match statement.sum {
            Sum::Stored(_) => &statement.loops[..],
            Sum::Carried { depth } => &statement.loops[..depth],
        };
        let inside = shared.iter().flat_map(|&op| &module[module.body(op)].ops);
        let members = inside.copied().filter(|op| !statement.loops.contains(op)).collect();
        let order = module.walk(statement.loops[0]).zip(0..).collect();
        Self { module, statement, shared, members, order }
    }

    /// The op that the contraction replaces.
    fn pivot(&self) -> Op {
        match &self.statement.sum {
            Sum::Stored(store) => store.op,
            Sum::Carried { depth } => self.statement.loops[*depth],
        }
    }

    fn is_outside(&self, value: Value) -> bool {
        !self.module.is_defined_in(value, self.shared[0])
    }

    /// The subscript that is `counter` plus what the nest does not change, if an access has one.
    fn pin<'s>(&self, access: &'s Access, counter: Value) -> Option<(usize, &'s Linear)> {
        let pins = |it: &Linear| {
            it.coefficient(counter).abs_diff(0) == 1
                && it.terms.iter().all(|&(it, _)| it == counter || self.is_outside(it))
        };
        access.subscripts.iter().enumerate().find(|(_, it)| pins(it))
    }

    /// Whether each iteration of the shared loops has an element of its own in `store`.
    fn is_private(&self, store: &Access) -> bool {
        let counters = self.statement.counters(self.module);
        let counters = &counters[..self.shared.len()];
        let is_known =
            |&(value, _): &(Value, i64)| counters.contains(&value) || self.is_outside(value);
        self.is_outside(store.memref)
            && self.module[store.op].parent == self.module[self.pivot()].parent
            && generic::has_distinct_elements(self.module, store.memref)
            && counters.iter().all(|&it| self.pin(store, it).is_some())
            && store.subscripts.iter().flat_map(|it| &it.terms).all(is_known)
    }

    fn home(&self) -> Option<Access> {
        let (module, pivot) = (self.module, self.pivot());
        let uses = Uses::within(module, self.shared[0]);
        let &[user] = uses.of(*module[pivot].results.first()?) else { return None };
        let store = Access::of(module, user)
            .filter(|it| module[user].is(MemRef::Store) && self.is_private(it))?;
        // The element is written early, so nothing may touch it in between.
        let meddles = |op: Op| {
            (self.order[&pivot]..self.order[&user]).contains(&self.order[&op])
                && Access::of(module, op)
                    .is_some_and(|it| may_alias(module, it.memref, store.memref))
        };
        (module.ty(store.memref).strided().is_some() && !module.walk(self.shared[0]).any(meddles))
            .then_some(store)
    }

    /// Whether a sum that needs a temporary takes no more room than memory that the nest writes.
    fn has_room(&self, split: &Split) -> bool {
        let stores = split.after.iter().filter(|&&op| self.module[op].is(MemRef::Store));
        matches!(self.statement.sum, Sum::Stored(_))
            || split.home.is_some()
            || stores.filter_map(|&op| Access::of(self.module, op)).any(|it| self.is_private(&it))
    }

    /// The members among `pending`, and those that give them their operands.
    fn needed(&self, mut pending: Vec<Op>) -> FxHashSet<Op> {
        let mut needed = FxHashSet::default();
        while let Some(op) = pending.pop() {
            if self.members.contains(&op) && needed.insert(op) {
                let operands = self.module.walk(op).flat_map(|it| &self.module[it].operands);
                pending.extend(operands.filter_map(|&it| self.module.defining_op(it)));
            }
        }
        needed
    }

    /// Whether any two accesses that the split may reorder, one of them a store, meet only within
    /// one iteration of their common loops, and there in the order of the split.
    fn keeps_dependences(&self, split: &Split) -> bool {
        let (module, statement) = (self.module, self.statement);
        let accesses = |ops: &mut dyn Iterator<Item = Op>| -> Vec<Access> {
            ops.flat_map(|op| module.walk(op)).filter_map(|op| Access::of(module, op)).collect()
        };
        let mut own: Vec<_> = statement.factors.iter().chain(&split.home).map(|it| it.op).collect();
        if let Sum::Stored(store) = &statement.sum {
            own.extend(module.defining_op(statement.before).into_iter().chain([store.op]));
        }
        let before = accesses(&mut split.before.iter().copied());
        let own = accesses(&mut own.into_iter());
        let after = accesses(&mut split.after.iter().copied());
        let all_in_order = |earlier: &[Access], later: &[Access]| {
            earlier.iter().all(|first| later.iter().all(|second| self.stay_in_order(first, second)))
        };
        // The first value of a sum is stored at home in the first part, ahead of later iterations'
        // accesses there. Those meet it only in their own iteration, as the first test shows.
        all_in_order(&before, &own)
            && all_in_order(&before, &after)
            && all_in_order(&own, &after)
            && split.home.iter().all(|home| {
                statement.factors.iter().all(|it| !may_alias(module, it.memref, home.memref))
            })
    }

    fn stay_in_order(&self, first: &Access, second: &Access) -> bool {
        let module = self.module;
        let writes = [first, second].iter().any(|it| module[it.op].is(MemRef::Store));
        if !writes || !may_alias(module, first.memref, second.memref) {
            return true;
        }
        let encloses_both = |each: &&Op| {
            [first, second].iter().all(|it| module.ancestors(it.op).any(|op| op == **each))
        };
        let is_pinned = |&each: &Op| {
            let pin = self.pin(first, module[module.body(each)].args[0]);
            pin.is_some_and(|(at, subscript)| second.subscripts[at] == *subscript)
        };
        first.memref == second.memref
            && self.is_outside(first.memref)
            && generic::has_distinct_elements(module, first.memref)
            && self.order[&first.op] < self.order[&second.op]
            && self.shared.iter().filter(encloses_both).all(is_pinned)
    }
}
