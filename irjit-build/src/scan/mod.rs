//! Finds a package's kernels by reading its sources, without building it.
//!
//! `files` walks the module tree and notes imports and macro calls, `names` decides which of those
//! calls are irjit's, and this module gets their text. No `cfg` is evaluated.

mod files;
mod names;

use crate::package::Package;
use files::{RustFile, Site};
use irjit_abi::trap::Position;
use irjit_ir::embedded::Embedded;
use irjit_ir::{Diagnostic, Program, Source, Span};
use names::{Macro, Names};
use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::path::PathBuf;

/// What a package's sources hold.
#[derive(Default)]
pub struct Scan {
    /// The calls of irjit's macros, in the order of the module tree.
    pub calls: Vec<Call>,
    /// What may hide a kernel.
    pub problems: Vec<Problem>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

/// A call of `kernels!` or `include_kernels!`.
pub struct Call {
    /// The Rust file that has it.
    pub file: PathBuf,
    /// Its IR.
    pub text: Embedded,
    /// The whole of the file in which the IR is written.
    pub whole: Source,
}

/// A place in a Rust file that the scan could not see into.
pub struct Problem {
    /// Its kind.
    pub trouble: Trouble,
    /// The file.
    pub source: Source,
    /// The place.
    pub span: Span,
    /// What is wrong.
    pub message: String,
}

/// A kind of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// A file is not Rust.
    BadRust,
    /// The file of an `include_kernels!` cannot be read.
    MissingIr,
    /// A macro's argument is known only once other macros are expanded.
    Hidden,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.source.position(self.span);
        write!(f, "{}:{line}:{column}: {}", self.source.name(), self.message)
    }
}

impl Scan {
    /// Reads every target of `package`.
    pub fn of(package: &Package) -> Self {
        let files = files::read_all(package);
        let names = Names::of(package, &files);
        let mut scan = Self::default();
        for file in &files {
            scan.files.push(file.path.clone());
            // A package that has no use for irjit may be in any state.
            let matters = !package.irjit_names.is_empty() || file.source.text().contains("kernels");
            if let Some((span, reason)) = file.syntax_error.as_ref().filter(|_| matters) {
                let message = format!("cannot look for kernels in this file: {reason}");
                scan.complain(Trouble::BadRust, file, *span, message);
            }
            for site in &file.sites {
                if let Some(which) = names.resolve(file, &site.path) {
                    scan.add(package, file, site, which);
                }
            }
        }
        scan
    }

    /// The calls, without those that include a file again.
    pub fn modules(&self) -> impl Iterator<Item = &Call> {
        let mut seen = HashSet::new();
        self.calls
            .iter()
            .filter(move |call| seen.insert((call.whole.name(), call.text.source.start())))
    }

    fn add(&mut self, package: &Package, file: &RustFile, site: &Site, which: Macro) {
        let Some(literal) = &site.literal else {
            let message = "these kernels are not checked or pre-lowered: a scan of the source sees \
                           only an argument that is a string literal";
            return self.complain(Trouble::Hidden, file, site.span, message.to_owned());
        };
        let (text, whole) = match which {
            Macro::Inline => {
                let token = &file.source.text()[literal.span.range()];
                let (name, at) = (file.source.name(), file.source.position(literal.span));
                // rustc drops the carriage returns before a macro sees its text.
                let [token, value] = [token, &literal.value].map(|it| it.replace("\r\n", "\n"));
                (Embedded::literal(&token, &value, name, at), file.source.clone())
            }
            Macro::Include => {
                let path = package.root.join(&literal.value);
                let read = Source::read_file(&path).map_err(|error| error.to_string());
                match read.and_then(|bytes| Source::from_bytes(&package.show(&path), bytes)) {
                    Ok(source) => {
                        self.files.push(path);
                        (Embedded::file(source.clone()), source)
                    }
                    Err(reason) => {
                        let message = format!("cannot read `{}`: {reason}", literal.value);
                        return self.complain(Trouble::MissingIr, file, literal.span, message);
                    }
                }
            }
        };
        self.calls.push(Call { file: file.path.clone(), text, whole });
    }

    fn complain(&mut self, trouble: Trouble, file: &RustFile, span: Span, message: String) {
        self.problems.push(Problem { trouble, source: file.source.clone(), span, message });
    }
}

impl Call {
    /// Parses and verifies the IR, as the macro will. Errors point into `text.written`.
    pub fn load(&self) -> Result<Program, Vec<Diagnostic>> {
        let errors = match irjit_ir::load(&self.text.source) {
            Ok(program) => match without_rust_form(&program) {
                errors if errors.is_empty() => return Ok(program),
                errors => errors,
            },
            Err(errors) => errors.to_vec(),
        };
        Err(errors.into_iter().map(|error| self.text.relocate(error)).collect())
    }
}

/// The errors in the signatures of public kernels, and of the Rust functions that they may call.
fn without_rust_form(program: &Program) -> Vec<Diagnostic> {
    let interface = &program.interface;
    let public = || interface.kernels.iter().filter(|kernel| kernel.public);
    let reached: BTreeSet<_> = public().flat_map(|it| &it.imports).collect();
    let hosts = reached.into_iter().filter_map(|&at| match &interface.imports[at].provider {
        irjit_ir::interface::Provider::Host(signature) => Some(signature),
        _ => None,
    });
    let signatures = public().map(|kernel| &kernel.signature).chain(hosts);
    signatures.filter_map(|signature| signature.as_ref().err().cloned()).collect()
}

#[cfg(test)]
mod tests;
