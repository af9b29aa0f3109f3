//! The kernels of a unit, as one PTX module.

use super::code::Code;
use super::emit::{CallGraph, Tables, device};
use super::library;
use super::machine::Machine;
use crate::Error;
use crate::pass::Context;
use inkwell::targets::FileType;
use irjit_ir::ir::Module;

/// The oldest devices that run the code, and the oldest version of PTX that can say all of it. A
/// driver compiles it for any later device.
const DEVICE: &str = "sm_70";
const VERSION: &str = "+ptx63";

/// The same at every level, as the back end cannot select all that `instcombine` would have removed.
/// The driver does the unrolling.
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
    // A device has few instructions on vectors, and LLVM 19 cannot select all ways to pack them.
    "scalarizer",
    "dse",
    "adce",
    "simplifycfg",
];

/// The PTX and its traps. Both are empty if the unit launches nothing.
pub(super) fn compile(module: &Module, context: &Context) -> Result<Tables, Error> {
    let launched = device::Launched::of(module);
    let kernels = context.kernels.borrow().iter().map(|it| it.function).collect();
    if launched.is_empty() {
        return Ok(Tables { kernels, ..Tables::default() });
    }
    let llvm = library::open()?;
    if !llvm.has_nvptx {
        return Err(Error::Unavailable("this LLVM was built without the NVPTX target".into()));
    }
    let effort = inkwell::OptimizationLevel::Default;
    let machine = Machine::of(llvm, ["nvptx64-nvidia-cuda", DEVICE, VERSION, DEVICE], effort)?;
    let (arena, unit) = (inkwell::context::Context::create(), context.for_device());
    let graph = CallGraph::default();
    let code = Code::new(&arena, &machine);
    let (code, tables) =
        device::translate(module, &unit, &context.kernels.borrow(), &launched, &graph, code)?;
    code.pin_masked_loads();
    machine.run(&code.module, PASSES)?;
    code.avoid_odd_width_faults()?;
    code.keep_atomic_additions();
    for function in code.module.get_functions().filter(|it| it.count_basic_blocks() == 0) {
        let name = function.get_name().to_string_lossy();
        if !name.starts_with("llvm.") && name != "vprintf" {
            return Err(Error::Internal(format!("a kernel calls `{name}`, which no device has")));
        }
    }
    let mut ptx = machine.write(&code.module, FileType::Assembly)?;
    ptx.retain(|&byte| byte != 0);
    Ok(Tables { ptx, kernels, ..tables })
}
