//! Time skewing: several steps of an iterated stencil pass over the grid together.
//!
//! Each sweep stays `skew` rows behind the one before it, which is as far as any two accesses to one
//! array lie apart. So whatever a row depends on has run before it, and is still in the cache.
//!
//! For threads, the grid is cut into bands. In the first phase each band runs a trapezoid, which loses
//! `skew` rows at both ends with every sweep, and so needs nothing from its neighbours. The second
//! phase fills in the triangles between the trapezoids.

use super::sweep::{Sweep, row_bytes};
use crate::analysis::dependence::memory::{has_distinct_elements, may_overlap};
use crate::analysis::dependence::{Loop, carries_dependence};
use crate::analysis::effects::is_speculatable;
use crate::passes::schedule::nest::{known_bytes, open_loop};
use crate::prelude::*;

/// The most sweeps in one step.
const MOST_SWEEPS: usize = 8;
/// A band has at least this many times the rows by which its last sweep lags behind its first.
const HEIGHT_PER_LAG: i64 = 8;
/// No array that has elements has this many rows, and sums of a few such numbers cannot overflow.
const MOST_ROWS: i64 = 1 << 60;

pub(crate) fn run(module: &mut Module, context: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let stencil = IteratedStencil::of(b, op)?;
        let bytes = known_bytes(b, stencil.grids.iter().map(|it| it.0));
        if !context.chooser.takes(bytes.is_none_or(|it| it > context.machine.l2_share())) {
            return None;
        }
        context.remark(b.span, "tiled over its steps: several pass over the rows together");
        stencil.build(b, context);
        Some(Values::new())
    });
}

struct IteratedStencil {
    steps: Loop,
    /// The arithmetic in a step, outside its sweeps.
    arithmetic: Vec<Op>,
    sweeps: Vec<Sweep>,
    /// Each array that is written, with the dimension of its rows.
    grids: Vec<(Value, usize)>,
    skew: i64,
    /// How far from its sweep's present row an access to a grid may be.
    reach: i64,
}

/// The rows that one task runs: in its sweep numbered `n`, `first + n · slope .. end - n · slope`.
struct Tile {
    first: Value,
    end: Value,
    slope: Value,
    /// How many rows the foremost sweep advances until the last one is done.
    fronts: Value,
}

impl IteratedStencil {
    fn of(module: &Module, op: Op) -> Option<Self> {
        let steps = open_loop(module, op).filter(|it| it.constant_step(module) == Some(1))?;
        let (_, body) = module[steps.body].ops.split_last()?;
        let (mut arithmetic, nests): (Vec<Op>, Vec<Op>) =
            body.iter().partition(|&&it| is_speculatable(module, &module[it]));
        if !module[op].results.is_empty() || nests.len() > MOST_SWEEPS {
            return None;
        }
        let sweep = |&nest: &Op| {
            let sweep = Sweep::of(module, nest).filter(|it| it.guard.is_none())?;
            let memrefs = sweep.accesses.list.iter().map(|it| it.memref);
            let mut fixed = memrefs.chain([sweep.rows.lower, sweep.rows.upper]);
            let is_same_in_each_step = fixed.all(|it| steps.is_invariant(module, it));
            is_same_in_each_step.then_some(sweep)
        };
        let sweeps: Vec<_> = nests.iter().map(sweep).collect::<Option<_>>()?;
        arithmetic.extend(sweeps.iter().flat_map(|it| &it.wrapping.prelude));
        let accesses = || {
            sweeps.iter().flat_map(|sweep| sweep.accesses.list.iter().map(move |it| (sweep, it)))
        };

        let (mut grids, mut skew, mut reach) = (Vec::new(), 0, 0);
        for (sweep, write) in accesses().filter(|it| it.1.writes) {
            let grid = (write.memref, sweep.row_of(write)?.0);
            if grids.contains(&grid) {
                continue;
            }
            let mut distances = Vec::new();
            for (sweep, access) in accesses().filter(|it| may_overlap(module, grid.0, it.1.memref))
            {
                let (dim, distance) = sweep.row_of(access)?;
                distances.push(((access.memref, dim) == grid).then_some(distance)?);
            }
            let (least, most) = (*distances.iter().min()?, *distances.iter().max()?);
            (skew, reach) = (skew.max(most - least), reach.max(most).max(-least));
            grids.push(grid);
        }
        let is_stencil = skew > 0 && grids.iter().all(|it| has_distinct_elements(module, it.0));
        is_stencil.then_some(Self { steps, arithmetic, sweeps, grids, skew, reach })
    }

    fn build(&self, b: &mut Builder, context: &Context) {
        let [top, bottom] = self.rows(b);
        let rows = b.sub(bottom, top);
        let wanted_bands = match self.sweeps.iter().any(|it| carries_dependence(b, &it.accesses)) {
            true => b.index(1),
            false => match context.chooser.pick(None, &[Some(2), Some(5)]) {
                Some(bands) => b.index(bands),
                None => b.value(NewOp::new(Irjit::ThreadCount).result(Type::Index)),
            },
        };
        let depth = match context.chooser.pick(None, &[Some(1), Some(2), Some(3)]) {
            Some(depth) => b.index(depth),
            None => self.depth(b, context.machine.l2_share(), rows, wanted_bands),
        };
        let lag = b.mul_imm(depth, self.lag_per_step());
        let (twice_lag, skew, zero) = (b.add(lag, lag), b.index(self.skew), b.index(0));
        // The outermost bands begin so far outside the grid that their trapezoids lose none of its rows.
        let (origin, span) = (b.sub(top, lag), b.add(rows, twice_lag));
        let height = b.div_up(span, wanted_bands);
        let height = b.max(height, twice_lag);
        let bands = b.div_up(span, height);

        b.for_op([self.steps.lower, self.steps.upper, depth], &[], |b, first_step, _| {
            let left = b.sub(self.steps.upper, first_step);
            let steps = b.binary(Arith::MinUI, left, depth);
            let phases = [zero, b.index(2), b.index(1)];
            b.for_op(phases, &[], |b, phase, _| {
                let is_trapezoid = b.cmp(IntPredicate::Eq, phase, zero);
                let (width, widening) = (b.select(is_trapezoid, height, zero), b.index(-self.skew));
                let slope = b.select(is_trapezoid, skew, widening);
                let fronts = b.select(is_trapezoid, height, twice_lag);
                // There is no triangle above the first band.
                let range = [phase, bands, b.index(1)];
                let tasks = b.for_op(range, &[], |b, band, _| {
                    let first = b.advance(origin, band, height);
                    let tile = Tile { first, end: b.add(first, width), slope, fronts };
                    self.run_tile(b, &tile, first_step, steps);
                    Values::new()
                });
                b[tasks].facts.add(Fact::Independent);
                Values::new()
            });
            Values::new()
        });
    }

    fn lag_per_step(&self) -> i64 {
        self.skew * self.sweeps.len() as i64
    }

    /// A range that has each row in which a sweep writes anything.
    fn rows(&self, b: &mut Builder) -> [Value; 2] {
        let (mut top, mut bottom) = (b.index(MOST_ROWS), b.index(0));
        let mut tallest = bottom;
        for sweep in &self.sweeps {
            (top, bottom) = (b.min(top, sweep.rows.lower), b.max(bottom, sweep.rows.upper));
        }
        for &(grid, dim) in &self.grids {
            let (sizes, none) = (b.sizes(grid), b.index(0));
            let is_empty = b.is_empty(&sizes);
            let size = b.select(is_empty, none, sizes[dim]);
            tallest = b.max(tallest, size);
        }
        let tallest = b.min_imm(tallest, MOST_ROWS);
        let beyond = b.add_imm(tallest, self.reach);
        let (top, bottom) = (b.max_imm(top, -self.reach), b.min(bottom, beyond));
        [top, b.max(top, bottom)]
    }

    /// How many steps pass together: the rows between the first and the last fit in `cache` bytes.
    fn depth(&self, b: &mut Builder, cache: i64, rows: Value, bands: Value) -> Value {
        let mut bytes = b.index(0);
        for &(grid, dim) in &self.grids {
            let row = row_bytes(b, grid, dim);
            bytes = b.add(bytes, row);
        }
        let cached = b.times_within(cache, bytes);
        let parts = b.mul_imm(bands, HEIGHT_PER_LAG);
        let longest = b.divide(Arith::DivUI, rows, parts);
        let (lag, lag_per_step) = (b.min(cached, longest), b.index(self.lag_per_step()));
        let depth = b.divide(Arith::DivUI, lag, lag_per_step);
        b.max_imm(depth, 1)
    }

    fn run_tile(&self, b: &mut Builder, tile: &Tile, first_step: Value, steps: Value) {
        let fronts = b.up_to(tile.fronts, 1);
        b.for_op(fronts, &[], |b, advance, _| {
            let (front, range) = (b.add(tile.first, advance), b.up_to(steps, 1));
            b.for_op(range, &[], |b, step, _| {
                let mut map = ValueMap::default();
                map.insert(self.steps.induction_var, b.add(first_step, step));
                for &op in &self.arithmetic {
                    b.copy(op, &mut map);
                }
                let before = b.mul_imm(step, self.sweeps.len() as i64);
                for (at, sweep) in (0..).zip(&self.sweeps) {
                    let number = b.add_imm(before, at);
                    let (lag, inset) = (b.mul_imm(number, self.skew), b.mul(number, tile.slope));
                    let row = b.sub(front, lag);
                    let (first, end) = (b.add(tile.first, inset), b.sub(tile.end, inset));
                    let has_begun = b.cmp(IntPredicate::Sge, row, first);
                    let is_running = b.cmp(IntPredicate::Slt, row, end);
                    let is_ours = b.and(has_begun, is_running);
                    b.if_then(is_ours, |b| sweep.run_row(b, row, &map));
                }
                Values::new()
            });
            Values::new()
        });
    }
}
