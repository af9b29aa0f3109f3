//! Matrix products and their kin.

use super::{Case, bytes, converted, floats, signed_bytes, uniform};
use crate::data::{Array, Data, Kind};
use fastrand::Rng;
use irjit::half::bf16;

irjit::include_kernels!("kernels/attention.mlir");
irjit::include_kernels!("kernels/cholesky.mlir");
irjit::include_kernels!("kernels/matmul.mlir");
irjit::include_kernels!("kernels/matmul_bf16.mlir");
irjit::include_kernels!("kernels/matmul_f64.mlir");
irjit::include_kernels!("kernels/matmul_i8.mlir");
irjit::include_kernels!("kernels/matmul_loops.mlir");
irjit::include_kernels!("kernels/matmul_specialised.mlir");
irjit::include_kernels!("kernels/matmul_static.mlir");
irjit::include_kernels!("kernels/matmul_u8i8.mlir");
irjit::include_kernels!("kernels/matvec.mlir");
irjit::include_kernels!("kernels/matvec_q4.mlir");
irjit::include_kernels!("kernels/pairwise_l2.mlir");
irjit::include_kernels!("kernels/syrk.mlir");

pub const MATMUL_64: Case =
    case!("matmul_64", matmul(0, 1), |random| matmul_data(random, 64, 64, 64));
pub const MATMUL_1024: Case =
    case!("matmul_1024", matmul(0, 1), |random| matmul_data(random, 1024, 1024, 1024));
pub const SPECIALISED_8: Case =
    case!("matmul_specialised_8", matmul_specialised(0, 1), |random| matmul_data(random, 8, 8, 8));

pub const CASES: &[Case] = &[
    MATMUL_64,
    case!("matmul_256", matmul(0, 1), |random| matmul_data(random, 256, 256, 256)),
    MATMUL_1024,
    case!("matmul_250x333x127", matmul(0, 1), |random| matmul_data(random, 250, 333, 127)),
    case!("matmul_1x1536x1536", matmul(0, 1), |random| matmul_data(random, 1, 1536, 1536)),
    case!("matmul_6x1536x1536", matmul(0, 1), |random| matmul_data(random, 6, 1536, 1536)),
    case!("matmul_f64_512", matmul_f64(0, 1), |random| {
        let inputs = [(); 2].map(|()| doubles(random, &[512, 512]));
        Data::new(inputs, Array::zeros(Kind::F64, &[512, 512]))
    }),
    case!("matmul_loops_512", matmul_loops(0, 1), |random| matmul_data(random, 512, 512, 512)),
    case!("matmul_static_16", matmul_static(0, 1), |random| matmul_data(random, 16, 16, 16)),
    case!("matmul_i8_512", matmul_i8(0, 1), |random| {
        let inputs = [(); 2].map(|()| signed_bytes(random, &[512, 512]));
        Data::new(inputs, Array::zeros(Kind::I32, &[512, 512]))
    }),
    case!("matmul_u8i8_384x768x768", matmul_u8i8(0, 1), |random| {
        let inputs = [bytes(random, &[384, 768]), signed_bytes(random, &[768, 768])];
        Data::new(inputs, Array::zeros(Kind::I32, &[384, 768]))
    }),
    case!("matmul_bf16_384x768x768", matmul_bf16(0, 1), |random| {
        let inputs = [384, 768].map(|rows| converted(random, &[rows, 768], bf16::from_f32));
        Data::new(inputs, Array::zeros(Kind::F32, &[384, 768]))
    }),
    case!("matvec_2048", matvec(0, 1), |random| floats(random, [&[2048, 2048], &[2048]], &[2048])),
    case!("matvec_q4_4096", matvec_q4(0, 1, 2), |random| {
        let (weights, scales) =
            (bytes(random, &[4096, 128, 16]), uniform(random, &[4096, 128], 1.0));
        let x = uniform(random, &[128, 32], 1.0);
        Data::new([weights, scales, x], Array::zeros(Kind::F32, &[4096]))
    }),
    case!("attention_4x1024x64", attention(0, 1, 2) -> Buffer, |random| {
        let inputs = [4.0, 1.0, 1.0].map(|bound| uniform(random, &[4, 1024, 64], bound));
        Data::new(inputs, Array::zeros(Kind::F32, &[4, 1024, 64]))
    }),
    case!("pairwise_l2_512x768x128", pairwise_l2(0, 1), |random| {
        floats(random, [&[512, 128], &[768, 128]], &[512, 768])
    }),
    case!("syrk_400x320", syrk(0), |random| {
        Data::new([doubles(random, &[400, 320])], doubles(random, &[400, 400]))
    }),
    case!("cholesky_500", cholesky(0), |random| {
        Data::new([positive_definite(random, 500)], Array::zeros(Kind::F64, &[500, 500]))
    }),
];

fn matmul_data(random: &mut Rng, rows: usize, columns: usize, depth: usize) -> Data {
    floats(random, [&[rows, depth], &[depth, columns]], &[rows, columns])
}

fn doubles(random: &mut Rng, shape: &[usize]) -> Array {
    Array::from_fn(shape, |_| 2.0 * random.f64() - 1.0)
}

/// A symmetric matrix whose diagonal outweighs the rest of each row.
fn positive_definite(random: &mut Rng, size: usize) -> Array {
    let noise = doubles(random, &[size, size]);
    Array::from_fn(&[size, size], |at| {
        let (i, j) = (at / size, at % size);
        if i == j { size as f64 } else { noise.get()[i.max(j) * size + i.min(j)] }
    })
}
