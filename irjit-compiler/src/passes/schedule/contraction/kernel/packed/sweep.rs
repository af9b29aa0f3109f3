//! The inner loops: each strip of a block against each of its panels.
//!
//! A strip that lacks rows repeats its last, so the lower edge needs no code of its own.

use super::output::Output;
use super::strip::Strip;
use super::{Block, Packed};
use crate::passes::schedule::contraction::kernel::emit::Emit;
use crate::passes::schedule::contraction::kernel::walk::{self, Each, Offsets, Stretch};
use crate::passes::schedule::contraction::problem::{A, OUT};
use crate::prelude::*;
use crate::target::CACHE_LINE;

/// The rows of the tile for a block's last strips. Fewer would only wait for their additions.
const SHORT: i64 = 4;
/// How far ahead of its reads a tile asks for its panel.
const PREFETCH_BYTES: i64 = 1024;

/// Words of `B`, side by side within each panel's row.
#[derive(Clone, Copy)]
pub(super) struct Panels {
    pub start: Value,
    pub term_stride: Value,
    /// A panel begins this many words on for each column before it.
    pub column_stride: Value,
}

pub(super) fn strips(b: &mut Builder, kernel: &Packed, block: Block, panels: Panels) {
    let Block { rows, terms, .. } = block;
    let height = kernel.plan.tile.rows;
    let offsets = terms.offsets(b, A, kernel.most_terms());
    let (end, range) = (b.add(rows.first, rows.count), b.up_to(rows.count, height));
    b.fold(range, &[rows.first], |b, _, first| {
        let left = b.sub(end, first[0]);
        // Two short strips beat a tall and a short one.
        let is_tall = b.cmp_imm(IntPredicate::Sgt, left, SHORT);
        let beyond = b.add_imm(left, -height - 1);
        let splits = b.cmp_imm(IntPredicate::Uge, beyond, (2 * SHORT - height).max(0));
        let is_tall = b.and(is_tall, splits);
        let (tall, short) = (b.index(height), b.index(SHORT));
        let most = b.select(is_tall, tall, short);
        let strip = Stretch { first: first[0], count: b.min(left, most), ..rows };
        tiles(b, kernel, Block { rows: strip, ..block }, panels, offsets, is_tall);
        finish(b, kernel, Block { rows: strip, ..block });
        smallvec![b.add(strip.first, strip.count)]
    });
}

/// Each tile of a block that is one strip, whose terms lie at `offsets` in `A`.
fn tiles(
    b: &mut Builder,
    kernel: &Packed,
    block: Block,
    panels: Panels,
    offsets: Offsets,
    is_tall: Value,
) {
    let (Block { pointers, rows, columns, terms }, height) = (block, kernel.plan.tile.rows);
    let (words, is_first) =
        (kernel.words(b, terms.count), b.cmp_imm(IntPredicate::Eq, terms.first, 0));
    let stride = columns.innermost().strides[OUT];
    // It serves only to prefetch, so it may be wrong where an outer loop of the rows steps.
    let next_strip = rows.innermost().strides.map(|stride| b.mul_imm(stride, height));
    let share = Strip::prefetch_share(b, kernel, columns.count, terms.count);
    let [sources, outputs] = [A, OUT].map(|it| row_pointers(b, rows, pointers[it], it, height));
    let sources = Strip { rows: sources, offsets };
    let factors = sources.prepare(b, kernel, terms.count);

    let range = b.up_to(columns.count, kernel.width());
    b.fold(range, &range[..1], |b, column, asked| {
        let (number, place) = (b.add(columns.first, column), b.mul(column, panels.column_stride));
        let (offset, left) = (b.mul(number, stride), b.sub(columns.count, column));
        let output = Output::new(b, kernel, &outputs, offset, left);
        let sums = match kernel.problem.fill {
            Some(fill) => b.if_else(is_first, |b| output.filled(b, fill), |b| output.load(b)),
            None => output.load(b),
        };
        output.prefetch_next(b, column, next_strip[OUT]);
        let limit = b.add(asked[0], share);
        let limit = b.min(limit, terms.count);
        sources.prefetch(b, next_strip[A], asked[0], limit);
        let panel = Panels { start: b.pointer(panels.start, place), ..panels };
        let run = |b: &mut Builder, rows| multiply(b, kernel, &factors, panel, words, &sums, rows);
        let sums = b.if_else(is_tall, |b| run(b, height), |b| run(b, SHORT));
        output.store(b, &sums);
        smallvec![limit]
    });
}

/// Runs the epilogue on a block whose sums have had their last terms.
fn finish(b: &mut Builder, kernel: &Packed, block: Block) {
    let Block { pointers, rows, columns, terms } = block;
    let Some(epilogue) = &kernel.problem.epilogue else { return };
    let (done, all) = (b.add(terms.first, terms.count), walk::steps(b, terms.loops));
    let is_last = b.cmp(IntPredicate::Sge, done, all);
    let (along, widths) = (columns.innermost(), [kernel.plan.simd.lanes, 1]);
    let run = |b: &mut Builder, pointers: Each, length| {
        walk::tiles(b, length, &widths, &mut |b, column, lanes| {
            let offsets = along.strides.map(|stride| b.mul(column, stride));
            let read = |b: &mut Builder, it: usize| {
                b.read_strided(pointers[it], offsets[it], along.strides[it], lanes)
            };
            let (result, target) = (epilogue.apply(b, lanes, read), epilogue.target);
            b.write_strided(result, pointers[target], offsets[target], along.strides[target]);
        });
    };
    let (zero, end) = (b.index(0), b.add(rows.first, rows.count));
    let range = [rows.first, b.select(is_last, end, zero), b.index(1)];
    b.each(range, |b, row| {
        let offsets = walk::offsets_of(b, rows.loops, row);
        let pointers = walk::moved(b, pointers, offsets);
        columns.runs(b, |b, _, length, offsets| {
            let pointers = walk::moved(b, pointers, offsets);
            run(b, pointers, length);
        });
    });
}

fn row_pointers(
    b: &mut Builder,
    strip: Stretch,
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

/// Adds the products of a strip and a panel to the first `rows` rows of `sums`.
fn multiply(
    b: &mut Builder,
    kernel: &Packed,
    strip: &Strip,
    panel: Panels,
    words: Value,
    sums: &[Value],
    rows: i64,
) -> Values {
    let (simd, vectors) = (kernel.plan.simd, kernel.plan.tile.vectors);
    let (active, idle) = sums.split_at((rows * vectors) as usize);
    let range = b.up_to(words, 1);
    let mut sums = b.fold(range, active, |b, word, sums| {
        let (row, offset) = (b.mul(word, panel.term_stride), strip.offsets.at(b, word));
        let row = b.pointer(panel.start, row);
        // The CPU's own prefetcher stops at each page's end.
        let bytes = b.element_bytes(row);
        for ahead in (0..kernel.width() * bytes).step_by(CACHE_LINE as usize) {
            let ahead = b.index((PREFETCH_BYTES + ahead) / bytes);
            b.prefetch(row, &[ahead]);
        }
        let register = |vector| {
            let column = b.index(vector * simd.lanes);
            b.read(row, column, simd.lanes)
        };
        let columns: Vec<_> = (0..vectors).map(register).collect();
        let mut next = Values::new();
        for (&row, sums) in strip.rows.iter().zip(sums.chunks(columns.len())) {
            let word = b.read(row, offset, 1);
            let x = b.splat(word, simd.lanes);
            let pairs = sums.iter().zip(&columns);
            next.extend(
                pairs.map(|(&sum, &y)| simd.accumulate(b, &kernel.problem.product, sum, [x, y])),
            );
        }
        next
    });
    sums.extend_from_slice(idle);
    sums
}
