//! What a pass is, and what it knows besides the IR.

use crate::chooser::Chooser;
use crate::machine::Machine;
use crate::{Error, OptLevel, Options, Target, Unit};
use irjit_abi::artifact::preparation::Preparation;
use irjit_ir::dialects::OpKind;
use irjit_ir::interface::{Convention, Kernel};
use irjit_ir::ir::Module;
use irjit_ir::{Program, Span};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::time::{Duration, Instant};

/// One step from valid IR to valid IR. It is not run again while the IR is as it left it.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub name: &'static str,
    /// The lowest level at which it runs.
    pub from: OptLevel,
    /// The ops that it works on, if it has nothing to do without one of them.
    pub subject: Option<fn(OpKind) -> bool>,
    body: Body,
}

#[derive(Clone, Copy)]
enum Body {
    Infallible(fn(&mut Module, &Context)),
    Fallible(fn(&mut Module, &Context) -> Result<(), Error>),
}

/// What one run of a pass did.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    /// Whether it edited the module. The module counts its edits, so no pass can forget to say.
    pub changed: bool,
    pub time: Duration,
}

impl Pass {
    /// A pass that always runs.
    pub const fn required(name: &'static str, run: fn(&mut Module, &Context)) -> Self {
        Self { name, from: OptLevel::O0, subject: None, body: Body::Infallible(run) }
    }

    /// A pass that always runs, and may refuse the program.
    pub const fn fallible(
        name: &'static str,
        run: fn(&mut Module, &Context) -> Result<(), Error>,
    ) -> Self {
        Self { name, from: OptLevel::O0, subject: None, body: Body::Fallible(run) }
    }

    /// A pass that only makes code faster, and runs from `-O2` on.
    pub const fn optimising(name: &'static str, run: fn(&mut Module, &Context)) -> Self {
        Self { name, from: OptLevel::O2, subject: None, body: Body::Infallible(run) }
    }

    /// The same pass, run from `level` on.
    pub const fn from(self, level: OptLevel) -> Self {
        Self { from: level, ..self }
    }

    /// The same pass, left out when the module has no op that passes `subject`.
    pub const fn on(self, subject: fn(OpKind) -> bool) -> Self {
        Self { subject: Some(subject), ..self }
    }

    pub fn run(&self, module: &mut Module, context: &Context) -> Result<Outcome, Error> {
        let (edits, start) = (module.edits(), Instant::now());
        match self.body {
            Body::Infallible(run) => run(module, context),
            Body::Fallible(run) => run(module, context)?,
        }
        Ok(Outcome { changed: module.edits() != edits, time: start.elapsed() })
    }
}

/// What is to be compiled, how, and for what. No pass changes it, so threads can share it.
pub(crate) struct Job<'a> {
    /// The program as the user wrote it.
    pub program: &'a Program,
    pub unit: Unit<'a>,
    pub options: &'a Options,
    /// The CPU that LLVM compiles for.
    pub target: Target,
    /// What the code at hand runs on: that CPU, or a device.
    pub machine: Machine,
}

impl Job<'_> {
    /// The convention towards C.
    pub fn convention(&self) -> Convention {
        self.options.convention.or(self.program.interface.convention).unwrap_or_default()
    }
}

/// What passes know besides the IR. It dereferences to the [`Job`].
pub(crate) struct Context<'a> {
    job: Job<'a>,
    pub chooser: Chooser,
    /// The device's form of each launch that has one, by the number in its `irjit.launch`.
    #[cfg(feature = "cuda")]
    pub kernels: RefCell<Vec<crate::cuda::Kernel>>,
    /// What has been split off the entry point, to run once.
    pub preparation: RefCell<Preparation>,
    remarks: RefCell<Vec<(Span, String)>>,
}

impl<'a> std::ops::Deref for Context<'a> {
    type Target = Job<'a>;

    fn deref(&self) -> &Job<'a> {
        &self.job
    }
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

    /// Whether stores may go past the caches. A cancelled call could leave a loop before its fence.
    pub fn has_nontemporal_stores(&self) -> bool {
        self.machine.has_nontemporal_stores && !self.options.cancellable
    }

    fn with_target(
        program: &'a Program,
        unit: Unit<'a>,
        options: &'a Options,
        target: Target,
    ) -> Self {
        let chooser = Chooser::new(options.plan_seed);
        let machine = Machine::of(&target).varied(&chooser);
        Self {
            job: Job { program, unit, options, target, machine },
            chooser,
            #[cfg(feature = "cuda")]
            kernels: RefCell::default(),
            preparation: RefCell::default(),
            remarks: RefCell::default(),
        }
    }

    /// The context in which kernels are compiled for a device. Nobody hears its remarks.
    #[cfg(feature = "cuda")]
    pub fn for_device(&self) -> Self {
        let mut context =
            Self::with_target(self.program, self.unit, self.options, self.target.clone());
        context.job.machine = Machine::CUDA;
        context
    }

    /// The entry point as the user wrote it, unless the code is for C.
    pub fn kernel(&self) -> Option<&'a Kernel> {
        let Unit::Entry(symbol) = self.unit else { return None };
        self.program.interface.kernel(symbol)
    }

    /// The positions of the entry's arguments that are given once.
    pub fn weights(&self) -> Vec<usize> {
        let chosen = self.options.weights.clone();
        self.kernel().map(|it| chosen.unwrap_or_else(|| it.marked_weights())).unwrap_or_default()
    }

    /// Tells the user what became of the op at `span`, or why nothing did.
    pub fn remark(&self, span: Span, text: impl Into<String>) {
        self.remarks.borrow_mut().push((span, text.into()));
    }

    /// Runs `attempt`, and takes its remarks back if it gives up.
    pub fn tentatively<T>(&self, attempt: impl FnOnce() -> Option<T>) -> Option<T> {
        let count = self.remarks.borrow().len();
        let made = attempt();
        if made.is_none() {
            self.remarks.borrow_mut().truncate(count);
        }
        made
    }

    /// The remarks by place, each once.
    pub fn into_remarks(self) -> Vec<(Span, String)> {
        let (mut remarks, mut seen) = (self.remarks.into_inner(), FxHashSet::default());
        remarks.retain(|remark| seen.insert(remark.clone()));
        remarks.sort_by_key(|remark| remark.0);
        remarks
    }
}
