//! The kernel for ops that use each element many times.
//!
//! The column factor of a cache tile, about half a second-level cache, is computed into *panels*,
//! each as wide as the register tile. A *strip* of the row factor, as tall as the register tile, then
//! meets each panel in turn. The strip stays in the first-level cache, so it is copied only if it
//! needs computing or transposing. Both hold *words*: factors, or groups of them for a dot
//! instruction. Rows, columns and terms may each span several axes, which makes a convolution a plain
//! product.

mod cache_tiles;
mod output;
mod panels;
mod prepacked;
mod routine;
mod strip;
mod sweep;
mod words;

use super::Kernel;
use super::walk::{self, Slice};
use crate::passes::schedule::structured::plan::{COLUMN, Packing, ROW};
use crate::passes::schedule::structured::space::{Axis, OUTPUT};
use crate::prelude::*;
use cache_tiles::{STACK_BYTES, Whole};
use routine::Routine;
use sweep::Panels;

/// A kernel with its parallel axes sorted by what they move.
struct Packed<'p> {
    kernel: Kernel<'p>,
    packing: Packing,
    /// The operands that each factor is computed from.
    sources: [Vec<usize>; 2],
    batches: Vec<Axis>,
    /// They leave the column factor alone. There is at least one.
    rows: Vec<Axis>,
    /// They leave the row factor alone, and move the output evenly.
    columns: Vec<Axis>,
}

impl<'p> std::ops::Deref for Packed<'p> {
    type Target = Kernel<'p>;

    fn deref(&self) -> &Kernel<'p> {
        &self.kernel
    }
}

/// A part of one product of a batch.
#[derive(Clone, Copy)]
struct CacheTile<'a> {
    pointers: &'a [Value],
    rows: Slice<'a>,
    columns: Slice<'a>,
    terms: Slice<'a>,
}

pub(super) fn build(b: &mut Builder, kernel: Kernel, packing: Packing) {
    let packed = Packed::new(b, kernel, packing);
    if let Some((input, _)) = kernel.problem.panels {
        return prepacked::build(b, &packed, input);
    }
    let pointer = Type::memref(&[1.into()], packed.word_type(b, COLUMN));
    let sweep_args = [pointer.clone(), Type::Index, Type::Index];
    let sweep = Routine::define(b, &packed, &sweep_args, |b, packed, tile, args| {
        let panels =
            Panels { start: args[0], term_stride: args[1], column_stride: args[2], next: None };
        sweep::strips(b, packed, tile, panels);
    });
    let solve = Routine::define(b, &packed, &[pointer, Type::I1], |b, packed, tile, args| {
        packed.solve(b, &sweep, tile, args[0], args[1]);
    });
    let whole = Whole::of(b, &packed);
    let is_small = whole.is_small(b, &packed);
    b.either(
        is_small,
        |b| one_tile_each(b, &packed, &whole, &solve),
        |b| packing_in_tiles(b, &packed, &whole, &solve),
    );
}

/// Small products need no division, no heap and no threads, which would take most of their time.
fn one_tile_each(b: &mut Builder, packed: &Packed, whole: &Whole, solve: &Routine) {
    let space = &packed.problem.space;
    let (first, room) = (b.index(0), b.index(STACK_BYTES / packed.word_bytes(b, COLUMN)));
    let memory = b.scratch(room, &packed.word_type(b, COLUMN));
    let all = [
        (&packed.rows, whole.rows),
        (&packed.columns, whole.columns),
        (&space.reduction, whole.terms),
    ];
    let [rows, columns, terms] = all.map(|(axes, count)| Slice { axes, first, count });
    let origin = walk::no_offsets(b, space.pointers.len());
    walk::nest(b, &packed.batches, false, &origin, &[], &mut |b, offsets, _| {
        let pointers = &walk::moved(b, &space.pointers, offsets);
        let tile = CacheTile { pointers, rows, columns, terms };
        solve.call(b, packed, tile, &[memory, whole.is_resident]);
        Values::new()
    });
}

fn packing_in_tiles(b: &mut Builder, packed: &Packed, whole: &Whole, solve: &Routine) {
    let cut = whole.cut(b, packed);
    let scratch = |b: &mut Builder| {
        // In place, only the last columns of the whole op are packed.
        let columns = b.select(cut.in_place, whole.columns, cut.columns);
        let room = packed.panel_words(b, columns, cut.terms, cut.in_place);
        b.scratch(room, &packed.word_type(b, COLUMN))
    };
    whole.share_tiles(b, packed, &cut, scratch, |b, tile, memory| {
        solve.call(b, packed, tile, &[memory, cut.in_place])
    });
}

impl<'p> Packed<'p> {
    fn new(b: &mut Builder, kernel: Kernel<'p>, packing: Packing) -> Self {
        let (body, space) = (&kernel.problem.body, &kernel.problem.space);
        let sources = packing.factors.map(|it| body.sources(b, it));
        let is_column = |it: &&Axis| {
            it.continues[OUTPUT]
                && !it.moves_any(b, &sources[ROW])
                && it.moves_any(b, &sources[COLUMN])
        };
        let further = space.parallel.iter().rev().skip(1).take_while(is_column).count();
        let (others, columns) = space.parallel.split_at(space.parallel.len() - 1 - further);
        let (mut batches, mut rows) = (Vec::new(), Vec::<Axis>::new());
        for axis in others {
            if !axis.moves_any(b, &sources[COLUMN]) {
                rows.push(axis.clone());
                continue;
            }
            batches.push(axis.clone());
            // The next row axis is no longer the one that this had after it.
            rows.last_mut().into_iter().for_each(|it| *it = it.resized(it.size));
        }
        if rows.is_empty() {
            rows.push(space.single_step(b));
        }
        Self { kernel, packing, sources, batches, rows, columns: columns.into() }
    }

    /// Columns in a panel.
    fn width(&self) -> i64 {
        self.packing.tile.vectors * self.plan.lanes
    }

    fn height(&self) -> i64 {
        self.packing.tile.rows
    }

    /// The most terms in a cache tile.
    fn most_terms(&self) -> i64 {
        self.packing.depth * self.group()
    }

    /// The operand that is the column factor, if that is a plain matrix of words.
    fn plain_matrix(&self, module: &Module) -> Option<usize> {
        let is_flat = self.columns.len() == 1
            && self.problem.space.reduction.len() == 1
            && self.problem.panels.is_none();
        self.stored_operand(module, COLUMN).filter(|_| is_flat)
    }

    /// The cost of as many iterations as the product of `sizes`.
    fn cost_of(&self, b: &mut Builder, sizes: &[Value]) -> Value {
        /// The ops of a register tile that take as long as one of a loop.
        const SPEEDUP: i64 = 4;
        let each =
            self.plan.dot.map_or_else(|| self.problem.body.cost(b, &self.packing.factors), |_| 1);
        let (iterations, speedup) = (b.product(sizes), b.index(SPEEDUP * self.group()));
        let scaled = b.divide(Arith::DivUI, iterations, speedup);
        b.mul_imm(scaled, each)
    }

    /// The room that a cache tile's packed panels need.
    fn panel_words(&self, b: &mut Builder, columns: Value, terms: Value, in_place: Value) -> Value {
        let (whole, all) = (b.round_down(columns, self.width()), b.round_up(columns, self.width()));
        let last = b.sub(all, whole);
        let (columns, rows) = (b.select(in_place, last, all), self.panel_rows(b, terms));
        b.mul(rows, columns)
    }

    /// Gives a cache tile its terms. With `in_place`, whole panels are read where they lie.
    fn solve(
        &self,
        b: &mut Builder,
        sweep: &Routine,
        tile: CacheTile,
        memory: Value,
        in_place: Value,
    ) {
        let CacheTile { pointers, columns, terms, .. } = tile;
        let (zero, width) = (b.index(0), b.index(self.width()));
        let whole = b.round_down(columns.count, self.width());
        let unpacked = b.select(in_place, whole, zero);
        if let Some(matrix) = self.plain_matrix(b) {
            let any = b.cmp_imm(IntPredicate::Ne, unpacked, 0);
            b.if_then(any, |b| {
                let term_stride = terms.innermost().strides[matrix];
                let start = b.advance(columns.first, terms.first, term_stride);
                let panels = [b.pointer(pointers[matrix], start), term_stride, b.index(1)];
                let columns = Slice { count: unpacked, ..columns };
                sweep.call(b, self, CacheTile { columns, ..tile }, &panels);
            });
        }

        let (first, count) = (b.add(columns.first, unpacked), b.sub(columns.count, unpacked));
        let tile = CacheTile { columns: Slice { first, count, ..columns }, ..tile };
        let any = b.cmp_imm(IntPredicate::Ne, count, 0);
        b.if_then(any, |b| {
            let column_stride = self.panel_rows(b, terms.count);
            panels::pack(
                b,
                self,
                tile,
                Panels { start: memory, term_stride: width, column_stride, next: None },
            );
            sweep.call(b, self, tile, &[memory, width, column_stride]);
        });
    }
}
