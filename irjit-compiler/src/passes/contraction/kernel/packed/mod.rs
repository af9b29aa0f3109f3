//! The kernel for products that use each element many times.
//!
//! A block of `B`, as large as half a second-level cache, is copied into *panels*, each as wide as
//! the register tile. A *strip* of `A`, as tall as the tile, then meets each panel in turn. The strip
//! stays in the first-level cache, so it is copied only if it needs converting or transposing. Rows,
//! columns and terms may each span several loops, which makes a convolution a plain product.

mod panels;
mod strip;
mod sweep;

use super::direct::STREAMS;
use super::emit::Emit;
use super::tasks::{parallel, times_within};
use super::walk::{self, Each, Stretch};
use crate::passes::contraction::plan::{Plan, RESIDENT_BYTES};
use crate::passes::contraction::problem::{A, B, Loop, OUT, Problem};
use crate::passes::prelude::*;
use sweep::{Panels, Sweep};

/// The most words of each sum in a block.
const DEPTH: i64 = 384;
/// The most bytes in a block.
const BLOCK_BYTES: i64 = 256 << 10;
/// Multiplications that are worth waking a thread for.
const TASK_WORK: i64 = 1 << 22;
/// The fewest strips that repay a thread for packing a block of its own.
const TASK_STRIPS: i64 = 8;

/// A problem with its output loops sorted by what they move.
struct Packed<'p> {
    plan: Plan,
    problem: &'p Problem,
    batches: Vec<Loop>,
    /// They move `A` and not `B`.
    rows: Vec<Loop>,
    /// They move `B` and not `A`, and the output evenly.
    columns: Vec<Loop>,
}

/// How the work is cut.
struct Blocking {
    rows: Value,
    columns: Value,
    terms: Value,
    block_rows: Value,
    block_columns: Value,
    block_terms: Value,
    /// Whether whole panels of `B` are read where they lie.
    in_place: Value,
}

pub(super) fn build(b: &mut Builder, plan: Plan, problem: &Problem) {
    let kernel = Packed::new(b, plan, problem);
    let sweep = Sweep::define(b, &kernel);
    let cut = kernel.blocking(b);
    let row_blocks = b.div_up(cut.rows, cut.block_rows);
    let column_blocks = b.div_up(cut.columns, cut.block_columns);
    let batches = walk::steps(b, &kernel.batches);
    let tasks = b.product(&[batches, column_blocks, row_blocks]);
    let work = b.product(&[cut.block_rows, cut.block_columns, cut.terms]);
    let grain = times_within(b, TASK_WORK, work);
    parallel(b, tasks, grain, |b, range| {
        let memory = kernel.allocate_panels(b, &cut);
        b.each(range, |b, task| {
            let mut rest = task;
            let axes = [
                (&kernel.rows, row_blocks, cut.block_rows, cut.rows),
                (&kernel.columns, column_blocks, cut.block_columns, cut.columns),
            ];
            let [rows, columns] = axes.map(|(loops, blocks, step, size)| {
                let block = b.divide(Arith::RemUI, rest, blocks);
                rest = b.divide(Arith::DivUI, rest, blocks);
                let first = b.mul(block, step);
                stretch(b, loops, first, step, size)
            });
            let offsets = walk::offsets_of(b, &kernel.batches, rest);
            let pointers = walk::moved(b, problem.pointers, offsets);
            // An empty sum still has its fill to write.
            let range = [b.index(0), b.max_imm(cut.terms, 1), cut.block_terms];
            b.each(range, |b, first| {
                let terms = stretch(b, &problem.sums, first, cut.block_terms, cut.terms);
                kernel.block(
                    b,
                    &sweep,
                    Block { pointers, rows, columns, terms },
                    cut.in_place,
                    memory,
                );
            });
        });
    });
}

/// At most `most` of the `size` iterations of `loops`.
fn stretch<'l>(
    b: &mut Builder,
    loops: &'l [Loop],
    first: Value,
    most: Value,
    size: Value,
) -> Stretch<'l> {
    let left = b.sub(size, first);
    Stretch { loops, first, count: b.min(left, most) }
}

/// A part of one product of a batch.
#[derive(Clone, Copy)]
struct Block<'l> {
    pointers: Each,
    rows: Stretch<'l>,
    columns: Stretch<'l>,
    terms: Stretch<'l>,
}

impl<'p> Packed<'p> {
    fn new(module: &Module, plan: Plan, problem: &'p Problem) -> Self {
        let is_column =
            |it: &&Loop| it.continues_next && !it.moves(module, A) && it.moves(module, B);
        let further = problem.outs.iter().rev().skip(1).take_while(is_column).count();
        let (others, columns) = problem.outs.split_at(problem.outs.len() - 1 - further);
        let (batches, rows) = others.iter().partition(|it| it.moves(module, B));
        Self { plan, problem, batches, rows, columns: columns.into() }
    }

    /// Columns in a panel.
    fn width(&self) -> i64 {
        self.plan.tile.vectors * self.plan.simd.lanes
    }

    /// The most terms in a block.
    fn most_terms(&self) -> i64 {
        DEPTH * self.plan.simd.group()
    }

    /// How many words hold `terms`.
    fn words(&self, b: &mut Builder, terms: Value) -> Value {
        let group = b.index(self.plan.simd.group());
        b.div_up(terms, group)
    }

    fn blocking(&self, b: &mut Builder) -> Blocking {
        let Self { plan, problem, .. } = *self;
        let [rows, columns, terms] =
            [&self.rows, &self.columns, &problem.sums].map(|it| walk::steps(b, it));
        let terms = b.max_imm(terms, 0);
        let (is_resident, has_few_rows) = self.reasons_not_to_pack(b, rows, terms);
        let in_place = b.or(is_resident, has_few_rows);
        let (deep, shallow) = (b.index(self.most_terms()), b.index(2 * STREAMS));
        let most_terms = b.select(has_few_rows, shallow, deep);
        let most_terms = b.select(is_resident, deep, most_terms);
        let block_terms = even_share(b, terms, most_terms, plan.simd.group());

        let words = self.words(b, block_terms);
        let panel_bytes = b.mul_imm(words, self.width() * b.element_bytes(problem.pointers[OUT]));
        let panels = times_within(b, BLOCK_BYTES, panel_bytes);
        let most_columns = b.mul_imm(panels, self.width());
        let block_columns = even_share(b, columns, most_columns, self.width());

        let mut cut = Blocking {
            rows,
            columns,
            terms,
            block_rows: rows,
            block_columns,
            block_terms,
            in_place,
        };
        let batches = walk::steps(b, &self.batches);
        let work = b.product(&[batches, rows, columns, terms]);
        let is_large = b.cmp_imm(IntPredicate::Uge, work, 2 * TASK_WORK);
        let whole = smallvec![rows, block_columns];
        let shared = b.if_else(is_large, |b| self.share(b, &cut, batches), |_| whole);
        (cut.block_rows, cut.block_columns) = (shared[0], shared[1]);
        cut
    }

    /// Whether `B` fits the first-level cache as it lies, and whether too few strips would read a copy.
    fn reasons_not_to_pack(&self, b: &mut Builder, rows: Value, terms: Value) -> (Value, Value) {
        let Self { plan, problem, .. } = *self;
        let ([column], [term], true) =
            (&self.columns[..], &problem.sums[..], problem.product.factors[B].is_empty())
        else {
            return (b.bool(false), b.bool(false));
        };
        let is_dense = b.cmp_imm(IntPredicate::Eq, column.strides[B], 1);
        let elements = b.mul(terms, term.strides[B]);
        let fits = b.cmp_imm(
            IntPredicate::Ule,
            elements,
            RESIDENT_BYTES / b.element_bytes(problem.pointers[B]),
        );
        let few = b.cmp_imm(IntPredicate::Ule, rows, 2 * plan.tile.rows);
        (b.and(is_dense, fits), b.and(is_dense, few))
    }

    /// The rows and columns of blocks that keep every thread busy to the end.
    fn share(&self, b: &mut Builder, cut: &Blocking, batches: Value) -> Values {
        let threads = b.value(NewOp::new(Irjit::ThreadCount).result(Type::Index));
        let wanted = b.div_up(threads, batches);
        // Columns come first: unlike a cut between rows, it has no block packed twice.
        let blocks = b.div_up(cut.columns, cut.block_columns);
        let rounds = b.div_up(blocks, wanted);
        let blocks = b.mul(rounds, wanted);
        let columns = b.div_up(cut.columns, blocks);
        let columns = b.max_imm(columns, 4 * self.width());
        let columns = b.round_up(columns, self.width());
        let columns = b.min(columns, cut.block_columns);

        let blocks = b.div_up(cut.columns, columns);
        let parts = b.div_up(wanted, blocks);
        let rows = b.div_up(cut.rows, parts);
        let rows = b.max_imm(rows, TASK_STRIPS * self.plan.tile.rows);
        smallvec![b.round_up(rows, self.plan.tile.rows), columns]
    }

    fn allocate_panels(&self, b: &mut Builder, cut: &Blocking) -> Value {
        let width = b.index(self.width());
        let columns = b.select(cut.in_place, width, cut.block_columns);
        let words = self.words(b, cut.block_terms);
        let count = b.mul(words, columns);
        b.scratch(count, &self.problem.product.ty)
    }

    fn block(&self, b: &mut Builder, sweep: &Sweep, block: Block, in_place: Value, memory: Value) {
        let Block { pointers, columns, terms, .. } = block;
        let (zero, width) = (b.index(0), b.index(self.width()));
        let panels = b.divide(Arith::DivUI, columns.count, width);
        let whole = b.mul(panels, width);
        let unpacked = b.select(in_place, whole, zero);
        let any = b.cmp_imm(IntPredicate::Ne, unpacked, 0);
        b.if_then(any, |b| {
            let term_stride = terms.innermost().strides[B];
            let start = b.advance(columns.first, terms.first, term_stride);
            let panels = Panels {
                start: b.pointer(pointers[B], start),
                term_stride,
                column_stride: b.index(1),
            };
            sweep.call(
                b,
                self,
                Block { columns: Stretch { count: unpacked, ..columns }, ..block },
                panels,
            );
        });

        let (first, count) = (b.add(columns.first, unpacked), b.sub(columns.count, unpacked));
        let block = Block { columns: Stretch { first, count, ..columns }, ..block };
        let any = b.cmp_imm(IntPredicate::Ne, count, 0);
        b.if_then(any, |b| {
            let panels = Panels {
                start: memory,
                term_stride: width,
                column_stride: self.words(b, terms.count),
            };
            panels::pack(b, self, block, panels);
            sweep.call(b, self, block, panels);
        });
    }
}

/// The length of the fewest equal parts of `size` that are no longer than `most`. It is positive,
/// and a multiple of `unit` as `most` is.
fn even_share(b: &mut Builder, size: Value, most: Value, unit: i64) -> Value {
    let size = b.max_imm(size, 1);
    let parts = b.div_up(size, most);
    let length = b.div_up(size, parts);
    b.round_up(length, unit)
}
