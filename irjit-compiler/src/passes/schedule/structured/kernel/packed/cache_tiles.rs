//! Cuts an op into tiles for the caches and the threads, when its sizes are known at run time.

use super::{CacheTile, Packed};
use crate::passes::schedule::structured::kernel::walk::{self, Slice};
use crate::passes::schedule::structured::plan::COLUMN;
use crate::passes::schedule::threads;
use crate::prelude::*;

/// The most bytes of panels on the stack.
pub(super) const STACK_BYTES: i64 = 8 << 10;
/// The fewest strips that repay a thread for packing panels of its own.
const TASK_STRIPS: i64 = 8;
/// The fewest panels that repay a thread for reading each strip.
const TASK_PANELS: i64 = 4;

/// The sizes of a problem.
pub(super) struct Whole {
    pub batches: Value,
    pub rows: Value,
    pub columns: Value,
    pub terms: Value,
    /// Whether the column factor is a matrix whose rows can serve as panels.
    is_dense: Value,
    /// Whether, besides, it fits the first-level cache as it lies.
    pub is_resident: Value,
    is_worth_threads: Value,
    /// Whether it is worth them even if they must be woken.
    is_worth_waking: Value,
}

/// The sizes of a cache tile. All are positive.
pub(super) struct Cut {
    pub rows: Value,
    pub columns: Value,
    pub terms: Value,
    /// Whether whole panels are read where they lie.
    pub in_place: Value,
}

impl Whole {
    pub fn of(b: &mut Builder, packed: &Packed) -> Self {
        let (Packed { batches, rows, columns, .. }, reduction) =
            (packed, &packed.problem.space.reduction);
        let (mut is_dense, mut is_resident) = (b.bool(false), b.bool(false));
        if let Some(matrix) = packed.plain_matrix(b) {
            let elements = b.mul(reduction[0].size, reduction[0].strides[matrix]);
            let room = packed.machine.l1_share() / packed.word_bytes(b, COLUMN);
            let fits = b.cmp_imm(IntPredicate::Ule, elements, room);
            is_dense = b.cmp_imm(IntPredicate::Eq, columns[0].strides[matrix], 1);
            is_resident = b.and(is_dense, fits);
        }
        let [batches, rows, columns, terms] =
            [batches, rows, columns, reduction].map(|it| walk::steps(b, it));
        let terms = b.max_imm(terms, 0);
        let cost = packed.cost_of(b, &[batches, rows, columns, terms]);
        let is_worth_threads =
            b.cmp_imm(IntPredicate::Uge, cost, threads::least_shared(packed.machine));
        let is_worth_waking = b.cmp_imm(IntPredicate::Uge, cost, packed.machine.wake_cost);
        Self {
            batches,
            rows,
            columns,
            terms,
            is_dense,
            is_resident,
            is_worth_threads,
            is_worth_waking,
        }
    }

    /// Whether each product of the batch is one cache tile, whose panels fit on the stack.
    pub fn is_small(&self, b: &mut Builder, packed: &Packed) -> Value {
        let room = STACK_BYTES / packed.word_bytes(b, COLUMN);
        let words = packed.panel_words(b, self.columns, self.terms, self.is_resident);
        // The bounds on the factors show that `words` has not overflowed.
        let limits = [(words, room), (self.columns, room), (self.terms, packed.most_terms())];
        let [fits, is_narrow, is_shallow] =
            limits.map(|(it, most)| b.cmp_imm(IntPredicate::Ule, it, most));
        let is_quick = b.not(self.is_worth_waking);
        b.all(&[fits, is_narrow, is_shallow, is_quick])
    }

    pub fn cut(&self, b: &mut Builder, packed: &Packed) -> Cut {
        // Too few strips would read a copy, so the matrix is streamed through, a few rows at a time.
        let is_flat = b.cmp_imm(IntPredicate::Ule, self.rows, 2 * packed.height());
        let is_streamed = b.and(self.is_dense, is_flat);
        let shallow = (2 * packed.machine.streams).min(packed.packing.depth) * packed.group();
        let (deep, shallow) = (b.index(packed.most_terms()), b.index(shallow));
        let most_terms = b.select(is_streamed, shallow, deep);
        let most_terms = b.select(self.is_resident, deep, most_terms);
        let terms = even_share(b, self.terms, most_terms, packed.group());

        let words = packed.words(b, terms);
        let panel_bytes = b.mul_imm(words, packed.width() * packed.word_bytes(b, COLUMN));
        let panels = b.times_within(packed.packing.panel_bytes, panel_bytes);
        let most_columns = b.mul_imm(panels, packed.width());
        let columns = even_share(b, self.columns, most_columns, packed.width());

        let shared = |b: &mut Builder| self.share(b, packed, columns);
        let sizes = b.if_else(self.is_worth_threads, shared, |_| smallvec![self.rows, columns]);
        let in_place = b.or(self.is_resident, is_streamed);
        Cut { rows: sizes[0], columns: sizes[1], terms, in_place }
    }

    /// Shares the cache tiles among threads. Each range of tiles begins with `prepare`, whose result
    /// `solve` gets with each tile.
    pub fn share_tiles<T: Copy>(
        &self,
        b: &mut Builder,
        packed: &Packed,
        cut: &Cut,
        prepare: impl FnOnce(&mut Builder) -> T,
        solve: impl FnOnce(&mut Builder, CacheTile, T),
    ) {
        let space = &packed.problem.space;
        let (row_tiles, column_tiles) =
            (b.div_up(self.rows, cut.rows), b.div_up(self.columns, cut.columns));
        let tasks = b.product(&[self.batches, column_tiles, row_tiles]);
        let cost = packed.cost_of(b, &[cut.rows, cut.columns, self.terms]);
        threads::share(b, packed.machine, tasks, cost, |b, [begin, end]| {
            let (prepared, range) = (prepare(b), [begin, end, b.index(1)]);
            b.each(range, |b, mut task| {
                let all = [
                    (&packed.rows, row_tiles, cut.rows, self.rows),
                    (&packed.columns, column_tiles, cut.columns, self.columns),
                ];
                let [rows, columns] = all.map(|(axes, tiles, step, size)| {
                    let tile = b.divide(Arith::RemUI, task, tiles);
                    task = b.divide(Arith::DivUI, task, tiles);
                    let first = b.mul(tile, step);
                    Slice::at_most(b, axes, first, step, size)
                });
                let pointers = &walk::located(b, &space.pointers, &packed.batches, task);
                // An empty reduction still has its fill to write.
                let range = [b.index(0), b.max_imm(self.terms, 1), cut.terms];
                b.each(range, |b, first| {
                    let terms = Slice::at_most(b, &space.reduction, first, cut.terms, self.terms);
                    solve(b, CacheTile { pointers, rows, columns, terms }, prepared);
                });
            });
        });
    }

    /// The rows and columns of tiles that keep every thread busy to the end.
    fn share(&self, b: &mut Builder, packed: &Packed, most_columns: Value) -> Values {
        let threads = b.value(NewOp::new(Irjit::ThreadCount).result(Type::Index));
        let wanted = b.div_up(threads, self.batches);
        if packed.problem.panels.is_some() {
            return self.share_prepacked(b, packed, most_columns, wanted);
        }
        // Columns come first: unlike a cut between rows, it has no panel packed twice.
        let tiles = b.div_up(self.columns, most_columns);
        let rounds = b.div_up(tiles, wanted);
        let tiles = b.mul(rounds, wanted);
        let columns = b.div_up(self.columns, tiles);
        let columns = b.max_imm(columns, TASK_PANELS * packed.width());
        let columns = b.round_up(columns, packed.width());
        let columns = b.min(columns, most_columns);

        let tiles = b.div_up(self.columns, columns);
        let parts = b.div_up(wanted, tiles);
        let rows = b.div_up(self.rows, parts);
        let rows = b.max_imm(rows, TASK_STRIPS * packed.height());
        let rows = b.round_up(rows, packed.height());
        // A shorter product may yet run on one thread, which would pack its panels twice.
        smallvec![b.select(self.is_worth_waking, rows, self.rows), columns]
    }

    /// With nothing to pack, the longer side is cut, so that each thread reads least.
    fn share_prepacked(
        &self,
        b: &mut Builder,
        packed: &Packed,
        most_columns: Value,
        wanted: Value,
    ) -> Values {
        let by_rows = |b: &mut Builder| {
            let parts = b.mul_imm(wanted, 2);
            let rows = b.div_up(self.rows, parts);
            smallvec![b.round_up(rows, packed.height()), most_columns]
        };
        let is_tall = b.cmp(IntPredicate::Sgt, self.rows, self.columns);
        b.if_else(is_tall, by_rows, |b| {
            let tiles = b.div_up(self.columns, most_columns);
            let rounds = b.div_up(tiles, wanted);
            let tiles = b.mul(rounds, wanted);
            let columns = b.div_up(self.columns, tiles);
            smallvec![self.rows, b.round_up(columns, packed.width())]
        })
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
