//! Kernels that compute each element by itself.

use super::{Case, activations, bytes, converted, floats, scalar, uniform, view_mut};
use crate::data::{Array, Data, Kind};
use fastrand::Rng;
use irjit::Error;

irjit::include_kernels!("kernels/black_scholes.mlir");
irjit::include_kernels!("kernels/fused_chain.mlir");
irjit::include_kernels!("kernels/gelu.mlir");
irjit::include_kernels!("kernels/mandelbrot.mlir");
irjit::include_kernels!("kernels/rgb_to_grey.mlir");
irjit::include_kernels!("kernels/saxpy.mlir");
irjit::include_kernels!("kernels/saxpy_launch.mlir");

pub const SAXPY_4K: Case = case!("saxpy_4k", saxpy, |random| saxpy_data(random, 4096), call_saxpy);
pub const SAXPY_16M: Case =
    case!("saxpy_16m", saxpy, |random| saxpy_data(random, 16 << 20), call_saxpy);

pub const CASES: &[Case] = &[
    SAXPY_4K,
    SAXPY_16M,
    case!("gelu_1m", gelu(0), |random| activations(random, &[1 << 20])),
    case!("fused_chain_4m", fused_chain(0, 1, 2) -> Buffer, |random| {
        floats(random, [&[4 << 20]; 3], &[4 << 20])
    }),
    case!("black_scholes_500k", black_scholes(0, 1, 2), |random| {
        let [spot, strike] =
            [(); 2].map(|()| converted(random, &[500_000], |it| 100.0 + 50.0 * it));
        let years = converted(random, &[500_000], |it| 1.25 + it);
        Data::new([spot, strike, years], Array::zeros(Kind::F32, &[500_000]))
    }),
    case!("rgb_to_grey_1080p", rgb_to_grey(0), |random| {
        Data::new([bytes(random, &[1080, 1920, 3])], Array::zeros(Kind::U8, &[1080, 1920]))
    }),
    case!(
        "mandelbrot_512",
        mandelbrot,
        |_| Data::new([scalar(256)], Array::zeros(Kind::I32, &[512, 512])),
        |it, _| mandelbrot(it.inputs[0].get()[0], &mut view_mut(&mut it.output)?)
    ),
];

fn call_saxpy(Data { inputs: [a, x, ..], output, .. }: &mut Data, _: bool) -> Result<(), Error> {
    saxpy(a.get()[0], x.get::<f32>(), output.get_mut::<f32>())
}

pub fn launch_saxpy(
    Data { inputs: [a, x, ..], output, .. }: &mut Data,
    _: bool,
) -> Result<(), Error> {
    saxpy_launch(a.get()[0], x.get::<f32>(), output.get_mut::<f32>())
}

fn saxpy_data(random: &mut Rng, len: usize) -> Data {
    Data::new([scalar(0.5f32), uniform(random, &[len], 1.0)], uniform(random, &[len], 1.0))
}
