//! The subcommands.

mod bench;
mod check;
mod doctor;
mod explain;
mod list;
mod lower;
mod prelower;
mod run;
mod split_weights;

use anyhow::Result;

/// A subcommand with its arguments.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Parse and verify kernels, without LLVM
    Check(check::Check),
    /// Compile a kernel and call it, as `mlir-runner` would
    Run(run::Run),
    /// Pre-lower the workspace's kernels, or compile one file for C
    Lower(lower::Lower),
    /// Show the workspace's kernels with their places and Rust signatures
    List(list::List),
    /// Say what the compiler does with each line, and why
    Explain(explain::Explain),
    /// Time a kernel's calls
    Bench(bench::Bench),
    /// Move an exported model's large constants to a safetensors file, and mark its weights
    SplitWeights(split_weights::SplitWeights),
    /// Show which LLVM, CPU, GPU and cache are used, and what to do if one is missing
    Doctor,
}

impl Command {
    /// Does what the command line asks.
    pub fn execute(self) -> Result<()> {
        match self {
            Self::Check(check) => check.execute(),
            Self::Run(run) => run.execute(),
            Self::Lower(lower) => lower.execute(),
            Self::List(list) => list.execute(),
            Self::Explain(explain) => explain.execute(),
            Self::Bench(bench) => bench.execute(),
            Self::SplitWeights(split) => split.execute(),
            Self::Doctor => doctor::execute(),
        }
    }
}
