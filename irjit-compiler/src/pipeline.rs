//! The order of the passes.

use crate::passes::{
    boundary, bufferize, check, complex, contraction, fuse, gpu, linalg, llvm_dialect, loops, math,
    memory, normalise, simplify, vector,
};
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
    gpu::TO_LOOPS,
    linalg::NORMALISE,
    &[simplify::INLINE, simplify::SIMPLIFY],
    // Tensors become memrefs.
    fuse::TENSORS,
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
    linalg::TO_LOOPS,
    &[simplify::SIMPLIFY, check::PROVE, check::HOIST, simplify::SIMPLIFY],
    loops::PASSES,
    math::PASSES,
    // Decide where memory lives, and when it is freed.
    memory::PASSES,
    &[simplify::SIMPLIFY],
];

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
    remarks: RefCell<Vec<(Span, String)>>,
    refusal: RefCell<Option<Diagnostic>>,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program, unit: Unit<'a>, options: &'a Options) -> Result<Self, Error> {
        if let Unit::Entry(symbol) = unit
            && program.interface.kernel(symbol).is_none()
        {
            return Err(Error::Options(format!("there is no function `@{symbol}` with a body")));
        }
        Ok(Self {
            program,
            unit,
            options,
            target: Target::of(options)?,
            remarks: RefCell::default(),
            refusal: RefCell::default(),
        })
    }

    /// The convention towards C.
    pub fn convention(&self) -> Convention {
        self.options.convention.or(self.program.interface.convention).unwrap_or_default()
    }

    /// Tells the user what became of the op at `span`, or why nothing did.
    pub fn remark(&self, span: Span, text: impl Into<String>) {
        self.remarks.borrow_mut().push((span, text.into()));
    }

    /// Ends the compilation with an error once the current pass is done.
    pub fn refuse(&self, error: Diagnostic) {
        self.refusal.borrow_mut().get_or_insert(error);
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
    run_passes(context, passes().take(count).filter(|pass| pass.from <= context.options.opt_level))
}

/// Runs one pass on a copy of the program.
pub(crate) fn run_one(context: &Context, name: &str) -> Result<Module, Error> {
    run_passes(context, passes().skip(position(name)?).take(1))
}

fn run_passes<'p>(
    context: &Context,
    passes: impl Iterator<Item = &'p Pass>,
) -> Result<Module, Error> {
    let verify_each = std::env::var_os("IRJIT_VERIFY_PASSES").is_some();
    let mut module = context.program.module.clone();
    for pass in passes {
        (pass.run)(&mut module, context);
        if let Some(error) = context.refusal.take() {
            return Err(Error::Refused(Box::new(error)));
        }
        if verify_each {
            let mut diagnostics = Diagnostics::default();
            irjit_ir::verify::verify(&module, &mut diagnostics);
            if diagnostics.has_errors() {
                let errors = diagnostics.render(&context.program.source, false);
                return Err(Error::Internal(format!(
                    "pass `{}` broke the IR:\n{errors}",
                    pass.name
                )));
            }
        }
    }
    Ok(module)
}
