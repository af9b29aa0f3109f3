//! An access to a slice of a temporary becomes one to the temporary, at shifted subscripts. So a
//! stencil that is written with slices or with padding looks like any other.

use crate::analysis::linear::Linear;
use crate::analysis::roots::is_fresh;
use crate::prelude::*;

/// How far from the edges of its array a slice may begin and end.
const WIDEST_MARGIN: i64 = 64;

pub(crate) fn run(module: &mut Module, _: &Context) {
    rewrite(module, module.root, |b, op| {
        (b[op].is(MemRef::Load) || b[op].is(MemRef::Store)).then_some(())?;
        let memref::Access { memref, indices, .. } = memref::Access::of(b, op);
        let view = irjit::View::defining(b, memref)?;
        let [slice, whole] = [memref, view.source].map(|it| b.ty(it));
        if !is_fresh(b, view.source)
            || !whole.has_identity_layout()
            || whole.rank() < 2
            || (slice.rank(), slice.element()) != (whole.rank(), whole.element())
        {
            return None;
        }
        let corner = corner(b, &view)?;
        let moved = indices.iter().zip(corner).map(|(&index, by)| b.add_imm(index, by)).collect();
        b[op].set(memref::Access::memref, view.source);
        b[op].set(memref::Access::indices, moved);
        None
    });
}

/// The indices of a view's first element in its source, if it is a box that lies within that.
fn corner(module: &Module, view: &irjit::View) -> Option<Vec<i64>> {
    let allocation = memref::Alloc::defining(module, view.source)?;
    let sizes =
        Mixed::merge(module.ty(view.source).shape().iter().copied(), &allocation.dynamic_sizes);
    let sum = |size: &Mixed| match *size {
        Mixed::Static(constant) => Linear { constant, ..Linear::default() },
        Mixed::Dynamic(value) => Linear::of(module, value),
    };
    let sizes: Vec<_> = sizes.iter().map(sum).collect();
    let (mut rest, mut corner) = (Linear::of(module, view.shift), Vec::new());
    for (dim, size) in sizes.iter().enumerate() {
        let stride = Linear::of(module, view.strides[dim]);
        let is_row_major = match view.strides.get(dim + 1) {
            Some(&next) => is_product(module, view.strides[dim], next, &sizes[dim + 1]),
            None => stride.as_constant() == Some(1),
        };
        let start = match stride.terms.first() {
            Some(&(value, factor)) => rest.coefficient(value).checked_div(factor)?,
            None => rest.as_constant()?.checked_div(stride.constant)?,
        };
        let margin = size.clone().plus(-1, &Linear::of(module, view.sizes[dim])).as_constant()?;
        (is_row_major && 0 <= start && start <= margin && margin <= WIDEST_MARGIN).then_some(())?;
        rest = rest.plus(-start, &stride);
        corner.push(start);
    }
    (rest == Linear::default()).then_some(corner)
}

/// Whether `product` is `stride · size`.
fn is_product(module: &Module, product: Value, stride: Value, size: &Linear) -> bool {
    let [whole, factor] = [product, stride].map(|it| Linear::of(module, it));
    let times = |constant: &Linear, sum| Some(Linear::default().plus(constant.as_constant()?, sum));
    match times(&factor, size).or_else(|| times(size, &factor)) {
        Some(wanted) => whole == wanted,
        None => module.defined_by(product, Arith::MulI).is_some_and(|op| {
            let arith::Binary { lhs, rhs } = arith::Binary::of(module, op);
            let sides = [lhs, rhs].map(|it| Linear::of(module, it));
            sides == [factor.clone(), size.clone()] || sides == [size.clone(), factor]
        }),
    }
}
