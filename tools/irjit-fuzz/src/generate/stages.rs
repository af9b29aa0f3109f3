//! Chains of ops that each read the one before through windows, shifts and other index maps, so
//! that fusion has maps to compose and sizes to tell apart.

use super::structured::{loop_name, whole, write_generic, write_mapped};
use super::temporaries::{filled, show, written};
use super::writer::{Array, Size, Writer, list, op};
use super::{scalars, tensors};

/// A stage does not enlarge an array that has more elements than this.
const MOST_ELEMENTS: usize = 4096;

pub fn pipeline(w: &mut Writer) {
    let source = w.any_array();
    let mut current = if w.one_in(3) { source } else { tensors::read(w, &source) };
    let mut shown = Vec::new();
    for _ in 0..w.rng.u8(1..=3) {
        let can_grow = current.shape().iter().product::<usize>() <= MOST_ELEMENTS;
        let next = match w.rng.u8(..10) {
            0 if current.is_tensor() => padded(w, &current),
            1 if current.is_tensor() && can_grow => doubled(w, &current),
            2 if current.is_tensor() && current.sizes.len() == 2 => flattened(w, &current),
            _ => mapped(w, &current, can_grow),
        };
        // A second reader of the same array, all of it.
        if w.one_in(4) {
            shown.push(squared(w, &current));
        }
        current = next;
    }
    shown.push(current);
    shown.iter().for_each(|array| show(w, array));
}

/// The loops of a stage.
#[derive(Default)]
struct Loops {
    sizes: Vec<Size>,
    /// Those that the output follows.
    kept: Vec<usize>,
    /// Those that it sums over.
    summed: Vec<usize>,
}

impl Loops {
    fn add(&mut self, size: Size, is_summed: bool) -> String {
        if is_summed { &mut self.summed } else { &mut self.kept }.push(self.sizes.len());
        self.sizes.push(size);
        loop_name(self.sizes.len() - 1)
    }

    fn operand(&self, w: &mut Writer, dims: &[usize], is_tensor: bool) -> (Array, Vec<String>) {
        let sizes: Vec<_> = dims.iter().map(|&dim| self.sizes[dim].clone()).collect();
        (w.blank(&sizes, is_tensor), dims.iter().copied().map(loop_name).collect())
    }
}

/// `(whole * times + more) / by`, or one more if a fault is planted.
fn derived(w: &mut Writer, whole: &Size, [times, more, by]: [i64; 3]) -> Size {
    let is_fault = w.plants_fault();
    let more = more + by * i64::from(is_fault);
    let map = format!("affine_map<()[n] -> ((n * {times} + {more}) floordiv {by})>");
    let actual = ((whole.actual as i64 * times + more) / by) as usize;
    // A verifier would see a fault that the types state.
    let is_stated = whole.is_stated && !is_fault;
    Size { value: op!(w, "affine.apply {map}()[{}]", whole.value), actual, is_stated }
}

/// How a stage reads one dimension. `rank` is that of its input.
fn subscript(
    w: &mut Writer,
    loops: &mut Loops,
    size: &Size,
    rank: usize,
    can_grow: bool,
) -> String {
    let (length, reach) = (size.actual as i64, w.pick(&[1, 1, 2, 3]));
    match w.rng.u8(..10) {
        0..=3 if length >= reach => {
            // The windows may stop short of the end.
            let (stride, spare) = (w.pick(&[1, 1, 2]), w.rng.i64(0..=(length - reach).min(2)));
            let count = derived(w, size, [1, stride - reach - spare, stride]);
            let window =
                Size { value: w.index(reach), actual: reach as usize, is_stated: !w.one_in(3) };
            let is_summed = rank == 2 || w.one_in(2);
            format!("{} * {stride} + {}", loops.add(count, false), loops.add(window, is_summed))
        }
        4 if length > reach => {
            format!("{} + {reach}", loops.add(derived(w, size, [1, -reach, 1]), false))
        }
        5 if length > 0 && can_grow => {
            format!("{} floordiv 2", loops.add(derived(w, size, [2, 0, 1]), false))
        }
        6 if length >= 4 => {
            let dim = loops.add(derived(w, size, [1, 0, 4]), false);
            format!("{dim} floordiv 2 + ({dim} mod 2) * 2")
        }
        7 | 8 if length > 0 && !loops.kept.is_empty() => {
            w.pick(&[0, length.min(2) - 1]).to_string()
        }
        _ => loops.add(size.clone(), false),
    }
}

fn mapped(w: &mut Writer, source: &Array, can_grow: bool) -> Array {
    let (mut loops, rank, is_tensor) = (Loops::default(), source.sizes.len(), source.is_tensor());
    let indices = source.sizes.iter().map(|it| subscript(w, &mut loops, it, rank, can_grow));
    let mut operands = vec![(source.clone(), indices.collect())];
    if w.one_in(4) {
        loops.kept.reverse();
    }
    let mut output = loops.operand(w, &loops.kept, is_tensor);
    let is_sum = !loops.summed.is_empty();
    if is_sum {
        let (weights, indices) = loops.operand(w, &loops.summed, is_tensor);
        operands.push((counted(w, weights), indices));
        output.0 = filled(w, output.0, 1);
    }
    operands.push(output.clone());
    let value = write_mapped(w, loops.sizes.len(), &operands, |w, args| {
        if !is_sum {
            let other = w.number(2);
            return scalars::reduce(w, &args[0], &other);
        }
        let term = scalars::binary(w, scalars::MUL, &args[0], &args[1]);
        scalars::reduce(w, &args[2], &term)
    });
    written(output.0, value)
}

/// Holds one more than its first index.
fn counted(w: &mut Writer, array: Array) -> Array {
    let result = write_generic(w, &[whole(&array)], |w, _| {
        let index = op!(w, "linalg.index 0 : index");
        let next = w.index_op("addi", &index, 1);
        scalars::from_index(w, &next)
    });
    written(array, result)
}

fn squared(w: &mut Writer, source: &Array) -> Array {
    let output = w.blank(&source.sizes, source.is_tensor());
    let result = write_generic(w, &[whole(source), whole(&output)], |w, args| {
        let small = scalars::tidy(w, &args[0]);
        scalars::binary(w, scalars::MUL, &small, &small)
    });
    written(output, result)
}

/// The sizes of a tensor, after `change` has said what each becomes.
fn resized(w: &mut Writer, source: &Array, change: impl Fn(usize) -> (i64, i64)) -> Vec<Size> {
    let size = |(dim, size): (usize, &Size)| {
        let (times, more) = change(dim);
        let scaled = w.index_op("muli", &size.value, times);
        let actual = (size.actual as i64 * times + more) as usize;
        Size { value: w.index_op("addi", &scaled, more), actual, ..*size }
    };
    source.sizes.iter().enumerate().map(size).collect()
}

fn padded(w: &mut Writer, source: &Array) -> Array {
    let pads: Vec<_> = source.sizes.iter().map(|_| [0; 2].map(|_| w.rng.i64(0..3))).collect();
    let (sizes, filler) = (resized(w, source, |dim| (1, pads[dim].iter().sum())), w.number(3));
    let [low, high] = [0, 1].map(|side| list(pads.iter().map(|pad| pad[side].to_string())));
    let (ty, value) =
        (w.tensor_type(&sizes), op!(w, "tensor.pad {} low[{low}] high[{high}] {{", source.value));
    let args = list(pads.iter().map(|_| format!("{}: index", w.fresh())).collect::<Vec<_>>());
    w.line(&format!("^body({args}):"));
    w.line(&format!("tensor.yield {filler} : {}", w.element));
    w.line(&format!("}} : {} to {ty}", source.ty));
    Array { value, ty, sizes, is_strided: false }
}

fn doubled(w: &mut Writer, source: &Array) -> Array {
    let (along, second) = (w.rng.usize(..source.sizes.len()), squared(w, source));
    let sizes = resized(w, source, |dim| (1 + i64::from(dim == along), 0));
    let (ty, Array { value, ty: part, .. }) = (w.tensor_type(&sizes), source);
    let value =
        op!(w, "tensor.concat dim({along}) {value}, {} : ({part}, {part}) -> {ty}", second.value);
    Array { value, ty, sizes, is_strided: false }
}

fn flattened(w: &mut Writer, source: &Array) -> Array {
    let sizes = vec![Size {
        value: op!(w, "arith.muli {}, {} : index", source.sizes[0].value, source.sizes[1].value),
        actual: source.shape().iter().product(),
        is_stated: source.sizes.iter().all(|size| size.is_stated),
    }];
    let ty = w.tensor_type(&sizes);
    let value = op!(w, "tensor.collapse_shape {} [[0, 1]] : {} into {ty}", source.value, source.ty);
    Array { value, ty, sizes, is_strided: false }
}
