//! Kernels that compute each element by itself.

use super::Kernel;
use crate::data::Data;
use std::f32::consts::FRAC_1_SQRT_2;
use std::iter::zip;

pub fn find(name: &str) -> Option<Kernel> {
    Some(match name {
        "saxpy" => saxpy,
        "gelu" => gelu,
        "fused_chain" => fused_chain,
        "black_scholes" => black_scholes,
        "rgb_to_grey" => rgb_to_grey,
        "mandelbrot" => mandelbrot,
        _ => return None,
    })
}

extern "C" fn saxpy(Data { inputs: [a, x, ..], output, .. }: &mut Data) {
    let a = a.get::<f32>()[0];
    zip(output.get_mut::<f32>(), x.get::<f32>()).for_each(|(y, x)| *y += a * x);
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

/// Formula 7.1.26 of Abramowitz and Stegun, as stable Rust has no `erf`.
fn erf(x: f32) -> f32 {
    const TERMS: [f32; 5] = [1.061_405_4, -1.453_152, 1.421_413_8, -0.284_496_72, 0.254_829_6];
    let t = (1.0 + 0.327_591_1 * x.abs()).recip();
    (1.0 - TERMS.iter().fold(0.0, |sum, term| (sum + term) * t) * (-x * x).exp()).copysign(x)
}

extern "C" fn black_scholes(Data { inputs: [spot, strike, years, _], output, .. }: &mut Data) {
    let [spot, strike, years] = [spot, strike, years].map(|it| it.get::<f32>());
    let normal = |d: f32| 0.5 + 0.5 * erf(d * FRAC_1_SQRT_2);
    for ((out, spot), (strike, years)) in
        zip(zip(output.get_mut::<f32>(), spot), zip(strike, years))
    {
        let spread = 0.3 * years.sqrt();
        let d1 = ((spot / strike).ln() + 0.065 * years) / spread;
        *out = spot * normal(d1) - strike * (-0.02 * years).exp() * normal(d1 - spread);
    }
}

extern "C" fn rgb_to_grey(Data { inputs: [rgb, ..], output, .. }: &mut Data) {
    for (grey, pixel) in zip(output.get_mut::<u8>(), rgb.get::<u8>().as_chunks::<3>().0) {
        let [r, g, b] = pixel.map(u32::from);
        *grey = ((r * 9798 + g * 19235 + b * 3735 + 16384) >> 15) as u8;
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
