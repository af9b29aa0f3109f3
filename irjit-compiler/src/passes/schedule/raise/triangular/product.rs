//! A contraction of three loops whose bounds depend on each other, and its rectangle in one block.

use super::domain::{Bound, Holds, Range, Ranges};
use crate::analysis::dependence::{Access, Loop};
use crate::analysis::distinct::has_distinct_elements;
use crate::passes::schedule::raise::generic::{self, Space};
use crate::passes::schedule::raise::statement::{Accumulator, Statement};
use crate::prelude::*;
use crate::structured::Operand;

pub(super) struct Product<'a> {
    pub statement: Statement<'a>,
    /// The induction variables of the two loops that move the accumulator, from the outside in.
    pub kept: [Value; 2],
    pub reduced: Loop,
    pub reduced_bounds: Vec<Bound>,
    /// The bound between the two kept loops.
    diagonal: Option<Bound>,
    /// The bounds between the reduction and a kept loop. They all limit one end of the reduction.
    limits: Vec<Bound>,
    /// Whether the terms that are left to the nest come before the rectangle's.
    pub starts_early: bool,
}

/// The part of a product that one block gives to a generic.
///
/// Its rows and columns are the least box around the block's elements. The accumulators of that box lie
/// in scratch memory, so that those beyond the diagonal can be computed and dropped.
pub(super) struct Rectangle {
    /// The induction variables of the rows and the columns.
    axes: [Value; 2],
    /// For all three loops.
    ranges: Ranges,
    /// The terms that are left to the nest, unless it has none.
    pub rest: Option<Range>,
}

impl<'a> Product<'a> {
    pub fn of(module: &Module, statement: Statement<'a>) -> Option<Self> {
        let loops = <[Loop; 3]>::try_from(&statement.loops[..]).ok()?;
        let is_kept = |it: &Loop| match statement.accumulator {
            Accumulator::Stored(store) => {
                store.uses(it.induction_var) && has_distinct_elements(module, store.memref)
            }
            Accumulator::Carried { depth } => loops[..depth].contains(it),
        };
        let (kept, reduced): (Vec<_>, Vec<_>) = loops.into_iter().partition(is_kept);
        let (&[outer, inner], &[reduced]) = (&kept[..], &reduced[..]) else { return None };
        let kept = [outer.induction_var, inner.induction_var];

        let (mut reduced_bounds, mut related) = (Vec::new(), Vec::new());
        for (depth, &counted) in loops.iter().enumerate() {
            let bounds = Bound::all_of(module, loops[0], &loops[..depth], counted)?;
            related.extend(bounds.iter().filter(|it| it.variables.len() == 2).cloned());
            reduced_bounds.extend(bounds.into_iter().filter(|_| counted == reduced));
        }
        let term = reduced.induction_var;
        let (limits, mut diagonals): (Vec<_>, Vec<_>) =
            related.into_iter().partition(|it| it.variables.contains(&term));
        // With one diagonal, each row and each column of a rectangle has an element that the nest
        // updates. So an input that only one of them moves is read where the nest reads it too.
        let fits = diagonals.len() <= 1
            && statement.inputs.iter().all(|input| !kept.iter().all(|&it| input.uses(it)))
            && limits.iter().all(|it| it.is_below(term) == limits[0].is_below(term));
        let (diagonal, starts_early) = (diagonals.pop(), limits.iter().any(|it| it.is_below(term)));
        fits.then_some(Self {
            statement,
            kept,
            reduced,
            reduced_bounds,
            diagonal,
            limits,
            starts_early,
        })
    }

    /// Whether some terms depend on the element, and so are left to the nest.
    pub fn has_rest(&self) -> bool {
        !self.limits.is_empty()
    }

    /// The limits of the reduction, with those that follow from them for a `blocked` loop.
    pub fn limits(&self, blocked: &[Value]) -> Vec<Bound> {
        let term = self.reduced.induction_var;
        let implied = |it: &Bound| it.chained(self.diagonal.as_ref()?, it.partner(term)?);
        let is_blocked = |it: &Bound| it.partner(term).is_some_and(|it| blocked.contains(&it));
        self.limits
            .iter()
            .cloned()
            .chain(self.limits.iter().filter_map(implied).filter(is_blocked))
            .collect()
    }

    /// Whether blocks of these loops leave most terms to rectangles. A loop that limits the reduction
    /// must be blocked, or kept away from it by the diagonal.
    pub fn gains_from(&self, blocked: &[Value]) -> bool {
        let is_tight = |limit: &Bound| {
            let is_near = |partner| {
                blocked.contains(&partner)
                    || self
                        .diagonal
                        .as_ref()
                        .is_some_and(|it| it.is_below(partner) == limit.is_below(partner))
            };
            limit.partner(self.reduced.induction_var).is_some_and(is_near)
        };
        self.limits.iter().all(is_tight)
    }

    /// The kept induction variables, with the one that walks along the rows of `target` last.
    pub fn axes(&self, target: &Access) -> [Value; 2] {
        let [outer, inner] = self.kept;
        let is_transposed = target.subscripts().last().is_some_and(|it| it.coefficient(outer) != 0);
        if is_transposed { [inner, outer] } else { [outer, inner] }
    }

    /// The rectangle where the nest's loops are within `hulls`, and some kept ones within `block`.
    pub fn rectangle(
        &self,
        b: &mut Builder,
        target: &Access,
        hulls: &Ranges,
        block: &Ranges,
    ) -> Rectangle {
        let (term, mut ranges) = (self.reduced.induction_var, Ranges::default());
        for variable in self.kept {
            let side = block.get(&variable).copied().unwrap_or_default();
            ranges.insert(variable, hulls[&variable].intersection(b, side));
        }
        if let Some(diagonal) = &self.diagonal {
            self.kept.into_iter().for_each(|it| diagonal.narrow(b, it, &mut ranges));
        }
        // The test of dependences has taken the limits to hold throughout the block.
        let mut around = ranges.clone();
        around.extend(block);
        let mut terms = hulls[&term];
        for limit in self.limits(&Values::from_iter(block.keys().copied())) {
            let allowed = limit.range(b, term, Holds::ForAll, &around);
            terms = terms.intersection(b, allowed);
        }
        ranges.insert(term, terms);
        let rest = self.limits.first().map(|limit| match limit.is_below(term) {
            true => Range { first: None, last: terms.first.map(|it| b.add_imm(it, -1)) },
            false => Range { first: terms.last.map(|it| b.add_imm(it, 1)), last: None },
        });
        Rectangle { axes: self.axes(target), ranges, rest }
    }
}

impl Rectangle {
    /// Zeroed memory for the accumulators.
    pub fn scratch(&self, b: &mut Builder, product: &Product) -> Value {
        let sizes = self.axes.map(|it| self.ranges[&it].side(b).1);
        b.alloc(&sizes, b.ty(product.statement.after).clone())
    }

    /// The indices into the scratch memory in a copy of the nest, whose induction variables `map` has.
    pub fn element(&self, b: &mut Builder, map: &ValueMap) -> [Value; 2] {
        self.axes.map(|it| {
            let (first, _) = self.ranges[&it].side(b);
            b.sub(map[&it], first)
        })
    }

    /// Gives the accumulators their terms. They are in `scratch`, or else where the product stores them.
    pub fn multiply(&self, b: &mut Builder, product: &Product, scratch: Option<Value>) {
        let (statement, variables) = (&product.statement, product.statement.induction_vars());
        let sides: Vec<_> = variables.iter().map(|it| self.ranges[it].side(b)).collect();
        let space = Space::within(&statement.loops, sides);
        let dims = self.axes.iter().filter_map(|axis| variables.iter().position(|it| it == axis));
        let map = AffineMap::projection(variables.len(), dims);
        let has_terms = space.has_iterations(b);
        b.if_then(has_terms, |b| {
            let sums = scratch.unwrap_or_else(|| self.scratch(b, product));
            self.for_each_element(b, product, |b, own, (memref, indices)| {
                let element = b.load_proven(memref, indices);
                b.store_proven(element, sums, own);
            });
            let inputs = self.inputs(b, product, &space);
            generic::build(b, statement, inputs, Operand::new(sums, map));
            self.for_each_element(b, product, |b, own, (memref, indices)| {
                let element = b.load_proven(sums, own);
                b.store_proven(element, memref, indices);
            });
        });
    }

    /// A kernel packs one factor of the columns. Where there are several, as in a rank-2k update, it
    /// reads them where they lie, so those whose columns lie apart are transposed first.
    fn inputs(&self, b: &mut Builder, product: &Product, space: &Space) -> Vec<Operand> {
        let (statement, columns) = (&product.statement, self.axes[1]);
        let is_matrix = |it: &Access| it.uses(columns) && it.uses(product.reduced.induction_var);
        let are_several = statement.inputs.iter().filter(|it| is_matrix(it)).count() > 1;
        let mut inputs = space.inputs(b, statement);
        for (input, access) in inputs.iter_mut().zip(&statement.inputs) {
            let is_dense =
                access.subscripts().last().is_some_and(|it| it.coefficient(columns) != 0);
            if are_several && is_matrix(access) && !is_dense {
                *input = space.transposed(b, input);
            }
        }
        inputs
    }

    /// Gives `body` each element on this side of the diagonal that the product stores, with its
    /// indices in the scratch memory and its own place.
    fn for_each_element(
        &self,
        b: &mut Builder,
        product: &Product,
        body: impl FnOnce(&mut Builder, &[Value], (Value, &[Value])),
    ) {
        let Accumulator::Stored(store) = product.statement.accumulator else { return };
        let range = |b: &mut Builder, range: Range| {
            let (first, size) = range.side(b);
            [first, b.add(first, size), b.index(1)]
        };
        let [rows, columns] = self.axes;
        let outer = range(b, self.ranges[&rows]);
        b.for_op(outer, &[], |b, row, _| {
            let mut ranges = self.ranges.clone();
            ranges.insert(rows, Range::new(row, row));
            product.diagonal.iter().for_each(|it| it.narrow(b, columns, &mut ranges));
            let inner = range(b, ranges[&columns]);
            b.for_op(inner, &[], |b, column, _| {
                let map = ValueMap::from_iter([(rows, row), (columns, column)]);
                let indices: Values =
                    store.subscripts().iter().map(|it| b.linear(it, &map)).collect();
                let own = self.element(b, &map);
                body(b, &own, (store.memref, &indices));
                Values::new()
            });
            Values::new()
        });
    }
}
