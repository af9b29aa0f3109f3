//! A nest that goes over the rows of some arrays, and whose rows may be run from elsewhere.

use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::effects::is_speculatable;
use crate::analysis::loops::is_innermost;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;

/// A nest that only computes, loads and stores, and that cannot fail once its guard holds.
pub(super) struct Sweep {
    /// The loop over rows, or the outermost of the conditionals around it.
    pub op: Op,
    /// What chooses between the nest and a cold copy with checks.
    pub guard: Option<Value>,
    pub wrapping: Wrapping,
    pub rows: Loop,
    pub accesses: Accesses,
}

/// Conditionals with one side, such as the test that spares an empty nest, around a single op.
#[derive(Default)]
pub(super) struct Wrapping {
    conditions: Values,
    /// The arithmetic inside them, which may run in any case.
    pub prelude: Vec<Op>,
}

impl Wrapping {
    /// Gives the op that `op` wraps, which may be `op` itself.
    pub fn open(&mut self, module: &Module, op: Op) -> Op {
        let inner = scf::If::cast(module, op).and_then(|choice| {
            let has_one_side = choice.else_block.is_none_or(|it| module[it].ops.len() == 1);
            let inner = has_one_side.then(|| self.enter(module, choice.then_block))??;
            self.conditions.push(choice.condition);
            Some(inner)
        });
        inner.unwrap_or(op)
    }

    /// Gives the op that is wrapped by the only one of `block` that is not arithmetic.
    fn enter(&mut self, module: &Module, block: Block) -> Option<Op> {
        let [prelude @ .., op, _] = &module[block].ops[..] else { return None };
        prelude.iter().all(|&it| is_speculatable(module, &module[it])).then(|| {
            self.prelude.extend(prelude);
            self.open(module, *op)
        })
    }

    /// Whether the wrapped op runs. Values are replaced as `map` says.
    pub fn holds(&self, b: &mut Builder, map: &ValueMap) -> Value {
        b.all(&self.conditions.iter().map(|it| *map.get(it).unwrap_or(it)).collect::<Values>())
    }
}

impl Sweep {
    pub fn of(module: &Module, op: Op) -> Option<Self> {
        let mut wrapping = Wrapping::default();
        let (mut nest, mut versions) = (wrapping.open(module, op), None);
        if let Some(choice) = scf::If::cast(module, op).filter(|_| nest == op) {
            nest = wrapping.enter(module, choice.then_block)?;
            let checked = Wrapping::default().enter(module, choice.else_block?)?;
            let checked =
                Loop::of(module, checked).filter(|it| module[it.op].facts.has(Fact::Cold))?;
            versions = Some((choice.condition, Accesses::of(module, checked)?));
        }
        let rows = open_loop(module, nest).filter(|it| it.constant_step(module) == Some(1))?;
        if !module[op].results.is_empty()
            || !module[nest].results.is_empty()
            || module[nest].facts.has(Fact::BetweenBarriers)
            || is_innermost(module, nest)
        {
            return None;
        }
        let accesses = Accesses::of(module, rows).filter(|it| !it.can_fail)?;
        let arrays =
            |all: &Accesses| Vec::from_iter(all.list.iter().map(|it| (it.memref, it.writes)));
        if versions.as_ref().is_some_and(|(_, checked)| arrays(checked) != arrays(&accesses)) {
            return None;
        }
        let is_plain = |it: &Access| {
            (module[it.op].is(MemRef::Load) || module[it.op].is(MemRef::Store))
                && rows.is_invariant(module, it.memref)
                && module.ty(it.memref).element().width().is_some()
        };
        let ends = module.walk(op).all(|it| !module[it].is(Scf::While));
        let is_sweep = ends && accesses.list.iter().all(is_plain);
        is_sweep.then_some(Self { op, guard: versions.map(|it| it.0), wrapping, rows, accesses })
    }

    pub fn writes(&self) -> impl Iterator<Item = &Access> {
        self.accesses.list.iter().filter(|it| it.writes)
    }

    /// The dimension in which `access` stays a fixed distance from the present row, and that distance.
    /// It is never the last, along which the elements of a row lie.
    pub fn row_of(&self, access: &Access) -> Option<(usize, i64)> {
        const FARTHEST: u64 = 64;
        let (_, leading) = access.subscripts().split_last()?;
        let dim = leading.iter().position(|it| it.terms[..] == [(self.rows.induction_var, 1)])?;
        (leading[dim].constant.unsigned_abs() <= FARTHEST).then(|| (dim, leading[dim].constant))
    }

    /// Appends the iteration `row`, if the sweep has it. Other values are replaced as `map` says.
    pub fn run_row(&self, b: &mut Builder, row: Value, map: &ValueMap) {
        let has_begun = b.cmp(IntPredicate::Sge, row, self.rows.lower);
        let is_running = b.cmp(IntPredicate::Slt, row, self.rows.upper);
        let runs = self.wrapping.holds(b, map);
        let has_row = b.all(&[runs, has_begun, is_running]);
        b.if_then(has_row, |b| self.copy_row(b, row, map));
    }

    /// As [`Self::run_row`], for a row that the sweep is known to have.
    pub fn copy_row(&self, b: &mut Builder, row: Value, map: &ValueMap) {
        let mut map = map.clone();
        map.insert(self.rows.induction_var, row);
        b.copy_body_with(self.rows.body, &mut map);
    }
}

/// The bytes of the elements of `memref` that have one index in dimension `dim`.
pub(super) fn row_bytes(b: &mut Builder, memref: Value, dim: usize) -> Value {
    let mut sizes = b.sizes(memref);
    sizes[dim] = b.index(b.element_bytes(memref));
    b.product(&sizes)
}
