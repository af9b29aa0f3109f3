//! Ops on constant tensors, which run once and before the kernel, beside those that cannot.

use super::scalars;
use super::structured::{self, whole, write_generic};
use super::writer::{Array, Size, Writer, list, op};

pub fn chain(w: &mut Writer) {
    let mut tensors = vec![constant(w)];
    for _ in 0..w.rng.u8(1..7) {
        let source =
            if w.one_in(3) { w.pick(&tensors) } else { tensors[tensors.len() - 1].clone() };
        tensors.push(derive(w, &source));
    }
    let target = w.any_array();
    let shown = [tensors[tensors.len() - 1].clone(), w.pick(&tensors), w.pick(&tensors)];
    write_generic(w, &[whole(&target)], |w, _| {
        let values: Vec<_> =
            shown.iter().map(|tensor| element(w, tensor, target.sizes.len())).collect();
        scalars::combine(w, &values)
    });
    structured::tidy(w, &target);
}

fn stated(w: &mut Writer, shape: [usize; 2]) -> Vec<Size> {
    shape.map(|actual| Size { value: w.index(actual as i64), actual, is_stated: true }).into()
}

fn blank(w: &mut Writer, shape: [usize; 2]) -> Array {
    let sizes = stated(w, shape);
    w.blank(&sizes, true)
}

/// A matrix that is mostly large enough to be prepared.
fn constant(w: &mut Writer) -> Array {
    let (rows, columns) = (w.rng.usize(12..34), w.rng.usize(16..34));
    let (sizes, point) = (stated(w, [rows, columns]), if w.is_float() { ".0" } else { "" });
    let row =
        |_| format!("[{}]", list((0..columns).map(|_| format!("{}{point}", w.rng.i8(-5..6)))));
    let (elements, ty) = (list((0..rows).map(row)), w.tensor_type(&sizes));
    Array {
        value: op!(w, "arith.constant dense<[{elements}]> : {ty}"),
        ty,
        sizes,
        is_strided: false,
    }
}

/// Some element of `tensor`, chosen by the indices of a generic with this many loops.
fn element(w: &mut Writer, tensor: &Array, loops: usize) -> String {
    let index = |(dim, size): (usize, usize)| {
        let own =
            if loops == 0 { w.index(1) } else { op!(w, "linalg.index {} : index", dim % loops) };
        w.index_op("remui", &own, size as i64)
    };
    let indices = list(tensor.shape().into_iter().enumerate().map(index));
    op!(w, "tensor.extract {}[{indices}] : {}", tensor.value, tensor.ty)
}

fn derive(w: &mut Writer, source: &Array) -> Array {
    let ([rows, columns], ty) = ([source.sizes[0].actual, source.sizes[1].actual], &source.ty);
    let made = |w: &mut Writer, shape, value: &dyn Fn(&mut Writer, &Array) -> String| {
        let room = blank(w, shape);
        Array { value: value(w, &room), ..room }
    };
    match w.rng.u8(..7) {
        0 => made(w, [columns, rows], &|w, room| {
            write_generic(w, &[(source.clone(), vec![1, 0]), whole(room)], |_, args| {
                args[0].clone()
            })
        }),
        1 => {
            let (top, left) = (w.rng.usize(..rows), w.rng.usize(..columns));
            let [height, width] = [rows - top, (columns - left).div_ceil(2)];
            made(w, [height, width], &|w, room| {
                let lists = format!("[{top}, {left}] [{height}, {width}] [1, 2]");
                op!(w, "tensor.extract_slice {}{lists} : {ty} to {}", source.value, room.ty)
            })
        }
        2 => {
            let [above, right] = [0; 2].map(|_| w.rng.usize(..4));
            made(w, [rows + above, columns + right], &|w, room| {
                let filled = write_generic(w, &[whole(room)], |w, _| w.number(2));
                let lists = format!("[{above}, 0] [{rows}, {columns}] [1, 1]");
                op!(
                    w,
                    "tensor.insert_slice {} into {filled}{lists} : {ty} into {}",
                    source.value,
                    room.ty
                )
            })
        }
        3 => made(w, [columns, rows], &|w, room| {
            let flat = format!("tensor<{}x{}>", rows * columns, w.element);
            let line = op!(w, "tensor.collapse_shape {} [[0, 1]] : {ty} into {flat}", source.value);
            let shape = format!("output_shape [{columns}, {rows}]");
            op!(w, "tensor.expand_shape {line} [[0, 1]] {shape} : {flat} into {}", room.ty)
        }),
        // Its reads may fail, so it stays in the kernel, with all that follows from it.
        4 => made(w, [rows, columns], &|w, room| {
            write_generic(w, &[whole(room)], |w, _| element(w, source, 2))
        }),
        _ => made(w, [rows, columns], &|w, room| {
            write_generic(w, &[whole(source), whole(room)], |w, args| {
                let number = w.number(3);
                scalars::combine(w, &[args[0].clone(), number])
            })
        }),
    }
}
