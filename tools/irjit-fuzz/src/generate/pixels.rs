//! Loops as image and column code has them: conditional accesses, interleaved channels, subscripts
//! that repeat, integer divisions, and sums of narrow numbers.

use super::scalars::{self, ADD, MUL, SUB};
use super::temporaries::{scattered, show};
use super::writer::{Array, Size, Writer, op};

const ELEMENTS: [&str; 7] = ["i8", "i8", "i16", "i32", "i64", "f32", "f64"];

pub fn statement(w: &mut Writer) {
    let length = w.size_up_to(300);
    let result = match w.rng.u8(..8) {
        0 | 1 => conditionals(w, &length),
        2 => channels(w, &length),
        3 => repeats(w, &length),
        5 => pixels(w, &length),
        4 => divisions(w, &length),
        6 => optional_view(w, &length),
        _ => narrow_sum(w, &length),
    };
    show(w, &result);
}

fn vector(w: &mut Writer, length: usize, element: &str) -> Array {
    let size = w.size(length);
    scattered(w, &[size], element, false, !scalars::is_float(element))
}

/// Begins a loop from `first` to `length`, and gives its induction variable.
fn open_loop(w: &mut Writer, first: i64, length: &Size) -> String {
    let (lower, one, index) = (w.index(first), w.index(1), w.fresh());
    w.line(&format!("scf.for {index} = {lower} to {} step {one} {{", length.value));
    index
}

fn load(w: &mut Writer, array: &Array, indices: &str) -> String {
    op!(w, "memref.load {}[{indices}] : {}", array.value, array.ty)
}

fn store(w: &mut Writer, value: &str, array: &Array, indices: &str) {
    w.line(&format!("memref.store {value}, {}[{indices}] : {}", array.value, array.ty));
}

fn is_negative(w: &mut Writer, value: &str, element: &str) -> String {
    let (zero, less) = (scalars::constant(w, 0, element), ["cmpi slt", "cmpf olt"]);
    op!(w, "arith.{}, {value}, {zero} : {element}", less[usize::from(scalars::is_float(element))])
}

/// Accesses under a test of the data. One array is shifted and short, and only a test of the index
/// keeps its accesses in bounds.
fn conditionals(w: &mut Writer, length: &Size) -> Array {
    let element = w.pick(&ELEMENTS);
    let [keys, result] = [0; 2].map(|_| vector(w, length.actual, element));
    let (shift, cut) = (w.pick(&[0, 0, -1, -5, 3]), w.pick(&[0, 0, 2, 40]));
    let short = vector(w, length.actual.saturating_sub(cut), element);
    let index = open_loop(w, 0, length);
    let (key, shifted) = (load(w, &keys, &index), w.index_op("addi", &index, shift));
    let mut test = is_negative(w, &key, element);
    if (shift, cut) != (0, 0) && !w.plants_fault() {
        let is_inside = op!(w, "arith.cmpi ult, {shifted}, {} : index", short.sizes[0].value);
        test = op!(w, "arith.andi {test}, {is_inside} : i1");
    }
    w.line(&format!("scf.if {test} {{"));
    let mut value = load(w, &short, &shifted);
    if w.one_in(3) {
        let first = w.index(0);
        let uniform = load(w, &keys, &first);
        value = scalars::binary_of(w, ADD, &value, &uniform, element);
    }
    let writes_short = w.one_in(3);
    if writes_short {
        store(w, &key, &short, &shifted);
    }
    store(w, &value, &result, &index);
    if w.one_in(2) {
        w.line("} else {");
        let old = load(w, &result, &index);
        let test = is_negative(w, &old, element);
        w.line(&format!("scf.if {test} {{"));
        store(w, &key, &result, &index);
        if w.one_in(2) {
            w.line("} else {");
            let difference = scalars::binary_of(w, SUB, &old, &key, element);
            store(w, &difference, &result, &index);
        }
        w.line("}");
    }
    w.line("}");
    w.line("}");
    if writes_short {
        show(w, &short);
    }
    result
}

/// A view that is made under a test of the data, and only where it fits.
fn optional_view(w: &mut Writer, length: &Size) -> Array {
    let (element, missing) = (w.pick(&ELEMENTS), w.pick(&[0, 1, 1000]));
    let keys = vector(w, length.actual, element);
    let whole = vector(w, (length.actual + 1).saturating_sub(missing), element);
    let fits = op!(w, "arith.cmpi slt, {}, {} : index", length.value, whole.sizes[0].value);
    let (one, index) = (w.size(1).value, open_loop(w, 0, length));
    let key = load(w, &keys, &index);
    let test = is_negative(w, &key, element);
    w.line(&format!("scf.if {test} {{"));
    w.line(&format!("scf.if {fits} {{"));
    let ty = format!("memref<?x{element}, strided<[1], offset: ?>>");
    let slice = format!("{}[{one}] [{}] [1]", whole.value, length.value);
    let value = op!(w, "memref.subview {slice} : {} to {ty}", whole.ty);
    let view = Array { value, ty, ..keys.clone() };
    let old = load(w, &view, &index);
    store(w, &key, &view, &index);
    store(w, &old, &keys, &index);
    (0..3).for_each(|_| w.line("}"));
    show(w, &keys);
    whole
}

/// Each channel comes from two others, of the same array or of another, in any order.
fn channels(w: &mut Writer, length: &Size) -> Array {
    let (element, count) = (w.pick(&ELEMENTS), w.rng.usize(2..=4));
    let result = vector(w, length.actual * count, element);
    let source =
        if w.one_in(3) { result.clone() } else { vector(w, length.actual * count, element) };
    let widens = matches!(element, "i8" | "i16") && w.one_in(2);
    let wide = if widens { "i32" } else { element };
    let mut order: Vec<_> = (0..count as i64).collect();
    w.rng.shuffle(&mut order);
    // Some have a gap, or write a channel twice.
    if w.one_in(5) {
        order[0] = order[1];
    }
    let index = open_loop(w, 0, length);
    let first = w.index_op("muli", &index, count as i64);
    for channel in order {
        let [own, next] =
            [channel, (channel + 1) % count as i64].map(|it| w.index_op("addi", &first, it));
        let [x, y] = [&own, &next].map(|at| {
            let value = load(w, &source, at);
            scalars::convert(w, &value, [element, wide], false)
        });
        let mut value = scalars::binary_of(w, SUB, &x, &y, wide);
        if widens {
            let one = scalars::constant(w, 1, wide);
            value = op!(w, "arith.shrsi {value}, {one} : {wide}");
        }
        let value = scalars::convert(w, &value, [wide, element], true);
        store(w, &value, &result, &own);
    }
    w.line("}");
    result
}

/// A sum of some channels of each pixel, which may be stored backwards. The type may state how many
/// channels there are.
fn pixels(w: &mut Writer, length: &Size) -> Array {
    let (element, count) = (w.pick(&ELEMENTS), w.rng.usize(2..=4));
    let sizes = [length.clone(), Size { is_stated: w.one_in(2), ..w.size(count) }];
    let source = scattered(w, &sizes, element, false, false);
    let result = vector(w, length.actual, element);
    let (index, skipped) =
        (open_loop(w, 0, length), w.pick(&[None, None, Some(0), Some(count - 1)]));
    let mut sum = scalars::constant(w, 1, element);
    for channel in (0..count).filter(|&it| Some(it) != skipped) {
        let channel = w.index(channel as i64);
        let value = load(w, &source, &format!("{index}, {channel}"));
        let doubled = scalars::binary_of(w, ADD, &sum, &sum, element);
        sum = scalars::binary_of(w, ADD, &doubled, &value, element);
    }
    let last = w.index_op("subi", &length.value, 1);
    let at = if w.one_in(2) { op!(w, "arith.subi {last}, {index} : index") } else { index };
    let old = load(w, &result, &at);
    let difference = scalars::binary_of(w, SUB, &sum, &old, element);
    store(w, &difference, &result, &at);
    w.line("}");
    result
}

/// Loads at a quotient and at a remainder of the index, which may begin below zero.
fn repeats(w: &mut Writer, length: &Size) -> Array {
    const MARGIN: i64 = 64;
    let (element, log) = (w.pick(&ELEMENTS), w.rng.i64(1..=6));
    let [table, result] = [0; 2].map(|_| vector(w, length.actual + 2 * MARGIN as usize, element));
    let first = w.pick(&[0, 0, 1, 5, -3, -20]);
    let index = open_loop(w, first, length);
    let signed = [("divsi", 1 << log), ("floordivsi", 1 << log), ("shrsi", log)];
    let (name, constant) = w.pick(&if first < 0 {
        signed
    } else {
        [("divui", 1 << log), ("shrui", log), ("divsi", 3)]
    });
    let quotient = w.index_op(name, &index, constant);
    let period = 1 << w.rng.i64(1..=6);
    let remainder = match w.rng.u8(..4) {
        0 => w.index_op("remsi", &index, period),
        1 => w.index_op("remui", &index, period),
        2 => w.index_op("andi", &index, period - 1),
        _ => op!(w, "affine.apply affine_map<(i) -> (i mod {period})>({index})"),
    };
    let [x, y, at] = [&quotient, &remainder, &index].map(|it| w.index_op("addi", it, MARGIN));
    let [x, y] = [x, y].map(|it| load(w, &table, &it));
    let number = op!(w, "arith.index_cast {remainder} : index to i32");
    let number = scalars::convert(w, &number, ["i32", element], true);
    let difference = scalars::binary_of(w, SUB, &x, &y, element);
    let sum = scalars::binary_of(w, ADD, &difference, &number, element);
    store(w, &sum, &result, &at);
    w.line("}");
    result
}

/// Quotients and remainders of integers by data, where those cannot fail.
fn divisions(w: &mut Writer, length: &Size) -> Array {
    let element = w.pick(&["i8", "i16", "i32", "i32", "i64"]);
    let narrow = w.pick(&["i8", element]);
    let [result, divisors] = [element, narrow].map(|it| vector(w, length.actual, it));
    let (name, is_signed) = (w.pick(&["divsi", "divui", "remsi", "remui"]), w.one_in(2));
    let index = open_loop(w, 0, length);
    let (mut dividend, divisor) = (load(w, &result, &index), load(w, &divisors, &index));
    let divisor = scalars::convert(w, &divisor, [narrow, element], is_signed);
    dividend = match w.rng.u8(..3) {
        0 => scalars::binary_of(w, MUL, &dividend, &dividend, element),
        1 => scalars::binary_of(w, MUL, &divisor, &divisor, element),
        _ => dividend,
    };
    // A divisor is harmless unless it is 0 or -1.
    let [one, two] = [1, 2].map(|it| scalars::constant(w, it, element));
    let raised = scalars::binary_of(w, ADD, &divisor, &one, element);
    let is_harmless = op!(w, "arith.cmpi uge, {raised}, {two} : {element}");
    w.line(&format!("scf.if {is_harmless} {{"));
    let value = op!(w, "arith.{name} {dividend}, {divisor} : {element}");
    store(w, &value, &result, &index);
    w.line("}");
    w.line("}");
    result
}

/// A sum of the products of narrow numbers, or of their distances.
fn narrow_sum(w: &mut Writer, length: &Size) -> Array {
    let (narrow, total) = (w.pick(&["i8", "i8", "i16"]), w.pick(&["i32", "i64"]));
    let (wide, is_signed) = (w.pick(&["i32", total]), w.one_in(2));
    let arrays = [0; 2].map(|_| vector(w, length.actual, narrow));
    let result = vector(w, 1, total);
    let (zero, one, start) = (w.index(0), w.index(1), scalars::constant(w, 7, total));
    let [sum, index, partial] = [0; 3].map(|_| w.fresh());
    let range = format!("{index} = {zero} to {} step {one}", length.value);
    w.line(&format!("{sum} = scf.for {range} iter_args({partial} = {start}) -> {total} {{"));
    let [x, y] = arrays.map(|array| {
        let value = load(w, &array, &index);
        let is_signed = is_signed != w.one_in(4);
        scalars::convert(w, &value, [narrow, wide], is_signed)
    });
    let difference = scalars::binary_of(w, SUB, &x, &y, wide);
    let term = match w.rng.u8(..3) {
        0 => scalars::binary_of(w, MUL, &x, &y, wide),
        1 => scalars::binary_of(w, MUL, &difference, &difference, wide),
        _ => op!(w, "math.absi {difference} : {wide}"),
    };
    let term = scalars::convert(w, &term, [wide, total], true);
    let next = scalars::binary_of(w, ADD, &partial, &term, total);
    w.line(&format!("scf.yield {next} : {total}"));
    w.line("}");
    // Only the low bits are shown, so the high ones join them.
    let half = scalars::constant(w, 20, total);
    let high = op!(w, "arith.shrsi {sum}, {half} : {total}");
    let mixed = op!(w, "arith.xori {sum}, {high} : {total}");
    store(w, &mixed, &result, &zero);
    result
}
