//! Chooses the plan of a structured op for a machine, by its strides, its sizes and its body.

use super::dot::{self, DotProduct};
use super::plan::{InPlace, Packing, Plan, ROW, Tiling, VectorAxis};
use super::problem::Problem;
use super::space::{Axis, OUTPUT, volume};
use crate::analysis::values::is_storable;
use crate::build::LONGEST_SHORT_STRIDE;
use crate::chooser::Chooser;
use crate::machine::{Machine, RegisterTile};
use crate::prelude::*;

/// Up to this many rows use each element of the columns too seldom to repay a packed copy.
pub(super) const FEW_ROWS: i64 = 8;
/// The most words of the reduction in a cache tile. Deeper ones leave too few columns.
const DEEPEST: i64 = 512;
/// The most iterations of an op whose strided operands are read where they lie.
const SMALL_GATHER: i64 = 12 * 12 * 12;

pub(super) struct Planner<'a> {
    module: &'a Module,
    machine: &'a Machine,
    chooser: &'a Chooser,
    problem: &'a Problem,
    columns: &'a Axis,
    /// The inputs that the columns move, and the others.
    column_side: Vec<usize>,
    row_side: Vec<usize>,
    /// How many rows use each element of the column side, if that is known.
    pub rows: Option<i64>,
    /// Whether no operand is so small that an instruction could flush it to zero.
    pub may_flush: bool,
}

impl<'a> Planner<'a> {
    /// Gives `None` for an output of one element.
    pub fn new(module: &'a Module, context: &'a Context, problem: &'a Problem) -> Option<Self> {
        let (columns, others) = problem.space.parallel.split_last()?;
        let (column_side, row_side): (Vec<_>, _) =
            problem.inputs(module).into_iter().partition(|&it| columns.moves(module, it));
        let rows = volume(module, others.iter().filter(|it| !it.moves_any(module, &column_side)));
        let (machine, chooser) = (&context.machine, &context.chooser);
        let may_flush = problem.is_approximate;
        Some(Self {
            module,
            machine,
            chooser,
            problem,
            columns,
            column_side,
            row_side,
            rows,
            may_flush,
        })
    }

    pub fn plan(&self) -> Plan {
        if let Some(plan) =
            self.problem.panels.and_then(|(input, width)| self.prepacked(input, width))
        {
            return plan;
        }
        let (packed, reducing, direct) =
            (self.packed(), self.along_reduction(), self.along_columns());
        let few = |count: Option<i64>, most| count.is_some_and(|count| count <= most);
        let has_reuse = packed.is_some() && !few(self.rows, FEW_ROWS);
        let wastes_lanes = few(self.columns.extent(self.module), 3)
            && self.others().iter().all(|it| self.is_row(it));
        let best = match (packed, reducing) {
            (_, Some(plan)) if wastes_lanes || !has_reuse && !self.has_dense_columns() => plan,
            (Some(plan), _) if has_reuse && !self.is_resident(plan) => plan,
            _ => direct,
        };
        self.chooser
            .pick(best, &Vec::from_iter([packed, reducing, Some(direct)].into_iter().flatten()))
    }

    fn others(&self) -> &'a [Axis] {
        &self.problem.space.parallel[..self.problem.space.parallel.len() - 1]
    }

    fn is_row(&self, axis: &Axis) -> bool {
        !axis.moves_any(self.module, &self.column_side)
    }

    fn has_dense_columns(&self) -> bool {
        self.columns.moves_at_most(self.module, &self.column_side, 1)
    }

    fn lanes(&self) -> i64 {
        self.machine.lanes(&self.problem.accumulator_type(self.module))
    }

    /// Whether the column side is so small that a packed copy would not pay.
    fn is_resident(&self, packed: Plan) -> bool {
        let (Self { module, problem, machine, .. }, Tiling::Packed(packing)) =
            (self, packed.tiling)
        else {
            return false;
        };
        let axes = problem.space.reduction.iter().chain([self.columns]);
        let elements = volume(module, axes).unwrap_or(i64::MAX);
        let stored = packing.factors.map(|it| problem.body.operand_at(module, it));
        match stored {
            [Some(_), Some(operand)] if self.has_dense_columns() => {
                elements <= machine.l1_share() / problem.space.element_bytes(module, operand)
            }
            _ => elements.saturating_mul(self.rows.unwrap_or(i64::MAX)) <= SMALL_GATHER,
        }
    }

    /// The machine's tile for an outer product with so many columns.
    fn outer_product_tile(&self, columns: Option<i64>) -> RegisterTile {
        let RegisterTile { rows, vectors } = self.machine.outer_product(columns, self.lanes());
        let pick = |best, others| self.chooser.pick(best, others);
        RegisterTile { rows: pick(rows, &[1, 2, 3, 5]), vectors: pick(vectors, &[1, 2, 3]) }
    }

    fn vectors_for(&self, columns: Option<i64>, most: i64) -> i64 {
        columns.map_or(most, |it| ((it - 1) / self.lanes() + 1).clamp(1, most))
    }

    /// The height of the fewest tiles of at most `most` along `axis`. Tiles of nearly equal height
    /// leave no thin one at the end.
    fn even_height(&self, axis: Option<&Axis>, most: i64) -> i64 {
        match axis.map_or(Some(1), |it| it.extent(self.module)) {
            Some(size) => (size - 1) / ((size - 1) / most + 1) + 1,
            None => most,
        }
    }

    /// The best way to multiply `values` that `allows`.
    fn dot_product(
        &self,
        values: [Option<Value>; 2],
        allows: impl Fn(&DotProduct) -> bool,
    ) -> Option<DotProduct> {
        let mut all =
            DotProduct::all(self.module, self.problem, &self.machine.dot_instructions, values);
        all.retain(|it| allows(it) && (self.may_flush || !it.flushes()));
        let others: Vec<_> = all.iter().copied().map(Some).chain([None]).collect();
        self.chooser.pick(all.first().copied(), &others)
    }

    /// The way to sum a term that is no product as a distance between bytes.
    fn distances(&self, values: [Option<Value>; 2]) -> Option<DotProduct> {
        let [Some(term), None] = values else { return None };
        DotProduct::of_distances(self.module, self.machine.neighbour_sums?.distances(), term)
    }

    fn packed(&self) -> Option<Plan> {
        let Self { module, problem, .. } = *self;
        // These, such as a zero point, may go into either factor.
        let (row_side, neutral): (Vec<_>, Vec<_>) = self
            .row_side
            .iter()
            .partition(|&&it| self.others().iter().any(|axis| axis.moves(module, it)));
        let body = &problem.body;
        let one_value = |side: &[usize]| match body.frontier(module, side, &neutral)[..] {
            [value] if is_storable(module.ty(value)) => Some(value),
            _ => None,
        };
        let factors = [one_value(&row_side)?, one_value(&self.column_side)?];
        if body.sources_besides(module, body.result(module), &factors) != [OUTPUT] {
            return None;
        }
        let is_product = dot::factors(module, problem)
            .is_some_and(|pair| factors.iter().all(|&it| pair.contains(&Some(it))));
        let dot = is_product.then(|| self.dot_product(factors.map(Some), |_| true)).flatten();
        let is_wide = self
            .others()
            .last()
            .is_some_and(|it| it.continues[OUTPUT] && !it.moves_any(module, &row_side));
        let tile = self.outer_product_tile(self.columns.extent(module).filter(|_| !is_wide));
        let word_bytes = dot.map_or(module.ty(factors[ROW]).byte_size()? as i64, |_| 4);
        let packing = self.packing(factors, tile, word_bytes);
        Some(Plan { lanes: self.lanes(), dot, tiling: Tiling::Packed(packing) })
    }

    fn packing(&self, factors: [Value; 2], tile: RegisterTile, word_bytes: i64) -> Packing {
        let depth =
            1 << (self.machine.l1_share() / (tile.rows * word_bytes)).clamp(1, DEEPEST).ilog2();
        let width = tile.vectors * self.lanes();
        let is_ragged = self.columns.extent(self.module).is_none_or(|it| it % width != 0);
        Packing { factors, tile, is_ragged, depth, panel_bytes: self.machine.l2_share() }
    }

    /// The plan that reads `input` in the panels of `width` columns that it lies in.
    fn prepacked(&self, input: usize, width: i64) -> Option<Plan> {
        let Self { module, problem, machine, .. } = *self;
        let other = *self.row_side.first()?;
        let (body, columns) = (&problem.body, problem.body.element_of(module, input)?);
        // What depends on the row alone is computed for each strip, and not for each register tile.
        let factors = match body.frontier(module, &[other], &[])[..] {
            [value] if module.ty(value) == module.ty(columns) => [value, columns],
            _ => [body.element_of(module, other)?, columns],
        };
        let tile = machine.tile_of(width / self.lanes());
        let packing = self.packing(factors, tile, problem.space.element_bytes(module, other));
        // The next cache tile is fetched while this one is in use.
        let packing = Packing { panel_bytes: packing.panel_bytes / 2, ..packing };
        Some(Plan { lanes: self.lanes(), dot: None, tiling: Tiling::Packed(packing) })
    }

    fn along_columns(&self) -> Plan {
        let Self { module, machine, columns, .. } = *self;
        let others = self.others();
        let shares_loads = |axis: &Axis| self.column_side.iter().any(|&it| !axis.moves(module, it));
        let best = others.iter().rposition(shares_loads).or(others.len().checked_sub(1));
        let row_axis = self.chooser.pick(best, &Vec::from_iter((0..others.len()).map(Some)));
        let row = row_axis.map(|at| &others[at]);

        let is_near = columns.moves_at_most(module, &self.column_side, LONGEST_SHORT_STRIDE);
        let RegisterTile { mut rows, mut vectors } =
            self.outer_product_tile(columns.extent(module));
        if !row.is_some_and(|it| self.is_row(it)) {
            rows = if is_near { (machine.chains / vectors).max(1) } else { 1 };
        }
        let bound = self.rows.filter(|_| row.is_some_and(|it| self.is_row(it)));
        rows = self.even_height(row, rows).min(bound.unwrap_or(rows).max(1));
        // Each lane that is gathered is a stream of its own through the cache.
        let most = if is_near { machine.chains / rows } else { machine.streams / self.lanes() };
        if most > vectors || !is_near {
            vectors = self.vectors_for(columns.extent(module), most.max(1));
        }
        let width = vectors * self.lanes();
        let is_flat =
            others.len() <= 1 && (row.is_none() || bound.is_some_and(|it| it <= FEW_ROWS));
        let streams = self.chooser.takes(self.walks_down(width)).then_some(machine.streams);
        let tiling = InPlace {
            row_axis,
            rows,
            columns: width,
            vector_axis: VectorAxis::Columns,
            columns_outside: self.chooser.takes(is_flat),
            terms_per_pass: streams,
        };
        Plan { lanes: self.lanes(), dot: None, tiling: Tiling::InPlace(tiling) }
    }

    /// Whether a tile of `width` columns would walk down a large matrix, and miss the cache.
    fn walks_down(&self, width: i64) -> bool {
        let Self { module, problem, machine, columns, .. } = *self;
        let [terms] = &problem.space.reduction[..] else { return false };
        let is_matrix = |&it: &usize| {
            let bytes = problem.space.element_bytes(module, it);
            columns.is_unit(module, it)
                && !terms.moves_at_most(module, &[it], LONGEST_SHORT_STRIDE)
                && volume(module, [terms, columns]).is_none_or(|it| it > machine.l1_share() / bytes)
        };
        columns.extent(module).is_none_or(|it| it > width)
            && terms.extent(module).is_none_or(|it| it > 2 * machine.streams)
            && self.column_side.iter().any(is_matrix)
    }

    pub fn along_reduction(&self) -> Option<Plan> {
        let Self { module, problem, machine, columns, .. } = *self;
        let others = self.others();
        problem.combiner?;
        let (inputs, lanes) = (problem.inputs(module), self.lanes());
        let suits = |it: &Axis| {
            it.moves_at_most(module, &inputs, 1)
                && self.chooser.takes(it.extent(module).is_none_or(|it| it >= lanes))
        };
        let axis = problem.space.reduction.iter().rposition(suits)?;
        let length = problem.space.reduction[axis].extent(module).unwrap_or(i64::MAX);
        let is_plain = |it: &DotProduct| {
            !it.factors.iter().any(|it| it.is_offset()) && length >= lanes * it.group()
        };
        let dot = dot::factors(module, problem).and_then(|values| {
            let product = self.dot_product(values, is_plain);
            let is_better = |it: &DotProduct| {
                let is_one_step = product.is_some_and(|it| it.instruction.accumulates);
                length >= lanes * it.group()
                    && self.chooser.takes(it.factors[1].value.is_some() || !is_one_step)
            };
            self.distances(values).filter(is_better).or(product)
        });

        // Each register that is loaded serves a row or a column of the tile.
        let row_axis = others.iter().rposition(|it| self.is_row(it));
        let tallest = machine.vector_registers / 8;
        let tallest = self.chooser.pick(tallest.min(self.rows.unwrap_or(tallest)).max(1), &[1, 3]);
        let rows = self.even_height(row_axis.map(|at| &others[at]), tallest);
        let widest = self.chooser.pick(if rows == 1 { machine.streams } else { 4 }, &[1, 2, 5]);
        let tiling = InPlace {
            row_axis,
            rows,
            columns: widest.min(columns.extent(module).unwrap_or(widest)),
            vector_axis: VectorAxis::Reduction(axis),
            columns_outside: self.chooser.takes(self.rows.is_some_and(|it| it <= FEW_ROWS)),
            terms_per_pass: None,
        };
        Some(Plan { lanes, dot, tiling: Tiling::InPlace(tiling) })
    }
}
