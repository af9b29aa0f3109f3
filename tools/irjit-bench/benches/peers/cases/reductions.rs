//! Reductions, and kernels that are built around one.

use super::{Case, activations, bytes, converted, floats, uniform};
use crate::data::{Array, Data, Kind};
use fastrand::Rng;
use irjit::half::f16;

irjit::include_kernels!("kernels/argmax.mlir");
irjit::include_kernels!("kernels/cosine_f16.mlir");
irjit::include_kernels!("kernels/dot.mlir");
irjit::include_kernels!("kernels/hamming.mlir");
irjit::include_kernels!("kernels/layernorm.mlir");
irjit::include_kernels!("kernels/nbody.mlir");
irjit::include_kernels!("kernels/softmax.mlir");
irjit::include_kernels!("kernels/sum_squares.mlir");

pub const CASES: &[Case] = &[
    case!("dot_4k", dot, |random| floats(random, [&[4096], &[4096]], &[]), |it, _| {
        it.output.get_mut()[0] = dot(it.inputs[0].get::<f32>(), it.inputs[1].get::<f32>())?;
        Ok(())
    }),
    case!("sum_squares_4m", sum_squares, |random| mostly_zeros(random, 4_000_000), |it, _| {
        it.output.get_mut()[0] = sum_squares(it.inputs[0].get::<f32>())?;
        Ok(())
    }),
    case!("softmax_512x1024", softmax(0), |random| activations(random, &[512, 1024])),
    case!("layernorm_512x1024", layernorm(0, 1, 2), |random| {
        let x = uniform(random, &[512, 1024], 4.0);
        let [gamma, beta] = [(); 2].map(|()| uniform(random, &[1024], 1.0));
        Data::new([x, gamma, beta], Array::zeros(Kind::F32, &[512, 1024]))
    }),
    case!("argmax_32x32000", argmax(0), |random| {
        Data::new([uniform(random, &[32, 32_000], 1.0)], Array::zeros(Kind::I64, &[32]))
    }),
    case!("cosine_f16_10000x384", cosine_f16(0, 1), |random| {
        let rows = converted(random, &[10_000, 384], f16::from_f32);
        let query = converted(random, &[384], f16::from_f32);
        Data::new([rows, query], Array::zeros(Kind::F32, &[10_000]))
    }),
    case!("hamming_50000x128", hamming(0, 1), |random| {
        let inputs = [bytes(random, &[50_000, 128]), bytes(random, &[128])];
        Data::new(inputs, Array::zeros(Kind::I32, &[50_000]))
    }),
    case!("nbody_2048", nbody(0), |random| {
        let mut data = floats(random, [&[2048, 4]], &[2048, 3]);
        // The last column is the mass.
        data.inputs[0].rows_mut::<f32>().for_each(|body| body[3] = body[3].abs());
        data
    }),
];

/// With so few terms that are not zero, even a sum in order is accurate.
fn mostly_zeros(random: &mut Rng, len: usize) -> Data {
    let x = Array::from_fn(&[len], |_| if random.u8(..64) == 0 { random.f32() } else { 0.0 });
    Data::new([x], Array::zeros(Kind::F32, &[]))
}
