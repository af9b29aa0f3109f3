//! The inner loops: each strip of a cache tile against each of its panels.
//!
//! A strip that lacks rows repeats its last, so the lower edge needs no code of its own.

use super::output::Output;
use super::strip::{Sources, Strip};
use super::{CacheTile, Packed};
use crate::machine::{CACHE_LINE, RegisterTile};
use crate::passes::schedule::structured::kernel::walk::{self, Offsets, Slice};
use crate::passes::schedule::structured::plan::{COLUMN, ROW};
use crate::passes::schedule::structured::space::OUTPUT;
use crate::prelude::*;

/// Words of the column factor, side by side within each panel's row.
#[derive(Clone, Copy)]
pub(super) struct Panels {
    pub start: Value,
    pub term_stride: Value,
    /// A panel begins this many words on for each column before it.
    pub column_stride: Value,
    /// How many words on the panels of the next cache tile lie, if they come from memory.
    pub next: Option<Value>,
}

/// Memory that a register tile asks for while it works: `step` further words for each of its own.
#[derive(Clone, Copy)]
struct Upcoming {
    first: Value,
    step: Value,
}

impl Panels {
    /// Those from the one that begins with `column` on.
    pub fn at(self, b: &mut Builder, column: Value) -> Self {
        let place = b.mul(column, self.column_stride);
        Self { start: b.pointer(self.start, place), ..self }
    }

    /// The first `vectors` registers of the row that lies `offset` words into the first panel.
    fn row(self, b: &mut Builder, packed: &Packed, offset: Value, vectors: i64) -> (Value, Values) {
        let (lanes, row) = (packed.plan.lanes, b.pointer(self.start, offset));
        let register = |vector| {
            let column = b.index(vector * lanes);
            b.read(row, column, lanes)
        };
        (row, (0..vectors).map(register).collect())
    }
}

/// The rows of the register tile for the last strips. Fewer would only wait for their additions.
fn short_height(packed: &Packed) -> i64 {
    (packed.machine.chains / 2).min(packed.height())
}

/// The vectors of the register tile for a last panel that is half empty, where that halves the work.
fn narrow_vectors(packed: &Packed) -> Option<i64> {
    let half = packed.packing.tile.vectors / 2;
    (half * packed.height() >= packed.machine.chains && packed.packing.is_ragged).then_some(half)
}

pub(super) fn strips(b: &mut Builder, packed: &Packed, tile: CacheTile, panels: Panels) {
    let CacheTile { pointers, rows, columns, terms } = tile;
    let (height, short) = (packed.height(), short_height(packed));
    let offsets = packed.sources[ROW].iter().map(|&it| terms.offsets(b, it, packed.most_terms()));
    let offsets: Vec<_> = offsets.collect();
    let (done, all) = (b.add(terms.first, terms.count), walk::steps(b, terms.axes));
    let is_last = b.cmp(IntPredicate::Sge, done, all);
    let (end, range) = (b.add(rows.first, rows.count), b.up_to(rows.count, height));
    // Each strip asks for an equal share of the next cache tile.
    let strips = b.div_up(rows.count, range[2]);
    let step = b.times_within(packed.width(), strips);
    b.scheduled_loop(range, &[rows.first], |b, done, first| {
        let upcoming = panels.next.map(|next| {
            let (strip, each) = (b.divide(Arith::DivUI, done, range[2]), b.mul(terms.count, step));
            Upcoming { first: b.advance(next, strip, each), step }
        });
        let left = b.sub(end, first[0]);
        // Two short strips beat a tall and a short one.
        let is_tall = b.cmp_imm(IntPredicate::Sgt, left, short);
        let beyond = b.add_imm(left, -height - 1);
        let splits = b.cmp_imm(IntPredicate::Uge, beyond, (2 * short - height).max(0));
        let is_tall = if short < height { b.and(is_tall, splits) } else { b.bool(true) };
        let [tall, short] = [height, short].map(|it| b.index(it));
        let most = b.select(is_tall, tall, short);
        let rows = Slice { first: first[0], count: b.min(left, most), ..rows };
        register_tiles(b, packed, CacheTile { rows, ..tile }, panels, upcoming, &offsets, is_tall);
        b.if_then(is_last, |b| packed.finish(b, pointers, rows, columns));
        smallvec![b.add(rows.first, rows.count)]
    });
}

/// Each register tile of a cache tile that is one strip, whose operands have their terms at `offsets`.
fn register_tiles(
    b: &mut Builder,
    packed: &Packed,
    tile: CacheTile,
    panels: Panels,
    upcoming: Option<Upcoming>,
    offsets: &[Offsets],
    is_tall: Value,
) {
    let (CacheTile { pointers, rows, columns, terms }, height) = (tile, packed.height());
    let (words, is_first) =
        (packed.words(b, terms.count), b.cmp_imm(IntPredicate::Eq, terms.first, 0));
    let stride = columns.innermost().strides[OUTPUT];
    // They serve only to prefetch, so they may be wrong where an outer axis of the rows steps.
    let [next_source, next_output] =
        [packed.sources[ROW][0], OUTPUT].map(|it| b.mul_imm(rows.innermost().strides[it], height));
    let strip = |(&it, &offsets): (&usize, &Offsets)| Strip {
        rows: row_pointers(b, rows, pointers[it], it, height),
        offsets,
    };
    let strips = packed.sources[ROW].iter().zip(offsets).map(strip).collect();
    let sources = Sources { packed, strips, terms: terms.count };
    let outputs = row_pointers(b, rows, pointers[OUTPUT], OUTPUT, height);
    let (share, factors) = (sources.prefetch_share(b, columns.count), sources.words(b));
    let row_corrections = sources.corrections(b, &factors);

    let range = b.up_to(columns.count, packed.width());
    b.scheduled_loop(range, &range[..1], |b, column, asked| {
        let (number, panel) = (b.add(columns.first, column), panels.at(b, column));
        let (offset, left) = (b.mul(number, stride), b.sub(columns.count, column));
        let output = Output::new(b, packed, &outputs, offset, left);
        let mut values = match packed.problem.fill {
            Some(fill) => b.if_else(is_first, |b| output.filled(b, fill), |b| output.load(b)),
            None => output.load(b),
        };
        correct(b, packed, &mut values, row_corrections.as_deref(), panel, words);
        output.prefetch_next(b, column, next_output);
        let limit = b.add(asked[0], share);
        let limit = b.min(limit, terms.count);
        sources.prefetch(b, next_source, asked[0], limit);
        let run = |b: &mut Builder, rows, vectors| {
            let part = RegisterTile { rows, vectors };
            multiply(b, packed, &factors, (panel, upcoming), words, &values, part)
        };
        let vectors = packed.packing.tile.vectors;
        let wide = |b: &mut Builder| {
            b.if_else(
                is_tall,
                |b| run(b, height, vectors),
                |b| run(b, short_height(packed), vectors),
            )
        };
        let values = match narrow_vectors(packed) {
            Some(narrow) => {
                let is_narrow = b.cmp_imm(IntPredicate::Sle, left, narrow * packed.plan.lanes);
                b.if_else(is_narrow, |b| run(b, height, narrow), wide)
            }
            None => wide(b),
        };
        output.store(b, &values);
        smallvec![limit]
    });
}

/// Adds to a tile's sums what the factors' offsets do.
fn correct(
    b: &mut Builder,
    packed: &Packed,
    sums: &mut [Value],
    by_row: Option<&[Value]>,
    panel: Panels,
    words: Value,
) {
    let vectors = packed.packing.tile.vectors;
    let by_column = packed.needs_sums(COLUMN).then(|| {
        let after_words = b.mul(words, panel.term_stride);
        panel.row(b, packed, after_words, vectors).1
    });
    for (row, sums) in sums.chunks_mut(vectors as usize).enumerate() {
        let of_row = by_row.map(|it| b.splat(it[row], packed.plan.lanes));
        for (vector, sum) in sums.iter_mut().enumerate() {
            let corrections = of_row.into_iter().chain(by_column.as_ref().map(|it| it[vector]));
            *sum = corrections.fold(*sum, |sum, it| b.add(sum, it));
        }
    }
}

fn row_pointers(
    b: &mut Builder,
    strip: Slice,
    pointer: Value,
    operand: usize,
    height: i64,
) -> Vec<Value> {
    let (offsets, last) = (strip.offsets(b, operand, height), b.add_imm(strip.count, -1));
    let row = |row| {
        let row = if row == 0 { b.index(0) } else { b.min_imm(last, row) };
        let offset = offsets.at(b, row);
        b.pointer(pointer, offset)
    };
    (0..height).map(row).collect()
}

/// Gives the top left `part` of `values` the terms of a strip and a panel.
fn multiply(
    b: &mut Builder,
    packed: &Packed,
    strip: &Strip,
    (panel, upcoming): (Panels, Option<Upcoming>),
    words: Value,
    values: &[Value],
    part: RegisterTile,
) -> Values {
    let (width, vectors) = (packed.packing.tile.vectors as usize, part.vectors as usize);
    let cells = (0..part.rows as usize).flat_map(|row| row * width..row * width + vectors);
    let active: Values = cells.clone().map(|at| values[at]).collect();
    let (in_panel, in_strip) = ([b.index(0), panel.term_stride], strip.offsets.progression());
    let far = upcoming.map(|it| [it.first, it.step]);
    let progressions = Vec::from_iter([Some(in_panel), in_strip, far].into_iter().flatten());
    let starts: Values =
        active.iter().copied().chain(progressions.iter().map(|it| it[0])).collect();
    let range = b.up_to(words, 1);
    let sums = b.scheduled_loop(range, &starts, |b, word, carried| {
        let (values, offsets) = carried.split_at(active.len());
        let (row, columns) = panel.row(b, packed, offsets[0], part.vectors);
        let offset = if in_strip.is_some() { offsets[1] } else { strip.offsets.at(b, word) };
        // The CPU's own prefetcher stops at each page's end.
        let bytes = b.element_bytes(row);
        for ahead in (0..part.vectors * packed.plan.lanes * bytes).step_by(CACHE_LINE as usize) {
            let ahead = b.index((packed.machine.prefetch_bytes + ahead) / bytes);
            b.prefetch(row, &[ahead]);
        }
        if far.is_some() {
            b.prefetch_far(panel.start, &offsets[offsets.len() - 1..]);
        }
        let mut next = Values::new();
        for (&row, values) in strip.rows.iter().zip(values.chunks(columns.len())) {
            let x = b.read(row, offset, 1);
            next.extend(
                values.iter().zip(&columns).map(|(&it, &y)| packed.accumulate(b, it, [x, y])),
            );
        }
        next.extend(offsets.iter().zip(&progressions).map(|(&it, [_, step])| b.add(it, *step)));
        next
    });
    // Of three progressions, LLVM would form some with temporaries, and then spill accumulators.
    if far.is_some() {
        b.marked(sums[0], Fact::StrengthReduced);
    }
    let mut values = Values::from(values);
    cells.zip(sums).for_each(|(at, sum)| values[at] = sum);
    values
}
