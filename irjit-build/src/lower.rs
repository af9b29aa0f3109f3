//! The artifacts that a folder should hold, and making it so.

use crate::Error;
use crate::targets::{Targets, options};
use irjit_abi::artifact::Header;
use irjit_abi::artifact::lowered::{FileName, KernelId};
use irjit_abi::platform::{Os, Platform};
use irjit_compiler::{Options, Specialization, on_threads};
use irjit_ir::generic::suffix;
use irjit_ir::interface::{Kernel, Variant};
use irjit_ir::{Program, blobs};
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Every public kernel of some programs, for every CPU that was asked for.
pub struct Plan<'p> {
    /// Where the files belong.
    pub folder: PathBuf,
    /// One for each file.
    pub jobs: Vec<Job<'p>>,
}

/// One kernel for one CPU.
pub struct Job<'p> {
    /// The kernel's module.
    pub program: &'p Program,
    /// The kernel.
    pub kernel: &'p Kernel,
    /// The values that it is compiled for, if any.
    variant: Option<&'p Variant>,
    /// The file to make.
    pub file: FileName,
    id: KernelId<'p>,
    /// The systems that the file must serve.
    systems: Vec<Os>,
}

impl<'p> Plan<'p> {
    /// Plans for each of `targets`.
    pub fn new(folder: PathBuf, programs: &'p [Program], targets: &Targets) -> Self {
        let mut jobs = Vec::new();
        for program in programs {
            let module = program.digest();
            let variants = program.called_kernels().flat_map(|kernel| {
                [None]
                    .into_iter()
                    .chain(kernel.variants.iter().map(Some))
                    .map(move |it| (kernel, it))
            });
            for (kernel, variant) in variants {
                let module = variant.map_or(module, |variant| variant.digest(module));
                let id = KernelId { module, symbol: &kernel.symbol };
                let calls_c = irjit_compiler::calls_c(program, id.symbol);
                let file_for = |&(platform, ref cpu): &(Platform, String)| {
                    let os = if calls_c { platform.os } else { Os::Linux };
                    let platform = Platform { os, ..platform };
                    FileName { stem: id.stem(), platform, cpu: cpu.clone() }
                };
                let files: Vec<_> = targets.iter().map(file_for).collect();
                jobs.extend(files.iter().map(|file| {
                    let served = files.iter().zip(targets).filter(|(other, _)| *other == file);
                    let systems = served.map(|(_, (platform, _))| platform.os).collect();
                    Job { program, kernel, variant, id, file: file.clone(), systems }
                }));
            }
        }
        // Two macro calls may have the same text, and two systems the same code.
        let mut seen = HashSet::new();
        jobs.retain(|job| seen.insert(job.file.clone()));
        Self { folder, jobs }
    }

    /// Whether the job's file is whole and current, or else why not. This needs no LLVM.
    pub fn verify(&self, job: &Job<'_>) -> Result<Header, String> {
        let header = job.id.verify(&self.folder, &job.file)?;
        match header.os {
            Some(own) if job.systems.iter().any(|&os| os != own) => {
                Err(format!("its code, of format {}, is for {} alone", header.version, own.name()))
            }
            _ => Ok(header),
        }
    }

    /// irjit's files that have no place in the plan.
    pub fn strays(&self) -> Vec<FileName> {
        let planned: HashSet<_> = self.jobs.iter().map(|job| &job.file).collect();
        let mut files = FileName::all_in(&self.folder);
        files.retain(|file| !planned.contains(file));
        files
    }

    /// Removes the [`strays`](Self::strays), and gives their names.
    pub fn remove_strays(&self) -> Result<Vec<FileName>, Error> {
        let strays = self.strays();
        for path in strays.iter().map(|file| self.folder.join(file.to_string())) {
            fs::remove_file(&path).map_err(|error| Error::io("remove", &path, &error))?;
        }
        if !strays.is_empty() {
            // This fails unless the folder is empty.
            _ = fs::remove_dir(&self.folder);
        }
        Ok(strays)
    }

    /// Does `jobs` on several threads, calls `done` after each, and counts the files that changed.
    pub fn compile(
        &self,
        jobs: &[&Job<'_>],
        threads: usize,
        done: &(dyn Fn(&Job<'_>) + Sync),
    ) -> Result<usize, Error> {
        let next = AtomicUsize::new(0);
        let work = || {
            let mut changed = 0;
            while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
                let outcome = job.compile().and_then(|bytes| self.write(&job.file, &bytes));
                let stop_all = |_: &Error| next.store(jobs.len(), Ordering::Relaxed);
                changed += usize::from(outcome.inspect_err(stop_all)?);
                done(job);
            }
            Ok(changed)
        };
        on_threads(threads.min(jobs.len()), work).into_iter().sum()
    }

    /// Leaves a file that is right already untouched, so that cargo rebuilds nothing.
    fn write(&self, file: &FileName, bytes: &[u8]) -> Result<bool, Error> {
        let path = self.folder.join(file.to_string());
        if fs::read(&path).is_ok_and(|old| old == bytes) {
            return Ok(false);
        }
        let written = fs::create_dir_all(&self.folder).and_then(|()| fs::write(&path, bytes));
        written.map(|()| true).map_err(|error| Error::io("write", &path, &error))
    }
}

impl Job<'_> {
    /// The kernel's name and place, for messages.
    pub fn describe(&self) -> String {
        let (source, Kernel { name, span, .. }) = (&self.program.source, self.kernel);
        let (file, line) = (source.file_of(*span), source.position(*span).line);
        format!("`{name}`{} ({file}:{line})", suffix(source.bindings()))
    }

    fn compile(&self) -> Result<Vec<u8>, Error> {
        let FileName { platform, cpu, .. } = &self.file;
        let values = self.variant.iter().flat_map(|variant| &variant.0);
        let specializations =
            values.map(|&(at, value)| (at, Specialization::Value(value))).collect();
        let options = Options { specializations, ..options(*platform, cpu) };
        let artifact = irjit_compiler::compile_entry(self.program, self.id.symbol, &options)
            .map_err(|error| Error::new(format!("cannot lower {}: {error}", self.describe())))?;
        let mut bytes = Vec::new();
        let key = self.id.key(platform.arch, cpu, &artifact.features);
        // The macro embeds each blob once, for all the artifacts of its module.
        let blobs: Vec<_> = blobs::find(self.program.source.text()).map(|it| it.bytes).collect();
        let numbers: HashMap<&[u8], _> = blobs.iter().map(|it| &it[..]).zip(0..).collect();
        artifact
            .encode_naming(key, cpu, &|data| numbers.get(data).copied(), &mut bytes)
            .map_err(Error::new)?;
        Ok(bytes)
    }
}
