//! Several dot products at a time, each with its terms spread over lanes.

use super::emit::{Emit, lanes_of};
use super::tasks::Shares;
use super::walk::{self, Each};
use crate::passes::schedule::contraction::plan::Plan;
use crate::passes::schedule::contraction::problem::{A, B, Loop, OUT, Problem, single_step};
use crate::prelude::*;

pub(super) fn build(b: &mut Builder, plan: Plan, problem: &Problem, lane_loop: usize) {
    let (mut outer, mut sums) = (problem.outs.clone(), problem.sums.clone());
    let rows = outer.pop().unwrap_or_else(|| single_step(b));
    let kernel = Dot { plan, problem, rows, along: sums.remove(lane_loop), around: &sums };
    let mut cover = |b: &mut Builder, pointers, count| {
        walk::tiles(b, count, &[plan.tile.rows, 1], &mut |b, row, height| {
            let pointers = walk::stepped(b, pointers, row, &rows);
            kernel.tile(b, pointers, height);
        });
    };
    match problem.outs.is_empty() {
        true => cover(b, problem.pointers, rows.size),
        false => Shares { outer: &outer, cut: rows, unit: plan.tile.rows, inner: &[] }
            .run(b, problem, &mut cover),
    }
}

struct Dot<'p> {
    plan: Plan,
    problem: &'p Problem,
    rows: Loop,
    /// The loop of the sum whose elements lie side by side, and the others.
    along: Loop,
    around: &'p [Loop],
}

impl Dot<'_> {
    fn tile(&self, b: &mut Builder, pointers: Each, height: i64) {
        // Fewer rows each take more registers, to keep as many additions in flight.
        let Plan { tile, .. } = self.plan;
        let (product, vectors) =
            (&self.problem.product, (tile.rows * tile.vectors / height) as usize);
        let row = |row| {
            let row = b.index(row);
            walk::stepped(b, pointers, row, &self.rows)
        };
        let rows: Vec<Each> = (0..height).map(row).collect();
        // Of the two zeros, only the negative one changes no sum.
        let nothing = b.number(-0.0, &lanes_of(&product.ty, self.plan.simd.lanes));
        let zero = b.index(0);
        let start = |row: &Each| self.problem.fill.unwrap_or_else(|| b.read(row[OUT], zero, 1));
        let mut sums: Vec<_> = rows.iter().map(start).collect();
        sums.extend(vec![nothing; rows.len() * vectors]);

        let sums = walk::nest(b, self.around, [zero; _], &sums, &mut |b, offsets, sums| {
            let rows: Vec<_> = rows.iter().map(|&row| walk::moved(b, row, offsets)).collect();
            self.sweep(b, &rows, sums)
        });
        let (scalars, registers) = sums.split_at(rows.len());
        for (at, row) in rows.iter().enumerate() {
            let own = registers[at..].iter().step_by(rows.len()).copied();
            let lanes = own.reduce(|x, y| product.add(b, x, y)).unwrap_or(nothing);
            let total = self.add_lanes(b, lanes);
            let total = product.add(b, scalars[at], total);
            b.write(total, row[OUT], zero);
        }
    }

    /// One pass of the loop `along`. `sums` has a scalar for each row, then a register for each
    /// row, and so on for each further register.
    fn sweep(&self, b: &mut Builder, rows: &[Each], sums: &[Value]) -> Values {
        let (simd, most) = (self.plan.simd, (sums.len() / rows.len()) as i64 - 1);
        let (count, width) = (rows.len(), simd.lanes * simd.group());
        let mut sums: Values = sums.into();
        let mut begin = b.index(0);
        let registers = |vectors: i64| count..count * (1 + vectors as usize);
        let mut stages =
            vec![(registers(most), width, most), (registers(1), width, 1), (0..count, 1, 1)];
        stages.dedup();
        for (carried, width, vectors) in stages {
            let step = b.index(width * vectors);
            let whole = b.divide(Arith::DivUI, self.along.size, step);
            let end = b.mul(whole, step);
            let next = b.fold([begin, end, step], &sums[carried.clone()], |b, start, sums| {
                let next = |(at, &sum): (usize, &Value)| {
                    let offset = b.add_imm(start, (at / count) as i64 * width);
                    self.accumulate(b, sum, rows[at % count], offset, width)
                };
                sums.iter().enumerate().map(next).collect()
            });
            sums[carried].copy_from_slice(&next);
            begin = end;
        }
        sums
    }

    fn accumulate(
        &self,
        b: &mut Builder,
        sum: Value,
        row: Each,
        offset: Value,
        width: i64,
    ) -> Value {
        let (product, simd) = (&self.problem.product, self.plan.simd);
        let factors = [A, B].map(|operand| {
            let elements = b.read(row[operand], offset, width);
            product.factors[operand].apply(b, elements)
        });
        if width == 1 {
            return product.accumulate(b, sum, factors);
        }
        let words = factors.map(|it| simd.words_along(b, it));
        simd.accumulate(b, product, sum, words)
    }

    fn add_lanes(&self, b: &mut Builder, mut vector: Value) -> Value {
        let mut lanes = self.plan.simd.lanes;
        while lanes > 2 {
            lanes /= 2;
            let [low, high] =
                [0, lanes].map(|first| b.shuffle(vector, vector, first..first + lanes));
            vector = self.problem.product.add(b, low, high);
        }
        let [low, high] = [0, 1].map(|lane| b.lane(vector, lane));
        self.problem.product.add(b, low, high)
    }
}
