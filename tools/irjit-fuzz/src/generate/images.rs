//! Loop nests over whole images: filters that widen their pixels, transpositions, histograms, and
//! what is done to each channel with a number of its own.

use super::scalars::{self, ADD, MAX, MUL, SUB};
use super::temporaries::{open_nest, scattered, show};
use super::writer::{Array, Size, Writer, list, op};

pub fn statement(w: &mut Writer) {
    let result = match w.rng.u8(..6) {
        0 | 1 => filter(w),
        2 => weighted_window(w),
        3 => transposition(w),
        4 => histogram(w),
        _ => per_channel(w),
    };
    show(w, &result);
}

fn image(w: &mut Writer, sizes: &[Size], element: &str) -> Array {
    scattered(w, sizes, element, false, !scalars::is_float(element))
}

fn load(w: &mut Writer, array: &Array, indices: &[String]) -> String {
    op!(w, "memref.load {}[{}] : {}", array.value, list(indices), array.ty)
}

fn store(w: &mut Writer, value: &str, array: &Array, indices: &[String]) {
    w.line(&format!("memref.store {value}, {}[{}] : {}", array.value, list(indices), array.ty));
}

fn close(w: &mut Writer, loops: usize) {
    (0..loops).for_each(|_| w.line("}"));
}

/// The sizes of a result, and a source that has room for a window of three by three.
fn with_margin(w: &mut Writer, element: &str) -> ([Size; 2], Array) {
    let sizes = [w.size_up_to(14), w.size_up_to(200)];
    let larger = sizes.each_ref().map(|it| w.size(it.actual + 2));
    (sizes, image(w, &larger, element))
}

/// A sum of some neighbours in a wider type, which is narrowed again. It may be made in place.
fn filter(w: &mut Writer) -> Array {
    let (narrow, wide) = w.pick(&[("i8", "i32"), ("i8", "i16"), ("i8", "f32"), ("i16", "i32")]);
    let (sizes, source) = with_margin(w, narrow);
    let result = if w.one_in(6) { source.clone() } else { image(w, &source.sizes, narrow) };
    let (at, is_signed, is_box) = (open_nest(w, &sizes), w.one_in(3), w.one_in(2));
    let (mut sum, is_clamped) = (scalars::constant(w, 1, wide), w.one_in(3));
    for tap in 0..9 {
        if !is_box && w.one_in(3) {
            continue;
        }
        let indices = [(0, tap / 3), (1, tap % 3)].map(|(dim, offset)| {
            if !is_clamped {
                return w.index_op("addi", &at[dim], offset);
            }
            let (moved, last) = (
                w.index_op("addi", &at[dim], offset - 1),
                w.index_op("subi", &sizes[dim].value, 1),
            );
            let not_negative = w.index_op("maxsi", &moved, 0);
            op!(w, "arith.minsi {not_negative}, {last} : index")
        });
        let pixel = load(w, &source, &indices);
        let reads_signed = is_signed != w.one_in(20);
        let mut term = scalars::convert(w, &pixel, [narrow, wide], reads_signed);
        if !is_box {
            let weight = w.rng.i64(-3..=4);
            let weight = scalars::constant(w, weight, wide);
            term = scalars::binary_of(w, MUL, &term, &weight, wide);
        }
        sum = scalars::binary_of(w, ADD, &sum, &term, wide);
    }
    let whole = if scalars::is_float(wide) { "i32" } else { wide };
    let (sum, number) =
        (scalars::convert(w, &sum, [wide, whole], true), scalars::constant(w, 3, whole));
    let value = match w.pick(&["absi", "divsi", "shrsi", "maxsi"]) {
        "absi" => op!(w, "math.absi {sum} : {whole}"),
        name => op!(w, "arith.{name} {sum}, {number} : {whole}"),
    };
    let value = scalars::convert(w, &value, [whole, narrow], true);
    let (shift, [row, column]) = (w.rng.i64(0..=2), [&at[0], &at[1]]);
    let indices = [row.clone(), w.index_op("addi", column, shift)];
    store(w, &value, &result, &indices);
    close(w, 2);
    result
}

/// A window of weights, whose sum is kept in the result's own element. That may be a pixel too.
fn weighted_window(w: &mut Writer) -> Array {
    let element = w.pick(&["i16", "i32", "i64"]);
    let (sizes, source) = with_margin(w, element);
    let result = if w.one_in(4) { source.clone() } else { image(w, &sizes, element) };
    let sides = [0; 2].map(|_| w.rng.usize(1..=3));
    let window = sides.map(|it| Size { value: w.index(it as i64), actual: it, is_stated: true });
    let weights = image(w, &window, element);
    let at = open_nest(w, &[sizes, window].concat());
    let moved = [0, 1].map(|dim| op!(w, "arith.addi {}, {} : index", at[dim], at[dim + 2]));
    let (pixel, weight) = (load(w, &source, &moved), load(w, &weights, &at[2..]));
    let (product, old) =
        (scalars::binary_of(w, MUL, &pixel, &weight, element), load(w, &result, &at[..2]));
    let sum = scalars::binary_of(w, ADD, &old, &product, element);
    store(w, &sum, &result, &at[..2]);
    close(w, 4);
    result
}

/// The result's rows may be longer than what is written, and begin anywhere in a cache line. Any
/// subscript may be mirrored, which turns the image, and all rows may be written to the first.
fn transposition(w: &mut Writer) -> Array {
    let element = w.pick(&["i16", "i32", "f32", "i64", "f64"]);
    let ([rows, columns], shift) = ([w.size_up_to(40), w.size_up_to(150)], w.rng.usize(..4));
    let source = image(w, &[columns.clone(), rows.clone()], element);
    let padded = [rows.clone(), w.size(columns.actual + shift)];
    let sizes = [rows, columns];
    let (result, at) = (image(w, &padded, element), open_nest(w, &sizes));
    let subscript = |w: &mut Writer, dim: usize| {
        if !w.one_in(3) {
            return at[dim].clone();
        }
        let last = w.index_op("subi", &sizes[dim].value, 1);
        op!(w, "arith.subi {last}, {} : index", at[dim])
    };
    let [x, y, row, column] = [1, 0, 0, 1].map(|dim| subscript(w, dim));
    let value = load(w, &source, &[x, y]);
    let doubled = scalars::binary_of(w, ADD, &value, &value, element);
    let row = if w.one_in(8) { w.index(0) } else { row };
    let indices = [row, w.index_op("addi", &column, shift as i64)];
    store(w, &doubled, &result, &indices);
    close(w, 2);
    result
}

/// One set of bins for the image, or one for each row.
fn histogram(w: &mut Writer) -> Array {
    let (element, shift) = (w.pick(&["i8", "i32", "i32", "i64"]), w.pick(&[0, 4]));
    let sizes = [w.size_up_to(6), w.size_up_to(200)];
    let is_short = w.plants_fault();
    let (source, count) = (image(w, &sizes, "i8"), w.size((256 >> shift) - usize::from(is_short)));
    let result = image(w, &[sizes[0].clone(), count], element);
    let at = open_nest(w, &sizes);
    let (byte, shift) = (load(w, &source, &at), scalars::constant(w, shift, "i8"));
    let high = op!(w, "arith.shrui {byte}, {shift} : i8");
    let row = if w.one_in(2) { at[0].clone() } else { w.index(0) };
    let bin = [row, op!(w, "arith.index_castui {high} : i8 to index")];
    let is_conditional = w.one_in(3);
    if is_conditional {
        let is_odd = op!(w, "arith.trunci {byte} : i8 to i1");
        w.line(&format!("scf.if {is_odd} {{"));
    }
    let (old, term) = (load(w, &result, &bin), scalars::convert(w, &byte, ["i8", element], true));
    let update = w.pick(&[ADD, ADD, SUB, MAX, MUL, ["xori"; 2], ["minui"; 2]]);
    let [lhs, rhs] = if w.one_in(2) { [old, term] } else { [term, old] };
    let new = scalars::binary_of(w, update, &lhs, &rhs, element);
    store(w, &new, &result, &bin);
    close(w, 2 + usize::from(is_conditional));
    result
}

/// Each channel less its own mean.
fn per_channel(w: &mut Writer) -> Array {
    let element = w.pick(&["i8", "i16", "i32", "f32", "f64"]);
    let sizes = [w.size_up_to(100), w.size_up_to(20)];
    let (source, means) = (image(w, &sizes, element), image(w, &sizes[1..], element));
    let result = if w.one_in(3) { source.clone() } else { image(w, &sizes, element) };
    let at = open_nest(w, &sizes);
    let (pixel, mean) = (load(w, &source, &at), load(w, &means, &at[1..]));
    let difference = scalars::binary_of(w, SUB, &pixel, &mean, element);
    store(w, &difference, &result, &at);
    close(w, 2);
    result
}
