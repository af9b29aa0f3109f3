//! Generates kernels, and checks that every way of running them gives the same answer.
//!
//! ```sh
//! cargo run --release -p irjit-fuzz -- --count 20000
//! ```
//!
//! Kernels run in worker processes, so that a crash is a finding like any other. A failing kernel
//! is shrunk, then printed.

mod compare;
mod generate;
mod guarded;
mod upstream;

use anyhow::{Context, Result, bail};
use clap::Parser;
use generate::Recipe;
use rayon::prelude::*;
use std::process::{Command, ExitCode};

/// Kernels that one worker runs, and that MLIR's runner gets at once.
const BATCH: usize = 25;

#[derive(Parser)]
struct Args {
    /// The seed of the first kernel.
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many kernels to try.
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// Print the kernels instead of running them.
    #[arg(long)]
    print: bool,
    /// Do not compare with MLIR 22's runner.
    #[arg(long)]
    no_upstream: bool,
    /// Try only random plans, and not the planners' own.
    #[arg(long)]
    random_only: bool,
    /// Only compile the worker's kernels, into the disk cache.
    #[arg(long, hide = true, requires = "worker")]
    fill_cache: bool,
    /// Run these kernels in this process.
    #[arg(long, hide = true, num_args = 1..)]
    worker: Vec<Recipe>,
}

/// What became of some kernels.
#[derive(Default)]
struct Tally {
    /// Those that ran to their end, the same in every way.
    agreed: usize,
    /// Those of them that MLIR's runner confirmed.
    confirmed: usize,
    /// Those whose planted fault was caught, the same in every way.
    caught: usize,
    failed: usize,
}

fn main() -> Result<ExitCode> {
    let mut args = Args::parse();
    if args.fill_cache {
        for recipe in &args.worker {
            compare::fill_cache(&recipe.generate(), args.random_only)?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    if !args.worker.is_empty() {
        work(&args)?;
        return Ok(ExitCode::SUCCESS);
    }
    let recipes: Vec<_> = (args.first..args.first + args.count).map(Recipe::whole).collect();
    if args.print {
        recipes.iter().for_each(|recipe| println!("{}", recipe.generate().text));
        return Ok(ExitCode::SUCCESS);
    }
    args.no_upstream = args.no_upstream || !upstream::is_installed()?;

    let tallies: Vec<Tally> =
        recipes.par_chunks(BATCH).map(|batch| supervise(batch, &args)).collect();
    let total = |field: fn(&Tally) -> usize| tallies.iter().map(field).sum::<usize>();
    println!(
        "{} kernels: {} agreed ({} confirmed by MLIR's runner), {} planted faults caught, {} failed",
        args.count,
        total(|it| it.agreed),
        total(|it| it.confirmed),
        total(|it| it.caught),
        total(|it| it.failed),
    );
    Ok(ExitCode::from(u8::from(total(|it| it.failed) > 0)))
}

/// Runs kernels here, and prints how many agreed, were confirmed and were caught.
fn work(args: &Args) -> Result<()> {
    let mut finished = Vec::new();
    for recipe in &args.worker {
        let kernel = recipe.generate();
        finished
            .extend(compare::all_ways(&kernel, args.random_only)?.map(|digest| (kernel, digest)));
    }
    let (agreed, caught) = (finished.len(), args.worker.len() - finished.len());
    finished.retain(|(kernel, _)| kernel.is_legal && !args.no_upstream);
    println!("{agreed} {} {caught}", upstream::confirm(&finished)?);
    Ok(())
}

fn run_worker(recipes: &[Recipe], args: &Args) -> Result<Tally> {
    let output = Command::new(std::env::current_exe()?)
        .args(args.no_upstream.then_some("--no-upstream"))
        .args(args.random_only.then_some("--random-only"))
        .arg("--worker")
        .args(recipes.iter().map(Recipe::to_string))
        .env("IRJIT_CACHE", "off")
        .env("RUST_BACKTRACE", "0")
        .output()?;
    if !output.status.success() {
        bail!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    }
    let counts: Vec<usize> = String::from_utf8(output.stdout)?
        .split_whitespace()
        .map(str::parse)
        .collect::<Result<_, _>>()?;
    let [agreed, confirmed, caught] = counts[..].try_into().context("a worker's report")?;
    Ok(Tally { agreed, confirmed, caught, failed: 0 })
}

/// Halves a failing batch until the culprits stand alone.
fn supervise(recipes: &[Recipe], args: &Args) -> Tally {
    match (run_worker(recipes, args), recipes) {
        (Ok(tally), _) => tally,
        (Err(error), &[recipe]) => {
            let (smallest, error) = shrink(recipe, error, args);
            eprintln!("{}\n// Kernel {smallest} failed: {error:#}", smallest.generate().text);
            Tally { failed: 1, ..Tally::default() }
        }
        (Err(error), _) => {
            let (first, second) = recipes.split_at(recipes.len() / 2);
            let (a, b) = (supervise(first, args), supervise(second, args));
            if a.failed + b.failed == 0 {
                eprintln!("// The batch from {} failed, but not its halves: {error:#}", recipes[0]);
            }
            Tally {
                agreed: a.agreed + b.agreed,
                confirmed: a.confirmed + b.confirmed,
                caught: a.caught + b.caught,
                failed: (a.failed + b.failed).max(1),
            }
        }
    }
}

fn shrink(mut recipe: Recipe, mut error: anyhow::Error, args: &Args) -> (Recipe, anyhow::Error) {
    let failure = |recipe| Some((recipe, run_worker(&[recipe], args).err()?));
    while let Some(smaller) = recipe.smaller().into_iter().find_map(failure) {
        (recipe, error) = smaller;
    }
    (recipe, error)
}
