//! Operations on whole plain values, which the lowerings are made of. A scalar is an array of rank 0.

use crate::passes::import::linalg::stated_sizes;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// Builds an element from other elements, or from its indices.
pub(super) type Formula<'f> = &'f dyn Fn(&mut Builder, &[Value]) -> Value;
/// Builds several.
pub(super) type Formulas<'f> = &'f dyn Fn(&mut Builder, &[Value]) -> Values;
/// Builds the next carried values of a loop nest, from the position and the current ones.
pub(super) type Step<'f> = &'f dyn Fn(&mut Builder, &[Value], &[Value]) -> Values;

pub(super) fn indices(b: &mut Builder, numbers: &[i64]) -> Vec<Value> {
    numbers.iter().map(|&it| b.index(it)).collect()
}

pub(super) fn element_type(b: &Builder, array: Value) -> Type {
    b.ty(array).element().clone()
}

/// The element at `position`. That of a constant or of a list of scalars is found without a load.
pub(super) fn element(b: &mut Builder, array: Value, position: &[Value]) -> Value {
    if b.ty(array).is_memref() {
        return b.load(array, position);
    }
    if !b.ty(array).is_tensor() {
        return array;
    }
    let offset = b.ty(array).static_shape().and_then(|shape| {
        shape.iter().zip(position).try_fold(0i64, |offset, (&size, &index)| {
            let index = b.constant_int(index).filter(|it| (0..size).contains(it))?;
            offset.checked_mul(size)?.checked_add(index)
        })
    });
    if let Some(offset) = offset {
        if let Some(list) = b.defined_by(array, Tensor::FromElements) {
            return list.operands[offset as usize];
        }
        if let Some(dense) = b.constant(array).and_then(Attr::as_dense) {
            let number = dense.get(offset as usize);
            return scalar_constant(b, number);
        }
    }
    b.extract(array, position)
}

/// A number, or a complex one as an array of its parts.
pub(super) fn scalar_constant(b: &mut Builder, number: Attr) -> Value {
    let Some(parts) = number.as_array() else { return b.constant_of(number) };
    let [re, im] = [0, 1].map(|at| b.constant_of(parts[at].clone()));
    super::scalar::complex(b, re, im)
}

/// An integer, of a type that was written as `ty`, as the nearest `index`.
pub(super) fn to_index(b: &mut Builder, value: Value, ty: &Type) -> Value {
    b.nearest_index(value, !ty.element().is_unsigned())
}

/// The elements of the small tensor that is the operand at `position`, as indices.
pub(super) fn listed(
    b: &mut Builder,
    site: &super::Site,
    position: usize,
    shape: &[i64],
) -> Vec<Value> {
    let (list, mut found) = (site.operands[position], Vec::new());
    let wanted = indices(b, shape);
    for (size, wanted) in b.sizes_of(list).into_iter().zip(wanted) {
        b.check_same_size(size, wanted, "a list has {} numbers, but needs {}");
    }
    for offset in 0..shape.iter().product() {
        let at = if let &[_, width] = shape {
            vec![offset / width, offset % width]
        } else {
            vec![offset]
        };
        let at = indices(b, &at);
        let number = element(b, list, &at);
        found.push(to_index(b, number, &site.inputs[position]));
    }
    found
}

/// Checks that `arrays` all have one shape, and gives it.
pub(super) fn common_sizes(b: &mut Builder, arrays: &[Value]) -> Vec<Value> {
    let sizes = b.sizes_of(arrays[0]);
    for &other in &arrays[1..] {
        for (found, &wanted) in b.sizes_of(other).into_iter().zip(&sizes) {
            b.check_same_size(found, wanted, "the operands have sizes {} and {} in one dimension");
        }
    }
    sizes
}

pub(super) fn fill(b: &mut Builder, sizes: &[Value], value: Value) -> Value {
    let empty = b.empty(sizes, &b.ty(value).clone());
    b.fill(empty, value)
}

/// The array whose element at each position `formula` gives.
pub(super) fn generate(
    b: &mut Builder,
    sizes: &[Value],
    element: &Type,
    formula: Formula,
) -> Value {
    if sizes.is_empty() {
        return formula(b, &[]);
    }
    let empty = b.empty(sizes, element);
    b.generate(empty, formula)
}

/// The array whose elements `formula` makes from those of `inputs`. A scalar goes with each.
pub(super) fn map(b: &mut Builder, inputs: &[Value], element: &Type, formula: Formula) -> Value {
    let Some(&first) = inputs.iter().find(|&&it| b.ty(it).rank() > 0) else {
        let scalars = Values::from_iter(inputs.iter().map(|&it| self::element(b, it, &[])));
        return formula(b, &scalars);
    };
    let (sizes, rank) = (b.sizes_of(first), b.ty(first).rank());
    let read = |&it: &Value| Operand::new(it, AffineMap::projection(rank, 0..b.ty(it).rank()));
    let inputs = Vec::from_iter(inputs.iter().map(read));
    compute(b, inputs, &sizes, element, formula)
}

/// The array whose elements `formula` makes from those that the maps of `inputs` pick.
pub(super) fn compute(
    b: &mut Builder,
    inputs: Vec<Operand>,
    sizes: &[Value],
    element: &Type,
    formula: Formula,
) -> Value {
    let (empty, count) = (b.empty(sizes, element), inputs.len());
    let output = Operand::whole(b, empty);
    generic(b, inputs, vec![output], &|b, args| smallvec![formula(b, &args[..count])])[0]
}

/// The results of a `linalg.generic`.
pub(super) fn generic(
    b: &mut Builder,
    inputs: Vec<Operand>,
    outputs: Vec<Operand>,
    body: Formulas,
) -> Values {
    let op = Generic::new(b, inputs, outputs, body).build(b);
    b[op].results.clone()
}

/// The part of `array` that has `sizes`, from `offsets` on and `strides` apart.
pub(super) fn slice(
    b: &mut Builder,
    array: Value,
    offsets: &[Value],
    sizes: &[Value],
    strides: &[Value],
) -> Value {
    if sizes.is_empty() {
        return array;
    }
    let ty = b.tensor_type(sizes, b.ty(array).element());
    let new =
        placed(b, NewOp::new(Tensor::ExtractSlice).operand(array), &ty, [offsets, sizes, strides]);
    b.value(new.result(ty))
}

/// The first `size` elements of `array` along `dim`.
pub(super) fn prefix(b: &mut Builder, array: Value, dim: usize, size: Value) -> Value {
    let mut sizes = b.sizes_of(array);
    sizes[dim] = size;
    let [zeros, ones] = [0, 1].map(|it| vec![b.index(it); sizes.len()]);
    slice(b, array, &zeros, &sizes, &ones)
}

/// `whole` with `part` in it, from `offsets` on and `strides` apart.
pub(super) fn update(
    b: &mut Builder,
    whole: Value,
    part: Value,
    offsets: &[Value],
    strides: &[Value],
) -> Value {
    let (sizes, ty) = (b.sizes_of(part), b.ty(part).clone());
    let new = NewOp::new(Tensor::InsertSlice).operands(&[part, whole]);
    let new = placed(b, new, &ty, [offsets, &sizes, strides]).result(b.ty(whole).clone());
    b.value(new)
}

fn placed(b: &Builder, new: NewOp, part: &Type, [offsets, sizes, strides]: [&[Value]; 3]) -> NewOp {
    // What the verifier would refuse as a number stays a value, and fails when it is run.
    let stated = |list: &[Value], least| {
        let entry = |&it| {
            b.constant_int(it).filter(|&n| n >= least).map_or(Mixed::Dynamic(it), Mixed::Static)
        };
        Vec::from_iter(list.iter().map(entry))
    };
    new.mixed("static_offsets", &stated(offsets, 0))
        .mixed("static_sizes", &stated_sizes(part, sizes))
        .mixed("static_strides", &stated(strides, 1))
}

/// How many steps of a positive size start within `length`, which may be negative.
pub(super) fn steps_in(b: &mut Builder, length: Value, step: Value) -> Value {
    let length = b.max_imm(length, 0);
    if b.constant_int(step) == Some(1) { length } else { b.div_up(length, step) }
}

pub(super) fn check_positive(b: &mut Builder, value: Value, what: &str) {
    let fine = b.cmp_imm(IntPredicate::Sgt, value, 0);
    b.check(
        fine,
        Hazard::ShapeMismatch,
        &format!("{what} is {{}}, but must be positive"),
        &[value],
    );
}

/// How one dimension is padded. The edges may be negative.
#[derive(Clone, Copy)]
pub(super) struct Padding {
    pub low: Value,
    pub high: Value,
    /// The distance between two elements of the source: one more than the padding between them.
    pub step: Value,
}

impl Padding {
    pub fn none(b: &mut Builder) -> Self {
        Self { low: b.index(0), high: b.index(0), step: b.index(1) }
    }

    pub fn is_none(&self, b: &Builder) -> bool {
        [self.low, self.high, self.step].map(|it| b.constant_int(it)) == [Some(0), Some(0), Some(1)]
    }

    pub fn padded_size(&self, b: &mut Builder, size: Value) -> Value {
        let (spread, edges) = (dilated(b, size, self.step), b.add(self.low, self.high));
        b.add(spread, edges)
    }
}

/// The length of `size` elements that are `step` apart.
pub(super) fn dilated(b: &mut Builder, size: Value, step: Value) -> Value {
    if b.constant_int(step) == Some(1) {
        return size;
    }
    let (gaps, one) = (b.add_imm(size, -1), b.index(1));
    let length = b.advance(one, gaps, step);
    b.max_imm(length, 0)
}

pub(super) fn pad(b: &mut Builder, array: Value, filler: Value, paddings: &[Padding]) -> Value {
    if paddings.iter().all(|it| it.is_none(b)) {
        return array;
    }
    let (zero, mut is_cropped) = (b.index(0), false);
    let [mut totals, mut skipped, mut counts, mut starts] = <[Vec<Value>; 4]>::default();
    for (padding, size) in paddings.iter().zip(b.sizes_of(array)) {
        let total = padding.padded_size(b, size);
        let (mut skip, mut count, mut start) = (zero, size, padding.low);
        if ![padding.low, padding.high].iter().all(|&it| b.constant_int(it) >= Some(0)) {
            is_cropped = true;
            let cut = b.sub(zero, padding.low);
            skip = steps_in(b, cut, padding.step);
            start = b.advance(padding.low, skip, padding.step);
            (skip, start) = (b.min(skip, size), b.min(start, total));
            let (left, room) = (b.sub(size, skip), b.sub(total, start));
            count = steps_in(b, room, padding.step);
            count = b.min(count, left);
        }
        for (list, value) in
            [(&mut totals, total), (&mut skipped, skip), (&mut counts, count), (&mut starts, start)]
        {
            list.push(value);
        }
    }
    let whole = fill(b, &totals, filler);
    if counts.iter().any(|&it| b.constant_int(it) == Some(0)) {
        return whole;
    }
    let ones = vec![b.index(1); paddings.len()];
    let kept = if is_cropped { slice(b, array, &skipped, &counts, &ones) } else { array };
    update(b, whole, kept, &starts, &Vec::from_iter(paddings.iter().map(|it| it.step)))
}

pub(super) fn reverse(b: &mut Builder, array: Value, dims: &[usize]) -> Value {
    let (sizes, element) = (b.sizes_of(array), element_type(b, array));
    if dims.is_empty() {
        return array;
    }
    let index = |dim: usize| {
        let counter = AffineExpr::Dim(dim as u32);
        match dims.contains(&dim) {
            true => Some(linear(&[(dim, -1)], b.constant_int(sizes[dim])? - 1)),
            false => Some(counter),
        }
    };
    if let Some(mirrored) = (0..sizes.len()).map(index).collect::<Option<Vec<_>>>() {
        let input = Operand::new(array, AffineMap::new(sizes.len(), mirrored));
        return compute(b, vec![input], &sizes, &element, &|_, args| args[0]);
    }
    generate(b, &sizes, &element, &|b, position| {
        let mut position = position.to_vec();
        for &dim in dims {
            let last = b.add_imm(sizes[dim], -1);
            position[dim] = b.sub(last, position[dim]);
        }
        b.extract(array, &position)
    })
}

/// The sum of some loops, each times a factor, and a constant.
pub(super) fn linear(terms: &[(usize, i64)], constant: i64) -> AffineExpr {
    let term = |&(dim, factor): &(usize, i64)| {
        AffineExpr::binary(AffineOp::Mul, AffineExpr::Dim(dim as u32), AffineExpr::Const(factor))
    };
    let all = terms.iter().map(term).chain((constant != 0).then_some(AffineExpr::Const(constant)));
    all.reduce(|sum, term| AffineExpr::binary(AffineOp::Add, sum, term))
        .unwrap_or(AffineExpr::Const(0))
}

fn reassociation(groups: &[std::ops::Range<usize>]) -> Attr {
    Attr::array(
        groups.iter().map(|group| Attr::array(group.clone().map(|dim| Attr::i64(dim as i64)))),
    )
}

/// `array` with each group of its dimensions as one.
pub(super) fn collapse(b: &mut Builder, array: Value, groups: &[std::ops::Range<usize>]) -> Value {
    let ty = b.ty(array);
    if groups.len() == ty.rank() {
        return array;
    }
    let size = |group: &std::ops::Range<usize>| {
        ty.shape()[group.clone()].iter().fold(1.into(), |all: Extent, &it| all * it)
    };
    let ty = ty.with_shape(&Vec::from_iter(groups.iter().map(size)));
    b.value(
        NewOp::new(Tensor::CollapseShape)
            .operand(array)
            .attr("reassociation", reassociation(groups))
            .result(ty),
    )
}

/// `array` with `sizes`, a group of which stands for each of its dimensions.
pub(super) fn expand(
    b: &mut Builder,
    array: Value,
    sizes: &[Value],
    groups: &[std::ops::Range<usize>],
) -> Value {
    if groups.len() == sizes.len() {
        return array;
    }
    let ty = b.tensor_type(sizes, b.ty(array).element());
    let size = |group: &std::ops::Range<usize>| {
        ty.shape()[group.clone()].iter().fold(1.into(), |all: Extent, &it| all * it)
    };
    let array = b.cast_tensor(array, &ty.with_shape(&Vec::from_iter(groups.iter().map(size))));
    let new =
        NewOp::new(Tensor::ExpandShape).operand(array).attr("reassociation", reassociation(groups));
    b.value(new.mixed("static_output_shape", &stated_sizes(&ty, sizes)).result(ty))
}

/// Loops over `ranges`, the last fastest.
pub(super) fn nest(
    b: &mut Builder,
    ranges: &[[Value; 2]],
    outer: &[Value],
    carried: &[Value],
    body: Step,
) -> Values {
    let Some((&[lower, upper], inner)) = ranges.split_first() else {
        return body(b, outer, carried);
    };
    if (b.constant_int(lower), b.constant_int(upper)) == (Some(0), Some(1)) {
        return nest(b, inner, &[outer, &[lower]].concat(), carried, body);
    }
    let range = [lower, upper, b.index(1)];
    b.for_loop(range, carried, |b, index, carried| {
        nest(b, inner, &[outer, &[index]].concat(), carried, body)
    })
}

/// The range of each index below `sizes`.
pub(super) fn below(b: &mut Builder, sizes: &[Value]) -> Vec<[Value; 2]> {
    sizes.iter().map(|&size| [b.index(0), size]).collect()
}

/// `array` with `value` at `position`.
pub(super) fn insert(b: &mut Builder, array: Value, position: &[Value], value: Value) -> Value {
    if !b.ty(array).is_tensor() {
        return value;
    }
    let ty = b.ty(array).clone();
    b.value(NewOp::new(Tensor::Insert).operands(&[value, array]).group(position).result(ty))
}

/// The entries of `list` whose positions are not among `dims`.
pub(super) fn without<T: Copy>(list: &[T], dims: &[usize]) -> Vec<T> {
    (0..list.len()).filter(|dim| !dims.contains(dim)).map(|dim| list[dim]).collect()
}

/// The dimensions below `rank` that are not among `dims`.
pub(super) fn others(rank: usize, dims: &[usize]) -> Vec<usize> {
    (0..rank).filter(|dim| !dims.contains(dim)).collect()
}

/// The offset of `position` in row-major order.
pub(super) fn offset(b: &mut Builder, position: &[Value], sizes: &[Value]) -> Value {
    let zero = b.index(0);
    position.iter().zip(sizes).fold(zero, |offset, (&index, &size)| b.advance(index, offset, size))
}
