//! The kernels of a unit, as one PTX module.

use super::code::Code;
use super::emit::{Tables, device};
use super::library;
use super::machine::Machine;
use crate::pipeline::Context;
use crate::{Error, OptLevel};
use inkwell::targets::FileType;
use irjit_ir::ir::Module;

/// The oldest devices that run the code, and the oldest version of PTX that can say all of it. A
/// driver compiles it for any later device.
const DEVICE: &str = "sm_70";
const VERSION: &str = "+ptx63";

/// irjit's own passes have inlined. LLVM's back end unrolls nothing, and vectors gain nothing.
const PASSES: &[&str] = &[
    "sroa",
    "early-cse<memssa>",
    "simplifycfg",
    "instcombine<no-verify-fixpoint>",
    "infer-address-spaces",
    "correlated-propagation",
    "reassociate",
    "loop-mssa(loop-rotate,licm)",
    "loop(indvars,loop-deletion,loop-unroll-full)",
    "sroa",
    "gvn",
    "sccp",
    "instcombine<no-verify-fixpoint>",
    "dse",
    "adce",
    "simplifycfg",
];

/// The PTX and its traps. Both are empty if the unit launches nothing.
pub(super) fn compile(module: &Module, context: &Context) -> Result<Tables, Error> {
    let launched = device::Launched::of(module);
    if launched.is_empty() {
        return Ok(Tables::default());
    }
    let llvm = library::open()?;
    if !llvm.has_nvptx {
        return Err(Error::Unavailable("this LLVM was built without the NVPTX target".into()));
    }
    // With no optimisation, LLVM's back end would leave every address generic.
    let effort = inkwell::OptimizationLevel::Default;
    let level = context.options.opt_level;
    let machine = Machine::of(llvm, ["nvptx64-nvidia-cuda", DEVICE, VERSION, DEVICE], effort)?;
    let (arena, unit) = (inkwell::context::Context::create(), context.for_device());
    let code = Code::new(&arena, &machine);
    let (code, tables) =
        device::translate(module, &unit, &context.kernels.borrow(), &launched, code)?;
    machine.run(&code.module, if level < OptLevel::O2 { &PASSES[..3] } else { PASSES })?;
    for function in code.module.get_functions().filter(|it| it.count_basic_blocks() == 0) {
        let name = function.get_name().to_string_lossy();
        if !name.starts_with("llvm.") && name != "vprintf" {
            return Err(Error::Internal(format!("a kernel calls `{name}`, which no device has")));
        }
    }
    let mut ptx = machine.write(&code.module, FileType::Assembly)?;
    ptx.retain(|&byte| byte != 0);
    Ok(Tables { ptx, ..tables })
}
