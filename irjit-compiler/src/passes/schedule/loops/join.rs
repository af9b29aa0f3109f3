//! Loop coalescing: a short loop over the last dimension of dense arrays, such as the channels of a
//! pixel, is joined with the loop around it, so that together they fill vectors. No iteration moves.
//!
//! What is read for each channel alone, such as its mean, is repeated in a table. The joined loop then
//! takes as many pixels at a time as that has.

use super::interchange::perfect_pair;
use crate::analysis::dependence::{Access, Accesses, Loop, carries_dependence, lone};
use crate::analysis::linear::Linear;
use crate::build::LONGEST_SHORT_STRIDE;
use crate::passes::schedule::nest::open_loop;
use crate::passes::schedule::vectorise::fits_a_lane;
use crate::prelude::*;

/// A loop that is known to be this long fills vectors by itself.
const LONG: i64 = 64;
/// The most ops in a pair of loops that is looked at.
const MOST_OPS: usize = 600;
/// The same for a pair that is kept twice, though its arrays are not images.
const MOST_VERSIONED: usize = 40;
/// The pixels in a table, and the most channels of each.
const TABLE_PIXELS: i64 = 32;
const MOST_CHANNELS: i64 = 16;

pub(super) fn run(module: &mut Module, context: &Context) {
    let pairs = module.walk(module.root).filter_map(|op| Some((op, Joinable::of(module, op)?)));
    let mut pairs: FxHashMap<_, _> =
        pairs.filter(|it| context.chooser.takes(it.1.pays(module))).collect();
    // The joined loop goes through views, whose accesses cannot be compared with others to their arrays.
    let around: FxHashSet<Op> = pairs.keys().flat_map(|&op| module.ancestors(op).skip(1)).collect();
    for op in around {
        let accesses = open_loop(module, op).and_then(|it| Accesses::of(module, it));
        if accesses.is_some_and(|it| !carries_dependence(module, &it)) {
            module[op].facts.add(Fact::Independent);
        }
    }
    rewrite_inner_first(module, module.root, |b, op| {
        pairs.remove(&op)?;
        // Its operands may have been replaced since.
        let pair = Joinable::of(b, op)?;
        context.remark(b.span, "joined with the short loop inside it, over dense memory");
        let equal = |access: &Access| {
            let size = b.size(access.memref, b.ty(access.memref).rank() - 1);
            b.cmp(IntPredicate::Eq, size, pair.inner.upper)
        };
        let mut conditions: Values = pair.moving.iter().map(equal).collect();
        let pixels = context.chooser.pick(TABLE_PIXELS, &[2, 3]);
        if !pair.per_channel.is_empty() {
            let length = pair.outer.length_from(b, pair.outer.lower);
            conditions.push(b.cmp_imm(IntPredicate::Uge, length, 2 * pixels));
            conditions.push(b.cmp_imm(IntPredicate::Ule, pair.inner.upper, MOST_CHANNELS));
        }
        let joins = b.all(&conditions);
        b.either(joins, |b| pair.build(b, pixels), |b| b.append(op));
        Some(Values::new())
    });
}

struct Joinable {
    outer: Loop,
    inner: Loop,
    /// The accesses that move with the two loops.
    moving: Vec<Access>,
    /// The loads that move with the inner one alone. All others are the same in each iteration.
    per_channel: Vec<Access>,
}

impl Joinable {
    fn of(module: &Module, op: Op) -> Option<Self> {
        let (outer, inner) = perfect_pair(module, op)?;
        if [outer, inner].iter().any(|it| it.constant_step(module) != Some(1))
            || module.constant_int(inner.lower) != Some(0)
            || module.walk(op).nth(MOST_OPS).is_some()
        {
            return None;
        }
        // The induction variables may serve only in sums that end in subscripts.
        let (mut sums, mut users) =
            (FxHashSet::from_iter([outer.induction_var, inner.induction_var]), Vec::new());
        for id in module.walk(op).filter(|&it| it != op) {
            if !module[id].operands.iter().any(|it| sums.contains(it)) {
                continue;
            }
            match module[id].kind {
                OpKind::Arith(Arith::AddI | Arith::SubI) => _ = sums.insert(module[id].result()),
                OpKind::MemRef(MemRef::Load | MemRef::Store) => users.push(id),
                _ => return None,
            }
        }
        let accesses = Accesses::of(module, outer)?;
        let is_per_channel = |it: &Access| {
            let is_known = |it: Value| it == inner.induction_var || outer.is_invariant(module, it);
            module[it.op].parent == Some(inner.body)
                && !(it.writes || accesses.can_fail || accesses.may_change(module, it))
                && fits_a_lane(module.ty(it.memref).element())
                && is_known(it.memref)
                && it.subscripts().iter().flat_map(|it| &it.terms).all(|it| is_known(it.0))
        };
        let used = accesses.list.iter().filter(|it| users.contains(&it.op));
        let (per_channel, moving): (Vec<_>, Vec<_>) = used.cloned().partition(is_per_channel);
        let is_dense = |access: &Access| {
            let [leading @ .., pixel, channel] = access.subscripts() else { return false };
            let shift = pixel.clone().plus(-1, &lone(outer.induction_var));
            let is_fixed = |sum: &Linear| sum.terms.iter().all(|it| !sums.contains(&it.0));
            let (ty, stored) =
                (module.ty(access.memref), memref::Access::of(module, access.op).value);
            let channels = ty.shape().last().and_then(|it| it.known());
            *channel == lone(inner.induction_var)
                && leading.iter().chain([&shift]).all(is_fixed)
                && stored.is_none_or(|it| !sums.contains(&it))
                && outer.is_invariant(module, access.memref)
                && ty.has_identity_layout()
                && channels.zip(inner.trips(module)).is_none_or(|(size, trips)| size == trips)
        };
        let suits = !moving.is_empty() && moving.iter().all(is_dense);
        suits.then_some(Self { outer, inner, moving, per_channel })
    }

    /// With a dynamic size the nest is kept twice, so it must be small or work on what may be an image.
    fn pays(&self, module: &Module) -> bool {
        match self.inner.trips(module) {
            // Fewer channels are interleaved accesses, and a multiple of four fills a vector.
            Some(trips) if !self.per_channel.is_empty() => {
                (LONGEST_SHORT_STRIDE..MOST_CHANNELS).contains(&trips) && trips % 4 != 0
            }
            Some(trips) => {
                trips < LONG
                    && self.outer.trips(module).is_none_or(|it| it.saturating_mul(trips) >= LONG)
            }
            None => {
                self.moving.iter().all(|it| module.ty(it.memref).rank() > 2)
                    || module.walk(self.outer.op).nth(MOST_VERSIONED).is_none()
            }
        }
    }

    /// A table has so many `pixels`.
    fn build(&self, b: &mut Builder, pixels: i64) {
        let all = [self.outer.lower, self.outer.upper];
        if self.per_channel.is_empty() {
            return self.join(b, all, &[]);
        }
        let accesses = Accesses::of(b, self.outer);
        let is_independent = accesses.is_some_and(|it| !carries_dependence(b, &it));
        let tables: Values = self.per_channel.iter().map(|it| self.table(b, it, pixels)).collect();
        let strips = b.strips(all, pixels, |b, strip| self.join(b, strip, &tables));
        if is_independent {
            b[strips].facts.add(Fact::Independent);
        }
    }

    /// What `load` gives for each channel of so many pixels.
    fn table(&self, b: &mut Builder, load: &Access, pixels: i64) -> Value {
        let (channels, element) = (self.inner.upper, b.ty(load.memref).element().clone());
        let ty = Type::memref(&[(pixels * MOST_CHANNELS).into()], element);
        let table = b.value(NewOp::new(MemRef::Alloca).result(ty).fact(Fact::Uninitialised));
        let (each_channel, count) = (b.up_to(channels, 1), b.index(pixels));
        b.each(each_channel, |b, channel| {
            let at = ValueMap::from_iter([(self.inner.induction_var, channel)]);
            let indices: Values = load.subscripts().iter().map(|it| b.linear(it, &at)).collect();
            let (value, each_pixel) = (b.load_proven(load.memref, &indices), b.up_to(count, 1));
            b.each(each_pixel, |b, pixel| {
                let position = b.advance(channel, pixel, channels);
                b.store_proven(value, table, &[position]);
            });
        });
        table
    }

    /// Appends the joined loop over these pixels.
    fn join(&self, b: &mut Builder, [lower, upper]: [Value; 2], tables: &[Value]) {
        let (outer, inner) = (Loop { lower, upper, ..self.outer }, self.inner);
        let mut views = ValueMap::default();
        for access in &self.moving {
            views.entry(access.memref).or_insert_with(|| flatten_rows(b, access.memref));
        }
        let pixels = outer.length_from(b, outer.lower);
        let count = b.mul(pixels, inner.upper);
        let (range, mut map, mut copies) =
            (b.up_to(count, 1), ValueMap::default(), FxHashMap::default());
        let joined = b.for_op(range, &[], |b, index, _| {
            // Each access is then that of the first iteration, and `index` elements further on.
            map.extend([(outer.induction_var, outer.lower), (inner.induction_var, index)]);
            for block in [outer.body, inner.body] {
                let mut ops = b[block].ops.clone();
                ops.pop();
                for op in ops.into_iter().filter(|&it| it != inner.op) {
                    let copy = b.copy(op, &mut map);
                    copies.extend(b.walk(copy).zip(b.walk(op)));
                }
            }
            Values::new()
        });
        let index = scf::For::of(b, joined).induction_var;
        rewrite(b, joined, |b, op| {
            if let Some(at) = self.per_channel.iter().position(|it| copies.get(&op) == Some(&it.op))
            {
                return Some(smallvec![b.load_proven(tables[at], &[index])]);
            }
            let access = self.moving.iter().find(|it| copies.get(&op) == Some(&it.op))?;
            let mut indices = memref::Access::of(b, op).indices;
            let (index, pixel) = (indices.pop()?, indices.pop()?);
            indices.push(b.advance(index, pixel, inner.upper));
            b[op].set(memref::Access::memref, views[&access.memref]);
            b[op].set(memref::Access::indices, indices);
            None
        });
        if [outer, inner].iter().all(|it| b[it.op].facts.has(Fact::Independent)) {
            b[joined].facts.add(Fact::Independent);
        }
    }
}

/// A view of a dense memref, with its last two dimensions as one.
fn flatten_rows(b: &mut Builder, memref: Value) -> Value {
    let mut sizes = b.sizes(memref);
    let last = sizes.split_off(sizes.len() - 2);
    sizes.push(b.product(&last));
    let (zero, strides) = (b.index(0), b.row_major_strides(&sizes));
    let ty = b.ty(memref).with_shape(&b.extents(&sizes));
    b.view_as(ty, memref, zero, &sizes, &strides)
}
