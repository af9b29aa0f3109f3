//! `cargo irjit lower` without a file: keeps each package's `irjit-lowered/` current.

use crate::failure::{keep_going, usage};
use crate::output::{self, count};
use crate::report::MessageFormat;
use crate::workspace::{Member, Selection, public};
use anyhow::{Context, Result, ensure};
use irjit_abi::artifact::Arch;
use irjit_abi::artifact::lowered::{FOLDER, FileName};
use irjit_build::lower::{self, Plan};
use std::collections::BTreeSet;
use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

pub fn execute(
    selection: &Selection,
    arches: &[Arch],
    cpus: &[String],
    only_check: bool,
) -> Result<()> {
    let arches = match arches {
        [] => vec![Arch::HOST.ok_or_else(|| usage("kernels do not run here: name a `--target`"))?],
        named => named.to_vec(),
    };
    let targets = lower::targets(&arches, cpus).map_err(usage)?;
    let mut kernels = 0;
    keep_going(selection.members()?, |member| {
        let mut programs = Vec::new();
        member.load(MessageFormat::Human, &mut programs)?;
        kernels += programs.iter().flat_map(public).count();
        let plan = Plan::new(member.package.root.join(FOLDER), &programs, &targets);
        if only_check { check(&member, &plan) } else { update(&member, &plan) }
    })?;
    let cpus: Vec<&str> = targets.iter().map(|(_, cpu)| cpu.as_str()).collect();
    let verb = if only_check { "Fresh" } else { "Lowered" };
    output::status(verb, format_args!("{} for {}", count(kernels, "kernel"), cpus.join(", ")));
    Ok(())
}

fn check(member: &Member, plan: &Plan<'_>) -> Result<()> {
    let folder = member.package.show(&plan.folder);
    let faults = plan.jobs.iter().filter_map(|job| {
        let reason = plan.verify(job).err()?;
        Some(format!("\n  {} needs {}, but {reason}", job.describe(), job.file))
    });
    let strays = plan.strays().into_iter().map(|file| format!("\n  {file} is left over"));
    let faults: String = faults.chain(strays).collect();
    ensure!(faults.is_empty(), "{folder} is stale: run `cargo irjit lower`{faults}");
    Ok(())
}

fn update(member: &Member, plan: &Plan<'_>) -> Result<()> {
    let (jobs, done): (Vec<_>, _) = (plan.jobs.iter().collect(), AtomicUsize::new(0));
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let changed = plan.compile(&jobs, threads, &|job| {
        let (done, all) = (done.fetch_add(1, Ordering::Relaxed) + 1, jobs.len());
        output::progress(format_args!("{:>12} {done}/{all}: {:.40}", "Lowering", job.kernel.name));
    });
    output::progress("");
    // Also after a failure: some files may be new, and the next run will find them unchanged.
    if !matches!(changed, Ok(0)) {
        touch_sources(member)?;
    }
    let (changed, folder) = (changed?, member.package.show(&plan.folder));
    if changed > 0 {
        output::status("Wrote", format_args!("{} in {folder}", count(changed, "file")));
    }
    let removed = plan.remove_strays()?;
    if !removed.is_empty() {
        output::status(
            "Removed",
            format_args!("{} in {folder}", count(removed.len(), "stale file")),
        );
    }
    warn_of_lost_targets(plan, &removed);
    Ok(())
}

/// Cargo watches the artifacts that a macro embedded, but cannot know of new ones.
fn touch_sources(member: &Member) -> Result<()> {
    let files: BTreeSet<_> = member.scan.calls.iter().map(|call| &call.file).collect();
    files.into_iter().try_for_each(|path| {
        let touched = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        touched.with_context(|| format!("cannot mark {} for rebuilding", path.display()))
    })
}

fn warn_of_lost_targets(plan: &Plan<'_>, removed: &[FileName]) {
    let is_lost = |arch: &Arch| {
        removed.iter().any(|file| file.arch == *arch)
            && plan.jobs.iter().all(|job| job.file.arch != *arch)
    };
    for arch in Arch::ALL.into_iter().filter(is_lost).filter(|_| !plan.jobs.is_empty()) {
        let arch = arch.name();
        output::say(format_args!(
            "note: stale code for {arch} was removed too: `--target {arch}-unknown-linux-gnu` renews it"
        ));
    }
}
