//! Arithmetic on elements.

use super::writer::{Writer, element_of, op};

/// The name of an op on elements, given its names for integers and for floats.
pub fn named<'a>(w: &Writer, [int, float]: [&'a str; 2]) -> &'a str {
    if w.is_float() { float } else { int }
}

pub const ADD: [&str; 2] = ["addi", "addf"];
pub const MUL: [&str; 2] = ["muli", "mulf"];
pub const SUB: [&str; 2] = ["subi", "subf"];
pub const MAX: [&str; 2] = ["maxsi", "maxnumf"];
pub const MIN: [&str; 2] = ["minsi", "minnumf"];

pub fn binary(w: &mut Writer, names: [&str; 2], lhs: &str, rhs: &str) -> String {
    binary_of(w, names, lhs, rhs, w.element.name())
}

pub fn binary_of(w: &mut Writer, names: [&str; 2], lhs: &str, rhs: &str, ty: &str) -> String {
    op!(w, "arith.{} {lhs}, {rhs} : {ty}", names[usize::from(is_float(ty))])
}

/// Whether a type is a float, or holds floats.
pub fn is_float(ty: &str) -> bool {
    !element_of(ty).starts_with('i')
}

fn width(ty: &str) -> u32 {
    element_of(ty).trim_start_matches(char::is_alphabetic).parse().expect("a number's type")
}

pub fn constant(w: &mut Writer, value: i64, ty: &str) -> String {
    let value = if ty == "i1" { value & 1 } else { value };
    op!(w, "arith.constant {value}{} : {ty}", if is_float(ty) { ".0" } else { "" })
}

/// A number or a vector in another type. Floats must be whole, and fit it.
pub fn convert(w: &mut Writer, value: &str, [from, to]: [&str; 2], is_signed: bool) -> String {
    let widens = width(from) < width(to);
    let name = match (is_float(from), is_float(to)) {
        _ if from == to => return value.to_owned(),
        (false, false) if !widens => "trunci",
        (false, false) if is_signed => "extsi",
        (false, false) => "extui",
        (false, true) if is_signed => "sitofp",
        (false, true) => "uitofp",
        (true, false) => "fptosi",
        (true, true) if widens => "extf",
        (true, true) => "truncf",
    };
    op!(w, "arith.{name} {value} : {from} to {to}")
}

/// A whole number of any type as an element, which is small if it is a float.
pub fn to_element(w: &mut Writer, value: &str, ty: &str) -> String {
    if ty == w.element.name() {
        return tidy(w, value);
    }
    let int = convert(w, value, [ty, "i32"], true);
    if w.is_float() { small_float(w, &int) } else { int }
}

/// An `index` as an element.
pub fn index_to_element(w: &mut Writer, index: &str) -> String {
    let int = op!(w, "arith.index_cast {index} : index to i32");
    to_element(w, &int, "i32")
}

/// Folds values by an op that gives the same in any order.
pub type Fold = [&'static str; 2];

pub fn any_fold(w: &mut Writer) -> Fold {
    w.pick(&[ADD, ADD, ADD, ADD, MAX, MIN, ["maxui", "maximumf"], ["xori", "minimumf"]])
}

/// What a contraction makes of two elements.
#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    Product,
    Sum,
    SquaredDifference,
    Distance,
}

impl Term {
    /// A term with its fold: most often a plain product's, or that of a well-known kin.
    pub fn any(w: &mut Writer) -> (Self, Fold) {
        match w.rng.u8(..10) {
            0..=4 => (Self::Product, ADD),
            5 => (Self::Sum, MIN),
            6 => (Self::Product, MAX),
            7 => (Self::SquaredDifference, ADD),
            _ => (w.pick(&[Self::Product, Self::Sum, Self::Distance]), any_fold(w)),
        }
    }

    pub fn write(self, w: &mut Writer, a: &str, b: &str, ty: &str) -> String {
        match self {
            Self::Product => binary_of(w, MUL, a, b, ty),
            Self::Sum => binary_of(w, ADD, a, b, ty),
            Self::SquaredDifference => {
                let difference = binary_of(w, SUB, a, b, ty);
                binary_of(w, MUL, &difference, &difference, ty)
            }
            Self::Distance => {
                let [most, least] = [MAX, MIN].map(|names| binary_of(w, names, a, b, ty));
                binary_of(w, SUB, &most, &least, ty)
            }
        }
    }
}

/// Folds `value` into `total`, by an op that gives the same in any order.
pub fn reduce(w: &mut Writer, total: &str, value: &str) -> String {
    let names = w.pick(&[ADD, ADD, ADD, MAX, MIN]);
    if w.one_in(2) { binary(w, names, total, value) } else { binary(w, names, value, total) }
}

/// Something made of all of `values`. At most one product is taken, so that it stays small.
pub fn combine(w: &mut Writer, values: &[String]) -> String {
    let Some((first, rest)) = values.split_first() else {
        let value = w.rng.i64(-3..4);
        return w.number(value);
    };
    rest.iter().enumerate().fold(first.clone(), |lhs, (at, rhs)| match w.rng.u8(..9) {
        0..=3 if at == 0 => binary(w, MUL, &lhs, rhs),
        4 => binary(w, SUB, &lhs, rhs),
        5 => {
            let less = op!(
                w,
                "arith.{}, {lhs}, {rhs} : {}",
                named(w, ["cmpi slt", "cmpf olt"]),
                w.element
            );
            let other = w.number(2);
            op!(w, "arith.select {less}, {other}, {lhs} : {}", w.element)
        }
        6 if !w.is_float() => divide(w, &lhs, rhs),
        _ => reduce(w, &lhs, rhs),
    })
}

fn divide(w: &mut Writer, dividend: &str, divisor: &str) -> String {
    let (mask, floor) = (w.number(7), if w.plants_fault() { 0 } else { 1 });
    let (small, floor) = (op!(w, "arith.andi {divisor}, {mask} : i32"), w.number(floor));
    let divisor = op!(w, "arith.maxsi {small}, {floor} : i32");
    op!(w, "arith.{} {dividend}, {divisor} : i32", w.pick(&["divsi", "remsi", "divui", "remui"]))
}

pub fn from_index(w: &mut Writer, index: &str) -> String {
    let small = w.index_op("remui", index, 5);
    let int = op!(w, "arith.index_cast {small} : index to i32");
    if w.is_float() { op!(w, "arith.sitofp {int} : i32 to {}", w.element) } else { int }
}

/// Any element as an `i32`, with no conversion that MLIR leaves undefined.
pub fn to_int(w: &mut Writer, value: &str) -> String {
    if !w.is_float() {
        return value.to_owned();
    }
    let (most, least) = (w.number(1 << 22), w.number(-1 << 22));
    let below = binary(w, MIN, value, &most);
    let bounded = binary(w, MAX, &below, &least);
    op!(w, "arith.fptosi {bounded} : {} to i32", w.element)
}

/// A float as a small whole number.
pub fn tidy(w: &mut Writer, value: &str) -> String {
    if !w.is_float() {
        return value.to_owned();
    }
    let int = to_int(w, value);
    small_float(w, &int)
}

fn small_float(w: &mut Writer, int: &str) -> String {
    let modulus = constant(w, 7, "i32");
    let small = op!(w, "arith.remsi {int}, {modulus} : i32");
    op!(w, "arith.sitofp {small} : i32 to {}", w.element)
}
