//! Brings the loops of a source into the form that the analyses know: they count in `index`, their
//! subscripts are computed in it, and a window counts from zero.
//!
//! Arithmetic wraps, so two spellings mostly agree only while their numbers are small. A guard before
//! the nest shows that they are.

mod induction;
mod subscripts;
pub(super) mod windows;

use crate::passes::check::guards::{Conditions, version_loops};
use crate::passes::simplify::SIMPLIFY;
use crate::prelude::*;

pub(super) const PASSES: &[Pass] = &[
    Pass::optimising("widen-subscripts", subscripts::run)
        .on(|op| op == Arith::IndexCast.into() || op == Arith::IndexCastUI.into()),
    SIMPLIFY,
    Pass::optimising("widen-induction-variables", induction::run).on(|op| op == Scf::For.into()),
    Pass::optimising("shift-windows", windows::run).on(|op| op == Scf::For.into()),
    SIMPLIFY,
];

/// For each of some ops, a value that may serve it where some conditions hold.
#[derive(Default)]
struct Speculations {
    open: FxHashMap<Op, Speculation>,
    granted: FxHashMap<Op, Value>,
}

struct Speculation {
    value: Value,
    conditions: Values,
}

impl Speculations {
    /// Lets `propose` build a speculation before each op. Gives the values of those that a guard now
    /// stands for. The others are dead code.
    fn guarded(
        module: &mut Module,
        mut propose: impl FnMut(&mut Builder, Op) -> Option<Speculation>,
    ) -> FxHashMap<Op, Value> {
        let mut all = Self::default();
        rewrite_inner_first(module, module.root, |b, op| {
            all.open.extend(propose(b, op).map(|it| (op, it)));
            None
        });
        if !all.open.is_empty() {
            version_loops(module, &mut all);
        }
        all.granted
    }
}

impl Conditions for Speculations {
    fn within(&self, module: &Module, scope: Op) -> Vec<(Op, Values)> {
        let inside = module.walk(scope).skip(1);
        inside.filter_map(|op| Some((op, self.open.get(&op)?.conditions.clone()))).collect()
    }

    fn grant(&mut self, _: &mut Module, _: Op, ops: FxHashSet<Op>) {
        let granted = ops.into_iter().filter_map(|op| Some((op, self.open.remove(&op)?.value)));
        self.granted.extend(granted);
    }
}
