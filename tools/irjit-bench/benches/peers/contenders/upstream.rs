//! MLIR's own plain lowering, compiled by Clang at `-O3` for this CPU.

use super::{Entry, Peer, entry};
use crate::cases::Case;
use crate::data::{Array, Data, Kind};
use crate::tools;
use anyhow::Result;
use std::process::Command;

const TENSOR_PASSES: &[&str] = &[
    "--linalg-fuse-elementwise-ops",
    "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map",
    "--buffer-deallocation-pipeline",
    "--convert-bufferization-to-memref",
    "--canonicalize",
];

/// What `mlir-opt` needs to take memrefs and loops to the `llvm` dialect.
pub const PASSES: &[&str] = &[
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--llvm-request-c-wrappers",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
];

/// Plain loops take seconds over these, and are far from the best peer.
const TOO_SLOW: &[&str] =
    &["attention_4x1024x64", "matmul_1024", "matmul_bf16_384x768x768", "matmul_u8i8_384x768x768"];

/// A C function takes floats and integers in separate registers and ignores those it has no use
/// for, so this one type fits every kernel.
type Function = unsafe extern "C" fn(f32, usize, usize, usize, usize, usize) -> f32;

/// A memref of rank 4 or less: two pointers, an offset, its sizes and its strides.
type Descriptor = [usize; 11];

unsafe extern "C" {
    fn free(pointer: *mut f32);
}

pub struct Upstream(String);

impl Upstream {
    pub fn find() -> Result<Self> {
        tools::output(Command::new("clang-22").arg("--version"), "")?;
        let text = tools::output(Command::new("mlir-opt-22").arg("--version"), "")?;
        Ok(Self(text.split_whitespace().find(|it| it.starts_with("22")).unwrap_or("22").into()))
    }
}

impl Peer for Upstream {
    fn version(&self) -> String {
        self.0.clone()
    }

    fn enter(&self, case: &Case, data: &Data) -> Result<Entry> {
        let text = case.text()?;
        // These passes do not lower `erf`.
        if TOO_SLOW.contains(&case.name) || text.contains("math.erf") {
            return Ok(None);
        }
        let library = tools::scratch_file(&format!("{}.so", case.name));
        let mut opt = Command::new("mlir-opt-22");
        if text.contains("tensor<") {
            opt.args(TENSOR_PASSES);
        }
        let lowered = tools::output(opt.args(PASSES), &text)?;
        let llvm =
            tools::output(Command::new("mlir-translate-22").arg("--mlir-to-llvmir"), &lowered)?;
        let flags = "-O3 -march=native -shared -fPIC -x ir - -lm -o".split(' ');
        tools::output(Command::new("clang-22").args(flags).arg(&library), &llvm)?;
        // SAFETY: see `Function`.
        let function: Function = *unsafe {
            tools::open(&library)?.get(format!("_mlir_ciface_{}", case.kernel).as_bytes())
        }?;
        let mut call = Call::new(function, data, case.returns_output());
        entry(move |data| call.run(data))
    }
}

/// The arguments, made ready once. It must run on the data that it was made for.
struct Call {
    function: Function,
    float: f32,
    words: [usize; 5],
    /// One for each array, the output's last. The words point here.
    descriptors: Vec<Descriptor>,
    returns_buffer: bool,
    is_first: bool,
}

impl Call {
    fn new(function: Function, data: &Data, returns_output: bool) -> Self {
        let mut descriptors: Vec<_> = data.arrays().map(descriptor).collect();
        let (mut float, mut words) = (0.0, Vec::new());
        for (at, array) in data.arrays().enumerate() {
            match (array.shape(), array.kind()) {
                ([], _) if at == data.count => {}
                ([], Kind::F32) => float = array.get()[0],
                ([], _) => words.push(array.get::<i32>()[0] as usize),
                _ => words.push(descriptors.as_mut_ptr().wrapping_add(at) as usize),
            }
        }
        let returns_buffer = returns_output && !data.output.shape().is_empty();
        words.rotate_right(returns_buffer.into());
        let words = std::array::from_fn(|at| words.get(at).copied().unwrap_or(0));
        Self { function, float, words, descriptors, returns_buffer, is_first: true }
    }

    fn run(&mut self, data: &mut Data) {
        let [a, b, c, d, e] = self.words;
        // SAFETY: the descriptors are those of `data`, which fits the kernel.
        let result = unsafe { (self.function)(self.float, a, b, c, d, e) };
        if data.output.shape().is_empty() {
            data.output.get_mut()[0] = result;
        } else if self.returns_buffer {
            let [allocated, aligned, ..] = self.descriptors[data.count];
            // SAFETY: the kernel has described a fresh, dense array from `malloc` there.
            unsafe {
                // Only the first result is checked, so the timed calls make no copy.
                if std::mem::take(&mut self.is_first) {
                    let output = data.output.get_mut();
                    output.copy_from_slice(std::slice::from_raw_parts(
                        aligned as *const f32,
                        output.len(),
                    ));
                }
                free(allocated as *mut f32);
            }
        }
    }
}

fn descriptor(array: &Array) -> Descriptor {
    let (start, shape) = (array.bytes().as_ptr() as usize, array.shape());
    let strides = (0..shape.len()).map(|dim| shape[dim + 1..].iter().product());
    let mut words = [start, start, 0].into_iter().chain(shape.iter().copied()).chain(strides);
    std::array::from_fn(|_| words.next().unwrap_or(0))
}
