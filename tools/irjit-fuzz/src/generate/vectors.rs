//! Loops over vectors, whose last round is masked or padded.

use super::writer::{Array, Writer, op};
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

    let lanes = w.pick(&[1, 3, 4, 8, 16]);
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
