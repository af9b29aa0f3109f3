//! The order of the passes.

use crate::Error;
use crate::pass::{Context, Pass};
use crate::passes::bufferize::{self, boundary};
#[cfg(feature = "cuda")]
use crate::passes::device;
use crate::passes::import::{gpu, linalg, llvm_dialect, normalise};
use crate::passes::legalise::{complex, vector};
use crate::passes::lower::{math, memory};
use crate::passes::schedule::{self, contraction, fuse, loops};
use crate::passes::{check, graph, simplify};
use irjit_ir::Diagnostics;
use irjit_ir::ir::Module;

const PIPELINE: &[&[Pass]] = &[
    // Normalise: one way to say each thing.
    llvm_dialect::PASSES,
    &[vector::UNMASK],
    &[simplify::PRUNE],
    normalise::DIALECTS,
    gpu::NORMALISE,
    #[cfg(feature = "cuda")]
    &[device::OUTLINE],
    gpu::TO_LOOPS,
    linalg::NORMALISE,
    &[simplify::INLINE, simplify::SIMPLIFY],
    // Tensors become memrefs.
    graph::PASSES,
    bufferize::PASSES,
    normalise::CONTROL,
    boundary::PASSES,
    &[simplify::INLINE],
    // Whatever can fail gets its check. Ops made after this point have none.
    vector::PASSES,
    complex::PASSES,
    check::INSERT,
    &[simplify::SIMPLIFY, memory::REUSE, memory::SKIP_ZEROING],
    &[simplify::SIMPLIFY, check::PROVE, check::HOIST, simplify::SIMPLIFY],
    // Schedule.
    contraction::RAISE,
    &[memory::SKIP_ZEROING],
    contraction::PASSES,
    fuse::LOOPS,
    schedule::TO_LOOPS,
    &[simplify::SIMPLIFY, check::PROVE, check::HOIST, simplify::SIMPLIFY],
    loops::PASSES,
    math::PASSES,
    // Decide where memory lives, and when it is freed.
    memory::PASSES,
    &[simplify::SIMPLIFY],
];

/// What `outline-kernels` runs on each kernel for a device: the same checks, and no scheduling.
#[cfg(feature = "cuda")]
const DEVICE_PIPELINE: &[&[Pass]] = &[
    linalg::NORMALISE,
    &[simplify::SIMPLIFY],
    vector::PASSES,
    complex::PASSES,
    check::INSERT,
    &[simplify::SIMPLIFY, memory::SKIP_ZEROING],
    schedule::TO_LOOPS,
    &[simplify::SIMPLIFY, check::PROVE, check::HOIST, simplify::SIMPLIFY],
    math::PASSES,
    &[math::FOR_DEVICE, memory::LOWER_COPIES, simplify::SIMPLIFY],
];
#[cfg(not(feature = "cuda"))]
const DEVICE_PIPELINE: &[&[Pass]] = &[];

fn passes() -> impl Iterator<Item = &'static Pass> {
    PIPELINE.iter().copied().flatten()
}

/// The names of the passes in order. The second run of `name` is called `name-2`.
pub fn pass_names() -> Vec<String> {
    let name = |(at, pass): (usize, &Pass)| match passes()
        .take(at)
        .filter(|earlier| earlier.name == pass.name)
        .count()
    {
        0 => pass.name.to_owned(),
        runs => format!("{}-{}", pass.name, runs + 1),
    };
    passes().enumerate().map(name).collect()
}

fn position(name: &str) -> Result<usize, Error> {
    let names = pass_names();
    names.iter().position(|it| it == name).ok_or_else(|| {
        Error::Options(format!("there is no pass `{name}`; the passes are {}", names.join(", ")))
    })
}

/// Runs the pipeline on a copy of the program, to its end or up to and including the pass `last`.
pub(crate) fn run(context: &Context, last: Option<&str>) -> Result<Module, Error> {
    let count = last.map_or(Ok(usize::MAX), |name| position(name).map(|at| at + 1))?;
    let mut module = context.program.module.clone();
    let wanted = |pass: &&Pass| pass.from <= context.options.opt_level;
    run_passes(&mut module, context, &mut passes().take(count).filter(wanted))?;
    Ok(module)
}

/// Runs one pass on a copy of the program. It may be one that only devices have.
pub(crate) fn run_one(context: &Context, name: &str) -> Result<Module, Error> {
    let mut module = context.program.module.clone();
    module.read_facts();
    let for_device = DEVICE_PIPELINE.iter().copied().flatten().find(|pass| pass.name == name);
    let pass = position(name)
        .map(|at| passes().nth(at))
        .or_else(|error| for_device.map(Some).ok_or(error))?;
    run_passes(&mut module, context, &mut pass.into_iter())?;
    Ok(module)
}

/// Runs the device's passes on the kernel that `module` has as its root.
#[cfg(feature = "cuda")]
pub(crate) fn run_for_device(module: &mut Module, context: &Context) -> Result<(), Error> {
    let passes = DEVICE_PIPELINE.iter().copied().flatten();
    let wanted = |pass: &&Pass| pass.from <= context.options.opt_level;
    run_passes(module, &context.for_device(), &mut passes.filter(wanted))
}

fn run_passes(
    module: &mut Module,
    context: &Context,
    passes: &mut dyn Iterator<Item = &Pass>,
) -> Result<(), Error> {
    let verify_each = context.options.settings.verify_passes;
    for pass in passes {
        pass.run(module, context)?;
        if verify_each {
            let mut diagnostics = Diagnostics::default();
            irjit_ir::verify::verify(module, &mut diagnostics);
            if diagnostics.has_errors() {
                let errors = diagnostics.render(&context.program.source, false);
                return Err(Error::Internal(format!(
                    "pass `{}` broke the IR:\n{errors}",
                    pass.name
                )));
            }
        }
    }
    Ok(())
}
