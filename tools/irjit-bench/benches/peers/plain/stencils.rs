//! Stencils, and pipelines of them.

use super::Kernel;
use crate::data::Data;
use std::array::from_fn;
use std::iter::zip;

pub fn find(name: &str) -> Option<Kernel> {
    Some(match name {
        "jacobi2d" => jacobi2d,
        "jacobi_steps" => jacobi_steps,
        "blur" => blur,
        "gaussian" => gaussian,
        "harris" => harris,
        _ => return None,
    })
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

fn five_point_mean([up, row, down]: [&[f32]; 3]) -> f32 {
    (row[1] + row[0] + row[2] + up[1] + down[1]) * 0.2
}

extern "C" fn jacobi2d(Data { inputs: [a, ..], output, .. }: &mut Data) {
    stencil(a.get(), output.get_mut(), a.shape()[1], five_point_mean);
}

extern "C" fn jacobi_steps(Data { inputs: [steps, start, ..], output, .. }: &mut Data) {
    let ([_, columns], a, mut b) = (start.sizes(), output.get_mut(), start.get().to_vec());
    a.copy_from_slice(&b);
    for _ in 0..steps.get::<i32>()[0] {
        stencil(a, &mut b, columns, five_point_mean);
        stencil(&b, a, columns, five_point_mean);
    }
}

extern "C" fn blur(Data { inputs: [image, ..], output, .. }: &mut Data) {
    let sum = |row: &[u8]| u16::from(row[0]) + u16::from(row[1]) + u16::from(row[2]);
    let mean = |[up, row, down]: [&[u8]; 3]| ((sum(up) + sum(row) + sum(down)) / 9) as u8;
    stencil(image.bytes(), output.bytes_mut(), image.shape()[1], mean);
}

extern "C" fn gaussian(Data { inputs: [image, ..], output, .. }: &mut Data) {
    let weigh = |p: [u16; 5]| p[0] + p[4] + 4 * (p[1] + p[3]) + 6 * p[2];
    let [_, columns] = image.sizes();
    let mut line = vec![0; columns];
    for (top, out) in output.rows_mut::<u8>().enumerate() {
        let rows: [_; 5] = from_fn(|y| &image.get::<u8>()[(top + y) * columns..][..columns]);
        for (x, sum) in zip(0..columns, &mut line) {
            *sum = weigh(from_fn(|y| rows[y][x].into()));
        }
        for (out, sums) in zip(out, line.windows(5)) {
            *out = ((weigh(from_fn(|x| sums[x])) + 128) >> 8) as u8;
        }
    }
}

/// The gradients' products are kept for three rows, each summed along its length.
extern "C" fn harris(Data { inputs: [image, ..], output, .. }: &mut Data) {
    let ([rows, columns], [_, width]) = (image.sizes(), output.sizes());
    let lines = |len| -> [Vec<f32>; 3] { from_fn(|_| vec![0.0; len]) };
    let (mut products, mut sums) = (lines(columns - 2), [(); 3].map(|()| lines(width)));
    for top in 0..rows - 2 {
        let [up, row, down] =
            from_fn(|y| image.get::<f32>()[(top + y) * columns..][..columns].windows(3));
        let [xx, yy, xy] = &mut products;
        for ((xx, (yy, xy)), (up, (row, down))) in
            zip(zip(xx, zip(yy, xy)), zip(up, zip(row, down)))
        {
            let gx = (up[2] - up[0]) + (down[2] - down[0]) + 2.0 * (row[2] - row[0]);
            let gy = (down[0] - up[0]) + (down[2] - up[2]) + 2.0 * (down[1] - up[1]);
            (*xx, *yy, *xy) = (gx * gx, gy * gy, gx * gy);
        }
        for (sums, products) in zip(&mut sums[top % 3], &products) {
            zip(sums, products.windows(3)).for_each(|(sum, it)| *sum = it[0] + it[1] + it[2]);
        }
        let Some(y) = top.checked_sub(2) else { continue };
        let [xx, yy, xy] = from_fn(|at| {
            zip(&sums[0][at], zip(&sums[1][at], &sums[2][at])).map(|(a, (b, c))| a + b + c)
        });
        for ((out, xx), (yy, xy)) in
            zip(zip(&mut output.get_mut::<f32>()[y * width..], xx), zip(yy, xy))
        {
            *out = xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy);
        }
    }
}
