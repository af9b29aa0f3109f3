//! Builds the loops over a nest's blocks, and the phases of each.

use super::blocking::{Blocking, Phase, phase_of_rectangle};
use super::domain::{Range, Ranges};
use super::nest::Role;
use super::part::{Part, Runs};
use super::product::{Product, Rectangle};
use crate::prelude::*;
use arith::FastMath;

/// Into about how many blocks an axis is cut. One such share of the terms is wasted or left to loops.
const BLOCKS: i64 = 16;
/// The same where those loops have the reduction innermost, and so may stay scalar.
const BLOCKS_OF_SHORT_SUMS: i64 = 48;
/// The most register tiles across a block. Wider ones would save no more of the copying.
const MOST_TILES: i64 = 8;

/// Appends the blocked nest, with the `original` for the sizes that blocks do not suit. Gives the
/// op that chooses between them, or `None` where the sizes are known not to suit.
pub(super) fn build(
    b: &mut Builder,
    context: &Context,
    blocking: &Blocking,
    original: Op,
) -> Option<Op> {
    let (nest, chooser) = (blocking.nest, &context.chooser);
    let (product, hulls) = (&nest.products[0], nest.hulls(b));
    let has_short_sums =
        product.has_rest() && product.statement.loops.last() == Some(&product.reduced);
    let lanes = context.machine.lanes(b.ty(product.statement.after));
    // Short sums cost more than the narrowest tile that still shares its loads does.
    let columns = has_short_sums.then_some(2 * lanes);
    let width = context.machine.outer_product(columns, lanes).vectors * lanes;
    let width = chooser.pick(width, &[1, 2, 3, 4, 5, 8]);
    let hull = |axis: usize| {
        let ranges = blocking.coordinates.iter().map(|it| hulls[&it[axis]]);
        ranges.reduce(|x, y| x.hull(b, y)).unwrap_or_default().side(b)
    };
    let sides: Vec<_> = (0..blocking.axes.len()).map(hull).collect();

    let mut conditions: Values = nest.all_bounds().map(|it| it.1.is_modest(b)).collect();
    for (&axis, &(_, size)) in blocking.axes.iter().zip(&sides) {
        conditions.push(b.cmp_imm(IntPredicate::Sgt, size, width));
        conditions.push(is_within_an_input(b, product, axis, size));
    }
    for product in &nest.products {
        for variable in product.kept {
            let (_, size) = hulls[&variable].side(b);
            conditions.push(is_within_an_input(b, product, variable, size));
        }
    }
    let suits = b.all(&conditions);
    if b.constant_bool(suits) == Some(false) {
        return None;
    }
    let along = if sides.len() == 1 { "one axis" } else { "both axes" };
    context.remark(
        b.span,
        format!("triangular: blocked along {along}, with a contraction in each block"),
    );

    // In the order written, each short sum would wait for the one before.
    let pinned = blocking.axes.iter().position(|&it| it == product.kept[1]);
    let pinned = pinned.filter(|_| chooser.takes(has_short_sums));
    let count = if has_short_sums { BLOCKS_OF_SHORT_SUMS } else { BLOCKS };
    let blocks = Blocks { blocking, hulls: &hulls, width, count, pinned };
    let blocked = b.yielding_region(&[], |b, _| {
        blocks.cut(b, &sides, &[]);
        Values::new()
    });
    let plain = b.yielding_region(&[], |b, _| {
        b.copy(original, &mut ValueMap::default());
        Values::new()
    });
    Some(b.build(NewOp::new(Scf::If).operand(suits).region(blocked).region(plain)))
}

/// Whether an input is as long as `size` along a loop. A nest that hardly runs may have far wider
/// bounds, and its blocks would take time and memory that it does not.
fn is_within_an_input(b: &mut Builder, product: &Product, variable: Value, size: Value) -> Value {
    let place = product.statement.inputs.iter().find_map(|input| {
        Some((
            input.memref,
            input.subscripts().iter().position(|it| it.coefficient(variable) != 0)?,
        ))
    });
    let Some((memref, dim)) = place else { return b.bool(false) };
    let sizes = b.sizes(memref);
    let (fits, is_empty) = (b.cmp(IntPredicate::Sle, size, sizes[dim]), b.is_empty(&sizes));
    let has_elements = b.not(is_empty);
    b.and(fits, has_elements)
}

struct Blocks<'k> {
    blocking: &'k Blocking<'k, 'k>,
    hulls: &'k Ranges,
    /// A block's size is a multiple of this.
    width: i64,
    /// About how many blocks there are along an axis.
    count: i64,
    /// The axis along which the copies of the nest take one coordinate after another.
    pinned: Option<usize>,
}

/// What one block has for a product.
struct Share<'s> {
    product: &'s Product<'s>,
    /// That of the rectangle.
    phase: Phase,
    rectangle: Rectangle,
    /// Where a carried accumulator lies between the phases.
    scratch: Option<Value>,
}

impl Blocks<'_> {
    /// Loops over the blocks of the axes with these starts and sizes, inside `block` of the others.
    fn cut(&self, b: &mut Builder, sides: &[(Value, Value)], block: &[Range]) {
        let Some((&(start, size), inner)) = sides.split_first() else {
            return self.block(b, block);
        };
        let all = b.index(self.count * self.width);
        let tiles = b.divide(Arith::DivUI, size, all);
        let tiles = b.max_imm(tiles, 1);
        let tiles = b.min_imm(tiles, MOST_TILES);
        let (end, step) = (b.add(start, size), b.mul_imm(tiles, self.width));
        b.for_op([start, end, step], &[], |b, first, _| {
            let next = b.add(first, step);
            let next = b.min(next, end);
            let range = Range::new(first, b.add_imm(next, -1));
            self.cut(b, inner, &[block, &[range]].concat());
            Values::new()
        });
    }

    fn block(&self, b: &mut Builder, block: &[Range]) {
        let Blocking { nest, coordinates, .. } = self.blocking;
        let mut shares = FxHashMap::default();
        for (update, own) in nest.updates.iter().zip(coordinates) {
            let Some(number) = update.product() else { continue };
            let (product, phase) = (&nest.products[number], phase_of_rectangle(number));
            let block = own.iter().copied().zip(block.iter().copied()).collect();
            let rectangle = product.rectangle(b, update.target, self.hulls, &block);
            let scratch =
                matches!(update.role, Role::Start(_)).then(|| rectangle.scratch(b, product));
            shares.insert(update.op, Share { product, phase, rectangle, scratch });
        }
        for phase in 0..=2 * nest.products.len() {
            let Some(share) = shares.values().find(|it| it.phase == phase) else {
                self.phase(b, phase, block, &shares);
                continue;
            };
            let span = b.span;
            b.span = b[share.product.reduced.op].span;
            share.rectangle.multiply(b, share.product, share.scratch);
            b.span = span;
        }
    }

    fn phase(&self, b: &mut Builder, phase: Phase, block: &[Range], shares: &FxHashMap<Op, Share>) {
        let Blocking { nest, phases, .. } = self.blocking;
        let mut updates = nest.updates.iter().zip(phases).filter(|it| *it.1 == phase);
        let has_terms = updates.any(|(update, _)| {
            update
                .slice
                .iter()
                .filter_map(|it| shares.get(it))
                .any(|it| it.rest_in(phase).is_some())
        });
        let Some(axis) = self.pinned.filter(|_| has_terms) else {
            return self.copy_nest(b, phase, block, None, shares);
        };
        let (first, size) = block[axis].side(b);
        let range = [first, b.add(first, size), b.index(1)];
        b.for_op(range, &[], |b, coordinate, _| {
            let mut block = block.to_vec();
            block[axis] = Range::new(coordinate, coordinate);
            self.copy_nest(b, phase, &block, Some((axis, coordinate)), shares);
            Values::new()
        });
    }

    /// With a `pin`, the copy has one coordinate along an axis.
    fn copy_nest(
        &self,
        b: &mut Builder,
        phase: Phase,
        block: &[Range],
        pin: Option<(usize, Value)>,
        shares: &FxHashMap<Op, Share>,
    ) {
        let Blocking { nest, coordinates, phases, .. } = self.blocking;
        let mut all = Vec::new();
        for (at, update) in nest.updates.iter().enumerate().filter(|it| phases[it.0] == phase) {
            let mut clips: Vec<_> =
                coordinates[at].iter().copied().zip(block.iter().copied()).collect();
            if let Some(share) = shares.get(&update.op).filter(|it| it.scratch.is_none()) {
                clips.extend(
                    share.rectangle.rest.map(|it| (share.product.reduced.induction_var, it)),
                );
            }
            all.push(Runs {
                update,
                clips,
                pin: pin.map(|(axis, only)| (coordinates[at][axis], only)),
            });
        }
        let copier = |b: &mut Builder, op, map: &mut ValueMap| match shares.get(&op) {
            Some(share @ Share { scratch: Some(scratch), .. }) => {
                share.carry(b, phase, *scratch, map)
            }
            Some(share) => {
                b.copy(op, map);
                share.keep_order(b, map);
            }
            None => _ = b.copy(op, map),
        };
        Part::build(b, nest, &mut all, &copier);
    }
}

impl Share<'_> {
    /// The terms that are left to the nest, if they may run in this phase.
    fn rest_in(&self, phase: Phase) -> Option<Range> {
        self.rectangle.rest.filter(|_| self.product.starts_early == (phase < self.phase))
    }

    /// The sums that are left to a copy of the nest are too short to gain from being split among
    /// lanes. Once they may not be, the loop around them runs several side by side.
    fn keep_order(&self, b: &mut Builder, map: &ValueMap) {
        if let Some(step) = map.get(&self.product.statement.after).and_then(|&it| b.defining_op(it))
            && let Some(arith::Float { fastmath: Some(flags) }) = arith::Float::cast(b, step)
            && flags.contains(FastMath::REASSOC)
        {
            let kept = if flags.contains(FastMath::CONTRACT) {
                FastMath::CONTRACT
            } else {
                FastMath::default()
            };
            b[step].set(arith::Float::fastmath, Some(kept));
        }
    }

    /// Stands for the loop that carries the accumulator, in one of the phases around the rectangle.
    fn carry(&self, b: &mut Builder, phase: Phase, scratch: Value, map: &mut ValueMap) {
        let (counted, indices) = (self.product.reduced, self.rectangle.element(b, map));
        let is_before = phase < self.phase;
        let init = counted.inits(b)[0];
        let mut sum = match is_before {
            true => *map.get(&init).unwrap_or(&init),
            false => b.load_proven(scratch, &indices),
        };
        if let Some(rest) = self.rest_in(phase) {
            let bounds =
                rest.clip(b, [counted.lower, counted.upper].map(|it| *map.get(&it).unwrap_or(&it)));
            let mut inside = map.clone();
            let op = b.copy(counted.op, &mut inside);
            self.keep_order(b, &inside);
            b[op].set(scf::For::lower, bounds[0]);
            b[op].set(scf::For::upper, bounds[1]);
            b[op].set(scf::For::inits, smallvec![sum]);
            sum = b[op].result();
        }
        if is_before {
            b.store_proven(sum, scratch, &indices);
        }
        map.insert(b[counted.op].result(), sum);
    }
}
