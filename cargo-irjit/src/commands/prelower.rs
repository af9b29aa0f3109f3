//! `cargo irjit lower` without a file: keeps each package's `irjit-lowered/` current.

use crate::failure::{keep_going, usage};
use crate::output::{self, count};
use crate::report::MessageFormat;
use crate::workspace::{Member, Selection, public};
use anyhow::{Context, Result, ensure};
use irjit_abi::artifact::lowered::FOLDER;
use irjit_build::lower::Plan;
use irjit_build::targets::{self, Request, Targets};
use std::collections::BTreeSet;
use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

pub fn execute(selection: &Selection, flags: &Request, only_check: bool) -> Result<()> {
    let mut kernels = 0;
    keep_going(selection.members()?, |member| {
        let mut programs = Vec::new();
        member.load(MessageFormat::Human, &mut programs)?;
        let own = programs.iter().flat_map(public).count();
        kernels += own;
        // A package without kernels needs no code, whichever CPUs are named for the others.
        let targets = match own {
            0 => Targets::new(),
            _ => targets::of_package(&member.package, flags).map_err(usage)?,
        };
        let plan = Plan::new(member.package.root.join(FOLDER), &programs, &targets);
        if only_check { check(&member, &plan) } else { update(&member, &plan) }?;
        if own > 0 {
            let (own, package) = (count(own, "kernel"), &member.package.name);
            let verb = if only_check { "Fresh" } else { "Lowered" };
            output::status(verb, format_args!("{own} of {package} for {}", describe(&targets)));
        }
        Ok(())
    })?;
    if kernels == 0 {
        output::status("Found", "no kernels");
    }
    Ok(())
}

/// `x86_64 (x86-64, x86-64-v3), aarch64 (generic)`
fn describe(targets: &Targets) -> String {
    let groups = targets.chunk_by(|a, b| a.0 == b.0).map(|group| {
        let cpus: Vec<&str> = group.iter().map(|(_, cpu)| cpu.as_str()).collect();
        format!("{} ({})", group[0].0, cpus.join(", "))
    });
    groups.collect::<Vec<_>>().join(", ")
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
    Ok(())
}

/// Cargo watches the artifacts that a macro embedded, but cannot know of new ones.
fn touch_sources(member: &Member) -> Result<()> {
    let files: BTreeSet<_> = member.scan.calls.iter().map(|call| &call.file).collect();
    files.into_iter().try_for_each(|path| {
        // Windows sets the time only of a file that is open for writing.
        let file = File::options().read(true).write(cfg!(windows)).open(path);
        let touched = file.and_then(|file| file.set_modified(SystemTime::now()));
        touched.with_context(|| format!("cannot mark {} for rebuilding", path.display()))
    })
}
