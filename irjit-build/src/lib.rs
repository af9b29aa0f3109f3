//! Pre-lowers a crate's [irjit](https://docs.rs/irjit) kernels while it is built, so that its
//! binaries need no LLVM and never wait for a compiler.
//!
//! ```toml
//! [dependencies]
//! irjit = { version = "0.1", default-features = false }
//!
//! [build-dependencies]
//! irjit-build = "0.1"
//! ```
//!
//! ```no_run
//! // build.rs
//! fn main() -> Result<(), irjit_build::Error> {
//!     irjit_build::Build::new().run()
//! }
//! ```
//!
//! It reads the crate's sources to find each `kernels!` and `include_kernels!`, and compiles their
//! kernels for the build's target with the LLVM of the Rust toolchain. The macros then embed the
//! results. It follows `concat!`, `include_str!` and `env!`, so a file that the script has written
//! to `OUT_DIR` is found too. It cannot see a call that another macro makes, nor one in a doctest
//! or in generated Rust: name the text of those with [`Build::file`].
//!
//! With the `cuda` feature, `gpu` kernels are pre-lowered for CUDA devices too.

#![forbid(unsafe_code)]
#![allow(clippy::needless_doctest_main)]

mod error;
#[doc(hidden)]
pub mod lower;
#[doc(hidden)]
pub mod package;
#[doc(hidden)]
pub mod scan;
#[doc(hidden)]
pub mod targets;

pub use error::Error;

use irjit_abi::artifact::lowered::FOLDER;
use irjit_abi::platform::Platform;
use lower::Plan;
use package::Package;
use scan::{Call, Scan, Trouble};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The folders in which cargo finds new targets on its own.
const TARGET_FOLDERS: [&str; 4] = ["src/bin", "examples", "tests", "benches"];

/// The settings for pre-lowering from `build.rs`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Build {
    cpus: Vec<String>,
    files: Vec<PathBuf>,
}

impl Build {
    /// Compiles for the baseline of the target, and on x86-64 also for AVX2 and AVX-512. The best
    /// that the machine can run is picked at run time.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles for this CPU, by LLVM's name, instead of the default ones. Call it once for each.
    pub fn cpu(mut self, name: impl Into<String>) -> Self {
        self.cpus.push(name.into());
        self
    }

    /// Also pre-lowers the IR in this file, such as one that the build script has made. A macro
    /// that has the same text then embeds the code. A relative path starts at `Cargo.toml`.
    ///
    /// ```no_run
    /// # fn generate() -> String { String::new() }
    /// let path = std::path::Path::new(&std::env::var("OUT_DIR")?).join("made.mlir");
    /// std::fs::write(&path, generate())?;
    /// irjit_build::Build::new().file(&path).run()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.files.push(path.as_ref().to_owned());
        self
    }

    /// Pre-lowers the kernels that have changed, and tells cargo what they depend on. It does
    /// nothing for a target on which kernels do not run.
    ///
    /// # Errors
    /// If it is not called from a build script, if a kernel is invalid or its file cannot be read,
    /// if a CPU is unknown, or if there is no LLVM.
    pub fn run(&self) -> Result<(), Error> {
        std::thread::scope(|scope| {
            let worker = std::thread::Builder::new().stack_size(irjit_compiler::STACK_SIZE);
            let worker = worker.spawn_scoped(scope, || self.lower());
            let worker =
                worker.map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn lower(&self) -> Result<(), Error> {
        let (root, out) = (cargo_variable("CARGO_MANIFEST_DIR")?, cargo_variable("OUT_DIR")?);
        let manifest = root.join("Cargo.toml");
        println!("cargo::rerun-if-changed={}", manifest.display());
        let Some(platform) = cargo_variable("TARGET")?.to_str().and_then(Platform::of_triple)
        else {
            return Ok(());
        };
        let package = Package::at(&root);
        let mut scan = Scan::with(&package, &|name| {
            println!("cargo::rerun-if-env-changed={name}");
            Ok(env::var(name).ok())
        });
        for path in self.files.iter().map(|path| root.join(path)) {
            let source = package.read(&path).map_err(|reason| {
                Error::new(format!("cannot read {}: {reason}", path.display()))
            })?;
            // A macro that has this text knows its type parameters.
            if !scan.calls.iter().any(|call| call.source().text() == source.text()) {
                scan.calls.push(Call {
                    file: path.clone(),
                    instances: vec![source],
                    files: Vec::new(),
                });
            }
            scan.files.push(path);
        }
        // Naming a path that does not exist, or that the script writes, would rerun it on every build.
        let folders = TARGET_FOLDERS.map(|folder| root.join(folder));
        let is_input = |path: &&PathBuf| path.exists() && !path.starts_with(&out);
        for path in scan.files.iter().chain(&folders).filter(is_input) {
            println!("cargo::rerun-if-changed={}", path.display());
        }
        println!("cargo::rerun-if-env-changed=IRJIT_LLVM");

        // rustc has better words for the other troubles, and only where they matter.
        if let Some(problem) = scan.problems.iter().find(|it| it.trouble == Trouble::Unreadable) {
            return Err(Error::new(problem));
        }
        let programs = scan.modules().map(|call| {
            call.load().map_err(|errors| {
                let rendered = errors.iter().map(|error| error.render(call.source(), false));
                Error::new(format!("\n{}", rendered.collect::<Vec<_>>().join("\n\n")))
            })
        });
        let programs =
            Vec::from_iter(programs.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        let plan = Plan::new(out.join(FOLDER), &programs, &targets::exactly(platform, &self.cpus)?);
        update(&plan, &out.join("irjit-compiler.txt"))
    }
}

/// Compiles what is missing, or everything if `stamp` names another compiler than this one.
fn update(plan: &Plan<'_>, stamp: &Path) -> Result<(), Error> {
    let compiler =
        format!("{} {:?}", irjit_compiler::BUILD, irjit_abi::settings::Settings::get().llvm);
    let is_same = fs::read_to_string(stamp).is_ok_and(|last| last == compiler);
    let jobs: Vec<_> =
        plan.jobs.iter().filter(|job| !is_same || plan.verify(job).is_err()).collect();
    let threads = env::var("NUM_JOBS").ok().and_then(|count| count.parse().ok());
    plan.compile(&jobs, threads.unwrap_or(1), &|_| {})?;
    plan.remove_strays()?;
    fs::write(stamp, compiler).map_err(|error| Error::io("write", stamp, &error))
}

fn cargo_variable(name: &str) -> Result<PathBuf, Error> {
    let missing = || Error::new(format!("{name} is not set: call irjit-build from `build.rs`"));
    env::var_os(name).map(PathBuf::from).ok_or_else(missing)
}
