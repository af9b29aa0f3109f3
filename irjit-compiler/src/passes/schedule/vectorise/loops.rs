//! Builds a vectorised loop: whole vectors first, and then the remainder.

use super::{VectorLoop, Widener};
use crate::build::Lanes;
use crate::prelude::*;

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
}

impl VectorLoop<'_> {
    /// Appends the loops, and gives the results.
    pub fn build(&self, b: &mut Builder, widths: Widths) -> Values {
        let Widths { main, narrow, remainder } = widths;
        let (mut from, mut carried) = (self.counted.lower, self.counted.inits(b));
        if remainder == Remainder::Masked {
            return self.with_masked_remainder(b, widths, &carried);
        }
        for width in [main].into_iter().chain((narrow < main).then_some(narrow)) {
            if width == narrow && remainder == Remainder::Overlapping {
                from = self.overlapping(b, from, width);
                break;
            }
            let range = self.counted.whole_groups(b, from, width);
            let run = |b: &mut Builder| {
                let starts = self.starts(b, &carried, width);
                let ends = self.whole_vectors(b, range, width, &starts);
                self.results(b, &carried, &ends)
            };
            carried = if carried.is_empty() {
                run(b)
            } else {
                let runs = b.cmp(IntPredicate::Ne, from, range[1]);
                b.if_else(runs, run, |_| carried.clone())
            };
            from = range[1];
        }
        let rest = self.counted.copy_over(b, [from, self.counted.upper], &carried);
        b[rest].facts.add(Fact::Scheduled);
        b[rest].results.clone()
    }

    /// What the vector loop carries at first, where the scalar one carries `inits`.
    fn starts(&self, b: &mut Builder, inits: &[Value], width: i64) -> Values {
        let mut starts = Values::from(inits);
        for (value, reduction) in starts.iter_mut().zip(&self.reductions) {
            let start = reduction.combiner.start(b, *value);
            *value = b.splat(start, width);
        }
        starts
    }

    /// The scalars that the vectors `ends` stand for.
    fn results(&self, b: &mut Builder, inits: &[Value], ends: &[Value]) -> Values {
        let mut results = Values::from(ends);
        for ((value, reduction), &init) in results.iter_mut().zip(&self.reductions).zip(inits) {
            let folded = reduction.combiner.fold(b, *value, 1, 1);
            let total = b.lane(folded, 0);
            *value = reduction.combiner.finish(b, init, total);
        }
        results
    }

    fn whole_vectors(
        &self,
        b: &mut Builder,
        range: [Value; 3],
        width: i64,
        starts: &[Value],
    ) -> Values {
        b.scheduled_loop(range, starts, |b, first, carried| {
            self.iterations(b, first, Lanes::all(width), carried)
        })
    }

    fn with_masked_remainder(&self, b: &mut Builder, widths: Widths, inits: &[Value]) -> Values {
        let (counted, Widths { main, narrow, .. }) = (self.counted, widths);
        let (range, starts) =
            (counted.whole_groups(b, counted.lower, main), self.starts(b, inits, main));
        let mut carried = self.whole_vectors(b, range, main, &starts);
        for (value, reduction) in carried.iter_mut().zip(&self.reductions) {
            *value = reduction.combiner.fold(b, *value, 1, narrow);
        }
        let elements = self.accesses.list.iter().map(|it| b.ty(it.memref).element());
        let element = elements.max_by_key(|it| it.width()).cloned().unwrap_or(Type::I32);
        let range = [range[1], counted.upper, b.mul_imm(counted.step, narrow)];
        let ends = b.scheduled_loop(range, &carried, |b, first, carried| {
            let left = b.sub(counted.upper, first);
            let count = b.div_up(left, counted.step);
            let lanes = b.first_lanes(count, narrow, &element);
            let next = self.iterations(b, first, lanes, carried);
            let Some(mask) = lanes.mask else { return next };
            next.into_iter().zip(carried).map(|(new, &old)| b.select(mask, new, old)).collect()
        });
        self.results(b, inits, &ends)
    }

    /// Runs unless the whole range is shorter than a vector. Gives the first iteration that is left.
    fn overlapping(&self, b: &mut Builder, from: Value, width: i64) -> Value {
        let (upper, step) = (self.counted.upper, b.index(width));
        let length = self.counted.length_from(b, self.counted.lower);
        let fits = b.cmp(IntPredicate::Uge, length, step);
        let (end, last) = (b.select(fits, upper, from), b.sub(upper, step));
        b.each([from, end, step], |b, first| {
            let first = b.min(first, last);
            self.iterations(b, first, Lanes::all(width), &[]);
        });
        end
    }

    /// The iterations from `first` on, one in each of `lanes`. Gives the next `carried` values.
    fn iterations(&self, b: &mut Builder, first: Value, lanes: Lanes, carried: &[Value]) -> Values {
        let counted = self.counted;
        let distances = b.steps(&Type::Index, lanes.width, counted.constant_step(b).unwrap_or(1));
        let firsts = b.splat(first, lanes.width);
        let indices = b.add(firsts, distances);
        let mut widener = Widener::in_loop(self, lanes);
        widener.scalars.insert(counted.induction_var, first);
        let Some(serial) = &self.serial else {
            return widener.block(b, counted.body, &[&[indices], carried].concat());
        };
        widener.vectors.insert(counted.induction_var, indices);
        let mut ops = b[counted.body].ops.clone();
        ops.pop();
        ops.retain(|op| !serial.contains(op));
        widener.ops(b, &ops);
        widener.run_serially(b, counted, serial, carried)
    }
}
