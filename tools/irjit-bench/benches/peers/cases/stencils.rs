//! Stencils, and pipelines of them.

use super::{Case, bytes, floats, scalar, signed_bytes, uniform, view, view_mut};
use crate::data::{Array, Data, Kind};

irjit::include_kernels!("kernels/blur.mlir");
irjit::include_kernels!("kernels/gaussian.mlir");
irjit::include_kernels!("kernels/harris.mlir");
irjit::include_kernels!("kernels/jacobi2d.mlir");
irjit::include_kernels!("kernels/jacobi_steps.mlir");

pub const CASES: &[Case] = &[
    case!("jacobi2d_1024", jacobi2d(0), |random| floats(random, [&[1024, 1024]], &[1024, 1024])),
    case!(
        "jacobi_steps_1300",
        jacobi_steps,
        |random| {
            let start = uniform(random, &[1300, 1300], 1.0);
            Data::new([scalar(20), start], Array::zeros(Kind::F32, &[1300, 1300]))
        },
        |Data { inputs: [steps, start, ..], output, .. }, _| {
            jacobi_steps(steps.get()[0], view(start)?, &mut view_mut(output)?)
        }
    ),
    case!("blur_1080p", blur(0), |random| {
        Data::new([signed_bytes(random, &[1080, 1920])], Array::zeros(Kind::I8, &[1080, 1920]))
    }),
    case!("gaussian_1080p", gaussian(0), |random| {
        Data::new([bytes(random, &[1084, 1924])], Array::zeros(Kind::U8, &[1080, 1920]))
    }),
    case!("harris_1080p", harris(0) -> Buffer, |random| {
        floats(random, [&[1084, 1924]], &[1080, 1920])
    }),
];
