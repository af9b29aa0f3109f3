//! A generic on memrefs as loop fusion sees it, and which loops several of them can share.

use crate::analysis::roots::may_alias;
use crate::passes::schedule::to_loops::memory_order;
use crate::prelude::*;
use crate::structured::{Generic, IteratorKind};

/// The elements of a memref that a member takes.
pub(super) struct Access {
    pub memref: Value,
    /// In terms of the member's loops by level. It is empty for a load in the body.
    pub indices: Vec<AffineExpr>,
    pub is_written: bool,
}

/// One of a member's loops.
pub(super) struct Level {
    /// Its number in the generic.
    pub dim: usize,
    pub is_parallel: bool,
    /// Loops with the same number here are known to have the same size.
    size: usize,
}

pub(super) struct Member {
    pub op: Op,
    pub generic: Generic,
    /// Its loops from the outside in, but for those that run once.
    pub levels: Vec<Level>,
    /// One for each operand, memref or not.
    pub operands: Vec<Access>,
    /// What its body loads.
    loads: Vec<Access>,
}

impl Member {
    /// `op`, if it is a generic that cannot fail and that walks all its operands forwards.
    pub fn of(module: &Module, op: Op) -> Option<Self> {
        let generic = Generic::of(module, op)?;
        let mut loads = Vec::new();
        for inner in generic.body_ops(module).map(|it| &module[it]) {
            match (inner.kind, inner.def().effects) {
                (OpKind::MemRef(MemRef::Load), _) => {
                    loads.push(Access {
                        memref: inner.operands[0],
                        indices: Vec::new(),
                        is_written: false,
                    });
                }
                (OpKind::Irjit(Irjit::Check), _) => return None,
                (OpKind::Scf(Scf::If | Scf::Yield) | OpKind::Linalg(Linalg::Yield), _)
                | (_, Effects::Pure | Effects::Checked) => {}
                _ => return None,
            }
        }
        let (mut order, extents) = (memory_order(module, &generic), generic.extents(module));
        order.retain(|&dim| extents[dim] != 1.into());
        let counter = |dim| match order.iter().position(|&it| it == dim) {
            Some(level) => AffineExpr::Dim(level as u32),
            None => AffineExpr::Const(0),
        };
        let operands = generic.operands().enumerate().map(|(at, operand)| Access {
            memref: operand.value,
            indices: operand.map.results.iter().map(|it| it.map_dims(&counter)).collect(),
            is_written: at >= generic.inputs.len(),
        });
        let operands: Vec<_> = operands.collect();
        // A transposition is better left a perfect nest, which can be tiled.
        let streams =
            operands.iter().all(|it| it.indices.iter().filter_map(AffineExpr::dim).is_sorted());
        let level = |&dim: &usize| Level {
            dim,
            is_parallel: generic.iterators[dim] == IteratorKind::Parallel,
            size: 0,
        };
        let levels = order.iter().map(level).collect();
        (streams && generic.is_reorderable(module)).then_some(Self {
            op,
            generic,
            levels,
            operands,
            loads,
        })
    }

    pub fn accesses(&self) -> impl Iterator<Item = &Access> + Clone {
        self.operands.iter().chain(&self.loads)
    }

    /// Whether `allowed` holds for each two accesses whose order matters.
    fn all_conflicts(
        &self,
        module: &Module,
        other: &Self,
        allowed: impl Fn(&Access, &Access) -> bool,
    ) -> bool {
        self.accesses()
            .all(|a| other.accesses().all(|b| !a.conflicts_with(module, b) || allowed(a, b)))
    }

    /// Whether the two can share the loop at `level`, given that they share those outside it.
    fn can_share(&self, module: &Module, other: &Self, level: usize) -> bool {
        let sizes = [self, other].map(|it| it.levels.get(level).map(|it| it.size));
        sizes[0].is_some()
            && sizes[0] == sizes[1]
            && self.all_conflicts(module, other, |a, b| {
                a.memref == b.memref && dimension_at(&[a, b], level).is_some()
            })
    }
}

impl Access {
    pub fn conflicts_with(&self, module: &Module, other: &Self) -> bool {
        (self.is_written || other.is_written)
            && [self, other].iter().all(|it| module.ty(it.memref).is_memref())
            && may_alias(module, self.memref, other.memref)
    }
}

/// A dimension that all these accesses to one memref index by the loop at `level`. Then different
/// iterations of that loop take different elements.
pub(super) fn dimension_at(accesses: &[&Access], level: usize) -> Option<usize> {
    let agree = |&dim: &usize| {
        accesses.iter().all(|it| it.indices.get(dim).and_then(AffineExpr::dim) == Some(level))
    };
    (0..accesses.first()?.indices.len()).find(agree)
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
            // Not from `indices`, where a window of size one looks like a whole dimension.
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
