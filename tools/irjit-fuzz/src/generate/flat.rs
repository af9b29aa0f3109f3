//! Nests as C has them: over flat arrays, with counters and subscripts of any integer type.

use super::scalars::{self, ADD, MAX, MUL, SUB};
use super::temporaries::{scattered, show};
use super::writer::{Array, Size, Writer, op};

/// How a nest spells its integers.
#[derive(Clone, Copy)]
struct Spelling {
    counter: &'static str,
    subscript: &'static str,
}

/// A matrix somewhere in a flat array. Its rows may be padded, overlap, coincide or run backwards.
struct Matrix {
    array: Array,
    origin: String,
    strides: [String; 2],
}

pub fn statement(w: &mut Writer) {
    let subscript = w.pick(&["index", "index", "i32", "i32", "i64"]);
    let spelling = Spelling { counter: w.pick(&["index", subscript]), subscript };
    let result = match w.rng.u8(..8) {
        0 => copy(w, spelling),
        1 => enlargement(w, spelling),
        2..=4 => resampling(w, spelling),
        _ => product(w, spelling),
    };
    show(w, &result);
}

/// A product in any order of its loops, or a convolution along its rows.
fn product(w: &mut Writer, spelling: Spelling) -> Array {
    let element = w.pick(&["i16", "i32", "i32", "i64"]);
    let sizes = [w.size_up_to(30), w.size_up_to(50), w.size_up_to(20)];
    let ([rows, columns, depth], slides) = (sizes.each_ref().map(|it| it.actual), w.one_in(4));
    let lhs = Matrix::new(w, spelling, [rows, depth + if slides { columns } else { 0 }], element);
    let rhs = Matrix::new(w, spelling, [depth, columns], element);
    let mut result = Matrix::new(w, spelling, [rows, columns], element);
    if w.one_in(8) && lhs.array.sizes[0].actual >= result.array.sizes[0].actual {
        result.array = lhs.array.clone();
    }
    let memory = result.array.clone();
    if w.one_in(10) {
        result.array = first_element_repeated(w, &memory, element);
    }
    let mut order = [0, 1, 2];
    w.rng.shuffle(&mut order);
    let mut at = [const { String::new() }; 3];
    for dim in order {
        at[dim] = spelling.open_loop(w, &sizes[dim]);
    }
    let [i, j, k] = &at;
    let tap = if slides { spelling.binary(w, "addi", j, k) } else { k.clone() };
    let (a, b) = (lhs.load(w, spelling, [i, &tap]), rhs.load(w, spelling, [k, j]));
    let (times, plus) = w.pick(&[(MUL, ADD), (MUL, ADD), (MUL, SUB), (ADD, MAX)]);
    let term = scalars::binary_of(w, times, &a, &b, element);
    let place = result.place(w, spelling, [i, j]);
    let old = op!(w, "memref.load {place}");
    let new = scalars::binary_of(w, plus, &old, &term, element);
    w.line(&format!("memref.store {new}, {place}"));
    (0..3).for_each(|_| w.line("}"));
    memory
}

fn first_element_repeated(w: &mut Writer, array: &Array, element: &str) -> Array {
    let (zero, ty) = (w.size(0).value, format!("memref<?x{element}, strided<[?], offset: ?>>"));
    let slice = format!("[{zero}] [{}] [{zero}]", array.sizes[0].value);
    let value = op!(w, "memref.subview {}{slice} : {} to {ty}", array.value, array.ty);
    Array { value, ty, is_strided: true, ..array.clone() }
}

/// Each element goes to a few places in each of two rows.
fn enlargement(w: &mut Writer, spelling: Spelling) -> Array {
    let (element, times) = (w.pick(&["i8", "i16", "f32", "f64"]), w.rng.usize(2..=3));
    let sizes = [w.size_up_to(10), w.size_up_to(80)];
    let [rows, columns] = sizes.each_ref().map(|it| it.actual);
    let source = Matrix::new(w, spelling, [rows, columns], element);
    let result = Matrix::new(w, spelling, [2 * rows, times * columns], element);
    let [i, j] = sizes.each_ref().map(|it| spelling.open_loop(w, it));
    let mut value = source.load(w, spelling, [&i, &j]);
    let top = spelling.with_constant(w, "muli", &i, 2);
    let left = spelling.with_constant(w, "muli", &j, times as i64);
    let mut parts = Vec::from_iter(0..2 * times as i64);
    w.rng.shuffle(&mut parts);
    for part in parts {
        let row = spelling.with_constant(w, "addi", &top, part % 2);
        let column = spelling.with_constant(w, "addi", &left, part / 2);
        let place = result.place(w, spelling, [&row, &column]);
        w.line(&format!("memref.store {value}, {place}"));
        value = scalars::binary_of(w, ADD, &value, &value, element);
    }
    (0..2).for_each(|_| w.line("}"));
    result.array
}

/// A sum of elements whose subscripts are clamped, wrapped around or divided.
fn resampling(w: &mut Writer, spelling: Spelling) -> Array {
    let element = w.pick(&["i8", "i16", "i32", "i64"]);
    let sizes = [w.size_up_to(12), w.size_up_to(150)];
    let shape = sizes.each_ref().map(|it| it.actual);
    let [source, result] = [0; 2].map(|_| Matrix::new(w, spelling, shape, element));
    let limits = sizes.each_ref().map(|it| cast(w, &it.value, ["index", spelling.subscript]));
    let at = sizes.each_ref().map(|it| spelling.open_loop(w, it));
    let mut sum = scalars::constant(w, 1, element);
    for _ in 0..w.rng.u8(1..4) {
        let [y, x] = [0, 1].map(|dim| spelling.moved(w, &at[dim], &limits[dim]));
        let value = source.load(w, spelling, [&y, &x]);
        sum = scalars::binary_of(w, SUB, &value, &sum, element);
    }
    let place = result.place(w, spelling, at.each_ref());
    w.line(&format!("memref.store {sum}, {place}"));
    (0..2).for_each(|_| w.line("}"));
    result.array
}

fn copy(w: &mut Writer, spelling: Spelling) -> Array {
    let element = w.pick(&["i8", "i32", "f32", "f64"]);
    let sizes = [w.size_up_to(20), w.size_up_to(150)];
    let shape = sizes.each_ref().map(|it| it.actual);
    let [source, result] = [0; 2].map(|_| Matrix::new(w, spelling, shape, element));
    let [i, j] = sizes.each_ref().map(|it| spelling.open_loop(w, it));
    let (value, place) = (source.load(w, spelling, [&i, &j]), result.place(w, spelling, [&i, &j]));
    w.line(&format!("memref.store {value}, {place}"));
    (0..2).for_each(|_| w.line("}"));
    result.array
}

impl Spelling {
    /// Gives the loop's counter, in the type of the subscripts.
    fn open_loop(self, w: &mut Writer, size: &Size) -> String {
        let (ty, counter) = (self.counter, w.fresh());
        let [lower, step] = [0, 1].map(|it| scalars::constant(w, it, ty));
        let upper = cast(w, &size.value, ["index", ty]);
        w.line(&format!("scf.for {counter} = {lower} to {upper} step {step} : {ty} {{"));
        cast(w, &counter, [ty, self.subscript])
    }

    /// A number that the compiler may or may not know.
    fn number(self, w: &mut Writer, value: i64) -> String {
        let first = w.sizes[0].clone();
        let index = match w.one_in(4) {
            true => w.index(value),
            false => w.index_op("xori", &first.value, first.actual as i64 ^ value),
        };
        cast(w, &index, ["index", self.subscript])
    }

    fn binary(self, w: &mut Writer, name: &str, lhs: &str, rhs: &str) -> String {
        op!(w, "arith.{name} {lhs}, {rhs} : {}", self.subscript)
    }

    fn with_constant(self, w: &mut Writer, name: &str, lhs: &str, constant: i64) -> String {
        let rhs = scalars::constant(w, constant, self.subscript);
        self.binary(w, name, lhs, &rhs)
    }

    /// Another place than `at` that is below `size`.
    fn moved(self, w: &mut Writer, at: &str, size: &str) -> String {
        let (ty, shift, constant) = (self.subscript, w.rng.i64(-1..=2), w.rng.i64(1..=4));
        let next = self.with_constant(w, "addi", at, shift);
        match w.rng.u8(..5) {
            0 => {
                let (low, last) = (
                    self.with_constant(w, "maxsi", &next, 0),
                    self.with_constant(w, "subi", size, 1),
                );
                self.binary(w, "minsi", &low, &last)
            }
            1 => {
                let zero = scalars::constant(w, 0, ty);
                let test = match shift {
                    -1 if w.one_in(2) => format!("ne, {at}, {zero}"),
                    -1 => format!("sge, {next}, {zero}"),
                    1 if w.one_in(2) => format!("ne, {next}, {size}"),
                    _ => format!("slt, {next}, {size}"),
                };
                let is_inside = op!(w, "arith.cmpi {test} : {ty}");
                if w.one_in(2) {
                    return op!(w, "arith.select {is_inside}, {next}, {at} : {ty}");
                }
                let [yes, no] = [&*next, at].map(|it| format!("{{ scf.yield {it} : {ty} }}"));
                op!(w, "scf.if {is_inside} -> {ty} {yes} else {no}")
            }
            2 => {
                let (raised, name) =
                    (self.binary(w, "addi", &next, size), w.pick(&["remsi", "remui"]));
                self.binary(w, name, if shift < 0 { &raised } else { &next }, size)
            }
            3 => {
                let name = w.pick(&["divsi", "divui", "shrsi", "shrui", "remsi", "andi"]);
                self.with_constant(w, name, at, constant)
            }
            _ => at.to_owned(),
        }
    }

    /// A number of which twice is zero.
    fn half_turn(self) -> i64 {
        if self.subscript == "i32" { i32::MIN.into() } else { i64::MIN }
    }
}

pub fn cast(w: &mut Writer, value: &str, [from, to]: [&str; 2]) -> String {
    if from == to { value.to_owned() } else { op!(w, "arith.index_cast {value} : {from} to {to}") }
}

impl Matrix {
    fn new(w: &mut Writer, spelling: Spelling, shape: [usize; 2], element: &str) -> Self {
        let (inner, shape) = (usize::from(!w.one_in(4)), shape.map(|it| it as i64));
        let row = shape[inner];
        let mut strides = [w.pick(&[row, row, row, row, row + 3, -row, row / 2, 0]); 2];
        strides[inner] = if w.one_in(8) { w.pick(&[2, -1]) } else { 1 };
        let reaches = [0, 1].map(|dim| (shape[dim] - 1).max(0) * strides[dim]);
        let origin = w.rng.i64(0..3) - reaches.iter().map(|&it| it.min(0)).sum::<i64>();
        let last = origin + reaches.iter().map(|&it| it.max(0)).sum::<i64>();
        let is_short = w.plants_fault();
        let length = w.size(last as usize + usize::from(!is_short));
        let array = scattered(w, &[length], element, false, !scalars::is_float(element));
        let strides = strides.map(|it| match it {
            1 => scalars::constant(w, 1, spelling.subscript),
            _ => spelling.number(w, it),
        });
        Self { array, origin: spelling.number(w, origin), strides }
    }

    /// An element, as a load or a store names it. Its subscript may be right only because it wraps.
    fn place(&self, w: &mut Writer, spelling: Spelling, at: [&String; 2]) -> String {
        let mut sum = self.origin.clone();
        for (index, stride) in at.into_iter().zip(&self.strides) {
            let term = spelling.binary(w, "muli", index, stride);
            sum = spelling.binary(w, "addi", &sum, &term);
        }
        if w.one_in(10) {
            let half = spelling.number(w, spelling.half_turn());
            let twice = spelling.binary(w, "addi", at[0], at[0]);
            let nothing = spelling.binary(w, "muli", &twice, &half);
            sum = spelling.binary(w, "addi", &sum, &nothing);
        }
        let index = match spelling.subscript {
            "i32" if w.one_in(4) => op!(w, "arith.index_castui {sum} : i32 to index"),
            ty => cast(w, &sum, [ty, "index"]),
        };
        format!("{}[{index}] : {}", self.array.value, self.array.ty)
    }

    fn load(&self, w: &mut Writer, spelling: Spelling, at: [&String; 2]) -> String {
        let place = self.place(w, spelling, at);
        op!(w, "memref.load {place}")
    }
}
