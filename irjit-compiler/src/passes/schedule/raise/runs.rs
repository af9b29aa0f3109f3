//! Index-set splitting for a convolution whose window is cut off at the borders, by tests or by its bounds.
//!
//! The rows are cut into *runs* that have the same taps, and so are the columns. Each pair of runs is then
//! a rectangular nest without tests, so a 3x3 window gives nine, from one copy of the code:
//!
//! ```text
//! for each run Y of rows, with its taps V:
//!     for each run X of columns, with its taps U:
//!         the nest as written     for y in Y, x in X, v in V and u in U
//! ```
//!
//! The runs are found by evaluating the tests and bounds as they are, so their form does not matter.
//! Each element takes the same terms in the same order.

use super::generic::copy_value;
use super::statement::leaves;
use super::{is_counted, is_short};
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::distinct::has_distinct_elements;
use crate::analysis::linear::Linear;
use crate::analysis::roots::may_alias;
use crate::prelude::*;

/// The fewest iterations of the other loops that repay evaluating the tests of an axis one by one.
const LEAST_WORK: i64 = 1024;
/// The most taps that are tested for one place. The nest itself may never reach their loop.
const MOST_TAPS: i64 = 1024;

pub(super) struct Runs {
    nest: Loop,
    axes: Vec<Axis>,
    /// The conditionals that the taps' ranges replace, each with the side that does the work.
    branches: Vec<(Op, Block)>,
    /// The loops around the load of the image.
    loops: Vec<Loop>,
}

/// A dimension along which the window slides.
struct Axis {
    places: Loop,
    taps: Loop,
    /// A tap is taken where each of these has its value.
    tests: Vec<(Value, bool)>,
}

impl Runs {
    pub fn of(module: &Module, nest: Loop, accesses: &Accesses) -> Option<Self> {
        let mut images = accesses.list.iter().filter(|it| !it.writes);
        images.find_map(|image| Self::around(module, nest, accesses, image))
    }

    fn around(module: &Module, nest: Loop, accesses: &Accesses, image: &Access) -> Option<Self> {
        let (mut axes, mut branches) = (Vec::<Axis>::new(), Vec::new());
        for &taps in image.loops.iter().filter(|&&it| !nest.has_invariant_bounds(module, it)) {
            let [places] = loops_behind(module, nest, &[taps.lower, taps.upper])?[..] else {
                return None;
            };
            axes.push(Axis { places, taps, tests: Vec::new() });
        }
        for inside in module.ancestors(image.op).take_while(|&it| it != nest.op) {
            let (op, side) = (module.parent_op(inside)?, module[inside].parent?);
            let Some(branch) = scf::If::cast(module, op) else { continue };
            branches.push((op, side));
            for test in conjuncts(module, branch.condition, side == branch.then_block) {
                let [places, taps] = loops_behind(module, nest, &[test.0])?[..] else {
                    return None;
                };
                is_all_that_runs(module, taps, side).then_some(())?;
                match axes.iter_mut().find(|it| (it.places, it.taps) == (places, taps)) {
                    Some(axis) => axis.tests.push(test),
                    None => axes.push(Axis { places, taps, tests: vec![test] }),
                }
            }
        }
        axes.sort_by_key(|it| module.ancestors(it.places.op).count());
        let own = Vec::from_iter(axes.iter().flat_map(|it| [it.places, it.taps]));
        let indices = memref::Access::of(module, image.op).indices;
        let moving = loops_behind(module, nest, &indices)?;
        let is_reused = |it: &Loop| !moving.contains(it) && !is_short(module, *it);
        let is_in_taps =
            |it: Loop| module.ancestors(it.op).any(|op| axes.iter().any(|it| it.taps.op == op));
        let fits = !axes.is_empty()
            && !axes.iter().any(|it| is_in_taps(it.places))
            && (0..own.len()).all(|at| !own[..at].contains(&own[at]))
            && own.iter().all(|&it| is_counted(module, it) && moving.contains(&it))
            && image.loops.iter().any(is_reused)
            && axes.iter().all(|it| {
                nest.has_invariant_bounds(module, it.places)
                    && can_go_outside(module, nest, accesses, it.places)
            });
        fits.then(|| Self { nest, axes, branches, loops: image.loops.clone() })
    }

    /// Whether it cuts the last dimension of what the nest writes, which has others to fill vectors with.
    pub fn cuts_rows(&self, accesses: &Accesses) -> bool {
        let mut columns =
            accesses.list.iter().filter(|it| it.writes).filter_map(|it| it.subscripts().last());
        let is_cut = |column: &Linear| {
            self.axes.iter().any(|it| column.coefficient(it.places.induction_var) != 0)
        };
        self.axes.len() > 1 && columns.any(is_cut)
    }

    /// Appends a test that there is enough work, that each place has a range of taps with no gap, and
    /// that the runs are few.
    pub fn build_test(&self, b: &mut Builder, context: &Context) -> Value {
        let (least, always) = context.chooser.pick((LEAST_WORK, false), &[(1, true)]);
        let mut holds = b.bool(true);
        for axis in &self.axes {
            let work = self.work_beside(b, axis);
            let is_enough = b.cmp_imm(IntPredicate::Uge, work, least);
            let has_places = b.cmp(IntPredicate::Slt, axis.places.lower, axis.places.upper);
            holds = b.all(&[holds, is_enough, has_places]);
        }
        for axis in &self.axes {
            let scan = |b: &mut Builder| smallvec![self.suits(b, axis, always)];
            holds = b.if_else(holds, scan, |b| smallvec![b.bool(false)])[0];
        }
        holds
    }

    /// About how many iterations there are for each place and tap of `axis`.
    fn work_beside(&self, b: &mut Builder, axis: &Axis) -> Value {
        let is_other =
            |it: &&Loop| **it != axis.places && self.axes.iter().all(|axis| axis.taps != **it);
        let lengths = self.loops.iter().filter(is_other).map(|it| it.length_from(b, it.lower));
        let lengths = Values::from_iter(lengths);
        b.capped_product(&lengths, LEAST_WORK)
    }

    fn suits(&self, b: &mut Builder, axis: &Axis, however_many: bool) -> Value {
        let Loop { lower, upper, step, .. } = axis.places;
        let (zero, yes) = (b.index(0), b.bool(true));
        let starts = [zero, zero, zero, yes];
        let found = b.scheduled_loop([lower, upper, step], &starts, |b, place, before| {
            let ([first, end], is_whole) = self.taps_at(b, axis, place);
            let differs = differ(b, [first, end], [before[0], before[1]]);
            let more = b.add_imm(before[2], 1);
            smallvec![first, end, b.select(differs, more, before[2]), b.and(before[3], is_whole)]
        });
        let places = axis.places.length_from(b, lower);
        let most = b.binary_imm(Arith::ShRUI, places, 1);
        let are_few = if however_many { yes } else { b.cmp(IntPredicate::Ule, found[2], most) };
        b.and(are_few, found[3])
    }

    /// The range from the first tap that `place` takes to the last, and whether it takes them all.
    fn taps_at(&self, b: &mut Builder, axis: &Axis, place: Value) -> ([Value; 2], Value) {
        let mut map = ValueMap::from_iter([(axis.places.induction_var, place)]);
        let [lower, upper] =
            [axis.taps.lower, axis.taps.upper].map(|it| copy_value(b, it, self.nest.op, &mut map));
        if axis.tests.is_empty() {
            return ([lower, upper], b.bool(true));
        }
        let count = Loop { upper, ..axis.taps }.length_from(b, lower);
        let are_few = b.cmp_imm(IntPredicate::Ule, count, MOST_TAPS);
        let upper = b.select(are_few, upper, lower);
        let starts = [upper, lower, b.index(0)];
        let found = b.scheduled_loop([lower, upper, axis.taps.step], &starts, |b, tap, so_far| {
            map.insert(axis.taps.induction_var, tap);
            let mut is_taken = b.bool(true);
            for &(test, wanted) in &axis.tests {
                let value = copy_value(b, test, self.nest.op, &mut map);
                let holds = if wanted { value } else { b.not(value) };
                is_taken = b.and(is_taken, holds);
            }
            let next = [b.min(so_far[0], tap), b.add_imm(tap, 1), b.add_imm(so_far[2], 1)];
            next.iter().zip(so_far).map(|(&new, &old)| b.select(is_taken, new, old)).collect()
        });
        let (first, end) = (found[0], b.max(found[0], found[1]));
        let length = b.sub(end, first);
        let has_no_gap = b.cmp(IntPredicate::Eq, length, found[2]);
        ([first, end], b.and(are_few, has_no_gap))
    }

    /// Appends the loops over the runs. `body` gets the nest for one run of each axis, in no block.
    pub fn build(&self, b: &mut Builder, body: &mut dyn FnMut(&mut Builder, Op)) {
        self.build_from(b, &[], body);
    }

    /// `ranges` has those of the places and of the taps, for the axes that have their loops.
    fn build_from(
        &self,
        b: &mut Builder,
        ranges: &[(Loop, [Value; 2])],
        body: &mut dyn FnMut(&mut Builder, Op),
    ) {
        let Some(axis) = self.axes.get(ranges.len() / 2) else {
            let copy = self.copy_within(b, ranges);
            return body(b, copy);
        };
        let Loop { lower, upper, step, .. } = axis.places;
        // Each iteration ends the run so far if the next place has other taps.
        let ([first, end], _) = self.taps_at(b, axis, lower);
        b.for_loop([lower, upper, step], &[lower, first, end], |b, place, run| {
            let (next, taps) = (b.add_imm(place, 1), [run[1], run[2]]);
            let is_last = b.cmp(IntPredicate::Eq, next, upper);
            let compared = b.select(is_last, place, next);
            let (next_taps, _) = self.taps_at(b, axis, compared);
            let differs = differ(b, taps, next_taps);
            let ends = b.or(is_last, differs);
            let own = [(axis.places, [run[0], next]), (axis.taps, taps)];
            b.if_then(ends, |b| self.build_from(b, &[ranges, &own].concat(), body));
            smallvec![b.select(ends, next, run[0]), next_taps[0], next_taps[1]]
        });
    }

    fn copy_within(&self, b: &mut Builder, ranges: &[(Loop, [Value; 2])]) -> Op {
        let copy = b.copy_op(self.nest.op, &mut ValueMap::default());
        let copies: FxHashMap<Op, Op> = b.walk(self.nest.op).zip(b.walk(copy)).collect();
        for &(counted, range) in ranges {
            Loop { op: copies[&counted.op], ..counted }.set_bounds(b, range);
        }
        let is_then =
            |&(op, side): &(Op, Block)| (copies[&op], scf::If::of(b, op).then_block == side);
        let sides: FxHashMap<Op, bool> = self.branches.iter().map(is_then).collect();
        rewrite_inner_first(b, copy, |b, op| {
            let (&is_then, branch) = sides.get(&op).zip(scf::If::cast(b, op))?;
            let side = if is_then { branch.then_block } else { branch.else_block? };
            Some(b.move_body(side, &[]))
        });
        copy
    }
}

fn differ(b: &mut Builder, one: [Value; 2], other: [Value; 2]) -> Value {
    let [first, second] = [0, 1].map(|at| b.cmp(IntPredicate::Ne, one[at], other[at]));
    b.or(first, second)
}

/// The loops of `nest` whose induction variables `values` are formulas of, from the outside in.
fn loops_behind(module: &Module, nest: Loop, values: &[Value]) -> Option<Vec<Loop>> {
    let variables = values.iter().flat_map(|&it| leaves(module, nest, it));
    let mut loops: Vec<_> =
        variables.map(|it| Loop::counting(module, it)).collect::<Option<_>>()?;
    loops.sort_by_key(|it| module.ancestors(it.op).count());
    loops.dedup();
    Some(loops)
}

/// The conditions that all have their values just where `condition` has the one `wanted`.
fn conjuncts(module: &Module, condition: Value, wanted: bool) -> Vec<(Value, bool)> {
    let joins = if wanted { Arith::AndI } else { Arith::OrI };
    let (mut pending, mut seen, mut all) = (vec![condition], FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        match module.defined_by(value, joins) {
            _ if !seen.insert(value) => {}
            Some(op) => pending.extend(op.operands.iter().copied()),
            None => all.push((value, wanted)),
        }
    }
    all
}

/// Whether an iteration of `taps` that does not reach `side` writes nothing, and carries its values on
/// unchanged.
fn is_all_that_runs(module: &Module, taps: Loop, side: Block) -> bool {
    let Some(branch) = module.owner(side) else { return false };
    let is_inside = |op: Op| module.ancestors(op).any(|it| module[it].parent == Some(side));
    let carried = |op: Op| {
        let around = module.ancestors(op).skip(1).find_map(|it| scf::For::cast(module, it));
        around.map(|it| it.carried).unwrap_or_default()
    };
    let passes_on = |op: Op| {
        let is_on_path = |block: Block| {
            block == side || module.ancestors(branch).any(|it| module[it].parent == Some(block))
        };
        let keeps = match scf::For::cast(module, op) {
            Some(inner) => inner.inits == carried(op),
            None => (module.blocks(op).filter(|&it| !is_on_path(it)))
                .all(|other| *module.yielded(other) == carried(op)[..]),
        };
        keeps && module[op].parent.is_some_and(|it| *module.yielded(it) == module[op].results[..])
    };
    module.walk(taps.op).filter(|&op| module[op].is(MemRef::Store)).all(is_inside)
        && module.ancestors(branch).take_while(|&it| it != taps.op).all(passes_on)
}

/// Whether parts of the range of `places` may each have a whole run of the nest. It and the loops around
/// it carry nothing, and each of its iterations has elements of its own in whatever the nest writes.
fn can_go_outside(module: &Module, nest: Loop, accesses: &Accesses, places: Loop) -> bool {
    let is_pinned = |(a, b): (&Access, &Access)| {
        let pins = |(own, other): (&Linear, &Linear)| {
            own == other
                && own.coefficient(places.induction_var) == 1
                && own
                    .terms
                    .iter()
                    .all(|it| it.0 == places.induction_var || nest.is_invariant(module, it.0))
        };
        a.memref == b.memref
            && nest.is_invariant(module, a.memref)
            && has_distinct_elements(module, a.memref)
            && a.subscripts().iter().zip(b.subscripts()).any(pins)
    };
    let mut around = module.ancestors(places.op).take_while(|&it| it != nest.op);
    around.all(|it| module[it].results.is_empty())
        && accesses
            .conflicts()
            .filter(|(a, b)| may_alias(module, a.memref, b.memref))
            .all(is_pinned)
}
