//! OpenBLAS, called directly, so that no Python stands in its way.

use super::{Entry, Peer, entry};
use crate::cases::Case;
use crate::data::{Array, Data, Number};
use crate::tools;
use anyhow::Result;
use std::path::Path;

const ROW_MAJOR: i32 = 101;
const COLUMN_MAJOR: i32 = 102;
const AS_IS: i32 = 111;
const TRANSPOSED: i32 = 112;
const LOWER: i32 = 122;

type In = *const f32;
type Axpy = unsafe extern "C" fn(i32, f32, In, i32, *mut f32, i32);
type Dot = unsafe extern "C" fn(i32, In, i32, In, i32) -> f32;
type Gemv = unsafe extern "C" fn(i32, i32, i32, i32, f32, In, i32, In, i32, f32, *mut f32, i32);
type Copy2d = unsafe extern "C" fn(i32, i32, i32, i32, f32, In, i32, *mut f32, i32);
type Syrk = unsafe extern "C" fn(i32, i32, i32, i32, i32, f64, *const f64, i32, f64, *mut f64, i32);
type Potrf = unsafe extern "C" fn(i32, u8, i32, *mut f64, i32) -> i32;
type Gemm<T> = unsafe extern "C" fn(
    i32,
    i32,
    i32,
    i32,
    i32,
    i32,
    T,
    *const T,
    i32,
    *const T,
    i32,
    T,
    *mut T,
    i32,
);

pub struct OpenBlas {
    library: &'static libloading::Library,
    version: String,
}

impl OpenBlas {
    pub fn find() -> Result<Self> {
        let script = "import scipy_openblas32 as it; print(it.get_lib_dir(), it.__version__)";
        let found = tools::output(tools::python().args(["-c", script]), "")?;
        let (folder, version) = found.trim().rsplit_once(' ').unwrap_or_default();
        let library = tools::open(&Path::new(folder).join("libscipy_openblas.so"))?;
        // SAFETY: that is the function's type.
        unsafe { library.get::<extern "C" fn(i32)>(b"scipy_openblas_set_num_threads") }?(1);
        Ok(Self { library, version: version.into() })
    }

    /// # Safety
    /// `F` must be the function's type.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type.
        Ok(*unsafe { self.library.get(format!("scipy_{name}").as_bytes()) }?)
    }
}

impl Peer for OpenBlas {
    fn version(&self) -> String {
        self.version.clone()
    }

    fn enter(&self, case: &Case, data: &Data) -> Result<Entry> {
        // SAFETY: these are the types in `cblas.h` and `lapacke.h`, and each call gets the
        // sizes of its arrays.
        unsafe {
            match case.kernel {
                "saxpy" => {
                    let axpy: Axpy = self.function("cblas_saxpy")?;
                    entry(move |Data { inputs: [a, x, ..], output, .. }| {
                        axpy(sizes(x)[0], a.get()[0], start(x), 1, start_mut(output), 1);
                    })
                }
                "dot" => {
                    let dot: Dot = self.function("cblas_sdot")?;
                    entry(move |Data { inputs: [x, y, ..], output, .. }| {
                        output.get_mut()[0] = dot(sizes(x)[0], start(x), 1, start(y), 1);
                    })
                }
                "sum_squares" => {
                    let dot: Dot = self.function("cblas_sdot")?;
                    entry(move |Data { inputs: [x, ..], output, .. }| {
                        output.get_mut()[0] = dot(sizes(x)[0], start(x), 1, start(x), 1);
                    })
                }
                "matvec" => {
                    let gemv: Gemv = self.function("cblas_sgemv")?;
                    entry(move |Data { inputs: [a, x, ..], output, .. }| {
                        let ([m, n], y) = (sizes(a), start_mut(output));
                        gemv(ROW_MAJOR, AS_IS, m, n, 1.0, start(a), n, start(x), 1, 1.0, y, 1);
                    })
                }
                "matmul" if data.output.shape()[0] == 1 => {
                    let gemv: Gemv = self.function("cblas_sgemv")?;
                    entry(move |Data { inputs: [x, a, ..], output, .. }| {
                        let ([m, n], y) = (sizes(a), start_mut(output));
                        gemv(ROW_MAJOR, TRANSPOSED, m, n, 1.0, start(a), n, start(x), 1, 1.0, y, 1);
                    })
                }
                "syrk" => {
                    let syrk: Syrk = self.function("cblas_dsyrk")?;
                    entry(move |Data { inputs: [a, ..], output, .. }| {
                        let ([n, k], c) = (sizes(a), start_mut(output));
                        syrk(ROW_MAJOR, LOWER, AS_IS, n, k, 1.5, start(a), k, 0.5, c, n);
                    })
                }
                "cholesky" => {
                    let potrf: Potrf = self.function("LAPACKE_dpotrf_work")?;
                    entry(move |Data { inputs: [a, ..], output, .. }| {
                        let [n, _] = sizes(a);
                        output.bytes_mut().copy_from_slice(a.bytes());
                        // The upper triangle by columns is the lower one by rows, with no copy.
                        potrf(COLUMN_MAJOR, b'U', n, start_mut(output), n);
                    })
                }
                "transpose" => {
                    let copy: Copy2d = self.function("cblas_somatcopy")?;
                    entry(move |Data { inputs: [a, ..], output, .. }| {
                        let [m, n] = sizes(a);
                        copy(ROW_MAJOR, TRANSPOSED, m, n, 1.0, start(a), n, start_mut(output), m);
                    })
                }
                "matmul" | "matmul_loops" | "matmul_static" => {
                    multiply::<f32>(self.function("cblas_sgemm")?)
                }
                "matmul_f64" => multiply::<f64>(self.function("cblas_dgemm")?),
                _ => Ok(None),
            }
        }
    }
}

fn multiply<T: Number + From<u8> + 'static>(gemm: Gemm<T>) -> Result<Entry> {
    entry(move |Data { inputs: [a, b, ..], output, .. }| {
        let ([m, k], [_, n], one) = (sizes(a), sizes(b), T::from(1));
        // SAFETY: a case's arrays are dense, and have the shapes of a product.
        unsafe {
            gemm(
                ROW_MAJOR,
                AS_IS,
                AS_IS,
                m,
                n,
                k,
                one,
                start(a),
                k,
                start(b),
                n,
                one,
                start_mut(output),
                n,
            )
        }
    })
}

fn sizes(array: &Array) -> [i32; 2] {
    array.sizes().map(|it| it as i32)
}

fn start<T: Number>(array: &Array) -> *const T {
    array.get().as_ptr()
}

fn start_mut<T: Number>(array: &mut Array) -> *mut T {
    array.get_mut().as_mut_ptr()
}
