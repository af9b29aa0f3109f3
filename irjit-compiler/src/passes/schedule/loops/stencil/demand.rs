//! Which rows of an array a sweep reads in one of its own.
//!
//! The answer comes from running the arithmetic of the subscript by itself, so it is exact whatever
//! that does at the borders.

use super::sweep::Sweep;
use crate::analysis::dependence::{Access, Loop};
use crate::analysis::effects::is_speculatable;
use crate::prelude::*;

/// The most ops that work out one subscript.
const MOST_OPS: usize = 32;

/// The subscript by which a load picks its row.
pub(super) struct Demand {
    pub subscript: Value,
    /// The sweep's induction variable.
    row: Value,
    /// The loops over the window that it depends on.
    windows: Vec<Loop>,
    /// The ops that work it out, each after those that it needs.
    ops: Vec<Op>,
}

impl Demand {
    /// Gives `None` unless the subscript moves forward with the sweep, and stays the same along a row.
    pub fn of(module: &Module, sweep: &Sweep, load: &Access, dim: usize) -> Option<Self> {
        let subscript = memref::Access::of(module, load.op).indices[dim];
        let row = sweep.rows.induction_var;
        let mut demand = Self { subscript, row, windows: Vec::new(), ops: Vec::new() };
        demand.follow(module, sweep, load, subscript, 0)?;
        demand.advances(module).then_some(demand)
    }

    fn follow(
        &mut self,
        module: &Module,
        sweep: &Sweep,
        load: &Access,
        value: Value,
        depth: usize,
    ) -> Option<()> {
        let is_fixed = |value| sweep.rows.is_invariant(module, value);
        if value == self.row || is_fixed(value) {
            return Some(());
        }
        if let Some(&window) = load.loops.iter().find(|it| it.induction_var == value) {
            window.constant_step(module)?;
            self.windows.extend((!self.windows.contains(&window)).then_some(window));
            let is_window = !sweep.writes().any(|it| it.uses(value));
            return (is_window && is_fixed(window.lower) && is_fixed(window.upper)).then_some(());
        }
        let op = module.defining_op(value).filter(|&it| is_speculatable(module, &module[it]))?;
        if !self.ops.contains(&op) {
            (self.ops.len() + depth < MOST_OPS).then_some(())?;
            for &operand in &module[op].operands {
                self.follow(module, sweep, load, operand, depth + 1)?;
            }
            self.ops.push(op);
        }
        Some(())
    }

    /// Whether the subscript grows with the row, away from the borders. Otherwise rows that have left
    /// their buffer would be computed again and again.
    fn advances(&self, module: &Module) -> bool {
        use Arith::*;
        let mut growing = FxHashSet::from_iter([self.row]);
        for op in self.ops.iter().map(|&it| &module[it]) {
            let grows = |value: &Value| growing.contains(value);
            let binary = arith::Binary::cast(module, op);
            let is_positive = |value| module.constant_int(value).is_none_or(|it| it > 0);
            let result_grows = match op.kind {
                OpKind::Arith(
                    SubI | DivSI | DivUI | FloorDivSI | CeilDivSI | ShLI | ShRSI | ShRUI,
                ) => binary.is_some_and(|it| grows(&it.lhs)),
                OpKind::Arith(MulI) => {
                    op.operands.iter().any(grows) && op.operands.iter().all(|&it| is_positive(it))
                }
                OpKind::Arith(AddI | MinSI | MinUI | MaxSI | MaxUI | Select)
                | OpKind::Arith(IndexCast | IndexCastUI | ExtSI | ExtUI | TruncI)
                | OpKind::Math(Math::AbsI) => op.operands.iter().any(grows),
                _ => false,
            };
            growing.extend(op.results.iter().filter(|_| result_grows));
        }
        growing.contains(&self.subscript)
    }

    /// Widens the least and the greatest row so far, `seen`, by those that are read in `row`.
    pub fn widen(&self, b: &mut Builder, row: Value, seen: &[Value]) -> Values {
        self.widen_within(b, &self.windows, &mut ValueMap::from_iter([(self.row, row)]), seen)
    }

    fn widen_within(
        &self,
        b: &mut Builder,
        windows: &[Loop],
        map: &mut ValueMap,
        seen: &[Value],
    ) -> Values {
        let Some((window, inner)) = windows.split_first() else {
            for &op in &self.ops {
                b.copy(op, map);
            }
            let read = map[&self.subscript];
            return smallvec![b.min(seen[0], read), b.max(seen[1], read)];
        };
        b.scheduled_loop([window.lower, window.upper, window.step], seen, |b, index, seen| {
            map.insert(window.induction_var, index);
            self.widen_within(b, inner, map, seen)
        })
    }
}
