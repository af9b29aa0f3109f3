//! Convolutions and pooling.

use super::{Case, floats};

irjit::include_kernels!("kernels/conv2d.mlir");
irjit::include_kernels!("kernels/conv_stem.mlir");
irjit::include_kernels!("kernels/depthwise.mlir");
irjit::include_kernels!("kernels/fir.mlir");
irjit::include_kernels!("kernels/max_pool_nchw.mlir");

pub const CASES: &[Case] = &[
    case!("conv2d_58x58x64", conv2d(0, 1), |random| {
        floats(random, [&[1, 58, 58, 64], &[3, 3, 64, 64]], &[1, 56, 56, 64])
    }),
    case!("depthwise_56x56x144", depthwise(0, 1), |random| {
        floats(random, [&[1, 58, 58, 144], &[3, 3, 144]], &[1, 56, 56, 144])
    }),
    case!("conv_stem_112x112x64", conv_stem(0, 1), |random| {
        floats(random, [&[1, 3, 229, 229], &[64, 3, 7, 7]], &[1, 64, 112, 112])
    }),
    case!("max_pool_nchw_64x113x113", max_pool_nchw(0), |random| {
        floats(random, [&[1, 64, 113, 113]], &[1, 64, 56, 56])
    }),
    case!("fir_500kx63", fir(0, 1), |random| floats(random, [&[500_062], &[63]], &[500_000])),
];
