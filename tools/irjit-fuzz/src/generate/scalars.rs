//! Arithmetic on elements.

use super::writer::{Writer, op};

/// The name of an op on elements, given its names for integers and for floats.
pub fn named<'a>(w: &Writer, [int, float]: [&'a str; 2]) -> &'a str {
    if w.is_float() { float } else { int }
}

pub const ADD: [&str; 2] = ["addi", "addf"];
pub const MUL: [&str; 2] = ["muli", "mulf"];
const MAX: [&str; 2] = ["maxsi", "maxnumf"];
const MIN: [&str; 2] = ["minsi", "minnumf"];

pub fn binary(w: &mut Writer, names: [&str; 2], lhs: &str, rhs: &str) -> String {
    op!(w, "arith.{} {lhs}, {rhs} : {}", named(w, names), w.element)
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
        4 => binary(w, ["subi", "subf"], &lhs, rhs),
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
    let (int, modulus) = (to_int(w, value), op!(w, "arith.constant 7 : i32"));
    let small = op!(w, "arith.remsi {int}, {modulus} : i32");
    op!(w, "arith.sitofp {small} : i32 to {}", w.element)
}
