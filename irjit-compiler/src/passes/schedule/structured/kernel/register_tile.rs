//! One tile of the output, whose accumulators stay in registers while it takes its terms.

use super::Kernel;
use super::walk::{self, Span};
use crate::build::{Lanes, lanes_of};
use crate::passes::schedule::reduction::Combiner;
use crate::passes::schedule::structured::plan::VectorAxis;
use crate::passes::schedule::structured::space::{Axis, OUTPUT};
use crate::prelude::*;

/// The most that a tile's body may cost for each term, if short axes of the reduction are unrolled.
const UNROLLED_COST: i64 = 64;

/// The part of the reduction that a tile takes.
pub(super) struct Terms {
    pub axes: Vec<Axis>,
    pub are_first: Value,
}

pub(super) struct Tile<'t> {
    pub kernel: Kernel<'t>,
    pub rows: &'t Axis,
    pub columns: &'t Axis,
    pub height: i64,
    /// Those of its first element.
    pub pointers: &'t [Value],
}

/// Where an accumulator begins in the tile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell {
    row: i64,
    column: i64,
}

/// What one step of a tile has loaded, so that its cells share it.
type Loaded = FxHashMap<(usize, Cell, Value), Value>;

impl Tile<'_> {
    pub fn run(&self, b: &mut Builder, vector_axis: VectorAxis, span: Span, terms: &Terms) {
        match (vector_axis, self.kernel.problem.combiner) {
            (VectorAxis::Reduction(axis), Some(combiner)) => {
                self.along_reduction(b, span.length, combiner, &terms.axes, axis)
            }
            _ => self.along_columns(b, span, terms),
        }
    }

    fn pointer(&self, b: &mut Builder, operand: usize, cell: Cell) -> Value {
        let counts = [b.index(cell.row), b.index(cell.column)];
        let offset = b.dot(&counts, &[self.rows.strides[operand], self.columns.strides[operand]]);
        b.pointer(self.pointers[operand], offset)
    }

    /// The first cell that takes the same elements of `operand` as `cell` does.
    fn first_alike(&self, module: &Module, operand: usize, cell: Cell) -> Cell {
        let kept = |axis: &Axis, at| if axis.moves(module, operand) { at } else { 0 };
        Cell { row: kept(self.rows, cell.row), column: kept(self.columns, cell.column) }
    }

    /// The `lanes` along `axis` of an operand, `offset` elements on from those of `cell`.
    fn read(
        &self,
        b: &mut Builder,
        loaded: &mut Loaded,
        (operand, cell, offset): (usize, Cell, Value),
        axis: &Axis,
        lanes: Lanes,
    ) -> Value {
        let cell = self.first_alike(b, operand, cell);
        *loaded.entry((operand, cell, offset)).or_insert_with(|| {
            let pointer = self.pointer(b, operand, cell);
            b.read_strided(pointer, offset, axis.strides[operand], lanes)
        })
    }

    /// What the `lanes` of the output from `cell` on start from.
    fn start(&self, b: &mut Builder, cell: Cell, lanes: Lanes, fill: Option<Value>) -> Value {
        let (pointer, zero) = (self.pointer(b, OUTPUT, cell), b.index(0));
        match fill {
            Some(fill) => b.splat(fill, lanes.width),
            None => b.read_strided(pointer, zero, self.columns.strides[OUTPUT], lanes),
        }
    }

    fn store(&self, b: &mut Builder, value: Value, cell: Cell, lanes: Lanes) {
        let (pointer, zero) = (self.pointer(b, OUTPUT, cell), b.index(0));
        b.write_strided(value, pointer, zero, self.columns.strides[OUTPUT], lanes);
    }

    fn along_columns(&self, b: &mut Builder, span: Span, terms: &Terms) {
        let Kernel { plan, problem, .. } = self.kernel;
        let (body, element) = (&problem.body, problem.accumulator_type(b));
        let registers = span.registers(b, plan.lanes, &element);
        let row = |row| registers.iter().map(move |&(column, lanes)| (Cell { row, column }, lanes));
        let cells: Vec<_> = (0..self.height).flat_map(row).collect();
        let starts = |b: &mut Builder, fill| -> Values {
            cells.iter().map(|&(cell, lanes)| self.start(b, cell, lanes, fill)).collect()
        };
        let starts = match problem.fill {
            Some(_) => b.if_else(terms.are_first, |b| starts(b, problem.fill), |b| starts(b, None)),
            None => starts(b, None),
        };
        let (accumulator, result) = (problem.accumulator(b), body.result(b));
        let unrolls = body.cost(b, &[]) * cells.len() as i64 <= UNROLLED_COST;
        let origin = walk::no_offsets(b, self.pointers.len());
        let ends =
            walk::nest(b, &terms.axes, unrolls, &origin, &starts, &mut |b, offsets, values| {
                let mut loaded = Loaded::default();
                let next = |(&(cell, lanes), &value): (&(Cell, Lanes), &Value)| {
                    body.evaluate(b, result, lanes.width, &[(accumulator, value)], &mut |b, it| {
                        self.read(b, &mut loaded, (it, cell, offsets[it]), self.columns, lanes)
                    })
                };
                cells.iter().zip(values).map(next).collect()
            });
        for (value, (cell, lanes)) in ends.into_iter().zip(cells) {
            self.store(b, value, cell, lanes);
        }
    }

    /// Each element has its terms spread over the lanes of some registers, which are combined at the
    /// end.
    fn along_reduction(
        &self,
        b: &mut Builder,
        width: i64,
        combiner: Combiner,
        axes: &[Axis],
        axis: usize,
    ) {
        let Kernel { machine, plan, problem } = self.kernel;
        let (mut around, element) = (axes.to_vec(), problem.accumulator_type(b));
        let along = &around.remove(axis);
        let row = |row| (0..width).map(move |column| Cell { row, column });
        let cells: Vec<_> = (0..self.height).flat_map(row).collect();
        // Fewer cells each take more registers, to keep as many steps in flight.
        let per_register = plan.lanes * plan.dot.map_or(1, |it| it.group());
        let most = along.extent(b).map_or(i64::MAX, |it| it / per_register);
        let registers = (machine.chains / cells.len() as i64).min(most).max(1);
        let masks = walk::can_mask(b, machine, &problem.space, along, &problem.inputs(b));
        let split = Split { tile: self, cells: &cells, along, per_register, registers, masks };

        let identity = combiner.identity(b, &lanes_of(&element, plan.lanes));
        let mut starts: Values = smallvec![identity; cells.len() * registers as usize];
        if !masks {
            starts.extend(vec![combiner.identity(b, &element); cells.len()]);
        }
        let origin = walk::no_offsets(b, self.pointers.len());
        let ends = walk::nest(b, &around, false, &origin, &starts, &mut |b, offsets, values| {
            split.sweep(b, offsets, values)
        });

        let (vectors, scalars) = ends.split_at(cells.len() * registers as usize);
        let join = |at: usize| {
            let own = vectors[at..].iter().step_by(cells.len()).copied();
            own.reduce(|x, y| combiner.apply(b, x, y)).unwrap_or(identity)
        };
        let joined: Values = (0..cells.len()).map(join).collect();
        let all = b.concatenate(&joined);
        let (totals, lanes) = (combiner.fold(b, all, cells.len() as i64, 1), Lanes::all(width));
        for row in 0..self.height {
            let (cell, first) = (Cell { row, column: 0 }, row * width);
            let mut total = match width {
                1 => b.lane(totals, first),
                _ => b.shuffle(totals, totals, first..first + width),
            };
            if !masks {
                let rest = b.collect_lanes(width, &mut |_, lane| scalars[(first + lane) as usize]);
                total = combiner.apply(b, total, rest);
            }
            let start = self.start(b, cell, lanes, problem.fill);
            let value = combiner.apply(b, start, total);
            self.store(b, value, cell, lanes);
        }
    }
}

/// One axis of the reduction, split among lanes.
struct Split<'s> {
    tile: &'s Tile<'s>,
    cells: &'s [Cell],
    along: &'s Axis,
    /// The terms that one register takes in a step.
    per_register: i64,
    /// For each cell.
    registers: i64,
    /// Whether the last terms are taken under a mask, and not one by one.
    masks: bool,
}

impl Split<'_> {
    /// One pass along the axis. `values` has a register for each cell, and so on for each further
    /// register, and then without masks a scalar for each.
    fn sweep(&self, b: &mut Builder, offsets: &[Value], values: &[Value]) -> Values {
        let (count, size, mut values) = (self.cells.len(), self.along.size, Values::from(values));
        let scalars = count * self.registers as usize;
        let mut stages =
            vec![(0..scalars, self.per_register, false), (0..count, self.per_register, self.masks)];
        stages.extend((!self.masks).then_some((scalars..scalars + count, 1, false)));
        stages.dedup();
        let problem = self.tile.kernel.problem;
        let element =
            problem.space.element(b, problem.inputs(b).first().copied().unwrap_or(OUTPUT)).clone();
        let mut begin = b.index(0);
        for (carried, width, is_masked) in stages {
            let step = width * (carried.len() / count) as i64;
            let end = if is_masked { size } else { b.round_down(size, step) };
            let range = [begin, end, b.index(step)];
            let next = b.scheduled_loop(range, &values[carried.clone()], |b, first, values| {
                let mut next = Values::new();
                for (register, values) in (0..).zip(values.chunks(count)) {
                    let first = b.add_imm(first, register * width);
                    let (offsets, left) =
                        (walk::advanced(b, offsets, first, self.along), b.sub(size, first));
                    let lanes = match is_masked {
                        true => b.first_lanes(left, width, &element),
                        false => Lanes::all(width),
                    };
                    next.extend(self.step(b, &offsets, lanes, values));
                }
                next
            });
            values[carried].copy_from_slice(&next);
            begin = end;
        }
        values
    }

    /// Gives each cell the terms in `lanes`.
    fn step(&self, b: &mut Builder, offsets: &[Value], lanes: Lanes, values: &[Value]) -> Values {
        let Kernel { plan, problem, .. } = self.tile.kernel;
        let (accumulator, result) = (problem.accumulator(b), problem.body.result(b));
        let mut loaded = Loaded::default();
        let next = |(&cell, &value): (&Cell, &Value)| {
            let read = &mut |b: &mut Builder, it: usize| {
                self.tile.read(b, &mut loaded, (it, cell, offsets[it]), self.along, lanes)
            };
            let Some(dot) = plan.dot.filter(|_| lanes != Lanes::ONE) else {
                let next =
                    problem.body.evaluate(b, result, lanes.width, &[(accumulator, value)], read);
                return lanes.mask.map_or(next, |mask| b.select(mask, next, value));
            };
            let words = [0, 1].map(|side| {
                let narrow = dot.narrow(b, problem, side, lanes.width, read);
                let zeros = b.int(0, &b.ty(narrow).clone());
                let narrow = lanes.mask.map_or(narrow, |mask| b.select(mask, narrow, zeros));
                dot.words_along(b, narrow)
            });
            dot.accumulate(b, value, words)
        };
        self.cells.iter().zip(values).map(next).collect()
    }
}
