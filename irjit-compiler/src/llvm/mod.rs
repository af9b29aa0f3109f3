//! From the core ops to machine code.
//!
//! | Module | Job |
//! |---|---|
//! | `library` | Finds and opens LLVM |
//! | `code` | Writes LLVM instructions, knowing nothing of MLIR |
//! | `emit` | Translates the core ops |
//! | `machine` | Optimises, and makes the object |
//! | `ptx` | Does the same for the kernels that a CUDA device runs |

mod code;
mod emit;
mod library;
mod machine;
#[cfg(feature = "cuda")]
mod ptx;

pub use library::{Llvm, open as open_llvm};

use crate::pipeline::Context;
use crate::{Emit, Error};
use inkwell::targets::FileType;
use irjit_abi::artifact::Artifact;
use irjit_ir::ir::Module;
use machine::Machine;
#[cfg(feature = "cuda")]
use ptx::compile as device_code;

pub(crate) fn artifact(module: &Module, context: &Context) -> Result<Artifact, Error> {
    let (object, tables) = compile(module, context, Some(FileType::Object))?;
    Ok(Artifact {
        arch: context.target.arch,
        features: context.target.features.clone(),
        object,
        traps: tables.traps,
        globals: tables.globals,
    })
}

pub(crate) fn emit(module: &Module, context: &Context, emit: Emit) -> Result<Vec<u8>, Error> {
    let file = match emit {
        Emit::Header => return emit::header(module, context).map(String::into_bytes),
        Emit::Ptx => return device_code(module, context).map(|tables| tables.ptx),
        Emit::Llvm => None,
        Emit::Assembly => Some(FileType::Assembly),
        Emit::Object => Some(FileType::Object),
    };
    Ok(compile(module, context, file)?.0)
}

/// A file of the given type, or else LLVM IR as text.
fn compile(
    module: &Module,
    context: &Context,
    file: Option<FileType>,
) -> Result<(Vec<u8>, emit::Tables), Error> {
    let machine = Machine::new(library::open()?, &context.target, context.options.opt_level)?;
    let llvm = inkwell::context::Context::create();
    let code = code::Code::new(&llvm, &machine);
    let (code, tables) = emit::translate(module, context, code, device_code(module, context)?)?;
    machine.optimise(&code.module, context.options.opt_level)?;
    code.align_frames(context.target.vector_bytes() as u64);
    let bytes = match file {
        Some(file) => machine.write(&code.module, file)?,
        None => code.module.print_to_string().to_bytes().to_vec(),
    };
    Ok((bytes, tables))
}

#[cfg(not(feature = "cuda"))]
fn device_code(_: &Module, _: &Context) -> Result<emit::Tables, Error> {
    Ok(emit::Tables::default())
}
