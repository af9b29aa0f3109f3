//! From the core ops to machine code.
//!
//! | Module | Job |
//! |---|---|
//! | `library` | Finds and opens LLVM |
//! | `code` | Writes LLVM instructions, knowing nothing of MLIR |
//! | `emit` | Translates the core ops |
//! | `linkage` | Says who loads the code, and so which triple and conventions it has |
//! | `effort` | Says how much of LLVM each function needs |
//! | `partition` | Shares the functions out among codegen units |
//! | `codegen` | Takes those through the steps below, on several threads |
//! | `machine` | Optimises, and makes the object |
//! | `target_machines` | Keeps what `machine` needs from one compile to the next |
//! | `ptx` | Does the same for the kernels that a CUDA device runs |

mod code;
mod codegen;
mod effort;
mod emit;
mod library;
mod linkage;
mod machine;
mod partition;
#[cfg(feature = "cuda")]
mod ptx;
mod target_machines;

pub(crate) use library::while_opening;
pub use library::{Llvm, open as open_llvm};

use crate::pass::Context;
use crate::{Emit, Error};
use emit::MeasuredFrames;
use inkwell::targets::FileType;
use irjit_abi::artifact::Artifact;
use irjit_ir::ir::Module;
use linkage::Linkage;
use partition::{CodegenUnit, partition};
#[cfg(feature = "cuda")]
use ptx::compile as device_code;

pub(crate) fn artifact(module: &Module, context: &Context) -> Result<Artifact, Error> {
    let (units, file) = (partition(module, context), Some(FileType::Object));
    let (objects, tables) =
        codegen::compile(module, context, &units, file, MeasuredFrames::default())?;
    Ok(Artifact {
        arch: context.target.arch,
        os: Linkage::of(context).os(),
        features: context.target.features.clone(),
        objects,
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
    let whole = [CodegenUnit::whole(module, context.options.opt_level)];
    Ok(codegen::compile(module, context, &whole, file, MeasuredFrames::default())?.0.concat())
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
            let units = partition(&module, &context);
            let (texts, _) = codegen::compile(&module, &context, &units, file, tiny).unwrap();
            String::from_utf8(texts.concat()).unwrap().contains("irjit_stack_limit")
        };
        assert!(!checks_stack(None), "the estimate alone asks for no check");
        assert!(checks_stack(Some(FileType::Assembly)));
    }
}
