//! The command line, in our spellings and in those of `mlir-runner`.

use crate::commands::Command;
use clap::{CommandFactory, Parser};
use irjit_compiler::{OptLevel, Options};
use irjit_ir::interface::Convention;
use std::ffi::OsString;

/// Checks, runs and pre-lowers MLIR kernels
#[derive(Parser)]
#[command(name = "cargo-irjit", bin_name = "cargo irjit", version, propagate_version = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// LLVM's passes and target options, which scripts pass to `mlir-runner`. irjit chooses its own.
const IGNORED_FLAGS: &[&str] = &[
    "adce",
    "dce",
    "dse",
    "early-cse",
    "gvn",
    "indvars",
    "inline",
    "instcombine",
    "licm",
    "march",
    "mattr",
    "mem2reg",
    "reassociate",
    "sccp",
    "simplifycfg",
    "slp-vectorizer",
    "sroa",
];

/// Reads the command line. Prints help or wrong usage itself, and exits.
pub fn parse(args: impl Iterator<Item = OsString>) -> Command {
    let mut args: Vec<OsString> = args.collect();
    // Cargo passes the subcommand's name first.
    if args.get(1).is_some_and(|first| first == "irjit") {
        args.remove(1);
    }
    if let Some(subcommand) =
        args.get(1).and_then(|name| Cli::command().find_subcommand(name).cloned())
    {
        let end = args.iter().position(|arg| arg == "--").unwrap_or(args.len());
        let flags: Vec<_> =
            args.drain(2..end).filter_map(|arg| respell(arg, &subcommand)).collect();
        args.splice(2..2, flags);
    }
    Cli::parse_from(args).command
}

/// LLVM's tools take every flag with one dash or two. Gives `arg` as clap knows it, or drops it.
fn respell(arg: OsString, subcommand: &clap::Command) -> Option<OsString> {
    let Some(flag) = arg.to_str().and_then(|arg| arg.strip_prefix("--").or(arg.strip_prefix('-')))
    else {
        return Some(arg);
    };
    let name = flag.split_once('=').map_or(flag, |(name, _)| name);
    if subcommand.get_arguments().any(|known| known.get_long() == Some(name)) {
        Some(format!("--{flag}").into())
    } else if matches!(name, "e" | "O0" | "O1" | "O2" | "O3") {
        Some(format!("-{flag}").into())
    } else if subcommand.get_name() == "run"
        && (name.starts_with("loop-") || IGNORED_FLAGS.contains(&name))
    {
        None
    } else {
        Some(arg)
    }
}

/// The flags that steer the compiler.
#[derive(clap::Args)]
pub struct Codegen {
    /// How hard to optimise. Results differ only where the IR lets floats be reordered
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 3, overrides_with = "level")]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,
    /// How memrefs are passed to and from C [default: the module's, else descriptor]
    #[arg(long)]
    convention: Option<ConventionName>,
    /// Draws the plans at random, as the generator does for the kernel of this seed
    #[arg(long, hide = true)]
    plan_seed: Option<u64>,
    /// Set by `bench --profile`.
    #[arg(skip)]
    pub is_profiled: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ConventionName {
    Descriptor,
    BarePtr,
}

impl Codegen {
    /// The compiler's options, for the host.
    pub fn options(&self) -> Options {
        let levels = [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3];
        Options {
            opt_level: levels[usize::from(self.level)],
            convention: self.convention.map(|name| match name {
                ConventionName::Descriptor => Convention::Descriptor,
                ConventionName::BarePtr => Convention::BarePointer,
            }),
            plan_seed: self.plan_seed,
            profile: self.is_profiled,
            ..Options::default()
        }
    }
}
