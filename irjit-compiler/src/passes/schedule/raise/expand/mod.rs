//! Scalar expansion: the sums that a nest forms for each pair of a row and a column get temporaries, so that
//! they can be contractions whatever the nest does with them. A search for the nearest centre becomes:
//!
//! ```text
//! for each band I of rows:
//!     sums[i, j] += (p[i, k] - c[j, k])²    for i in I, and for all j and k
//!     the nest as written                   for i in I, reading sums[i, j]
//! ```
//!
//! Only the sums run early, and they read nothing that the nest writes. All else keeps its order.
//! Where the nest leaves out the diagonal, or a triangle, a band still computes a whole rectangle.

mod bands;
mod sum;

use super::statement::passes_on;
use super::{is_counted, is_quiet, is_short};
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::linear::Linear;
use crate::analysis::loops::{counting_loop, inner_loops, is_loop};
use crate::analysis::roots::has_true_sizes;
use crate::passes::schedule::loops::Shareable;
use crate::prelude::*;
use sum::Sum;

pub(super) struct Expansion<'a> {
    /// The loops around the sums, from the outside in. The first goes over the rows.
    kept: Vec<Loop>,
    /// The one of them that goes over the columns.
    columns: Loop,
    /// The loops over the terms, from the outside in.
    terms: Vec<Loop>,
    /// One for each value that those carry.
    sums: Vec<Sum<'a>>,
    /// Whether a band computes sums that the nest leaves out.
    is_speculative: bool,
    /// Whether the rest of the nest has checks.
    can_fail: bool,
    /// Whether bands may run on several threads.
    is_parallel: bool,
    /// Whether a column's sums lie side by side, so that each row can have a lane of its own.
    is_transposed: bool,
}

impl<'a> Expansion<'a> {
    pub fn of(
        module: &Module,
        context: &Context,
        rows: Loop,
        accesses: &'a Accesses,
    ) -> Option<Self> {
        let mut all =
            inner_loops(module, rows.op).filter_map(|op| Self::at(module, rows, accesses, op));
        let mut expansion = all.find(|it| context.chooser.takes(!it.suits_loops(module)))?;
        let is_shareable = Shareable::of(module, rows, accesses).is_ok();
        expansion.is_parallel = is_shareable && module[rows.op].results.is_empty();
        expansion.is_transposed = context.chooser.takes(
            is_shareable && !accesses.can_fail && expansion.only_reduces_columns(module, accesses),
        );
        Some(expansion)
    }

    /// The expansion of the sums that the loop `op` gives.
    fn at(module: &Module, rows: Loop, accesses: &'a Accesses, op: Op) -> Option<Self> {
        let counted = |op| Loop::of(module, op).filter(|&it| is_counted(module, it));
        let inner = |&outer: &Loop| {
            let mut loops = module[outer.body].ops.iter().copied().filter_map(counted);
            loops.find(|&it| passes_on(module, outer, it))
        };
        let terms = Vec::from_iter(std::iter::successors(Some(counted(op)?), inner));
        let (mut kept, mut branches) = (Vec::new(), 0);
        for inside in module.ancestors(op).take_while(|&it| it != rows.op) {
            match is_off_diagonal(module, rows, inside) {
                true => branches += 1,
                false => kept.insert(0, counted(module.parent_op(inside)?)?),
            }
        }
        let is_fixed = |it: &Loop| rows.has_invariant_bounds(module, *it);
        let varying = Vec::from_iter(kept.iter().copied().filter(|it| !is_fixed(it)));
        let cuts = branches + varying.len();
        let only_reads = |op: &Operation| is_quiet(op) && !op.is(MemRef::Store);
        // Two cuts may leave no pair at all, and then all of a band's work would be in vain.
        let is_regular = cuts <= 1
            && varying.iter().all(|&it| is_triangular(module, rows, it))
            && terms.iter().all(is_fixed)
            && module.walk(op).all(|it| only_reads(&module[it]))
            && module[rows.op].results.iter().all(|&it| !module.ty(it).is_memref());
        is_regular.then_some(())?;

        let sums =
            (0..module[op].results.len()).map(|at| Sum::of(module, accesses, [&kept, &terms], at));
        let sums: Vec<_> = sums.collect::<Option<_>>()?;
        let mut contractions = sums.iter().filter(|it| it.statement.is_contraction(module));
        let columns = contractions.find_map(|it| columns_of(module, it, &kept, &terms))?;
        let is_speculative = cuts > 0;
        let can_test = |it: &Sum| it.inputs().all(|it| has_true_sizes(module, it.memref));
        (!is_speculative || sums.iter().all(can_test)).then_some(Self {
            kept,
            columns,
            terms,
            sums,
            is_speculative,
            can_fail: accesses.can_fail,
            is_parallel: false,
            is_transposed: false,
        })
    }

    fn rows(&self) -> Loop {
        self.kept[0]
    }

    /// Whether its terms will be unrolled, or it has several filters that share their loads of an image.
    fn suits_loops(&self, module: &Module) -> bool {
        let is_image = |it: &Access| {
            let last = it.subscripts().last();
            it.uses(self.rows().induction_var)
                && last.is_some_and(|it| it.coefficient(self.columns.induction_var) == 1)
        };
        let filters =
            self.sums.iter().filter(|it| it.statement.inputs.iter().copied().any(is_image));
        self.terms.iter().all(|&it| is_short(module, it)) || filters.count() > 1
    }

    /// Whether all rows go over the same columns, in the nest's only other loop, and take no element
    /// of their own for each.
    fn only_reduces_columns(&self, module: &Module, accesses: &Accesses) -> bool {
        let (rows, columns) = (self.rows(), self.columns);
        let is_rest = |op: Op| !module.ancestors(op).any(|it| it == self.terms[0].op);
        let is_other_loop = |op: Op| is_loop(&module[op]) && op != columns.op && is_rest(op);
        let is_matrix = |it: &Access| it.uses(rows.induction_var) && it.uses(columns.induction_var);
        !is_triangular(module, rows, columns)
            && !module.walk(rows.op).skip(1).any(is_other_loop)
            && !accesses.list.iter().any(|it| is_rest(it.op) && is_matrix(it))
    }
}

/// The loop among `kept` with which the first makes the rows and columns of `sum`: each has a factor
/// of its own, or else one factor serves both, as a filter does.
fn columns_of(module: &Module, sum: &Sum, kept: &[Loop], terms: &[Loop]) -> Option<Loop> {
    if let &[rows, columns] = kept {
        return (sum.shares(terms, rows, None) && sum.shares(terms, columns, None))
            .then_some(columns);
    }
    let partner = |loops: &[Loop]| {
        let (&rows, inner) = loops.split_first().filter(|it| !is_short(module, *it.0))?;
        inner.iter().copied().rfind(|&it| {
            !is_short(module, it)
                && sum.shares(terms, rows, Some(it))
                && sum.shares(terms, it, Some(rows))
        })
    };
    // A loop further in needs smaller temporaries.
    partner(kept).filter(|_| (1..kept.len()).all(|at| partner(&kept[at..]).is_none()))
}

/// Whether one bound of `inner` keeps step with the row, and the other is fixed.
fn is_triangular(module: &Module, rows: Loop, inner: Loop) -> bool {
    let follows = |bound| {
        let sum = Linear::of(module, bound);
        sum.coefficient(rows.induction_var) == 1
            && sum
                .terms
                .iter()
                .all(|it| it.0 == rows.induction_var || rows.is_invariant(module, it.0))
    };
    let [lower, upper] = [inner.lower, inner.upper];
    follows(lower) && rows.is_invariant(module, upper)
        || follows(upper) && rows.is_invariant(module, lower)
}

/// Whether `op` stands directly in a branch that runs where the row differs from another loop's index.
fn is_off_diagonal(module: &Module, rows: Loop, op: Op) -> bool {
    let differs = || {
        let branch = scf::If::cast(module, module.parent_op(op)?)?;
        let arith::CmpI { predicate, lhs, rhs } = arith::CmpI::defining(module, branch.condition)?;
        let other = if lhs == rows.induction_var { rhs } else { lhs };
        let has_row = other != rows.induction_var && [lhs, rhs].contains(&rows.induction_var);
        counting_loop(module, other).filter(|_| has_row)?;
        let is_then = module[op].parent == Some(branch.then_block);
        Some(predicate == if is_then { IntPredicate::Ne } else { IntPredicate::Eq })
    };
    differs() == Some(true)
}
