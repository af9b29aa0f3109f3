//! A generic on memrefs as loop fusion sees it, and which loops several of them can share.

use super::order::memory_order;
use crate::analysis::roots::may_alias;
use crate::prelude::*;
use crate::structured::{Generic, IteratorKind, Operand};

/// One of a member's loops.
pub(super) struct Level {
    /// Its number in the generic.
    pub dim: usize,
    /// Whether its iterations are [independent](Fact::Independent).
    pub is_independent: bool,
    /// Loops with the same number here are known to have the same size.
    size: usize,
}

pub(super) struct Member {
    pub op: Op,
    pub generic: Generic,
    /// Its loops from the outside in, but for those that run once.
    pub levels: Vec<Level>,
    /// The generic's, with their maps over the levels.
    pub operands: Vec<Operand>,
    /// Whether an element of an output may stay in a value while the loops that leave it alone run.
    pub may_hold_outputs: bool,
    /// What its body loads. Their maps are empty.
    loads: Vec<Operand>,
}

impl Member {
    /// Any generic, for a nest of its own.
    pub fn alone(module: &Module, op: Op) -> Option<Self> {
        let generic = Generic::of(module, op)?;
        let is_reorderable = generic.is_reorderable(module);
        let mut order = match is_reorderable {
            true => memory_order(module, &generic),
            false => (0..generic.loop_count()).collect(),
        };
        let extents = generic.extents(module);
        order.retain(|&dim| extents[dim] != 1.into());
        let index = |dim| match order.iter().position(|&it| it == dim) {
            Some(level) => AffineExpr::Dim(level as u32),
            None => AffineExpr::Const(0),
        };
        let over_levels = |it: &Operand| {
            let indices = it.map.results.iter().map(|expr| expr.map_dims(&index));
            Operand::new(it.value, AffineMap::new(order.len(), indices))
        };
        let level = |&dim: &usize| {
            let is_independent = is_reorderable
                && generic.iterators[dim] == IteratorKind::Parallel
                && generic.outputs.iter().all(|it| it.map.uses_dim(dim));
            Level { dim, is_independent, size: 0 }
        };
        Some(Self {
            op,
            levels: order.iter().map(level).collect(),
            operands: generic.operands().map(over_levels).collect(),
            may_hold_outputs: generic.outputs.iter().all(|it| it.map.projected_dims().is_some())
                && (is_reorderable || generic.has_separate_outputs(module)),
            loads: Vec::new(),
            generic,
        })
    }

    /// `op`, if it is a generic that cannot fail and that walks all its operands forwards.
    pub fn of(module: &Module, op: Op) -> Option<Self> {
        let mut member = Self::alone(module, op)?;
        for inner in member.generic.body_ops(module).map(|it| &module[it]) {
            if let Some(load) = memref::Load::cast(module, inner) {
                member.loads.push(Operand::new(load.memref, AffineMap::new(0, [])));
                continue;
            }
            match (inner.kind, inner.def().effects) {
                (OpKind::Irjit(Irjit::Check), _) => return None,
                (OpKind::Scf(Scf::If | Scf::Yield) | OpKind::Linalg(Linalg::Yield), _)
                | (_, Effects::Pure | Effects::Checked) => {}
                _ => return None,
            }
        }
        // A transposition is better left a perfect nest, which can be tiled.
        let streams = |it: &Operand| it.map.results.iter().filter_map(AffineExpr::dim).is_sorted();
        (member.operands.iter().all(streams) && member.generic.is_reorderable(module))
            .then_some(member)
    }

    pub fn outputs(&self) -> &[Operand] {
        &self.operands[self.generic.inputs.len()..]
    }

    /// All that it reads or writes.
    pub fn accesses(&self) -> impl Iterator<Item = &Operand> + Clone {
        self.operands.iter().chain(&self.loads)
    }

    /// Whether `allowed` holds for each two accesses whose order matters.
    fn all_conflicts(
        &self,
        module: &Module,
        other: &Self,
        allowed: impl Fn(&Operand, &Operand) -> bool,
    ) -> bool {
        [(self, other), (other, self)].into_iter().all(|(writer, other)| {
            let is_fine = |a| other.accesses().all(|b| !may_meet(module, a, b) || allowed(a, b));
            writer.outputs().iter().all(is_fine)
        })
    }

    /// Whether the two can share the loop at `level`, given that they share those outside it.
    fn can_share(&self, module: &Module, other: &Self, level: usize) -> bool {
        let sizes = [self, other].map(|it| it.levels.get(level).map(|it| it.size));
        sizes[0].is_some()
            && sizes[0] == sizes[1]
            && self.all_conflicts(module, other, |a, b| {
                a.value == b.value && dimension_at(&[a, b], level).is_some()
            })
    }
}

/// Whether two operands may share memory.
pub(super) fn may_meet(module: &Module, a: &Operand, b: &Operand) -> bool {
    [a, b].iter().all(|it| module.ty(it.value).is_memref()) && may_alias(module, a.value, b.value)
}

/// A dimension that all these accesses to one memref index by the loop at `level`. Then different
/// iterations of that loop take different elements.
pub(super) fn dimension_at(accesses: &[&Operand], level: usize) -> Option<usize> {
    let agree = |&dim: &usize| {
        accesses.iter().all(|it| it.map.results.get(dim).and_then(AffineExpr::dim) == Some(level))
    };
    (0..accesses.first()?.map.results.len()).find(agree)
}

/// Works out which loops have the same size: those linked by dimensions of the same memrefs. This
/// holds once the shape checks of all `members` have passed.
pub(super) fn link_sizes(members: &mut [Member]) {
    let mut parents: Vec<usize> = Vec::new();
    let root = |parents: &[usize], mut at: usize| {
        while parents[at] != at {
            at = parents[at];
        }
        at
    };
    let mut dimensions = FxHashMap::default();
    for member in members.iter_mut() {
        for level in &mut member.levels {
            level.size = parents.len();
            parents.push(level.size);
        }
        for level in &member.levels {
            // Not from `operands`, where a window of size one looks like a whole dimension.
            for dimension in member.generic.dimensions_of(level.dim) {
                let known = *dimensions.entry(dimension).or_insert(level.size);
                let new = root(&parents, level.size);
                parents[new] = root(&parents, known);
            }
        }
    }
    for level in members.iter_mut().flat_map(|it| &mut it.levels) {
        level.size = root(&parents, level.size);
    }
}

/// Members that share the loops outside `level`, as a sequence of runs that each share one more.
/// A member that has no more is a run of its own, placed early so that it parts no others.
pub(super) fn runs<'m>(
    module: &Module,
    members: &[&'m Member],
    level: usize,
) -> Vec<Vec<&'m Member>> {
    let mut runs: Vec<Vec<&Member>> = Vec::new();
    for &member in members {
        let depends_on = |run: &Vec<&Member>| {
            run.iter().any(|it| !it.all_conflicts(module, member, |_, _| false))
        };
        let barrier = runs.iter().rposition(depends_on);
        let joins = |&at: &usize| runs[at].iter().all(|it| it.can_share(module, member, level));
        match (barrier.unwrap_or(0)..runs.len()).rfind(joins) {
            Some(at) => runs[at].push(member),
            None if member.levels.len() == level => {
                runs.insert(barrier.map_or(0, |at| at + 1), vec![member])
            }
            None => runs.push(vec![member]),
        }
    }
    runs
}
