//! irjit's compiler: verified IR in, machine code out.
//!
//! | Module | Job |
//! |---|---|
//! | `pipeline` | The order of the stages |
//! | `passes` | A folder for each stage. Each pass takes valid IR to valid IR, until only a small core of ops is left |
//! | `pass`, `stage` | What those are, what they know besides the IR, and what runs them |
//! | `ops` | Typed views of ops |
//! | `analysis`, `build` | What passes read IR with, and what they write it with |
//! | `llvm` | Opens LLVM, and turns the core into an object. Nothing else names inkwell |
//!
//! This crate is an implementation detail of `irjit` and has no stable API.

#![deny(unsafe_code)]

mod analysis;
mod build;
mod chooser;
mod cuda;
mod error;
mod llvm;
mod machine;
mod ops;
mod options;
mod pass;
mod passes;
mod pipeline;
mod prelude;
mod stage;
mod structured;
mod target;
mod timing;
mod workers;
mod wrappers;

pub use error::Error;
pub use llvm::{Llvm, open_llvm};
pub use machine::Caches;
pub use options::{DeviceCode, Emit, OptLevel, Options, Specialization};
pub use target::{Target, calls_c};
pub use workers::on_threads;

use irjit_abi::artifact::Artifact;
use irjit_ir::ir::Module;
use irjit_ir::{Program, Span};
use pass::Context;

/// The exact build of the compiler: its version, and a hash of its sources and toolchain.
pub const BUILD: &str = env!("IRJIT_COMPILER_BUILD");

/// The front end's limits keep it and the compiler within this stack. Pages cost only once touched.
pub const STACK_SIZE: usize = 128 << 20;

/// What is being compiled, and for whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit<'a> {
    /// The function with this symbol and what it reaches, for irjit's runtime.
    Entry(&'a str),
    /// Every function, for a C linker.
    Library,
}

/// Compiles the function `symbol` with what it reaches, for irjit's runtime to load.
pub fn compile_entry(
    program: &Program,
    symbol: &str,
    options: &Options,
) -> Result<Artifact, Error> {
    let context = Context::new(program, Unit::Entry(symbol), options)?;
    let module = llvm::while_opening(|| pipeline::run(&context, None))?;
    llvm::artifact(&module, &context)
}

/// Compiles a unit to text, or to an object.
pub fn lower(
    program: &Program,
    unit: Unit,
    emit: Emit,
    options: &Options,
) -> Result<Vec<u8>, Error> {
    let device_code = match (emit, unit) {
        (Emit::Ptx, _) => DeviceCode::Required,
        (_, Unit::Library) => DeviceCode::None,
        _ => options.device_code,
    };
    let options = Options { device_code, ..options.clone() };
    let context = Context::new(program, unit, &options)?;
    llvm::emit(&pipeline::run(&context, None)?, &context, emit)
}

/// What the passes made of each loop and op, and why not where not, in the order of the source.
pub fn explain(
    program: &Program,
    unit: Unit,
    options: &Options,
) -> Result<Vec<(Span, String)>, Error> {
    let context = Context::new(program, unit, options)?;
    pipeline::explain(&context)?;
    Ok(context.into_remarks())
}

/// The IR as it stands after the pass or the stage called `pass`.
pub fn ir_after(
    program: &Program,
    unit: Unit,
    pass: &str,
    options: &Options,
) -> Result<Module, Error> {
    pipeline::run(&Context::new(program, unit, options)?, Some(pass))
}

/// The IR after the pass called `pass` alone.
pub fn ir_after_only(program: &Program, pass: &str, options: &Options) -> Result<Module, Error> {
    pipeline::run_one(&Context::new(program, Unit::Library, options)?, pass)
}
