//! What a caller can choose.

use irjit_abi::origin::Origin;
use irjit_abi::platform::Platform;
use irjit_abi::settings::Settings;
use irjit_ir::interface::Convention;

/// How hard to work on the code. Errors do not depend on it, and results only where floats may be reordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OptLevel {
    /// Plain loops, with every check where it was written.
    O0,
    /// Light optimisation, and no scheduling.
    O1,
    /// Scheduled loops.
    O2,
    /// Scheduled loops, and all that LLVM can do.
    #[default]
    O3,
}

/// A form of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emit {
    /// LLVM IR as text.
    Llvm,
    /// Assembly.
    Assembly,
    /// An object: for C in the system's own format, and for irjit's runtime in ELF.
    Object,
    /// C declarations of what the object defines.
    Header,
    /// The PTX of every launch, which is empty if there is none.
    Ptx,
}

/// Which launches get code for a CUDA device. Each has code for the CPU in any case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DeviceCode {
    /// None does.
    #[default]
    None,
    /// Those that can run there do, if the compiler has its `cuda` feature.
    WherePossible,
    /// All do, and one that cannot run there is an error.
    Required,
}

/// What is known of an argument in every call of a specialised variant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Specialization {
    /// An integer has this value.
    Value(i128),
    /// A memref or tensor has these sizes.
    Shape(Vec<usize>),
}

/// Everything besides the program that affects the output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// How hard to work.
    pub opt_level: OptLevel,
    /// The platform to compile for, if not the host's.
    pub platform: Option<Platform>,
    /// The CPU to compile for by LLVM's name, if not the host's.
    pub cpu: Option<String>,
    /// The convention towards C, if not the one that the module asks for.
    pub convention: Option<Convention>,
    /// Which launches get code for a device. Code for C never has any.
    pub device_code: DeviceCode,
    /// Whether the code polls [`irjit_abi::call::Context::cancelled`].
    pub cancellable: bool,
    /// Whether calls have a limit on their memory, which a buffer that only saves time must not use up.
    pub is_memory_limited: bool,
    /// Whether the code tells the runtime which line of the source it has reached.
    pub profile: bool,
    /// Where the text was written, if the object is to have line tables for a debugger.
    pub line_tables: Option<Origin>,
    /// What is known of the entry's arguments, by position. The caller answers for it.
    pub specializations: Vec<(usize, Specialization)>,
    /// The positions of the entry's arguments that are given once, in order, if not those that have
    /// `irjit.weight`. Each must be a ranked array that is only read.
    pub weights: Option<Vec<usize>>,
    /// The user's settings, which by default are this process's. Only the CPU among them affects
    /// the output, through [`Target::of`](crate::Target::of).
    pub settings: &'static Settings,
    /// For tests: the planners choose among the legal plans at random, from this seed.
    pub plan_seed: Option<u64>,
}
