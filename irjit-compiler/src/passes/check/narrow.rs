//! A `reinterpret_cast` that is only sliced becomes a cast for each slice.
//!
//! Block kernels, such as Triton's, view a whole block and then take the part of it that exists. The
//! block may reach past the memory, which no memref may. So it is never made: each slice is checked
//! against the block's sizes here, and against the memory by `views`, as any cast is.

use super::layout::{Geometry, check_sizes, lies_within, reach};
use super::views::{listed, sliced};
use crate::analysis::uses::Uses;
use crate::prelude::*;
use irjit_ir::Span;

/// A view that is not made.
struct Unmade {
    geometry: Geometry,
    /// The place of its cast, which is what answers for memory that does not exist.
    cast: Span,
}

pub(super) fn run(module: &mut Module, _: &Context) {
    let uses = Uses::within(module, module.root);
    let views = module.walk(module.root).filter(|&op| {
        use MemRef::{Cast, ReinterpretCast, Subview};
        matches!(module[op].kind, OpKind::MemRef(ReinterpretCast | Subview | Cast))
    });
    // Backwards, so that a cast is decided before its source.
    let mut only_sliced = FxHashSet::default();
    for view in views.collect::<Vec<_>>().into_iter().rev() {
        if is_only_sliced(module, view, &uses, &only_sliced) {
            only_sliced.insert(view);
        }
    }

    let mut unmade = FxHashMap::<Value, Unmade>::default();
    rewrite_inner_first(module, module.root, |b, id| {
        let source = memref::Derived::cast(b, id).and_then(|it| unmade.get(&it.source));
        let is_root = b[id].is(MemRef::ReinterpretCast) && only_sliced.contains(&id);
        if source.is_none() && !is_root {
            return None;
        }
        let (op, ty) = (b[id].clone(), b.ty(b[id].result()).clone());
        let view = match source {
            None => Unmade { geometry: cast_geometry(b, &op), cast: op.span },
            Some(whole) if op.is(MemRef::Dim) => {
                let dim = b.constant_int(memref::Dim::of(b, id).index)?;
                return Some(smallvec![whole.geometry.sizes[dim as usize]]);
            }
            Some(whole) if op.is(MemRef::Cast) => {
                Unmade { geometry: whole.geometry.clone(), ..*whole }
            }
            Some(whole) => whole.slice(b, &op, &ty),
        };
        view.geometry.check_against(b, &ty);
        if !only_sliced.contains(&id) {
            return Some(smallvec![view.make(b, &ty)]);
        }
        unmade.insert(op.result(), view);
        // Dropped, with its result as it is: every use of that is replaced too.
        Some(op.results)
    });
}

/// Whether a view has no use but to be sliced and measured, where it stands itself: on the host or
/// in one launch. `decided` has the later views of which that is true.
fn is_only_sliced(module: &Module, view: Op, uses: &Uses, decided: &FxHashSet<Op>) -> bool {
    let (ty, users) = (module.ty(module[view].result()), uses.of(module[view].result()));
    let launch = |op| module.ancestors(op).find(|&it| module[it].is(Gpu::Launch));
    let is_measure = |user: &Operation| {
        let dim = || module.constant_int(memref::Dim::of(module, user).index);
        user.is(MemRef::Dim) && dim().is_some_and(|dim| (0..ty.rank() as i64).contains(&dim))
    };
    let is_slice = |user: Op| {
        module[user].is(MemRef::Subview) || module[user].is(MemRef::Cast) && decided.contains(&user)
    };
    !ty.is_unranked()
        && users.iter().any(|&user| is_slice(user))
        && users.iter().all(|&user| {
            (is_slice(user) || is_measure(&module[user])) && launch(user) == launch(view)
        })
}

fn cast_geometry(b: &mut Builder, cast: &Operation) -> Geometry {
    let [offsets, sizes, strides] = listed(b, cast);
    check_sizes(b, &sizes, Hazard::OutOfBounds);
    // A cast is placed by its offset alone.
    let source = memref::Derived::of(b, cast).source;
    Geometry { source, shift: b.index(0), offset: offsets[0], sizes, strides }
}

impl Unmade {
    /// The part that a `subview` takes.
    fn slice(&self, b: &mut Builder, op: &Operation, ty: &Type) -> Self {
        let geometry = sliced(b, &self.geometry, op, ty);
        let [starts, sizes, steps] = listed(b, op);
        let are_all = |list: &[Value], n| list.iter().all(|&it| b.constant_int(it) == Some(n));
        let is_corner = are_all(&starts, 0) && are_all(&steps, 1);
        if !is_corner && !self.is_small(b) {
            self.check_no_wrap(b, [&starts, &sizes, &steps]);
        }
        Self { geometry, ..*self }
    }

    /// Whether constants show that no distance within the view can overflow.
    fn is_small(&self, module: &Module) -> bool {
        let is_small =
            |&it: &Value| module.constant_int(it).is_some_and(|it| it.unsigned_abs() < 1 << 24);
        self.geometry.sizes.iter().chain(&self.geometry.strides).all(is_small)
    }

    /// No memory bounds this view, so a slice's offset or strides could wrap round into some.
    fn check_no_wrap(&self, b: &mut Builder, [starts, sizes, steps]: [&[Value]; 3]) {
        const FAR: i64 = 1 << 62;
        let end = |((&start, &size), &step)| {
            let count = b.add_imm(size, -1);
            let last = b.advance(start, count, step);
            let highest = b.max(start, last);
            b.add_imm(highest, 1)
        };
        let ends: Values = starts.iter().zip(sizes).zip(steps).map(end).collect();
        let [zero, below, above] = [0, -FAR, FAR].map(|it| b.index(it));
        let span = reach(b, zero, &ends, &self.geometry.strides);
        let (is_near, is_empty) = (lies_within(b, span, below, above), b.is_empty(sizes));
        let fits = b.or(is_near, is_empty);
        let own = std::mem::replace(&mut b.span, self.cast);
        let message =
            "a slice of the view at offset {} reaches memory that was not lent or allocated";
        b.check(fits, Hazard::OutOfBounds, message, &[self.geometry.offset]);
        b.span = own;
    }

    /// A cast to `ty`, which the geometry has been checked against.
    fn make(&self, b: &mut Builder, ty: &Type) -> Value {
        let Geometry { source, offset, sizes, strides, .. } = &self.geometry;
        let layout = ty.strided().unwrap_or_else(|| Strided::dynamic(ty.rank()));
        let listed = |stated: &[Extent], values: &[Value]| -> Vec<Mixed> {
            let entry = |(stated, &value): (&Extent, _)| {
                stated.known().map_or(Mixed::Dynamic(value), Mixed::Static)
            };
            stated.iter().zip(values).map(entry).collect()
        };
        let cast = NewOp::new(MemRef::ReinterpretCast)
            .operand(*source)
            .with(memref::Subview::offsets, listed(&[layout.offset], &[*offset]))
            .with(memref::Subview::sizes, listed(ty.shape(), sizes))
            .with(memref::Subview::strides, listed(&layout.strides, strides));
        b.span = self.cast;
        b.value(cast.result(ty.clone()))
    }
}
