//! Finds a package's kernels by reading its sources, without building it.
//!
//! `files` walks the module tree and notes imports and macro calls, `names` decides which of those
//! calls are irjit's, and this module gets their text. No `cfg` is evaluated.

mod files;
mod names;

use crate::package::Package;
use files::{RustFile, Site};
use irjit_ir::embedded::{self, Cause, Kind, Macro, Surroundings, Token};
use irjit_ir::{Diagnostic, Program, Source, Span, generic};
use names::Names;
use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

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
    /// Its IR, once for each combination of types.
    pub instances: Vec<Source>,
    /// The whole of each file in which the IR may be written.
    pub files: Vec<Source>,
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
    /// A macro's arguments are not of its form.
    BadCall,
    /// A Rust file, or one that a macro names, cannot be read.
    Unreadable,
    /// A macro's argument names a variable that is not set.
    Unset,
    /// A macro's argument is known only once other macros are expanded.
    Hidden,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.source.place(self.span), self.message)
    }
}

/// What `env!` gives in a package's crates, or why that cannot be learnt.
pub type Variables<'v> = &'v dyn Fn(&str) -> Result<Option<String>, String>;

impl Scan {
    /// Reads every target of `package`. It runs the build script only if a macro's argument needs a
    /// variable that may come from there.
    pub fn of(package: &Package) -> Self {
        let from_script = LazyCell::new(|| package.run_build_script());
        Self::with(package, &|name| match name {
            "CARGO_MANIFEST_DIR" => Ok(package.root.to_str().map(String::from)),
            "CARGO_PKG_NAME" => Ok(Some(package.name.clone())),
            _ => {
                let own = from_script.as_ref().map_err(String::clone)?.get(name).cloned();
                Ok(own.or_else(|| std::env::var(name).ok().filter(|_| name != "OUT_DIR")))
            }
        })
    }

    /// As [`Self::of`], given the variables.
    pub fn with(package: &Package, variables: Variables<'_>) -> Self {
        let (files, unreadable) = files::read_all(package);
        let names = Names::of(package, &files);
        let mut scan = Self::default();
        // Kernels in such a file would seem to be gone, and their artifacts would be removed.
        for (path, reason) in unreadable {
            let (source, span) = (Source::new(&package.show(&path), ""), Span::default());
            let message = format!("cannot look for kernels in this file: {reason}");
            scan.problems.push(Problem { trouble: Trouble::Unreadable, source, span, message });
        }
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
                    scan.add(
                        Around { package, file, variables, files: Vec::new(), failure: None },
                        site,
                        which,
                    );
                }
            }
        }
        scan
    }

    /// The calls, without those that include a file again.
    pub fn modules(&self) -> impl Iterator<Item = &Call> {
        let mut seen = HashSet::new();
        self.calls.iter().filter(move |Call { instances, .. }| {
            let bindings: Vec<_> = instances.iter().map(Source::bindings).collect();
            seen.insert((instances[0].origin(), bindings))
        })
    }

    fn add(&mut self, mut around: Around<'_>, site: &Site, which: Macro) {
        let (file, tokens) = (around.file, around.file.arguments(site.arguments.clone()));
        let arguments = embedded::arguments(which, &tokens, &mut around);
        let (paths, mut files): (Vec<_>, Vec<_>) = around.files.into_iter().unzip();
        self.files.extend(paths);
        let error = match arguments {
            Ok(arguments) => {
                files.push(file.source.clone());
                let instances = arguments.instances;
                return self.calls.push(Call { file: file.path.clone(), instances, files });
            }
            Err(error) => error,
        };
        let trouble = match error.cause {
            Cause::Malformed if has_fragments(&tokens) => {
                let message = "these kernels are not checked or pre-lowered: a scan of the source \
                               does not expand `macro_rules!`";
                return self.complain(Trouble::Hidden, file, site.span, message.to_owned());
            }
            Cause::Malformed => Trouble::BadCall,
            Cause::Unreadable => Trouble::Unreadable,
            Cause::Unset => Trouble::Unset,
        };
        let message = around.failure.unwrap_or(error.message);
        self.complain(trouble, file, error.site.unwrap_or(site.span), message);
    }

    fn complain(&mut self, trouble: Trouble, file: &RustFile, span: Span, message: String) {
        self.problems.push(Problem { trouble, source: file.source.clone(), span, message });
    }
}

/// Whether the tokens lie in a `macro_rules!`, and name one of its fragments.
fn has_fragments(tokens: &[Token<Span>]) -> bool {
    tokens.iter().any(|Token(kind, _)| match kind {
        Kind::Group(inner) => has_fragments(inner),
        kind => matches!(kind, Kind::Punct('$')),
    })
}

/// The surroundings of one call.
struct Around<'a> {
    package: &'a Package,
    file: &'a RustFile,
    variables: Variables<'a>,
    /// What has been read.
    files: Vec<(PathBuf, Source)>,
    /// Why a variable could not be learnt.
    failure: Option<String>,
}

impl Surroundings<Span> for Around<'_> {
    fn read(&mut self, path: &Path, beside: Option<&Span>) -> Result<Source, String> {
        let folder = beside.and(self.file.path.parent()).unwrap_or(&self.package.root);
        let path = folder.join(path);
        self.package.read(&path).inspect(|source| self.files.push((path, source.clone())))
    }

    fn variable(&mut self, name: &str) -> Option<String> {
        (self.variables)(name).unwrap_or_else(|reason| {
            self.failure = Some(format!("cannot learn `{name}`: {reason}"));
            None
        })
    }
}

impl Call {
    /// The text, whichever the instance.
    pub fn source(&self) -> &Source {
        &self.instances[0]
    }

    /// Parses and verifies each instance, as the macro will.
    pub fn load(&self) -> Result<Vec<Program>, Vec<Diagnostic>> {
        let programs = self.instances.iter().map(irjit_ir::load).collect::<Result<Vec<_>, _>>();
        let programs = programs.map_err(|errors| errors.to_vec())?;
        let public = programs[0].interface.kernels.iter().filter(|kernel| kernel.public);
        let mut errors = without_rust_form(&programs[0]);
        if errors.is_empty() {
            errors.extend(public.filter_map(|kernel| generic::signature(kernel, &programs).err()));
        }
        if errors.is_empty() { Ok(programs) } else { Err(errors) }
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
