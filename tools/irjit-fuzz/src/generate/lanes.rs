//! Plain loops whose ops have special forms on vectors: divisions, strided windows, loops that end
//! at another time in each lane, and products of small integers.

use super::scalars::{self, ADD, MAX, MUL, SUB};
use super::structured::{whole, write_generic};
use super::temporaries::{filled, open_nest, scattered, show, written};
use super::writer::{Array, Writer, op};

pub fn special(w: &mut Writer) {
    let result = match w.rng.u8(..4) {
        0 => quotients(w),
        1 => windows(w),
        2 => orbits(w),
        _ => nibble_products(w),
    };
    show(w, &result);
}

/// A new vector, whose element `i` comes from those of another from `stride · i` on. Both have
/// this type of `element`.
fn map(
    w: &mut Writer,
    [stride, taps]: [usize; 2],
    element: &str,
    body: impl FnOnce(&mut Writer, &[String]) -> String,
) -> Array {
    let length = w.size_up_to(150);
    let room = w.size(length.actual * stride + taps);
    let source = scattered(w, &[room], element, false, false);
    let result = w.blank_of(std::slice::from_ref(&length), element, false);
    let index = open_nest(w, &[length]).remove(0);
    let first = w.index_op("muli", &index, stride as i64);
    let load = |tap| {
        let at = w.index_op("addi", &first, tap as i64);
        op!(w, "memref.load {}[{at}] : {}", source.value, source.ty)
    };
    let values: Vec<_> = (0..taps).map(load).collect();
    let value = body(w, &values);
    w.line(&format!("memref.store {value}, {}[{index}] : {}", result.value, result.ty));
    w.line("}");
    result
}

/// The last bits of each quotient by one number, which may be a constant and may be negative.
fn quotients(w: &mut Writer) -> Array {
    let (float, int) = w.pick(&[("f32", "i32"), ("f64", "i64")]);
    let number = w.pick(&[3, 7, 255, -5]);
    let mut divisor = scalars::constant(w, number, float);
    if w.one_in(2) {
        let size = op!(w, "arith.index_cast %n1 : index to i32");
        let size = scalars::convert(w, &size, ["i32", float], true);
        let step = scalars::constant(w, 8, float);
        let more = scalars::binary_of(w, MUL, &size, &step, float);
        divisor = scalars::binary_of(w, ADD, &divisor, &more, float);
    }
    let quotients =
        map(w, [1, 1], float, |w, values| op!(w, "arith.divf {}, {divisor} : {float}", values[0]));
    let low = w.blank_of(&quotients.sizes, "i8", false);
    let result = write_generic(w, &[whole(&quotients), whole(&low)], |w, args| {
        let bits = op!(w, "arith.bitcast {} : {float} to {int}", args[0]);
        scalars::convert(w, &bits, [int, "i8"], true)
    });
    written(low, result)
}

/// A fold over neighbours, with windows that may overlap or leave gaps.
fn windows(w: &mut Writer) -> Array {
    let element = w.pick(&["i8", "i16", "i32", "i64", "f32", "f32", "f64"]);
    let (stride, taps) = (w.pick(&[1, 2, 2, 3, 4]), w.rng.usize(1..6));
    let fold = w.pick(&[ADD, SUB, MAX, ["maxui", "maximumf"], ["minui", "minimumf"]]);
    map(w, [stride, taps], element, |w, values| {
        let rest = values[1..].iter();
        rest.fold(values[0].clone(), |all, it| scalars::binary_of(w, fold, &all, it, element))
    })
}

/// How many steps each element takes to pass a limit, or what it has become by then.
fn orbits(w: &mut Writer) -> Array {
    let element = w.pick(&["i16", "i32", "i64", "f32", "f64"]);
    map(w, [1, 1], element, |w, values| {
        let (counter, step) = (w.pick(&["i8", "i32", "i32", "i64"]), w.pick(&[1, 1, 3, -2]));
        let [start, rise, end] =
            [7, step, 7 + 5 * step].map(|it| scalars::constant(w, it, counter));
        let (limit, types) = (scalars::constant(w, 20, element), format!("{element}, {counter}"));
        let [results, x, mut count, y, mut done] = [0; 5].map(|_| w.fresh());
        let starts = format!("{x} = {}, {count} = {start}", values[0]);
        w.line(&format!("{results}:2 = scf.while ({starts}) : ({types}) -> ({types}) {{"));
        let less = if scalars::is_float(element) { "cmpf olt" } else { "cmpi slt" };
        let is_small = op!(w, "arith.{less}, {x}, {limit} : {element}");
        let counts_first = w.one_in(3);
        if counts_first {
            count = op!(w, "arith.addi {count}, {rise} : {counter}");
        }
        let is_early = op!(w, "arith.cmpi ne, {count}, {end} : {counter}");
        let goes_on = op!(w, "arith.andi {is_small}, {is_early} : i1");
        w.line(&format!("scf.condition({goes_on}) {x}, {count} : {types}"));
        w.line("} do {");
        w.line(&format!("^again({y}: {element}, {done}: {counter}):"));
        let square = scalars::binary_of(w, MUL, &y, &y, element);
        let next = scalars::binary_of(w, ADD, &square, &values[0], element);
        if !counts_first {
            done = op!(w, "arith.addi {done}, {rise} : {counter}");
        }
        w.line(&format!("scf.yield {next}, {done} : {types}"));
        w.line("}");
        match w.one_in(2) {
            true => format!("{results}#0"),
            false => scalars::convert(w, &format!("{results}#1"), [counter, element], true),
        }
    })
}

/// A product of bytes with halves of bytes, whose pairs cannot saturate 16 bits.
fn nibble_products(w: &mut Writer) -> Array {
    let [rows, columns, terms] = [12, 20, 100].map(|most| w.size_up_to(most));
    let lhs = scattered(w, &[rows.clone(), terms.clone()], "i8", false, true);
    let rhs = scattered(w, &[columns.clone(), terms], "i8", false, true);
    let sums = w.blank_of(&[rows, columns], "i32", false);
    let sums = filled(w, sums, 0);
    let operands = [(lhs, vec![0, 2]), (rhs, vec![1, 2]), (sums.clone(), vec![0, 1])];
    let result = write_generic(w, &operands, |w, args| {
        let mask = scalars::constant(w, 15, "i8");
        let nibble = op!(w, "arith.andi {}, {mask} : i8", args[0]);
        let x = scalars::convert(w, &nibble, ["i8", "i32"], false);
        let y = scalars::convert(w, &args[1], ["i8", "i32"], true);
        let product = scalars::binary_of(w, MUL, &x, &y, "i32");
        scalars::binary_of(w, ADD, &args[2], &product, "i32")
    });
    written(sums, result)
}
