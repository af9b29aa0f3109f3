//! From the core ops to machine code.
//!
//! | Module | Job |
//! |---|---|
//! | `library` | Finds and opens LLVM |
//! | `code` | Writes LLVM instructions, knowing nothing of MLIR |
//! | `emit` | Translates the core ops |
//! | `linkage` | Says who loads the code, and so which triple and conventions it has |
//! | `machine` | Optimises, and makes the object |
//! | `target_machines` | Keeps what `machine` needs from one compile to the next |
//! | `ptx` | Does the same for the kernels that a CUDA device runs |

mod code;
mod emit;
mod library;
mod linkage;
mod machine;
#[cfg(feature = "cuda")]
mod ptx;
mod target_machines;

pub use library::{Llvm, open as open_llvm};

use crate::pass::Context;
use crate::timing::Stopwatch;
use crate::{Emit, Error, OptLevel};
use code::Report;
use emit::MeasuredFrames;
use inkwell::targets::FileType;
use irjit_abi::artifact::Arch;
use irjit_abi::artifact::Artifact;
use irjit_ir::ir::Module;
use linkage::Linkage;
use machine::Machine;
#[cfg(feature = "cuda")]
use ptx::compile as device_code;

pub(crate) fn artifact(module: &Module, context: &Context) -> Result<Artifact, Error> {
    let (object, tables) =
        compile(module, context, Some(FileType::Object), MeasuredFrames::default())?;
    Ok(Artifact {
        arch: context.target.arch,
        os: Linkage::of(context).os(),
        features: context.target.features.clone(),
        object,
        traps: tables.traps,
        globals: tables.globals,
        preparation: context.preparation.take(),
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
    Ok(compile(module, context, file, MeasuredFrames::default())?.0)
}

/// A file of the given type, or else LLVM IR as text. `frames` stand in for their estimates.
fn compile(
    module: &Module,
    context: &Context,
    file: Option<FileType>,
    mut frames: MeasuredFrames,
) -> Result<(Vec<u8>, emit::Tables), Error> {
    let linkage = Linkage::of(context);
    let machine =
        Machine::new(library::open()?, &context.target, linkage, context.options.opt_level)?;
    loop {
        let mut clock = Stopwatch::start();
        let llvm = inkwell::context::Context::create();
        let (code, tables) = (code::Code::new(&llvm, &machine), device_code(module, context)?);
        let (code, tables) = emit::translate(module, context, code, tables, &frames)?;
        clock.lap("emit");
        machine.optimise(&code, context.options.opt_level)?;
        clock.lap("optimise");
        code.avoid_odd_width_faults()?;
        code.keep_mask_registers(&context.target);
        if context.target.arch == Arch::X86_64 {
            code.keep_prologues_first();
        }
        code.align_frames(context.machine.vector_bytes as u64);
        code.separate_copies_of_lines();
        let Some(file) = file else {
            return Ok((code.module.print_to_string().to_bytes().to_vec(), tables));
        };
        let is_upset =
            context.options.opt_level == OptLevel::O0 && code.upsets_fast_selector(&context.target);
        let careful = is_upset
            .then(|| Machine::new(machine.llvm, &context.target, linkage, OptLevel::O1))
            .transpose()?;
        let (bytes, reports) =
            code.listening(|| careful.as_ref().unwrap_or(&machine).write(&code.module, file));
        clock.lap("generate-code");
        clock.log("llvm", context);
        if reports.is_empty() {
            return Ok((bytes?, tables));
        }
        // Each round raises an estimate to a frame that exists, so there are few.
        for report in reports {
            let (function, bytes) = match report {
                Report::LargeFrame { function, bytes } => (function, bytes),
                Report::Error(message) => return Err(Error::Internal(format!("LLVM: {message}"))),
            };
            let frame = match tables.frame_owners.get(&function) {
                Some(&owner) => frames.functions.entry(owner).or_default(),
                None => &mut frames.helpers,
            };
            *frame = bytes.max(*frame);
        }
    }
}

#[cfg(not(feature = "cuda"))]
fn device_code(_: &Module, _: &Context) -> Result<emit::Tables, Error> {
    Ok(emit::Tables::default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, Unit, pipeline};

    /// Real programs that outgrow their estimates take LLVM many seconds, so this one is told a lie.
    #[test]
    fn a_frame_beyond_its_estimate_gets_a_check() {
        let text = "func.func @f(%i: index, %j: index) -> i8 {
            %one = arith.constant 1 : i8
            %a = memref.alloca() : memref<15000xi8>
            %b = memref.alloca() : memref<15000xi8>
            %c = memref.alloca() : memref<15000xi8>
            memref.store %one, %a[%i] : memref<15000xi8>
            %x = memref.load %a[%j] : memref<15000xi8>
            memref.store %x, %b[%i] : memref<15000xi8>
            %y = memref.load %b[%j] : memref<15000xi8>
            memref.store %y, %c[%i] : memref<15000xi8>
            %z = memref.load %c[%j] : memref<15000xi8>
            return %z : i8
        }";
        let program = irjit_ir::load(&irjit_ir::Source::new("test.mlir", text)).unwrap();
        let options = Options::default();
        let context = Context::new(&program, Unit::Entry("f"), &options).unwrap();
        let module = pipeline::run(&context, None).unwrap();
        let checks_stack = |file| {
            let functions = module.functions().into_iter().map(|it| (it, 256)).collect();
            let tiny = MeasuredFrames { functions, helpers: 0 };
            let (text, _) = compile(&module, &context, file, tiny).unwrap();
            String::from_utf8(text).unwrap().contains("irjit_stack_limit")
        };
        assert!(!checks_stack(None), "the estimate alone asks for no check");
        assert!(checks_stack(Some(FileType::Assembly)));
    }
}
