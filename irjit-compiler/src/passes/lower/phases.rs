//! A filter that widens its pixels and narrows its result is computed in *phases*: for bytes that
//! become 16 bits, first the even lanes and then the odd.
//!
//! A mask or a shift then widens a lane where it lies, so no lane moves. And the odd lanes of one load
//! are the even lanes of the next, so a window's taps share them.

use crate::analysis::effects::is_speculatable;
use crate::analysis::linear::Linear;
use crate::analysis::uses::Uses;
use crate::analysis::values::uniform_constant;
use crate::build::lanes_of;
use crate::prelude::*;

pub(super) const PASS: Pass =
    Pass::optimising("split-phases", run).on(|op| op == Arith::TruncI.into());

/// With fewer taps, LLVM may know one instruction for it all, such as an average.
const FEWEST_TAPS: usize = 3;

fn run(module: &mut Module, context: &Context) {
    let uses = Uses::within(module, module.root);
    let blocks: Vec<_> = module.walk(module.root).flat_map(|op| module.blocks(op)).collect();
    let plan = |block| {
        let filter = Filter::of(module, block).filter(|it| it.is_closed(module, &uses))?;
        let Shape { lanes, narrow, .. } = filter.shape;
        let pays = !context.machine.has_widening_arithmetic
            && lanes * narrow / 8 >= context.machine.integer_vector_bytes
            && filter.taps.len() >= FEWEST_TAPS
            && filter.has_neighbours();
        context.chooser.takes(pays).then_some((block, filter))
    };
    let mut filters: FxHashMap<_, _> = blocks.into_iter().filter_map(plan).collect();
    if !filters.is_empty() {
        rewrite_inner_first(module, module.root, |b, op| {
            Some(smallvec![filters.get_mut(&b.block)?.rebuild(b, op)?])
        });
    }
}

/// The lanes of a filter's vectors, and the bits in each before and after it is widened.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    lanes: i64,
    narrow: i64,
    wide: i64,
}

impl Shape {
    fn between(narrow: &Type, wide: &Type) -> Option<Self> {
        let lanes = narrow.element_count().filter(|_| narrow.is_vector() && narrow.rank() == 1)?;
        let [narrow, wide] = [narrow.element().width()?, wide.element().width()?].map(i64::from);
        let suits = matches!((narrow, wide), (8, 16 | 32) | (16, 32));
        (suits && lanes >= 8 && lanes.count_ones() == 1).then_some(Self { lanes, narrow, wide })
    }

    fn phases(self) -> i64 {
        self.wide / self.narrow
    }

    /// The type of one phase.
    fn of_phase(self, element: &Type) -> Type {
        lanes_of(element, self.lanes / self.phases())
    }

    fn words(self) -> Type {
        self.of_phase(&Type::int(self.wide as u32))
    }
}

/// Where a vector's first lane comes from. Lanes from the same place are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    /// The number of a row, as it is between two writes to memory.
    row: usize,
    column: i64,
}

/// Narrow lanes that are widened.
#[derive(Clone, Copy)]
struct Tap {
    input: Value,
    place: Place,
    is_signed: bool,
}

/// The ops of one block that lie between widening and narrowing.
struct Filter {
    shape: Shape,
    /// By the widened value.
    taps: FxHashMap<Value, Tap>,
    /// The taps' values, and all that is computed from them.
    wide: FxHashSet<Value>,
    /// The ops that narrow, each with the wide value that it takes.
    ends: FxHashMap<Op, Value>,
    /// The phases that have been built: of the wide values, and of the lanes from a place on.
    phases: FxHashMap<Value, Values>,
    widened: FxHashMap<(Place, bool), Value>,
}

impl Filter {
    fn of(module: &Module, block: Block) -> Option<Self> {
        let ops = &module[block].ops;
        let shape = ops.iter().find_map(|&op| {
            Shape::between(
                module.ty(module[op].results.first().copied()?),
                module.ty(narrowed(module, op)?),
            )
        })?;
        let (taps, wide, ends, phases, widened) = Default::default();
        let (mut this, mut rows) =
            (Self { shape, taps, wide, ends, phases, widened }, Rows::default());
        for &op in ops {
            rows.pass(module, op);
            let &[result] = &module[op].results[..] else { continue };
            let has_shape =
                |narrow, wide| Shape::between(module.ty(narrow), module.ty(wide)) == Some(shape);
            if let Some((input, is_signed)) =
                widening(module, op).filter(|it| has_shape(it.0, result))
            {
                this.taps.insert(result, Tap { input, place: rows.place(input), is_signed });
                this.wide.insert(result);
            } else if this.computes(module, &module[op]) {
                this.wide.insert(result);
            } else if let Some(input) = narrowed(module, op).filter(|&it| has_shape(result, it)) {
                this.ends.extend(this.wide.contains(&input).then_some((op, input)));
            }
        }
        (!this.ends.is_empty()).then_some(this)
    }

    /// Whether `op` is elementwise on wide values and on those that are alike in all lanes.
    fn computes(&self, module: &Module, op: &Operation) -> bool {
        let fits = |it: Value| {
            let bits = module.ty(it).element().width().map(i64::from);
            module.ty(it).is_vector() && (bits == Some(1) || bits == Some(self.shape.wide))
        };
        let is_known = |&it: &Value| self.wide.contains(&it) || is_uniform(module, it);
        matches!(op.kind, OpKind::Arith(_) | OpKind::Math(_))
            && op.operands.iter().chain(&op.results).all(|&it| fits(it))
            && op.operands.iter().any(|it| self.wide.contains(it))
            && op.operands.iter().all(is_known)
    }

    /// Whether nothing else needs the wide values, which would then be computed twice.
    fn is_closed(&self, module: &Module, uses: &Uses) -> bool {
        let is_end = |op: &Op| self.ends.contains_key(op);
        let is_own = |op: &Op| match module[*op].results[..] {
            [result] => self.wide.contains(&result) || uses.of(result).iter().all(is_end),
            _ => false,
        };
        self.wide.iter().flat_map(|&it| uses.of(it)).all(|op| is_end(op) || is_own(op))
    }

    fn has_neighbours(&self) -> bool {
        let places: FxHashSet<_> = self.taps.values().map(|it| it.place).collect();
        places.iter().any(|it| places.contains(&it.moved(1)))
    }

    /// Builds the phases of a wide value beside `op`. Gives what replaces an op that narrows.
    fn rebuild(&mut self, b: &mut Builder, op: Op) -> Option<Value> {
        let (shape, result) = (self.shape, *b[op].results.first()?);
        if let Some(input) = self.ends.get(&op) {
            return Some(join(b, shape, &self.phases[input], b.ty(result).clone()));
        }
        let ty = shape.of_phase(b.ty(*self.wide.get(&result)?).element());
        let phase = |phase: i64| match self.taps.get(&result) {
            Some(tap) => {
                let key = (tap.place.moved(phase), tap.is_signed);
                let words = *self.widened.entry(key).or_insert_with(|| tap.widen(b, shape, phase));
                if ty.element().is_float() {
                    b.cast(Arith::SIToFP, words, ty.clone())
                } else {
                    words
                }
            }
            None => {
                let old = b[op].clone();
                let operand = |it: &Value| match self.phases.get(it) {
                    Some(phases) => phases[phase as usize],
                    None => shortened(b, *it, shape),
                };
                let operands: Values = old.operands.iter().map(operand).collect();
                b.value(
                    NewOp::new(old.kind).operands(&operands).result(ty.clone()).inheriting(&old),
                )
            }
        };
        let phases = (0..shape.phases()).map(phase).collect();
        self.phases.insert(result, phases);
        None
    }
}

impl Place {
    fn moved(self, columns: i64) -> Self {
        Self { column: self.column.wrapping_add(columns), ..self }
    }
}

impl Tap {
    fn widen(self, b: &mut Builder, shape: Shape, phase: i64) -> Value {
        let (words, Shape { narrow, wide, .. }) =
            (b.cast(Vector::BitCast, self.input, shape.words()), shape);
        if self.is_signed {
            let at_top = b.binary_imm(Arith::ShLI, words, wide - (phase + 1) * narrow);
            return b.binary_imm(Arith::ShRSI, at_top, wide - narrow);
        }
        let at_bottom = b.binary_imm(Arith::ShRUI, words, phase * narrow);
        b.binary_imm(Arith::AndI, at_bottom, (1 << narrow) - 1)
    }
}

/// Numbers the rows that a block loads from.
#[derive(Default)]
struct Rows {
    count: usize,
    /// By the memref and the subscripts, less the last one's constant. A write empties it.
    unchanged: FxHashMap<(Value, Vec<Linear>), usize>,
    places: FxHashMap<Value, Place>,
}

impl Rows {
    fn pass(&mut self, module: &Module, op: Op) {
        if !module[op].is(Vector::Load) {
            if !module[op].is(MemRef::Load) && !is_speculatable(module, &module[op]) {
                self.unchanged.clear();
            }
            return;
        }
        let vector::PlainAccess { base, indices, .. } = OpView::of(module, op);
        if module.ty(base).element().is_vector() {
            return;
        }
        let mut subscripts: Vec<_> = indices.iter().map(|&it| Linear::of(module, it)).collect();
        let column = subscripts.last_mut().map_or(0, |it| std::mem::take(&mut it.constant));
        self.count += 1;
        let row = *self.unchanged.entry((base, subscripts)).or_insert(self.count);
        self.places.insert(module[op].result(), Place { row, column });
    }

    /// What is not loaded is a row of its own.
    fn place(&mut self, vector: Value) -> Place {
        self.count += 1;
        *self.places.entry(vector).or_insert(Place { row: self.count, column: 0 })
    }
}

/// The integers that `op` widens, and whether they are signed.
fn widening(module: &Module, op: Op) -> Option<(Value, bool)> {
    let is_signed = match module[op].kind {
        OpKind::Arith(Arith::ExtSI | Arith::SIToFP) => true,
        OpKind::Arith(Arith::ExtUI | Arith::UIToFP) => false,
        _ => return None,
    };
    Some((arith::Cast::of(module, op).input, is_signed))
}

/// What `op` truncates, from before any extension that makes no difference to that.
fn narrowed(module: &Module, op: Op) -> Option<Value> {
    let input = module[op].is(Arith::TruncI).then(|| arith::Cast::of(module, op).input)?;
    let bits = |it: Value| module.ty(it).element().width();
    let earlier = module.defining_op(input).and_then(|it| widening(module, it));
    Some(earlier.map(|it| it.0).filter(|&it| bits(it) > bits(module[op].result())).unwrap_or(input))
}

fn is_uniform(module: &Module, vector: Value) -> bool {
    uniform_constant(module, vector).is_some()
        || vector::Broadcast::defining(module, vector)
            .is_some_and(|it| !module.ty(it.source).is_vector())
}

/// A vector that is alike in all lanes, with as many as a phase has.
fn shortened(b: &mut Builder, uniform: Value, shape: Shape) -> Value {
    let ty = shape.of_phase(b.ty(uniform).element());
    match uniform_constant(b, uniform) {
        Some(constant) => b.splat_of(constant, &ty),
        None => b.shuffle(uniform, uniform, 0..shape.lanes / shape.phases()),
    }
}

/// The vector of type `narrow` that has the low bits of each phase in turn.
fn join(b: &mut Builder, shape: Shape, phases: &[Value], narrow: Type) -> Value {
    let mut words = b.int(0, &shape.words());
    for (phase, &value) in (0..).zip(phases) {
        let low = b.binary_imm(Arith::AndI, value, (1 << shape.narrow) - 1);
        let placed = b.binary_imm(Arith::ShLI, low, phase * shape.narrow);
        words = b.or(words, placed);
    }
    b.cast(Vector::BitCast, words, narrow)
}
