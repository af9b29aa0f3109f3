//! The kernels of a cargo workspace.

use crate::failure::{Failure, keep_going, usage};
use crate::report::{MessageFormat, place};
use anyhow::Result;
use irjit_build::package::Package;
use irjit_build::scan::{Scan, Trouble};
use irjit_ir::diagnostic::nearest;
use irjit_ir::interface::Kernel;
use irjit_ir::{Program, Source};
use std::path::PathBuf;

/// Each flag names it, as `next_help_heading` would also take the flags that follow a [`Selection`].
const HEADING: &str = "Workspace";

/// Cargo's flags for choosing packages.
#[derive(clap::Args)]
pub struct Selection {
    /// Only this package
    #[arg(short, long = "package", value_name = "NAME", conflicts_with = "workspace")]
    #[arg(help_heading = HEADING)]
    packages: Vec<String>,
    /// Every package, as is the default
    #[arg(long, help_heading = HEADING)]
    workspace: bool,
    /// Not this package
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    exclude: Vec<String>,
    /// The Cargo.toml of the workspace or of a member
    #[arg(long, value_name = "PATH", help_heading = HEADING)]
    manifest_path: Option<PathBuf>,
}

/// A package whose sources were read.
pub struct Member {
    pub package: Package,
    pub scan: Scan,
}

impl Selection {
    /// The chosen packages.
    pub fn members(&self) -> Result<Vec<Member>> {
        let mut packages = Package::all(self.manifest_path.as_deref()).map_err(usage)?;
        let names: Vec<&str> = packages.iter().map(|package| package.name.as_str()).collect();
        let mut named = self.packages.iter().chain(&self.exclude);
        if let Some(unknown) = named.find(|name| !names.contains(&name.as_str())) {
            let names = names.join(", ");
            return Err(usage(format!("the workspace has no package `{unknown}`: it has {names}")));
        }
        packages.retain(|Package { name, .. }| {
            (self.packages.is_empty() || self.packages.contains(name))
                && !self.exclude.contains(name)
        });
        Ok(packages
            .into_iter()
            .map(|package| Member { scan: Scan::of(&package), package })
            .collect())
    }

    /// The module and symbol of the kernel `NAME`, or `NAME@FILE` or `NAME@FILE:LINE`.
    pub fn find(&self, wanted: &str) -> Result<(Source, String)> {
        let (name, site) = wanted.split_once('@').unwrap_or((wanted, ""));
        let members = self.members().map_err(|error| {
            usage(format!(
                "`{wanted}` is not a file, and there are no kernels to look among: {error}"
            ))
        })?;
        let (mut programs, mut broken) = (Vec::new(), Vec::new());
        for call in members.iter().flat_map(|member| member.scan.modules()) {
            match call.load() {
                Ok(instances) => programs.extend(instances),
                Err(errors) if call.source().text().contains(name) => broken.push((call, errors)),
                Err(_) => {}
            }
        }
        let all =
            || programs.iter().flat_map(|it| public(it).map(move |kernel| (&it.source, kernel)));
        let is_named = |source: &Source, kernel: &Kernel| {
            let plain = [kernel.symbol.to_string(), rust_name(&kernel.name)];
            let turbofish = type_arguments(source, kernel).replace(' ', "");
            plain.iter().any(|it| it == name || format!("{it}{turbofish}") == name.replace(' ', ""))
        };
        let is_there = |place: String| site.is_empty() || place.starts_with(&format!("{site}:"));
        let found: Vec<_> = all()
            .filter(|(source, kernel)| is_named(source, kernel))
            .filter(|(source, kernel)| is_there(place(source, kernel.span)))
            .collect();
        match found[..] {
            [(source, kernel)] => Ok((source.clone(), kernel.symbol.to_string())),
            [] => {
                keep_going(broken, |(call, errors)| {
                    MessageFormat::Human.report(call.source(), &errors)
                })?;
                let near = nearest(name, all().map(|(_, kernel)| kernel.name.as_str()));
                let hint = near
                    .filter(|near| *near != name)
                    .map_or("see `cargo irjit list`".into(), |it| format!("did you mean `{it}`?"));
                Err(usage(format!(
                    "`{wanted}` is neither a file nor a kernel of the workspace: {hint}"
                )))
            }
            _ => {
                let choices = found.iter().map(|(source, kernel)| {
                    let name = rust_name(&kernel.name) + &type_arguments(source, kernel);
                    let (file, line) =
                        (source.file_of(kernel.span), source.position(kernel.span).line);
                    format!("\n  {name}@{file}:{line}")
                });
                Err(usage(format!(
                    "several kernels are `{name}`; name one of:{}",
                    String::from_iter(choices)
                )))
            }
        }
    }
}

impl Member {
    /// Checks every module and shows all that is wrong. The valid ones are added to `programs`.
    pub fn load(&self, format: MessageFormat, programs: &mut Vec<Program>) -> Result<()> {
        let mut is_whole = true;
        for problem in &self.scan.problems {
            let is_error = problem.trouble != Trouble::Hidden;
            format.report_on_rust(&problem.source, problem.span, &problem.message, is_error)?;
            is_whole &= !is_error;
        }
        keep_going(self.scan.modules(), |call| {
            let diagnostics = match call.load() {
                Ok(instances) => {
                    let warnings = instances[0].warnings.to_vec();
                    programs.extend(instances);
                    warnings
                }
                Err(errors) => errors,
            };
            format.report_within(&call.files, call.source(), &diagnostics)
        })?;
        if is_whole { Ok(()) } else { Err(Failure::Reported.into()) }
    }
}

/// `::<f32>` for an instance of a generic kernel.
pub fn type_arguments(source: &Source, kernel: &Kernel) -> String {
    let types: Vec<_> =
        kernel.type_parameters.iter().map(|&at| source.bindings()[at].ty.rust_name()).collect();
    if types.is_empty() { String::new() } else { format!("::<{}>", types.join(", ")) }
}

/// The kernels that a wrapper calls.
pub fn public(program: &Program) -> impl Iterator<Item = &Kernel> {
    program.called_kernels()
}

/// `name` with `_` for punctuation, as its wrapper has.
pub fn rust_name(name: &str) -> String {
    name.replace(|it: char| !it.is_alphanumeric(), "_")
}
