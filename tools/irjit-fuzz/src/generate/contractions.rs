//! Contractions with all kinds of bodies and types, and the ops before and after them that can be
//! fused.

use super::scalars::{self, ADD, MAX, MUL, SUB, Term, is_float};
use super::spaces::Space;
use super::structured::{indexing_maps, whole, write_generic, write_mapped, write_named};
use super::temporaries::{filled, publish, scattered, written};
use super::tensors;
use super::writer::{Array, Size, Writer};

/// The types of the two inputs and of the sum, where they are not the kernel's own.
const MIXED_TYPES: [[&str; 3]; 13] = [
    ["i8", "i8", "i32"],
    ["i8", "i8", "i32"],
    ["i16", "i16", "i32"],
    ["i8", "i16", "i32"],
    ["i32", "i32", "i64"],
    ["i32", "i8", "i16"],
    ["i1", "i1", "i1"],
    ["i1", "i8", "i32"],
    ["f16", "f16", "f32"],
    ["bf16", "bf16", "f32"],
    ["f32", "i8", "f32"],
    ["f32", "f32", "f64"],
    ["f64", "f16", "f32"],
];

pub fn contraction(w: &mut Writer) {
    let space = Space::any(w);
    let [lhs, rhs, sum] = if w.one_in(2) { [w.element.name(); 3] } else { w.pick(&MIXED_TYPES) };
    let mut source = Source { sum, is_tensor: w.one_in(2), taken: Vec::new() };
    let [lhs_sizes, rhs_sizes, output_sizes] = [0, 1, 2].map(|at| space.sizes(w, at));
    let (lhs, rhs) = (source.input(w, &lhs_sizes, lhs), source.input(w, &rhs_sizes, rhs));
    let output = source.output(w, &output_sizes);
    let operands = [(lhs, 0), (rhs, 1), (output, 2)].map(|(array, at)| (array, space.indices(at)));

    // Read as unsigned, small negative numbers would make sums of floats inexact.
    let signs = [0; 2].map(|_| is_float(sum) || !w.one_in(3));
    let mut output = match w.one_in(3) {
        true => named(w, &space, &operands, signs[0]),
        false => generic(w, &space, &operands, signs),
    };
    if w.one_in(2) {
        output = epilogue(w, &output);
    }
    publish(w, &output);
}

/// A product whose second factor has a scale for each group of its terms.
pub fn grouped(w: &mut Writer) {
    let (size, element, is_tensor) = (w.pick(&[16, 24]), w.element.name(), w.one_in(2));
    let count = size * w.rng.usize(..4) + usize::from(w.one_in(4));
    let missing = usize::from(count > 0 && w.plants_fault());
    let [rows, columns] = [w.size_up_to(20), w.size_up_to(40)];
    let [terms, groups] = [count, count.div_ceil(size) - missing].map(|it| w.size(it));
    let group = format!("d2 floordiv {size}");
    let operands = [
        ([&rows, &terms], ["d0", "d2"]),
        ([&columns, &terms], ["d1", "d2"]),
        ([&columns, &Size { is_stated: false, ..groups }], ["d1", &group]),
        ([&rows, &columns], ["d0", "d1"]),
    ]
    .map(|(sizes, indices)| {
        let array = scattered(w, &sizes.map(Size::clone), element, is_tensor, false);
        (array, indices.map(str::to_owned).into())
    });
    let result = write_mapped(w, 3, &operands, |w, args| {
        let weight = scalars::binary(w, MUL, &args[1], &args[2]);
        let term = scalars::binary(w, MUL, &args[0], &weight);
        scalars::binary(w, ADD, &args[3], &term)
    });
    publish(w, &written(operands[3].0.clone(), result));
}

/// Where the operands come from.
struct Source {
    /// The type of the sum.
    sum: &'static str,
    is_tensor: bool,
    /// The arguments that are inputs already.
    taken: Vec<String>,
}

impl Source {
    /// An argument that can be the operand. Its integers may be large, so they must not be converted.
    fn argument(&self, w: &mut Writer, sizes: &[Size], element: &str) -> Option<Array> {
        let shape = Vec::from_iter(sizes.iter().map(|size| size.actual));
        // A verifier would see a planted fault that the argument's type states.
        let is_usable = element == self.sum && !w.has_fault;
        let fits = |it: &&Array| is_usable && it.shape() == shape && it.element() == element;
        let free = w.arrays[..7].iter().filter(fits).filter(|it| !self.taken.contains(&it.value));
        let free = Vec::from_iter(free.cloned());
        w.rng.choice(free)
    }

    fn input(&mut self, w: &mut Writer, sizes: &[Size], element: &str) -> Array {
        if let Some(argument) = self.argument(w, sizes, element) {
            self.taken.push(argument.value.clone());
            return if self.is_tensor { tensors::read(w, &argument) } else { argument };
        }
        if is_float(element) && w.one_in(4) {
            let quantised = scattered(w, sizes, "i8", self.is_tensor, false);
            return dequantised(w, &quantised, element);
        }
        scattered(w, sizes, element, self.is_tensor, !is_float(self.sum))
    }

    fn output(&self, w: &mut Writer, sizes: &[Size]) -> Array {
        if let Some(argument) = self.argument(w, sizes, self.sum).filter(|_| !self.is_tensor) {
            return argument;
        }
        if w.one_in(4) {
            return scattered(w, sizes, self.sum, self.is_tensor, false);
        }
        let (blank, start) = (w.blank_of(sizes, self.sum, self.is_tensor), w.pick(&[0, 0, 0, 3]));
        filled(w, blank, start)
    }
}

/// `(x - zero_point) * scale`, or just `x`, in a float type.
fn dequantised(w: &mut Writer, source: &Array, element: &str) -> Array {
    let output = w.blank_of(&source.sizes, element, source.is_tensor());
    if w.one_in(3) {
        return write_named(w, "copy", &[source, &output]);
    }
    let result = write_generic(w, &[whole(source), whole(&output)], |w, args| {
        let wide = scalars::convert(w, &args[0], [source.element(), element], true);
        let [zero_point, scale] = [1, 2].map(|it| scalars::constant(w, it, element));
        let centred = scalars::binary_of(w, SUB, &wide, &zero_point, element);
        scalars::binary_of(w, MUL, &centred, &scale, element)
    });
    written(output, result)
}

type Operands = [(Array, Vec<String>); 3];

/// The op converts its inputs itself.
fn named(w: &mut Writer, space: &Space, operands: &Operands, is_signed: bool) -> Array {
    let cast = if is_signed { "" } else { " {cast = #linalg.type_fn<cast_unsigned>}" };
    let head = match space.name.as_deref() {
        Some("matmul") => format!("matmul{cast}"),
        Some(name) => name.to_owned(),
        None => {
            format!(
                "contract indexing_maps = [{}]{cast}",
                indexing_maps(space.loops.len(), operands)
            )
        }
    };
    write_named(w, &head, &operands.each_ref().map(|it| &it.0))
}

fn generic(w: &mut Writer, space: &Space, operands: &Operands, signs: [bool; 2]) -> Array {
    let ((term, fold), output) = (Term::any(w), &operands[2].0);
    let ty = output.element();
    let result = write_mapped(w, space.loops.len(), operands, |w, args| {
        let [a, b] = [0, 1]
            .map(|at| scalars::convert(w, &args[at], [operands[at].0.element(), ty], signs[at]));
        let mut pair = [args[2].clone(), term.write(w, &a, &b, ty)];
        w.rng.shuffle(&mut pair);
        scalars::binary_of(w, fold, &pair[0], &pair[1], ty)
    });
    written(output.clone(), result)
}

/// A bias along one dimension and a rectifier, in place or into an array of another type.
fn epilogue(w: &mut Writer, source: &Array) -> Array {
    let (ty, is_tensor) = (source.element(), source.is_tensor());
    let mut operands = Vec::new();
    if let Some(dim) = w.rng.choice(0..source.sizes.len()).filter(|_| w.one_in(2)) {
        operands.push((scattered(w, &source.sizes[dim..=dim], ty, is_tensor, false), vec![dim]));
    }
    let has_bias = !operands.is_empty();
    operands.push(whole(source));
    let mut output = source.clone();
    if w.one_in(2) {
        let element = w.pick(&[ty, ty, if is_float(ty) { "i32" } else { "i8" }]);
        output = w.blank_of(&source.sizes, element, is_tensor);
        operands.push(whole(&output));
    }
    let result = write_generic(w, &operands, |w, args| {
        let mut value = args[usize::from(has_bias)].clone();
        if has_bias {
            value = scalars::binary_of(w, ADD, &value, &args[0], ty);
        }
        let (names, operand) = w.pick(&[(MAX, 0), (MAX, 0), (MUL, 3)]);
        let operand = scalars::constant(w, operand, ty);
        let value = scalars::binary_of(w, names, &value, &operand, ty);
        scalars::convert(w, &value, [ty, output.element()], true)
    });
    written(output, result)
}
