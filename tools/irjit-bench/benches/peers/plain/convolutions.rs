//! Convolutions and pooling.

use super::{Kernel, add_rows};
use crate::data::Data;
use std::array::from_fn;
use std::iter::zip;

pub fn find(name: &str) -> Option<Kernel> {
    Some(match name {
        "conv2d" => conv2d,
        "depthwise" => depthwise,
        "conv_stem" => conv_stem,
        "max_pool_nchw" => max_pool_nchw,
        "fir" => fir,
        _ => return None,
    })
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

/// The batch is one image.
extern "C" fn depthwise(Data { inputs: [image, taps, ..], output, .. }: &mut Data) {
    let ([_, _, image_width, channels], [_, _, width], [_, side]) =
        (image.sizes(), output.sizes(), taps.sizes());
    for (pixel, out) in output.rows_mut::<f32>().enumerate() {
        out.fill(0.0);
        for (tap, weights) in taps.rows::<f32>().enumerate() {
            let (y, x) = (pixel / width + tap / side, pixel % width + tap % side);
            let seen = &image.get::<f32>()[(y * image_width + x) * channels..];
            zip(&mut *out, zip(seen, weights)).for_each(|(sum, (x, weight))| *sum += x * weight);
        }
    }
}

/// The batch is one image. What each tap sees of a row is gathered once, for all the filters.
extern "C" fn conv_stem(Data { inputs: [image, taps, ..], output, .. }: &mut Data) {
    let ([_, channels, image_height, image_width], [_, _, height, width], [_, _, side]) =
        (image.sizes(), output.sizes(), taps.sizes());
    let count = channels * side * side;
    let mut seen = vec![0.0f32; count * width];
    for y in 0..height {
        for (tap, seen) in seen.chunks_exact_mut(width).enumerate() {
            let row = tap / (side * side) * image_height + 2 * y + tap / side % side;
            let row = &image.get::<f32>()[row * image_width + tap % side..];
            zip(seen, row.iter().step_by(2)).for_each(|(seen, x)| *seen = *x);
        }
        let planes = output.get_mut::<f32>().chunks_exact_mut(height * width);
        for (weights, plane) in zip(taps.get::<f32>().chunks_exact(count), planes) {
            let out = &mut plane[y * width..][..width];
            out.fill(0.0);
            add_rows(weights, &seen, out);
        }
    }
}

extern "C" fn max_pool_nchw(Data { inputs: [image, ..], output, .. }: &mut Data) {
    let ([_, _, image_height, image_width], [_, _, height]) = (image.sizes(), output.sizes());
    let mut line = vec![0.0; image_width];
    for (at, out) in output.rows_mut::<f32>().enumerate() {
        let top = at / height * image_height + at % height * 2;
        let [up, row, down] = from_fn(|y| &image.get::<f32>()[(top + y) * image_width..]);
        for ((largest, up), (row, down)) in zip(zip(&mut line, up), zip(row, down)) {
            *largest = up.max(*row).max(*down);
        }
        let [left, right] = [0, 1].map(|x| line[x..].as_chunks::<2>().0);
        for (out, (left, right)) in zip(out, zip(left, right)) {
            *out = left[0].max(left[1]).max(right[1]);
        }
    }
}

extern "C" fn fir(Data { inputs: [signal, taps, ..], output, .. }: &mut Data) {
    const BLOCK: usize = 1024;
    for (first, out) in zip((0..).step_by(BLOCK), output.get_mut::<f32>().chunks_mut(BLOCK)) {
        out.fill(0.0);
        for (at, tap) in zip(first.., taps.get::<f32>()) {
            zip(&mut *out, &signal.get::<f32>()[at..]).for_each(|(sum, x)| *sum += tap * x);
        }
    }
}
