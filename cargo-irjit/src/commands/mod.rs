//! The subcommands.

mod bench;
mod check;
mod lower;
mod run;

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
    /// Time a kernel's calls
    Bench(bench::Bench),
}

impl Command {
    /// Does what the command line asks.
    pub fn execute(self) -> Result<()> {
        match self {
            Self::Check(check) => check.execute(),
            Self::Lower(lower) => lower.execute(),
            Self::Run(run) => run.execute(),
            Self::Bench(bench) => bench.execute(),
        }
    }
}
