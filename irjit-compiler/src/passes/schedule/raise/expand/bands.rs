//! The loop over bands of rows, and the test that decides whether it runs.

use super::Expansion;
use super::sum::Sum;
use crate::analysis::dependence::Loop;
use crate::analysis::linear::Linear;
use crate::passes::schedule::raise::generic::{self, Space};
use crate::passes::schedule::threads;
use crate::prelude::*;
use crate::structured::Operand;

/// Fewer rows use each element of a column too seldom. A sum that may be reordered runs in vectors as
/// it is, and needs twice as many.
const FEWEST_ROWS: i64 = 4;
/// The fewest terms of all sums together that repay an allocation and a call.
const LEAST_WORK: i64 = 1 << 14;
/// The rows that repay packing the columns for each band, and that fill the widest register tile.
const BAND_ROWS: i64 = 64;
/// The most memory that a band's sums take.
const MOST_BYTES: i64 = 16 << 20;
/// So many terms take a few milliseconds.
const BRIEF_WORK: i64 = 1 << 26;
/// Counts stop here, so that the product of two cannot overflow.
const MOST_COUNTED: i64 = 1 << 30;

/// Some iterations of a loop: the first, and how many.
type Side = (Value, Value);

impl Expansion<'_> {
    /// Appends a test that the nest is worth expanding, and that some of its rows fit in a band. It
    /// fails if any loop is empty.
    pub fn build_test(&self, b: &mut Builder, context: &Context) -> Value {
        let is_reorderable = self.sums.iter().all(|it| it.statement.is_reorderable(b));
        let fewest = if is_reorderable { 2 * FEWEST_ROWS } else { FEWEST_ROWS };
        let (fewest, least) = context.chooser.pick((fewest, LEAST_WORK), &[(1, 1), (1, 1), (2, 8)]);
        let all = self.all_rows(b);
        let (work, row_bytes) = (self.work(b, all), self.row_bytes(b));
        let mut conditions = vec![
            b.cmp_imm(IntPredicate::Sge, all.1, fewest),
            b.cmp_imm(IntPredicate::Ule, row_bytes, MOST_BYTES / FEWEST_ROWS),
            b.cmp_imm(IntPredicate::Uge, work, least),
        ];
        if self.can_fail {
            // An error in the first row waits for the band's sums, and a broadcast can have any number of terms.
            let per_row = self.work_per_row(b);
            conditions.push(b.cmp_imm(IntPredicate::Ule, per_row, BRIEF_WORK));
        }
        if self.is_speculative {
            conditions.push(self.is_in_bounds(b));
        }
        b.all(&conditions)
    }

    /// Whether the sums could be computed for the whole rectangle around the nest's iterations.
    fn is_in_bounds(&self, b: &mut Builder) -> Value {
        let (all, mut conditions) = (self.all_rows(b), Vec::new());
        for bound in self.kept.iter().flat_map(|it| [it.lower, it.upper]) {
            // A bound that wraps on its way would leave the rectangle.
            let [first, last] = self.at_ends(b, bound, all);
            conditions.push(b.cmp(IntPredicate::Sle, first, last));
        }
        let space = self.space(b, &[&self.kept[..], &self.terms].concat(), all);
        let inputs = self.sums.iter().flat_map(Sum::inputs);
        conditions.extend(inputs.map(|it| space.is_in_bounds(b, it)));
        b.all(&conditions)
    }

    fn all_rows(&self, b: &mut Builder) -> Side {
        let rows = self.rows();
        (rows.lower, rows.length_from(b, rows.lower))
    }

    /// A loop's bound in the first row of a band, and in the last.
    fn at_ends(&self, b: &mut Builder, bound: Value, (first, count): Side) -> [Value; 2] {
        let rows = self.rows();
        if rows.is_invariant(b, bound) {
            return [bound; 2];
        }
        let (sum, end) = (Linear::of(b, bound), b.add(first, count));
        [first, b.add_imm(end, -1)]
            .map(|row| b.linear(&sum, &ValueMap::from_iter([(rows.induction_var, row)])))
    }

    /// The iterations of `counted` that any row of a `band` has.
    fn side(&self, b: &mut Builder, counted: Loop, band: Side) -> Side {
        if counted == self.rows() {
            return band;
        }
        let ([lower, _], [_, upper]) =
            (self.at_ends(b, counted.lower, band), self.at_ends(b, counted.upper, band));
        (lower, Loop { upper, ..counted }.length_from(b, lower))
    }

    fn space(&self, b: &mut Builder, loops: &[Loop], band: Side) -> Space {
        Space::within(loops, loops.iter().map(|&it| self.side(b, it, band)))
    }

    /// How many iterations `loops` have in a `band`, as far as counts go.
    fn count(&self, b: &mut Builder, loops: &[Loop], band: Side) -> Value {
        let lengths = Values::from_iter(loops.iter().map(|&it| self.side(b, it, band).1));
        b.capped_product(&lengths, MOST_COUNTED)
    }

    fn work(&self, b: &mut Builder, band: Side) -> Value {
        self.count(b, &[&self.kept[..], &self.terms].concat(), band)
    }

    fn work_per_row(&self, b: &mut Builder) -> Value {
        let all = self.all_rows(b);
        self.count(b, &[&self.kept[1..], &self.terms].concat(), all)
    }

    /// The most bytes that the sums of one row take.
    fn row_bytes(&self, b: &mut Builder) -> Value {
        let bytes: u64 = self.sums.iter().filter_map(|it| b.ty(it.start).byte_size()).sum();
        let all = self.all_rows(b);
        let count = self.count(b, &self.kept[1..], all);
        b.mul_imm(count, bytes as i64)
    }

    /// Appends the loop over the bands, and gives the results of the nest.
    pub fn build(&self, b: &mut Builder, context: &Context) -> Values {
        let count = self.kept.len() + self.terms.len();
        context.remark(b.span, format!("{count} loops form a contraction, for bands of rows"));
        let (lower, rows) = self.all_rows(b);
        let height = self.height(b, context, rows);
        let bands = b.divide(Arith::CeilDivUI, rows, height);
        let run = |b: &mut Builder, [begin, end]: [Value; 2], inits: &[Value]| {
            let range = [begin, end, b.index(1)];
            b.for_loop(range, inits, |b, band, carried| {
                let done = b.mul(band, height);
                let left = b.sub(rows, done);
                let band = (b.add(lower, done), b.min(left, height));
                self.band(b, band, carried)
            })
        };
        if !self.is_parallel {
            let (all, inits) = ([b.index(0), bands], self.rows().inits(b));
            return run(b, all, &inits);
        }
        let cost = self.work(b, (lower, height));
        threads::share(b, &context.machine, bands, cost, |b, ends| _ = run(b, ends, &[]));
        Values::new()
    }

    /// The rows in a band. They fill a part of the second-level cache, and keep the rest of the nest
    /// waiting only briefly, unless that leaves too few.
    fn height(&self, b: &mut Builder, context: &Context, rows: Value) -> Value {
        let row_bytes = self.row_bytes(b);
        let fitting = b.times_within(context.machine.l2_share() / 4, row_bytes);
        let per_row = self.work_per_row(b);
        let brief = b.times_within(BRIEF_WORK, per_row);
        let fitting = b.min(fitting, brief);
        let wanted = b.round_up(fitting, context.chooser.pick(BAND_ROWS, &[1, 3]));
        let most = b.index(MOST_BYTES);
        let most = b.divide(Arith::DivUI, most, row_bytes);
        let height = b.min(wanted, most);
        b.min(height, rows)
    }

    /// Appends the work of one band.
    fn band(&self, b: &mut Builder, band: Side, inits: &[Value]) -> Values {
        let stored = Vec::from_iter(self.sums.iter().map(|it| self.compute(b, it, band)));
        let mut map = ValueMap::default();
        let rest = Loop { op: b.copy_op(self.rows().op, &mut map), ..self.rows() };
        let end = b.add(band.0, band.1);
        rest.set_bounds(b, [band.0, end]);
        b[rest.op].set(scf::For::inits, inits.into());
        let summing = b.defining_op(map[&b[self.terms[0].op].results[0]]);
        rewrite_inner_first(b, rest.op, |b, op| {
            let load = |(space, sums): &(Space, Operand)| {
                let indices = space.element(b, sums, &map);
                b.load_proven(sums.value, &indices)
            };
            (Some(op) == summing).then(|| stored.iter().map(load).collect())
        });
        b.append(rest.op);
        b[rest.op].results.clone()
    }

    /// Appends the ops that give a sum for the rows of a `band`. One that is the same for all rows,
    /// or for all columns, is computed once for them.
    fn compute(&self, b: &mut Builder, sum: &Sum, band: Side) -> (Space, Operand) {
        let mut matrix = [self.rows(), self.columns];
        matrix.rotate_left(self.is_transposed.into());
        let batches = self.kept.iter().copied().filter(|it| !matrix.contains(it));
        let is_used = |it: &Loop| sum.inputs().any(|input| input.uses(it.induction_var));
        let kept = Vec::from_iter(batches.chain(matrix).filter(is_used));
        let outputs = self.space(b, &kept, band);
        let all = self.space(b, &[&kept[..], &self.terms].concat(), band);
        let sums = all.temporary(b, kept.len(), b.ty(sum.start).clone());

        let elements = Values::from_iter(sum.start_inputs.iter().map(|it| b[it.op].result()));
        let inputs = sum.start_inputs.iter().map(|it| outputs.operand(b, it)).collect();
        let whole = Operand::whole(b, sums.value);
        generic::compute(b, self.rows(), sum.start, &elements, inputs, whole);
        let inputs = all.inputs(b, &sum.statement);
        generic::build(b, &sum.statement, inputs, sums.clone());
        (all, sums)
    }
}
