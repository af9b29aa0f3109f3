//! Reductions, and kernels that are built around one.

use super::{Kernel, sum_of};
use crate::data::{Data, Kind, Number};
use std::array::from_fn;
use std::iter::zip;
use std::ops::Mul;

pub fn find(name: &str) -> Option<Kernel> {
    Some(match name {
        "dot" => dot,
        "sum_squares" => sum_squares,
        "softmax" => softmax,
        "layernorm" => layernorm,
        "argmax" => argmax,
        "cosine_f16" => cosine_f16,
        "hamming" => hamming,
        "nbody" => nbody,
        _ => return None,
    })
}

extern "C" fn dot(Data { inputs: [x, y, ..], output, .. }: &mut Data) {
    output.get_mut()[0] = sum_of(x.get(), y.get(), f32::mul);
}

extern "C" fn sum_squares(Data { inputs: [x, ..], output, .. }: &mut Data) {
    output.get_mut()[0] = sum_of(x.get::<f32>(), x.get(), |it, _| it * it);
}

fn largest(x: &[f32]) -> f32 {
    x.iter().copied().fold(f32::NEG_INFINITY, f32::max)
}

pub fn softmax_row(x: &[f32], out: &mut [f32]) {
    let largest = largest(x);
    zip(&mut *out, x).for_each(|(out, x)| *out = (x - largest).exp());
    let sum = sum_of(out, out, |it, _| it);
    out.iter_mut().for_each(|it| *it /= sum);
}

extern "C" fn softmax(Data { inputs: [x, ..], output, .. }: &mut Data) {
    zip(x.rows(), output.rows_mut()).for_each(|(x, out)| softmax_row(x, out));
}

extern "C" fn layernorm(Data { inputs: [x, gamma, beta, _], output, .. }: &mut Data) {
    let ([_, columns], gamma, beta) = (x.sizes(), gamma.get::<f32>(), beta.get::<f32>());
    for (x, out) in
        zip(x.get::<f32>().chunks_exact(columns), output.get_mut::<f32>().chunks_exact_mut(columns))
    {
        let mean = sum_of(x, x, |it, _| it) / columns as f32;
        let variance = sum_of(x, x, |it, _| (it - mean) * (it - mean)) / columns as f32;
        let scale = (variance + 1e-5).sqrt().recip();
        for ((out, x), (gamma, beta)) in zip(zip(out, x), zip(gamma, beta)) {
            *out = (x - mean) * scale * gamma + beta;
        }
    }
}

extern "C" fn argmax(Data { inputs: [x, ..], output, .. }: &mut Data) {
    for (place, row) in zip(output.get_mut::<i64>(), x.rows::<f32>()) {
        let largest = largest(row);
        *place = row.iter().position(|&it| it == largest).unwrap_or(0) as i64;
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct F16(u16);

impl Number for F16 {
    const KIND: Kind = Kind::F16;
}

impl F16 {
    /// Right for finite numbers: the product makes up for the two exponents' biases.
    fn widen(self) -> f32 {
        let bits = u32::from(self.0);
        f32::from_bits(((bits & 0x8000) << 16) | ((bits & 0x7fff) << 13)) * (1u128 << 112) as f32
    }
}

extern "C" fn cosine_f16(Data { inputs: [rows, query, ..], output, .. }: &mut Data) {
    let dot = |x: &[f32], y: &[f32]| sum_of(x, y, |x, y| x * y);
    let query: Vec<_> = query.get::<F16>().iter().map(|it| it.widen()).collect();
    let (square, mut wide) = (dot(&query, &query), query.clone());
    for (out, row) in zip(output.get_mut::<f32>(), rows.rows::<F16>()) {
        zip(&mut wide, row).for_each(|(wide, it)| *wide = it.widen());
        *out = dot(&wide, &query) / (dot(&wide, &wide) * square).sqrt();
    }
}

/// The codes are whole words.
extern "C" fn hamming(Data { inputs: [codes, query, ..], output, .. }: &mut Data) {
    let query = query.get::<u8>().as_chunks().0;
    let bits = |(a, b): (&[u8; 8], &[u8; 8])| {
        (u64::from_ne_bytes(*a) ^ u64::from_ne_bytes(*b)).count_ones()
    };
    for (out, code) in zip(output.get_mut::<i32>(), codes.rows::<u8>()) {
        *out = zip(code.as_chunks().0, query).map(bits).map(u64::from).sum::<u64>() as i32;
    }
}

/// The inner loop runs over the bodies that are pulled, so it vectorises with no sum reordered.
extern "C" fn nbody(Data { inputs: [bodies, ..], output, .. }: &mut Data) {
    let bodies = bodies.get::<f32>().as_chunks::<4>().0;
    let [x, y, z] = from_fn(|axis| Vec::from_iter(bodies.iter().map(|it| it[axis])));
    let mut sums: [_; 3] = from_fn(|_| vec![0.0f32; bodies.len()]);
    for &[from_x, from_y, from_z, mass] in bodies {
        let [ax, ay, az] = &mut sums;
        for ((ax, (ay, az)), (x, (y, z))) in zip(zip(ax, zip(ay, az)), zip(&x, zip(&y, &z))) {
            let (dx, dy, dz) = (from_x - x, from_y - y, from_z - z);
            let square = 0.01 + dx * dx + dy * dy + dz * dz;
            let pull = mass / (square * square.sqrt());
            (*ax, *ay, *az) = (*ax + pull * dx, *ay + pull * dy, *az + pull * dz);
        }
    }
    for (at, out) in output.get_mut::<f32>().as_chunks_mut::<3>().0.iter_mut().enumerate() {
        *out = from_fn(|axis| sums[axis][at]);
    }
}
