//! The subcommands.

mod check;
mod lower;

use anyhow::Result;

/// A subcommand with its arguments.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Parse and verify kernels, without LLVM
    Check(check::Check),
    /// Pre-lower the workspace's kernels, or compile one file for C
    Lower(lower::Lower),
}

impl Command {
    /// Does what the command line asks.
    pub fn execute(self) -> Result<()> {
        match self {
            Self::Check(check) => check.execute(),
            Self::Lower(lower) => lower.execute(),
        }
    }
}
