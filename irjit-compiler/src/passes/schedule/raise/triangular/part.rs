//! Copies a nest for some of its updates, each within ranges of its induction variables.

use super::domain::{Bound, Holds, Range, Ranges};
use super::nest::{Nest, Update};
use crate::analysis::dependence::Loop;
use crate::analysis::effects::is_speculatable;
use crate::analysis::linear::Linear;
use crate::prelude::*;

/// An induction variable, and the range that it must be in.
pub(super) type Clip = (Value, Range);

/// The runs of an update that a copy has.
pub(super) struct Runs<'n> {
    pub update: &'n Update<'n>,
    pub clips: Vec<Clip>,
    /// An induction variable that has just one value, and that value.
    pub pin: Option<(Value, Value)>,
}

impl Runs<'_> {
    /// What follows from the clips. An outer loop need not run where an inner one would be empty.
    fn ranges(&self, b: &mut Builder, nest: &Nest) -> Ranges {
        let mut ranges = Ranges::default();
        for &(variable, clip) in &self.clips {
            let range = ranges.entry(variable).or_default();
            *range = range.intersection(b, clip);
        }
        for (counted, bounds) in
            self.update.loops.iter().rev().filter_map(|it| nest.bounds_of(it.op))
        {
            for bound in bounds {
                let outer = bound.partner(counted.induction_var);
                outer.into_iter().for_each(|it| bound.narrow(b, it, &mut ranges));
            }
        }
        ranges
    }

    fn pin_of(&self, variable: Value) -> Option<Value> {
        self.pin.filter(|it| it.0 == variable).map(|it| it.1)
    }

    /// Whether `variable` is known to be above `value` in all of them.
    fn lie_above(&self, module: &Module, variable: Value, value: Value) -> bool {
        let firsts = self.clips.iter().filter(|it| it.0 == variable).filter_map(|it| it.1.first);
        let mut gaps = firsts.map(|it| Linear::of(module, it).plus(-1, &Linear::of(module, value)));
        gaps.any(|it| it.as_constant().is_some_and(|it| it > 0))
    }
}

/// Turns the bounds of each pinned loop into clips, so that the loops around it test nothing.
fn clip_pinned_loops(b: &mut Builder, nest: &Nest, all: &mut [Runs]) {
    let mut known: FxHashMap<(Value, Value), Vec<Clip>> = FxHashMap::default();
    for runs in all {
        let Some(pin @ (variable, only)) = runs.pin else { continue };
        let clips = known.entry(pin).or_insert_with(|| {
            let ranges = Ranges::from_iter([(variable, Range::new(only, only))]);
            let clip = |(_, bound): (_, &Bound)| {
                let clipped = bound.partner(variable).unwrap_or(variable);
                (clipped, bound.range(b, clipped, Holds::ForSome, &ranges))
            };
            nest.all_bounds().filter(|it| it.0 == variable).map(clip).collect()
        });
        runs.clips.extend(&*clips);
    }
}

/// Appends a copy of an op that stands directly in a loop, and maps its results.
pub(super) type Copier<'c> = dyn Fn(&mut Builder, Op, &mut ValueMap) + 'c;

pub(super) struct Part<'p> {
    nest: &'p Nest<'p>,
    copier: &'p Copier<'p>,
    /// For the op of each update, the ranges that it runs in.
    ranges: FxHashMap<Op, Ranges>,
    /// It has the induction variables of the loops that are open.
    map: ValueMap,
}

impl<'p> Part<'p> {
    pub fn build(b: &mut Builder, nest: &'p Nest<'p>, all: &mut [Runs], copier: &'p Copier<'p>) {
        clip_pinned_loops(b, nest, all);
        if !all.is_empty() {
            let ranges = all.iter().map(|it| (it.update.op, it.ranges(b, nest))).collect();
            let mut part = Self { nest, copier, ranges, map: ValueMap::default() };
            part.copy_loop(b, nest.root, &Vec::from_iter(&*all), &[]);
        }
    }

    fn mapped(&self, value: Value) -> Value {
        *self.map.get(&value).unwrap_or(&value)
    }

    /// `all` are the runs inside the loop, and the clips that are `known` hold around it.
    fn copy_loop(&mut self, b: &mut Builder, counted: Loop, all: &[&Runs], known: &[Clip]) {
        let (variable, span) = (counted.induction_var, b[counted.op].span);
        let (pinned, free): (Vec<_>, Vec<_>) =
            all.iter().partition(|it| it.pin_of(variable).is_some());
        let only = pinned.first().and_then(|it: &&Runs| it.pin_of(variable));
        // A diagonal element that comes first leaves a plain loop over those below it.
        if only.is_some_and(|only| {
            !free.is_empty() && free.iter().all(|it| it.lie_above(b, variable, only))
        }) {
            return [pinned, free].iter().for_each(|it| self.copy_loop(b, counted, it, known));
        }
        let own: Vec<_> = common_clips(all).filter(|it| it.0 == variable).collect();
        let known = &[known, &own].concat();
        if let Some(only) = only.filter(|_| free.is_empty()) {
            let conditions: Values = own.iter().map(|it| it.1.contains(b, only)).collect();
            let runs = b.all(&conditions);
            return b.if_then(runs, |b| self.copy_body(b, counted, only, all, known));
        }
        let ranges = all.iter().map(|it| self.ranges[&it.update.op].get(&variable).copied());
        let range =
            ranges.map(Option::unwrap_or_default).reduce(|x, y| x.hull(b, y)).unwrap_or_default();
        let [lower, upper] =
            range.clip(b, [counted.lower, counted.upper].map(|it| self.mapped(it)));
        let range = [lower, upper, b.index(1)];
        let copy = b.for_op(range, &[], |b, index, _| {
            self.copy_body(b, counted, index, all, known);
            Values::new()
        });
        b[copy].span = span;
    }

    fn copy_body(
        &mut self,
        b: &mut Builder,
        counted: Loop,
        index: Value,
        all: &[&Runs],
        known: &[Clip],
    ) {
        self.map.insert(counted.induction_var, index);
        let mut members: Vec<(Op, Vec<&Runs>, Vec<Clip>)> = Vec::new();
        for op in b[counted.body].ops.clone() {
            let needs = |it: &&Runs| {
                it.update.slice.contains(&op) || it.update.loops.iter().any(|it| it.op == op)
            };
            let users: Vec<_> = all.iter().copied().filter(needs).collect();
            if users.is_empty() {
                continue;
            }
            // Subscripts and bounds stay outside conditionals, where analyses can see through them.
            let is_waiting =
                |it: &Value| members.iter().any(|member| b[member.0].results.contains(it));
            let is_index = b[op].results.iter().all(|&it| *b.ty(it) == Type::Index);
            if is_index && is_speculatable(b, &b[op]) && !b[op].operands.iter().any(is_waiting) {
                b.copy(op, &mut self.map);
                continue;
            }
            let is_open = |it: &Clip| self.map.contains_key(&it.0) && !known.contains(it);
            let guard = common_clips(&users).filter(is_open).collect();
            members.push((op, users, guard));
        }
        for group in members.chunk_by(|x, y| x.2 == y.2) {
            let guard = &group[0].2;
            let conditions: Values =
                guard.iter().map(|it| it.1.contains(b, self.map[&it.0])).collect();
            let results: Values = group.iter().flat_map(|it| b[it.0].results.clone()).collect();
            let (runs, known) = (b.all(&conditions), [known, guard].concat());
            let copies = |b: &mut Builder| {
                for (op, users, _) in group {
                    match self.nest.bounds_of(*op) {
                        Some(&(inner, _)) => self.copy_loop(b, inner, users, &known),
                        None => (self.copier)(b, *op, &mut self.map),
                    }
                }
                results.iter().map(|&it| self.mapped(it)).collect()
            };
            // Whatever uses these has the same guard or a stricter one.
            let zeros =
                |b: &mut Builder| b.types(&results).iter().map(|it| b.number(0.0, it)).collect();
            let values = b.if_else(runs, copies, zeros);
            self.map.extend(results.into_iter().zip(values));
        }
        self.map.remove(&counted.induction_var);
    }
}

fn common_clips<'r>(all: &'r [&Runs]) -> impl Iterator<Item = Clip> + 'r {
    let first = all.iter().take(1).flat_map(|it| it.clips.iter().copied());
    first.filter(|clip| all.iter().all(|it| it.clips.contains(clip)))
}
