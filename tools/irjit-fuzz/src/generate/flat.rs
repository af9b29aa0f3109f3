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
    let result = if w.one_in(3) { copy(w, spelling) } else { product(w, spelling) };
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

    /// A number of which twice is zero.
    fn half_turn(self) -> i64 {
        if self.subscript == "i32" { i32::MIN.into() } else { i64::MIN }
    }
}

fn cast(w: &mut Writer, value: &str, [from, to]: [&str; 2]) -> String {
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
