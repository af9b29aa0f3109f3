//! Loop coalescing: a short loop over the last dimension of dense arrays, such as the channels of a
//! pixel, is joined with the loop around it, so that together they fill vectors. No iteration moves.

use super::interchange::perfect_pair;
use crate::analysis::dependence::{Access, Accesses, Loop, carries_dependence, lone};
use crate::analysis::linear::Linear;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;

/// A loop that is known to be this long fills vectors by itself.
const LONG: i64 = 64;
/// The most ops in a pair of loops that is looked at.
const MOST_OPS: usize = 600;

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
        let conditions: Values = pair.moving.iter().map(equal).collect();
        let covers_rows = b.all(&conditions);
        b.either(covers_rows, |b| pair.build(b), |b| b.append(op));
        Some(Values::new())
    });
}

struct Joinable {
    outer: Loop,
    inner: Loop,
    /// The accesses that move with the two loops. All others are the same in each iteration.
    moving: Vec<Access>,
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
        let mut moving = Accesses::of(module, outer)?.list;
        moving.retain(|it| users.contains(&it.op));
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
        (!moving.is_empty() && moving.iter().all(is_dense)).then_some(Self { outer, inner, moving })
    }

    /// With a dynamic size the nest is kept twice, which is worth it only for what may be an image.
    fn pays(&self, module: &Module) -> bool {
        match self.inner.trips(module) {
            Some(trips) => {
                trips < LONG
                    && self.outer.trips(module).is_none_or(|it| it.saturating_mul(trips) >= LONG)
            }
            None => self.moving.iter().all(|it| module.ty(it.memref).rank() > 2),
        }
    }

    fn build(&self, b: &mut Builder) {
        let Self { outer, inner, .. } = *self;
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
        rewrite(b, joined, |b, op| {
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
