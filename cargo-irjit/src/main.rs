//! `cargo irjit`: checks, runs and pre-lowers kernels. It is a thin layer over irjit's crates.
//!
//! | Module | Job |
//! |---|---|
//! | [`cli`] | The command line, in our spellings and `mlir-runner`'s |
//! | [`commands`] | One file for each subcommand |
//! | [`subject`], [`runner`], [`value`] | Which kernel to call, the call, and its values |
//! | [`input`], [`workspace`] | IR from files, and from a workspace's crates |
//! | [`output`], [`report`] | Text, files and messages |
//! | [`failure`] | What each exit status means |

mod cli;
mod commands;
mod failure;
mod input;
mod output;
mod report;
mod runner;
mod subject;
mod value;
mod workspace;

use std::process::ExitCode;

/// Both the compiler and kernels recurse. A stack of our own makes their room independent of
/// `ulimit -s`.
const STACK_BYTES: usize = 64 << 20;

fn main() -> ExitCode {
    let worker = std::thread::Builder::new().name("irjit".into()).stack_size(STACK_BYTES);
    let outcome = match worker.spawn(|| cli::parse(std::env::args_os()).execute()) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(anyhow::Error::new(error).context("cannot start a thread")),
    };
    outcome.map_or_else(|error| failure::exit(&error), |()| ExitCode::SUCCESS)
}
