//! LLVM's optimiser and code generator, set up for one target.

use super::code::Code;
use super::effort::Effort;
use super::library::Llvm;
use super::linkage::{FunctionAttribute, Linkage};
use super::target_machines::{Description, Lease};
use crate::{Error, OptLevel, Target};
use inkwell::OptimizationLevel;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::FileType;
use irjit_abi::artifact::Arch;

const COMBINE: &str = "instcombine<no-verify-fixpoint>";

/// What makes plain code of the emitter's output.
const CLEAN: &[&str] = &["sroa", "early-cse<memssa>", "simplifycfg", COMBINE];

/// All that loops need which have their final form.
const HOIST: &[&str] = &["loop-mssa(licm)", "vector-combine", "simplifycfg"];

/// What brings loops to the form that the vectoriser takes.
const LOOPS: &[&str] = &[
    "correlated-propagation",
    "reassociate",
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>)",
    "simplifycfg",
    "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full)",
    "sroa",
    "gvn",
    "sccp",
    COMBINE,
    "memcpyopt",
    "dse",
    "adce",
    "loop-mssa(loop-rotate,licm)",
    "simplifycfg",
];

/// What follows the loop vectoriser.
const VECTORS: &[&str] = &[
    "loop-load-elim",
    COMBINE,
    "simplifycfg<switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>",
    "slp-vectorizer",
    "vector-combine",
    "loop-unroll<O2>",
    COMBINE,
    "loop-mssa(licm)",
    "div-rem-pairs",
    "simplifycfg",
];

pub(super) struct Machine {
    pub llvm: &'static Llvm,
    pub target: Lease,
    /// The CPU whose timings guide the code.
    pub tuning: String,
    /// What every function with a body gets.
    pub attributes: Vec<FunctionAttribute>,
    /// LLVM's number for the convention of C's functions.
    pub c_convention: u32,
}

impl Machine {
    pub fn new(
        llvm: &'static Llvm,
        target: &Target,
        linkage: Linkage,
        level: OptLevel,
    ) -> Result<Self, Error> {
        let effort = match (level, target.arch) {
            (OptLevel::O0, Arch::X86_64) => OptimizationLevel::None,
            // With no optimisation, aarch64 has another instruction selector, which knows fewer types.
            (OptLevel::O0 | OptLevel::O1, _) => OptimizationLevel::Less,
            // More would schedule again after register allocation, which takes a fifth of the time
            // and gains nothing on a core that runs out of order.
            (_, Arch::X86_64) => OptimizationLevel::Less,
            (OptLevel::O2, _) => OptimizationLevel::Default,
            (OptLevel::O3, _) => OptimizationLevel::Aggressive,
        };
        let mut features: Vec<_> = target.features.iter().map(|name| format!("+{name}")).collect();
        if target.arch == Arch::Aarch64 {
            // Apple's systems may change it at any time.
            features.push("+reserve-x18".into());
        }
        let tuning = if target.cpu == Target::NATIVE { &llvm.host_cpu } else { &target.cpu };
        let names = [linkage.triple(target.arch), target.baseline(), &features.join(","), tuning];
        Ok(Self {
            attributes: linkage.attributes(target.arch),
            c_convention: linkage.c_convention(),
            ..Self::of(llvm, names, effort)?
        })
    }

    pub fn of(
        llvm: &'static Llvm,
        [triple, cpu, features, tuning]: [&str; 4],
        effort: OptimizationLevel,
    ) -> Result<Self, Error> {
        let [triple, cpu, features] = [triple, cpu, features].map(String::from);
        Ok(Self {
            llvm,
            target: Lease::of(Description { triple, cpu, features, effort })?,
            tuning: tuning.into(),
            attributes: Vec::new(),
            c_convention: 0,
        })
    }

    /// Runs a short list of passes: irjit's own have inlined and scheduled already, and the time of
    /// a first call counts. No other inlining may happen, as the stack checks rely on the frames.
    pub fn optimise(&self, code: &Code, level: OptLevel) -> Result<(), Error> {
        if level != OptLevel::O0 {
            code.pin_masked_loads();
        }
        self.run(&code.module, if level == OptLevel::O0 { &["sroa"] } else { CLEAN })?;
        // Passes skip the functions that are marked so.
        let mark = |effort| code.functions_with(effort).for_each(|it| code.keep_unoptimised(it));
        mark(Effort::Least);
        if level >= OptLevel::O2 {
            let scheduled = Vec::from_iter(code.functions_with(Effort::Scheduled));
            mark(Effort::Scheduled);
            if code.functions_with(Effort::Full).next().is_some() {
                self.run_passes(&code.module, &[LOOPS, &["loop-vectorize"]].concat())?;
                code.pin_masked_loads();
                self.run_passes(&code.module, VECTORS)?;
            }
            scheduled.iter().for_each(|&it| code.allow_optimisation(it));
            if !scheduled.is_empty() {
                self.run_passes(&code.module, HOIST)?;
            }
        }
        Ok(())
    }

    /// Verifies `module`, and runs `passes` on each function.
    pub fn run(&self, module: &Module, passes: &[&str]) -> Result<(), Error> {
        module.verify().map_err(|error| Error::Internal(format!("invalid LLVM IR: {error}")))?;
        // To the verifier, an intrinsic that this LLVM lacks is just another function.
        for function in module.get_functions().filter(|it| it.get_intrinsic_id() == 0) {
            if function.get_name().to_bytes().starts_with(b"llvm.") {
                let (name, major) = (function.get_name().to_string_lossy(), self.llvm.version[0]);
                return Err(Error::Unavailable(format!("LLVM {major} has no `{name}`")));
            }
        }
        self.run_passes(module, passes)
    }

    fn run_passes(&self, module: &Module, passes: &[&str]) -> Result<(), Error> {
        let pipeline = format!("always-inline,function({})", passes.join(","));
        module
            .run_passes(&pipeline, &self.target, PassBuilderOptions::create())
            .map_err(|error| Error::Internal(error.to_string()))
    }

    pub fn write(&self, module: &Module, file: FileType) -> Result<Vec<u8>, Error> {
        let buffer = self.target.write_to_memory_buffer(module, file);
        Ok(buffer.map_err(|error| Error::Internal(error.to_string()))?.as_slice().to_vec())
    }
}
