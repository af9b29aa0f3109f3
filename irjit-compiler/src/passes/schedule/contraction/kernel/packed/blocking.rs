//! Cuts a product into blocks for the caches and the threads, when its sizes are known at run time.

use super::Packed;
use crate::passes::schedule::contraction::kernel::direct::STREAMS;
use crate::passes::schedule::contraction::kernel::emit::Emit;
use crate::passes::schedule::contraction::kernel::tasks::times_within;
use crate::passes::schedule::contraction::kernel::walk;
use crate::passes::schedule::contraction::plan::RESIDENT_BYTES;
use crate::passes::schedule::contraction::problem::{B, OUT};
use crate::prelude::*;

/// The most words of each sum in a block.
pub(super) const DEPTH: i64 = 512;
/// The most bytes of panels in a block.
const BLOCK_BYTES: i64 = 512 << 10;
/// The most bytes of panels on the stack.
pub(super) const STACK_BYTES: i64 = 8 << 10;
/// Multiplications that are worth waking a thread for.
pub(super) const TASK_WORK: i64 = 1 << 22;
/// The fewest strips that repay a thread for packing a block of its own.
const TASK_STRIPS: i64 = 8;
/// The fewest panels that repay a thread for reading each strip.
const TASK_PANELS: i64 = 4;

/// The sizes of a problem.
pub(super) struct Whole {
    pub batches: Value,
    pub rows: Value,
    pub columns: Value,
    pub terms: Value,
    /// Whether the rows of `B` can serve as panels.
    is_dense: Value,
    /// Whether, besides, `B` fits the first-level cache as it lies.
    pub is_resident: Value,
    is_worth_threads: Value,
}

/// The sizes of a block. All are positive.
pub(super) struct Cut {
    pub rows: Value,
    pub columns: Value,
    pub terms: Value,
    /// Whether whole panels of `B` are read where they lie.
    pub in_place: Value,
}

impl Whole {
    pub fn of(b: &mut Builder, kernel: &Packed) -> Self {
        let Packed { problem, batches, rows, columns, .. } = kernel;
        let (mut is_dense, mut is_resident) = (b.bool(false), b.bool(false));
        if kernel.can_read_in_place() {
            let elements = b.mul(problem.sums[0].size, problem.sums[0].strides[B]);
            let fits = b.cmp_imm(
                IntPredicate::Ule,
                elements,
                RESIDENT_BYTES / b.element_bytes(problem.pointers[B]),
            );
            is_dense = b.cmp_imm(IntPredicate::Eq, columns[0].strides[B], 1);
            is_resident = b.and(is_dense, fits);
        }
        let [batches, rows, columns, terms] =
            [batches, rows, columns, &problem.sums].map(|it| walk::steps(b, it));
        let (terms, work) = (b.max_imm(terms, 0), b.product(&[batches, rows, columns, terms]));
        let is_worth_threads = b.cmp_imm(IntPredicate::Uge, work, 2 * TASK_WORK);
        Self { batches, rows, columns, terms, is_dense, is_resident, is_worth_threads }
    }

    /// Whether each product of the batch is one block, whose panels fit on the stack.
    pub fn is_small(&self, b: &mut Builder, kernel: &Packed) -> Value {
        let room = STACK_BYTES / b.element_bytes(kernel.problem.pointers[OUT]);
        let words = kernel.panel_words(b, self.columns, self.terms, self.is_resident);
        // The bounds on the factors show that `words` has not overflowed.
        let limits = [(words, room), (self.columns, room), (self.terms, kernel.most_terms())];
        let [fits, is_narrow, is_shallow] =
            limits.map(|(it, most)| b.cmp_imm(IntPredicate::Ule, it, most));
        let is_quick = b.not(self.is_worth_threads);
        b.all(&[fits, is_narrow, is_shallow, is_quick])
    }

    pub fn cut(&self, b: &mut Builder, kernel: &Packed) -> Cut {
        // Too few strips would read a copy, so `B` is streamed through, a few rows at a time.
        let is_flat = b.cmp_imm(IntPredicate::Ule, self.rows, 2 * kernel.plan.tile.rows);
        let is_streamed = b.and(self.is_dense, is_flat);
        let (deep, shallow) = (b.index(kernel.most_terms()), b.index(2 * STREAMS));
        let most_terms = b.select(is_streamed, shallow, deep);
        let most_terms = b.select(self.is_resident, deep, most_terms);
        let terms = even_share(b, self.terms, most_terms, kernel.plan.simd.group());

        let words = kernel.words(b, terms);
        let panel_bytes =
            b.mul_imm(words, kernel.width() * b.element_bytes(kernel.problem.pointers[OUT]));
        let panels = times_within(b, BLOCK_BYTES, panel_bytes);
        let most_columns = b.mul_imm(panels, kernel.width());
        let columns = even_share(b, self.columns, most_columns, kernel.width());

        let shared = |b: &mut Builder| self.share(b, kernel, columns);
        let sizes = b.if_else(self.is_worth_threads, shared, |_| smallvec![self.rows, columns]);
        Cut {
            rows: sizes[0],
            columns: sizes[1],
            terms,
            in_place: b.or(self.is_resident, is_streamed),
        }
    }

    /// The rows and columns of blocks that keep every thread busy to the end.
    fn share(&self, b: &mut Builder, kernel: &Packed, most_columns: Value) -> Values {
        let threads = b.value(NewOp::new(Irjit::ThreadCount).result(Type::Index));
        let wanted = b.div_up(threads, self.batches);
        // Columns come first: unlike a cut between rows, it has no block packed twice.
        let blocks = b.div_up(self.columns, most_columns);
        let rounds = b.div_up(blocks, wanted);
        let blocks = b.mul(rounds, wanted);
        let columns = b.div_up(self.columns, blocks);
        let columns = b.max_imm(columns, TASK_PANELS * kernel.width());
        let columns = b.round_up(columns, kernel.width());
        let columns = b.min(columns, most_columns);

        let blocks = b.div_up(self.columns, columns);
        let parts = b.div_up(wanted, blocks);
        let rows = b.div_up(self.rows, parts);
        let rows = b.max_imm(rows, TASK_STRIPS * kernel.plan.tile.rows);
        smallvec![b.round_up(rows, kernel.plan.tile.rows), columns]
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
