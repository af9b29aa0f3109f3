//! Matrix products and their kin.

use super::reductions::softmax_row;
use super::{Kernel, add_rows, sum_of};
use crate::data::{Data, Kind, Number};
use std::array::from_fn;
use std::iter::zip;
use std::ops::{AddAssign, Mul};

pub fn find(name: &str) -> Option<Kernel> {
    Some(match name {
        "matmul" | "matmul_loops" | "matmul_specialised" => matmul::<f32, f32, f32>,
        "matmul_f64" => matmul::<f64, f64, f64>,
        "matmul_i8" => matmul::<i8, i8, i32>,
        "matmul_u8i8" => matmul_u8i8,
        "matmul_bf16" => matmul_bf16,
        "matmul_static" => matmul_static,
        "matvec" => matvec,
        "matvec_q4" => matvec_q4,
        "attention" => attention,
        "pairwise_l2" => pairwise_l2,
        "syrk" => syrk,
        "cholesky" => cholesky,
        _ => return None,
    })
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Bf16(u16);

impl Number for Bf16 {
    const KIND: Kind = Kind::Bf16;
}

impl From<Bf16> for f32 {
    fn from(Bf16(bits): Bf16) -> Self {
        Self::from_bits(u32::from(bits) << 16)
    }
}

extern "C" fn matmul<A: Number, B: Number, S>(Data { inputs: [a, b, ..], output, .. }: &mut Data)
where
    S: Number + From<A> + From<B> + Mul<Output = S> + AddAssign,
{
    for (a, row) in zip(a.rows::<A>(), output.rows_mut::<S>()) {
        add_rows(a, b.get::<B>(), row);
    }
}

extern "C" fn matmul_u8i8(data: &mut Data) {
    data.output.bytes_mut().fill(0);
    matmul::<u8, i8, i32>(data);
}

extern "C" fn matmul_bf16(data: &mut Data) {
    data.output.bytes_mut().fill(0);
    matmul::<Bf16, Bf16, f32>(data);
}

extern "C" fn matmul_static(Data { inputs: [a, b, ..], output, .. }: &mut Data) {
    let [a, b] = [a, b].map(|it| &it.get::<f32>().as_chunks::<16>().0[..16]);
    for (a, row) in zip(a, output.get_mut::<f32>().as_chunks_mut::<16>().0) {
        *row = zip(a, b).fold(*row, |sums, (a, b)| from_fn(|j| sums[j] + a * b[j]));
    }
}

extern "C" fn matvec(Data { inputs: [a, x, ..], output, .. }: &mut Data) {
    let x = x.get::<f32>();
    for (y, row) in zip(output.get_mut::<f32>(), a.get().chunks_exact(x.len())) {
        *y += sum_of(row, x, f32::mul);
    }
}

extern "C" fn matvec_q4(Data { inputs: [weights, scales, x, _], output, .. }: &mut Data) {
    let x = x.get::<f32>().as_chunks::<32>().0;
    let rows = weights.get::<u8>().as_chunks::<16>().0.chunks_exact(x.len());
    let weight = |nibble: u8| (i32::from(nibble) - 8) as f32;
    for (y, (groups, scales)) in zip(output.get_mut::<f32>(), zip(rows, scales.rows::<f32>())) {
        let mut sums = [0.0; 16];
        for ((bytes, scale), x) in zip(zip(groups, scales), x) {
            let pair = |k: usize| weight(bytes[k] & 15) * x[k] + weight(bytes[k] >> 4) * x[k + 16];
            sums = from_fn(|k| sums[k] + pair(k) * scale);
        }
        *y = sums.iter().sum();
    }
}

fn transposed(matrix: &[f32], columns: usize) -> Vec<f32> {
    (0..columns).flat_map(|j| matrix[j..].iter().step_by(columns).copied()).collect()
}

/// The queries, the keys and the values have one shape.
extern "C" fn attention(Data { inputs: [q, k, v, _], output, .. }: &mut Data) {
    let [_, tokens, depth] = q.sizes();
    let [q, k, v] = [q, k, v].map(|it| it.get::<f32>().chunks_exact(tokens * depth));
    let (mut scores, mut weights) = (vec![0.0f32; tokens], vec![0.0; tokens]);
    for ((q, k), (v, out)) in
        zip(zip(q, k), zip(v, output.get_mut::<f32>().chunks_exact_mut(tokens * depth)))
    {
        let k = transposed(k, depth);
        for (q, out) in zip(q.chunks_exact(depth), out.chunks_exact_mut(depth)) {
            scores.fill(0.0);
            add_rows(q, &k, &mut scores);
            scores.iter_mut().for_each(|it| *it *= 0.125);
            softmax_row(&scores, &mut weights);
            out.fill(0.0);
            add_rows(&weights, v, out);
        }
    }
}

extern "C" fn pairwise_l2(Data { inputs: [x, y, ..], output, .. }: &mut Data) {
    let y = transposed(y.get(), y.shape()[1]);
    for (x, out) in zip(x.rows::<f32>(), output.rows_mut::<f32>()) {
        out.fill(0.0);
        for (x, y) in zip(x, y.chunks_exact(out.len())) {
            zip(&mut *out, y).for_each(|(sum, y)| *sum += (x - y) * (x - y));
        }
    }
}

extern "C" fn syrk(Data { inputs: [a, ..], output, .. }: &mut Data) {
    for (i, (x, row)) in zip(a.rows(), output.rows_mut::<f64>()).enumerate() {
        for (c, y) in zip(&mut row[..=i], a.rows()) {
            *c = 0.5 * *c + 1.5 * sum_of::<f64, f64>(x, y, f64::mul);
        }
    }
}

extern "C" fn cholesky(Data { inputs: [a, ..], output, .. }: &mut Data) {
    let ([size], l) = (a.sizes(), output.get_mut::<f64>());
    let dot = |x: &[f64], y: &[f64]| sum_of(x, y, |x, y| x * y);
    l.copy_from_slice(a.get());
    for i in 0..size {
        let (done, row) = l.split_at_mut(i * size);
        for (j, above) in done.chunks_exact(size).enumerate() {
            row[j] = (row[j] - dot(&row[..j], &above[..j])) / above[j];
        }
        row[i] = (row[i] - dot(&row[..i], &row[..i])).sqrt();
    }
}
