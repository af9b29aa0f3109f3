//! The kernels in safe Rust, as someone who cares for speed would write them without intrinsics.
//!
//! Compiled with the benchmark, they give the answers that all others are checked against.
//! Compiled for the host's CPU, they are a peer.

use crate::data::{Data, Number};
use std::array::from_fn;
use std::iter::zip;
use std::ops::{AddAssign, Mul};

pub type Kernel = extern "C" fn(&mut Data);

pub fn find(name: &str) -> Option<Kernel> {
    Some(match name {
        "saxpy" => saxpy,
        "dot" => dot,
        "matmul" | "matmul_loops" | "matmul_specialised" => matmul::<f32, f32>,
        "matmul_f64" => matmul::<f64, f64>,
        "matmul_i8" => matmul::<i8, i32>,
        "matmul_static" => matmul_static,
        "matvec" => matvec,
        "transpose" => transpose,
        "softmax" => softmax,
        "layernorm" => layernorm,
        "gelu" => gelu,
        "fused_chain" => fused_chain,
        "conv2d" => conv2d,
        "jacobi2d" => jacobi2d,
        "blur" => blur,
        "histogram" => histogram,
        "spmv" => spmv,
        "mandelbrot" => mandelbrot,
        _ => return None,
    })
}

/// `Σ term(x, y)`, in enough partial sums to vectorise.
fn sum_of(x: &[f32], y: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    const LANES: usize = 32;
    let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (x, y) in zip(x, y) {
        sums = from_fn(|lane| sums[lane] + term(x[lane], y[lane]));
    }
    sums.into_iter().chain(zip(x_rest, y_rest).map(|(&x, &y)| term(x, y))).sum()
}

/// `row += x · b`, where `b` has a row for each element of `x`.
fn add_rows<T: Copy, S: Copy + From<T> + Mul<Output = S> + AddAssign>(
    x: &[T],
    b: &[T],
    row: &mut [S],
) {
    for (&x, b) in zip(x, b.chunks_exact(row.len())) {
        zip(&mut *row, b).for_each(|(sum, &b)| *sum += S::from(x) * S::from(b));
    }
}

extern "C" fn saxpy(Data { inputs: [a, x, ..], output, .. }: &mut Data) {
    let a = a.get::<f32>()[0];
    zip(output.get_mut::<f32>(), x.get::<f32>()).for_each(|(y, x)| *y += a * x);
}

extern "C" fn dot(Data { inputs: [x, y, ..], output, .. }: &mut Data) {
    output.get_mut()[0] = sum_of(x.get(), y.get(), f32::mul);
}

extern "C" fn matmul<T: Number, S: Number + From<T> + Mul<Output = S> + AddAssign>(
    data: &mut Data,
) {
    let Data { inputs: [a, b, ..], output, .. } = data;
    let [depth, columns] = b.sizes();
    for (a, row) in
        zip(a.get::<T>().chunks_exact(depth), output.get_mut::<S>().chunks_exact_mut(columns))
    {
        add_rows(a, b.get(), row);
    }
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

extern "C" fn transpose(Data { inputs: [a, ..], output, .. }: &mut Data) {
    const BAND: usize = 16;
    let [rows, columns] = a.sizes();
    for (top, band) in zip((0..).step_by(BAND), a.get::<f32>().chunks(BAND * columns)) {
        for (j, out) in output.get_mut::<f32>().chunks_exact_mut(rows).enumerate() {
            zip(&mut out[top..], band.chunks_exact(columns)).for_each(|(out, row)| *out = row[j]);
        }
    }
}

extern "C" fn softmax(Data { inputs: [x, ..], output, .. }: &mut Data) {
    let [_, columns] = x.sizes();
    for (x, out) in
        zip(x.get::<f32>().chunks_exact(columns), output.get_mut::<f32>().chunks_exact_mut(columns))
    {
        let largest = x.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        zip(&mut *out, x).for_each(|(out, x)| *out = (x - largest).exp());
        let sum = sum_of(out, out, |it, _| it);
        out.iter_mut().for_each(|it| *it /= sum);
    }
}

extern "C" fn layernorm(Data { inputs: [x, gamma, beta, _], output, .. }: &mut Data) {
    let ([_, columns], gamma, beta) = (x.sizes(), gamma.get::<f32>(), beta.get::<f32>());
    for (x, out) in
        zip(x.get().chunks_exact(columns), output.get_mut::<f32>().chunks_exact_mut(columns))
    {
        let mean = sum_of(x, x, |it, _| it) / columns as f32;
        let variance = sum_of(x, x, |it, _| (it - mean) * (it - mean)) / columns as f32;
        let scale = (variance + 1e-5).sqrt().recip();
        for ((out, x), (gamma, beta)) in zip(zip(out, x), zip(gamma, beta)) {
            *out = (x - mean) * scale * gamma + beta;
        }
    }
}

extern "C" fn gelu(Data { inputs: [x, ..], output, .. }: &mut Data) {
    for (out, x) in zip(output.get_mut::<f32>(), x.get::<f32>()) {
        *out = 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044715 * x * x * x)).tanh());
    }
}

extern "C" fn fused_chain(Data { inputs: [a, b, c, _], output, .. }: &mut Data) {
    let [a, b, c] = [a, b, c].map(|it| it.get::<f32>());
    for ((out, a), (b, c)) in zip(zip(output.get_mut::<f32>(), a), zip(b, c)) {
        *out = (a * b + c).max(0.0);
    }
}

extern "C" fn conv2d(Data { inputs: [image, filter, ..], output, .. }: &mut Data) {
    let ([_, image_height, image_width, channels], [_, height, width, filters]) =
        (image.sizes(), output.sizes());
    let (image, run) = (image.get::<f32>(), filter.shape()[1] * channels);
    for (pixel, out) in output.get_mut::<f32>().chunks_exact_mut(filters).enumerate() {
        let top = pixel / (height * width) * image_height + pixel / width % height;
        for (y, weights) in zip(top.., filter.get::<f32>().chunks_exact(run * filters)) {
            add_rows(&image[(y * image_width + pixel % width) * channels..][..run], weights, out);
        }
    }
}

/// Sets each inner element of `out` to what `point` makes of its three rows of three neighbours.
fn stencil<T: Copy>(a: &[T], out: &mut [T], columns: usize, point: impl Fn([&[T]; 3]) -> T) {
    for (band, out) in
        zip(a.windows(3 * columns).step_by(columns), out[columns..].chunks_exact_mut(columns))
    {
        let [up, row, down] = from_fn(|at| band[at * columns..][..columns].windows(3));
        for ((out, up), (row, down)) in zip(zip(&mut out[1..], up), zip(row, down)) {
            *out = point([up, row, down]);
        }
    }
}

extern "C" fn jacobi2d(Data { inputs: [a, ..], output, .. }: &mut Data) {
    let mean = |[up, row, down]: [&[f32]; 3]| (row[1] + row[0] + row[2] + up[1] + down[1]) * 0.2;
    stencil(a.get(), output.get_mut(), a.shape()[1], mean);
}

extern "C" fn blur(Data { inputs: [image, ..], output, .. }: &mut Data) {
    let sum = |row: &[u8]| u16::from(row[0]) + u16::from(row[1]) + u16::from(row[2]);
    let mean = |[up, row, down]: [&[u8]; 3]| ((sum(up) + sum(row) + sum(down)) / 9) as u8;
    stencil(image.bytes(), output.bytes_mut(), image.shape()[1], mean);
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

extern "C" fn mandelbrot(Data { inputs: [limit, ..], output, .. }: &mut Data) {
    let ([height, width], limit) = (output.sizes(), limit.get::<i32>()[0]);
    for (y, row) in output.get_mut::<i32>().chunks_exact_mut(width).enumerate() {
        let ci = -1.5 + y as f32 * (3.0 / height as f32);
        for (x, out) in row.iter_mut().enumerate() {
            let cr = -2.0 + x as f32 * (3.0 / width as f32);
            let (mut zr, mut zi, mut count) = (0.0f32, 0.0f32, 0);
            while zr * zr + zi * zi <= 4.0 && count < limit {
                (zr, zi, count) = (zr * zr - zi * zi + cr, 2.0 * zr * zi + ci, count + 1);
            }
            *out = count;
        }
    }
}
