//! irjit and its peers.

mod clang;
pub mod gemm;
pub mod native;
mod openblas;
pub mod ours;
mod python;
pub mod upstream;

use crate::cases::Case;
use crate::data::Data;
use crate::measure::Contender;
use anyhow::Result;

pub const SAFE_RUST: &str = "Rust";

/// A contender, unless a peer has nothing for the case.
pub type Entry = Option<Box<dyn Contender>>;

/// A library or a compiler that is installed.
pub trait Peer {
    fn version(&self) -> String;
    fn enter(&self, case: &Case, data: &Data) -> Result<Entry>;
}

/// Every peer by name, or why it is missing.
pub fn find_peers() -> Vec<(&'static str, Result<Box<dyn Peer>>)> {
    fn boxed(peer: Result<impl Peer + 'static>) -> Result<Box<dyn Peer>> {
        Ok(Box::new(peer?))
    }
    vec![
        (SAFE_RUST, boxed(native::Native::build())),
        ("gemm", boxed(Ok(gemm::Gemm))),
        ("MLIR", boxed(upstream::Upstream::find())),
        ("OpenBLAS", boxed(openblas::OpenBlas::find())),
        ("oneDNN", boxed(clang::Compiled::onednn())),
        ("C", boxed(clang::Compiled::intrinsics())),
        ("Numba", boxed(python::Python::start("numba"))),
        ("ONNX Runtime", boxed(python::Python::start("onnx"))),
        ("Halide", boxed(python::Python::start("halide"))),
        ("OpenCV", boxed(python::Python::start("opencv"))),
        ("SimSIMD", boxed(python::Python::start("simsimd"))),
        ("NumPy", boxed(python::Python::start("numpy"))),
    ]
}

fn entry(call: impl FnMut(&mut Data) + 'static) -> Result<Entry> {
    Ok(Some(Box::new(call)))
}
