//! Reductions of whole arrays, of rows and of columns, and the ops that use their results.

use super::scalars::{self, MUL, SUB};
use super::structured::{whole, write_generic};
use super::temporaries::{filled, scattered, show, written};
use super::tensors;
use super::writer::{Array, Size, Writer, list};

/// Enough elements for a reduction to be split among threads. The sum of their squares is exact.
const LONG: std::ops::Range<usize> = 100_000..600_000;

/// A loop of this length must not be entered to find that there is nothing to do in it.
const ENDLESS: usize = 1 << 40;

pub fn reduction(w: &mut Writer) {
    let source = source(w);
    let rank = source.sizes.len();
    let mut kept = Vec::from_iter((0..rank).filter(|&dim| source.sizes[dim].actual < ENDLESS));
    kept.retain(|_| w.one_in(2));
    kept.truncate(rank - 1);

    let sizes = Vec::from_iter(kept.iter().map(|&dim| source.sizes[dim].clone()));
    let (blank, start) = (w.blank(&sizes, source.is_tensor()), w.pick(&[0, 0, -2]));
    let (output, fold) = (filled(w, blank, start), scalars::any_fold(w));
    let result = if w.one_in(3) {
        let dims = list((0..rank).filter(|dim| !kept.contains(dim)).map(|dim| dim.to_string()));
        let result = w.fresh();
        w.line(&format!(
            "{}linalg.reduce {{ arith.{} }} ins({} : {}) outs({} : {}) dimensions = [{dims}]",
            if source.is_tensor() { format!("{result} = ") } else { String::new() },
            scalars::named(w, fold),
            source.value,
            source.ty,
            output.value,
            output.ty
        ));
        result
    } else {
        write_generic(w, &[whole(&source), (output.clone(), kept.clone())], |w, args| {
            let value = &args[0];
            let term =
                if w.one_in(2) { scalars::binary(w, MUL, value, value) } else { value.clone() };
            scalars::binary(w, fold, &args[1], &term)
        })
    };
    let mut output = written(output, result);
    // As a softmax does with its maximum.
    if w.one_in(3) {
        let blank = w.blank(&source.sizes, source.is_tensor());
        let operands = [whole(&source), (output, kept), whole(&blank)];
        let result =
            write_generic(w, &operands, |w, args| scalars::binary(w, SUB, &args[0], &args[1]));
        output = written(blank, result);
    }
    show(w, &output);
}

fn source(w: &mut Writer) -> Array {
    let is_tensor = w.one_in(2);
    let sizes: Vec<Size> = match w.rng.u8(..8) {
        0 | 1 => {
            let (length, rows) = (w.rng.usize(LONG).min(w.largest.pow(3)), w.pick(&[1, 1, 3, 500]));
            let sizes = [rows, length / rows].map(|it| w.size(it));
            sizes[usize::from(rows == 1)..].into()
        }
        2 => [0, ENDLESS].map(|it| w.size(it)).into(),
        3 => [5, 20, 70].map(|it| w.size_up_to(it)).into(),
        _ => {
            let array = w.any_array();
            return if is_tensor { tensors::read(w, &array) } else { array };
        }
    };
    scattered(w, &sizes, w.element.name(), is_tensor, false)
}
