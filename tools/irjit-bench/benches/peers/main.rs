//! Times irjit beside its peers: `cargo bench -p irjit-bench -- [FILTER]... [--write]`.
//!
//! A filter picks the cases and figures whose names contain it. `--write` puts the results in
//! `docs/performance.md`, which also tells the method.

mod cases;
mod contenders;
mod data;
mod figures;
mod measure;
mod plain;
mod report;
mod tools;

use anyhow::{Context, Result, ensure};
use cases::Case;
use contenders::Peer;
use contenders::ours::{self, Bare, Wrapped};
use figures::FIGURES;
use irjit::OptLevel;
use measure::{Answer, Contender, Slack};
use report::{Report, Row};

fn main() -> Result<()> {
    let (flags, filters): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it.starts_with('-'));
    let has = |flag: &str| flags.iter().any(|it| it == flag);
    if !has("--bench") {
        println!("The benchmark runs only under `cargo bench`.");
        return Ok(());
    }
    ensure!(!has("--write") || filters.is_empty(), "`--write` needs a whole run, with no filter");
    // OpenBLAS must find the CPU for itself, and neither it nor oneDNN may start threads.
    // SAFETY: there is no other thread yet.
    unsafe {
        std::env::remove_var("OPENBLAS_CORETYPE");
        std::env::remove_var("OPENBLAS_L2_SIZE");
        std::env::set_var("OPENBLAS_NUM_THREADS", "1");
        std::env::set_var("OMP_NUM_THREADS", "1");
    }
    let is_picked = |name: &str| filters.is_empty() || filters.iter().any(|it| name.contains(it));
    let names = || cases::all().map(|it| it.name).chain(FIGURES.iter().map(|it| it.0));
    ensure!(
        names().any(is_picked),
        "the filter picks none of {}",
        Vec::from_iter(names()).join(", ")
    );
    // Off the main thread, glibc may unmap a large result after every call, or may not, depending
    // on which cases ran before.
    let one_thread =
        rayon_core::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build()?;
    let report = one_thread.install(|| run(&is_picked))?;
    if has("--write") { report.write() } else { Ok(()) }
}

fn run(is_picked: &impl Fn(&str) -> bool) -> Result<Report> {
    let (mut report, mut peers) = (Report::default(), Vec::new());
    for (name, peer) in contenders::find_peers() {
        match peer {
            Ok(peer) => {
                report.peers.push((name, peer.version()));
                peers.push(peer);
            }
            Err(error) => report.notes.push(format!(
                "{name} is missing ({error}): see `tools/irjit-bench/install-peers`."
            )),
        }
    }
    print!("{}", report.heading());
    for case in cases::all().filter(|it| is_picked(it.name)) {
        let row =
            run_case(case, &peers, &mut report).with_context(|| format!("in {}", case.name))?;
        print!("{}", row.line());
        report.rows.push(row);
    }
    for (name, measure) in FIGURES.iter().filter(|it| is_picked(it.0)) {
        match measure() {
            Ok(figures) => report.figures.extend(figures),
            Err(error) => {
                report.notes.push(format!("The figure `{name}` was not measured: {error:#}."))
            }
        }
    }
    print!("{}", report.summary());
    Ok(report)
}

/// A wrong answer from irjit ends the run. A peer that gives one is left out of the case.
fn run_case(case: &Case, peers: &[Box<dyn Peer>], report: &mut Report) -> Result<Row> {
    let mut data = case.data();
    let answer = Answer::new(&mut data, plain::find(case.kernel).context("no reference")?);
    let (mut wrapped, mut checked, mut unchecked) =
        (Wrapped(case.call), Bare::checked(case)?, Bare::unchecked(case)?);
    let mut field: Vec<&mut dyn Contender> = vec![&mut wrapped, &mut checked, &mut unchecked];
    for ours in &mut field {
        answer.check(&mut data, *ours, Slack::NONE).context("irjit failed")?;
    }
    let slack = case.slack_for_peers();
    let mut entries = Vec::new();
    for (peer, (name, _)) in peers.iter().zip(&report.peers) {
        let entry = peer.enter(case, &data).and_then(|mut entry| {
            entry.iter_mut().try_for_each(|it| answer.check(&mut data, &mut **it, slack))?;
            Ok(entry)
        });
        match entry {
            Ok(entry) => entries.extend(entry.map(|it| (*name, it))),
            Err(error) => {
                report.notes.push(format!("{name} is left out of {}: {error:#}.", case.name))
            }
        }
    }
    field.extend(entries.iter_mut().map(|(_, it)| &mut **it as &mut dyn Contender));
    let times = measure::race(&mut data, &mut field)?;
    let peers = entries.iter().map(|it| it.0).zip(times[3..].iter().copied()).collect();
    let compiling = ours::compile_time(case.kernel, OptLevel::O3, 2)?;
    Ok(Row { case: *case, ours: times[0], peers, checks: times[1] / times[2], compiling })
}
