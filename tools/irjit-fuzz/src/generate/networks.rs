//! Small networks on tensors, as a framework exports them: convolutions and dense layers with constant
//! weights, and the paddings, transpositions, reshapes and broadcasts between them.

use super::scalars::{self, ADD, MAX, MUL, SUB};
use super::structured::{loop_name, whole, write_generic, write_mapped};
use super::temporaries::{filled, scattered, show, written};
use super::writer::{Array, Size, Writer, list, op};

/// The most elements of a tensor that a layer may enlarge.
const LARGEST: usize = 6000;
/// No weight or fresh input has a greater magnitude, and no tidied number.
const SMALL: usize = 16;
/// Floats up to this are exact.
const EXACT: usize = 1 << 23;

/// A tensor, and a bound on the magnitude of its elements.
#[derive(Clone)]
struct Layer {
    array: Array,
    most: usize,
}

pub fn network(w: &mut Writer) {
    let shape = match w.rng.u8(..4) {
        0 => vec![w.rng.usize(1..15), channels(w)],
        1 => vec![w.rng.usize(1..4), w.rng.usize(1..9), channels(w)],
        _ => vec![w.rng.usize(1..3), channels(w), w.rng.usize(1..8), w.rng.usize(1..8)],
    };
    let is_static = !w.one_in(3);
    let size = |actual| if is_static || w.one_in(2) { stated(w, actual) } else { w.size(actual) };
    let sizes: Vec<_> = shape.into_iter().map(size).collect();
    let mut layers =
        vec![Layer { array: scattered(w, &sizes, w.element.name(), true, false), most: SMALL }];
    for _ in 0..w.rng.u8(2..7) {
        let last = layers[layers.len() - 1].clone();
        let next = layer(w, &last, &layers);
        layers.push(next);
    }
    show(w, &layers[layers.len() - 1].array);
    if w.one_in(3) {
        let earlier = w.pick(&layers);
        show(w, &earlier.array);
    }
}

/// Dense layers that differ only in their weights, as those of a deep model do.
pub fn stack(w: &mut Writer) {
    let sizes = [w.rng.usize(1..9), w.pick(&[16, 17, 24])].map(|it| stated(w, it.min(w.largest)));
    let (element, width) = (w.element.name(), sizes[1].clone());
    let input = scattered(w, &sizes, element, true, false);
    let (is_tied, has_bias, skip) = (w.one_in(4), w.one_in(2), w.rng.u8(..3));
    let square = [width.clone(), width];
    let (mut matrix, mut layers) = (constant(w, &square, element), vec![input]);
    for _ in 0..w.rng.u8(4..9) {
        let last = layers[layers.len() - 1].clone();
        let blank = w.blank(&sizes, true);
        let start = if has_bias {
            let bias = constant(w, &sizes[1..], element);
            copied(w, &bias, &[1], &sizes, element)
        } else {
            let start = w.rng.i64(0..3);
            filled(w, blank.clone(), if is_tied { start } else { 0 })
        };
        let operands = [(last.clone(), [0, 2]), (matrix.clone(), [2, 1]), (start, [0, 1])];
        let sum = product(w, 3, operands.map(|(array, dims)| (array, names(dims))));
        let added = [&sum, &last, &layers[0]][usize::from(skip)];
        let result = write_generic(w, &[whole(&sum), whole(added), whole(&blank)], |w, args| {
            let total = scalars::binary(w, ADD, &args[0], &args[1]);
            scalars::tidy(w, &total)
        });
        layers.push(written(blank, result));
        if !is_tied {
            matrix = constant(w, &square, element);
        }
    }
    show(w, &layers[layers.len() - 1]);
    if w.one_in(4) {
        let earlier = w.pick(&layers);
        show(w, &earlier);
    }
}

fn layer(w: &mut Writer, last: &Layer, earlier: &[Layer]) -> Layer {
    let shape = last.array.shape();
    let may_grow = shape.iter().product::<usize>() <= LARGEST;
    match w.rng.u8(..16) {
        0..=5 if shape.len() == 4 && may_grow => convolution(w, last),
        6 if shape.len() == 4 => pooling(w, last),
        0..=2 | 7 | 8 if may_grow && shape.len() > 1 => dense(w, last),
        13 | 14 if shape.len() == 4 && may_grow => {
            Layer { array: enlarged(w, &last.array), ..*last }
        }
        9 | 3 => Layer { array: transposed(w, &last.array), ..*last },
        10 => Layer { array: reshaped(w, &last.array), ..*last },
        11 if may_grow => joined(w, last, earlier),
        12 | 4 => centred(w, last),
        _ => elementwise(w, last, earlier),
    }
}

fn channels(w: &mut Writer) -> usize {
    w.pick(&[1, 3, 4, 8, 16, 17, 24, 32, 40]).min(w.largest)
}

fn stated(w: &mut Writer, actual: usize) -> Size {
    Size { value: w.index(actual as i64), actual, is_stated: true }
}

fn names(dims: impl IntoIterator<Item = usize>) -> Vec<String> {
    dims.into_iter().map(loop_name).collect()
}

/// Mostly a constant, which the compiler may prepare ahead.
fn weights(w: &mut Writer, sizes: &[Size], element: &str) -> Array {
    if w.one_in(5) || sizes.iter().any(|it| !it.is_stated) {
        return scattered(w, sizes, element, true, false);
    }
    constant(w, sizes, element)
}

fn constant(w: &mut Writer, sizes: &[Size], element: &str) -> Array {
    let bytes = |_| match (w.rng.i8(-4..4), element) {
        (number, "f32") => f32::from(number).to_le_bytes().to_vec(),
        (number, "f64") => f64::from(number).to_le_bytes().to_vec(),
        (number, "i32") => i32::from(number).to_le_bytes().to_vec(),
        (number, _) => number.to_le_bytes().to_vec(),
    };
    let count = sizes.iter().map(|it| it.actual).product();
    let hex: String = (0..count).flat_map(bytes).map(|it| format!("{it:02X}")).collect();
    let blank = w.blank_of(sizes, element, true);
    Array { value: op!(w, "arith.constant dense<\"0x{hex}\"> : {}", blank.ty), ..blank }
}

/// The elements of `source`, whose dimensions are the result's `dims`, in the type `element`.
fn copied(w: &mut Writer, source: &Array, dims: &[usize], sizes: &[Size], element: &str) -> Array {
    let output = w.blank_of(sizes, element, true);
    let result = write_generic(w, &[(source.clone(), dims.into()), whole(&output)], |w, args| {
        scalars::convert(w, &args[0], [source.element(), element], true)
    });
    written(output, result)
}

fn converted(w: &mut Writer, source: &Array, element: &str) -> Array {
    copied(w, source, &whole(source).1, &source.sizes, element)
}

/// `layer`, with numbers so small that they stay exact when they grow by `factor`.
fn within(w: &mut Writer, layer: &Layer, factor: usize) -> Layer {
    if !w.is_float() || layer.most.saturating_mul(factor) <= EXACT {
        return layer.clone();
    }
    let output = w.blank(&layer.array.sizes, true);
    let operands = [whole(&layer.array), whole(&output)];
    let result = write_generic(w, &operands, |w, args| scalars::tidy(w, &args[0]));
    Layer { array: written(output, result), most: SMALL }
}

/// Zeros, or a bias along the dimension `dim`.
fn start(w: &mut Writer, sizes: &[Size], dim: usize, element: &str) -> Array {
    if w.one_in(2) {
        let bias = weights(w, &sizes[dim..=dim], w.element.name());
        return copied(w, &bias, &[dim], sizes, element);
    }
    let blank = w.blank_of(sizes, element, true);
    filled(w, blank, 0)
}

fn product(w: &mut Writer, loops: usize, operands: [(Array, Vec<String>); 3]) -> Array {
    let output = operands[2].0.clone();
    let result = write_mapped(w, loops, &operands, |w, args| {
        let term = scalars::binary_of(w, MUL, &args[0], &args[1], output.element());
        scalars::binary_of(w, ADD, &args[2], &term, output.element())
    });
    written(output, result)
}

fn padded(w: &mut Writer, image: &Array) -> Array {
    let [low, high] = [0; 2].map(|_| [0, 0, w.rng.usize(..3), w.rng.usize(..3)]);
    let mut sizes = image.sizes.clone();
    for dim in 2..4 {
        let margin = low[dim] + high[dim];
        sizes[dim].value = w.index_op("addi", &sizes[dim].value, margin as i64);
        sizes[dim].actual += margin;
    }
    let (fill, ty) = (w.pick(&[0, 0, -2]), w.tensor_type(&sizes));
    let fill = w.number(fill);
    let value = op!(w, "tensor.pad {} low{low:?} high{high:?} {{", image.value);
    let indices = list([0; 4].map(|_| w.fresh() + ": index"));
    w.line(&format!("^body({indices}):"));
    w.line(&format!("tensor.yield {fill} : {}", w.element));
    w.line(&format!("}} : {} to {ty}", image.ty));
    Array { value, ty, sizes, is_strided: false }
}

/// A window that slides along one dimension of an image.
struct Window {
    taps: Size,
    places: Size,
    /// Into the image, from the loops over the places and over the taps.
    index: String,
}

fn window(w: &mut Writer, along: &Size, [place, tap]: [usize; 2]) -> Window {
    let (taps, stride) = (w.rng.usize(1..=along.actual.min(3)), w.pick(&[1, 1, 2]));
    let actual =
        (along.actual - taps) / stride + 1 + usize::from(!along.is_stated && w.plants_fault());
    let places = Size { is_stated: along.is_stated, actual, value: w.index(actual as i64) };
    Window { taps: stated(w, taps), places, index: format!("d{place} * {stride} + d{tap}") }
}

/// With the channels first, and either across them or depthwise.
fn convolution(w: &mut Writer, input: &Layer) -> Layer {
    let growth = 9 * SMALL * input.array.sizes[1].actual;
    let Layer { mut array, most } = within(w, input, growth);
    if w.one_in(2) {
        array = padded(w, &array);
    }
    let [rows, columns] = [2, 3].map(|dim| window(w, &array.sizes[dim], [dim, dim + 2]));
    let (is_depthwise, taken, count) = (w.one_in(3), array.sizes[1].clone(), channels(w));
    let (given, filter_sizes, filter_dims) = match is_depthwise {
        true => (taken.clone(), vec![taken], vec![1, 4, 5]),
        false => (stated(w, count), vec![stated(w, count), taken], vec![1, 6, 4, 5]),
    };
    let filters = [filter_sizes, vec![rows.taps, columns.taps]].concat();
    let filters = weights(w, &filters, w.element.name());
    let sizes = [array.sizes[0].clone(), given, rows.places, columns.places];
    let output = start(w, &sizes, 1, w.element.name());
    let read = [names([0, if is_depthwise { 1 } else { 6 }]), vec![rows.index, columns.index]];
    let operands = [(array, read.concat()), (filters, names(filter_dims)), (output, names(0..4))];
    let array = product(w, if is_depthwise { 6 } else { 7 }, operands);
    Layer { array, most: most.saturating_mul(growth) }
}

fn pooling(w: &mut Writer, input: &Layer) -> Layer {
    let Layer { mut array, most } = within(w, input, 10);
    if w.one_in(2) {
        array = padded(w, &array);
    }
    let [rows, columns] = [2, 3].map(|dim| window(w, &array.sizes[dim], [dim, dim + 2]));
    let taps = w.blank(&[rows.taps, columns.taps], true);
    let output = w.blank(&[&array.sizes[..2], &[rows.places, columns.places]].concat(), true);
    let (output, fold) = (filled(w, output, -3), w.pick(&[MAX, ADD]));
    let read = [names(0..2), vec![rows.index, columns.index]].concat();
    let operands = [(array, read), (taps, names(4..6)), (output.clone(), names(0..4))];
    let result =
        write_mapped(w, 6, &operands, |w, args| scalars::binary(w, fold, &args[2], &args[0]));
    Layer { array: written(output, result), most: most.saturating_mul(10) }
}

/// A product along the last dimension. Its weights may be transposed, quantised, or in groups.
fn dense(w: &mut Writer, input: &Layer) -> Layer {
    let (rank, element) = (input.array.sizes.len(), w.element.name());
    let (terms, count) = (input.array.sizes[rank - 1].clone(), channels(w));
    let (growth, columns) = (SMALL * (terms.actual + 1), stated(w, count));
    let Layer { mut array, most } = within(w, input, growth);
    let (stored, wanted) = ([columns.clone(), terms.clone()], [terms.clone(), columns.clone()]);
    let mut matrix = match w.rng.u8(..5) {
        0 => weights(w, &wanted, element),
        1 if terms.is_stated && terms.actual % 4 == 0 => {
            let groups = [columns.clone(), stated(w, terms.actual / 4), stated(w, 4)];
            let bytes = weights(w, &groups, "i8");
            let wide = converted(w, &bytes, element);
            let flat = collapsed(w, &wide, 1);
            copied(w, &flat, &[1, 0], &wanted, element)
        }
        kind => {
            let source = weights(w, &stored, if kind == 2 { "i8" } else { element });
            copied(w, &source, &[1, 0], &wanted, element)
        }
    };
    // Quantised models arrive with their bytes widened, and their sums in 64 bits.
    let sum = if !w.is_float() && w.one_in(2) { "i64" } else { element };
    if sum != element {
        [array, matrix] = [array, matrix].map(|it| {
            let narrow = w.pick(&["i8", "i8", "i16"]);
            let narrow = converted(w, &it, narrow);
            converted(w, &narrow, sum)
        });
    }
    let sizes = [&array.sizes[..rank - 1], &[columns]].concat();
    let output = start(w, &sizes, rank - 1, sum);
    let (read, taken) = (names((0..rank - 1).chain([rank])), names([rank, rank - 1]));
    let mut array =
        product(w, rank + 1, [(array, read), (matrix, taken), (output, names(0..rank))]);
    if sum != element {
        array = converted(w, &array, element);
    }
    Layer { array, most: most.saturating_mul(growth) }
}

/// Each element of an image twice in both directions.
fn enlarged(w: &mut Writer, image: &Array) -> Array {
    let mut sizes = image.sizes.clone();
    for size in &mut sizes[2..] {
        size.value = w.index_op("muli", &size.value, 2);
        size.actual *= 2;
    }
    let (output, shift) = (w.blank(&sizes, true), i64::from(w.plants_fault()));
    let result = write_generic(w, &[whole(&output)], |w, _| {
        let mut indices = [0, 1, 2, 3].map(|dim| op!(w, "linalg.index {dim} : index"));
        for index in &mut indices[2..] {
            let shifted = w.index_op("addi", index, shift);
            *index = w.index_op("divui", &shifted, 2);
        }
        op!(w, "tensor.extract {}[{}] : {}", image.value, list(&indices), image.ty)
    });
    written(output, result)
}

fn transposed(w: &mut Writer, source: &Array) -> Array {
    let (mut dims, mut sizes) = (whole(source).1, source.sizes.clone());
    w.rng.shuffle(&mut dims);
    dims.iter().zip(&source.sizes).for_each(|(&dim, size)| sizes[dim] = size.clone());
    copied(w, source, &dims, &sizes, source.element())
}

/// The reassociation that joins the dimension `first` of `rank` with the next.
fn groups(rank: usize, first: usize) -> String {
    let group = |dim| if dim == first { vec![dim, dim + 1] } else { vec![dim] };
    format!("{:?}", Vec::from_iter((0..rank).filter(|&dim| dim != first + 1).map(group)))
}

fn collapsed(w: &mut Writer, source: &Array, first: usize) -> Array {
    let mut sizes = source.sizes.clone();
    let (outer, inner) = (sizes.remove(first), &mut sizes[first]);
    *inner = Size {
        value: op!(w, "arith.muli {}, {} : index", outer.value, inner.value),
        actual: outer.actual * inner.actual,
        is_stated: outer.is_stated && inner.is_stated,
    };
    let (ty, groups) = (w.tensor_type(&sizes), groups(source.sizes.len(), first));
    let value = op!(w, "tensor.collapse_shape {} {groups} : {} into {ty}", source.value, source.ty);
    Array { value, ty, sizes, is_strided: false }
}

/// Joins two dimensions, or splits one.
fn reshaped(w: &mut Writer, source: &Array) -> Array {
    let (rank, mut sizes) = (source.sizes.len(), source.sizes.clone());
    if rank == 4 || rank > 1 && w.one_in(2) {
        let first = w.rng.usize(..rank - 1);
        return collapsed(w, source, first);
    }
    let first = w.rng.usize(..rank);
    let factor = if sizes[first].actual % 2 == 0 { w.pick(&[1, 2]) } else { 1 };
    sizes[first].value = w.index_op("divui", &sizes[first].value, factor as i64);
    sizes[first].actual /= factor;
    let at = first + w.rng.usize(..2);
    sizes.insert(at, stated(w, factor));
    let entry = |it: &Size| if it.is_stated { it.actual.to_string() } else { it.value.clone() };
    let (ty, groups, shape) =
        (w.tensor_type(&sizes), groups(rank + 1, first), list(sizes.iter().map(entry)));
    let Array { value: from, ty: from_ty, .. } = source;
    let value =
        op!(w, "tensor.expand_shape {from} {groups} output_shape [{shape}] : {from_ty} into {ty}");
    Array { value, ty, sizes, is_strided: false }
}

/// One of the `earlier` layers that is shaped as `last` is, which may be that itself.
fn alike(w: &mut Writer, last: &Layer, earlier: &[Layer]) -> Layer {
    let fits = |it: &&Layer| it.array.ty == last.array.ty && it.array.shape() == last.array.shape();
    let fitting: Vec<_> = earlier.iter().filter(fits).cloned().collect();
    w.pick(&fitting)
}

fn joined(w: &mut Writer, last: &Layer, earlier: &[Layer]) -> Layer {
    let (other, mut sizes) = (alike(w, last, earlier), last.array.sizes.clone());
    let dim = w.rng.usize(..sizes.len());
    sizes[dim].value = w.index_op("muli", &sizes[dim].value, 2);
    sizes[dim].actual *= 2;
    let (ty, part, mut both) =
        (w.tensor_type(&sizes), &last.array.ty, [&last.array.value, &other.array.value]);
    w.rng.shuffle(&mut both);
    let value = op!(w, "tensor.concat dim({dim}) {} : ({part}, {part}) -> {ty}", list(both));
    Layer { array: Array { value, ty, sizes, is_strided: false }, most: last.most.max(other.most) }
}

/// Takes each row's greatest element from it, as a softmax does.
fn centred(w: &mut Writer, input: &Layer) -> Layer {
    let Layer { array, most } = within(w, input, 2);
    let kept = array.sizes.len() - 1;
    let peaks = w.blank(&array.sizes[..kept], true);
    let peaks = filled(w, peaks, -5);
    let operands = [whole(&array), whole(&peaks)];
    let result = write_generic(w, &operands, |w, args| scalars::binary(w, MAX, &args[0], &args[1]));
    let output = w.blank(&array.sizes, true);
    let operands = [whole(&array), whole(&written(peaks, result)), whole(&output)];
    let result = write_generic(w, &operands, |w, args| scalars::binary(w, SUB, &args[0], &args[1]));
    Layer { array: written(output, result), most: most.saturating_mul(2) }
}

/// A residual connection, or a bias along any dimension, perhaps in place and perhaps rectified.
fn elementwise(w: &mut Writer, last: &Layer, earlier: &[Layer]) -> Layer {
    let Layer { array, most } = within(w, last, 2);
    let (other, others_most) = if w.one_in(2) {
        let other = alike(w, last, earlier);
        let other = within(w, &other, 2);
        (whole(&other.array), other.most)
    } else {
        let dim = w.rng.usize(..array.sizes.len());
        ((weights(w, &array.sizes[dim..=dim], w.element.name()), vec![dim]), SMALL)
    };
    let output = if w.one_in(4) { array.clone() } else { w.blank(&array.sizes, true) };
    let result = write_generic(w, &[whole(&array), other, whole(&output)], |w, args| {
        let (sum, floor) = (scalars::binary(w, ADD, &args[0], &args[1]), w.number(-2));
        if w.one_in(2) { scalars::binary(w, MAX, &sum, &floor) } else { sum }
    });
    Layer { array: written(output, result), most: most.saturating_add(others_most) }
}
