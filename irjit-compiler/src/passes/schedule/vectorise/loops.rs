//! Builds a vectorised loop: whole vectors first, and then the remainder.

use super::carried::Role;
use super::exits::{Exits, repeat};
use super::{Stores, VectorLoop, Widener, selection};
use crate::analysis::dependence::{Loop, carries_dependence};
use crate::analysis::loops::is_innermost;
use crate::build::Lanes;
use crate::passes::schedule::nest::Stride;
use crate::prelude::*;
use arith::FloatPredicate;

/// How the iterations that fill no whole vector run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Remainder {
    /// In vectors whose further lanes are masked off.
    Masked,
    /// In a vector that steps back to end where the range does.
    Overlapping,
    /// One at a time.
    Scalar,
}

/// How many iterations run together. Both are powers of two from 2 on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Widths {
    pub main: i64,
    /// In what the main loop leaves. It is at most `main`.
    pub narrow: i64,
    pub remainder: Remainder,
    /// Whether a masked remainder first takes its whole vectors without a mask.
    pub spares_masks: bool,
    /// In how many parts of the range the main loop works at once, if it [can](VectorLoop::can_spread).
    /// Memory gives several streams faster than one. It is a power of two below `main`.
    pub streams: i64,
    pub stores: Stores,
}

impl VectorLoop<'_> {
    /// Appends the loops, and gives the results.
    pub fn build(mut self, b: &mut Builder, widths: Widths) -> Values {
        self.align_part(b, widths.main, widths.stores);
        let whole = self.counted;
        let Some([lower, upper]) = self.vector_range(b, widths.main) else {
            return self.in_range(b, widths);
        };
        if lower != whole.lower {
            let before = scalar_loop(b, whole, [whole.lower, lower], &whole.inits(b));
            b[whole.op].set(scf::For::inits, before);
        }
        whole.set_bounds(b, [lower, upper]);
        self.counted = Loop { lower, upper, ..whole };
        let results = self.in_range(b, widths);
        if upper == whole.upper {
            results
        } else {
            scalar_loop(b, whole, [upper, whole.upper], &results)
        }
    }

    fn in_range(&self, b: &mut Builder, widths: Widths) -> Values {
        let (counted, inits) = (self.counted, self.counted.inits(b));
        if self.carried.selections.is_empty() {
            return self.in_lanes(b, widths, &inits);
        }
        let length = counted.length_from(b, counted.lower);
        // A shorter range is done sooner than the lanes could be combined.
        let surplus = b.add_imm(length, -widths.main);
        let fits = b.cmp_imm(IntPredicate::Ule, surplus, selection::LONGEST - widths.main);
        let results = b.if_else(fits, |b| self.in_lanes(b, widths, &inits), |_| inits.clone());
        let keys = self.carried.selections.iter().filter_map(|it| it.key.as_ref());
        let is_right = keys.filter(|it| it.heeds_nan()).fold(fits, |all, key| {
            let are_numbers = b.cmp_float(FloatPredicate::Ord, inits[key.at], results[key.at]);
            b.and(all, are_numbers)
        });
        b.if_else(is_right, |_| results, |b| self.one_by_one(b, counted.lower, &inits))
    }

    fn in_lanes(&self, b: &mut Builder, widths: Widths, inits: &[Value]) -> Values {
        match widths.remainder {
            _ if self.has_exits => self.with_exits(b, widths, inits),
            Remainder::Masked => self.with_masked_remainder(b, widths, inits),
            _ => self.with_whole_vectors(b, widths, inits),
        }
    }

    fn one_by_one(&self, b: &mut Builder, from: Value, carried: &[Value]) -> Values {
        scalar_loop(b, self.counted, [from, self.counted.upper], carried)
    }

    fn with_whole_vectors(&self, b: &mut Builder, widths: Widths, inits: &[Value]) -> Values {
        let (lower, length) = (self.counted.lower, self.counted.length_from(b, self.counted.lower));
        // One test spares a short row all that vectors have to prepare.
        let is_long = b.cmp_imm(IntPredicate::Uge, length, widths.narrow);
        let joined = |from, carried: &[Value]| [&[from], carried].concat().into();
        let in_vectors = |b: &mut Builder| {
            let (from, carried) = self.vector_loops(b, widths, inits);
            joined(from, &carried)
        };
        let ends = b.if_else(is_long, in_vectors, |_| joined(lower, inits));
        self.one_by_one(b, ends[0], &ends[1..])
    }

    /// Gives the first iteration that is left, and what is carried into it.
    fn vector_loops(&self, b: &mut Builder, widths: Widths, inits: &[Value]) -> (Value, Values) {
        let Widths { main, narrow, remainder, stores, .. } = widths;
        let aligned_end = self.aligned(b, main, stores);
        let mut from = aligned_end.unwrap_or(self.counted.lower);
        let mut carried = Values::from(inits);
        let rest = Widths { main: narrow, streams: 1, stores: Stores::Unaligned, ..widths };
        let first = aligned_end.is_none().then_some(widths);
        for widths in first.into_iter().chain((narrow < main).then_some(rest)) {
            let width = widths.main;
            if width == narrow && remainder == Remainder::Overlapping {
                from = self.overlapping(b, from, width);
                break;
            }
            let range = self.counted.whole_groups(b, from, width);
            let run = |b: &mut Builder| {
                let starts = self.carried.starts(b, &carried, width);
                let ends = self.whole_vectors(b, range, widths, &starts);
                self.carried.results(b, self.counted, &carried, &ends)
            };
            carried = if carried.is_empty() {
                run(b)
            } else {
                let runs = b.cmp(IntPredicate::Ne, from, range[1]);
                b.if_else(runs, run, |_| carried.clone())
            };
            from = range[1];
        }
        (from, carried)
    }

    fn whole_vectors(
        &self,
        b: &mut Builder,
        range: [Value; 3],
        Widths { main: width, narrow, streams, stores, .. }: Widths,
        starts: &[Value],
    ) -> Values {
        if let Stores::Updates(fewest) = stores {
            self.updates(b, range, [width, narrow], fewest);
            return Values::new();
        }
        let before = b[b.block].ops.len();
        let ends = match streams {
            1 => b.scheduled_loop(range, starts, |b, first, state| {
                self.iterations(b, &mut Exits::default(), first, Lanes::all(width), state)
            }),
            _ => self.spread(b, range, [width / streams, streams], starts),
        };
        self.allow_pipelining(b, before, width);
        ends
    }

    /// Marks a main loop that `b` has appended since its block had so many ops, if it may load ahead.
    pub(super) fn allow_pipelining(&self, b: &mut Builder, since: usize, width: i64) {
        let Self { counted, accesses, .. } = *self;
        let Some(&op) = b[b.block].ops[since..].last().filter(|&&op| b[op].is(Scf::For)) else {
            return;
        };
        if width > self.per_register(b)
            && is_innermost(b, counted.op)
            && !accesses.can_fail
            && !carries_dependence(b, accesses)
        {
            b[op].facts.add(Fact::MayLoadAhead);
        }
    }

    /// Gives each of the equal parts of a range `width` lanes of the state's vectors.
    fn spread(
        &self,
        b: &mut Builder,
        [from, to, _]: [Value; 3],
        [width, parts]: [i64; 2],
        starts: &[Value],
    ) -> Values {
        let (length, divisor) = (b.sub(to, from), b.index(parts));
        let distance = b.divide(Arith::DivUI, length, divisor);
        let range = [from, b.add(from, distance), b.mul_imm(self.counted.step, width)];
        b.scheduled_loop(range, starts, |b, first, whole| {
            let (mut state, mut done) = (Values::from(whole), Vec::<Values>::new());
            for part in 0..parts {
                for (own, &all) in state.iter_mut().zip(whole) {
                    if b.ty(all).is_vector() {
                        *own = b.shuffle(all, all, part * width..(part + 1) * width);
                    }
                }
                let number = b.index(part);
                let first = b.advance(first, number, distance);
                state = self.iterations(b, &mut Exits::default(), first, Lanes::all(width), &state);
                done.push(state.clone());
            }
            for (at, value) in state.iter_mut().enumerate() {
                if b.ty(*value).is_vector() {
                    *value = b.concatenate(&Vec::from_iter(done.iter().map(|it| it[at])));
                }
            }
            state
        })
    }

    fn with_masked_remainder(&self, b: &mut Builder, widths: Widths, inits: &[Value]) -> Values {
        let (counted, Widths { main, narrow, stores, .. }) = (self.counted, widths);
        let (mut end, mut state) = match self.aligned(b, main, stores) {
            Some(end) => (end, Values::new()),
            None => {
                let range = counted.whole_groups(b, counted.lower, main);
                let run = |b: &mut Builder| {
                    let starts = self.carried.starts(b, inits, main);
                    let state = self.whole_vectors(b, range, widths, &starts);
                    self.carried.fold(b, &state, narrow)
                };
                let runs = b.cmp(IntPredicate::Ne, range[0], range[1]);
                (range[1], b.if_else(runs, run, |b| self.carried.starts(b, inits, narrow)))
            }
        };
        if widths.spares_masks && narrow < main {
            let range = counted.whole_groups(b, end, narrow);
            let rest = Widths { main: narrow, streams: 1, stores: Stores::Unaligned, ..widths };
            (end, state) = (range[1], self.whole_vectors(b, range, rest, &state));
        }
        let range = [end, counted.upper, b.mul_imm(counted.step, narrow)];
        let ends = b.scheduled_loop(range, &state, |b, first, state| {
            let lanes = self.lanes_left(b, first, narrow);
            self.iterations(b, &mut Exits::default(), first, lanes, state)
        });
        self.carried.results(b, counted, inits, &ends)
    }

    /// Those of `width` lanes that have an iteration from `first` on.
    fn lanes_left(&self, b: &mut Builder, first: Value, width: i64) -> Lanes {
        let moving = self.accesses.list.iter().filter(|it| self.stride(b, it) != Stride::Zero);
        let elements = moving.map(|it| b.ty(it.memref).element());
        let element = elements.max_by_key(|it| it.width()).cloned().unwrap_or(Type::I32);
        let left = b.sub(self.counted.upper, first);
        let stride = b.mul_imm(self.counted.step, width);
        let left = b.binary(Arith::MinUI, left, stride);
        let count = b.div_up(left, self.counted.step);
        b.first_lanes(count, width, &element)
    }

    /// The vector loops stop before the iterations among which a check fails. The scalar loop takes
    /// over from there, and so the error is the one that it would have reported.
    fn with_exits(&self, b: &mut Builder, widths: Widths, inits: &[Value]) -> Values {
        let (counted, Widths { main, narrow, remainder, .. }) = (self.counted, widths);
        let is_masked = remainder == Remainder::Masked;
        let (mut from, mut state) = (counted.lower, self.carried.starts(b, inits, main));
        let last = (narrow < main || is_masked).then_some((narrow, is_masked));
        for (width, is_masked) in [(main, false)].into_iter().chain(last) {
            let [_, end, stride] = counted.whole_groups(b, from, width);
            let end = if is_masked { counted.upper } else { end };
            state = self.carried.fold(b, &state, width);
            state.insert(0, from);
            state = repeat(b, &state, |b, exits, state| {
                let (first, mut lanes, mut stride) = (state[0], Lanes::all(width), stride);
                let runs = b.cmp(IntPredicate::Slt, first, end);
                exits.unless(b, runs);
                if is_masked {
                    let left = b.sub(end, first);
                    stride = b.binary(Arith::MinUI, left, stride);
                    lanes = self.lanes_left(b, first, width);
                }
                let mut next = self.iterations(b, exits, first, lanes, &state[1..]);
                next.insert(0, b.add(first, stride));
                next
            });
            from = state.remove(0);
        }
        let carried = self.carried.results(b, counted, inits, &state);
        self.one_by_one(b, from, &carried)
    }

    /// The whole range must be no shorter than a vector. Gives the first iteration that is left.
    fn overlapping(&self, b: &mut Builder, from: Value, width: i64) -> Value {
        let (upper, step) = (self.counted.upper, b.index(width));
        let last = b.sub(upper, step);
        b.each([from, upper, step], |b, first| {
            let first = b.min(first, last);
            self.iterations(b, &mut Exits::default(), first, Lanes::all(width), &[]);
        });
        upper
    }

    /// The iterations from `first` on, one in each of `lanes`. Gives the next `state`.
    pub(super) fn iterations(
        &self,
        b: &mut Builder,
        exits: &mut Exits,
        first: Value,
        lanes: Lanes,
        state: &[Value],
    ) -> Values {
        self.run(b, Widener::in_loop(self, lanes), exits, first, state)
    }

    /// The same in the lanes of a `widener` that has built nothing yet.
    pub(super) fn run(
        &self,
        b: &mut Builder,
        mut widener: Widener,
        exits: &mut Exits,
        first: Value,
        state: &[Value],
    ) -> Values {
        let (counted, lanes) = (self.counted, widener.lanes);
        widener.exits = std::mem::take(exits);
        widener.scalars.insert(counted.induction_var, first);
        widener.vectors.insert(counted.induction_var, self.counting_from(b, first, lanes.width));
        let next = match &self.serial {
            None => self.side_by_side(b, &mut widener, first, state),
            Some(serial) => {
                let mut ops = b[counted.body].ops.clone();
                ops.pop();
                ops.retain(|op| !serial.contains(op));
                widener.ops(b, &ops);
                widener.run_serially(b, counted, serial, state)
            }
        };
        *exits = widener.exits;
        next
    }

    /// The vector that starts with `first`, and rises by the loop's step.
    fn counting_from(&self, b: &mut Builder, first: Value, width: i64) -> Value {
        let (ty, step) = (b.ty(first).clone(), self.counted.constant_step(b).unwrap_or(1));
        let (firsts, distances) = (b.splat(first, width), b.steps(&ty, width, step));
        b.add(firsts, distances)
    }

    fn side_by_side(
        &self,
        b: &mut Builder,
        widener: &mut Widener,
        first: Value,
        state: &[Value],
    ) -> Values {
        let (view, roles) = (scf::For::of(b, self.counted.op), &self.carried.roles);
        let (mut next, Lanes { width, mask }) = (Values::from(state), widener.lanes);
        for (&arg, &value) in view.carried.iter().zip(state) {
            widener.define(b, arg, value);
        }
        widener.ops(b, &self.phases[0]);
        for (value, role) in next.iter_mut().zip(roles) {
            if let Role::Scan(scan) = role {
                *value = widener.scan(b, scan, *value);
            }
        }
        widener.ops(b, &self.phases[1]);

        for (total, role) in next.iter_mut().zip(roles) {
            if let Role::ByteSum(byte) = role {
                let (bytes, zeros) = (widener.vector(b, *byte), b.int(0, &widener.ty(&Type::I8)));
                let bytes = mask.map_or(bytes, |mask| b.select(mask, bytes, zeros));
                let sum = b.count_lanes(bytes, &b.ty(*total).clone());
                *total = b.add(*total, sum);
            }
        }
        let (values, positions) = next.split_at_mut(roles.len());
        for ((value, role), yielded) in values.iter_mut().zip(roles).zip(view.yielded(b).to_vec()) {
            if b.ty(*value).is_vector() && !matches!(role, Role::Scan(_)) {
                let new = widener.vector(b, yielded);
                *value = mask.map_or(new, |mask| b.select(mask, new, *value));
            }
        }
        for (positions, selection) in positions.iter_mut().zip(&self.carried.selections) {
            let (distance, ty) = (b.sub(first, view.lower), b.ty(*positions).element().clone());
            let distance = b.resize_int(distance, &ty, false);
            let (wins, here) =
                (widener.passed(b, selection.wins), self.counting_from(b, distance, width));
            *positions = b.select(wins, here, *positions);
        }
        next
    }
}

/// A copy of a loop over another range, which stays as it is.
fn scalar_loop(b: &mut Builder, counted: Loop, bounds: [Value; 2], inits: &[Value]) -> Values {
    let copy = counted.copy_over(b, bounds, inits);
    b[copy].facts.add(Fact::Scheduled);
    b[copy].results.clone()
}
