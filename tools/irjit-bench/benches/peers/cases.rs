//! The cases: a kernel, its data, and its call through the safe wrapper.

use crate::data::{Array, Data, Kind, Number};
use fastrand::Rng;
use irjit::{Element, Error, View, ViewMut};

/// A call through a wrapper. The flag asks it to copy a buffer that it returns to the data's output.
pub type Call = fn(&mut Data, bool) -> Result<(), Error>;

#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    /// The function's name, and that of its file in `kernels/`.
    pub kernel: &'static str,
    pub data: fn(&mut Rng) -> Data,
    pub call: Call,
}

impl Case {
    pub fn data(&self) -> Data {
        (self.data)(&mut Rng::with_seed(1))
    }

    pub fn text(&self) -> anyhow::Result<String> {
        Ok(std::fs::read_to_string(crate::tools::own_file(&format!(
            "kernels/{}.mlir",
            self.kernel
        )))?)
    }

    /// Whether the kernel returns the data's output, instead of taking it.
    pub fn returns_output(&self) -> bool {
        matches!(self.kernel, "dot" | "fused_chain")
    }

    /// Whether it loads the indices that it uses, so that their checks must stay in its loops.
    pub fn has_indices_in_data(&self) -> bool {
        matches!(self.kernel, "histogram" | "spmv")
    }
}

pub mod wrappers {
    irjit::include_kernels!("kernels/blur.mlir");
    irjit::include_kernels!("kernels/conv2d.mlir");
    irjit::include_kernels!("kernels/dot.mlir");
    irjit::include_kernels!("kernels/fused_chain.mlir");
    irjit::include_kernels!("kernels/gelu.mlir");
    irjit::include_kernels!("kernels/histogram.mlir");
    irjit::include_kernels!("kernels/jacobi2d.mlir");
    irjit::include_kernels!("kernels/layernorm.mlir");
    irjit::include_kernels!("kernels/mandelbrot.mlir");
    irjit::include_kernels!("kernels/matmul.mlir");
    irjit::include_kernels!("kernels/matmul_f64.mlir");
    irjit::include_kernels!("kernels/matmul_i8.mlir");
    irjit::include_kernels!("kernels/matmul_loops.mlir");
    irjit::include_kernels!("kernels/matmul_specialised.mlir");
    irjit::include_kernels!("kernels/matmul_static.mlir");
    irjit::include_kernels!("kernels/matvec.mlir");
    irjit::include_kernels!("kernels/saxpy.mlir");
    irjit::include_kernels!("kernels/saxpy_launch.mlir");
    irjit::include_kernels!("kernels/softmax.mlir");
    irjit::include_kernels!("kernels/spmv.mlir");
    irjit::include_kernels!("kernels/transpose.mlir");
}

#[inline(always)]
pub fn view<T: Number + Element, const N: usize>(array: &Array) -> Result<View<'_, T, N>, Error> {
    View::new(array.get(), array.sizes())
}

#[inline(always)]
pub fn view_mut<T: Number + Element, const N: usize>(
    array: &mut Array,
) -> Result<ViewMut<'_, T, N>, Error> {
    let shape = array.sizes();
    ViewMut::new(array.get_mut(), shape)
}

/// A case whose wrapper takes the inputs at these positions, and then writes the output.
macro_rules! case {
    ($name:literal, $kernel:ident($($at:literal),*), $data:expr) => {
        case!($name, $kernel, $data, |it, _| {
            wrappers::$kernel($(view(&it.inputs[$at])?,)* &mut view_mut(&mut it.output)?)
        })
    };
    ($name:literal, $kernel:ident, $data:expr, $call:expr) => {
        Case { name: $name, kernel: stringify!($kernel), data: $data, call: $call }
    };
}

pub const SAXPY_4K: Case = case!("saxpy_4k", saxpy, |random| saxpy_data(random, 4096), call_saxpy);
pub const SAXPY_16M: Case =
    case!("saxpy_16m", saxpy, |random| saxpy_data(random, 16 << 20), call_saxpy);
pub const MATMUL_64: Case =
    case!("matmul_64", matmul(0, 1), |random| matmul_data(random, 64, 64, 64));
pub const MATMUL_1024: Case =
    case!("matmul_1024", matmul(0, 1), |random| matmul_data(random, 1024, 1024, 1024));
pub const SPECIALISED_8: Case =
    case!("matmul_specialised_8", matmul_specialised(0, 1), |random| matmul_data(random, 8, 8, 8));

pub const CASES: &[Case] = &[
    SAXPY_4K,
    SAXPY_16M,
    case!("dot_4k", dot, |random| floats(random, [&[4096], &[4096]], &[]), |it, _| {
        it.output.get_mut()[0] =
            wrappers::dot(it.inputs[0].get::<f32>(), it.inputs[1].get::<f32>())?;
        Ok(())
    }),
    MATMUL_64,
    case!("matmul_256", matmul(0, 1), |random| matmul_data(random, 256, 256, 256)),
    MATMUL_1024,
    case!("matmul_250x333x127", matmul(0, 1), |random| matmul_data(random, 250, 333, 127)),
    case!("matmul_f64_512", matmul_f64(0, 1), |random| {
        let inputs = [(); 2].map(|()| Array::from_fn(&[512, 512], |_| 2.0 * random.f64() - 1.0));
        Data::new(inputs, Array::zeros(Kind::F64, &[512, 512]))
    }),
    case!("matmul_loops_512", matmul_loops(0, 1), |random| matmul_data(random, 512, 512, 512)),
    case!("matmul_static_16", matmul_static(0, 1), |random| matmul_data(random, 16, 16, 16)),
    case!("matmul_i8_512", matmul_i8(0, 1), |random| {
        Data::new(
            [(); 2].map(|()| bytes(random, &[512, 512])),
            Array::zeros(Kind::I32, &[512, 512]),
        )
    }),
    case!("matvec_2048", matvec(0, 1), |random| floats(random, [&[2048, 2048], &[2048]], &[2048])),
    case!("transpose_2048", transpose(0), |random| floats(random, [&[2048, 2048]], &[2048, 2048])),
    case!("softmax_512x1024", softmax(0), |random| activations(random, &[512, 1024])),
    case!("layernorm_512x1024", layernorm(0, 1, 2), |random| {
        let inputs = [
            uniform(random, &[512, 1024], 4.0),
            uniform(random, &[1024], 1.0),
            uniform(random, &[1024], 1.0),
        ];
        Data::new(inputs, Array::zeros(Kind::F32, &[512, 1024]))
    }),
    case!("gelu_1m", gelu(0), |random| activations(random, &[1 << 20])),
    case!(
        "fused_chain_4m",
        fused_chain,
        |random| floats(random, [&[4 << 20]; 3], &[4 << 20]),
        |it, keeps| {
            let [a, b, c] = [0, 1, 2].map(|at| it.inputs[at].get::<f32>());
            let result = wrappers::fused_chain(a, b, c)?;
            if keeps {
                it.output.get_mut().copy_from_slice(result.as_slice());
            }
            Ok(())
        }
    ),
    case!("conv2d_58x58x64", conv2d(0, 1), |random| {
        floats(random, [&[1, 58, 58, 64], &[3, 3, 64, 64]], &[1, 56, 56, 64])
    }),
    case!("jacobi2d_1024", jacobi2d(0), |random| floats(random, [&[1024, 1024]], &[1024, 1024])),
    case!("blur_1080p", blur(0), |random| {
        Data::new([bytes(random, &[1080, 1920])], Array::zeros(Kind::I8, &[1080, 1920]))
    }),
    case!("histogram_4m", histogram(0), |random| {
        Data::new([bytes(random, &[4 << 20])], Array::zeros(Kind::I32, &[256]))
    }),
    case!("spmv_100k", spmv(0, 1, 2, 3), |random| spmv_data(random, 100_000, 16)),
    case!(
        "mandelbrot_512",
        mandelbrot,
        |_| Data::new([Array::from_fn(&[], |_| 256)], Array::zeros(Kind::I32, &[512, 512])),
        |it, _| wrappers::mandelbrot(it.inputs[0].get()[0], &mut view_mut(&mut it.output)?)
    ),
];

fn call_saxpy(Data { inputs: [a, x, ..], output, .. }: &mut Data, _: bool) -> Result<(), Error> {
    wrappers::saxpy(a.get()[0], x.get::<f32>(), output.get_mut::<f32>())
}

pub fn launch_saxpy(
    Data { inputs: [a, x, ..], output, .. }: &mut Data,
    _: bool,
) -> Result<(), Error> {
    wrappers::saxpy_launch(a.get()[0], x.get::<f32>(), output.get_mut::<f32>())
}

fn uniform(random: &mut Rng, shape: &[usize], bound: f32) -> Array {
    Array::from_fn(shape, |_| bound * (2.0 * random.f32() - 1.0))
}

fn bytes(random: &mut Rng, shape: &[usize]) -> Array {
    Array::from_fn(shape, |_| random.i8(..))
}

fn floats<const N: usize>(random: &mut Rng, inputs: [&[usize]; N], output: &[usize]) -> Data {
    Data::new(inputs.map(|shape| uniform(random, shape, 1.0)), Array::zeros(Kind::F32, output))
}

fn activations(random: &mut Rng, shape: &[usize]) -> Data {
    Data::new([uniform(random, shape, 4.0)], Array::zeros(Kind::F32, shape))
}

fn saxpy_data(random: &mut Rng, len: usize) -> Data {
    Data::new(
        [Array::from_fn(&[], |_| 0.5f32), uniform(random, &[len], 1.0)],
        uniform(random, &[len], 1.0),
    )
}

fn matmul_data(random: &mut Rng, rows: usize, columns: usize, depth: usize) -> Data {
    floats(random, [&[rows, depth], &[depth, columns]], &[rows, columns])
}

fn spmv_data(random: &mut Rng, rows: usize, per_row: usize) -> Data {
    let row_start = Array::from_fn(&[rows + 1], |row| (row * per_row) as i32);
    let mut columns = Array::from_fn(&[rows * per_row], |_| random.i32(0..rows as i32));
    columns.get_mut::<i32>().chunks_mut(per_row).for_each(<[i32]>::sort_unstable);
    let (values, x) = (uniform(random, &[rows * per_row], 1.0), uniform(random, &[rows], 1.0));
    Data::new([row_start, columns, values, x], Array::zeros(Kind::F32, &[rows]))
}
