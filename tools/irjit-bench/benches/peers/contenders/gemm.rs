//! The `gemm` crate, which picks its instructions when it runs.

use super::{Entry, Peer, entry};
use crate::cases::Case;
use crate::data::{Data, Number};
use anyhow::Result;

pub struct Gemm;

impl Peer for Gemm {
    fn version(&self) -> String {
        "0.19".into()
    }

    fn enter(&self, case: &Case, _: &Data) -> Result<Entry> {
        match case.kernel {
            "matmul" | "matmul_loops" | "matmul_static" | "matvec" => entry(multiply::<f32>),
            "matmul_f64" => entry(multiply::<f64>),
            _ => Ok(None),
        }
    }
}

/// A vector counts as a matrix of one column.
pub fn multiply<T: Number + From<u8> + 'static>(
    Data { inputs: [a, b, ..], output, .. }: &mut Data,
) {
    let ([m, k], [_, n], one) = (a.sizes(), b.sizes(), T::from(1));
    let (a, b, c) =
        (a.get::<T>().as_ptr(), b.get::<T>().as_ptr(), output.get_mut::<T>().as_mut_ptr());
    let (wide, deep, serial) = (n as isize, k as isize, gemm::Parallelism::None);
    // SAFETY: a case's arrays are dense, and have the shapes of a product.
    unsafe {
        gemm::gemm(
            m, n, k, c, 1, wide, true, a, 1, deep, b, 1, wide, one, one, false, false, false,
            serial,
        )
    }
}
