//! Distributes a nest into what comes before its contraction, the contraction, and what comes after.

use super::generic::{self, Space};
use super::statement::{Accumulator, Statement};
use crate::analysis::dependence::{Access, Loop};
use crate::analysis::distinct::has_distinct_elements;
use crate::analysis::linear::Linear;
use crate::analysis::roots::may_alias;
use crate::analysis::uses::Uses;
use crate::prelude::*;

/// The ops of a nest that each copy of it keeps. They stand directly in the statement's loops.
pub(super) struct Distribution<'a> {
    before: FxHashSet<Op>,
    after: FxHashSet<Op>,
    /// The store that is all that uses a carried accumulator. Its element then holds that throughout.
    home: Option<&'a Access>,
}

impl<'a> Distribution<'a> {
    /// The distribution of the statement's nest, unless that could change what it computes.
    pub fn of(module: &Module, statement: &Statement<'a>) -> Option<Self> {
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
        if let Accumulator::Carried { .. } = statement.accumulator {
            before.extend(module.defining_op(scf::For::of(module, pivot).inits[0]));
        }
        let parts = Self { before: nest.needed(before), after: nest.needed(after), home };
        let repeats_a_write = parts.before.intersection(&parts.after).any(writes);
        (!repeats_a_write && nest.has_room(&parts) && nest.keeps_dependences(&parts))
            .then_some(parts)
    }

    /// With `has_short_rows`, the contraction works on a dense copy of its output.
    pub fn build(&self, b: &mut Builder, statement: &Statement, has_short_rows: bool) {
        let space = Space::of(b, statement);
        let (output, depth) = match (&statement.accumulator, &self.home) {
            (Accumulator::Stored(store), _) => (space.operand(b, store), None),
            (Accumulator::Carried { depth }, Some(store)) => {
                (space.operand(b, store), Some(*depth))
            }
            (Accumulator::Carried { depth }, None) => {
                (space.temporary(b, *depth, b.ty(statement.after).clone()), Some(*depth))
            }
        };
        let pivot = depth.map(|depth| b[statement.loops[depth].op].clone());
        let loops = &statement.loops[..depth.unwrap_or(statement.loops.len())];
        let element = |b: &mut Builder, map: &ValueMap| space.element(b, &output, map);

        let start = |b: &mut Builder, map: &mut ValueMap| {
            if let Some(init) = pivot.as_ref().map(|it| scf::For::of(b, it).inits[0]) {
                let indices = element(b, map);
                b.store_proven(*map.get(&init).unwrap_or(&init), output.value, &indices);
            }
        };
        let stop = depth.map(|depth| statement.loops[depth].op);
        Part { kept: &self.before, stop, at_stop: &start }.copy(b, loops, &mut ValueMap::default());

        // A generic may touch its output though it has no terms, which the nest's store does not.
        let runs = if depth.is_none() { space.has_iterations(b) } else { b.bool(true) };
        b.if_then(runs, |b| {
            let inputs = space.inputs(b, statement);
            let is_temporary = depth.is_some() && self.home.is_none();
            let build = if has_short_rows && !is_temporary {
                generic::build_staged
            } else {
                generic::build
            };
            build(b, statement, inputs, output.clone());
        });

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
    /// The outermost loop that carries the accumulator, and what takes its place.
    stop: Option<Op>,
    at_stop: &'a dyn Fn(&mut Builder, &mut ValueMap),
}

impl Part<'_> {
    /// Appends what is kept of `loops[0]`, unless that is nothing.
    fn copy(&self, b: &mut Builder, loops: &[Loop], map: &mut ValueMap) {
        let Loop { op: original, body, induction_var, lower, upper, step } = loops[0];
        let original = b[original].clone();
        let copy = b.for_op([lower, upper, step], &[], |b, index, _| {
            map.insert(induction_var, index);
            for op in b[body].ops.clone() {
                if Some(op) == self.stop {
                    (self.at_stop)(b, map);
                } else if loops.get(1).is_some_and(|it| it.op == op) {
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

struct Nest<'n, 'a> {
    module: &'n Module,
    statement: &'n Statement<'a>,
    /// The statement's loops that carry nothing, and so may have other work.
    shared: &'n [Loop],
    /// The ops directly in those, but for the statement's loops.
    members: FxHashSet<Op>,
    /// The position of each op in the text.
    order: FxHashMap<Op, usize>,
}

impl<'n, 'a> Nest<'n, 'a> {
    fn new(module: &'n Module, statement: &'n Statement<'a>) -> Self {
        let shared = match statement.accumulator {
            Accumulator::Stored(_) => &statement.loops[..],
            Accumulator::Carried { depth } => &statement.loops[..depth],
        };
        let inside = shared.iter().flat_map(|it| &module[it.body].ops);
        let members =
            inside.copied().filter(|&op| statement.loops.iter().all(|it| it.op != op)).collect();
        let order = module.walk(statement.loops[0].op).zip(0..).collect();
        Self { module, statement, shared, members, order }
    }

    /// The op that the contraction replaces.
    fn pivot(&self) -> Op {
        match &self.statement.accumulator {
            Accumulator::Stored(store) => store.op,
            Accumulator::Carried { depth } => self.statement.loops[*depth].op,
        }
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.shared[0].is_invariant(self.module, value)
    }

    /// The subscript that is `variable` plus what the nest does not change, if an access has one.
    fn pin<'s>(&self, access: &'s Access, variable: Value) -> Option<(usize, &'s Linear)> {
        let pins = |it: &Linear| {
            it.coefficient(variable).abs_diff(0) == 1
                && it.terms.iter().all(|&(it, _)| it == variable || self.is_invariant(it))
        };
        access.subscripts().iter().enumerate().find(|(_, it)| pins(it))
    }

    /// Whether each iteration of the shared loops has an element of its own in `store`.
    fn is_private(&self, store: &Access) -> bool {
        let variables = self.statement.induction_vars();
        let variables = &variables[..self.shared.len()];
        let is_known =
            |&(value, _): &(Value, i64)| variables.contains(&value) || self.is_invariant(value);
        self.is_invariant(store.memref)
            && self.module[store.op].parent == self.module[self.pivot()].parent
            && has_distinct_elements(self.module, store.memref)
            && variables.iter().all(|&it| self.pin(store, it).is_some())
            && store.subscripts().iter().flat_map(|it| &it.terms).all(is_known)
    }

    fn home(&self) -> Option<&'a Access> {
        let (module, pivot) = (self.module, self.pivot());
        let uses = Uses::within(module, self.shared[0].op);
        let &[user] = uses.of(*module[pivot].results.first()?) else { return None };
        let store = self
            .statement
            .accesses
            .of_op(user)
            .filter(|it| module[user].is(MemRef::Store) && self.is_private(it))?;
        // The element is written early, so nothing may touch it in between.
        let meddles = |op: Op| {
            (self.order[&pivot]..self.order[&user]).contains(&self.order[&op])
                && self
                    .statement
                    .accesses
                    .of_op(op)
                    .is_some_and(|it| may_alias(module, it.memref, store.memref))
        };
        (module.ty(store.memref).strided().is_some()
            && !module.walk(self.shared[0].op).any(meddles))
        .then_some(store)
    }

    /// Whether a sum that needs a temporary takes no more room than memory that the nest writes.
    fn has_room(&self, parts: &Distribution) -> bool {
        let stores = parts.after.iter().filter(|&&op| self.module[op].is(MemRef::Store));
        matches!(self.statement.accumulator, Accumulator::Stored(_))
            || parts.home.is_some()
            || stores
                .filter_map(|&op| self.statement.accesses.of_op(op))
                .any(|it| self.is_private(it))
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

    /// Whether any two accesses that the distribution may reorder, one of them a store, meet only within
    /// one iteration of their common loops, and there in the order of the distribution.
    fn keeps_dependences(&self, parts: &Distribution) -> bool {
        let (module, statement) = (self.module, self.statement);
        let accesses = |ops: &mut dyn Iterator<Item = Op>| -> Vec<&Access> {
            ops.flat_map(|op| module.walk(op))
                .filter_map(|op| self.statement.accesses.of_op(op))
                .collect()
        };
        let mut own: Vec<_> = statement.inputs.iter().chain(&parts.home).map(|it| it.op).collect();
        if let Accumulator::Stored(store) = &statement.accumulator {
            own.extend(module.defining_op(statement.before).into_iter().chain([store.op]));
        }
        let before = accesses(&mut parts.before.iter().copied());
        let own = accesses(&mut own.into_iter());
        let after = accesses(&mut parts.after.iter().copied());
        let all_in_order = |earlier: &[&Access], later: &[&Access]| {
            earlier.iter().all(|first| later.iter().all(|second| self.stay_in_order(first, second)))
        };
        // The first value of a sum is stored at home in the first part, ahead of later iterations'
        // accesses there. Those meet it only in their own iteration, as the first test shows.
        all_in_order(&before, &own)
            && all_in_order(&before, &after)
            && all_in_order(&own, &after)
            && parts.home.iter().all(|home| {
                statement.inputs.iter().all(|it| !may_alias(module, it.memref, home.memref))
            })
    }

    fn stay_in_order(&self, first: &Access, second: &Access) -> bool {
        let module = self.module;
        let writes = first.writes || second.writes;
        if !writes || !may_alias(module, first.memref, second.memref) {
            return true;
        }
        let encloses_both = |each: &&Loop| {
            [first, second].iter().all(|it| module.ancestors(it.op).any(|op| op == each.op))
        };
        let is_pinned = |each: &Loop| {
            let pin = self.pin(first, each.induction_var);
            pin.is_some_and(|(at, subscript)| second.subscripts()[at] == *subscript)
        };
        first.memref == second.memref
            && self.is_invariant(first.memref)
            && has_distinct_elements(module, first.memref)
            && self.order[&first.op] < self.order[&second.op]
            && self.shared.iter().filter(encloses_both).all(is_pinned)
    }
}
