//! Builds the loops of a generic, or of several that share some of them.
//!
//! An element that stays the same within a loop is kept in a value there. A temporary whose parts
//! each serve one iteration is made anew, that much smaller, inside the loop.

use super::member::{Member, dimension_at, may_meet, runs};
use crate::prelude::*;
use crate::structured::Operand;

/// Appends loops that do what the members of `run` do. Gives those of `temporaries` that they no
/// longer use.
pub(super) fn build(
    b: &mut Builder,
    run: &[&Member],
    temporaries: &FxHashSet<Value>,
) -> FxHashSet<Value> {
    let mut nest = Nest {
        temporaries: temporaries.clone(),
        sizes: run.iter().map(|it| (it.op, it.generic.sizes(b))).collect(),
        open: Vec::new(),
        held: FxHashMap::default(),
        shrunk: FxHashMap::default(),
        replaced: FxHashSet::default(),
    };
    nest.body(b, run);
    nest.replaced
}

struct Nest {
    /// Those whose place is not settled yet.
    temporaries: FxHashSet<Value>,
    /// The size of each loop of each generic.
    sizes: FxHashMap<Op, Vec<Value>>,
    /// The induction variables of the loops that are open.
    open: Vec<Value>,
    /// For a memref, the present value of the one element that is in use.
    held: FxHashMap<Value, Value>,
    /// For a temporary, the memory that stands for it, and the dimensions that this keeps.
    shrunk: FxHashMap<Value, (Value, Vec<usize>)>,
    replaced: FxHashSet<Value>,
}

impl Nest {
    /// What `members` do in one iteration of the open loops.
    fn body(&mut self, b: &mut Builder, members: &[&Member]) {
        let level = self.open.len();
        let runs = runs(b, members, level);
        let (mut seen, mut to_store) = (FxHashSet::default(), Vec::new());
        for written in members.iter().filter(|it| it.may_hold_outputs).flat_map(|it| it.outputs()) {
            let memref = written.value;
            if self.held.contains_key(&memref) || !seen.insert(memref) {
                continue;
            }
            let is_one_element = self.is_one_element(b, members, written);
            let is_private = self.temporaries.contains(&memref);
            if is_private
                && is_one_element
                && let Some(zero) = zero_of(b, memref)
            {
                self.temporaries.remove(&memref);
                self.replaced.insert(memref);
                self.held.insert(memref, zero);
                continue;
            }
            if is_private && (is_one_element || !moves_inwards(&runs, memref, level)) {
                self.shrink(b, members, memref);
            }
            if is_one_element {
                let element = self.read(b, written);
                self.held.insert(memref, element);
                to_store.push(written);
            }
        }
        for run in runs {
            b.span = b[run[0].op].span;
            if run[0].levels.len() == level {
                self.iteration(b, run[0])
            } else {
                self.open_loop(b, &run)
            }
        }
        for access in to_store {
            if let Some(element) = self.held.remove(&access.value) {
                self.write(b, access, element);
            }
        }
        self.held.retain(|memref, _| !seen.contains(memref));
    }

    /// Whether all that `members` take of the memory behind `written` is one element for now.
    fn is_one_element(&self, module: &Module, members: &[&Member], written: &Operand) -> bool {
        let is_same =
            |it: &Operand| (it.value, &it.map.results) == (written.value, &written.map.results);
        written.map.results.iter().filter_map(AffineExpr::dim).all(|level| level < self.open.len())
            && members
                .iter()
                .flat_map(|it| it.accesses())
                .all(|it| is_same(it) || !may_meet(module, it, written))
    }

    fn shrink(&mut self, b: &mut Builder, members: &[&Member], memref: Value) {
        self.temporaries.remove(&memref);
        if self.open.is_empty() {
            return;
        }
        let accesses = accesses_to(members, memref);
        let dropped: Vec<_> =
            (0..self.open.len()).filter_map(|level| dimension_at(&accesses, level)).collect();
        let kept: Vec<_> = (0..b.ty(memref).rank()).filter(|dim| !dropped.contains(dim)).collect();
        let sizes: Vec<_> = kept.iter().map(|&dim| b.size(memref, dim)).collect();
        let smaller = b.alloc(&sizes, b.ty(memref).element().clone());
        if b.defining_op(memref).is_some_and(|op| b[op].facts.has(Fact::Uninitialised)) {
            b.marked(smaller, Fact::Uninitialised);
        }
        self.shrunk.insert(memref, (smaller, kept));
        self.replaced.insert(memref);
    }

    fn open_loop(&mut self, b: &mut Builder, run: &[&Member]) {
        let level = self.open.len();
        let mut carried = Values::new();
        for access in run.iter().flat_map(|it| it.outputs()) {
            if self.held.contains_key(&access.value) && !carried.contains(&access.value) {
                carried.push(access.value);
            }
        }
        let values = |nest: &Self| carried.iter().map(|it| nest.held[it]).collect::<Values>();
        let range = [b.index(0), self.sizes[&run[0].op][run[0].levels[level].dim], b.index(1)];
        let op = b.for_op(range, &values(self), |b, index, elements| {
            self.held.extend(carried.iter().copied().zip(elements.iter().copied()));
            self.open.push(index);
            self.body(b, run);
            self.open.pop();
            values(self)
        });
        self.held.extend(carried.iter().copied().zip(b[op].results.iter().copied()));
        if carried.is_empty() && run.iter().all(|it| it.levels[level].is_independent) {
            b[op].facts.add(Fact::Independent);
        }
    }

    fn iteration(&mut self, b: &mut Builder, member: &Member) {
        let args: Values = member.operands.iter().map(|it| self.read(b, it)).collect();
        let mut index =
            |b: &mut Builder, dim| match member.levels.iter().position(|it| it.dim == dim) {
                Some(level) => self.open[level],
                None => b.index(0),
            };
        let results = member.generic.copy_body_with(b, &args, &mut index);
        for (access, element) in member.outputs().iter().zip(results) {
            self.write(b, access, element);
        }
    }

    fn read(&self, b: &mut Builder, access: &Operand) -> Value {
        match self.held.get(&access.value) {
            Some(&element) => element,
            None if !b.ty(access.value).is_memref() => access.value,
            None => {
                let (memref, indices) = self.place(b, access);
                b.load_proven(memref, &indices)
            }
        }
    }

    fn write(&mut self, b: &mut Builder, access: &Operand, element: Value) {
        if let Some(held) = self.held.get_mut(&access.value) {
            *held = element;
        } else {
            let (memref, indices) = self.place(b, access);
            b.store_proven(element, memref, &indices);
        }
    }

    fn place(&self, b: &mut Builder, access: &Operand) -> (Value, Values) {
        let mut index = |dim: usize| b.affine(&access.map.results[dim], &self.open, &[]);
        match self.shrunk.get(&access.value) {
            Some((smaller, kept)) => (*smaller, kept.iter().map(|&dim| index(dim)).collect()),
            None => (access.value, (0..access.map.results.len()).map(index).collect()),
        }
    }
}

fn accesses_to<'m>(members: &[&'m Member], memref: Value) -> Vec<&'m Operand> {
    members.iter().flat_map(|it| it.accesses()).filter(|it| it.value == memref).collect()
}

/// Whether only one of `runs` uses `memref`, and each iteration of its loop a different part.
fn moves_inwards(runs: &[Vec<&Member>], memref: Value, level: usize) -> bool {
    let mut users = runs.iter().map(|run| accesses_to(run, memref)).filter(|it| !it.is_empty());
    users.next().is_some_and(|accesses| dimension_at(&accesses, level).is_some())
        && users.next().is_none()
}

/// An element of fresh memory, if it is a plain number.
fn zero_of(b: &mut Builder, memref: Value) -> Option<Value> {
    let element = b.ty(memref).element().clone();
    let is_plain = element.is_float() || element.is_signless_int() || element == Type::Index;
    is_plain.then(|| b.number(0.0, &element))
}
