//! The order of the passes.

use crate::passes::bufferize::{self, boundary};
#[cfg(feature = "cuda")]
use crate::passes::device;
use crate::passes::import::{gpu, linalg, llvm_dialect, normalise};
use crate::passes::legalise::{complex, vector};
use crate::passes::lower::{math, memory};
use crate::passes::schedule::{self, contraction, fuse, loops};
use crate::passes::{check, graph, simplify};
use crate::{Error, OptLevel, Options, Target, Unit};
use irjit_ir::interface::Convention;
use irjit_ir::ir::Module;
use irjit_ir::{Diagnostic, Diagnostics, Program, Span};
use rustc_hash::FxHashSet;
use std::cell::RefCell;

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

/// One step from valid IR to valid IR.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    name: &'static str,
    from: OptLevel,
    run: fn(&mut Module, &Context),
}

impl Pass {
    /// A pass that always runs.
    pub const fn required(name: &'static str, run: fn(&mut Module, &Context)) -> Self {
        Self { name, from: OptLevel::O0, run }
    }

    /// A pass that only makes code faster, and runs from `-O2` on.
    pub const fn optimising(name: &'static str, run: fn(&mut Module, &Context)) -> Self {
        Self { name, from: OptLevel::O2, run }
    }
}

/// What passes know besides the IR.
pub(crate) struct Context<'a> {
    /// The program as the user wrote it.
    pub program: &'a Program,
    pub unit: Unit<'a>,
    pub options: &'a Options,
    pub target: Target,
    /// The device's form of each launch that has one, by the number in its `irjit.launch`.
    #[cfg(feature = "cuda")]
    pub kernels: RefCell<Vec<device::Kernel>>,
    remarks: RefCell<Vec<(Span, String)>>,
    /// Why the pipeline must stop after the present pass.
    error: RefCell<Option<Error>>,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program, unit: Unit<'a>, options: &'a Options) -> Result<Self, Error> {
        if let Unit::Entry(symbol) = unit
            && program.interface.kernel(symbol).is_none()
        {
            return Err(Error::Options(format!("there is no function `@{symbol}` with a body")));
        }
        if options.device_code == crate::DeviceCode::Required && !cfg!(feature = "cuda") {
            return Err(Error::Unavailable("irjit was built without its `cuda` feature".into()));
        }
        Ok(Self::with_target(program, unit, options, Target::of(options)?))
    }

    fn with_target(
        program: &'a Program,
        unit: Unit<'a>,
        options: &'a Options,
        target: Target,
    ) -> Self {
        Self {
            program,
            unit,
            options,
            target,
            #[cfg(feature = "cuda")]
            kernels: RefCell::default(),
            remarks: RefCell::default(),
            error: RefCell::default(),
        }
    }

    /// The context in which kernels are compiled for a device. Nobody hears its remarks.
    #[cfg(feature = "cuda")]
    pub fn for_device(&self) -> Self {
        Self::with_target(self.program, self.unit, self.options, self.target.of_device())
    }

    /// Makes the pipeline stop after the present pass. The first error is kept.
    pub fn fail(&self, error: Error) {
        self.error.borrow_mut().get_or_insert(error);
    }

    /// As [`Self::fail`], for a part of the program that cannot be compiled.
    pub fn refuse(&self, diagnostic: Diagnostic) {
        self.fail(Error::Refused(Box::new(diagnostic)));
    }

    /// The convention towards C.
    pub fn convention(&self) -> Convention {
        self.options.convention.or(self.program.interface.convention).unwrap_or_default()
    }

    /// Tells the user what became of the op at `span`, or why nothing did.
    pub fn remark(&self, span: Span, text: impl Into<String>) {
        self.remarks.borrow_mut().push((span, text.into()));
    }

    /// The remarks by place, each once.
    pub fn into_remarks(self) -> Vec<(Span, String)> {
        let (mut remarks, mut seen) = (self.remarks.into_inner(), FxHashSet::default());
        remarks.retain(|remark| seen.insert(remark.clone()));
        remarks.sort_by_key(|remark| remark.0);
        remarks
    }
}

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
    let verify_each = std::env::var_os("IRJIT_VERIFY_PASSES").is_some();
    for pass in passes {
        (pass.run)(module, context);
        context.error.take().map_or(Ok(()), Err)?;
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
