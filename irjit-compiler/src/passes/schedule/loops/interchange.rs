//! Swaps perfectly nested loops, so that the inner ones move through memory in short steps. Where
//! no order does that for every access, as in a transposition, both loops are cut into strips.

use super::nest::{Stride, is_innermost, open_loop, varying_values};
use crate::analysis::dependence::{Access, Accesses, Loop, may_meet};
use crate::analysis::effects::is_speculatable;
use crate::prelude::*;
use std::cmp::Ordering;

/// A loop that is known to be shorter than this is not worth moving inwards.
const SHORTEST: i64 = 8;
/// How many places one loop may move outwards.
const ROUNDS: usize = 4;
/// How many rows a tile writes to. Their cache lines and pages should stay at hand.
const ROWS: i64 = 512;
/// How far apart the elements in one row of a tile may lie, unless it is one register wide.
const COMPACT_BYTES: i64 = 16 << 10;
/// Stands for a stride that cannot be known before the loops.
const GUESSED_STRIDE: i64 = 256;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut loops: Vec<_> =
        module.walk(module.root).filter(|&op| module[op].is(Scf::For)).collect();
    for _ in 0..ROUNDS {
        let mut changed = FxHashSet::default();
        for &op in &loops {
            let Some((outer, inner)) = perfect_pair(module, op) else { continue };
            if should_swap(module, outer, inner) {
                context.remark(module[op].span, "moved inwards, since its strides are shorter");
                swap(module, outer, inner);
                changed.extend(module.ancestors(op).take(2).chain([inner.op]));
            }
        }
        loops.retain(|op| changed.contains(op));
    }
}

/// A loop and the one inside it, if they are rectangular and only arithmetic stands between them.
fn perfect_pair(module: &Module, op: Op) -> Option<(Loop, Loop)> {
    let outer = open_loop(module, op)?;
    let [between @ .., inner, _] = &module[outer.body].ops[..] else { return None };
    let inner = open_loop(module, *inner)?;
    let is_perfect = module[outer.op].results.is_empty()
        && module[inner.op].results.is_empty()
        && module[inner.op].operands.iter().all(|&bound| outer.is_given(module, bound))
        && between.iter().all(|&it| is_speculatable(module, &module[it]));
    is_perfect.then_some((outer, inner))
}

/// The accesses of a pair of loops, with the stride of each in the outer and in the inner one.
struct Pair {
    accesses: Accesses,
    strides: Vec<[Stride; 2]>,
}

impl Pair {
    fn of(module: &Module, outer: Loop, inner: Loop) -> Option<Self> {
        let accesses = Accesses::of(module, outer)
            .filter(|it| !it.can_fail && it.list.iter().all(|access| access.lanes == 1))?;
        let loops = [outer, inner].map(|it| (it, varying_values(module, it, |_| false)));
        let strides = |access| {
            loops
                .each_ref()
                .map(|(it, varying)| it.stride(module, access, |value| varying.contains(&value)))
        };
        Some(Self { strides: accesses.list.iter().map(strides).collect(), accesses })
    }

    /// What the long strides would cost if the outer (0) or the inner (1) loop were innermost.
    fn cost(&self, innermost: usize) -> usize {
        let all = self.accesses.list.iter().zip(&self.strides);
        let far = all.filter(|(_, strides)| strides[innermost] == Stride::Other);
        far.map(|(access, _)| if access.writes { 3 } else { 2 }).sum()
    }

    fn can_swap(&self, module: &Module) -> bool {
        let reverses = |(a, b)| may_meet(module, a, b, &[Ordering::Less, Ordering::Greater]);
        !self.accesses.conflicts().any(reverses)
    }
}

fn should_swap(module: &Module, outer: Loop, inner: Loop) -> bool {
    outer.trips(module).is_none_or(|trips| trips >= SHORTEST)
        && Pair::of(module, outer, inner)
            .is_some_and(|it| it.cost(0) < it.cost(1) && it.can_swap(module))
}

/// A tile is narrow, so that it reads a few long rows from end to end, as prefetchers like, or
/// short ones that stay in the cache.
pub(super) fn tile(module: &mut Module, context: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let (outer, inner) = perfect_pair(b, op)?;
        if !is_innermost(b, inner.op)
            || [outer, inner].iter().any(|it| it.constant_step(b) != Some(1))
        {
            return None;
        }
        let pair = Pair::of(b, outer, inner)?;
        let crossing = pair.strides.iter().position(|it| *it == [Stride::Unit, Stride::Other])?;
        let bytes = b.ty(pair.accesses.list[crossing].memref).element().byte_size()?;
        let columns = context.target.vector_bytes().checked_div(bytes.try_into().ok()?)?;
        if columns < 2 || !pair.can_swap(b) {
            return None;
        }
        let stride = stride_along(b, outer, inner, &pair.accesses.list[crossing]);
        let stride = b.binary_imm(Arith::MaxUI, stride, 1);
        let room = b.index(COMPACT_BYTES / context.target.vector_bytes());
        let registers = b.divide(Arith::DivUI, room, stride);
        let registers = b.binary_imm(Arith::MaxSI, registers, 1);
        let width = b.binary_imm(Arith::MulI, registers, columns);
        if b.constant_int(width).zip(inner.trips(b)).is_some_and(|(width, trips)| trips <= width) {
            return None;
        }
        context.remark(b.span, format!("tiled, {ROWS} by {columns} or more"));
        for (access, strides) in pair.accesses.list.iter().zip(&pair.strides) {
            if access.writes && *strides == [Stride::Other, Stride::Unit] {
                super::prefetch::next_line(b, access);
            }
        }
        let rows = b.index(ROWS);
        for_strips(b, outer, rows, |b| for_strips(b, inner, width, |b| b.append(op)));
        Some(Values::new())
    });
}

/// About how many elements `access` moves in a step of `inner`, as a value from before `outer`.
fn stride_along(b: &mut Builder, outer: Loop, inner: Loop, access: &Access) -> Value {
    let moves = access.indices.iter().flatten().position(|it| it.coefficient(inner.counter) != 0);
    match moves.filter(|_| outer.is_given(b, access.memref)) {
        Some(dim) => b.strides(access.memref)[dim],
        None => b.index(GUESSED_STRIDE),
    }
}

/// Appends a loop over strips of the range of `counted`, which from then on runs over one strip.
fn for_strips(b: &mut Builder, counted: Loop, size: Value, body: impl FnOnce(&mut Builder)) {
    let range = [counted.lower, counted.upper, size];
    b.for_op(range, &[], |b, start, _| {
        let left = b.sub(counted.upper, start);
        let length = b.binary(Arith::MinUI, left, size);
        let end = b.add(start, length);
        b[counted.op].operands[..2].copy_from_slice(&[start, end]);
        body(b);
        Values::new()
    });
}

/// The two ops stay where they are, and trade their ranges and counters.
fn swap(module: &mut Module, outer: Loop, inner: Loop) {
    let mut between = module.take_ops(outer.body);
    module[outer.body].ops = between.split_off(between.len() - 2);
    for op in between.into_iter().chain(module.take_ops(inner.body)) {
        module.push(inner.body, op);
    }
    let [first, second] = [outer, inner].map(|it| module[it.op].clone());
    for (place, from, counter) in [(outer, second, inner.counter), (inner, first, outer.counter)] {
        let op = &mut module[place.op];
        op.inherit(&from);
        (op.operands, op.span) = (from.operands, from.span);
        module[place.body].args[0] = counter;
        module[counter].def = Def::Argument(place.body);
    }
}
