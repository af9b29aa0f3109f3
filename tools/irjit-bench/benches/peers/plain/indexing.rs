//! Kernels that move, count and look up elements.

use super::Kernel;
use crate::data::{Data, Number};
use std::iter::zip;

pub fn find(name: &str) -> Option<Kernel> {
    Some(match name {
        "transpose" => transpose::<f32>,
        "transpose_u8" => transpose::<u8>,
        "embedding" => embedding,
        "histogram" => histogram,
        "spmv" => spmv,
        "prefix_sum" => prefix_sum,
        "compact" => compact,
        "find" => search,
        _ => return None,
    })
}

extern "C" fn transpose<T: Number>(Data { inputs: [a, ..], output, .. }: &mut Data) {
    const BAND: usize = 16;
    let [rows, columns] = a.sizes();
    for (top, band) in zip((0..).step_by(BAND), a.get::<T>().chunks(BAND * columns)) {
        for (j, out) in output.get_mut::<T>().chunks_exact_mut(rows).enumerate() {
            zip(&mut out[top..], band.chunks_exact(columns)).for_each(|(out, row)| *out = row[j]);
        }
    }
}

extern "C" fn embedding(Data { inputs: [table, ids, ..], output, .. }: &mut Data) {
    for (row, &id) in zip(output.rows_mut::<f32>(), ids.get::<i64>()) {
        row.copy_from_slice(&table.get()[id as usize * row.len()..][..row.len()]);
    }
}

extern "C" fn histogram(Data { inputs: [data, ..], output, .. }: &mut Data) {
    let bins = &mut output.get_mut::<i32>()[..256];
    data.bytes().iter().for_each(|&byte| bins[usize::from(byte)] += 1);
}

extern "C" fn spmv(Data { inputs: [row_start, columns, values, x], output, .. }: &mut Data) {
    let (columns, values, x) = (columns.get::<i32>(), values.get::<f32>(), x.get::<f32>());
    for (y, ends) in zip(output.get_mut::<f32>(), row_start.get::<i32>().windows(2)) {
        let row = ends[0] as usize..ends[1] as usize;
        *y = zip(&columns[row.clone()], &values[row])
            .map(|(&column, value)| value * x[column as usize])
            .sum();
    }
}

extern "C" fn prefix_sum(Data { inputs: [x, ..], output, .. }: &mut Data) {
    let mut sum = 0i32;
    for (total, &x) in zip(output.get_mut(), x.get()) {
        sum = sum.wrapping_add(x);
        *total = sum;
    }
}

/// It stores every element and keeps some, so there is no branch to mispredict.
extern "C" fn compact(Data { inputs: [x, ..], output, .. }: &mut Data) {
    let (out, mut kept) = (output.get_mut::<f32>(), 0);
    for &x in x.get::<f32>() {
        out[kept] = x;
        kept += usize::from(x > 0.0);
    }
    out[kept..].fill(0.0);
}

extern "C" fn search(Data { inputs: [wanted, x, ..], output, .. }: &mut Data) {
    let (wanted, x) = (wanted.get::<i32>()[0], x.get::<i32>());
    output.get_mut()[0] = x.iter().position(|&it| it == wanted).unwrap_or(x.len()) as i64;
}
