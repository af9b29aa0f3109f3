//! Arrays of any shape and type that a statement makes for itself, and how they come to be seen.

use super::ranges::{Place, Range};
use super::scalars;
use super::structured::{self, whole, write_generic};
use super::writer::{Array, Size, Writer, list, op};

/// What an op has made of its output: a new tensor, or the same memref.
pub fn written(output: Array, result: String) -> Array {
    if output.is_tensor() { Array { value: result, ..output } } else { output }
}

pub fn filled(w: &mut Writer, array: Array, number: i64) -> Array {
    let element = array.element();
    let result = write_generic(w, &[whole(&array)], |w, _| scalars::constant(w, number, element));
    written(array, result)
}

/// A new array of scattered numbers: from -4 to 3, or with `is_wide` any that fit an integer type.
pub fn scattered(
    w: &mut Writer,
    sizes: &[Size],
    element: &str,
    is_tensor: bool,
    is_wide: bool,
) -> Array {
    let array = w.blank_of(sizes, element, is_tensor);
    let result = write_generic(w, &[whole(&array)], |w, _| {
        let salt = w.rng.i64(1..1 << 30);
        // One that depends on no argument may be computed once, with all that is made of it.
        let mut position =
            if w.one_in(4) { w.index(salt) } else { w.index_op("addi", "%n0", salt) };
        for dim in 0..sizes.len() {
            let (index, factor) = (op!(w, "linalg.index {dim} : index"), w.rng.i64(1..1 << 30));
            let term = w.index_op("muli", &index, factor);
            position = op!(w, "arith.addi {position}, {term} : index");
        }
        let low = op!(w, "arith.index_cast {position} : index to i32");
        let square = op!(w, "arith.muli {low}, {low} : i32");
        let unwanted = scalars::constant(w, if is_wide { 8 } else { 29 }, "i32");
        let number = op!(w, "arith.shrsi {square}, {unwanted} : i32");
        scalars::convert(w, &number, ["i32", element], true)
    });
    written(array, result)
}

/// Begins a loop for each of `sizes`, and gives their induction variables.
pub fn open_nest(w: &mut Writer, sizes: &[Size]) -> Vec<String> {
    let mut place = Place::top();
    for size in sizes {
        let range = Range::whole(w, size);
        w.line(&format!("{} {{", range.header()));
        place = range.enter(w, &place);
    }
    place.counters.into_iter().map(|counter| counter.value).collect()
}

/// Adds each element of `array` to one of an argument, where there is any.
pub fn show(w: &mut Writer, array: &Array) {
    let mut vectors = w.arrays[4..7].iter().filter(|it| it.sizes[0].actual > 0);
    let Some(target) = vectors.next().cloned() else { return };
    let (mut position, indices) = (w.index(0), open_nest(w, &array.sizes));
    for index in &indices {
        let scaled = w.index_op("muli", &position, 3);
        position = op!(w, "arith.addi {scaled}, {index} : index");
    }
    let at = op!(w, "arith.remui {position}, {} : index", target.sizes[0].value);
    let name = if array.is_tensor() { "tensor.extract" } else { "memref.load" };
    let value = op!(w, "{name} {}[{}] : {}", array.value, list(&indices), array.ty);
    let value = scalars::to_element(w, &value, array.element());
    let element = format!("{}[{at}] : {}", target.value, target.ty);
    let old = op!(w, "memref.load {element}");
    let sum = scalars::binary(w, scalars::ADD, &old, &value);
    // An argument's floats must stay small.
    let sum = scalars::tidy(w, &sum);
    w.line(&format!("memref.store {sum}, {element}"));
    indices.iter().for_each(|_| w.line("}"));
}

/// Lets the contents of `array` be seen, which an argument's are once they are tidy.
pub fn publish(w: &mut Writer, array: &Array) {
    if w.is_argument(array) { structured::tidy(w, array) } else { show(w, array) }
}
