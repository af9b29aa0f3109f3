//! Which iterations of a loop nest may touch the same memory.
//!
//! Two runs of two accesses meet if their subscripts are equal while their induction variables are within
//! their bounds. Whatever is not linear is an unknown of its own in each run.
//!
//! `index` arithmetic wraps, and the equations are over the integers. So a bound or an equation that
//! may have wrapped is left out.

mod access;
pub(crate) mod memory;
mod system;
mod unwrapped;

pub(crate) use access::{Access, Accesses, MOST_ACCESSES};

use crate::analysis::linear::Linear;
use crate::analysis::loops::counting_loop;
use crate::analysis::roots::{is_fresh, root};
use crate::prelude::*;
use std::cmp::Ordering;
use system::{Row, System};
use unwrapped::Side;

/// Subscripts and bounds with larger numbers than this could wrap, and say nothing.
const LARGEST_NUMBER: u64 = 1 << 28;

/// An `scf.for` that counts in signed `index` values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Loop {
    pub op: Op,
    pub body: Block,
    pub induction_var: Value,
    pub lower: Value,
    pub upper: Value,
    pub step: Value,
}

impl Loop {
    pub fn of(module: &Module, op: Op) -> Option<Self> {
        let view = scf::For::cast(module, op).filter(|it| !it.is_unsigned)?;
        let scf::For { lower, upper, step, body, induction_var, .. } = view;
        (*module.ty(induction_var) == Type::Index).then_some(Self {
            op,
            body,
            induction_var,
            lower,
            upper,
            step,
        })
    }

    /// The loop whose induction variable `value` is.
    pub fn counting(module: &Module, value: Value) -> Option<Self> {
        Self::of(module, module.owner(counting_loop(module, value)?.body)?)
    }

    /// How often the body runs, if that is constant.
    pub fn trips(self, module: &Module) -> Option<i64> {
        let length = Linear::of(module, self.upper).plus(-1, &Linear::of(module, self.lower));
        AffineOp::CeilDiv.apply(length.as_constant()?.max(0), self.constant_step(module)?)
    }

    /// The step, if it is a constant of modest size.
    pub fn constant_step(self, module: &Module) -> Option<i64> {
        module.constant_int(self.step).filter(|step| (1..1 << 16).contains(step))
    }

    /// Whether both bounds of `inner` are defined outside the loop.
    pub fn has_invariant_bounds(self, module: &Module, inner: Self) -> bool {
        self.is_invariant(module, inner.lower) && self.is_invariant(module, inner.upper)
    }

    /// Whether `value` is defined outside the loop.
    pub fn is_invariant(self, module: &Module, value: Value) -> bool {
        !module.is_defined_in(value, self.op)
    }
}

/// Whether one iteration of the analysed loop may touch what another writes.
pub(crate) fn carries_dependence(module: &Module, accesses: &Accesses) -> bool {
    accesses.conflicts().any(|(a, b)| may_meet(module, a, b, &[Ordering::Less]))
}

/// Whether a run of `a` and a run of `b` may touch the same memory, given how the induction variables of `a`
/// compare with those of `b` in the outermost loops that are around both.
pub(crate) fn may_meet(module: &Module, a: &Access, b: &Access, order: &[Ordering]) -> bool {
    may_meet_where(module, a, b, order, &[])
}

/// As [`may_meet`], for runs in which no pair of `sums` adds up to less than zero, with no wrapping.
/// The first of a pair is taken in the run of `a`, and the second in that of `b`.
pub(crate) fn may_meet_where(
    module: &Module,
    a: &Access,
    b: &Access,
    order: &[Ordering],
    sums: &[[Linear; 2]],
) -> bool {
    if !memory::may_overlap(module, a.memref, b.memref) {
        return false;
    }
    let outer = a.loops[0];
    let differ = order.first().is_some_and(|it| it.is_ne());
    if differ && module[outer.op].facts.has(Fact::Independent) {
        return false;
    }
    let is_private = |memref| {
        let root = root(module, memref);
        is_fresh(module, root) && !outer.is_invariant(module, root)
    };
    if differ && is_private(a.memref) && is_private(b.memref) {
        return false;
    }
    let mut problem = Problem { module, outer, unknowns: Vec::new(), system: System::default() };
    for (&counted, &ordering) in a.loops.iter().zip(order) {
        problem.order(counted, ordering);
    }
    if problem.same_place(a, b).is_none() {
        return true;
    }
    problem.drop_wrapping_equations(a);
    for [first, second] in sums {
        problem.below((Run::First, &Linear::default().plus(-1, first)), 0, (Run::Second, second));
    }
    // Most pairs are settled without the bounds, which cost the most.
    if !problem.system.clone().may_hold() {
        return false;
    }
    problem.bound_variables(a, b);
    problem.system.may_hold()
}

/// Whether `b` in a later iteration of the analysed loop could come before an `a` that it depends on,
/// once the iterations run side by side. `b_leads` says that it does where all inner induction variables agree.
pub(crate) fn may_overtake(module: &Module, a: &Access, b: &Access, b_leads: bool) -> bool {
    let mut order = vec![Ordering::Less];
    if !may_meet(module, a, b, &order) {
        return false;
    }
    for _ in a.loops.iter().zip(&b.loops).skip(1).take_while(|(a, b)| a == b) {
        if may_meet(module, a, b, &[&order[..], &[Ordering::Greater]].concat()) {
            return true;
        }
        order.push(Ordering::Equal);
    }
    b_leads && may_meet(module, a, b, &order)
}

/// Which of the two runs a value belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Run {
    First,
    Second,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unknown {
    /// A value from outside the analysed loop.
    Shared(Value),
    Own(Run, Value),
    /// Which element of a vector access is meant.
    Lane(Run),
}

#[derive(Clone)]
struct Problem<'m> {
    module: &'m Module,
    outer: Loop,
    unknowns: Vec<Unknown>,
    system: System,
}

/// The sum that is just `value`.
pub(crate) fn lone(value: Value) -> Linear {
    Linear { constant: 0, terms: smallvec![(value, 1)] }
}

impl Problem<'_> {
    fn add(&mut self, row: &mut Row, unknown: Unknown, coefficient: i128) {
        let known = self.unknowns.iter().position(|&it| it == unknown);
        let at = 1 + known.unwrap_or(self.unknowns.len());
        self.unknowns.extend(known.is_none().then_some(unknown));
        row.resize(row.len().max(at + 1), 0);
        row[at] += coefficient;
    }

    /// `plus - minus + constant`, unless its numbers are too large.
    fn difference(
        &mut self,
        plus: (Run, &Linear),
        minus: (Run, &Linear),
        constant: i64,
    ) -> Option<Row> {
        let mut row = vec![i128::from(constant)];
        for ((run, sum), sign) in [(plus, 1), (minus, -1)] {
            let small =
                |it: i64| (it.unsigned_abs() <= LARGEST_NUMBER).then(|| sign * i128::from(it));
            row[0] += small(sum.constant)?;
            for &(value, coefficient) in &sum.terms {
                let is_shared = self.outer.is_invariant(self.module, value);
                let unknown =
                    if is_shared { Unknown::Shared(value) } else { Unknown::Own(run, value) };
                self.add(&mut row, unknown, small(coefficient)?);
            }
        }
        Some(row)
    }

    fn equal(&mut self, first: &Linear, second: &Linear) {
        let row = self.difference((Run::First, first), (Run::Second, second), 0);
        self.system.zero.extend(row);
    }

    /// `low + gap <= high`
    fn below(&mut self, low: (Run, &Linear), gap: i64, high: (Run, &Linear)) {
        let row = self.difference(high, low, -gap);
        self.system.not_negative.extend(row);
    }

    fn order(&mut self, counted: Loop, ordering: Ordering) {
        let variable = lone(counted.induction_var);
        let has_one_start = self.outer.is_invariant(self.module, counted.lower);
        let gap = counted.constant_step(self.module).filter(|_| has_one_start).unwrap_or(1);
        match ordering {
            Ordering::Equal => self.equal(&variable, &variable),
            Ordering::Less => self.below((Run::First, &variable), gap, (Run::Second, &variable)),
            Ordering::Greater => self.below((Run::Second, &variable), gap, (Run::First, &variable)),
        }
    }

    /// States that the two accesses touch one element, or gives `None` if that cannot be said.
    fn same_place(&mut self, a: &Access, b: &Access) -> Option<()> {
        let (module, first, second) = (self.module, a.indices.as_ref()?, b.indices.as_ref()?);
        if a.memref == b.memref
            && (a.lanes, b.lanes) == (1, 1)
            && self.outer.is_invariant(module, a.memref)
            && memory::has_distinct_elements(module, a.memref)
        {
            for (first, second) in first.iter().zip(second) {
                self.equal(first, second);
                self.equal_rows_and_columns([(a, first), (b, second)]);
            }
            return Some(());
        }
        let (base, first) = memory::flat_address(module, a.memref, first)?;
        let (other, second) = memory::flat_address(module, b.memref, second)?;
        if base != other || !self.outer.is_invariant(module, base) {
            return None;
        }
        let mut equation = self.difference((Run::First, &first), (Run::Second, &second), 0)?;
        for (run, lanes, sign) in [(Run::First, a.lanes, 1), (Run::Second, b.lanes, -1)] {
            self.add(&mut equation, Unknown::Lane(run), sign);
            for (constant, coefficient) in [(0, 1), (lanes - 1, -1)] {
                let mut bound = vec![i128::from(constant)];
                self.add(&mut bound, Unknown::Lane(run), coefficient);
                self.system.not_negative.push(bound);
            }
        }
        self.system.zero.push(equation);
        Some(())
    }

    /// Two subscripts `row * n + column`, with each column below `n`, are equal part by part.
    fn equal_rows_and_columns(&mut self, subscripts: [(&Access, &Linear); 2]) -> Option<()> {
        let [first, second] = subscripts.map(|(access, index)| self.split_subscript(access, index));
        let (first, second) = first.zip(second).filter(|(first, second)| first.0 == second.0)?;
        self.equal(&first.1, &second.1);
        self.equal(&first.2, &second.2);
        Some(())
    }

    /// The `n`, the row and the column of a subscript `row * n + column`.
    fn split_subscript(&self, access: &Access, index: &Linear) -> Option<(Value, Linear, Linear)> {
        let module = self.module;
        let is_invariant = |value| self.outer.is_invariant(module, value);
        let (product, row, length) = index.terms.iter().find_map(|&(product, coefficient)| {
            let arith::Binary { lhs: x, rhs: y } =
                arith::Binary::of(module, module.defined_by(product, Arith::MulI)?);
            let (row, length) = if is_invariant(y) { (x, y) } else { (y, x) };
            (coefficient == 1
                && is_invariant(length)
                && !is_invariant(row)
                && !access.suspects(module, product))
            .then_some((product, row, length))
        })?;
        let column = index.clone().plus(-1, &lone(product));
        let may_be_ordered = |low: &Linear, gap, high: &Linear| {
            let mut problem = Problem { system: System::default(), ..self.clone() };
            problem.bound_variables(access, access);
            problem.below((Run::First, low), gap, (Run::First, high));
            problem.system.may_hold()
        };
        let may_leave_row = may_be_ordered(&column, 1, &Linear::default())
            || may_be_ordered(&unwrapped::exact(module, length), 0, &column);
        (!may_leave_row).then(|| (length, Linear::of(module, row), column))
    }

    /// An equation holds modulo 2⁶⁴. Keeps those that must then hold among the integers too.
    fn drop_wrapping_equations(&mut self, access: &Access) {
        let module = self.module;
        self.system.zero.retain(|row| {
            let terms = self.unknowns.iter().zip(&row[1..]).filter(|(_, factor)| **factor != 0);
            let (mut shared, mut own) = (Vec::new(), Vec::new());
            for (&unknown, &factor) in terms {
                match unknown {
                    Unknown::Shared(value) => shared.push((value, factor)),
                    Unknown::Own(_, value) => own.push((value, factor)),
                    Unknown::Lane(_) => {}
                }
            }
            let has_lanes = self.unknowns.contains(&Unknown::Lane(Run::First));
            let slack = row[0].abs() + if has_lanes { LARGEST_NUMBER.into() } else { 0 };
            match own.iter().any(|term| access.suspects(module, term.0)) {
                true => unwrapped::stays_within_a_turn(module, &[shared, own].concat(), slack),
                false => unwrapped::is_modest(module, &shared),
            }
        });
    }

    fn bound_variables(&mut self, a: &Access, b: &Access) {
        let module = self.module;
        let around = module.ancestors(self.outer.op).skip(1).filter_map(|it| Loop::of(module, it));
        let first = around.chain(a.loops.iter().copied()).map(|it| (Run::First, it));
        for (run, counted) in first.chain(b.loops.iter().map(|&it| (Run::Second, it))) {
            let variable = lone(counted.induction_var);
            for lower in limits(module, counted.lower, Side::Below) {
                self.below((run, &lower), 0, (run, &variable));
            }
            for upper in upper_limits(module, counted.upper) {
                self.below((run, &variable), 1, (run, &upper));
            }
        }
    }
}

/// What an upper bound is at most. One such as `start + min(32, rest)` ends a tile.
fn upper_limits(module: &Module, bound: Value) -> Vec<Linear> {
    let mut all = limits(module, bound, Side::Above);
    let Some(sum) = unwrapped::on_side(module, bound, Side::Above) else { return all };
    for &(value, _) in sum.terms.iter().filter(|term| term.1 == 1) {
        let least =
            module.defined_by(value, Arith::MinSI).or(module.defined_by(value, Arith::MinUI));
        let sides = least.into_iter().flat_map(|op| op.operands.iter().copied());
        let caps = sides.filter_map(|side| module.constant_int(side)).filter(|&cap| cap >= 0);
        let rest = sum.clone().plus(-1, &lone(value));
        let constants = caps.filter_map(|cap| rest.constant.checked_add(cap));
        all.extend(constants.map(|constant| Linear { constant, ..rest.clone() }));
    }
    all
}

/// Sums on one side of a bound: its own, and those of a few values that it is the extreme of.
fn limits(module: &Module, bound: Value, side: Side) -> Vec<Linear> {
    let pick = match side {
        Side::Below => Arith::MaxSI,
        Side::Above => Arith::MinSI,
    };
    let mut values = vec![bound];
    for at in 0..4 {
        let op = values.get(at).and_then(|&value| module.defined_by(value, pick));
        values.extend(op.into_iter().flat_map(|op| op.operands.iter().copied()));
    }
    let mut all = Vec::new();
    for value in values {
        all.push(unwrapped::exact(module, value));
        all.extend(unwrapped::on_side(module, value, side));
        all.dedup();
    }
    all
}

#[cfg(test)]
mod tests;
