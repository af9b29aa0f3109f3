//! Ops that make tensors, or move their elements about.

use super::arrays::{self, Padding};
use super::{Site, hlo, scalar, values};
use crate::prelude::*;
use crate::structured::Operand;
use std::ops::Range;

/// A list this short stays a list of scalars. Shapes and indices are put together so.
const LONGEST_LIST: i64 = 8;

pub(super) fn constant(b: &mut Builder, site: &Site) -> Value {
    let value = site.view::<hlo::Constant>(b).value;
    let dense = value.as_dense().expect("the verifier has seen the attribute");
    let dense =
        Dense { ty: dense.ty.with_element(values::signless(dense.ty.element())), ..dense.clone() };
    let is_list = dense.ty.rank() <= 2
        && dense.len() as i64 <= 2 * LONGEST_LIST
        && dense.ty.element().is_int_or_index();
    if dense.ty.rank() > 0 && (!dense.is_splat() || is_list) {
        return b.constant_of(dense.into());
    }
    let element = arrays::scalar_constant(b, dense.get(0));
    let sizes = arrays::indices(b, &dense.ty.static_shape().unwrap_or_default());
    if sizes.is_empty() { element } else { arrays::fill(b, &sizes, element) }
}

/// The sizes of the result: those that the operand at `position` lists, or else its static ones.
fn result_sizes(b: &mut Builder, site: &Site, position: usize) -> Vec<Value> {
    let ty = &site.outputs[0];
    if site.operands.len() <= position {
        return arrays::indices(b, &ty.static_shape().unwrap_or_default());
    }
    let mut sizes = arrays::listed(b, site, position, &[ty.rank() as i64]);
    for (size, stated) in sizes.iter_mut().zip(ty.shape()) {
        if let Some(stated) = stated.known().map(|it| b.index(it)) {
            b.check_same_size(*size, stated, "the shape has size {} where the type has {}");
            *size = stated;
        }
    }
    sizes
}

pub(super) fn iota(b: &mut Builder, site: &Site) -> Value {
    let (dim, sizes) = (site.view::<hlo::Iota>(b).dim, result_sizes(b, site, 0));
    // Narrow integers become floats faster.
    let counter = if b.constant_int(sizes[dim]).is_some_and(|it| it <= i32::MAX.into()) {
        Type::I32
    } else {
        Type::I64
    };
    arrays::generate(b, &sizes, &site.element(), &|b, position| {
        let count = b.resize_int(position[dim], &counter, true);
        scalar::convert(b, count, &counter, site.outputs[0].element())
    })
}

pub(super) fn dimension_size(b: &mut Builder, site: &Site) -> Value {
    let dim = site.view::<hlo::Along>(b).dim;
    let size = b.size_of(site.operand(), dim);
    let fits = b.cmp_imm(IntPredicate::Sle, size, i32::MAX.into());
    b.check(fits, Hazard::ShapeMismatch, "the size {} does not fit an `i32`", &[size]);
    b.resize_int(size, &Type::I32, true)
}

pub(super) fn list(b: &mut Builder, elements: &[Value], ty: &Type) -> Value {
    b.value(NewOp::new(Tensor::FromElements).group(elements).result(values::plain_type(ty)))
}

pub(super) fn broadcast(b: &mut Builder, site: &Site) -> Value {
    let (operand, ty) = (site.operand(), &site.outputs[0]);
    let own = b.sizes_of(operand);
    let (dims, sizes) = match hlo::BroadcastInDim::cast(b, &site.op) {
        Some(view) => (view.dims, result_sizes(b, site, 1)),
        None => {
            let added = arrays::indices(b, &site.attrs.ints("broadcast_sizes"));
            (Vec::from_iter(added.len()..ty.rank()), [added, own.clone()].concat())
        }
    };
    if own.is_empty() {
        return match ty.element_count() {
            _ if sizes.is_empty() => operand,
            Some(1) if ty.element().is_int_or_index() => list(b, &[operand], ty),
            _ => arrays::fill(b, &sizes, operand),
        };
    }
    let only_adds_ones = dims.is_sorted() && ty.element_count() == b.ty(operand).element_count();
    if site.is(StableHlo::BroadcastInDim) && only_adds_ones {
        return reshape(b, site);
    }
    let extents = b.ty(operand).shape().to_vec();
    if extents.iter().all(|it| !it.is_dynamic()) {
        let is_spread = |at: usize| extents[at] == 1.into() && ty.shape()[dims[at]] != 1.into();
        let index = |at: usize| {
            if is_spread(at) { AffineExpr::Const(0) } else { AffineExpr::Dim(dims[at] as u32) }
        };
        let input = Operand::new(operand, AffineMap::new(sizes.len(), (0..dims.len()).map(index)));
        return arrays::compute(b, vec![input], &sizes, &site.element(), &|_, args| args[0]);
    }
    // Whether a dynamic size is 1, and so is spread, is known only when the program runs.
    let mut steps = Vec::new();
    for (&size, &dim) in own.iter().zip(&dims) {
        let (moves, agrees) =
            (b.cmp_imm(IntPredicate::Ne, size, 1), b.cmp(IntPredicate::Eq, size, sizes[dim]));
        let stays = b.not(moves);
        let fine = b.or(stays, agrees);
        b.check(
            fine,
            Hazard::ShapeMismatch,
            "a size of {} cannot be spread over {}",
            &[size, sizes[dim]],
        );
        steps.push(b.resize_int(moves, &Type::Index, false));
    }
    arrays::generate(b, &sizes, &site.element(), &|b, position| {
        let source = Values::from_iter(
            dims.iter().zip(&steps).map(|(&dim, &step)| b.mul(position[dim], step)),
        );
        b.extract(operand, &source)
    })
}

pub(super) fn reshape(b: &mut Builder, site: &Site) -> Value {
    let (operand, ty, sizes) = (site.operand(), &site.outputs[0], result_sizes(b, site, 1));
    match (b.ty(operand).static_shape(), ty.static_shape()) {
        (Some(from), Some(to)) if from == to => operand,
        (Some(_), Some(_)) if ty.element_count() == Some(0) => b.empty(&sizes, &site.element()),
        (Some(from), Some(to)) if ty.element_count() == Some(1) => {
            let origin = vec![b.index(0); from.len()];
            let only = arrays::element(b, operand, &origin);
            if to.is_empty() { only } else { list(b, &[only], ty) }
        }
        (Some(from), Some(to))
            if ty.element_count().is_some() && b.ty(operand).element_count().is_some() =>
        {
            let [merged, split] = common_groups(&from, &to);
            let collapsed = arrays::collapse(b, operand, &merged);
            arrays::expand(b, collapsed, &sizes, &split)
        }
        _ => {
            let shape = list(b, &sizes, &Type::tensor(&[(sizes.len() as i64).into()], Type::Index));
            let source = values::restore(b, operand, &site.inputs[0].with_element(site.element()));
            let new = NewOp::new(Tensor::Reshape).operands(&[source, shape]);
            b.value(new.result(ty.with_element(site.element())))
        }
    }
}

/// The finest groups of dimensions in which two shapes of more than one element have equal products.
fn common_groups(from: &[i64], to: &[i64]) -> [Vec<Range<usize>>; 2] {
    let shapes = [from, to];
    let (mut groups, mut ends) = ([Vec::new(), Vec::new()], [0, 0]);
    while ends[0] < from.len() && ends[1] < to.len() {
        let (starts, mut products) = (ends, [from[ends[0]], to[ends[1]]]);
        ends = ends.map(|end| end + 1);
        while products[0] != products[1] {
            let side = usize::from(products[1] < products[0]);
            products[side] *= shapes[side][ends[side]];
            ends[side] += 1;
        }
        (0..2).for_each(|side| groups[side].push(starts[side]..ends[side]));
    }
    // Only sizes of 1 are left.
    for (groups, shape) in groups.iter_mut().zip(shapes) {
        groups.last_mut().into_iter().for_each(|last| last.end = shape.len());
    }
    groups
}

pub(super) fn transpose(b: &mut Builder, site: &Site) -> Value {
    let hlo::Permute { operand, permutation } = site.view(b);
    if permutation.is_sorted() {
        return operand;
    }
    let sizes = Vec::from_iter(permutation.iter().map(|&dim| b.size_of(operand, dim)));
    let loops = (0..sizes.len()).filter_map(|dim| permutation.iter().position(|&it| it == dim));
    let input = Operand::new(operand, AffineMap::projection(sizes.len(), loops));
    arrays::compute(b, vec![input], &sizes, &site.element(), &|_, args| args[0])
}

pub(super) fn concatenate(b: &mut Builder, site: &Site) -> Value {
    let (dim, ty) = (site.view::<hlo::Along>(b).dim, &site.outputs[0]);
    let lengths = site.inputs.iter().map(Type::element_count).collect::<Option<Vec<_>>>();
    let is_short = ty.element_count().is_some_and(|count| (1..=2 * LONGEST_LIST).contains(&count));
    if let Some(lengths) =
        lengths.filter(|_| is_short && ty.rank() == 1 && ty.element().is_int_or_index())
    {
        let mut elements = Values::new();
        for (&input, length) in site.operands.iter().zip(lengths) {
            for at in arrays::indices(b, &Vec::from_iter(0..length)) {
                elements.push(arrays::element(b, input, &[at]));
            }
        }
        return list(b, &elements, ty);
    }
    let mut sizes = b.sizes_of(site.operand());
    let mut starts = vec![b.index(0)];
    for (at, &input) in site.operands.iter().enumerate() {
        let own = b.sizes_of(input);
        for other in arrays::others(own.len(), &[dim]) {
            b.check_same_size(
                own[other],
                sizes[other],
                "the inputs have sizes {} and {} in one dimension",
            );
        }
        starts.push(b.add(starts[at], own[dim]));
    }
    sizes[dim] = starts[site.operands.len()];
    let empty = b.empty(&sizes, &site.element());
    let [mut offsets, ones] = [0, 1].map(|it| vec![b.index(it); sizes.len()]);
    site.operands.iter().zip(starts).fold(empty, |whole, (&input, start)| {
        offsets[dim] = start;
        if b.ty(input).element_count() == Some(0) {
            whole
        } else {
            arrays::update(b, whole, input, &offsets, &ones)
        }
    })
}

pub(super) fn pad(b: &mut Builder, site: &Site) -> Value {
    let rank = site.inputs[0].rank();
    let [low, high, interior] = match hlo::Pad::cast(b, &site.op) {
        Some(pad) => [pad.low, pad.high, pad.interior].map(|it| arrays::indices(b, &it)),
        None => [2, 3, 4].map(|at| arrays::listed(b, site, at, &[rank as i64])),
    };
    let mut paddings = Vec::new();
    for dim in 0..rank {
        let step = b.add_imm(interior[dim], 1);
        arrays::check_positive(b, step, "the distance between two elements");
        paddings.push(Padding { low: low[dim], high: high[dim], step });
    }
    let [operand, padding_value, ..] = site.operands[..] else { unreachable!("it is verified") };
    arrays::pad(b, operand, padding_value, &paddings)
}

/// A wide element is its narrow pieces, the least significant first.
pub(super) fn bitcast(b: &mut Builder, site: &Site) -> Value {
    let (operand, to) = (site.operand(), site.element());
    let [own, wanted] =
        [arrays::element_type(b, operand), to.clone()].map(|it| scalar::bits_type(&it));
    let [own_width, width] = [&own, &wanted].map(|it| i64::from(it.width().unwrap_or(1)));
    let mut sizes = b.sizes_of(operand);
    if own_width == width {
        return arrays::map(b, &[operand], &to, &|b, args| scalar::bitcast(b, args[0], &to));
    }
    if own_width > width {
        sizes.push(b.index(own_width / width));
        return arrays::generate(b, &sizes, &to, &|b, position| {
            let (piece, outer) = (position[position.len() - 1], &position[..position.len() - 1]);
            let (whole, shift) = (arrays::element(b, operand, outer), b.mul_imm(piece, width));
            let (whole, shift) =
                (scalar::bitcast(b, whole, &own), b.resize_int(shift, &own, false));
            let shifted = b.binary(Arith::ShRUI, whole, shift);
            let piece = b.resize_int(shifted, &wanted, false);
            scalar::bitcast(b, piece, &to)
        });
    }
    let (found, pieces) = (sizes.remove(sizes.len() - 1), b.index(width / own_width));
    b.check_same_size(found, pieces, "the last size is {}, but an element has {} pieces");
    arrays::generate(b, &sizes, &to, &|b, position| {
        let zero = b.int(0, &wanted);
        let whole = (0..width / own_width).fold(zero, |whole, at| {
            let position = [position, &[b.index(at)]].concat();
            let piece = arrays::element(b, operand, &position);
            let piece = scalar::bitcast(b, piece, &own);
            let piece = b.resize_int(piece, &wanted, false);
            let piece = b.binary_imm(Arith::ShLI, piece, at * own_width);
            b.or(whole, piece)
        });
        scalar::bitcast(b, whole, &to)
    })
}
