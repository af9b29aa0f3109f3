//! Loops over vectors, whose last round is masked or padded.

use super::writer::{Array, Writer, list, op};
use super::{scalars, structured};

/// One round of the loop.
struct Chunk {
    start: String,
    mask: String,
    ty: String,
    mask_ty: String,
    lanes: i64,
}

pub fn masked_loop(w: &mut Writer) {
    let usable =
        |array: &Array| !array.is_strided && !array.shape()[..array.sizes.len() - 1].contains(&0);
    let Some(target) = w.array_where(usable) else { return };
    let length = target.sizes[target.sizes.len() - 1].clone();
    let source = w
        .array_where(|it| usable(it) && it.shape().last() >= Some(&length.actual))
        .unwrap_or(target.clone());

    let lanes = w.pick(&[1, 3, 4, 5, 7, 8, 13, 16, 17, 33]);
    let (lower, step, start) = (w.index(0), w.index(lanes), w.fresh());
    w.line(&format!("scf.for {start} = {lower} to {} step {step} {{", length.value));
    let mut rest = op!(w, "arith.subi {}, {start} : index", length.value);
    if w.plants_fault() {
        rest = w.index_op("addi", &rest, 1);
    }
    let (ty, mask_ty) = (format!("vector<{lanes}x{}>", w.element), format!("vector<{lanes}xi1>"));
    let chunk =
        Chunk { start, mask: op!(w, "vector.create_mask {rest} : {mask_ty}"), ty, mask_ty, lanes };
    let (a, mut b) = (load(w, &source, &chunk), load(w, &target, &chunk));
    if w.one_in(2) {
        b = through_odd_integers(w, [&a, &b], &chunk);
    }
    if w.one_in(4) {
        let greatest = op!(
            w,
            "vector.reduction <{}>, {b} : {} into {}",
            scalars::named(w, ["maxsi", "maxnumf"]),
            chunk.ty,
            w.element
        );
        b = op!(w, "vector.broadcast {greatest} : {} to {}", w.element, chunk.ty);
    }
    let names = w.pick(&[scalars::ADD, scalars::MUL]);
    let mut value = op!(w, "arith.{} {a}, {b} : {}", scalars::named(w, names), chunk.ty);
    if w.one_in(3) {
        value = chosen_by_signs(w, [&value, &a, &b], &chunk);
    }
    store(w, &value, &target, &chunk);
    w.line("}");
    structured::tidy(w, &target);
}

/// Something made of two vectors in integers of one bit, or of another width that no CPU has.
fn through_odd_integers(w: &mut Writer, operands: [&str; 2], chunk: &Chunk) -> String {
    let Chunk { ty, mask_ty, lanes, .. } = chunk;
    let element = format!("i{}", w.pick(&[1, 1, 1, 3, 7, 9, 24, 33]));
    let [words, odd] = ["i32", &element].map(|it| format!("vector<{lanes}x{it}>"));
    let [a, b] = operands.map(|operand| {
        let whole = scalars::convert(w, operand, [ty, &words], true);
        scalars::convert(w, &whole, [&words, &odd], true)
    });
    let name = w.pick(&["addi", "subi", "muli", "andi", "xori", "maxsi", "minui"]);
    let mut value = op!(w, "arith.{name} {a}, {b} : {odd}");
    match w.rng.u8(..4) {
        0 => {
            let picks =
                list(Vec::from_iter((0..*lanes).map(|_| w.rng.i64(0..2 * lanes).to_string())));
            value = op!(w, "vector.shuffle {value}, {a} [{picks}] : {odd}, {odd}");
        }
        1 => {
            let kind = w.pick(&["add", "xor", "or", "minsi", "maxui"]);
            let total = op!(w, "vector.reduction <{kind}>, {value} : {odd} into {element}");
            let lane = w.rng.i64(0..*lanes);
            value = op!(w, "vector.insert {total}, {b}[{lane}] : {element} into {odd}");
        }
        2 => {
            let is_less = op!(w, "arith.cmpi {}, {a}, {b} : {odd}", w.pick(&["slt", "ult", "eq"]));
            value = op!(w, "arith.select {is_less}, {value}, {b} : {mask_ty}, {odd}");
        }
        _ => {}
    }
    let is_signed = w.one_in(2);
    let whole = scalars::convert(w, &value, [&odd, &words], is_signed);
    let modulus = op!(w, "arith.constant dense<7> : {words}");
    let small = op!(w, "arith.remsi {whole}, {modulus} : {words}");
    scalars::convert(w, &small, [&words, ty], true)
}

/// Lanes of the three, by a mask that is made of data, reduced, and then used again.
fn chosen_by_signs(w: &mut Writer, [value, a, b]: [&str; 3], chunk: &Chunk) -> String {
    let Chunk { ty, mask_ty, .. } = chunk;
    let (less, zero) = (scalars::named(w, ["cmpi slt", "cmpf olt"]), w.number(0));
    let zeros = op!(w, "vector.broadcast {zero} : {} to {ty}", w.element);
    let negative = op!(w, "arith.{less}, {a}, {zeros} : {ty}");
    let kind = w.pick(&["and", "or", "xor"]);
    let flag = op!(w, "vector.reduction <{kind}>, {negative} : {mask_ty} into i1");
    let mask = if w.one_in(2) {
        op!(w, "vector.insert {flag}, {negative}[0] : i1 into {mask_ty}")
    } else {
        let smaller = op!(w, "arith.{less}, {value}, {b} : {ty}");
        op!(w, "arith.andi {negative}, {smaller} : {mask_ty}")
    };
    let other = op!(w, "arith.select {flag}, {a}, {b} : {ty}");
    op!(w, "arith.select {mask}, {value}, {other} : {mask_ty}, {ty}")
}

/// The place of the chunk in one of the array's rows.
fn place(w: &mut Writer, array: &Array, chunk: &Chunk) -> String {
    let row = match array.shape()[..] {
        [rows, _] => {
            let row = w.pick(&[0, rows as i64 - 1]);
            w.index(row) + ", "
        }
        _ => String::new(),
    };
    format!("{}[{row}{}]", array.value, chunk.start)
}

fn load(w: &mut Writer, array: &Array, chunk: &Chunk) -> String {
    let (Chunk { mask, ty, mask_ty, lanes, .. }, memref) = (chunk, &array.ty);
    let (place, padding) = (place(w, array, chunk), w.number(1));
    let filler = op!(w, "vector.broadcast {padding} : {} to {ty}", w.element);
    match w.rng.u8(..4) {
        0 => op!(w, "vector.transfer_read {place}, {padding} : {memref}, {ty}"),
        1 => op!(
            w,
            "vector.transfer_read {place}, {padding}, {mask} {{in_bounds = [true]}} : {memref}, {ty}"
        ),
        2 => {
            let offsets = op!(w, "vector.step : vector<{lanes}xindex>");
            op!(
                w,
                "vector.gather {place}[{offsets}], {mask}, {filler} : {memref}, vector<{lanes}xindex>, {mask_ty}, {ty} into {ty}"
            )
        }
        _ => op!(
            w,
            "vector.maskedload {place}, {mask}, {filler} : {memref}, {mask_ty}, {ty} into {ty}"
        ),
    }
}

fn store(w: &mut Writer, value: &str, array: &Array, chunk: &Chunk) {
    let (Chunk { mask, ty, mask_ty, .. }, memref, place) =
        (chunk, &array.ty, place(w, array, chunk));
    let line = match w.rng.u8(..3) {
        0 => format!("vector.transfer_write {value}, {place} : {ty}, {memref}"),
        1 => format!("vector.compressstore {place}, {mask}, {value} : {memref}, {mask_ty}, {ty}"),
        _ => format!("vector.maskedstore {place}, {mask}, {value} : {memref}, {mask_ty}, {ty}"),
    };
    w.line(&line);
}
