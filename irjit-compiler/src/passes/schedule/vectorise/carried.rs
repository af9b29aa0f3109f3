//! The values that a vectorised loop carries, and the vectors that stand for them.

use super::scan::Scan;
use super::selection::Selection;
use crate::analysis::dependence::{Accesses, Loop};
use crate::analysis::loops::is_innermost;
use crate::analysis::uses::Uses;
use crate::passes::schedule::reduction::Reduction;
use crate::prelude::*;

/// How the lanes share one carried value.
pub(super) enum Role {
    /// Each lane accumulates a part.
    Reduction(Reduction),
    /// Each lane needs what those before it have accumulated.
    Scan(Scan),
    /// It is a sum of these unsigned bytes, such as counts of bits. It stays a scalar, and takes the
    /// sum of each vector.
    ByteSum(Value),
    /// It belongs to a [`Selection`].
    Selected,
}

/// The vector loop's state has a value for each role, and then the positions of each selection.
#[derive(Default)]
pub(super) struct Carried {
    pub roles: Vec<Role>,
    pub selections: Vec<Selection>,
}

impl Carried {
    /// Gives `None` if some value must go through the iterations one by one.
    pub fn of(module: &Module, counted: Loop, accesses: &Accesses) -> Option<Self> {
        if !is_innermost(module, counted.op) {
            let roles = Reduction::all_of(module, counted)?.into_iter().map(Role::Reduction);
            return Some(Self { roles: roles.collect(), selections: Vec::new() });
        }
        let (view, uses) = (scf::For::of(module, counted.op), Uses::within(module, counted.op));
        let reductions: Vec<_> =
            (0..view.carried.len()).map(|at| Reduction::at(module, &uses, &view, at)).collect();
        let mut selections: Vec<Selection> = Vec::new();
        for at in (0..reductions.len()).filter(|&at| reductions[at].is_none()) {
            if !selections.iter().any(|it| it.has(at)) {
                selections.extend(Selection::of(module, &uses, &view, accesses, at));
            }
        }
        let role = |(at, reduction): (usize, Option<Reduction>)| {
            if selections.iter().any(|it| it.has(at)) {
                return Some(Role::Selected);
            }
            match (Scan::of(module, &uses, &view, at), reduction) {
                (Some(scan), _) if scan.counted.is_some() => Some(Role::Scan(scan)),
                (Some(scan), Some(_)) if scan.byte.is_some() => scan.byte.map(Role::ByteSum),
                (_, Some(reduction)) => Some(Role::Reduction(reduction)),
                (scan, None) => scan.map(Role::Scan),
            }
        };
        let roles = reductions.into_iter().enumerate().map(role).collect::<Option<_>>()?;
        Some(Self { roles, selections })
    }

    pub fn reductions(&self) -> impl Iterator<Item = &Reduction> {
        self.roles
            .iter()
            .filter_map(|it| if let Role::Reduction(it) = it { Some(it) } else { None })
    }

    pub fn scans(&self) -> impl Iterator<Item = &Scan> {
        self.roles.iter().filter_map(|it| if let Role::Scan(it) = it { Some(it) } else { None })
    }

    /// The first state, where the scalar loop carries `inits`.
    pub fn starts(&self, b: &mut Builder, inits: &[Value], width: i64) -> Values {
        let mut state = Values::from(inits);
        for (value, role) in state.iter_mut().zip(&self.roles) {
            *value = match role {
                Role::Reduction(reduction) => {
                    let start = reduction.combiner.start(b, *value);
                    b.splat(start, width)
                }
                Role::Scan(scan) if scan.counted.is_none() => b.splat(*value, width),
                _ => *value,
            };
        }
        for selection in &self.selections {
            let positions = selection.start(b, &mut state, width);
            state.push(positions);
        }
        state
    }

    /// The same state in fewer lanes.
    pub fn fold(&self, b: &mut Builder, state: &[Value], width: i64) -> Values {
        let mut state = Values::from(state);
        for (value, role) in state.iter_mut().zip(&self.roles) {
            *value = match role {
                Role::Reduction(reduction) => reduction.combiner.fold(b, *value, 1, width),
                Role::Scan(scan) if scan.counted.is_none() => b.shuffle(*value, *value, 0..width),
                _ => *value,
            };
        }
        let (values, positions) = state.split_at_mut(self.roles.len());
        for (selection, positions) in self.selections.iter().zip(positions) {
            selection.fold(b, values, positions, width);
        }
        state
    }

    /// The scalars that `state` stands for, in a loop that began with `inits`.
    pub fn results(
        &self,
        b: &mut Builder,
        counted: Loop,
        inits: &[Value],
        state: &[Value],
    ) -> Values {
        let mut results = self.fold(b, state, 1);
        for value in &mut results {
            if b.ty(*value).is_vector() {
                *value = b.lane(*value, 0);
            }
        }
        for ((value, role), &init) in results.iter_mut().zip(&self.roles).zip(inits) {
            if let Role::Reduction(reduction) = role {
                *value = reduction.combiner.finish(b, init, *value);
            }
        }
        let positions: Values = results.drain(inits.len()..).collect();
        for (selection, position) in self.selections.iter().zip(positions) {
            selection.recover_payloads(b, counted, position, &mut results);
        }
        results
    }
}
