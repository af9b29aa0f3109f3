//! Stencils as loops, one after another through temporaries, with each way to treat a border.

use super::scalars::{self, ADD, MUL};
use super::temporaries::{open_nest, publish};
use super::writer::{Array, Size, Writer, list, op};

#[derive(Clone, Copy, PartialEq)]
enum Border {
    /// The output is smaller, so that no tap leaves the input.
    Cropped,
    /// An index is clamped by `min` and `max`.
    Clamped,
    /// An index is clamped by a comparison and a select.
    Selected,
    /// A tap outside the input is zero.
    Zero,
}

pub fn pipeline(w: &mut Writer) {
    let mut current = w.any_array();
    for remaining in (0..w.pick(&[1, 2, 2, 3])).rev() {
        current = stage(w, &current, remaining == 0);
    }
    publish(w, &current);
}

fn stage(w: &mut Writer, source: &Array, is_last: bool) -> Array {
    let border = w.pick(&[
        Border::Cropped,
        Border::Clamped,
        Border::Clamped,
        Border::Selected,
        Border::Zero,
    ]);
    // A separable filter reaches along one dimension only.
    let along = w.rng.usize(..=source.sizes.len());
    let (mut radii, mut sizes) = (Vec::new(), source.sizes.clone());
    for (dim, size) in sizes.iter_mut().enumerate() {
        let mut radius =
            if along == dim || along == source.sizes.len() { w.pick(&[1, 1, 2]) } else { 0 };
        if border == Border::Cropped {
            radius = radius.min(size.actual / 2);
            let value = w.index_op("subi", &size.value, 2 * radius as i64);
            *size = Size { value, actual: size.actual - 2 * radius, ..*size };
        }
        radii.push(radius as i64);
    }
    let shape = Vec::from_iter(sizes.iter().map(|size| size.actual));
    let argument =
        w.array_where(|it| is_last && it.shape() == shape).filter(|it| w.is_argument(it));
    let output = argument.unwrap_or_else(|| w.blank(&sizes, false));

    let centre = open_nest(w, &sizes);
    let mut sum = w.number(0);
    for tap in 0..w.rng.usize(2..5) {
        // The first two taps are the corners.
        let offset = |&radius: &i64| [-radius, radius, w.rng.i64(-radius..=radius)][tap.min(2)];
        let offsets = Vec::from_iter(radii.iter().map(offset));
        let shifts = offsets.iter().zip(&radii).map(|(offset, radius)| match border {
            Border::Cropped => offset + radius,
            _ => *offset,
        });
        let (value, weight) = (read(w, source, border, &centre, shifts), w.pick(&[1, 2, -1]));
        let weight = w.number(weight);
        let term = scalars::binary(w, MUL, &value, &weight);
        sum = scalars::binary(w, ADD, &sum, &term);
    }
    w.line(&format!("memref.store {sum}, {}[{}] : {}", output.value, list(&centre), output.ty));
    centre.iter().for_each(|_| w.line("}"));
    output
}

/// The element of `source` that lies `shifts` from `centre`.
fn read(
    w: &mut Writer,
    source: &Array,
    border: Border,
    centre: &[String],
    shifts: impl Iterator<Item = i64>,
) -> String {
    let (mut indices, mut is_inside) = (Vec::new(), op!(w, "arith.constant true"));
    for ((index, size), shift) in centre.iter().zip(&source.sizes).zip(shifts) {
        let moved = w.index_op("addi", index, shift);
        if shift == 0 || w.one_in(4) && w.plants_fault() {
            indices.push(moved);
            continue;
        }
        let (edge, clamp, beyond) = match shift < 0 {
            true => (w.index(0), "maxsi", "slt"),
            false => (w.index_op("subi", &size.value, 1), "minsi", "sgt"),
        };
        indices.push(match border {
            Border::Cropped => moved,
            Border::Clamped => op!(w, "arith.{clamp} {moved}, {edge} : index"),
            Border::Selected => {
                let is_beyond = op!(w, "arith.cmpi {beyond}, {moved}, {edge} : index");
                op!(w, "arith.select {is_beyond}, {edge}, {moved} : index")
            }
            Border::Zero => {
                let is_below = op!(w, "arith.cmpi ult, {moved}, {} : index", size.value);
                is_inside = op!(w, "arith.andi {is_inside}, {is_below} : i1");
                moved
            }
        });
    }
    let load = format!("memref.load {}[{}] : {}", source.value, list(indices), source.ty);
    if border != Border::Zero {
        return w.define(&load);
    }
    let (zero, element) = (w.number(0), w.element);
    let result = op!(w, "scf.if {is_inside} -> {element} {{");
    let value = w.define(&load);
    w.line(&format!("scf.yield {value} : {element}"));
    w.line("} else {");
    w.line(&format!("scf.yield {zero} : {element}"));
    w.line("}");
    result
}
