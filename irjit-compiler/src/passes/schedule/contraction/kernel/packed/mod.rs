//! The kernel for products that use each element many times.
//!
//! A block of `B`, about the size of a second-level cache, is copied into *panels*, each as wide as
//! the register tile. A *strip* of `A`, as tall as the tile, then meets each panel in turn. The strip
//! stays in the first-level cache, so it is copied only if it needs converting or transposing. Rows,
//! columns and terms may each span several loops, which makes a convolution a plain product.

mod blocking;
mod output;
mod panels;
mod routine;
mod strip;
mod sweep;

use super::emit::Emit;
use super::tasks::{parallel, times_within};
use super::walk::{self, Each, Stretch};
use crate::passes::schedule::contraction::plan::Plan;
use crate::passes::schedule::contraction::problem::{A, B, Loop, OUT, Problem};
use crate::prelude::*;
use blocking::{DEPTH, STACK_BYTES, TASK_WORK, Whole};
use routine::Routine;
use sweep::Panels;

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

pub(super) fn build(b: &mut Builder, plan: Plan, problem: &Problem) {
    let kernel = Packed::new(b, plan, problem);
    let pointer = b.ty(problem.pointers[OUT]).clone();
    let sweep = Routine::define(
        b,
        &kernel,
        &[pointer.clone(), Type::Index, Type::Index],
        |b, kernel, block, args| {
            sweep::strips(
                b,
                kernel,
                block,
                Panels { start: args[0], term_stride: args[1], column_stride: args[2] },
            );
        },
    );
    let solve = Routine::define(b, &kernel, &[pointer, Type::I1], |b, kernel, block, args| {
        kernel.block(b, &sweep, block, args[0], args[1]);
    });
    let whole = Whole::of(b, &kernel);
    let is_small = whole.is_small(b, &kernel);
    b.either(
        is_small,
        |b| one_block_each(b, &kernel, &whole, &solve),
        |b| in_blocks(b, &kernel, &whole, &solve),
    );
}

/// Small products need no division, no heap and no threads, which would take most of their time.
fn one_block_each(b: &mut Builder, kernel: &Packed, whole: &Whole, solve: &Routine) {
    let problem = kernel.problem;
    let (first, room) = (b.index(0), b.index(STACK_BYTES / b.element_bytes(problem.pointers[OUT])));
    let memory = b.scratch(room, &problem.product.ty);
    let axes = [
        (&kernel.rows, whole.rows),
        (&kernel.columns, whole.columns),
        (&problem.sums, whole.terms),
    ];
    let [rows, columns, terms] = axes.map(|(loops, count)| Stretch { loops, first, count });
    walk::nest(b, &kernel.batches, [first; _], &[], &mut |b, offsets, _| {
        let pointers = walk::moved(b, problem.pointers, offsets);
        solve.call(
            b,
            kernel,
            Block { pointers, rows, columns, terms },
            &[memory, whole.is_resident],
        );
        Values::new()
    });
}

fn in_blocks(b: &mut Builder, kernel: &Packed, whole: &Whole, solve: &Routine) {
    let (problem, cut) = (kernel.problem, whole.cut(b, kernel));
    let (row_blocks, column_blocks) =
        (b.div_up(whole.rows, cut.rows), b.div_up(whole.columns, cut.columns));
    let tasks = b.product(&[whole.batches, column_blocks, row_blocks]);
    let work = b.product(&[cut.rows, cut.columns, whole.terms]);
    let grain = times_within(b, TASK_WORK, work);
    parallel(b, tasks, grain, |b, range| {
        let room = kernel.panel_words(b, cut.columns, cut.terms, cut.in_place);
        let memory = b.scratch(room, &problem.product.ty);
        b.each(range, |b, task| {
            let mut rest = task;
            let axes = [
                (&kernel.rows, row_blocks, cut.rows, whole.rows),
                (&kernel.columns, column_blocks, cut.columns, whole.columns),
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
            let range = [b.index(0), b.max_imm(whole.terms, 1), cut.terms];
            b.each(range, |b, first| {
                let terms = stretch(b, &problem.sums, first, cut.terms, whole.terms);
                solve.call(
                    b,
                    kernel,
                    Block { pointers, rows, columns, terms },
                    &[memory, cut.in_place],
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

    /// Whether `B` is a plain matrix of words.
    fn can_read_in_place(&self) -> bool {
        self.columns.len() == 1
            && self.problem.sums.len() == 1
            && self.problem.product.factors[B].is_empty()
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

    /// The room that a block's copied panels need.
    fn panel_words(&self, b: &mut Builder, columns: Value, terms: Value, in_place: Value) -> Value {
        let (one, all) = (b.index(self.width()), b.round_up(columns, self.width()));
        let (columns, words) = (b.select(in_place, one, all), self.words(b, terms));
        b.mul(words, columns)
    }

    /// Adds a block's terms to its sums. With `in_place`, whole panels are read where they lie.
    fn block(
        &self,
        b: &mut Builder,
        sweep: &Routine,
        block: Block,
        memory: Value,
        in_place: Value,
    ) {
        let Block { pointers, columns, terms, .. } = block;
        let (zero, width) = (b.index(0), b.index(self.width()));
        let panels = b.divide(Arith::DivUI, columns.count, width);
        let whole = b.mul(panels, width);
        let unpacked = b.select(in_place, whole, zero);
        if self.can_read_in_place() {
            let any = b.cmp_imm(IntPredicate::Ne, unpacked, 0);
            b.if_then(any, |b| {
                let term_stride = terms.innermost().strides[B];
                let start = b.advance(columns.first, terms.first, term_stride);
                let panels = [b.pointer(pointers[B], start), term_stride, b.index(1)];
                sweep.call(
                    b,
                    self,
                    Block { columns: Stretch { count: unpacked, ..columns }, ..block },
                    &panels,
                );
            });
        }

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
            sweep.call(b, self, block, &[memory, width, panels.column_stride]);
        });
    }
}
