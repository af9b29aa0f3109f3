//! Kernels that move, count and look up elements.

use super::{Case, bytes, floats, scalar, signed_bytes, uniform};
use crate::data::{Array, Data, Kind};
use fastrand::Rng;

irjit::include_kernels!("kernels/compact.mlir");
irjit::include_kernels!("kernels/embedding.mlir");
irjit::include_kernels!("kernels/find.mlir");
irjit::include_kernels!("kernels/histogram.mlir");
irjit::include_kernels!("kernels/prefix_sum.mlir");
irjit::include_kernels!("kernels/spmv.mlir");
irjit::include_kernels!("kernels/transpose.mlir");
irjit::include_kernels!("kernels/transpose_u8.mlir");

pub const CASES: &[Case] = &[
    case!("transpose_2048", transpose(0), |random| floats(random, [&[2048, 2048]], &[2048, 2048])),
    case!("transpose_u8_1080p", transpose_u8(0), |random| {
        Data::new([bytes(random, &[1080, 1920])], Array::zeros(Kind::U8, &[1920, 1080]))
    }),
    case!("embedding_8192x128", embedding(0, 1), |random| {
        let table = uniform(random, &[30_000, 128], 1.0);
        let ids = Array::from_fn(&[8192], |_| random.i64(0..30_000));
        Data::new([table, ids], Array::zeros(Kind::F32, &[8192, 128]))
    }),
    case!("histogram_4m", histogram(0), |random| {
        Data::new([signed_bytes(random, &[4 << 20])], Array::zeros(Kind::I32, &[256]))
    }),
    case!("spmv_100k", spmv(0, 1, 2, 3), |random| spmv_data(random, 100_000, 16)),
    case!("prefix_sum_100k", prefix_sum(0), |random| {
        Data::new([small_integers(random, 100_000)], Array::zeros(Kind::I32, &[100_000]))
    }),
    case!("compact_500k", compact(0), |random| floats(random, [&[500_000]], &[500_000])),
    case!("find_200k", find, |random| find_data(random, 200_000), |it, _| {
        find(it.inputs[0].get()[0], it.inputs[1].get::<i32>(), it.output.get_mut::<i64>())
    }),
];

fn small_integers(random: &mut Rng, len: usize) -> Array {
    Array::from_fn(&[len], |_| random.i32(-128..128))
}

/// What is wanted stands at nine tenths of the length, and again at the end.
fn find_data(random: &mut Rng, len: usize) -> Data {
    const WANTED: i32 = 1000;
    let mut x = small_integers(random, len);
    for at in [len / 10 * 9, len - 1] {
        x.get_mut()[at] = WANTED;
    }
    Data::new([scalar(WANTED), x], Array::zeros(Kind::I64, &[1]))
}

fn spmv_data(random: &mut Rng, rows: usize, per_row: usize) -> Data {
    let row_start = Array::from_fn(&[rows + 1], |row| (row * per_row) as i32);
    let mut columns = Array::from_fn(&[rows * per_row], |_| random.i32(0..rows as i32));
    columns.get_mut::<i32>().chunks_mut(per_row).for_each(<[i32]>::sort_unstable);
    let (values, x) = (uniform(random, &[rows * per_row], 1.0), uniform(random, &[rows], 1.0));
    Data::new([row_start, columns, values, x], Array::zeros(Kind::F32, &[rows]))
}
